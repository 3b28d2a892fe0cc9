package kerneltest

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// DenseCase is a kernels.DenseJob in host memory.
type DenseCase struct {
	Rows            int
	Widths          []int // of the inputs, and of each layer
	X               []float32
	Weights, Biases [][]float32
	Goal            Goal
	Batch           int
	Step            kernels.Step
}

// denseResults are a case's answers in float64. Y is for all the rows, the rest for the batch.
type denseResults struct {
	y, x            []float64
	weights, biases [][]float64
	loss            float64
}

// forward returns a row's inputs and each layer's outputs, and the last layer's z.
func (c DenseCase) forward(row int) (units [][]float64, z []float64) {
	units = [][]float64{widen(c.X[row*c.Widths[0]:][:c.Widths[0]])}
	for layer, width := range c.Widths[1:] {
		z = make([]float64, width)
		copy(z, widen(c.Biases[layer]))
		for i, h := range units[layer] {
			for j, w := range c.Weights[layer][i*width:][:width] {
				z[j] += h * float64(w)
			}
		}
		y := make([]float64, width)
		for j := range y {
			y[j] = 1 / (1 + math.Exp(-z[j]))
		}
		units = append(units, y)
	}
	return units, z
}

// compare returns a row's part of the loss, and the gradient by the last layer's z.
func (c DenseCase) compare(row int, y, z []float64) (loss float64, delta []float64) {
	if c.Goal.Kind != kernels.CrossEntropy {
		loss, delta = c.Goal.compare(row, y)
		damp(delta, y)
		return loss, delta
	}
	// The gradient by z is that of the squared error by y.
	goal := c.Goal
	goal.Kind = kernels.SquaredError
	_, delta = goal.compare(row, y)
	for k, t := range widen(goal.Targets[row*len(y):][:len(y)]) {
		loss += float64(goal.Scale) * (max(z[k], 0) - z[k]*t + math.Log1p(math.Exp(-math.Abs(z[k]))))
	}
	if goal.Weights != nil {
		loss *= float64(goal.Weights[row])
	}
	return loss, delta
}

func damp(delta, y []float64) {
	for i := range delta {
		delta[i] *= y[i] * (1 - y[i])
	}
}

func (c DenseCase) results() (r denseResults) {
	depth := len(c.Weights)
	for layer, weights := range c.Weights {
		r.weights, r.biases = append(r.weights, make([]float64, len(weights))), append(r.biases, make([]float64, c.Widths[layer+1]))
	}
	var rows []uint32
	for row := range c.Rows {
		units, _ := c.forward(row)
		r.y, rows = append(r.y, units[depth]...), append(rows, uint32(row))
	}
	if c.Batch > 0 {
		rows = batchRows(c.Rows, c.Batch, c.Step)
	}
	for _, row := range rows {
		units, z := c.forward(int(row))
		loss, delta := c.compare(int(row), units[depth], z)
		r.loss += loss
		for layer := depth - 1; layer >= 0; layer-- {
			below := make([]float64, c.Widths[layer])
			for j, d := range delta {
				r.biases[layer][j] += d
				for i, h := range units[layer] {
					r.weights[layer][i*len(delta)+j] += h * d
					below[i] += d * float64(c.Weights[layer][i*len(delta)+j])
				}
			}
			if delta = below; layer > 0 {
				damp(delta, units[layer])
			}
		}
		r.x = append(r.x, delta...)
	}
	return r
}
