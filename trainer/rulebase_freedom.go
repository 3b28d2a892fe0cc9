package trainer

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// freedom is how the numbers of a rule base may move while it stays readable: a term keeps its
// corners in order, a variable its peaks, neighbours that overlap go on overlapping, and what an
// input's terms cover stays covered.
type freedom struct {
	origin   bank
	axes     []axis
	knots    []knot
	spacings []spacing
	// needs has, for each input, the least grade that its best term must have at even points.
	needs [][]float64
}

// place is a parameter of a term or, with the variable ruleWeight, the weight of a block's rule.
type place struct{ variable, term, index int }

const ruleWeight = -1

// knot is one trained number. Positions that are equal share a knot, so a partition stays closed.
type knot struct {
	places []place
	// roles are those of its places.
	roles []byte
	// A knot starts at start, stays from low to high, and moves at most a stride in a round. With
	// log, these are logarithms of its size. Otherwise unit is what 1 in the rows' scale comes to.
	start, low, high, stride, unit float64
	log                            bool
}

func (k *knot) is(role byte) bool { return slices.Contains(k.roles, role) }

// spacing keeps one knot at least so far left of another.
type spacing struct {
	left, right int
	least       float64
}

func newFreedom(origin bank, axes []axis, frozen []bool, withWeights bool) (*freedom, error) {
	f := &freedom{origin: origin.copy(), axes: axes, needs: make([][]float64, len(origin.Inputs))}
	for i := range axes {
		if frozen[i] || origin.Variable(i).Disabled {
			continue
		}
		if f.freeVariable(i); i < len(f.needs) {
			f.needs[i] = f.cover(f.origin, i)
			for p, grade := range f.needs[i] {
				if f.needs[i][p] = min(grade, 0.1) / 2; grade < 1e-3 {
					f.needs[i][p] = 0
				}
			}
		}
	}
	for b := 0; withWeights && b < len(origin.Blocks); b++ {
		f.freeWeights(b)
	}
	if !slices.ContainsFunc(f.knots, func(k knot) bool { return k.low < k.high }) {
		return nil, errors.New("there is nothing left to tune: name less in --freeze")
	}
	return f, nil
}

// freeWeights keeps weights at most 1, as the file formats want, and over 0, so that no rule goes silent.
func (f *freedom) freeWeights(b int) {
	block := &f.origin.Blocks[b]
	if block.Weights == nil {
		block.Weights = slices.Repeat([]float64{1}, block.Len())
	}
	for r, weight := range block.Weights {
		if weight > 0 && !block.Disabled {
			f.knots = append(f.knots, knot{places: []place{{ruleWeight, b, r}}, start: weight, low: min(weight, 0.01), high: max(weight, 1), stride: 0.25, unit: 1})
		}
	}
}

func (f *freedom) freeVariable(index int) {
	v, a := f.origin.Variable(index), f.axes[index]
	low, high := a.extent(v)
	if isSugeno(f.origin.RuleBase, index) {
		low, high = a.mean-2*a.scale, a.mean+2*a.scale
	}
	step := (high - low) / float64(min(max(len(v.Terms), 2), 10))
	first, named, positions := len(f.knots), hasLabels(v), map[float64]int{}
	for t := range v.Terms {
		var own []int // the term's positions
		for i, role := range rolesOf(f.origin.RuleBase, index, &v.Terms[t]) {
			value, at := v.Terms[t].Parameters[i], len(f.knots)
			k := knot{start: value, low: math.Inf(-1), high: math.Inf(1), stride: step / 2, unit: a.scale}
			switch {
			case role == fixedNumber || math.IsInf(value, 0) || role == steepness && value == 0:
				continue
			case role == width || role == steepness || role == exponent:
				size := math.Log(math.Abs(value))
				k = knot{start: size, low: size - math.Log(5), high: size + math.Log(5), stride: 0.5, log: true}
			case role == slope:
				k.unit = a.scale / f.axes[i].scale
				k.stride = k.unit
			case role == intercept && (!named || i > 0):
				k.stride = k.unit
			default:
				if shared, found := positions[value]; found {
					at = shared
				}
				positions[value], own = at, append(own, at)
			}
			if at == len(f.knots) {
				f.knots = append(f.knots, k)
			}
			f.knots[at].places, f.knots[at].roles = append(f.knots[at].places, place{index, t, i}), append(f.knots[at].roles, role)
		}
		for i := 1; i < len(own); i++ {
			f.space(own[i-1], own[i], step)
			if k := &f.knots[own[i]]; own[i-1] == own[i] && isUpright(&v.Terms[t], k.start, step) {
				k.roles = append(k.roles, fixedPoint) // a jump has no gradient
			}
		}
	}
	var placed []int
	for i := first; i < len(f.knots); i++ {
		if at, found := positions[f.knots[i].start]; found && at == i {
			placed = append(placed, i)
			f.bound(&f.knots[i], index, low, high)
		}
	}
	f.order(placed, step)
}

