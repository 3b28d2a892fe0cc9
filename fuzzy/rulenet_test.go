package fuzzy

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

// decomposedRule is "if x is A and y is B then z is C", with a stored relation for each condition.
func decomposedRule(norms Norms, or bool) *RuleNet {
	net := &RuleNet{Rules: &RuleBase{Blocks: []RuleBlock{{And: AndProduct, Or: OrBounded, Implication: AndMin}}}}
	sets, rule := [][]float64{{0.2, 1, 0.5}, {1, 0.6}, {0.3, 1, 0.7, 0}}, DecomposedRule{2, 1, SetMap{Or: or}}
	for v, grades := range sets {
		term, points := Term{Name: "ABC"[v : v+1], Shape: ShapeDiscrete}, []float64{1, 2, 3, 4}[:len(grades)]
		for i, grade := range grades {
			term.Parameters = append(term.Parameters, points[i], grade)
		}
		variable := Variable{Name: "xyz"[v : v+1], Min: 1, Max: float64(len(points)), Terms: []Term{term}}
		if net.Points = append(net.Points, points); v == 2 {
			net.Rules.Outputs = []OutputVariable{{Variable: variable, Aggregation: OrSum, Defuzzifier: ByCentroid, Resolution: 4}}
			break
		}
		net.Rules.Inputs = append(net.Rules.Inputs, variable)
		rule.Parts = append(rule.Parts, SetMap{Input: v, Relation: correlation(grades, sets[2], norms, norms).System().(*Relation)})
	}
	net.Rules.Blocks[0].Add(IfThen{Premise{Clauses: []Clause{{Variable: 0}, {Variable: 1}}, Or: or}, []Clause{{Variable: 2}}, 1})
	net.Stages = []Stage{{Inputs: []int{0, 1}, Outputs: []int{2}, Bank: []DecomposedRule{rule}}}
	return net
}

func modelOfNet(net *RuleNet) *Model { return must(New(net.Rules.Schema(), net)) }

func firstAnswer(m *Model, row ...float64) Answer {
	answers, _, err := m.Answers(row)
	return must(answers, err)[0]
}

func TestDecomposedRuleRecalls(t *testing.T) {
	for norms, want := range map[Norms][3][]float64{
		MinMax:     {{0.3, 0.5, 0.5, 0}, {2.153846}, {0.3, 0.4, 0.4, 0}},
		MaxProduct: {{0.15, 0.5, 0.35, 0}, {2.2}, {0.12, 0.4, 0.28, 0}},
	} {
		m := modelOfNet(decomposedRule(norms, false))
		wantNear(t, "from numbers", firstAnswer(m, 3, 2).Set.Grades, want[0]...)
		wantNear(t, "at the nearest points", predicted(m, 2.6, 7), want[1]...)
		given := must(m.Given([]SampledSet{{[]float64{1, 2, 3}, []float64{1, 0.4, 0}}, {[]float64{1, 2}, []float64{0.3, 0.9}}}))
		wantNear(t, "from sets", firstAnswer(given, 0, 0).Set.Grades, want[2]...)
	}
	wantNear(t, "OR", firstAnswer(modelOfNet(decomposedRule(MinMax, true)), 3, 2).Set.Grades, 0.3, 0.6, 0.6, 0)
}

func TestABankIsSummedWithoutClipping(t *testing.T) {
	net := decomposedRule(MinMax, false)
	net.Stages[0].Bank = append(net.Stages[0].Bank, DecomposedRule{2, 3, net.Stages[0].Bank[0].SetMap})
	sum := make([]float64, 4)
	net.StageFunc(0)([]float64{0, 0, 1, 0, 1}, sum)
	wantNear(t, "the sum", sum, 1.2, 2, 2, 0)
	answer := firstAnswer(modelOfNet(net), 3, 2)
	wantNear(t, "the set and its centroid", append(answer.Set.Grades, answer.Centroid), 0.6, 1, 1, 0, 2.153846)
}

