package fuzzy

import "math"

// These stand in for math.Exp and math.Log where those would take most of the time. Each is the
// nearest entry of a table, and a short series for the rest.

// exp(-faintest) is lost in rounding beside 1.
const faintest, decaySteps = 45, 64

var decays = func() (table [faintest*decaySteps + 1]float64) {
	for i := range table {
		table[i] = math.Exp(-float64(i) / decaySteps)
	}
	return table
}()

// decay is exp(-t) for t from 0 to faintest, to a few parts in 1e16.
func decay(t float64) float64 {
	const rounder = 0x1p52 / decaySteps // adding it leaves the nearest step in the low bits
	rounded := t + rounder
	x := rounded - rounder - t
	square := x * x
	return decays[uint32(math.Float64bits(rounded))] * (1 + x + square*(1.0/2+x*(1.0/6)+square*(1.0/24+x*(1.0/120))))
}

var logarithms = func() (table [256]struct{ reciprocal, logarithm float64 }) {
	for i := range table {
		middle := 1 + (float64(i)+0.5)/256
		table[i].reciprocal, table[i].logarithm = 1/middle, math.Log(middle)
	}
	return table
}()

// logarithm is log(x) for a positive number that is neither infinite nor subnormal, to about 1e-16 of 1 or of itself.
func logarithm(x float64) float64 {
	bits := math.Float64bits(x)
	step := &logarithms[uint8(bits>>44)]
	r := math.Float64frombits(bits&(1<<52-1)|1023<<52)*step.reciprocal - 1
	square := r * r
	return float64(int(bits>>52)-1023)*math.Ln2 + step.logarithm + (r + square*(r*(1.0/3)-1.0/2+square*(r*(1.0/5)-1.0/4)))
}
