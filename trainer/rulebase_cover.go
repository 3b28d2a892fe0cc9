package trainer

import (
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

const coverPoints = 501

func bestGrade(v *fuzzy.Variable, x float64) (best float64) {
	for t := range v.Terms {
		best = max(best, v.Terms[t].Grade(x))
	}
	return best
}

// cover is the best grade of an input at even points of its range.
func (f *freedom) cover(b bank, input int) []float64 {
	low, high := f.axes[input].extent(&b.Inputs[input])
	grades := evenPoints(low, high, coverPoints)
	for p, x := range grades {
		grades[p] = bestGrade(&b.Inputs[input], min(high, x))
	}
	return grades
}

// keepCovered takes back as much of each input's move as uncovers its range.
func (f *freedom) keepCovered(before, after []float64) {
	for input, needs := range f.needs {
		for _, kept := range []float64{0.75, 0.66, 0.5, 0} {
			if needs == nil || slices.EqualFunc(f.cover(f.with(after), input), needs, func(grade, need float64) bool { return grade >= need }) {
				break
			}
			for i, k := range f.knots {
				if k.places[0].variable == input {
					after[i] = before[i] + kept*(after[i]-before[i])
				}
			}
		}
	}
}

// keepSampled takes back the moves of an output's term that slips between the sample points. A term
// keeps half its height at some point or, if it had less, does not vanish.
func (f *freedom) keepSampled(before, after []float64) {
	const halvings = 3
	for attempt, changed := 0, true; changed; attempt++ {
		changed = false
		kept := 0.5
		if attempt >= halvings {
			kept = 0
		}
		slipped := f.slippedTerms(f.with(after))
		for i, k := range f.knots {
			moves := slices.ContainsFunc(k.places, func(at place) bool { return slipped[[2]int{at.variable, at.term}] })
			if moves && after[i] != before[i] {
				after[i], changed = before[i]+kept*(after[i]-before[i]), true
			}
		}
	}
}

// slippedTerms has the variable and term of each that the sample points miss, and did not at first.
func (f *freedom) slippedTerms(b bank) map[[2]int]bool {
	slipped := map[[2]int]bool{}
	for _, share := range []float64{0.5, fuzzy.VanishingShare} {
		atFirst := f.origin.MissedTerms(share)
		for _, m := range b.MissedTerms(share) {
			same := func(other fuzzy.MissedTerm) bool { return other.Output == m.Output && other.Term == m.Term }
			if !slices.ContainsFunc(atFirst, same) {
				slipped[[2]int{len(b.Inputs) + m.Output, m.Term}] = true
			}
		}
	}
	return slipped
}

type foot struct {
	variable, term int
	left           bool
}

// keepFiring stops the feet of a term well short of the rows, and of random points in the ranges,
// at which no rule would fire without it. Where rules are sparse, covered ranges are not enough.
func (f *freedom) keepFiring(rows datasets.Rows) error {
	const mostWork, randomPoints = 1e8, 1000
	inputs, feet := len(f.origin.Inputs), map[foot]*knot{}
	for i := range f.knots {
		for n, at := range f.knots[i].places {
			if at.variable != ruleWeight && at.variable < inputs && (f.knots[i].roles[n] == leftFoot || f.knots[i].roles[n] == rightFoot) {
				feet[foot{at.variable, at.term, f.knots[i].roles[n] == leftFoot}] = &f.knots[i]
			}
		}
	}
	if len(feet) == 0 {
		return nil
	}
	base := f.origin.whole()
	points := f.probes(rows, randomPoints)
	points = points[:min(len(points), int(mostWork/float64(len(feet)*(base.Len()+100))))]
	before, err := silentOutputs(base, points)
	for foot, k := range feet {
		term := &base.Inputs[foot.variable].Terms[foot.term]
		kept := *term
		*term = fuzzy.Term{Shape: fuzzy.ShapeConstant, Parameters: []float64{0}}
		var after []int
		if err == nil {
			after, err = silentOutputs(base, points)
		}
		*term = kept
		for p := range after {
			switch halfway := (k.start + points[p][foot.variable]) / 2; {
			case after[p] <= before[p]:
			case foot.left:
				k.high = min(k.high, max(halfway, k.start))
			default:
				k.low = max(k.low, min(halfway, k.start))
			}
		}
	}
	return err
}

// probes are the inputs of some rows, and so many random points.
func (f *freedom) probes(rows datasets.Rows, randomPoints int) [][]float64 {
	points, random := make([][]float64, rows.N+randomPoints), rand.New(rand.NewPCG(0, 5))
	for p := range points {
		for d := range f.origin.Inputs {
			low, high := f.axes[d].extent(&f.origin.Inputs[d])
			points[p] = append(points[p], low+(high-low)*random.Float64())
		}
	}
	for d := 0; d < len(f.origin.Inputs) && rows.N > 0; d++ {
		for p, value := range f.axes[d].raw(columnOf(rows, d)) {
			points[p][d] = value
		}
	}
	return points
}

// silentOutputs counts, at each point, the outputs for which no rule fires.
func silentOutputs(base *fuzzy.RuleBase, points [][]float64) ([]int, error) {
	system, err := base.Evaluator()
	if err != nil {
		return nil, err
	}
	silent, outputs := make([]int, len(points)), make([]float64, len(base.Outputs))
	for p, point := range points {
		system.Evaluate(point, outputs)
		for k := range outputs {
			if !system.Fired(k) {
				silent[p]++
			}
		}
	}
	return silent, nil
}
