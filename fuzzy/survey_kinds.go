package fuzzy

import (
	"math"
	"slices"
)

func (s *Sugeno) survey(schema Schema) Survey {
	words, distances := s.words(schema), make([]float64, s.Rules())
	const exponential = 10 // operations
	survey := Survey{Rules: s.Rules(), Cost: s.Rules()*(len(s.Sets)+exponential) + len(s.Conclusions), rule: words.rule}
	survey.fire = func(features []float64, fired func(int, float64)) float64 {
		s.distances(features, 0, distances)
		nearest, sharpness := slices.Min(distances), s.sharpness()
		for r, distance := range distances {
			const faintest = -14 // the log of a millionth of the strongest firing
			if relative := sharpness * (nearest - distance); relative > faintest {
				fired(r, math.Exp(relative))
			}
		}
		return math.Exp(-sharpness * nearest)
	}
	survey.sets = func(column int) (sets []LabelledSet) {
		if d := schema.firstFeature(column); s.Grid && d < len(s.Sets) {
			for i, label := range words.labels[d] {
				sets = append(sets, LabelledSet{label, words.inputs[d].condition(label, words.set(d, i)).Set})
			}
		}
		return sets
	}
	return survey
}

func (l *Logic) survey(schema Schema) Survey {
	words := l.words(schema)
	rules, rounded := words.all(), words.rounded()
	survey := Survey{Rules: len(rules), rule: func(r int) Rule { return rules[r] }}
	for _, layer := range l.Layers {
		survey.Cost += 4 * len(layer.Weights)
	}
	var grades signals
	survey.fire = func(features []float64, fired func(int, float64)) (strongest float64) {
		rounded.forward(features, &grades)
		for r, rule := range rules {
			firing := 1.0
			for _, condition := range rule.Conditions {
				firing = l.Norms.And(firing, grades[condition.signal])
			}
			if rule.Otherwise { // these come last
				firing = max(0, 1-strongest/rule.Confidence)
			} else {
				strongest = max(strongest, firing)
			}
			fired(r, l.Norms.And(firing, rule.Confidence))
		}
		return strongest
	}
	survey.sets = func(column int) (sets []LabelledSet) {
		if d := schema.firstFeature(column); d < len(l.Labels) {
			for _, label := range l.Labels[d] {
				if label.Name != "" {
					sets = append(sets, LabelledSet{label.Name, words.inputs[d].unscaled(label.Set)})
				}
			}
		}
		return sets
	}
	return survey
}

func (b *RuleBase) survey(schema Schema) Survey {
	words, e := b.words(schema), newEvaluator(newRulePlan(b))
	survey, firsts := Survey{Rules: b.Len()}, b.firstRules()
	for i := range b.Blocks {
		survey.Cost += 4 * len(b.Blocks[i].Codes)
	}
	for i := range len(b.Inputs) + len(b.Outputs) {
		for _, term := range b.Variable(i).Terms {
			survey.Cost += 4 * len(term.Parameters)
		}
	}
	for _, output := range b.Outputs {
		survey.Cost += output.Resolution * min(len(output.Terms), 8)
	}
	survey.rule = func(slot int) Rule {
		block := slices.IndexFunc(firsts, func(first int) bool { return first > slot }) - 1
		return words.rule(slot+1, b.Blocks[block].Rule(slot-firsts[block]))
	}
	outputs := make([]float64, len(b.Outputs))
	survey.fire = func(features []float64, fired func(int, float64)) (strongest float64) {
		last := -1
		e.observe = func(block, rule int, _ *clausePlan, firing, weight float64) {
			if slot := firsts[block] + rule; slot != last { // once, however many conclusions it has
				last, strongest = slot, max(strongest, firing*weight)
				fired(slot, firing*weight)
			}
		}
		e.Evaluate(features, outputs)
		return strongest
	}
	survey.sets = func(column int) []LabelledSet { return words.sets(schema.firstFeature(column)) }
	return survey
}

// firstRules counts the rules before each block, and then all of them.
func (b *RuleBase) firstRules() []int {
	firsts := []int{0}
	for i := range b.Blocks {
		firsts = append(firsts, firsts[i]+b.Blocks[i].Len())
	}
	return firsts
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

// survey counts an entry as fired where it decides an output. Few do, so each gets its slot then.
func (r *Relation) survey(schema Schema) Survey {
	before := make([]int, r.Rows+1) // how many rules the earlier rows hold
	for i := range r.Rows {
		before[i+1] = before[i] + nonzero(r.Matrix[i*r.Cols:][:r.Cols])
	}
	survey := Survey{Rules: before[r.Rows], Cost: len(r.Matrix) / 4, Relation: r}
	var entries []int
	slots, outputs := map[int]int{}, make([]float64, r.Cols)
	survey.fire = func(features []float64, fired func(int, float64)) float64 {
		r.Infer(features, outputs)
		strongest, weakest := slices.Max(outputs), slices.Min(outputs)
		for i, feature := range features {
			grade := float32(feature)
			for j := 0; grade > 0 && float64(grade) >= weakest && j < r.Cols; j++ {
				at := i*r.Cols + j
				if outputs[j] == 0 || r.link(grade, r.Matrix[at]) != gradeBits(float32(outputs[j])) {
					continue
				}
				if _, known := slots[at]; !known {
					slots[at], entries = len(entries), append(entries, at)
				}
				fired(slots[at], outputs[j])
				outputs[j] = 0 // of equals, the first decides
			}
		}
		return strongest
	}
	survey.rule = func(slot int) (rule Rule) {
		at := entries[slot]
		i, j := at/r.Cols, at%r.Cols
		alone := Relation{Rows: 1, Cols: 1, Matrix: r.Matrix[at:][:1]}
		rule = slices.Collect(alone.describe(Schema{schema.Inputs[i:][:1], schema.Outputs[j:][:1]}))[0]
		rule.Number = before[i] + nonzero(r.Matrix[i*r.Cols:at+1])
		return rule
	}
	return survey
}

func nonzero[T float32 | float64](entries []T) (count int) {
	for _, entry := range entries {
		if entry != 0 {
			count++
		}
	}
	return count
}
