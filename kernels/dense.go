package kernels

// DenseKernels run perceptrons, and join the sets that they or other layers conclude.
type DenseKernels interface {
	// Dense writes the last layer's outputs, rows × outputs.
	Dense(y Buffer, x Matrix, layers []DenseLayer)
	// DenseGradient runs the layers, the loss and the backward pass together. Its scratch memory
	// does not grow with the rows beyond a bound.
	DenseGradient(out DenseGradients, job DenseJob)

	// Choose sets each value of dst to that of first where a ≤ b, and elsewhere to that of second.
	// A nil first or second stands for zeros.
	Choose(dst, a, b, first, second Buffer)
	// ShiftColumns sets dst[n][j] = src[n][j + shift], or 0 where src has no such column. The two
	// have at least one column in common.
	ShiftColumns(dst, src Matrix, shift int)
	// Scale sets dst = src · factor, which is one value.
	Scale(dst, src, factor Buffer)
}

// DenseLayer takes a row h to 1 / (1 + exp(−z)), where z = h·Weights + Biases.
type DenseLayer struct {
	Weights Matrix // inputs × outputs
	Biases  Buffer // nil means zeros
}

// DenseJob is a perceptron with the rows and the loss to train it on.
type DenseJob struct {
	X      Matrix
	Layers []DenseLayer
	// The outputs are separate sigmoids, so here [CrossEntropy] is that of each on its own, taken
	// from the last layer's z: Σ max(z, 0) − z·t + ln(1 + exp(−|z|)).
	Objective Objective
	// Batch is as in [SugenoJob].
	Batch int
}

// Rows is the number of rows in one step.
func (j DenseJob) Rows() int {
	if j.Batch > 0 {
		return j.Batch
	}
	return j.X.Rows
}

// DenseGradients receives a job's loss (one value) and its gradients. X has a row for each row of
// the step. Weights and Biases have an entry for each layer, which may be nil.
type DenseGradients struct {
	X, Loss         Buffer
	Weights, Biases []Buffer
}

// Wants says whether a layer's own gradients are wanted.
func (g DenseGradients) Wants(layer int) bool {
	return g.Weights[layer] != nil || g.Biases[layer] != nil
}

// Lowest is the layer at which the backward pass can stop, or the number of layers if there is
// no need of one.
func (g DenseGradients) Lowest() int {
	layer := 0
	for g.X == nil && layer < len(g.Weights) && !g.Wants(layer) {
		layer++
	}
	return layer
}
