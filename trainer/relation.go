package trainer

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

func init() {
	recipes["relation"] = recipe{takes: "--norms --encoding --epochs --batch", check: checkRelation, prepare: prepareRelation, plan: planRelation}
}

var encodingNames = map[Encoding]string{
	CorrelationMinimum: "correlation-minimum encoding", CorrelationProduct: "correlation-product encoding",
	Godel: "the greatest solution", Learn: "gradient descent from the greatest solution",
}

func checkRelation(o Options) error {
	switch encoding := cmp.Or(o.Encoding, Learn); {
	case encodingNames[encoding] == "":
		return fmt.Errorf("--encoding %s is not an encoding: choose from learn, godel, min and product", o.Encoding)
	case o.Norms != nil && *o.Norms != fuzzy.MinMax && *o.Norms != fuzzy.MaxProduct:
		return fmt.Errorf("a relation takes --norms min-max or max-product, not %s", o.Norms)
	case encoding != Learn && o.Epochs+o.Batch > 0:
		return fmt.Errorf("--encoding %s takes no steps, so neither --epochs nor --batch", o.Encoding)
	}
	return nil
}

func prepareRelation(table *datasets.Table, spec datasets.Spec, o Options) (*datasets.Data, error) {
	spec.Grades = true
	return prepareTable(table, spec, o)
}

// relationRecipe stores pairs in a matrix.
type relationRecipe struct {
	*job
	norms      fuzzy.Norms
	rows, cols int
	encoding   Encoding
}

func planRelation(j *job) (plan, error) {
	r := &relationRecipe{job: j, rows: j.data.Schema.Features(), cols: j.data.Schema.Width(), encoding: cmp.Or(j.Encoding, Learn)}
	if j.Norms != nil {
		r.norms = *j.Norms
	}
	copies := 3.0 // an encoding, the device's copy, and the greatest solution
	if r.encoding == Learn {
		copies = trainingCopies
	}
	if err := j.checkMemory(fmt.Sprintf("a relation of %d × %d", r.rows, r.cols), 4*copies*float64(r.rows)*float64(r.cols), "use fewer columns, or raise --memory"); err != nil {
		return plan{}, err
	}
	size := fmt.Sprintf("a %s relation of %d × %d", r.norms, r.rows, r.cols)
	return plan{withoutRefit: true, withoutLine: true, fit: r.fit, size: size, summary: func() string {
		return size + ", by " + encodingNames[r.encoding]
	}}, nil
}

func (r *relationRecipe) fit(run run) (*fuzzy.Model, int, error) {
	greatest, err := r.encode(run.rows, Godel)
	if err != nil {
		return nil, 0, err
	}
	best, err := r.recall(greatest, run.rows)
	if err != nil {
		return nil, 0, err
	}
	matrix, reached, steps := greatest, best, 0
	switch solvable := best.exact == best.pairs; {
	case r.encoding == Godel || r.encoding == Learn && solvable:
		r.encoding = Godel
	case r.encoding == Learn:
		matrix, steps, err = r.learn(greatest, run)
	default:
		matrix, err = r.encode(run.rows, r.encoding)
	}
	if err == nil && r.encoding != Godel {
		reached, err = r.recall(matrix, run.rows)
	}
	if err == nil && r.encoding == Learn && run.valid.N == 0 && reached.squaredError > best.squaredError {
		r.encoding, reached, steps = Godel, best, 0
		matrix, err = r.encode(run.rows, Godel)
	}
	if err != nil {
		return nil, 0, err
	}
	r.streamed, r.findings = true, append(r.findings, verdict(reached, best))
	model, err := fuzzy.New(r.data.Schema, r.snapshot(matrix).system())
	return model, steps, err
}

func verdict(reached, greatest recollection) string {
	pairs := reached.pairs
	if reached.exact == pairs {
		return fmt.Sprintf("Every pair is recalled exactly (%d of %d).", pairs, pairs)
	}
	text := fmt.Sprintf("%d of %d pairs are recalled exactly, and the largest error is %.3g. ", reached.exact, pairs, reached.worst)
	if greatest.exact == pairs {
		return text + "A matrix that recalls them all exists: use --encoding godel."
	}
	return text + "No matrix can recall them all."
}

// kernelNorms maps the norms of a model to those of the graph.
var kernelNorms = map[fuzzy.Norms]graph.Norms{
	fuzzy.MinMax: graph.MinMax, fuzzy.MaxProduct: graph.MaxProduct, fuzzy.Product: graph.Product, fuzzy.Lukasiewicz: graph.Lukasiewicz,
}

// pairsInRun keeps the copies of the pairs small, but no smaller than the matrix that goes with each.
func (r *relationRecipe) pairsInRun() int { return max(1<<21/(r.rows+r.cols), r.rows+r.cols) }

