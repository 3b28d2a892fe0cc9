package kernels

// OptimiserKernels change parameters.
type OptimiserKernels interface {
	// Adam applies one update to every parameter.
	Adam(update Update)
}

// Adam's constants.
const (
	Beta1   = 0.9
	Beta2   = 0.999
	Epsilon = 1e-8
)

// Update is one step of Adam on flat buffers of one length. With the [Step]'s values, and those
// of the parameter's [Group]:
//
//	g       = Gradient + Penalty · (Params − Anchor)
//	First   = β₁·First + (1 − β₁)·g
//	Second  = β₂·Second + (1 − β₂)·g²
//	rate    = clamp(Rate / (√(Second · SecondCorrection) + ε), MinRate, MaxRate)
//	Params  = clamp(Params − rate · First · FirstCorrection, Min, Max)
//	Average = Average + Averaging · (Params − Average)
//
// Gradient and Anchor are only read. Anchor may be nil if no group has a penalty, and Average may be nil.
type Update struct {
	Params, Gradient, Anchor, First, Second, Average Buffer

	Groups    []Group // they cover the buffers, in order
	Averaging float32
	// NoMomentum takes β₁ as 0.
	NoMomentum bool
}

// Momentum is β₁.
func (u Update) Momentum() float64 {
	if u.NoMomentum {
		return 0
	}
	return Beta1
}

// Group is a run of parameters with one penalty and one range, which may be infinite.
type Group struct {
	Len               int
	Penalty, Min, Max float32
}
