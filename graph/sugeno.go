package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Rules is a Takagi-Sugeno rule base. For a row x, with φ = (x, 1) at order 1 and (1) at order 0:
//
//	f[r] = softmax over r of −Σ_d (x[d] − c[d][r])² / 2σ[d][r]²
//	y[k] = Σ_r f[r] · Σ_j φ[j] · Conclusions[j·outputs + k][r]
type Rules struct {
	// Centres and LogWidths hold c and ln σ: a row for each input and a column for each rule.
	// With Grid they are vectors of terms instead, as in [Gaussian].
	Centres, LogWidths *G.Node
	// Grid, if set, is the number of terms of each input. Every combination of terms is a rule,
	// the last input counting fastest.
	Grid []int
	// Conclusions has a column for each rule. Its rows decide the number of outputs.
	Conclusions *G.Node
	// Shared, if set, is a vector that is added to every column of Conclusions.
	Shared *G.Node
	// Order is 0 or 1.
	Order int
	// Averaged takes the mean over d in place of the sum (HTSK), so that with many inputs one rule
	// does not take all.
	Averaged bool
	// DropRule leaves out a random half of the rules, for each row, in the gradient of a cost that
	// is applied straight to the layer. Outputs always use every rule.
	DropRule bool
}

// Sugeno returns the rules' outputs for each row of x. No array of rows × rules is ever stored.
// A cost applied straight to the result is fused with it: one kernel does both passes.
func Sugeno(x *G.Node, rules Rules) (*G.Node, error) {
	layer, err := newSugenoLayer(x, rules)
	if err != nil {
		return nil, err
	}
	return (&op{
		name: layer.name("sugeno"), inputs: layer.inputs, results: []tensor.Shape{{x.Shape()[0], layer.shape.Outputs}},
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.Sugeno(out[0], in[0].Matrix, layer.bind(in))
		},
		fuse: layer.gradients,
		derive: func(upstream *G.Node) (G.Nodes, error) {
			if layer.dropRule {
				return nil, errors.New("graph: DropRule needs SquaredError or CrossEntropy straight on the Sugeno layer")
			}
			return layer.gradients(cost{kind: kernels.Linear, scale: 1, targets: upstream})
		},
	}).apply()
}

// MeanFiring returns one row: each rule's normalised firing, averaged over the rows of x. Its
// [SquaredError] from a constant is a penalty that makes training use the rules evenly.
func MeanFiring(x *G.Node, rules Rules) (*G.Node, error) {
	layer, err := newSugenoLayer(x, rules)
	if err != nil {
		return nil, err
	}
	// It is the gradient of the mean output by the conclusions of an order-0 rule base. The mean
	// output with the upstream gradient as conclusions then has the gradients wanted of it.
	rows, premises := x.Shape()[0], layer.inputs[:3:3]
	layer.shape.Order, layer.shape.Outputs, layer.dropRule = 0, 1, false
	mean := cost{kind: kernels.Linear, scale: 1 / float32(rows), targets: filled(x.Graph(), 1, rows)}
	return (&op{
		name: layer.name("mean firing"), results: []tensor.Shape{{1, layer.shape.Rules}},
		inputs: append(premises, filled(x.Graph(), 0, 1, layer.shape.Rules), mean.targets), constants: []int{3, 4},
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.SugenoGradient(kernels.SugenoGradients{Conclusions: out[0]}, kernels.SugenoJob{X: in[0].Matrix, Rules: layer.bind(in), Objective: mean.bind(in[4:])})
		},
		derive: func(upstream *G.Node) (G.Nodes, error) {
			weighted := layer
			weighted.inputs = slices.Concat(premises, G.Nodes{upstream})
			return weighted.gradients(mean)
		},
	}).apply()
}

// sugenoLayer is a checked rule base, as the kernels take it.
type sugenoLayer struct {
	inputs   G.Nodes // x, centres, log widths, conclusions
	shape    kernels.SugenoRules
	dropRule bool
}

