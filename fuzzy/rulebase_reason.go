package fuzzy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// drawn is a conclusion that a rule drew for one row.
type drawn struct {
	block, rule    int
	clause         *clausePlan
	firing, weight float64
	relative       bool // the firing is a share of the strongest
	// mass is its part in the divisor of its output's average, and moment its part in the dividend.
	mass, moment float64
}

func (b *RuleBase) reason(m *Model, features []float64, limit int, into *Explanation) {
	schema, r := m.Schema(), m.predictor.system.(*ruleRunner)
	e := newEvaluator(r.plan)
	var conclusions []drawn
	e.whole = true
	e.observe = func(block, rule int, c *clausePlan, firing, weight float64) {
		conclusions = append(conclusions, drawn{
			block: block, rule: rule, clause: c, firing: firing, weight: weight, relative: e.outputs[c.output].relative,
		})
	}
	e.EvaluateSets(features, r.sets, make([]float64, len(b.Outputs)))
	conclusions = slices.DeleteFunc(conclusions, func(d drawn) bool { // those that were drawn anew
		return d.relative != e.outputs[d.clause.output].relative
	})
	slices.SortStableFunc(conclusions, func(x, y drawn) int {
		return cmp.Or(cmp.Compare(x.block, y.block), cmp.Compare(x.rule, y.rule))
	})
	words := b.words(schema)
	r.readInputs(e, words, schema, into)

	// Only averages and sums can be split among the rules.
	splits := !slices.ContainsFunc(b.Outputs, func(v OutputVariable) bool {
		return v.Defuzzifier.Samples() && v.Defuzzifier != ByCentroid && v.Defuzzifier != ByIntegral
	})
	steps := e.steps(conclusions, splits)
	slices.SortStableFunc(steps, func(x, y firedRule) int {
		return cmp.Or(cmp.Compare(y.Share, x.Share), cmp.Compare(y.Support, x.Support))
	})
	for _, step := range steps {
		into.addRule(limit, step.Part, func() Step { return e.spellOut(words, step) })
	}
	if idle := b.Len() - len(steps); idle > 0 && len(steps) > 0 {
		into.Notes = append(into.Notes, fmt.Sprintf("Rules that did not fire: %d of %d.", idle, b.Len()))
	}
}

func (r *ruleRunner) readInputs(e *Evaluator, words baseWords, schema Schema, into *Explanation) {
	product := len(words.Blocks) > 0 && words.Blocks[0].Implication == AndProduct
	d := 0
	for i, input := range schema.Inputs {
		isSet := r.sets != nil && len(r.sets[d].Points) > 0
		if isSet {
			into.Inputs[i].Value = "a fuzzy set"
		}
		for t := 0; !input.IsText() && t < len(words.labels[d]); t++ {
			term := clausePlan{term: &words.Inputs[d].Terms[t]}
			grade := term.grade(e.values[d])
			if isSet {
				grade = term.overlap(r.sets[d], product)
			}
			into.Inputs[i].Grades = append(into.Inputs[i].Grades, LabelGrade{words.labels[d][t], grade})
		}
		d += input.features()
	}
}

// firedRule is a Step before it is put into words.
type firedRule struct {
	Part
	drawn []drawn
}

// steps gathers the conclusions by rule. A rule's share is the mean of its shares in the outputs.
func (e *Evaluator) steps(conclusions []drawn, splits bool) (steps []firedRule) {
	masses, outputs := make([]float64, len(e.outputs)), 0.0
	if splits {
		e.weigh(conclusions)
	}
	for _, d := range conclusions {
		masses[d.clause.output] += d.mass
	}
	for _, state := range e.outputs {
		outputs += crisp(state.fired)
	}
	for len(conclusions) > 0 {
		count := 1
		for count < len(conclusions) && conclusions[count].rule == conclusions[0].rule && conclusions[count].block == conclusions[0].block {
			count++
		}
		step := firedRule{Part{Rules: 1}, conclusions[:count]}
		if conclusions = conclusions[count:]; splits {
			step.Contribution = make([]float64, len(e.outputs))
		}
		for _, d := range step.drawn {
			k := d.clause.output
			switch {
			case !splits:
				step.Support = max(step.Support, d.firing*d.weight)
			case !e.outputs[k].fired:
			case e.plan.outputs[k].Defuzzifier == BySum:
				step.Share, step.Contribution[k] = step.Share+d.mass/masses[k]/outputs, step.Contribution[k]+d.moment
			default:
				step.Share, step.Contribution[k] = step.Share+d.mass/masses[k]/outputs, step.Contribution[k]+d.moment/masses[k]
			}
		}
		steps = append(steps, step)
	}
	return steps
}

