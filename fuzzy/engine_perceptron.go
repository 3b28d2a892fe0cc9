package fuzzy

import (
	"math"
	"slices"
	"sync"
)

// Perceptron is a network of sigmoid layers, in the order in which a row passes through them.
type Perceptron []DenseLayer

// DenseLayer takes a row h to 1 / (1 + exp(-(h·Weights + Biases))).
type DenseLayer struct {
	// Weights has a row for each input, and a column for each output.
	Weights []float64
	// Biases has one for each output.
	Biases []float64
}

var hiddenRows = sync.Pool{New: func() any { return new([2][]float64) }}

// Apply writes the last layer's outputs for a row, without allocating.
func (p Perceptron) Apply(inputs, outputs []float64) {
	p.sums(inputs, outputs)
	squash(outputs)
}

// sums is Apply without the last sigmoid.
func (p Perceptron) sums(inputs, outputs []float64) {
	hidden := hiddenRows.Get().(*[2][]float64)
	for i, layer := range p[:len(p)-1] {
		hidden[i%2] = slices.Grow(hidden[i%2][:0], len(layer.Biases))[:len(layer.Biases)]
		layer.sums(inputs, hidden[i%2])
		inputs = hidden[i%2]
		squash(inputs)
	}
	p[len(p)-1].sums(inputs, outputs)
	hiddenRows.Put(hidden)
}

func (l DenseLayer) sums(inputs, outputs []float64) {
	copy(outputs, l.Biases)
	addRows(outputs, inputs, l.Weights)
}

func squash(sums []float64) {
	for j, sum := range sums {
		sums[j] = 1 / (1 + math.Exp(-sum))
	}
}
