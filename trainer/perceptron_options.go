package trainer

// PerceptronOptions are the options for perceptrons.
type PerceptronOptions struct{}
