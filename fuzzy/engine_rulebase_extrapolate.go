package fuzzy

import "math"

// Far from every rule, products of Gaussians underflow. A weighted average needs only their ratios,
// which logarithms keep.

// leastExactTotal is the total strength under which underflow may have cost an average some digits.
const leastExactTotal = 1e-290

// planExtrapolation finds the outputs that can honour OutputVariable.Extrapolate.
func (p *rulePlan) planExtrapolation() {
	leastWeight, hedged := 1.0, make([]bool, len(p.outputs))
	for _, block := range p.blocks {
		if block.chained || block.Activation.Method != "" {
			return
		}
		for _, weight := range block.Weights {
			if weight > 0 {
				leastWeight = min(leastWeight, weight)
			}
		}
		for _, c := range block.clauses {
			if c.onStrength != nil {
				hedged[c.output] = true
			}
		}
	}
	for k, output := range p.outputs {
		if output.Extrapolate && output.Defuzzifier == ByAverage && !output.Disabled && !hedged[k] {
			p.extrapolated = append(p.extrapolated, k)
		}
	}
	p.farTotal = leastWeight * math.Exp(-farDeviations*farDeviations*float64(len(p.base.Inputs))/2)
}

// extrapolate notes whether the row is far from every rule, and averages anew what has underflowed.
func (e *Evaluator) extrapolate() {
	e.far = false
	for _, k := range e.plan.extrapolated {
		state := &e.outputs[k]
		if e.sets != nil || state.total >= max(e.plan.farTotal, leastExactTotal) {
			continue
		}
		e.far = true
		if state.total < leastExactTotal {
			e.averageRelatively(k)
		}
	}
}

// averageRelatively takes the strengths of an output's rules as shares of the strongest.
func (e *Evaluator) averageRelatively(k int) {
	output, state := &e.plan.outputs[k], &e.outputs[k]
	strongest := math.Inf(-1)
	e.eachLogStrength(k, func(_, _ int, _ *clausePlan, logStrength float64) {
		strongest = max(strongest, logStrength)
	})
	state.relative = true
	clear(state.strengths)
	e.eachLogStrength(k, func(b, rule int, c *clausePlan, logStrength float64) {
		share := math.Exp(logStrength - strongest)
		if output.byTerm && output.Aggregation == OrMax {
			state.strengths[c.Term] = max(state.strengths[c.Term], share)
		} else { // as the other aggregations add tiny strengths
			state.strengths[c.Term] += share
		}
		if e.observe != nil && share > 0 {
			e.observe(b, rule, c, share, 1)
		}
	})
	e.weighTerms(k)
}

// eachLogStrength visits the conclusions on an output whose rules fire at all.
func (e *Evaluator) eachLogStrength(k int, visit func(b, rule int, c *clausePlan, logStrength float64)) {
	for b := range e.plan.blocks {
		block := &e.plan.blocks[b]
		for r := 0; r < block.Len() && !block.Disabled; r++ {
			logFiring, conclusions := e.logTruth(block, block.codes(r))
			logStrength := logFiring + math.Log(block.Weight(r))
			for _, i := range conclusions {
				if block.clauses[i].output == k && finite(logStrength) {
					visit(b, r, &block.clauses[i], logStrength)
				}
			}
		}
	}
}

// logTruth is the logarithm of truth.
func (e *Evaluator) logTruth(block *blockPlan, codes []int32) (float64, []int32) {
	parts, or := premiseHead(codes[0])
	codes = codes[1:]
	truth := 0.0
	for i := 0; i < parts; i++ {
		var part float64
		if codes[0] < 0 {
			part, codes = e.logTruth(block, codes)
		} else {
			part, codes = e.logCondition(&block.clauses[codes[0]]), codes[1:]
		}
		switch {
		case i == 0:
			truth = part
		case or:
			truth = block.logOr(truth, part)
		default:
			truth = block.logAnd(truth, part)
		}
	}
	return truth, codes
}

func (b *blockPlan) logAnd(x, y float64) float64 {
	switch b.And {
	case AndMin:
		return min(x, y)
	case AndProduct:
		return x + y
	}
	return math.Log(b.and(math.Exp(x), math.Exp(y)))
}

func (b *blockPlan) logOr(x, y float64) float64 {
	larger, smaller := max(x, y), min(x, y)
	switch {
	case b.Or == OrMax || b.Or == OrNilpotent && larger < -faintest || math.IsInf(smaller, -1):
		return larger
	case b.Or != OrDrastic && larger < -faintest: // the others add tiny grades
		return larger + math.Log1p(math.Exp(smaller-larger))
	}
	return math.Log(b.or(math.Exp(x), math.Exp(y)))
}

func (e *Evaluator) logCondition(c *clausePlan) float64 {
	x := e.values[c.Variable]
	switch {
	case e.plan.base.Inputs[c.Variable].Disabled:
		return math.Inf(-1)
	case c.term == nil || c.power == 0:
		return math.Log(c.grade(x))
	}
	return c.power * c.term.logGrade(x)
}

func (t *Term) logGrade(x float64) float64 {
	var distance float64
	switch p := t.Parameters; t.Shape {
	case ShapeGaussian:
		distance = Gaussian{p[0], p[1]}.distance(x)
	case ShapeTwoGaussians:
		distance = Gaussian{p[0], p[1]}.distance(min(x, p[0])) + Gaussian{p[2], p[3]}.distance(max(x, p[2]))
	default:
		return math.Log(t.Grade(x))
	}
	if t.Height != 0 {
		return math.Log(t.Height) - distance/2
	}
	return -distance / 2
}
