package graph

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

// termShape is the formula of a family of terms. A count of 0 stands for any number of pairs.
type termShape struct {
	parameters int
	grade      func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value
}

var termShapes = map[string]termShape{
	"triangle": {3, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		return f.trapezoid(x, []circuit.Value{p[0], p[1], p[1], p[2]})
	}},
	"trapezoid": {4, (*formula).trapezoid},
	"gaussian":  {2, (*formula).gaussian},
	"bell":      {3, (*formula).bell},
	"sigmoid":   {2, (*formula).sigmoid},
	"two gaussians": {4, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		return f.Mul(f.IfLess(x, p[0], f.gaussian(x, p), f.Constant(1)), f.IfLess(p[2], x, f.gaussian(x, p[2:]), f.Constant(1)))
	}},
	"sigmoid product": {4, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		return f.Mul(f.sigmoid(x, p), f.sigmoid(x, p[2:]))
	}},
	"sigmoid difference": {4, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		return f.positive(f.sigmoidGap(x, p))
	}},
	"sigmoid distance": {4, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		return f.abs(f.sigmoidGap(x, p))
	}},
	"s": {2, (*formula).risingSpline},
	"z": {2, (*formula).fallingSpline},
	"pi": {4, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		return f.Mul(f.risingSpline(x, p), f.fallingSpline(x, p[2:]))
	}},
	"ramp": {2, (*formula).ramp},
	"rectangle": {2, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		return f.Mul(f.atLeast(x, p[0]), f.atLeast(p[1], x))
	}},
	"binary": {2, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		return f.IfLess(p[0], p[1], f.atLeast(x, p[0]), f.IfLess(p[1], p[0], f.atLeast(p[0], x), f.Constant(0)))
	}},
	"concave": {2, (*formula).concave},
	"cosine":  {2, (*formula).cosine},
	"spike": {2, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		return f.Exp2(f.abs(f.standard(x, p[0], p[1])), -10*math.Log2E)
	}},
	"arc": {2, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		along := f.ramp(x, p)
		return f.power(f.Mul(along, f.Line(along, -1, 2)), f.Constant(0.5))
	}},
	"semi-ellipse": {2, func(f *formula, x circuit.Value, p []circuit.Value) circuit.Value {
		along := f.ramp(x, p)
		return f.power(f.Mul(along, f.Line(along, -4, 4)), f.Constant(0.5))
	}},
	"discrete": {0, (*formula).brokenLine},
	"constant": {1, func(_ *formula, _ circuit.Value, p []circuit.Value) circuit.Value { return p[0] }},
}

func (f *formula) parameters(term Term) []circuit.Value {
	p := make([]circuit.Value, len(term.Parameters))
	for i, number := range term.Parameters {
		p[i] = f.number(number)
	}
	return p
}

func (f *formula) grade(term Term, x circuit.Value) circuit.Value {
	grade := termShapes[term.Shape].grade(f, x, f.parameters(term))
	if term.Height != 0 {
		return f.Line(grade, term.Height, 0)
	}
	return grade
}

func (f *formula) not(x circuit.Value) circuit.Value    { return f.Line(x, -1, 1) }
func (f *formula) negate(x circuit.Value) circuit.Value { return f.Line(x, -1, 0) }
func (f *formula) square(x circuit.Value) circuit.Value { return f.Mul(x, x) }

func (f *formula) abs(x circuit.Value) circuit.Value {
	return f.IfLess(x, f.Constant(0), f.negate(x), x)
}

// positive is max(0, x), with no gradient at 0.
func (f *formula) positive(x circuit.Value) circuit.Value {
	return f.IfLess(f.Constant(0), x, x, f.Constant(0))
}

// atLeast is 1 if x ≥ y, or else 0.
func (f *formula) atLeast(x, y circuit.Value) circuit.Value {
	return f.IfLess(x, y, f.Constant(0), f.Constant(1))
}

// power is 0 at 0, with no gradient there.
func (f *formula) power(x, exponent circuit.Value) circuit.Value {
	return f.IfLess(f.Constant(0), x, f.Exp2(f.Mul(f.Log2(x), exponent), 1), f.Constant(0))
}

// standard subtracts first, so a narrow term far from zero loses no digits.
func (f *formula) standard(x, centre, width circuit.Value) circuit.Value {
	return f.Div(f.Sub(x, centre), width)
}

// along is 0 at a and 1 at b.
func (f *formula) along(x, a, b circuit.Value) circuit.Value { return f.standard(x, a, f.Sub(b, a)) }

