package main

import (
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

var denseWorkloads = []workload{
	// rows, inputs, and the width of each layer
	{"perceptron", setting{[]int{16384, 33, 11, 11}, 4}, setting{[]int{262144, 33, 11, 11}, 4}, perceptronStep},
}

func perceptronStep(device kernels.Device, size []int) (job, error) {
	rows, widths, g := size[0], size[1:], G.NewGraph()
	var layers []graph.Dense
	var parameters G.Nodes
	for i, width := range widths[1:] {
		spread := math.Round(math.Sqrt(float64(widths[i])))
		weights := graph.Input(g, fmt.Sprint("weights ", i), draw(widths[i]*width, func() float64 { return random.NormFloat64() / spread }), widths[i], width)
		biases := graph.Input(g, fmt.Sprint("biases ", i), draw(width, random.NormFloat64))
		layers, parameters = append(layers, graph.Dense{Weights: weights, Biases: biases}), append(parameters, weights, biases)
	}
	uniform := func(name string, cols int) *G.Node {
		return graph.Input(g, name, draw(rows*cols, random.Float64), rows, cols)
	}
	return trainingJob(device, uniform("x", widths[0]), uniform("targets", widths[len(widths)-1]), parameters,
		func(x *G.Node) (*G.Node, error) { return graph.Perceptron(x, layers...) },
		func(x, y []float64) {
			for _, layer := range layers {
				x = denseOutputs(x, valuesOf(layer.Weights), valuesOf(layer.Biases))
			}
			copy(y, x)
		})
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