// hasLabels reports whether terms have names, as against numbers such as mf1 and mf2.
func hasLabels(v *fuzzy.Variable) bool {
	stem := func(t fuzzy.Term) string { return strings.TrimRightFunc(t.Name, unicode.IsDigit) }
	return slices.ContainsFunc(v.Terms, func(t fuzzy.Term) bool { return stem(t) != stem(v.Terms[0]) })
}

func isUpright(term *fuzzy.Term, x, step float64) bool {
	before, here, after := term.Grade(x-1e-6*step), term.Grade(x), term.Grade(x+1e-6*step)
	return max(math.Abs(before-here), math.Abs(after-here)) > 0.01
}

// bound keeps a position on its side of the range's ends, where that matters.
func (f *freedom) bound(k *knot, variable int, low, high float64) {
	v, output := f.origin.Variable(variable), variable-len(f.origin.Inputs)
	if k.is(fixedPoint) {
		k.low, k.high = k.start, k.start
	}
	if output >= 0 && !f.origin.Outputs[output].Defuzzifier.Samples() {
		return // a mean of centres can reach the ends only if they lie beyond
	}
	if k.is(core) {
		k.low, k.high = max(k.low, min(low, k.start)), min(k.high, max(high, k.start))
	}
	exposed := output < 0 && k.start >= low && k.start <= high && bestGrade(v, k.start) < 0.05
	if k.is(leftFoot) && (exposed || k.start <= low) {
		k.high = min(k.high, max(k.start, (k.start+low)/2))
	}
	if k.is(rightFoot) && (exposed || k.start >= high) {
		k.low = max(k.low, min(k.start, (k.start+high)/2))
	}
}

// order spaces each peak from the next, and each term's left foot from the right feet that it overlaps.
func (f *freedom) order(positions []int, step float64) {
	slices.SortFunc(positions, func(a, b int) int { return int(math.Copysign(1, f.knots[a].start-f.knots[b].start)) })
	lastPeak := -1
	for n, i := range positions {
		if k := &f.knots[i]; k.is(core) || k.is(intercept) {
			if lastPeak >= 0 {
				f.space(lastPeak, i, step)
			}
			lastPeak = i
		}
		for _, right := range positions[n+1:] {
			if f.knots[i].is(leftFoot) && f.knots[right].is(rightFoot) {
				f.space(i, right, step)
			}
		}
	}
}

// space keeps two knots in their order, and at least a tenth of the usual step between terms apart.
func (f *freedom) space(a, b int, step float64) {
	if f.knots[a].start > f.knots[b].start {
		a, b = b, a
	}
	if a != b {
		f.spacings = append(f.spacings, spacing{a, b, min(f.knots[b].start-f.knots[a].start, step/10)})
	}
}

func (f *freedom) starts() []float64 {
	values := make([]float64, len(f.knots))
	for i := range values {
		values[i] = f.knots[i].start
	}
	return values
}

// boxes gives each knot an interval around its value, such that any values within them are allowed.
func (f *freedom) boxes(values []float64) (low, high []float64) {
	for i, k := range f.knots {
		low, high = append(low, max(k.low, values[i]-k.stride)), append(high, min(k.high, values[i]+k.stride))
	}
	for _, s := range f.spacings {
		slack := max(0, values[s.right]-values[s.left]-s.least)
		if f.knots[s.left].high > values[s.left] && f.knots[s.right].low < values[s.right] {
			slack /= 2
		}
		high[s.left], low[s.right] = min(high[s.left], values[s.left]+slack), max(low[s.right], values[s.right]-slack)
	}
	return low, high
}

// with is the rule base with the knots at some values. The knot of an intercept moves the
// conclusion where the inputs are at their means.
func (f *freedom) with(values []float64) bank {
	b := f.origin.copy()
	for i, k := range f.knots {
		for _, at := range k.places {
			if values[i] == k.start {
				continue
			}
			if at.variable == ruleWeight {
				b.Blocks[at.term].Weights[at.index] = values[i]
				continue
			}
			p := b.Variable(at.variable).Terms[at.term].Parameters
			switch {
			case k.log:
				size := math.Exp(values[i])
				p[at.index] = math.Copysign(tidy(size, size), p[at.index])
			case k.is(slope):
				p[at.index], p[len(p)-1] = values[i], p[len(p)-1]-(values[i]-k.start)*f.axes[at.index].mean
			case k.is(intercept) && at.index > 0:
				p[at.index] = tidy(p[at.index]+values[i]-k.start, k.unit)
			default:
				p[at.index] = values[i]
			}
		}
	}
	return b
}
