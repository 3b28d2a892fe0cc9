package fuzzy

import (
	"fmt"
	"slices"
)

// takeRawInputs turns a rule base with an input for each feature of a numeric schema into one with
// an input for each column, which gives the same results on rows that lack no value.
func (b *RuleBase) takeRawInputs(schema Schema) error {
	for i, input := range schema.Inputs {
		for _, indicator := range input.Indicators {
			if indicator.When != WhenMissing || !b.fixAtZero(i+1) {
				return fmt.Errorf("the input %q has a condition for when it is %s, which a Mamdani or Sugeno system "+
					"cannot say; export the model as Go, or correct those cells, or train with --plain-inputs",
					input.Name, input.Label(indicator))
			}
		}
		if input.Clip != nil {
			b.clipInput(i, *input.Clip)
		}
	}
	return nil
}

// fixAtZero takes an input out of the rule base, as if it were always 0. It fails if a rule's weight
// cannot stand in for a condition on that input.
func (b *RuleBase) fixAtZero(input int) bool {
	for i := range b.Blocks {
		block := b.Blocks[i].WithoutRules()
		for _, rule := range b.Blocks[i].All() {
			if rule.If.Or || len(rule.If.Groups) > 0 {
				return false
			}
			var kept []Clause
			for _, c := range rule.If.Clauses {
				if c.Variable != input {
					kept = append(kept, c)
					continue
				}
				grade := 1.0
				if c.Term != AnyTerm {
					grade = c.Hedges.Func()(b.Inputs[input].Terms[c.Term].Grade(0))
				}
				if grade != 0 && grade != 1 && (block.And != AndProduct || block.WeighSets) {
					return false
				}
				rule.Weight *= grade
			}
			rule.If.Clauses, rule.Then = withoutVariable(kept, input), withoutVariable(rule.Then, input)
			if rule.Weight > 0 {
				block.Add(rule)
			}
		}
		b.Blocks[i] = block
	}
	for _, output := range b.Outputs {
		for t, term := range output.Terms {
			if term.Shape == ShapeLinear {
				output.Terms[t].Parameters = slices.Delete(term.Parameters, input, input+1)
			}
		}
	}
	b.Inputs = slices.Delete(b.Inputs, input, input+1)
	return true
}

// withoutVariable renumbers clauses, in place, for a rule base that has lost a variable.
func withoutVariable(clauses []Clause, variable int) []Clause {
	for i := range clauses {
		if clauses[i].Variable > variable {
			clauses[i].Variable--
		}
	}
	return clauses
}

// clipInput makes an input of the rule base clip its values, unless that would change nothing.
func (b *RuleBase) clipInput(input int, to Interval) {
	v := &b.Inputs[input]
	if v.Clamp {
		v.Min, v.Max = max(v.Min, to.Min), min(v.Max, to.Max)
	} else if b.variesOutside(input, to) {
		v.Min, v.Max, v.Clamp = to.Min, to.Max, true
	}
}

// variesOutside reports whether the result may depend on how far an input lies outside an interval.
func (b *RuleBase) variesOutside(input int, interval Interval) bool {
	isLinear := func(t Term) bool { return t.Shape == ShapeLinear }
	isOutside := func(corner float64) bool {
		return finite(corner) && (corner <= interval.Min || corner >= interval.Max)
	}
	varies := func(t Term) bool {
		return t.Shape != ShapeTriangle && t.Shape != ShapeTrapezoid || slices.ContainsFunc(t.Parameters, isOutside)
	}
	return slices.ContainsFunc(b.Inputs[input].Terms, varies) ||
		slices.ContainsFunc(b.Outputs, func(v OutputVariable) bool { return slices.ContainsFunc(v.Terms, isLinear) })
}
