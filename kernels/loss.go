package kernels

// LossKernels compare outputs with targets.
type LossKernels interface {
	// Loss writes the loss of y (one value) and its gradient by y.
	Loss(value, gradient Buffer, y Matrix, objective Objective)
}

// LossKind names the loss of one row, given its outputs y and targets t.
type LossKind int

const (
	// SquaredError is ½ Σ (y − t)².
	SquaredError LossKind = iota
	// CrossEntropy is −Σ t ln softmax(y), where a row's targets sum to 1.
	CrossEntropy
	// Linear is Σ t·y. Its gradient is t, so it carries any other layer's gradient backwards.
	Linear
)

// Objective is the loss Scale · Σ weight · loss(row), summed over the rows.
type Objective struct {
	Kind    LossKind
	Targets Buffer // rows × outputs
	Weights Buffer // one for each row; nil means 1
	Scale   float32
	// Upstream is one value that multiplies the gradients but not the loss; nil means 1.
	Upstream Buffer
}
