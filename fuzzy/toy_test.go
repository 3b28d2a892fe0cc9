package fuzzy

import (
	"errors"
	"testing"
)

// Toy is the whole of a new kind of model. Its two rules say that the output is Low where the first
// input is low, and High where it is high.
type Toy struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// AddToyKind puts the toy's row in the table of kinds, until the test ends.
func AddToyKind(t *testing.T) {
	kinds["toy"] = func() System { return new(Toy) }
	t.Cleanup(func() { delete(kinds, "toy") })
}

var toyLabels = []Label{{"low", EvenTriangles(-1, 1, 2)[0]}, {"high", EvenTriangles(-1, 1, 2)[1]}}

func (t *Toy) Infer(features, outputs []float64) Status {
	outputs[0] = t.Low*toyLabels[0].Set.Grade(features[0]) + t.High*toyLabels[1].Set.Grade(features[0])
	return InRange
}

func (t *Toy) check(schema Schema) error {
	if schema.Width() != 1 || !finite(t.Low, t.High) {
		return errors.New("a toy gives one finite number")
	}
	return nil
}

func (t *Toy) rule(schema Schema, r int) Rule {
	return Rule{
		Number:      r + 1,
		Conditions:  []Condition{featuresOf(schema.Inputs)[0].is(toyLabels[r], false)},
		Conclusions: []Conclusion{featuresOf(schema.Outputs)[0].conclusion([]float64{t.Low, t.High}[r:r+1], nil)},
	}
}

func (t *Toy) survey(m *Model) Survey {
	return Survey{Rules: 2, rule: func(r int) Rule { return t.rule(m.Schema(), r) }, fire: func(features []float64, fired func(int, float64)) float64 {
		low := toyLabels[0].Set.Grade(features[0])
		fired(0, low)
		fired(1, 1-low)
		return max(low, 1-low)
	}}
}

func (t *Toy) reason(m *Model, features []float64, limit int, into *Explanation) {
	for _, r := range sortedIndices(2, func(r int) float64 { return -toyLabels[r].Set.Grade(features[0]) }) {
		rule, firing := t.rule(m.Schema(), r), toyLabels[r].Set.Grade(features[0])
		conclusion := []float64{rule.Conclusions[0].Constant}
		into.addRule(limit, blended(firing, conclusion), func() Step {
			return Step{Rule: rule, Firing: firing, Weakest: rule.Conditions[0], WeakestGrade: firing, Conclusion: conclusion}
		})
	}
}
