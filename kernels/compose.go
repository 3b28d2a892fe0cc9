package kernels

// ComposeKernels compose fuzzy relations. They never store rows × n × p values, and skip only
// terms that cannot change a bit of the result. A grade outside [0, 1] counts as the nearer bound.
type ComposeKernels interface {
	// Compose writes the outputs and their trace, each rows × p.
	Compose(y, trace Buffer, job ComposeJob)
	// ComposeGradient takes the gradient by the outputs back to the inputs and the matrix. Unless
	// the composition is [Composition.Traced], the outputs themselves serve as the trace.
	ComposeGradient(out ComposeGradients, byY, trace Buffer, job ComposeJob)
	// Complemented sets each row of dst to the row of x followed by 1 − x.
	Complemented(dst Buffer, x Matrix)
	// ComplementedGradient is the adjoint of Complemented.
	ComplementedGradient(byX Matrix, byDst Buffer)
}

// ComposeJob takes X, rows × n, through M, n × p.
type ComposeJob struct {
	X, M Matrix
	How  Composition
}

// ComposeGradients has the shapes of the fields of [ComposeJob].
type ComposeGradients struct {
	X, M Buffer
}

// Norms names the way in which terms are made and joined.
type Norms int

// Each comment gives an output y in the form without And.
const (
	MinMax      Norms = iota // max min(x, m)
	MaxProduct               // max x·m
	Product                  // 1 − Π (1 − x·m)
	Lukasiewicz              // min(1, Σ max(0, x + m − 1))
	Godel                    // min (1 if x ≤ m, else m); no And and no gradient
	Goguen                   // min (1 if x ≤ m, else m/x); no And and no gradient
)

// Selects says whether an output is one of its terms, so that their order does not matter.
func (n Norms) Selects() bool { return n != Product && n != Lukasiewicz }

// Composition is a kind of neuron, with its backward rule. With G the gradient by an output y,
// and a winner any term that equals y:
//
//	MinMax       dm = G for a winner with m ≤ x, and dx = G for a winner with x < m
//	MaxProduct   dm = G·x and dx = G·m for a winner
//	Product      dm = G·P·x and dx = G·P·m, where P is the product of the other factors
//	Lukasiewicz  dm = dx = G where neither clamp cuts
type Composition struct {
	Norms Norms
	// And gives the dual, 1 − Or(1 − x, 1 − m). For MinMax it is exactly min max(x, m).
	And bool
	// Directed changes dm of MinMax to G for every winner if G > 0, and for every term with
	// x > y if G < 0. For MaxProduct, that is multiplied by x.
	Directed bool
}

// Traced says whether the gradient needs more than the outputs.
func (c Composition) Traced() bool { return c.Norms != MinMax && (c.And || c.Norms != MaxProduct) }

// Line maps v to Scale·v + Offset, clamped to [Min, Max].
type Line struct {
	Scale, Offset, Min, Max float32
}

// Keying turns grades into keys, on which one loop serves both forms of a composition. With a
// and b the keys of x and m, an output's trace is
//
//	MinMax       max min(a, b)
//	MaxProduct   max a·b
//	Product      Π (1 − a·b); if just one factor is 0, minus the product of the others
//	Lukasiewicz  Σ max(0, a + b)
//	Godel        max (b if a < b, else −1)
//	Goguen       max (b/|a| if a < b, else −1)
type Keying struct {
	In, Out Line // from a grade to its key, and from a trace to the output
	// Mirrored keys have their bits subtracted from those of 2, after In and again before Out.
	// That reverses their order and, unlike 1 − v, loses nothing.
	Mirrored bool
	Start    float32 // the trace of no terms
}

// Keying returns the composition's keys.
func (c Composition) Keying() Keying {
	same, complement := Line{1, 0, 0, 1}, Line{-1, 1, 0, 1}
	form, dual, half := same, complement, float32(0.5)
	if c.And {
		form, dual, half = complement, same, -half
	}
	switch c.Norms {
	case MinMax:
		if c.And {
			return Keying{In: same, Out: same, Mirrored: true, Start: 0x1p-126}
		}
	case Product:
		return Keying{In: form, Out: dual, Start: 1}
	case Lukasiewicz:
		return Keying{In: Line{form.Scale, -half, -0.5, 0.5}, Out: form}
	case Godel, Goguen:
		return Keying{In: Line{-1, 0, -1, 0}, Out: Line{-1, 0, 0, 1}, Start: -1}
	}
	return Keying{In: form, Out: form}
}

// ChunkStride is a step that visits each of some chunks once, modulo their number, and spreads the
// first visits widely. A maximum over smooth sets then rises early, and more can be skipped.
func ChunkStride(chunks int) int {
	const goldenSection = 0.382
	for stride := max(1, int(goldenSection*float64(chunks))); ; stride++ {
		a, b := stride, chunks
		for b > 0 {
			a, b = b, a%b
		}
		if a == 1 {
			return stride
		}
	}
}
