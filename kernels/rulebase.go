package kernels

// RuleBaseKernels run rule bases over named terms.
type RuleBaseKernels interface{}
