package main

import (
	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

type norm func(a, b float64) float64

func minimum(a, b float64) float64          { return min(a, b) }
func maximum(a, b float64) float64          { return max(a, b) }
func product(a, b float64) float64          { return a * b }
func probabilisticSum(a, b float64) float64 { return a + b - a*b }

// composeRow takes x through m in float64.
func composeRow(y, x []float64, m []float32, join, term norm) {
	for i, grade := range x {
		for j, weight := range m[i*len(y):][:len(y)] {
			if t := term(grade, float64(weight)); i == 0 {
				y[j] = t
			} else {
				y[j] = join(y[j], t)
			}
		}
	}
}

// logic's size is rows, inputs, AND neurons and OR neurons.
type logic struct {
	norms   graph.Norms
	and, or norm
}

var minMaxLogic, productLogic = logic{graph.MinMax, minimum, maximum}, logic{graph.Product, product, probabilisticSum}

// demand counts a pair for each term of a min-max, whose backward pass needs only the winners. A
// product's term takes two operations forwards, and three for each gradient.
func (l logic) demand(size []int) demand {
	rows, inputs, rules, outputs := reals(size)
	weights := rules * (inputs + outputs)
	d := demand{pairs: rows * weights, values: rows * (inputs + outputs)}
	if l.norms == graph.Product {
		d.multiplyAdds, d.pairs = rows*(5*weights+3*rules*outputs), 0
	}
	return d.training(weights)
}

func (l logic) build(device kernels.Device, size []int) (job, error) {
	rows, inputs, rules, outputs := size[0], size[1], size[2], size[3]
	g := G.NewGraph()
	w, v := uniform(g, "w", inputs, rules, 0.9, 0.09), uniform(g, "v", rules, outputs, 0, 0.1)
	return network{
		x: uniform(g, "x", rows, inputs, 0, 1), targets: uniform(g, "targets", rows, outputs, 0, 1), parameters: G.Nodes{w, v},
		layers: func(x *G.Node) (*G.Node, error) {
			return graph.Compose(G.Must(graph.Compose(x, w, graph.Composition{Norms: l.norms, And: true})), v, graph.Composition{Norms: l.norms})
		},
		reference: func(x, y []float64) {
			hidden := make([]float64, rules)
			composeRow(hidden, x, valuesOf(w), l.and, l.or)
			composeRow(y, hidden, valuesOf(v), l.or, l.and)
		},
	}.train(device)
}

// relation trains a max-min matrix. Its size is rows, inputs and outputs.
type relation struct{}

func (relation) demand(size []int) demand {
	rows, inputs, outputs, _ := reals(size)
	return demand{pairs: rows * inputs * outputs, values: rows * (inputs + outputs)}.training(inputs * outputs)
}

func (relation) build(device kernels.Device, size []int) (job, error) {
	n := maxMinNetwork(size)
	n.targets = uniform(n.x.Graph(), "targets", size[0], size[2], 0, 1)
	return n.train(device)
}

func maxMinNetwork(size []int) network {
	g := G.NewGraph()
	m := uniform(g, "m", size[1], size[2], 0, 1)
	return network{
		x: uniform(g, "x", size[0], size[1], 0, 1), parameters: G.Nodes{m},
		layers:    func(x *G.Node) (*G.Node, error) { return graph.Compose(x, m, graph.Composition{}) },
		reference: func(x, y []float64) { composeRow(y, x, valuesOf(m), maximum, minimum) },
	}
}

// composition is a relation's forward pass, which must be exact. It scales one row of the inputs in
// 16 by faint, and one column of the matrix in 16 by its square. If that is small, every strip of
// outputs has some that stay low, and nothing can be skipped.
type composition struct{ faint float32 }

func (composition) demand(size []int) demand {
	rows, inputs, outputs, _ := reals(size)
	return demand{pairs: rows * inputs * outputs, values: rows*(inputs+outputs) + inputs*outputs}
}

func (c composition) build(device kernels.Device, size []int) (job, error) {
	n := maxMinNetwork(size)
	inputs, matrix := valuesOf(n.x), valuesOf(n.parameters[0])
	for i := range size[1] {
		for row := 0; row < size[0]; row += 16 {
			inputs[row*size[1]+i] *= c.faint
		}
		for column := 0; column < size[2]; column += 16 {
			matrix[i*size[2]+column] *= c.faint * c.faint
		}
	}
	return n.predict(device, 0)
}
