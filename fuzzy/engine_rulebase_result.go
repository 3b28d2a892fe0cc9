package fuzzy

import (
	"cmp"
	"math"
	"slices"
)

// leastWidthSum is the Σ width·u, in ranges of the output, under which no rule of a controller fired.
const leastWidthSum = 1e-12

// add aggregates a conclusion as a rule with that firing and weight recalls it.
func (e *Evaluator) add(block *blockPlan, c *clausePlan, firing, weight float64) {
	output, state := &e.plan.outputs[c.output], &e.outputs[c.output]
	if !output.tabulated || e.whole {
		if len(c.samples) > 0 {
			state.from, state.to = min(state.from, c.first), max(state.to, c.first+len(c.samples))
			output.merge(state.set[c.first:], c.samples, block, firing, weight)
		}
	} else if c.sums != nil {
		if !block.clips {
			firing, weight = math.MaxFloat64, firing*weight
		}
		area, moment := c.sums.at(firing)
		state.total, state.moment = state.total+weight*area, state.moment+weight*moment
	}
}

// merge has a loop of its own for each pair of operators that is in common use.
func (o *outputPlan) merge(set, samples []float64, block *blockPlan, firing, weight float64) {
	set, strength := set[:len(samples)], firing*weight
	switch {
	case block.clips && o.Aggregation == OrMax && weight == 1:
		for i, grade := range samples {
			set[i] = greater(set[i], lesser(grade, firing))
		}
	case block.clips && o.Aggregation == OrSum:
		for i, grade := range samples {
			set[i] += weight * lesser(grade, firing)
		}
	case block.Implication == AndProduct && o.Aggregation == OrMax:
		for i, grade := range samples {
			set[i] = greater(set[i], strength*grade)
		}
	case block.Implication == AndProduct && o.Aggregation == OrSum:
		for i, grade := range samples {
			set[i] += strength * grade
		}
	case block.Implication == AndProduct && o.Aggregation == OrProbabilistic:
		for i, grade := range samples {
			set[i] += strength * grade * (1 - set[i])
		}
	case block.Implication == AndEinstein && o.Aggregation == OrEinstein:
		for i, grade := range samples { // both as one fraction
			above, below := strength*grade, 2-firing-grade*(1-firing)
			set[i] = (set[i]*below + above) / (below + set[i]*above)
		}
	default:
		for i, grade := range samples {
			set[i] = o.aggregate(set[i], weight*block.imply(grade, firing))
		}
	}
}

// result is the value of an output once the rules have run.
func (e *Evaluator) result(k int) float64 {
	output, state := &e.plan.outputs[k], &e.outputs[k]
	var value float64
	switch value, state.fired = e.defuzzify(output, state); {
	case state.fired:
	case output.Disabled:
		value = math.NaN()
	case output.HoldPrevious && !math.IsNaN(state.previous):
		value = state.previous
	case output.HasDefault:
		value = output.Default
	default:
		value = math.NaN()
	}
	state.previous = output.clamp(value)
	return state.previous
}

func (e *Evaluator) defuzzify(output *outputPlan, state *outputState) (value float64, fired bool) {
	if output.tabulated && !e.whole {
		return state.moment / state.total, state.total > 0
	}
	from := min(state.from, state.to)
	points, grades := output.points[from:state.to], state.set[from:state.to]
	switch output.Defuzzifier {
	case ByCentroid:
		return Centroid(points, grades)
	case ByIntegral:
		for i := 1; i < len(state.set); i++ {
			state.moment += output.points[i-1]*state.set[i-1] + output.points[i]*state.set[i]
			state.total += state.set[i-1] + state.set[i]
		}
		return state.moment / state.total, state.total > 0
	case ByAverage:
		return state.moment / state.total, state.total > 0
	case BySum:
		return state.moment, state.total > 0
	case ByWidths:
		for t, strength := range state.strengths {
			set := output.Terms[t].Parameters
			state.moment += set[0] * math.Abs(set[1]) * strength
			state.total += math.Abs(set[1]) * strength
		}
		return state.moment / state.total, state.total > leastWidthSum*(output.Max-output.Min)
	}
	if e.plan.base.Fuzzylite && !output.Fuzzylite7 {
		return output.fuzzyliteDefuzzify(state.set)
	}
	switch output.Defuzzifier {
	case ByBisector:
		if e.plan.base.Fuzzylite {
			return nearestToHalf(output.points, state.set)
		}
		return Bisector(points, grades)
	case ByFirstOfMaxima:
		return FirstOfMaxima(points, grades)
	case ByLastOfMaxima:
		return LastOfMaxima(points, grades)
	}
	return MeanOfMaxima(points, grades)
}

