package fuzzy

import "math"

// Evaluator runs a rule base on one row at a time, without allocating. It remembers the last row,
// so each goroutine needs its own.
type Evaluator struct {
	plan    *rulePlan
	values  []float64 // of the inputs, clamped
	blocks  []blockState
	outputs []outputState
	// observe, if set, is told of each conclusion that a rule draws.
	observe func(block, rule int, c *clausePlan, firing, weight float64)
}

type blockState struct {
	// grades and pools have one for each clause: its grade as a condition, and its joined strength
	// as a pooled conclusion.
	grades, pools []float64
	// firings and ranks have one for each rule, if the block has an Activation.
	firings []float64
	ranks   []int
}

type outputState struct {
	strengths     []float64 // of each term, aggregated
	set           []float64 // the aggregated grade at each point
	moment, total float64   // of a Sugeno output
	fired         bool
	previous      float64
}

func newEvaluator(plan *rulePlan) *Evaluator {
	e := &Evaluator{plan: plan, values: make([]float64, len(plan.base.Inputs))}
	for _, block := range plan.blocks {
		state := blockState{grades: make([]float64, len(block.clauses)), pools: make([]float64, len(block.clauses))}
		if block.Activation.Method != "" {
			state.firings, state.ranks = make([]float64, block.Len()), make([]int, block.Len())
		}
		e.blocks = append(e.blocks, state)
	}
	for _, output := range plan.outputs {
		e.outputs = append(e.outputs, outputState{
			strengths: make([]float64, len(output.Terms)), set: make([]float64, len(output.points)), previous: math.NaN(),
		})
	}
	return e
}

// Evaluate takes a finite number for each input and writes one for each output. It returns false if
// no rule fired for some output, which then has its previous value or its default if the rule base
// says so, and otherwise NaN. Slices of the wrong length cause a panic.
func (e *Evaluator) Evaluate(inputs, outputs []float64) (fired bool) {
	return e.EvaluateSets(inputs, nil, outputs)
}

// SampledSet is a fuzzy set as one grade for each of some rising points.
type SampledSet struct{ Points, Grades []float64 }

// EvaluateSets is Evaluate with a whole fuzzy set for each input whose entry in sets has points.
// A condition is met as far as the set and its term overlap: by the largest minimum of their grades
// or, if the implication is the product, their largest product. Linear terms take the set's centroid.
func (e *Evaluator) EvaluateSets(inputs []float64, sets []SampledSet, outputs []float64) (fired bool) {
	if len(inputs) != len(e.values) || len(outputs) != len(e.outputs) || sets != nil && len(sets) != len(inputs) {
		panic("fuzzy: a slice's length is not the number of inputs or outputs")
	}
	for i, value := range inputs {
		if sets != nil && len(sets[i].Points) > 0 {
			value, _ = Centroid(sets[i].Points, sets[i].Grades)
		}
		e.values[i] = e.plan.base.Inputs[i].clamp(value)
	}
	for k := range e.outputs {
		state := &e.outputs[k]
		clear(state.strengths)
		clear(state.set)
		state.moment, state.total = 0, 0
	}
	for b := range e.blocks {
		if !e.plan.blocks[b].Disabled {
			e.gradeConditions(b, sets)
			e.run(b)
		}
	}
	fired = true
	for k := range outputs {
		outputs[k] = e.result(k)
		fired = fired && e.outputs[k].fired
	}
	return fired
}

// Fired reports whether a rule fired for an output in the last row.
func (e *Evaluator) Fired(output int) bool { return e.outputs[output].fired }

// Set is the aggregated set of an output in the last row, or empty if the output is not sampled.
// The next row overwrites it.
func (e *Evaluator) Set(output int) SampledSet {
	return SampledSet{e.plan.outputs[output].points, e.outputs[output].set}
}

// Reset forgets the previous values that outputs hold.
func (e *Evaluator) Reset() {
	for k := range e.outputs {
		e.outputs[k].previous = math.NaN()
	}
}

func (v *Variable) clamp(value float64) float64 {
	if v.Clamp {
		return min(max(value, v.Min), v.Max)
	}
	return value
}

func (e *Evaluator) gradeConditions(b int, sets []SampledSet) {
	block, grades := &e.plan.blocks[b], e.blocks[b].grades
	for _, i := range block.conditions {
		c := &block.clauses[i]
		switch {
		case e.plan.base.Inputs[c.Variable].Disabled:
			grades[i] = 0
		case sets != nil && len(sets[c.Variable].Points) > 0:
			grades[i] = c.overlap(sets[c.Variable], block.Implication == AndProduct)
		default:
			grades[i] = c.grade(e.values[c.Variable])
		}
	}
}

func (c *clausePlan) grade(x float64) float64 {
	if c.term == nil {
		return c.hedged(1)
	}
	return c.hedged(c.term.Grade(x))
}

func (c *clausePlan) hedged(grade float64) float64 {
	if c.hedge == nil {
		return grade
	}
	return c.hedge(grade)
}