// trapezoid divides by 0 on an upright edge, but never picks that result. An infinite corner leaves
// its flank level.
func (f *formula) trapezoid(x circuit.Value, p []circuit.Value) circuit.Value {
	flank := func(foot, top circuit.Value) circuit.Value {
		if f.IsInfinite(foot) || f.IsInfinite(top) {
			return f.Constant(1)
		}
		return f.along(x, foot, top)
	}
	zero := f.Constant(0)
	rising, falling := f.IfLess(p[0], x, flank(p[0], p[1]), zero), f.IfLess(x, p[3], flank(p[3], p[2]), zero)
	return f.IfLess(x, p[1], rising, f.IfLess(p[2], x, falling, f.Constant(1)))
}

// gaussianGain turns a squared distance, in widths, into the logarithm of a grade to base 2.
const gaussianGain = -math.Log2E / 2

func (f *formula) gaussian(x circuit.Value, p []circuit.Value) circuit.Value {
	return f.Exp2(f.square(f.standard(x, p[0], p[1])), gaussianGain)
}

func (f *formula) bell(x circuit.Value, p []circuit.Value) circuit.Value {
	return f.Div(f.Constant(1), f.Line(f.power(f.square(f.standard(x, p[2], p[0])), p[1]), 1, 1))
}

func (f *formula) logit(x circuit.Value, p []circuit.Value) circuit.Value {
	return f.Mul(f.Sub(x, p[1]), p[0])
}

func (f *formula) logistic(logit circuit.Value) circuit.Value {
	return f.Div(f.Constant(1), f.Line(f.Exp2(logit, -math.Log2E), 1, 1))
}

func (f *formula) sigmoid(x circuit.Value, p []circuit.Value) circuit.Value {
	return f.logistic(f.logit(x, p))
}

// sigmoidGap is the first sigmoid less the second. Where both are near 1, it subtracts what they lack.
func (f *formula) sigmoidGap(x circuit.Value, p []circuit.Value) circuit.Value {
	first, second := f.logit(x, p), f.logit(x, p[2:])
	sign := f.IfLess(f.Add(first, second), f.Constant(0), f.Constant(1), f.Constant(-1))
	return f.Mul(sign, f.Sub(f.logistic(f.Mul(sign, first)), f.logistic(f.Mul(sign, second))))
}

func (f *formula) ramp(x circuit.Value, p []circuit.Value) circuit.Value {
	share := f.along(x, p[0], p[1])
	return f.IfLess(share, f.Constant(1), f.positive(share), f.Constant(1))
}

// risingSpline is a step half-way between a and b if a is not below b.
func (f *formula) risingSpline(x circuit.Value, p []circuit.Value) circuit.Value {
	return f.IfLess(p[0], p[1], f.intensify(f.ramp(x, p)), f.atLeast(x, f.Line(f.Add(p[0], p[1]), 0.5, 0)))
}

func (f *formula) fallingSpline(x circuit.Value, p []circuit.Value) circuit.Value {
	return f.risingSpline(f.negate(x), []circuit.Value{f.negate(p[1]), f.negate(p[0])})
}

func (f *formula) concave(x circuit.Value, p []circuit.Value) circuit.Value {
	span, one := f.Sub(p[1], p[0]), f.Constant(1)
	curve := f.Div(span, f.Sub(f.Add(span, p[1]), x))
	return f.IfLess(p[1], p[0], f.IfLess(p[1], x, curve, one), f.IfLess(x, p[1], curve, one))
}

// cosine is sin²θ, for the angle θ of at most π/2 from the nearer foot. The sine is its Taylor series.
func (f *formula) cosine(x circuit.Value, p []circuit.Value) circuit.Value {
	angle := f.positive(f.Line(f.abs(f.standard(x, p[0], p[1])), -math.Pi, math.Pi/2))
	squared, series := f.square(angle), f.Constant(1)
	for n := 10.0; n > 0; n -= 2 {
		series = f.Line(f.Mul(series, squared), -1/(n*(n+1)), 1)
	}
	return f.square(f.Mul(angle, series))
}

func (f *formula) brokenLine(x circuit.Value, p []circuit.Value) circuit.Value {
	grade := p[len(p)-1]
	for i := len(p) - 2; i > 0; i -= 2 {
		share := f.along(x, p[i-2], p[i])
		grade = f.IfLess(p[i], x, grade, f.Dot(f.not(share), p[i-1], share, p[i+1]))
	}
	return f.IfLess(p[0], x, grade, p[1])
}

// linear is a Sugeno conclusion: a slope for each input, then the constant.
func (f *formula) linear(term Term, inputs []circuit.Value) circuit.Value {
	p := f.parameters(term)
	var products []circuit.Value
	for i, x := range append(slices.Clone(inputs[:len(p)-1]), f.Constant(1)) {
		products = append(products, x, p[i])
	}
	return f.Dot(products...)
}
