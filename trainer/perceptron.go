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

// checkLayers refuses networks that are too large, before anything is allocated. The flags set their sizes.
func (j *job) checkLayers(sizes []int, copies int, flags string) error {
	weights := 0.0
	for i, outputs := range sizes[1:] {
		weights += float64(copies) * (float64(sizes[i]) + 1) * float64(outputs)
	}
	if weights > mostCoefficients {
		return fmt.Errorf("the network would have %s weights, which is too many: make %s smaller", count(weights), flags)
	}
	const bytesPerWeight = 40 // on the device, and in the first and the best parameters
	return j.checkMemory(fmt.Sprintf("a network of %s weights", count(weights)), bytesPerWeight*weights, "make "+flags+" smaller, or raise --memory")
}

// newPerceptron draws weights within ±√(6 / (inputs + outputs)). Sizes begins with the inputs.
func newPerceptron(sizes []int, random *rand.Rand) fuzzy.Perceptron {
	var layers fuzzy.Perceptron
	for i, outputs := range sizes[1:] {
		weights, reach := make([]float64, sizes[i]*outputs), math.Sqrt(6/float64(sizes[i]+outputs))
		for w := range weights {
			weights[w] = reach * (2*random.Float64() - 1)
		}
		layers = append(layers, fuzzy.DenseLayer{Weights: weights, Biases: make([]float64, outputs)})
	}
	return layers
}

// addPerceptron makes a perceptron's numbers the next parameters of the network.
func (n *network) addPerceptron(start fuzzy.Perceptron, penalty float64) (layers []graph.Dense) {
	for _, layer := range start {
		name, outputs := fmt.Sprint(len(n.parameters)), len(layer.Biases)
		dense := graph.Dense{
			Weights: graph.Input(n.graph, "weights "+name, narrow(layer.Weights), len(layer.Weights)/outputs, outputs),
			Biases:  graph.Input(n.graph, "biases "+name, narrow(layer.Biases)),
		}
		n.parameters = append(n.parameters, graph.Parameter{Node: dense.Weights, Penalty: penalty}, graph.Parameter{Node: dense.Biases})
		layers = append(layers, dense)
	}
	return layers
}

// takePerceptron is the reverse of addPerceptron. It returns the values that follow the perceptron's.
func takePerceptron(values [][]float32, depth int) (layers fuzzy.Perceptron, rest [][]float32) {
	for pair := range slices.Chunk(values[:2*depth], 2) {
		layers = append(layers, fuzzy.DenseLayer{Weights: widen(pair[0]), Biases: widen(pair[1])})
	}
	return layers, values[2*depth:]
}

// perceptronNetwork trains one perceptron. Whatever the loss, it is judged by its squared error.
func perceptronNetwork(start fuzzy.Perceptron, kind Loss, penalty float64, restore func(fuzzy.Perceptron) snapshot) network {
	n := network{graph: G.NewGraph()}
	layers := n.addPerceptron(start, penalty)
	n.cost = func(rows rowNodes, training bool) (*G.Node, error) {
		y, err := graph.Perceptron(rows.x, layers...)
		if err != nil {
			return nil, err
		}
		if training && kind == CrossEntropy {
			return graph.SigmoidCrossEntropy(y, rows.y, rows.weights)
		}
		return graph.SquaredError(y, rows.y, rows.weights)
	}
	n.restore = func(values [][]float32) snapshot {
		trained, _ := takePerceptron(values, len(start))
		return restore(trained)
	}
	return n
}

func widen(values []float32) []float64 {
	widened := make([]float64, len(values))
	for i, v := range values {
		widened[i] = float64(v)
	}
	return widened
}
