package trainer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// neurons is a stack of AND and OR layers. Its slices are replaced, never changed.
type neurons struct {
	// frame holds all of the model but its layers.
	frame  fuzzy.Logic
	layers []neuronLayer
	// graded marks a stack whose rows hold the grades of the labels, and not the features.
	graded bool
	// complete, if set, finishes the model.
	complete func(*fuzzy.Logic)
}

type neuronLayer struct {
	and                         bool
	inputs, size                int
	weights, centres, logWidths []float32 // the last two only with a radial activation
}

// ignored is the weight with which an input has no effect.
func (l neuronLayer) ignored() float32 {
	if l.and {
		return 1
	}
	return 0
}

// counts says whether a link is strong enough to be printed.
func (l neuronLayer) counts(weight float32) bool { return (weight < 0.5) == l.and }

// crest is the weight at which the concave penalty peaks. A weaker link is pushed away, and a
// stronger one becomes whole, so that the network is close to the rules that are read off it.
// The links of a last OR layer are confidences, so they are never pushed up.
func (l neuronLayer) crest(last bool) float64 {
	switch {
	case l.and:
		return 0.25
	case last:
		return 1
	}
	return 0.75
}

// randomLayers alternates between AND and OR. A wide neuron that heeded all its inputs would be
// stuck at 0 or 1, so each starts heeding about three.
func randomLayers(random *rand.Rand, sizes []int, and, radial bool) (layers []neuronLayer) {
	for i, size := range sizes[1:] {
		l := neuronLayer{and: and == (i%2 == 0), inputs: sizes[i], size: size, weights: make([]float32, sizes[i]*size)}
		reach := min(1, 6/float32(l.inputs))
		for at := range l.weights {
			if l.weights[at] = reach * random.Float32(); l.and {
				l.weights[at] = 1 - l.weights[at]
			}
		}
		if radial && i+2 < len(sizes) {
			l.centres, l.logWidths = slices.Repeat([]float32{1}, size), slices.Repeat([]float32{-math.Ln2}, size)
		}
		layers = append(layers, l)
	}
	return layers
}

// tables lists the stack's values in the order of its parameters.
func (n *neurons) tables() (tables []*[]float32) {
	for i := range n.layers {
		l := &n.layers[i]
		if tables = append(tables, &l.weights); l.centres != nil {
			tables = append(tables, &l.centres, &l.logWidths)
		}
	}
	return tables
}

// network trains under some norms, with a penalty that rids it of weak links.
// It always validates under the model's own norms.
func (n neurons) network(norms fuzzy.Norms, pull float64) network {
	g := G.NewGraph()
	net := network{graph: g}
	parameter := func(values []float32, p graph.Parameter, shape ...int) *G.Node {
		p.Node = graph.Input(g, fmt.Sprint("table ", len(net.parameters)), values, shape...)
		net.parameters = append(net.parameters, p)
		return p.Node
	}
	var weights, centres, logWidths G.Nodes
	for i, l := range n.layers {
		weights = append(weights, parameter(l.weights, graph.Parameter{Max: 1, Penalty: -pull, Towards: l.crest(i == len(n.layers)-1)}, l.inputs, l.size))
		if l.centres != nil {
			centres = append(centres, parameter(l.centres, graph.Parameter{Max: 1}))
			logWidths = append(logWidths, parameter(l.logWidths, graph.Parameter{Min: -3, Max: 1}))
		}
	}
	net.cost = func(rows rowNodes, training bool) (_ *G.Node, err error) {
		y, how := rows.x, kernelNorms[n.frame.Norms]
		if training {
			how = kernelNorms[norms]
		}
		if !n.graded {
			y, err = gradeLayer(y, labelVariables(&n.frame))
		}
		if n.frame.Complement && err == nil {
			y, err = graph.Complemented(y)
		}
		for i := 0; i < len(n.layers) && err == nil; i++ {
			if y, err = graph.Compose(y, weights[i], graph.Composition{Norms: how, And: n.layers[i].and}); err == nil && i < len(centres) {
				y, err = graph.Gaussian(y, centres[i], logWidths[i], slices.Repeat([]int{1}, n.layers[i].size))
			}
		}
		if err != nil {
			return nil, err
		}
		return graph.SquaredError(y, rows.y, rows.weights)
	}
	net.restore = func(values [][]float32) snapshot { return n.with(values) }
	return net
}

// with returns the stack with other values.
func (n neurons) with(values [][]float32) neurons {
	n.layers = slices.Clone(n.layers)
	for i, table := range n.tables() {
		*table = values[i]
	}
	return n
}

// rounded is the stack with each link whole or gone, but for the last layer's confidences.
func (n neurons) rounded() neurons {
	n.layers = slices.Clone(n.layers)
	for i := range n.layers {
		l := &n.layers[i]
		l.weights = slices.Clone(l.weights)
		for at, weight := range l.weights {
			if !l.counts(weight) {
				l.weights[at] = l.ignored()
			} else if l.and || i+1 < len(n.layers) {
				l.weights[at] = 1 - l.ignored()
			}
		}
	}
	return n
}

func (n neurons) system() fuzzy.System {
	logic := n.frame
	for _, l := range n.layers {
		layer := fuzzy.LogicLayer{And: l.and, Inputs: l.inputs, Neurons: l.size}
		for _, weight := range l.weights {
			layer.Weights = append(layer.Weights, shortest(weight))
		}
		for h, centre := range l.centres {
			layer.Radial = append(layer.Radial, gaussian(centre, l.logWidths[h]))
		}
		logic.Layers = append(logic.Layers, layer)
	}
	if n.complete != nil {
		n.complete(&logic)
	}
	return &logic
}
