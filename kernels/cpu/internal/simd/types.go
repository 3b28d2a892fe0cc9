package simd

// The generator reads this file too, so it imports nothing.

// Lanes is the multiple to which the columns of a tile are padded.
const Lanes = 16

// Group is the number of rows of b that Dots and Moments keep in the nearest cache.
const Group = 32

// The shapes of a composition's tiles.
const (
	Chunk      = 64
	Strip      = 128 // the most columns
	StripPitch = Strip + Lanes
)

// Silent is larger than any trace that passes a gradient.
const Silent = 4

// SlotRows is the number of rows in a slot of a circuit.
const SlotRows = 64

// Tile is a matrix whose rows start Pitch values apart.
type Tile struct {
	Data  []float32
	Pitch int
}

// Scalars is a matrix that is read one value at a time: [i][s] is Data[i*Row + s*Step].
type Scalars struct {
	Data      []float32
	Row, Step int
}

// Size gives the rows and columns of a result, and the number of terms summed in each entry.
type Size struct {
	Rows, Cols, Depth int
}

// AdamBuffers is the buffers of a kernels.Update, for one group.
type AdamBuffers struct {
	Params, Gradient, Anchor, First, Second, Average []float32
}

// AdamRates is the constants of a kernels.Update, for one group and step.
type AdamRates struct {
	FirstGain, SecondGain, Epsilon    float32 // the gains are 1 − β
	FirstCorrection, SecondCorrection float32
	Rate, MinRate, MaxRate            float32
	Penalty, Min, Max, Averaging      float32
}

// A minimax fit of 2^x on [−½, ½], with a relative error of 1e-7.
const (
	exp2C1 = 0.6931470036506653
	exp2C2 = 0.24022242426872253
	exp2C3 = 0.05550733581185341
	exp2C4 = 0.009671512991189957
	exp2C5 = 0.001326472731307149
)

const (
	// exp2Rounder, added to x, leaves the biased exponent of 2^round(x) in the low bits.
	exp2Rounder = 3<<22 + 127
	// Exp2 gives 0 below exp2Floor and saturates at exp2Ceiling.
	exp2Floor, exp2Ceiling = -126, 126
	// Softmax gives 0 below softmaxFloor, which keeps slow denormal numbers out of the gradients.
	softmaxFloor = -64
)
