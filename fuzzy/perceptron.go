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

// sums takes four inputs at a time, and skips the zeros of which sampled sets are mostly made.
func (l DenseLayer) sums(inputs, outputs []float64) {
	copy(outputs, l.Biases)
	weights, n := l.Weights, len(outputs)
	for ; len(inputs) >= 4; inputs, weights = inputs[4:], weights[4*n:] {
		a, b, c, d := inputs[0], inputs[1], inputs[2], inputs[3]
		if a == 0 && b == 0 && c == 0 && d == 0 {
			continue
		}
		wa, wb, wc, wd := weights[:n], weights[n:][:n], weights[2*n:][:n], weights[3*n:][:n]
		for j := range outputs {
			outputs[j] += a*wa[j] + b*wb[j] + (c*wc[j] + d*wd[j])
		}
	}
	for i, input := range inputs {
		for j, weight := range weights[i*n:][:n] {
			outputs[j] += input * weight
		}
	}
}

func squash(sums []float64) {
	for j, sum := range sums {
		sums[j] = 1 / (1 + math.Exp(-sum))
	}
}
