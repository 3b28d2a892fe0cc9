package fuzzy

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// rawFeatures is a row of randomModel as its rules take it: numbers, then the two categories.
func rawFeatures(row []float64) []float64 {
	last := len(row) - 1
	return append(slices.Clone(row[:last]), 1-row[last], row[last])
}

// inScales divides by the outputs' scales, so that one tolerance suits them all.
func inScales(m *Model, values []float64) []float64 {
	scaled := make([]float64, len(values))
	for k, output := range featuresOf(m.Schema().Outputs) {
		scaled[k] = values[k] / output.Scale
	}
	return scaled
}

func TestRulesInUserUnitsGiveThePrediction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, row := drawModel(t)
		x, outputs, total := rawFeatures(row), make([]float64, m.Schema().Width()), 0.0
		for rule := range m.Rules() {
			firing := 1.0
			for d, condition := range rule.Conditions {
				firing *= condition.Set.Grade(x[d])
			}
			total += firing
			for k, conclusion := range rule.Conclusions {
				outputs[k] += firing * conclude(append(conclusion.Slopes, conclusion.Constant), x)
			}
		}
		for k := range outputs {
			outputs[k] /= total
		}
		wantNear(t, "outputs", inScales(m, outputs), inScales(m, must(m.Explain(row, 0)).Totals)...)
	})
}

func TestPrintedConclusionsHaveEnoughDigits(t *testing.T) {
	m := randomModel(4, 3, 20, 1, false, false)
	x := map[string]float64{"x0": 31, "x1": 1.7e9 + 5000, "x2": -0.002, "[fuel=gas]": 1, "[fuel=oil]": 0}
	for rule := range m.Rules() {
		for k, conclusion := range rule.Conclusions {
			words := strings.Fields(conclusion.String()) // output = constant + slope*input ...
			got, _ := ParseNumber(words[2])
			for term := range slices.Chunk(words[3:], 2) {
				size, input, _ := strings.Cut(term[1], "*")
				slope, _ := ParseNumber(term[0] + size)
				got += slope * x[input]
			}
			want := conclude(append(conclusion.Slopes, conclusion.Constant), []float64{x["x0"], x["x1"], x["x2"], 1, 0})
			if !(math.Abs(got-want) < 1e-3*m.Schema().Outputs[k].Scale) {
				t.Errorf("%s gives %v, want %v", conclusion, got, want)
			}
		}
	}
}

func TestSharesAndContributionsAddUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, row := drawModel(t)
		e := must(m.Explain(row, rapid.IntRange(0, 8).Draw(t, "limit")))
		parts, previous := []Part{e.Others}, 1.0
		for _, step := range e.Steps {
			if step.Share > previous || step.WeakestGrade < step.Firing-1e-12 {
				t.Errorf("rule %d is out of order, or fires above its weakest grade", step.Rule.Number)
			}
			parts, previous = append(parts, step.Part), step.Share
		}
		sums, share, rules := make([]float64, len(e.Totals)), 0.0, 0
		for _, part := range parts {
			share, rules = share+part.Share, rules+part.Rules
			for k, contribution := range part.Contribution {
				sums[k] += contribution
			}
		}
		wantNear(t, "share and rules", []float64{share, float64(rules)}, 1, float64(m.System().(*Sugeno).Rules()))
		wantNear(t, "contributions", inScales(m, sums), inScales(m, e.Totals)...)
		if !m.Schema().Classifies() && !slices.Equal(e.Totals, e.Prediction) {
			t.Errorf("the totals %v are not the prediction %v", e.Totals, e.Prediction)
		}
	})
}

func TestSetsAreNamedByWhereTheyLie(t *testing.T) {
	at := func(centres ...float64) (sets []Gaussian) {
		for _, centre := range centres {
			sets = append(sets, Gaussian{centre, 1})
		}
		return sets
	}
	for want, got := range map[string][]string{
		"very high,medium,low,very low,high,medium": labelsOn(Column{}, at(9, 0.3, -0.5, -1.3, 1, 0), false),
		"high,low,medium":             labelsOn(Column{}, at(5, 3, 4), true),
		"very low,low,high,very high": labelsOn(Column{}, at(1, 2, 3, 4), true),
		"NB,NM,NS,ZE,PS,PM,PB":        labelsOn(Column{}, EvenGaussians(0, 1, 7), true),
		"not oil,oil":                 labelsOn(Column{Categories: []string{"oil"}}, at(0.2, 0.9), true),
	} {
		if strings.Join(got, ",") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func labelsOn(column Column, sets []Gaussian, grid bool) (labels []string) {
	words := (&Sugeno{Sets: [][]Gaussian{sets}, Grid: grid}).words(Schema{Inputs: []Column{column}})
	for i := range sets {
		labels = append(labels, words.label(0, i))
	}
	return labels
}

func TestRowFromNames(t *testing.T) {
	schema := randomModel(1, 2, 1, 0, false, false).Schema()
	row := must(schema.Row(map[string]any{"x0": 3, "x1": " 1e9", "fuel": "oil"}))
	wantNear(t, "row", row, 3, 1e9, 1)
	if row = must(schema.Row(map[string]any{"x0": nil, "x1": "?", "fuel": "coal"})); !math.IsNaN(row[0]) || !math.IsNaN(row[1]) || row[2] != Unseen {
		t.Errorf("got %v", row)
	}
	_, err := schema.Row(map[string]any{"x0": 1, "xl": 2})
	wantError(t, err, `no input "xl"; there is no value for x1, fuel`)
	_, err = schema.Row(map[string]any{"x0": "warm"})
	wantError(t, err, `"warm" is not a finite number`)
}
