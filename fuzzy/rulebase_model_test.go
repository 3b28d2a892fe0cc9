package fuzzy_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func ruleModel(t *testing.T, base *fuzzy.RuleBase) *fuzzy.Model {
	t.Helper()
	model, err := fuzzy.New(base.Schema(), base)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func storedRuleBase(t *testing.T) (*fuzzy.Model, []byte) {
	t.Helper()
	data, err := os.ReadFile("testdata/rulebase.json")
	model, damaged := fuzzy.Decode(data)
	if err != nil || damaged != nil {
		t.Fatal(err, damaged)
	}
	return model, data
}

// Every later version must read this file and give these predictions, which are fuzzylite 6.0's.
func TestStoredRuleBase(t *testing.T) {
	model, data := storedRuleBase(t)
	for _, row := range [][]float64{
		{27.0000000, 50.0000000, 0.7408845, 3.8363636},
		{10.0000000, 30.0000000, 0.2254019, 1.4233803},
		{14.0000000, 95.0000000, 0.7427781, 1.0000000},
		{45.0000000, 10.0000000, 0.7702946, 7.8000000},
		{7.0000000, 70.0000000, 0.1000000, 1.0000000},
	} {
		prediction := make([]float64, 2)
		if _, err := model.Predict(row[:2], prediction); err != nil {
			t.Fatal(err)
		}
		wantClose(t, fmt.Sprint(row[:2]), prediction, row[2:]...)
	}
	if again, _ := model.Encode(); !bytes.Equal(again, bytes.Replace(data, []byte(`"format": 1`), []byte(`"format": 2`), 1)) {
		t.Errorf("the layout changed:\n%s", again)
	}
}

func TestDamagedRuleBaseIsRefused(t *testing.T) {
	_, data := storedRuleBase(t)
	for _, change := range [][2]string{
		{"[-5, 0, 1, 2]", "[-5, 0, 1, 9]"}, {"[-5, 0, 1, 2]", "[-9, 0, 1, 2]"}, {"[-5, 0, 1, 2]", "[]"}, {"[-5, 0, 1, 2]", "[-5, 0, 1, 0]"},
		{"[-5, 0, 1, 2]", "[-5, null, 1, 2]"}, {"[1, 0.8]", "[1]"}, {"[1, -1]", "[1, 7]"}, {`"very"`, `"quite"`}, {"[18, 8]", "[18]"},
		{`"ramp"`, `"slope"`}, {`"product"`, `"sum"`}, {`"resolution": 150`, `"resolution": 0`}, {`"resolution": 150`, `"resolution": 2000000`},
	} {
		if _, err := fuzzy.Decode(bytes.Replace(data, []byte(change[0]), []byte(change[1]), 1)); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("with %s the error is %v", change[1], err)
		}
	}
}

func explained(t *testing.T, base *fuzzy.RuleBase, row ...float64) (shares, contributions []float64) {
	t.Helper()
	e, err := ruleModel(t, base).Explain(row, base.Len())
	if err != nil {
		t.Fatal(err)
	}
	shares, contributions = make([]float64, base.Len()), make([]float64, base.Len())
	for _, step := range e.Steps {
		shares[step.Rule.Number-1], contributions[step.Rule.Number-1] = step.Share, step.Contribution[0]
	}
	return shares, contributions
}

func TestSharesOfRules(t *testing.T) {
	shares, contributions := explained(t, fiveLayerController(), 0.2, 0.7)
	wantClose(t, "the controller's shares", shares, 0.174292, 0.522623, 0.129119, 0.173966)
	wantClose(t, "their contributions", contributions, 0, 5.226234, 0, 1.739662)

	// The rules recall (0.3, 0.5, 0.5, 0) and (0, 0.1, 0.3, 0.4), at the points 1 to 4.
	shares, contributions = explained(t, twoRuleBank(), 1)
	wantClose(t, "the bank's shares", shares, 1.3/2.1, 0.8/2.1)
	wantClose(t, "their contributions", contributions, 2.8/2.1, 2.7/2.1)
}

func TestLearntScalingIsNotApplied(t *testing.T) {
	column := func(name string) []fuzzy.Column { return []fuzzy.Column{{Name: name, Mean: 70, Scale: 33, Max: 200}} }
	model, err := fuzzy.New(fuzzy.Schema{Inputs: column("density"), Outputs: column("green")}, trafficLight())
	if err != nil {
		t.Fatal(err)
	}
	e, err := model.Explain([]float64{130}, 1)
	if err != nil {
		t.Fatal(err)
	}
	wantClose(t, "green", append(e.Prediction, e.Totals...), 33.461538, 33.461538)
}

func TestStatusWhenNoRuleFires(t *testing.T) {
	base, green := trafficLight(), []float64{0}
	if status, err := ruleModel(t, base).Predict([]float64{300}, green); status != fuzzy.NoRuleFired || !errors.Is(err, fuzzy.ErrNoRuleFired) {
		t.Errorf("without a default: %v, %v", status, err)
	}
	base = base.Clone()
	base.Outputs[0].Default, base.Outputs[0].HasDefault, base.Outputs[0].HoldPrevious = 12, true, true
	model := ruleModel(t, base)
	if status, err := model.Predict([]float64{300}, green); status != fuzzy.Defaulted || err != nil || green[0] != 12 {
		t.Errorf("with a default: %v, %v, %v", green, status, err)
	}
	first, _, _ := model.PredictBatch([]float64{300, 50, 300})
	second, _, _ := model.PredictBatch([]float64{300})
	wantClose(t, "separate batches", append(first, second...), 12, 25, 25, 12)
	model = model.InOrder()
	first, _, _ = model.PredictBatch([]float64{300, 50})
	second, _, _ = model.PredictBatch([]float64{300})
	wantClose(t, "batches in order", append(first, second...), 12, 25, 25)
}

