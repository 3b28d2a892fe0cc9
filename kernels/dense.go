package kernels

// DenseKernels run perceptrons.
type DenseKernels interface{}