func (c *clausePlan) overlap(set SampledSet, product bool) (best float64) {
	for i, point := range set.Points {
		if product {
			best = max(best, set.Grades[i]*c.grade(point))
		} else {
			best = max(best, min(set.Grades[i], c.grade(point)))
		}
	}
	return best
}

// run fires the rules of a block, and adds what they conclude to the outputs.
func (e *Evaluator) run(b int) {
	block, state := &e.plan.blocks[b], &e.blocks[b]
	if state.firings != nil {
		e.choose(b)
	}
	start := int32(0)
	for r, end := range block.Ends {
		firing, conclusions := e.truth(block, state.grades, block.Codes[start:end])
		start = end
		if state.firings != nil {
			firing = state.firings[r]
		}
		if firing > 0 {
			e.fire(b, r, firing, conclusions)
		}
	}
	for _, i := range block.pooled {
		if strength := state.pools[i]; strength > 0 {
			c := &block.clauses[i]
			e.plan.outputs[c.output].add(e.outputs[c.output].set, block, c, strength, 1)
			state.pools[i] = 0
		}
	}
}

// truth evaluates the premise that opens codes, and returns the codes after it.
func (e *Evaluator) truth(block *blockPlan, grades []float64, codes []int32) (float64, []int32) {
	parts, or := premiseHead(codes[0])
	codes = codes[1:]
	truth, join := 1.0, block.and
	if or {
		join = block.or
	}
	for i := 0; i < parts; i++ {
		var grade float64
		if code := codes[0]; code < 0 {
			grade, codes = e.truth(block, grades, codes)
		} else {
			if block.chained && block.clauses[code].output >= 0 {
				grades[code] = e.concluded(&block.clauses[code])
			}
			grade, codes = grades[code], codes[1:]
		}
		if i == 0 {
			truth = grade
		} else if or || truth != 0 {
			truth = join(truth, grade)
		}
	}
	return truth, codes
}

// concluded is the grade of a condition on an output.
func (e *Evaluator) concluded(c *clausePlan) float64 {
	switch {
	case e.plan.outputs[c.output].Disabled:
		return 0
	case c.term == nil:
		return c.hedged(1)
	}
	return c.hedged(e.outputs[c.output].strengths[c.Term])
}

func (e *Evaluator) fire(b, rule int, firing float64, conclusions []int32) {
	block, fuzzylite := &e.plan.blocks[b], e.plan.base.Fuzzylite
	weight := block.Weight(rule)
	if weight == 0 || fuzzylite && firing*weight < fuzzyliteTolerance {
		return
	}
	if !block.WeighSets {
		firing, weight = firing*weight, 1
	}
	unhedged := firing
	for _, i := range conclusions {
		c := &block.clauses[i]
		output, state := &e.plan.outputs[c.output], &e.outputs[c.output]
		if output.Disabled {
			continue
		}
		if !fuzzylite { // there, later conclusions inherit the hedges of earlier ones
			firing = unhedged
		}
		if c.onStrength != nil {
			firing = c.onStrength(firing)
		}
		strength := firing * weight
		state.strengths[c.Term] = output.aggregate(state.strengths[c.Term], strength)
		switch {
		case c.pooled:
			e.blocks[b].pools[i] = output.aggregate(e.blocks[b].pools[i], strength)
		case output.points != nil:
			output.add(state.set, block, c, firing, weight)
		case output.Defuzzifier != ByWidths:
			state.moment += strength * e.value(c.term)
			state.total += strength
		}
		if e.observe != nil {
			e.observe(b, rule, c, firing, weight)
		}
	}
}

// value is what a term of an output that is not sampled stands for.
func (e *Evaluator) value(term *Term) float64 {
	if term.Shape == ShapeLinear {
		return conclude(term.Parameters, e.values)
	}
	return term.Parameters[0]
}

// add aggregates into set the conclusion as a rule with that firing and weight recalls it.
func (o *outputPlan) add(set []float64, block *blockPlan, c *clausePlan, firing, weight float64) {
	set = set[c.first:][:len(c.samples)]
	switch {
	case block.Implication == AndMin && o.Aggregation == OrMax && weight == 1:
		// Grades are not negative, so their bits are in their order, and integers compare faster.
		limit := math.Float64bits(firing)
		for i, grade := range c.samples {
			set[i] = math.Float64frombits(max(math.Float64bits(set[i]), min(math.Float64bits(grade), limit)))
		}
	case block.Implication == AndMin && o.Aggregation == OrSum:
		for i, grade := range c.samples {
			set[i] += weight * min(firing, grade)
		}
	case block.Implication == AndProduct && o.Aggregation == OrMax:
		for i, grade := range c.samples {
			set[i] = max(set[i], weight*firing*grade)
		}
	case block.Implication == AndProduct && o.Aggregation == OrSum:
		for i, grade := range c.samples {
			set[i] += weight * firing * grade
		}
	case block.Implication == AndProduct && o.Aggregation == OrProbabilistic:
		for i, grade := range c.samples {
			set[i] += weight * firing * grade * (1 - set[i])
		}
	default:
		for i, grade := range c.samples {
			set[i] = o.aggregate(set[i], weight*block.imply(grade, firing))
		}
	}
}