// encode composes the transposed inputs with the targets.
func (r *relationRecipe) encode(pairs datasets.Rows, encoding Encoding) ([]float32, error) {
	norms := map[Encoding]graph.Norms{CorrelationMinimum: graph.MinMax, CorrelationProduct: graph.MaxProduct, Godel: graph.Godel}[encoding]
	if encoding == Godel && r.norms == fuzzy.MaxProduct {
		norms = graph.Goguen
	}
	var matrix []float32
	err := r.eachRun(pairs, r.pairsInRun(), func(block datasets.Rows) error {
		transposed := make([]float32, len(block.X))
		parallel.Spans(block.N, min(r.rows, 64), func(from, to int) {
			for i := range r.rows {
				for pair := from; pair < to; pair++ {
					transposed[i*block.N+pair] = block.X[pair*r.rows+i]
				}
			}
		})
		part, err := compose(r.device, transposed, block.Y, block.N, norms)
		if matrix == nil {
			matrix = part
			return err
		}
		for i, entry := range part {
			if encoding == Godel == (entry < matrix[i]) {
				matrix[i] = entry
			}
		}
		return err
	})
	return matrix, err
}

// collectIfLarge frees a stage's copies of a large matrix before the next stage makes its own.
func collectIfLarge(values int) {
	if values > 1<<22 {
		runtime.GC()
	}
}

// recollection says how well a matrix recalls some pairs.
type recollection struct {
	pairs, exact        int
	worst, squaredError float64
}

func (r *relationRecipe) recall(matrix []float32, pairs datasets.Rows) (c recollection, err error) {
	rounding := float32(0) // max-min only copies values
	if r.norms == fuzzy.MaxProduct {
		rounding = 1e-6
	}
	err = r.eachRun(pairs, r.pairsInRun(), func(block datasets.Rows) error {
		recalled, err := compose(r.device, block.X, matrix, r.rows, kernelNorms[r.norms])
		if err != nil {
			return err
		}
		worst, squared := make([]float32, block.N), make([]float32, block.N)
		parallel.Spans(block.N, r.cols, func(from, to int) {
			for pair := from; pair < to; pair++ {
				for at := pair * r.cols; at < (pair+1)*r.cols; at++ {
					miss := recalled[at] - block.Y[at]
					worst[pair], squared[pair] = max(worst[pair], miss, -miss), squared[pair]+float32(miss*miss)
				}
			}
		})
		for pair, miss := range worst {
			if c.squaredError += float64(squared[pair]); miss <= rounding {
				c.exact++
			}
		}
		c.pairs, c.worst = c.pairs+block.N, max(c.worst, float64(slices.Max(worst)))
		return nil
	})
	return c, err
}

// learn overwrites the start. The directed rule, in the first half of the steps, finds the
// solution; the exact gradient then removes that rule's bias under noise.
func (r *relationRecipe) learn(start []float32, run run) ([]float32, int, error) {
	defer collectIfLarge(len(start))
	b := defaultBudget(r.runRows(run.rows))
	b.steps, b.batch = b.steps*2/3, max(b.batch, 512)
	b = r.adjust(b)
	b.warmUp = b.steps / 2
	d, err := r.newDescent(r.network(start, true), run.rows, run.valid, b, graph.Adam{Rate: cosine(0.05, b.steps)})
	if err != nil {
		return nil, 0, err
	}
	model, steps, err := r.loop(d, run, b)
	if err != nil {
		return nil, 0, err
	}
	return model.System().(*fuzzy.Relation).Matrix, steps, nil
}

func (r *relationRecipe) network(start []float32, directed bool) network {
	g := G.NewGraph()
	matrix := graph.Input(g, "matrix", start, r.rows, r.cols)
	n := network{
		graph: g, encode: asTheyAre, parameters: []graph.Parameter{{Node: matrix, Max: 1, Disposable: true}},
		restore: func(values [][]float32) snapshot { return r.snapshot(values[0]) },
		cost: func(rows rowNodes, training bool) (*G.Node, error) {
			y, err := graph.Compose(rows.x, matrix, graph.Composition{Norms: kernelNorms[r.norms], Directed: directed && training})
			if err != nil {
				return nil, err
			}
			return graph.SquaredError(y, rows.y, rows.weights)
		},
	}
	if directed {
		n.next = func() network {
			defer collectIfLarge(len(start))
			return r.network(start, false)
		}
	}
	return n
}

func (r *relationRecipe) snapshot(matrix []float32) snapshot {
	return finished{&fuzzy.Relation{Rows: r.rows, Cols: r.cols, Matrix: slices.Clip(matrix), Norms: r.norms}}
}
