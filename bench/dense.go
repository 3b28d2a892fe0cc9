package main

import (
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// perceptron's size is rows, inputs, and the width of each layer.
type perceptron struct{}

// demand counts each weight forwards, for its own gradient and, above the first layer, backwards.
func (perceptron) demand(size []int) demand {
	rows, widths := float64(size[0]), size[1:]
	d, parameters := demand{values: rows * float64(widths[0]+widths[len(widths)-1])}, 0.0
	for i, width := range widths[1:] {
		weights := float64((widths[i] + 1) * width)
		d.multiplyAdds += rows * (weights*float64(min(2+i, 3)) + float64((exponential+3)*width))
		parameters += weights
	}
	return d.training(parameters)
}

func (perceptron) build(device kernels.Device, size []int) (job, error) {
	rows, widths, g := size[0], size[1:], G.NewGraph()
	var layers []graph.Dense
	var parameters G.Nodes
	for i, width := range widths[1:] {
		spread := math.Round(math.Sqrt(float64(widths[i])))
		weights := graph.Input(g, fmt.Sprint("weights ", i), draw(widths[i]*width, func() float64 { return random.NormFloat64() / spread }), widths[i], width)
		biases := graph.Input(g, fmt.Sprint("biases ", i), draw(width, random.NormFloat64))
		layers, parameters = append(layers, graph.Dense{Weights: weights, Biases: biases}), append(parameters, weights, biases)
	}
	return network{
		x: uniform(g, "x", rows, widths[0], 0, 1), targets: uniform(g, "targets", rows, widths[len(widths)-1], 0, 1), parameters: parameters,
		layers: func(x *G.Node) (*G.Node, error) { return graph.Perceptron(x, layers...) },
		reference: func(x, y []float64) {
			for _, layer := range layers {
				x = denseOutputs(x, valuesOf(layer.Weights), valuesOf(layer.Biases))
			}
			copy(y, x)
		},
	}.train(device)
}

func denseOutputs(x []float64, weights, biases []float32) (y []float64) {
	for j, bias := range biases {
		z := float64(bias)
		for i, value := range x {
			z += value * float64(weights[i*len(biases)+j])
		}
		y = append(y, 1/(1+math.Exp(-z)))
	}
	return y
}
