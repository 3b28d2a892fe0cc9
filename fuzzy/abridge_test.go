package fuzzy

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func abridgedText(m *Model) string {
	var text strings.Builder
	if err := m.WriteAbridgedRules(&text); err != nil {
		panic(err)
	}
	return text.String()
}

// Three rules over 20 numbers and a text agree on all but the sets that are changed here.
func TestAbridgedRulesLeadWithWhatSetsThemApart(t *testing.T) {
	schema := Schema{Outputs: []Column{{Name: "y", Mean: 50, Scale: 10, Min: 20, Max: 80}}}
	for i := range 20 {
		schema.Inputs = append(schema.Inputs, Column{Name: fmt.Sprint("x", i), Mean: 100, Scale: 20, Min: 40, Max: 160})
	}
	schema.Inputs = append(schema.Inputs, Column{Name: "fuel", Categories: []string{"coal", "gas", "oil"}})
	s := &Sugeno{Order: 1, Outputs: 1, Conclusions: make([]float64, 3*24)}
	for range 23 {
		s.Sets = append(s.Sets, slices.Repeat([]Gaussian{{0, 1}}, 3))
	}
	s.Sets[3] = slices.Repeat([]Gaussian{{2.5, 0.2}}, 3)     // extreme and narrow, but shared by all
	s.Sets[7] = []Gaussian{{9, 3}, {-1, 1}, {-1, 1}}         // beyond the range
	s.Sets[12] = []Gaussian{{-1, 1000}, {1, 1}, {-1.5, 0.5}} // too wide to matter in the first rule
	s.Sets[22] = []Gaussian{{0, 1}, {1, 1}, {0, 1}}
	copy(s.conclusion(0, 0)[5:], []float64{-2, 0.001, 0.5}) // at x7's end of 3 deviations: 50 + 10*1.5, less a little for the others
	s.conclusion(2, 0)[23] = -4
	want := `Rule 1
  IF x7 is very high (near 160)
  AND 20 weaker conditions, left out
  THEN y is about 64.9, rising with x7, falling with x5

Rule 2
  IF x12 is high (near 120)
  AND fuel is oil
  AND 19 weaker conditions, left out
  THEN y is about 50

Rule 3
  IF x12 is very low (near 70)
  AND 20 weaker conditions, left out
  THEN y is under 20, rising with x12
`
	if got := abridgedText(must(New(schema, s))); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTheEndOfARangeIsNeverMedium(t *testing.T) {
	rare := Column{Mean: 0.01, Scale: 0.1, Max: 8} // nearly always 0
	if got := labelsOn(rare, []Gaussian{{-5, 1}, {0.3, 1}, {100, 1}}, false); strings.Join(got, ",") != "low,medium,very high" {
		t.Errorf("got %q", got)
	}
}

func leaves(conditions []Condition) (sets []Grader) {
	for _, c := range conditions {
		if sets = append(sets, leaves(c.Parts)...); c.Parts == nil {
			sets = append(sets, c.Set)
		}
	}
	return sets
}

func TestAbridgingLosesNoConditionAndChangesNoFigure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, row := drawModel(t)
		exact, short := must(m.Explain(row, 3)), must(m.ExplainAbridged(row, 3))
		for i, step := range short.Steps {
			all, kept := leaves(exact.Steps[i].Rule.Conditions), leaves(step.Rule.Conditions)
			if len(all) != len(kept) || slices.ContainsFunc(all, func(set Grader) bool { return !slices.Contains(kept, set) }) {
				t.Errorf("%s\ndoes not hold the conditions of\n%s", step.Rule, exact.Steps[i].Rule)
			}
			wantNear(t, "share", []float64{step.Share}, exact.Steps[i].Share)
		}
	})
}

func TestManyInputsMakeShortRules(t *testing.T) {
	for _, classify := range []bool{false, true} {
		text := abridgedText(randomModel(2, 20, 32, 1, false, classify))
		if lines := strings.Split(text, "\n"); len(lines) > 32*9+4 || len(text) > 32*400 || strings.Count(text, "weaker conditions") != 32 {
			t.Errorf("32 rules take %d lines and %d bytes:\n%s", len(lines), len(text), text)
		}
	}
}

func TestAbridgedClassIsTheRulesOwnAtItsCentre(t *testing.T) {
	m := randomModel(6, 3, 1, 1, false, true) // one rule, which therefore decides alone
	s, centre, scores := m.system.(*Sugeno), []float64{}, make([]float64, 3)
	for d, input := range featuresOf(m.Schema().Inputs) {
		centre = append(centre, input.within(s.Sets[d][0].Centre))
	}
	m.predictor.infer(centre, scores)
	if want := fmt.Sprintf("THEN state is %s (%.0f%%)", m.Schema().Class(scores), math.Floor(100*slices.Max(scores))); !strings.Contains(abridgedText(m), want) {
		t.Errorf("got\n%s\nwant %s", abridgedText(m), want)
	}
}
