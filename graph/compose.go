package graph

import (
	"cmp"
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Norms names a t-norm T and a t-conorm S, or an implication.
type Norms = kernels.Norms

// The norms of a [Composition].
const (
	MinMax      = kernels.MinMax      // T = min, S = max
	MaxProduct  = kernels.MaxProduct  // T = ab, S = max; with And, T = min, S = a + b − ab
	Product     = kernels.Product     // T = ab, S = a + b − ab
	Lukasiewicz = kernels.Lukasiewicz // T = max(0, a + b − 1), S = min(1, a + b)
	// Godel and Goguen give the greatest relation that MinMax and MaxProduct take from the rows
	// of A to no more than the rows of B: compose A transposed with B. They have no gradient.
	Godel  = kernels.Godel
	Goguen = kernels.Goguen
)

// Composition is a kind of neuron: OR, y[j] = S over i of T(x[i], m[i][j]), or with And its dual,
// y[j] = T over i of S(x[i], m[i][j]).
//
// Directed, for MinMax and MaxProduct, replaces the gradient by m with a rule that does not stall:
// an output that is too low raises every entry that could help. It suits a single layer only.
type Composition = kernels.Composition

// Compose takes the rows of x, rows × n, through m, n × p, which has a column for each neuron.
// Both hold grades: a value outside [0, 1] counts as the nearer bound.
func Compose(x, m *G.Node, how Composition) (*G.Node, error) {
	if err := cmp.Or(expectComposition(how), expect("the inputs", x, anyLength, anyLength)); err != nil {
		return nil, err
	}
	if err := expect("the matrix", m, x.Shape()[1], anyLength); err != nil {
		return nil, err
	}
	c := composition{how: how, inputs: G.Nodes{x, m}, shape: tensor.Shape{x.Shape()[0], m.Shape()[1]}}
	o := c.forward("compose", false)
	if how.Norms == Godel || how.Norms == Goguen {
		return o.apply()
	}
	// The backward pass reads a forward pass of its own, which no stock operation can overwrite.
	// A compiled step runs only that one.
	o.derive = func(upstream *G.Node) (G.Nodes, error) {
		kept, err := c.forward("compose and keep", how.Traced()).applyAll()
		if err != nil {
			return nil, err
		}
		o.byproduct = kept[0]
		return c.gradients(upstream, kept[len(kept)-1])
	}
	return o.apply()
}

func expectComposition(how Composition) error {
	switch {
	case how.Norms < MinMax || how.Norms > Goguen:
		return fmt.Errorf("graph: there are no norms numbered %d", how.Norms)
	case how.Directed && how.Norms != MinMax && how.Norms != MaxProduct:
		return errors.New("graph: the directed rule is for MinMax and MaxProduct only")
	case how.And && (how.Norms == Godel || how.Norms == Goguen):
		return errors.New("graph: Godel and Goguen have no And form")
	}
	return nil
}

// composition is a kernels.ComposeJob with nodes in place of buffers.
type composition struct {
	how    Composition
	inputs G.Nodes
	shape  tensor.Shape // of the outputs
}

func (c composition) bind(in []operand) kernels.ComposeJob {
	return kernels.ComposeJob{X: in[0].Matrix, M: in[1].Matrix, How: c.how}
}

func (c composition) forward(name string, traced bool) *op {
	results := []tensor.Shape{c.shape}
	if traced {
		results = append(results, c.shape)
	}
	return &op{
		name: fmt.Sprintf("%s %+v", name, c.how), inputs: c.inputs, results: results,
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			var trace kernels.Buffer
			if traced {
				trace = out[1]
			}
			r.Compose(out[0], trace, c.bind(in))
		},
	}
}

func (c composition) gradients(upstream, trace *G.Node) (G.Nodes, error) {
	return (&op{
		name: fmt.Sprintf("compose gradient %+v", c.how), inputs: append(c.inputs[:2:2], upstream, trace),
		results: shapes(c.inputs...), gradientOf: c.inputs,
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.ComposeGradient(kernels.ComposeGradients{X: out[0], M: out[1]}, in[2].Data, in[3].Data, c.bind(in))
		},
	}).applyAll()
}

// Complemented follows the columns of x with those of 1 − x, so that a neuron can ask for NOT x.
func Complemented(x *G.Node) (*G.Node, error) {
	if err := expect("the inputs", x, anyLength, anyLength); err != nil {
		return nil, err
	}
	return (&op{
		name: "complemented", inputs: G.Nodes{x}, results: []tensor.Shape{{x.Shape()[0], 2 * x.Shape()[1]}},
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) { r.Complemented(out[0], in[0].Matrix) },
		derive: func(upstream *G.Node) (G.Nodes, error) {
			return (&op{
				name: "complemented gradient", inputs: G.Nodes{upstream}, results: shapes(x),
				record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
					r.ComplementedGradient(matrix(out[0], x.Shape()), in[0].Data)
				},
			}).applyAll()
		},
	}).apply()
}