func TestRuleBasesDoNotAllocate(t *testing.T) {
	stored, _ := storedRuleBase(t)
	for _, base := range []*fuzzy.RuleBase{stored.System().(*fuzzy.RuleBase), fiveLayerController(), trafficLight()} {
		evaluator, row, outputs := evaluatorOf(t, base), []float64{0.5, 30}[:len(base.Inputs)], make([]float64, len(base.Outputs))
		if allocations := testing.AllocsPerRun(20, func() { evaluator.Evaluate(row, outputs) }); allocations > 0 {
			t.Errorf("a row makes %v allocations", allocations)
		}
	}
}

// The evaluator skips rules, pools conclusions and looks centroids up. None of that may show.
func TestEvaluatorEqualsTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	variable := func(terms int) fuzzy.Variable {
		var corners [][]float64
		for range terms {
			centre, width := random.Float64(), 0.02+0.4*random.Float64()
			corners = append(corners, [][]float64{{centre, width / 3}, {centre - width, centre, centre + width}}[min(random.IntN(3), 1)])
		}
		return variableOf("", 0, 1, corners...)
	}
	for trial := range 300 {
		base := famBank(variable(1+random.IntN(8)), 2+random.IntN(60), func([]int) int { return 0 }, variable(1+random.IntN(70)), variable(3))
		output, block := &base.Outputs[0], base.Blocks[0].WithoutRules()
		block.Or, block.WeighSets = fuzzy.OrMax, trial%5 == 0
		block.Implication = []fuzzy.Operator{fuzzy.AndMin, fuzzy.AndProduct, fuzzy.AndEinstein}[trial%3]
		output.Aggregation = []fuzzy.Operator{fuzzy.OrMax, fuzzy.OrSum, fuzzy.OrProbabilistic, fuzzy.OrEinstein}[trial%4]
		row, set := []float64{random.Float64(), random.Float64()}, make([]float64, output.Resolution)
		for _, rule := range base.Blocks[0].All() {
			rule.Then[0].Term, rule.Weight, rule.If.Or = random.IntN(len(output.Terms)), random.Float64(), random.IntN(40) == 0
			block.Add(rule)
			join := map[bool]func(a, b float64) float64{true: math.Max, false: math.Min}[rule.If.Or]
			firing, weight := join(base.Inputs[0].Terms[rule.If.Clauses[0].Term].Grade(row[0]), base.Inputs[1].Terms[rule.If.Clauses[1].Term].Grade(row[1])), rule.Weight
			if !block.WeighSets {
				firing, weight = firing*weight, 1
			}
			for i, point := range base.Points(0) {
				set[i] = output.Aggregation.Func()(set[i], weight*block.Implication.Func()(firing, output.Terms[rule.Then[0].Term].Grade(point)))
			}
		}
		base.Blocks[0] = block
		evaluator, got := evaluatorOf(t, base), []float64{0}
		evaluator.Evaluate([]float64{row[1], row[0]}, got) // an earlier row must leave nothing behind
		want, fired := fuzzy.Centroid(base.Points(0), set)
		if evaluator.Evaluate(row, got) != fired || fired && math.Abs(got[0]-want) > 1e-9 {
			t.Fatalf("trial %d: the centroid is %v, want %v", trial, got[0], want)
		}
		wantClose(t, "set", evaluator.Set(0).Grades, set...)
	}
}

func ExampleRuleBase() {
	triangle := func(name string, a, b, c float64) fuzzy.Term {
		return fuzzy.Term{Name: name, Shape: fuzzy.ShapeTriangle, Parameters: []float64{a, b, c}}
	}
	base := &fuzzy.RuleBase{
		Inputs: []fuzzy.Variable{{Name: "traffic", Max: 200, Terms: []fuzzy.Term{triangle("light", 0, 0, 200), triangle("heavy", 0, 200, 200)}}},
		Outputs: []fuzzy.OutputVariable{{
			Name: "green", Max: 60, Terms: []fuzzy.Term{triangle("short", 10, 20, 30), triangle("long", 30, 40, 50)},
			Aggregation: fuzzy.OrSum, Defuzzifier: fuzzy.ByCentroid, Resolution: 61,
		}},
		Blocks: []fuzzy.RuleBlock{{Implication: fuzzy.AndProduct}},
	}
	for term := range 2 {
		base.Blocks[0].Add(fuzzy.IfThen{
			If:   fuzzy.Premise{Clauses: []fuzzy.Clause{{Variable: 0, Term: term}}},
			Then: []fuzzy.Clause{{Variable: 1, Term: term}}, Weight: 1,
		})
	}
	model, _ := fuzzy.New(base.Schema(), base)
	for rule := range model.Rules() {
		fmt.Println(rule)
	}
	green := make([]float64, 1)
	for _, traffic := range []any{150, "very heavy"} {
		given, row, _ := model.Read(map[string]any{"traffic": traffic})
		if _, err := given.Predict(row, green); err == nil {
			fmt.Printf("%v: %.1f s\n", traffic, green[0])
		}
	}
	// Output:
	// IF traffic is light THEN green is short
	// IF traffic is heavy THEN green is long
	// 150: 35.0 s
	// very heavy: 37.4 s
}
