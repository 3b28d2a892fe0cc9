package fuzzy

import "math"

// Evaluator runs a rule base on one row at a time, without allocating. It remembers the last row,
// so each goroutine needs its own.
type Evaluator struct {
	plan   *rulePlan
	values []float64    // of the inputs, clamped
	sets   []SampledSet // nil, or those that stand for the inputs
	// whole makes the aggregated sets even where tables would give the result.
	whole   bool
	blocks  []blockState
	outputs []outputState
	far     bool // the last row is far from every rule of an output that extrapolates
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
	order   []int // of the conditions by their grades, if the block has crowds
}

type outputState struct {
	strengths     []float64 // of each term, aggregated
	set           []float64 // the aggregated grade at each point
	from, to      int       // the points outside these have the grade 0
	moment, total float64   // of a Sugeno output, or of a tabulated one
	fired         bool
	relative      bool // the strengths are shares of the strongest, for they underflowed
	previous      float64
}

func newEvaluator(plan *rulePlan) *Evaluator {
	e := &Evaluator{plan: plan, values: make([]float64, len(plan.base.Inputs))}
	for _, block := range plan.blocks {
		state := blockState{grades: make([]float64, len(block.clauses)), pools: make([]float64, len(block.clauses)), order: make([]int, len(block.quick))}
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

// pairs are the parameters of the discrete term that joins the points.
func (s SampledSet) pairs() (pairs []float64) {
	for i, point := range s.Points {
		pairs = append(pairs, point, s.Grades[i])
	}
	return pairs
}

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
	e.sets = sets
	e.runBlocks()
	fired = true
	for k := range outputs {
		outputs[k] = e.result(k)
		fired = fired && e.outputs[k].fired
	}
	return fired
}

func (e *Evaluator) runBlocks() {
	for k := range e.outputs {
		state := &e.outputs[k]
		if e.plan.outputs[k].byLabel {
			clear(state.strengths)
		}
		if state.from < state.to {
			clear(state.set[state.from:state.to])
		}
		state.moment, state.total, state.from, state.to = 0, 0, len(state.set), 0
		state.relative = false
	}
	for b := range e.blocks {
		if !e.plan.blocks[b].Disabled {
			e.run(b, e.gradeConditions(b))
		}
	}
	for k := range e.outputs {
		if e.plan.outputs[k].byTerm {
			e.weighTerms(k)
		}
	}
	if e.plan.extrapolated != nil {
		e.extrapolate()
	}
}

// weighTerms makes a Sugeno output's sums from the strengths of its terms.
func (e *Evaluator) weighTerms(k int) {
	state := &e.outputs[k]
	state.moment, state.total = 0, 0
	for t, strength := range state.strengths {
		if strength > 0 {
			state.moment += strength * e.value(&e.plan.outputs[k].Terms[t])
			state.total += strength
		}
	}
}

// Fired reports whether a rule fired for an output in the last row.
func (e *Evaluator) Fired(output int) bool { return e.outputs[output].fired }

// Set is the aggregated set of an output in the last row, or empty if the output is not sampled.
// The next row overwrites it.
func (e *Evaluator) Set(output int) SampledSet {
	if e.plan.outputs[output].tabulated && !e.whole {
		e.whole = true
		e.runBlocks()
		e.whole = false
	}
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

// gradeConditions returns the clauseBit of each condition on an input that is met at all.
func (e *Evaluator) gradeConditions(b int) (met uint64) {
	block, grades := &e.plan.blocks[b], e.blocks[b].grades
	for i := range block.plain {
		c := &block.plain[i]
		if e.sets != nil {
			met |= e.grade(b, []int32{c.clause}, math.MaxUint64)
		} else if grades[c.clause] = c.corners.Grade(e.values[c.input]); grades[c.clause] > 0 {
			met |= clauseBit(c.clause)
		}
	}
	if len(block.quick) > 0 {
		met |= e.grade(b, block.quick, math.MaxUint64)
	}
	if len(block.costly) == 0 {
		return met
	} else if block.tree != nil {
		return met | e.grade(b, block.costly, math.MaxUint64)
	}
	possible, wanted := met, uint64(0)
	for _, i := range block.costly {
		possible |= clauseBit(i)
	}
	for _, needs := range block.needs {
		if needs&^possible == 0 {
			wanted |= needs
		}
	}
	return met | e.grade(b, block.costly, wanted)
}

// grade takes the conditions whose clauseBit is not wanted as unmet.
func (e *Evaluator) grade(b int, conditions []int32, wanted uint64) (met uint64) {
	block, grades, inputs := &e.plan.blocks[b], e.blocks[b].grades, e.plan.base.Inputs
	for _, i := range conditions {
		c, grade := &block.clauses[i], 0.0
		switch {
		case inputs[c.Variable].Disabled || wanted&clauseBit(i) == 0:
		case e.sets != nil && len(e.sets[c.Variable].Points) > 0:
			grade = c.overlap(e.sets[c.Variable], block.Implication == AndProduct)
		default:
			grade = c.grade(e.values[c.Variable])
		}
		if grades[i] = grade; grade > 0 {
			met |= clauseBit(i)
		}
	}
	return met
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
func (e *Evaluator) run(b int, met uint64) {
	block, state := &e.plan.blocks[b], &e.blocks[b]
	if state.firings != nil {
		e.choose(b)
	}
	listed := block.needs
	if block.tree != nil {
		e.runTree(b)
		listed = nil
	}
	for r, needs := range listed {
		if needs&^met != 0 {
			continue
		}
		firing, conclusions := e.truth(block, state.grades, block.codes(r))
		if state.firings != nil {
			firing = state.firings[r]
		}
		if firing > 0 {
			e.fire(b, r, firing, conclusions)
		}
	}
	for _, k := range block.overlapped {
		if !e.whole {
			e.outputs[k].total, e.outputs[k].moment = e.plan.outputs[k].union(state.pools)
		}
	}
	for _, i := range block.pooled {
		if strength := state.pools[i]; strength > 0 {
			e.add(block, &block.clauses[i], strength, 1)
			state.pools[i] = 0
		}
	}
}

// truth evaluates the premise that opens codes, and returns the codes after it.
func (e *Evaluator) truth(block *blockPlan, grades []float64, codes []int32) (float64, []int32) {
	parts, or := premiseHead(codes[0])
	codes = codes[1:]
	truth, least := 1.0, !or && block.least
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
		switch {
		case i == 0:
			truth = grade
		case least:
			truth = lesser(truth, grade)
		case or:
			truth = block.or(truth, grade)
		case truth != 0:
			truth = block.and(truth, grade)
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
		if output.byLabel {
			state.strengths[c.Term] = output.aggregate(state.strengths[c.Term], strength)
		}
		switch {
		case c.pooled:
			e.blocks[b].pools[i] = output.aggregate(e.blocks[b].pools[i], strength)
		case output.points != nil:
			e.add(block, c, firing, weight)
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
