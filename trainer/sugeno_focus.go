package trainer

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// focus is a factor for each input, by how much it matters. Rules are clustered and trained on the
// inputs times these, so one that matters little gets wide sets and small slopes. A nil focus has
// factors of 1.
type focus struct{ factors []float32 }

// focusOf goes by each input's share of the squared gradient of a row's loss, averaged over some
// rows. The factors have a mean square of 1.
func (j *job) focusOf(t tables, rows datasets.Rows) (*focus, error) {
	n := t.network(j.loss(), training{})
	nodes := newRowNodes(n.graph, "focused", rows)
	cost, err := n.cost(nodes, false)
	if err != nil {
		return nil, err
	}
	gradients, err := graph.Gradients(cost, nodes.x)
	if err != nil {
		return nil, err
	}
	results, err := j.compute(gradients...)
	if err != nil {
		return nil, err
	}
	shares, sum := make([]float64, t.inputs), 0.0
	for row := range slices.Chunk(results[0], t.inputs) {
		var whole float64
		for _, g := range row {
			whole += float64(g) * float64(g)
		}
		if whole > 0 && !math.IsInf(whole, 0) {
			for d, g := range row {
				shares[d] += float64(g) * float64(g) / whole
			}
			sum++
		}
	}
	if sum == 0 {
		return nil, nil
	}
	const leastFactor = 0.01
	f := new(focus)
	for _, share := range shares {
		f.factors = append(f.factors, float32(max(leastFactor, math.Sqrt(share/sum*float64(t.inputs)))))
	}
	return f, nil
}

// of returns focused rows, and leaves the given ones alone.
func (f *focus) of(rows datasets.Rows) datasets.Rows {
	if f == nil {
		return rows
	}
	return f.write(make([]float32, len(rows.X)), rows)
}

func (f *focus) overwrite(rows datasets.Rows) datasets.Rows {
	if f == nil {
		return rows
	}
	return f.write(rows.X, rows)
}

func (f *focus) write(x []float32, rows datasets.Rows) datasets.Rows {
	inputs := len(f.factors)
	parallel.Spans(rows.N, inputs, func(from, to int) {
		for row := from * inputs; row < to*inputs; row += inputs {
			for d, factor := range f.factors {
				x[row+d] = rows.X[row+d] * factor
			}
		}
	})
	rows.X = x
	return rows
}

// undo turns a rule base for the focused inputs into one for the plain.
func (f *focus) undo(t tables) tables {
	if f == nil {
		return t
	}
	t.centres, t.logWidths, t.conclusions, t.shared = slices.Clone(t.centres), slices.Clone(t.logWidths), slices.Clone(t.conclusions), slices.Clone(t.shared)
	for i := range t.centres {
		factor := f.factors[i/t.rules]
		t.centres[i] /= factor
		t.logWidths[i] -= float32(math.Log(float64(factor)))
	}
	for _, table := range [][]float32{t.conclusions, t.shared} {
		perInput := len(table) / t.coefficients()
		for i := range t.order * t.inputs * perInput {
			table[i] *= f.factors[i/perInput]
		}
	}
	return t
}
