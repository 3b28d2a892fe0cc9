package fuzzy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// eachKind runs a test on every stored model, with a row inside its ranges. Every kind has one.
func eachKind(t *testing.T, test func(t *testing.T, m *Model, row []float64)) {
	seen := map[string]bool{}
	for _, path := range must(filepath.Glob("testdata/*.json")) {
		if strings.Contains(path, "predictions") {
			continue
		}
		m, random := must(Load(path)), rand.New(rand.NewPCG(3, 4))
		var row []float64
		for _, input := range m.Schema().Inputs {
			row = append(row, input.Min+(0.3+0.4*random.Float64())*(input.Max-input.Min))
		}
		if net, ok := m.system.(*RuleNet); ok { // which takes a number at its nearest point
			for i, value := range row {
				row[i] = net.Points[i][net.NearestPoint(i, value)]
			}
		}
		seen[m.Kind()] = true
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, m, row) })
	}
	if len(seen) != len(kinds) {
		t.Errorf("testdata has only the kinds %v", seen)
	}
}

func TestSurveyAgreesWithTheRulesAndTheExplanation(t *testing.T) {
	eachKind(t, func(t *testing.T, m *Model, row []float64) {
		rules, survey := slices.Collect(m.Rules()), m.Survey()
		if survey.Rules != len(rules) {
			t.Fatalf("the survey counts %d of %d rules", survey.Rules, len(rules))
		}
		usage, total, idle := survey.Usage(row, len(rules)), 0.0, len(rules)
		for _, ranked := range usage.Ranked {
			if want := rules[ranked.Exact.Number-1]; ranked.Exact.String() != want.String() {
				t.Errorf("rule %d is %s, want %s", want.Number, ranked.Exact, want)
			}
			if total += ranked.Share; ranked.Share > 0 {
				idle--
			}
		}
		wantNear(t, "the sum of the shares, and the idle rules", []float64{total, float64(usage.Idle)}, crisp(len(rules) > 0), float64(idle))
		e, strongest := must(m.Explain(row, len(rules))), 0.0
		for _, step := range e.Steps {
			if !step.Rule.Otherwise {
				strongest = max(strongest, step.Firing*cmp.Or(step.Rule.Weight, 1))
			}
		}
		for _, w := range e.Winners {
			strongest = max(strongest, w.Value)
			if !slices.ContainsFunc(usage.Ranked, func(r RankedRule) bool {
				return r.Exact.Conditions[0].Input == w.Input && r.Exact.Conclusions[0].Output == w.Output
			}) && w.Value > 0 {
				t.Errorf("no ranked rule is the winner %s", w)
			}
		}
		wantNear(t, "the strongest firing", usage.Strongest, strongest)
	})
}

func TestSugenoSharesAreThoseOfTheExplanation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, row := drawModel(t)
		first, step := m.Survey().Usage(slices.Repeat(row, 2), 1).Ranked[0], must(m.Explain(row, 1)).Steps[0]
		wantNear(t, "share", []float64{first.Share / 1000}, step.Share/1000) // the faintest rules are skipped
	})
}

func TestSurveyedSetsGradeRawValues(t *testing.T) {
	eachKind(t, func(t *testing.T, m *Model, row []float64) {
		survey := m.Survey()
		for i, reading := range must(m.Explain(row, 0)).Inputs {
			for _, set := range survey.Sets(i) {
				if at := slices.IndexFunc(reading.Grades, func(g LabelGrade) bool { return g.Label == set.Label }); at >= 0 {
					wantNear(t, reading.Name+" is "+set.Label, []float64{set.Set.Grade(row[i])}, reading.Grades[at].Grade)
				}
			}
		}
	})
}

func TestJSONOfEveryKind(t *testing.T) {
	eachKind(t, func(t *testing.T, m *Model, row []float64) {
		var text bytes.Buffer
		var list struct {
			Kind  string
			Sets  []struct{ Set *setJSON }
			Rules []ruleJSON
		}
		if err := m.WriteRulesJSON(&text, nil); err != nil || json.Unmarshal(text.Bytes(), &list) != nil {
			t.Fatalf("%v:\n%s", err, &text)
		}
		rules := slices.Collect(m.Rules())
		if list.Kind != m.Kind() || !slices.EqualFunc(list.Rules, rules, func(a ruleJSON, b Rule) bool {
			return a.Text == b.String() && len(a.Conditions) == len(b.Conditions) && (a.Abridged != "") == m.Abridges()
		}) || bytes.Contains(text.Bytes(), []byte(`"set":null`)) {
			t.Errorf("got %s", &text)
		}

		e := must(m.Explain(row, 2))
		var got struct {
			Prediction []*float64
			Inputs     []Reading
			Steps      []struct{ Firing float64 }
			Winners    []Winner
			Influences []Influence
			Answers    []answerJSON
		}
		if err := json.Unmarshal(must(json.Marshal(e)), &got); err != nil {
			t.Fatal(err)
		}
		if string(must(json.Marshal(got.Prediction))) != string(must(json.Marshal(nullable(e.Prediction...)))) || len(got.Steps) != len(e.Steps) || len(got.Winners) != len(e.Winners) ||
			len(got.Influences) != len(e.Influences) || len(got.Answers) != len(e.Answers) || got.Inputs[0].Value != e.Inputs[0].Value {
			t.Errorf("got %+v for\n%s", got, e)
		}
	})
}

func TestARankedRuleConcludesForTheRowsThatItCarries(t *testing.T) {
	m := unscaled(&Sugeno{Sets: [][]Gaussian{{{0, 1}, {100, 1}}}, Order: 1, Outputs: 1, Conclusions: []float64{10, 0, 1, 0}})
	ranked := m.Survey().Usage([]float64{1, 3}, 2).Ranked
	for i, want := range []string{"y0 is about 20,", "y0 is about 100,"} { // the second carries none, and keeps its centre
		if got := ranked[i].Abridged.String(); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