func newSugenoLayer(x *G.Node, rules Rules) (layer sugenoLayer, err error) {
	shape, err := rules.check(x)
	if err != nil {
		return layer, err
	}
	centres, logWidths, conclusions := rules.Centres, rules.LogWidths, rules.Conclusions
	if grid := kernels.Grid(slices.Clone(rules.Grid)); grid != nil {
		if centres, err = spread(centres, grid, shape.Rules); err != nil {
			return layer, err
		}
		if logWidths, err = spread(logWidths, grid, shape.Rules); err != nil {
			return layer, err
		}
	}
	if rules.Shared != nil {
		if conclusions, err = spread(rules.Shared, slices.Repeat(kernels.Grid{1}, conclusions.Shape()[0]), shape.Rules, conclusions); err != nil {
			return layer, err
		}
	}
	return sugenoLayer{inputs: G.Nodes{x, centres, logWidths, conclusions}, shape: shape, dropRule: rules.DropRule}, nil
}

func (r Rules) check(x *G.Node) (shape kernels.SugenoRules, err error) {
	if err := cmp.Or(expect("the inputs", x, anyLength, anyLength), expect("the conclusions", r.Conclusions, anyLength, anyLength)); err != nil {
		return shape, err
	}
	if r.Order != 0 && r.Order != 1 {
		return shape, fmt.Errorf("graph: the order must be 0 or 1, not %d", r.Order)
	}
	rows := r.Conclusions.Shape()[0]
	shape = kernels.SugenoRules{Inputs: x.Shape()[1], Rules: r.Conclusions.Shape()[1], Order: r.Order, Sharpness: 1}
	if r.Averaged {
		shape.Sharpness /= float32(shape.Inputs)
	}
	if shape.Outputs = rows / shape.Coefficients(); rows%shape.Coefficients() != 0 {
		return shape, fmt.Errorf("graph: the conclusions need %d rows for each output, but have %d", shape.Coefficients(), rows)
	}
	if r.Shared != nil {
		err = expect("the shared conclusion", r.Shared, rows)
	}
	if r.Grid == nil {
		return shape, cmp.Or(err, expectSets(r.Centres, r.LogWidths, shape.Inputs, shape.Rules))
	}
	combinations := 1.0
	for _, terms := range r.Grid {
		combinations *= float64(terms)
	}
	if len(r.Grid) != shape.Inputs || combinations != float64(shape.Rules) {
		return shape, fmt.Errorf("graph: the grid %v makes %.0f rules on %d inputs, but there are %d on %d", r.Grid, combinations, len(r.Grid), shape.Rules, shape.Inputs)
	}
	return shape, cmp.Or(err, expectTerms(r.Centres, r.LogWidths, r.Grid))
}

func (l sugenoLayer) name(operation string) string {
	return fmt.Sprintf("%s order=%d sharpness=%g drop=%t", operation, l.shape.Order, l.shape.Sharpness, l.dropRule)
}

func (l sugenoLayer) bind(in []operand) kernels.SugenoRules {
	l.shape.Centres, l.shape.LogWidths, l.shape.Conclusions = in[1].Data, in[2].Data, in[3].Data
	return l.shape
}

// gradients returns the gradient of a cost on the layer by each of its inputs, and then the cost.
func (l sugenoLayer) gradients(c cost) (G.Nodes, error) {
	return (&op{
		name: l.name("sugeno gradient " + c.String()), inputs: slices.Concat(l.inputs, c.nodes()),
		results: append(shapes(l.inputs...), scalar), gradientOf: l.inputs, picks: c.picks(len(l.inputs)),
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.SugenoGradient(
				kernels.SugenoGradients{X: out[0], Centres: out[1], LogWidths: out[2], Conclusions: out[3], Loss: out[4]},
				kernels.SugenoJob{X: in[0].Matrix, Batch: in[0].batch, Rules: l.bind(in), Objective: c.bind(in[4:]), DropRule: l.dropRule})
		},
	}).applyAll()
}

// spread lays a vector of terms out as a table with a column for each rule, and adds any base to it.
func spread(terms *G.Node, grid kernels.Grid, rules int, base ...*G.Node) (*G.Node, error) {
	table := tensor.Shape{len(grid), rules}
	return (&op{
		name: fmt.Sprint("spread ", grid), inputs: append(G.Nodes{terms}, base...), results: []tensor.Shape{table},
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.Spread(matrix(out[0], table), append(in, operand{})[1].Data, in[0].Data, grid)
		},
		derive: func(upstream *G.Node) (G.Nodes, error) {
			gradients, err := (&op{
				name: fmt.Sprint("collect ", grid), inputs: G.Nodes{upstream}, results: shapes(terms),
				record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
					r.Collect(out[0], matrix(in[0].Data, table), grid)
				},
			}).applyAll()
			return append(gradients, upstream), err
		},
	}).apply()
}