// weigh finds each conclusion's mass and moment. What the aggregation made of several conclusions,
// at a point or for a label, is divided among them in proportion to what each brought.
func (e *Evaluator) weigh(conclusions []drawn) {
	brought := make([][]float64, len(e.outputs))
	for k, state := range e.outputs {
		brought[k] = make([]float64, max(len(state.set), len(state.strengths)))
	}
	for _, d := range conclusions {
		e.offers(d, func(place int, amount, _, _ float64) { brought[d.clause.output][place] += amount })
	}
	for i, d := range conclusions {
		e.offers(d, func(place int, amount, whole, value float64) {
			if amount > 0 {
				mass := amount / brought[d.clause.output][place] * whole
				conclusions[i].mass += mass
				conclusions[i].moment += mass * value
			}
		})
	}
	for i, d := range conclusions {
		output := &e.plan.outputs[d.clause.output]
		if (output.Defuzzifier == ByAverage || output.Defuzzifier == BySum) && !output.byTerm {
			conclusions[i].mass, conclusions[i].moment = d.firing*d.weight, d.firing*d.weight*e.value(d.clause.term)
		}
	}
}

// offers visits each point or label that a conclusion adds an amount to, with the whole mass there
// and the value that it stands for.
func (e *Evaluator) offers(d drawn, visit func(place int, amount, whole, value float64)) {
	c := d.clause
	output, state := &e.plan.outputs[c.output], &e.outputs[c.output]
	if output.Defuzzifier == ByWidths {
		visit(c.Term, d.firing*d.weight, state.strengths[c.Term]*math.Abs(c.term.Parameters[1]), c.term.Parameters[0])
	}
	if output.byTerm {
		visit(c.Term, d.firing*d.weight, state.strengths[c.Term], e.value(c.term))
	}
	for i, grade := range c.samples {
		place := c.first + i
		whole := state.set[place]
		if output.Defuzzifier == ByIntegral && (place == 0 || place == len(state.set)-1) {
			whole /= 2
		}
		visit(place, d.weight*e.plan.blocks[d.block].imply(grade, d.firing), whole, output.points[place])
	}
}

func (e *Evaluator) spellOut(words baseWords, fired firedRule) Step {
	b, r := fired.drawn[0].block, fired.drawn[0].rule
	block := &e.plan.blocks[b]
	rule := block.Rule(r)
	step := Step{Rule: words.rule(words.firsts[b] + r), strongest: rule.If.Or}
	step.Firing, _ = e.truth(block, e.blocks[b].grades, block.codes(r))
	step.Weakest, step.WeakestGrade = e.deciding(words, b, rule.If)
	if fired.Contribution != nil {
		step.Conclusion = slices.Repeat([]float64{math.NaN()}, len(e.outputs))
		for _, d := range fired.drawn {
			step.Conclusion[d.clause.output] = d.moment / d.mass
		}
	}
	return step
}

// deciding finds the weakest condition of an AND, or the strongest of an OR.
func (e *Evaluator) deciding(words baseWords, b int, premise Premise) (deciding Condition, grade float64) {
	found := false
	consider := func(condition Condition, its float64) {
		if !found || premise.Or && its > grade || !premise.Or && its < grade {
			deciding, grade, found = condition, its, true
		}
	}
	for _, clause := range premise.Clauses {
		consider(words.condition(clause), e.blocks[b].grades[slices.Index(words.Blocks[b].Clauses, clause)])
	}
	for _, group := range premise.Groups {
		consider(e.deciding(words, b, group))
	}
	return deciding, grade
}

// survey lacks only the firing.
func (w baseWords) survey(schema Schema) Survey {
	survey := Survey{Rules: w.Len(), rule: w.rule, sets: func(column int) []LabelledSet { return w.sets(schema.firstFeature(column)) }}
	for i := range w.Blocks {
		survey.Cost += 4 * len(w.Blocks[i].Codes)
	}
	for i := range w.columns {
		for _, term := range w.Variable(i).Terms {
			survey.Cost += 4 * len(term.Parameters)
		}
	}
	for _, output := range w.Outputs {
		survey.Cost += output.Resolution * min(len(output.Terms), 8)
	}
	return survey
}

func (b *RuleBase) survey(m *Model) Survey {
	words, e := b.words(m.Schema()), newEvaluator(m.predictor.system.(*ruleRunner).plan)
	survey, outputs := words.survey(m.Schema()), make([]float64, len(b.Outputs))
	survey.fire = func(features []float64, fired func(int, float64)) (strongest float64) {
		last := -1
		e.observe = func(block, rule int, c *clausePlan, firing, weight float64) {
			if e.outputs[c.output].relative {
				return
			}
			if slot := words.firsts[block] + rule; slot != last { // once, however many conclusions it has
				last, strongest = slot, max(strongest, firing*weight)
				fired(slot, firing*weight)
			}
		}
		e.Evaluate(features, outputs)
		return strongest
	}
	return survey
}

// sets lists the terms of a variable that are fuzzy sets, and not formulas.
func (w baseWords) sets(variable int) (sets []LabelledSet) {
	for t, label := range w.labels[variable] {
		term := &w.Variable(variable).Terms[t]
		if term.Shape != ShapeLinear && (term.Shape != ShapeConstant || variable < len(w.Inputs)) {
			sets = append(sets, LabelledSet{label, hedgedTerm{term: term}})
		}
	}
	return sets
}
