package kernels

// ComposeKernels compose fuzzy relations.
type ComposeKernels interface{}