// nearestToHalf is the mean of the points at which the running sum of the grades is nearest to half their total.
func nearestToHalf(points, grades []float64) (float64, bool) {
	var total, running, sum, count float64
	for _, grade := range grades {
		total += grade
	}
	nearest := math.Inf(1)
	for i, grade := range grades {
		running += grade
		gap := math.Abs(running/total - 0.5)
		if gap < nearest {
			nearest, sum, count = gap, 0, 0
		}
		if gap == nearest {
			sum, count = sum+points[i], count+1
		}
	}
	return sum / count, total > 0
}

// fuzzyliteDefuzzify, as version 6.0 does, takes grades within the tolerance as equal, and the mean
// of maxima as the middle of the first highest plateau.
func (o *outputPlan) fuzzyliteDefuzzify(grades []float64) (float64, bool) {
	if o.Defuzzifier == ByBisector {
		return o.meetFromBothEnds(grades)
	}
	var first, last int
	height, onPlateau := -1.0, false
	for i, grade := range grades {
		switch {
		case grade-height >= fuzzyliteTolerance:
			height, first, last, onPlateau = grade, i, i, true
		case height-grade >= fuzzyliteTolerance:
			onPlateau = false
		case o.Defuzzifier == ByLastOfMaxima:
			height, last = grade, i
		case onPlateau:
			last = i
		}
	}
	switch o.Defuzzifier {
	case ByFirstOfMaxima:
		last = first
	case ByLastOfMaxima:
		first = last
	}
	return (o.points[first] + o.points[last]) / 2, slices.ContainsFunc(grades, func(grade float64) bool { return grade > 0 })
}

// meetFromBothEnds grows an area from each end, always the smaller, and interpolates where they meet.
func (o *outputPlan) meetFromBothEnds(grades []float64) (float64, bool) {
	var leftArea, rightArea float64
	left, right := o.Min, o.Max
	for i, j := 0, len(grades)-1; i <= j; {
		if leftArea-rightArea < fuzzyliteTolerance {
			left, leftArea, i = o.points[i], leftArea+grades[i], i+1
		} else {
			right, rightArea, j = o.points[j], rightArea+grades[j], j-1
		}
	}
	return (leftArea*right + rightArea*left) / (leftArea + rightArea), leftArea+rightArea > 0
}

// choose sets the firing of each rule that a block's Activation lets fire, and 0 for the others.
func (e *Evaluator) choose(b int) {
	block, state := &e.plan.blocks[b], &e.blocks[b]
	activation, firings, ranks, total := &block.Activation, state.firings, state.ranks[:0], 0.0
	strength := func(r int) float64 { return firings[r] * block.Weight(r) }
	for r := range firings {
		firings[r], _ = e.truth(block, state.grades, block.codes(r))
		total += strength(r)
		if strength(r) >= fuzzyliteTolerance && activation.admits(strength(r)) {
			ranks = append(ranks, r)
		} else if activation.Method != "proportional" {
			firings[r] = 0
		}
	}
	switch activation.Method {
	case "first":
	case "last":
		slices.Reverse(ranks)
	case "highest":
		slices.SortStableFunc(ranks, func(r, s int) int { return cmp.Compare(strength(s), strength(r)) })
	case "lowest":
		slices.SortStableFunc(ranks, func(r, s int) int { return cmp.Compare(strength(r), strength(s)) })
	case "proportional":
		for r := range firings {
			firings[r] /= total
		}
		return
	default:
		return
	}
	for _, r := range ranks[min(activation.Rules, len(ranks)):] {
		firings[r] = 0
	}
}

// admits compares a rule's strength with the threshold.
func (a *Activation) admits(strength float64) bool {
	above, below := strength-a.Threshold >= fuzzyliteTolerance, a.Threshold-strength >= fuzzyliteTolerance
	switch a.Method {
	case "first", "last", ">=":
		return !below
	case "<":
		return below
	case "<=":
		return !above
	case "==":
		return !above && !below
	case "!=":
		return above || below
	case ">":
		return above
	}
	return true
}