func TestSetsOnOtherPointsAreResampled(t *testing.T) {
	m := modelOfNet(decomposedRule(MinMax, false))
	for _, x := range []SampledSet{{[]float64{2, 4}, []float64{0, 1}}, {[]float64{2.7, 2.8, 2.9}, []float64{0, 1, 0}}} {
		wantNear(t, "the set", firstAnswer(must(m.Given([]SampledSet{x, {}})), 0, 1).Set.Grades, 0.3, 0.5, 0.5, 0)
	}
}

func TestNotKnown(t *testing.T) {
	net := decomposedRule(MinMax, false)
	net.LeastFiring = 0.5
	m := modelOfNet(net)
	// The rule fires to min(0.5, 0.6), whatever its own AND is.
	if answer := firstAnswer(m, 3, 2); answer.Label != "C" || answer.Doubt != 0 {
		t.Errorf("%+v", answer)
	}
	if answer := firstAnswer(m, 1, 1); answer.Label != NotKnown || answer.Doubt != Uncovered || !math.IsNaN(answer.Centroid) || answer.Set.Grades != nil {
		t.Errorf("%+v", answer)
	}
	if status, err := m.Predict([]float64{1, 1}, make([]float64, 1)); status != NoRuleFired || !errors.Is(err, ErrNoRuleFired) {
		t.Error(status, err)
	}
	if text := must(m.Explain([]float64{1, 1}, 5)).String(); !strings.Contains(text, "z is not known: no rule for it fires to 0.5; the best fires to 0.2") {
		t.Error(text)
	}
	// The set (0.3, 1, 0.7, 0) matches C by 1, and a rival by its height.
	for height, want := range map[float64]string{0.79: "C", 0.81: NotKnown} {
		net := decomposedRule(MinMax, false)
		net.Rules.Outputs[0].Terms = append(net.Rules.Outputs[0].Terms, Term{"rival", ShapeTriangle, []float64{1, 2, 3}, height})
		if answer := firstAnswer(modelOfNet(net), 2, 1); answer.Label != want || math.Abs(answer.Centroid-2.2) > 1e-6 {
			t.Errorf("beside a rival of %g: %+v", height, answer)
		}
	}
}

func TestADefaultServesOnlyWhereNothingFires(t *testing.T) {
	net := decomposedRule(MinMax, false)
	net.LeastFiring, net.Rules.Outputs[0].Default, net.Rules.Outputs[0].HasDefault = 0.5, 4, true
	net.Rules.Inputs[1].Terms[0].Parameters[3] = 0
	values, statuses, err := modelOfNet(net).PredictBatch([]float64{2, 2, 1, 1})
	if err != nil || values[0] != 4 || !slices.Equal(statuses, []Status{Defaulted, NoRuleFired}) {
		t.Error(values, statuses, err)
	}
}

func TestAnswerNamesAreDistinct(t *testing.T) {
	net := decomposedRule(MinMax, false)
	net.Rules.Inputs[0].Name, net.Points[2][1] = "z_label", 1
	if got := net.AnswerNames()[0]; !slices.Equal(got, []string{"z_label_", "z@1", "z@1_", "z@3", "z@4"}) {
		t.Error(got)
	}
}

func TestNetworksInSurveysAndJSON(t *testing.T) {
	m := must(Load("testdata/rulenet.json"))
	survey := m.Survey()
	// On a dark row, rule 3 fires fully, and rule 1 on the set that follows from it.
	if used := survey.Usage([]float64{0}, 2).Ranked; len(survey.Sets(2)) != 2 || used[0].Exact.Number != 3 || used[1].Exact.Number != 1 {
		t.Error(survey.Sets(2), used)
	}
	if text := string(must(must(m.Explain([]float64{0}, 1)).MarshalJSON())); !strings.Contains(text, `{"output":"bill","label":"dear","centroid":8.`) {
		t.Error(text)
	}
	e := must(must(Load("testdata/membership.json")).Explain([]float64{0, 0}, 1))
	if text := string(must(e.MarshalJSON())); !strings.Contains(text, `"output":"region1","change":0.`) {
		t.Error(text)
	}
}
