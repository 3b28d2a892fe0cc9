package datasets

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// condition holds where a feature is from low to high.
type condition struct {
	feature   int
	low, high float64
}

func (c condition) fails(o observation) bool {
	return o.x[c.feature] < c.low || o.x[c.feature] > c.high
}

// crowdedRegion returns the events that lie in a small region of the inputs, if they crowd there too
// much for chance, given where the ordinary rows lie. The region is a few conditions, found greedily.
func crowdedRegion(events, ordinary []observation) (crowd []observation) {
	const mostBounds, eventsPerBound, largestShare = 4, 2, 0.2
	// Evidence is a log likelihood ratio, less the logarithm of the number of regions on offer.
	// A minority of the events needs more, since chance has many ways to gather one.
	const forMajority, forMinority = 4.0, 9.0
	strongest := forMajority
	k, n := float64(len(events)), float64(len(ordinary))
	choice := math.Log(2 * float64(len(events[0].x)) * k)
	share := func(others int) float64 { return (float64(others) + 1) / (n + 2) }
	logRatio := func(inside, others int) float64 {
		in, q := float64(inside), share(others)
		if in/k <= q {
			return 0
		}
		return in*math.Log(in/(k*q)) + (k-in)*math.Log(max(k-in, 1)/(k*(1-q)))
	}
	for bounds := 0; bounds < mostBounds; {
		c, added := bestCondition(events, ordinary, logRatio, choice)
		bounds += added
		events = slices.DeleteFunc(slices.Clone(events), c.fails)
		ordinary = slices.DeleteFunc(slices.Clone(ordinary), c.fails)
		if bounds > 1 && len(events) < eventsPerBound*bounds {
			break
		}
		evidence := logRatio(len(events), len(ordinary)) - float64(bounds)*choice
		enough := 2*float64(len(events)) >= k || evidence > forMinority
		if enough && evidence > strongest && share(len(ordinary)) <= largestShare {
			crowd, strongest = events, evidence
		}
	}
	return crowd
}

// followTrend reports events that grow likelier along a feature: a rank-sum test with Bonferroni's correction.
// It leaves out the last feature, the events' direction, which was fitted to them.
func followTrend(events, ordinary []observation) bool {
	const chance = 0.05
	features, k, n := len(events[0].x)-1, float64(len(events)), float64(len(ordinary))
	limit := distuv.UnitNormal.Quantile(1-chance/2/float64(features)) * math.Sqrt((1/k+1/n)/12)
	for feature := range features {
		rest, meanRank := sortedFeature(ordinary, feature), 0.0
		for _, o := range events {
			below, _ := slices.BinarySearch(rest, o.x[feature])
			meanRank += (float64(below) + float64(repeats(rest, o.x[feature]))/2) / n / k
		}
		if math.Abs(meanRank-0.5) > limit {
			return true
		}
	}
	return false
}

// bestCondition has the highest merit, which goes by the events and the other rows that meet it,
// less a price for each of its one or two bounds.
func bestCondition(events, others []observation, merit func(int, int) float64, price float64) (best condition, bounds int) {
	const mostEnds = 32
	highest, step := math.Inf(-1), 1+len(events)/mostEnds
	for feature := range events[0].x {
		inside, rest := sortedFeature(events, feature), sortedFeature(others, feature)
		try := func(low, high float64, itsBounds int) {
			m := merit(countWithin(inside, low, high), countWithin(rest, low, high)) - float64(itsBounds)*price
			if m > highest {
				best, bounds, highest = condition{feature, low, high}, itsBounds, m
			}
		}
		for first := 0; first < len(inside); first += step {
			try(inside[first], math.Inf(1), 1)
			try(math.Inf(-1), inside[len(inside)-1-first], 1)
			for last := len(inside) - 1; last > first; last -= step {
				try(inside[first], inside[last], 2)
			}
		}
	}
	return best, bounds
}

func countWithin(sorted []float64, low, high float64) int {
	first, _ := slices.BinarySearch(sorted, low)
	return sort.Search(len(sorted)-first, func(i int) bool { return sorted[first+i] > high })
}

func sortedFeature(rows []observation, feature int) []float64 {
	values := make([]float64, len(rows))
	for i, o := range rows {
		values[i] = o.x[feature]
	}
	slices.Sort(values)
	return values
}

// withSummaries gives the rows two more features, along which a region may be oblique: the
// prediction, and the direction of the events, each of which is left out of its own.
func (s *screen) withSummaries(inputs []fuzzy.Column, events, ordinary []observation) (_, _ []observation) {
	scaled := func(o observation) []float64 {
		x := make([]float64, len(inputs))
		for d := range x {
			x[d] = standardised(&inputs[d], o.x[d])
		}
		return x
	}
	sum := make([]float64, len(inputs))
	for _, o := range events {
		floats.Add(sum, scaled(o))
	}
	extend := func(rows []observation, own float64) (extended []observation) {
		for _, o := range rows {
			x := scaled(o)
			direction := floats.AddScaledTo(make([]float64, len(x)), sum, -own, x)
			along := 0.0
			if len(events) > 2 {
				along = floats.Dot(direction, x) / max(floats.Norm(direction, 2), math.SmallestNonzeroFloat32)
			}
			o.x = append(slices.Clip(o.x), s.residual(o).predicted, along)
			extended = append(extended, o)
		}
		return extended
	}
	return extend(events, 1), extend(ordinary, 0)
}
