package trainer

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

func ruleNetOptions(base *fuzzy.RuleBase, o PerceptronOptions, hidden ...int) Options {
	options := Options{Kind: "rulenet", PerceptronOptions: o}
	options.From, options.Hidden = must(fuzzy.New(base.Schema(), base)), hidden
	return options
}

func trainOnRules(options Options) (*Result, error) {
	return Train(context.Background(), must(Prepare(nil, datasets.Spec{}, options)), options)
}

func fitOf(result *Result) *fuzzy.RuleFit { return result.Model.System().(*fuzzy.RuleNet).Fit }

// ask takes a number or words for each input, in order.
func ask(model *fuzzy.Model, inputs ...any) []fuzzy.Answer {
	values := map[string]any{}
	for i, input := range model.Schema().Inputs {
		values[input.Name] = inputs[i]
	}
	given, row, err := model.Read(values)
	answers, _, err := must(given, err).Answers(row)
	return must(answers, err)
}

// lowOrHigh is a rule base without rules. Its variables x0, x1, ... and y0, y1, ... run from 0 to
// 1, with the labels low and high.
func lowOrHigh(inputs, outputs int) *fuzzy.RuleBase {
	variable := func(name string, i int) fuzzy.Variable {
		return fuzzy.Variable{Name: fmt.Sprint(name, i), Max: 1, Terms: []fuzzy.Term{
			{Name: "low", Shape: fuzzy.ShapeRamp, Parameters: []float64{0.6, 0.1}}, {Name: "high", Shape: fuzzy.ShapeRamp, Parameters: []float64{0.4, 0.9}},
		}}
	}
	base := &fuzzy.RuleBase{Blocks: []fuzzy.RuleBlock{{And: fuzzy.AndMin, Or: fuzzy.OrMax, Implication: fuzzy.AndMin}}}
	for i := range inputs {
		base.Inputs = append(base.Inputs, variable("x", i))
	}
	for k := range outputs {
		base.Outputs = append(base.Outputs, fuzzy.OutputVariable{Variable: variable("y", k), Aggregation: fuzzy.OrMax, Defuzzifier: fuzzy.ByCentroid, Resolution: 21})
	}
	return base
}

func low(variable int) fuzzy.Clause  { return fuzzy.Clause{Variable: variable} }
func high(variable int) fuzzy.Clause { return fuzzy.Clause{Variable: variable, Term: 1} }

// addRule takes conditions that are joined by AND, and then a conclusion.
func addRule(base *fuzzy.RuleBase, clauses ...fuzzy.Clause) {
	last := len(clauses) - 1
	base.Blocks[0].Add(fuzzy.IfThen{If: fuzzy.Premise{Clauses: clauses[:last]}, Then: clauses[last:], Weight: 1})
}

func pairsOf(base *fuzzy.RuleBase) *rulePairs {
	net, rules := &fuzzy.RuleNet{Rules: base}, activeRules(base)
	must(samplePoints(net, rules, 0))
	p := newPairs(net, must(orderStages(base, rules))[0])
	return must(p, p.add(rules, mostPairValues))
}

func (p *rulePairs) spelt() string {
	var rows []string
	for _, combination := range p.combinations {
		rows = append(rows, p.words(combination))
	}
	return strings.Join(rows, "\n")
}

func TestBankLoanMakesSixPairsAndEighteenWithHedges(t *testing.T) {
	p := pairsOf(datasets.BankLoan())
	very, somewhat := p.hedged("very", 2), p.hedged("somewhat", 0.5)
	if p.rows.N != 6 || very.N+somewhat.N != 12 || len(p.rows.X) != 6*33 || !slices.Equal(p.rows.rules, []int{1, 2, 2, 2, 2, 2}) || p.notes != nil {
		t.Errorf("%d and %d hedged pairs, the notes %q, and:\n%s", very.N, somewhat.N, p.notes, p.spelt())
	}
	for _, uncovered := range []string{"score is high and ratio is bad and credit is good", "score is low and ratio is good and credit is good"} {
		if strings.Contains(p.spelt(), uncovered) {
			t.Error("a pair covers " + uncovered)
		}
	}
	near(t, "very approve", very.Y[6:8], []float32{0.09, 0.49}, 2e-6)
	near(t, "more or less approve", somewhat.Y[6:8], []float32{0.547723, 0.836660}, 2e-6)
	for row, want := range []float64{8.425, 1.575} {
		if centroid, _ := fuzzy.Centroid(p.net.Points[3], widen(p.rows.Slice(row, row+1).Y)); math.Abs(centroid-want) > 2e-6 {
			t.Errorf("a centroid is %g, want %g", centroid, want)
		}
	}
}

func TestPairsOfNegatedHedgedAndClashingRules(t *testing.T) {
	base := lowOrHigh(1, 1)
	addRule(base, fuzzy.Clause{Term: 1, Hedges: "not"}, low(1))
	addRule(base, high(0), high(1))
	addRule(base, fuzzy.Clause{Term: 1, Hedges: "very"}, low(1))
	addRule(base, low(0), high(1))
	addRule(base, low(0), high(0), high(1))
	p := pairsOf(base)
	if want := "x0 is low\nx0 is not high\nx0 is high\nx0 is very high"; p.spelt() != want {
		t.Errorf("the pairs are:\n%s", p.spelt())
	}
	if notes := strings.Join(p.notes, " "); !strings.Contains(notes, "meets rule 5") || !strings.Contains(notes, "Rules 1 and 4 conclude differently where x0 is low") {
		t.Errorf("the notes are %q", notes)
	}
	if union := p.rows.Slice(0, 1).Y; union[0] != 1 || union[20] != 1 {
		t.Errorf("clashing rules conclude %v, and not the union", union)
	}
	if very := p.hedged("very", 2); very.N != 3 {
		t.Errorf("there are %d copies with very, though rule 3 speaks of one itself", very.N)
	}
}

func TestBankLoanIsLearnt(t *testing.T) {
	for seed := range uint64(5) {
		options := ruleNetOptions(datasets.BankLoan(), PerceptronOptions{}, 11)
		options.Seed = seed
		result := must(trainOnRules(options))
		if fit := fitOf(result); !(max(fit.ModusPonens, fit.Very, fit.Somewhat) < 0.03) || fit.Nearest != 1 || result.Findings[0] != fit.String() {
			t.Errorf("seed %d: %s", seed, fit)
		}
		for want, applicants := range map[string][][]any{
			"approve":      {{"high", "good", "good"}, {195, 0.3, 1}, {"very high", 0.1, "good"}},
			"disapprove":   {{"low", "bad", "bad"}, {150, 0.7, 1}, {"high", "good", 9}},
			fuzzy.NotKnown: {{"high", "bad", "good"}, {"low", "good", "good"}, {175, 0.43, 5}},
		} {
			for _, applicant := range applicants {
				if answer := ask(result.Model, applicant...)[0]; answer.Label != want || math.IsNaN(answer.Centroid) != (want == fuzzy.NotKnown) {
					t.Errorf("seed %d: %v gets %+v", seed, applicant, answer)
				}
			}
		}
	}
}

func TestHedgesDoNotFollowFromPlainRules(t *testing.T) {
	fit := fitOf(must(trainOnRules(ruleNetOptions(datasets.BankLoan(), PerceptronOptions{NoHedges: true}, 11))))
	if fit.ModusPonens > 0.03 || min(fit.Very, fit.Somewhat) < 0.1 {
		t.Error(fit)
	}
}

func TestAChainPassesSetsAndDoubtAlong(t *testing.T) {
	base := datasets.BankLoan()
	swapped := base.Outputs[0]
	swapped.Name = "swapped"
	base.Outputs = append(base.Outputs, swapped)
	addRule(base, low(3), high(4))
	addRule(base, high(3), low(4))
	model := must(trainOnRules(ruleNetOptions(base, PerceptronOptions{}, 11))).Model
	net := model.System().(*fuzzy.RuleNet)
	if want := "a 33-11-11 perceptron for decision, then a 11-11-11 perceptron for swapped"; net.Shape() != want {
		t.Error(net.Shape())
	}
	for _, hedge := range []string{"", "very", "somewhat"} {
		for term, words := range [][]string{{"low", "bad", "bad"}, {"high", "good", "good"}} {
			got := ask(model, hedge+" "+words[0], hedge+" "+words[1], hedge+" "+words[2])[1].Set.Grades
			if miss := floats.Distance(got, net.Sample(fuzzy.Clause{Variable: 4, Term: term, Hedges: fuzzy.Hedges(hedge)}), math.Inf(1)); !(miss < 0.03) {
				t.Errorf("%s %v: the error from end to end is %.3f", hedge, words, miss)
			}
		}
	}
	if answer := ask(model, "high", "bad", "good")[1]; answer.Doubt != fuzzy.Uncovered || answer.Set.Grades != nil {
		t.Errorf("after an output that is not known comes %+v", answer)
	}
}

func exclusiveOr() *fuzzy.RuleBase {
	base := lowOrHigh(2, 1)
	addRule(base, low(0), low(1), low(2))
	addRule(base, low(0), high(1), high(2))
	addRule(base, high(0), low(1), high(2))
	addRule(base, high(0), high(1), low(2))
	return base
}

// One map for each variable would give both conclusions for every input, and a perceptron that had
// seen only its own label would answer everything alike.
func TestEveryFormFollowsExclusiveOr(t *testing.T) {
	base := exclusiveOr()
	for _, o := range []PerceptronOptions{
		{}, {Decompose: RelationMaps}, {Decompose: RelationMaps, Separately: true}, {Decompose: PerceptronMaps}, {Decompose: PerceptronMaps, Separately: true},
	} {
		result := must(trainOnRules(ruleNetOptions(base, o)))
		for i, inputs := range [][]any{{"low", "low"}, {1, 1}, {"high", 0.9}, {"low", "high"}, {0.9, 0.1}, {0, "high"}} {
			if got, want := ask(result.Model, inputs...)[0], []string{"low", "high"}[i/3]; got.Label != want {
				t.Errorf("%+v: %v gives %+v", o, inputs, got)
			}
		}
		for _, row := range [][]float64{{0.2, 0.75}, {0.3, 0.1}, {0.7, 0.8}} {
			want := make([]float64, 1)
			must(base.Evaluator()).Evaluate(row, want)
			if got := ask(result.Model, row[0], row[1])[0].Centroid; !(math.Abs(got-want[0]) < 0.03) {
				t.Errorf("%+v: %v gives %.3f, and the rules %.3f", o, row, got, want[0])
			}
		}
	}
}

func TestMapsGainFromTrainingTogether(t *testing.T) {
	for _, maps := range []Maps{RelationMaps, PerceptronMaps} {
		apart := fitOf(must(trainOnRules(ruleNetOptions(exclusiveOr(), PerceptronOptions{Decompose: maps, Separately: true})))).ModusPonens
		together := fitOf(must(trainOnRules(ruleNetOptions(exclusiveOr(), PerceptronOptions{Decompose: maps})))).ModusPonens
		if !(together < 0.75*apart) {
			t.Errorf("%s: the modus ponens error is %.3f apart, and %.3f together", maps, apart, together)
		}
	}
}

func TestRelationsStartAsTheCorrelationMatrices(t *testing.T) {
	base := lowOrHigh(2, 1)
	for v, grades := range [][]float64{{0.2, 1, 0.5, 0, 0}, {1, 0.6, 0, 0, 0}, {0.3, 1, 0.7, 0, 0}} {
		term := fuzzy.Term{Name: "it", Shape: fuzzy.ShapeDiscrete}
		for i, grade := range grades {
			term.Parameters = append(term.Parameters, float64(i+1), grade)
		}
		*base.Variable(v) = fuzzy.Variable{Name: base.Variable(v).Name, Min: 1, Max: 5, Terms: []fuzzy.Term{term}}
	}
	addRule(base, low(0), low(1), low(2))
	for norms, want := range map[fuzzy.Norms][]float32{fuzzy.MinMax: {0.3, 0.5, 0.5, 0, 0}, fuzzy.MaxProduct: {0.15, 0.5, 0.35, 0, 0}} {
		options := ruleNetOptions(base, PerceptronOptions{Decompose: RelationMaps, Separately: true})
		options.Norms = &norms
		near(t, norms.String(), narrow(ask(must(trainOnRules(options)).Model, 3, 2)[0].Set.Grades), want, 1e-6)
	}
}

// The data cover x0 up to 0.4, where they differ from the rules and depend on x1, which no rule names.
func TestRulesSpeakWhereDataAreSilent(t *testing.T) {
	base := lowOrHigh(2, 1)
	addRule(base, low(0), low(2))
	addRule(base, high(0), high(2))
	table := func(seed uint64) *datasets.Table {
		drawn := generate(300, seed, func(draw func() float64) []float64 {
			x0, x1 := 0.2+0.2*draw(), 0.5+0.5*draw()
			return []float64{x0, x1, 0.1 + 0.5*x1}
		})
		return must(datasets.NewTable("data", []string{"x0", "x1", "y0"}, [][]float64{must(drawn.Numbers("c0")), must(drawn.Numbers("c1")), must(drawn.Numbers("c2"))}))
	}
	options := ruleNetOptions(base, PerceptronOptions{})
	result := train(must(Prepare(table(1), datasets.Spec{Test: table(2)}, options)), options)
	if rmse := result.Test.Model.RMSE[0]; !(rmse < 0.02) || fitOf(result).ModusPonens > 0.03 {
		t.Errorf("the test RMSE is %.3f. %s", rmse, fitOf(result))
	}
	if answer := ask(result.Model, 0.95, 0.2)[0]; answer.Label != "high" || math.Abs(answer.Centroid-0.82) > 0.03 {
		t.Errorf("beyond the data the answer is %+v", answer)
	}
}

func TestRulesAndDataEachCarryTheirShare(t *testing.T) {
	few, many := datasets.Rows{N: 3, X: make([]float32, 3)}, datasets.Rows{N: 1000, X: slices.Repeat([]float32{1}, 1000)}
	for _, batch := range []int{10, 5000} {
		mixed, ofMany := mix(batch, 1, 0, portion{rows: few, share: 0.5}, portion{rows: many, share: 0.5}), 0.0
		for r, weight := range mixed.Weights {
			ofMany += float64(weight*mixed.X[r]) / float64(mixed.N)
		}
		if heaviest := slices.Max(mixed.Weights); math.Abs(ofMany-0.5) > 1e-6 || batch < mixed.N && heaviest > 2 {
			t.Errorf("batch %d: the data carry %g, and a row weighs %g", batch, ofMany, heaviest)
		}
	}
}

func TestARuleIsNotLostBesideALargeOR(t *testing.T) {
	const inputs = 9
	base, all, some := lowOrHigh(inputs, 1), fuzzy.Premise{}, fuzzy.Premise{Or: true}
	for v := range inputs {
		all.Clauses, some.Clauses = append(all.Clauses, low(v)), append(some.Clauses, high(v))
	}
	addRule(base, append(all.Clauses, low(inputs))...)
	base.Blocks[0].Add(fuzzy.IfThen{If: some, Then: []fuzzy.Clause{high(inputs)}, Weight: 1})
	options := ruleNetOptions(base, PerceptronOptions{Points: 6}, 16)
	options.Epochs = 50
	result := must(trainOnRules(options))
	if fit, answer := fitOf(result), ask(result.Model, slices.Repeat([]any{0.2}, inputs)...)[0]; fit.Pairs != 1<<inputs || fit.ModusPonens > 0.1 || answer.Label != "low" {
		t.Errorf("%s %+v", fit, answer)
	}
}

func TestRulesThatNoNetworkCanLearnAreNamed(t *testing.T) {
	wide, anyOf := lowOrHigh(40, 1), fuzzy.Premise{Or: true}
	for v := range 40 {
		anyOf.Clauses = append(anyOf.Clauses, high(v))
	}
	addRule(wide, append(slices.Clone(anyOf.Clauses), low(40))...)
	wide.Blocks[0].Add(fuzzy.IfThen{If: anyOf, Then: []fuzzy.Clause{high(40)}, Weight: 1})
	loop, unbounded, idle := lowOrHigh(1, 1), exclusiveOr(), lowOrHigh(1, 2)
	addRule(loop, low(0), low(1))
	addRule(loop, low(1), high(1))
	addRule(idle, low(0), low(1))
	unbounded.Inputs[1].Max = math.Inf(1)
	for want, base := range map[string]*fuzzy.RuleBase{
		"rule 2: with its ORs": wide, `cycle, which no chain of networks can follow: rule 2 concludes "y0" from "y0"`: loop,
		`rule 1: variable "x1": sampling its sets needs a finite range`: unbounded, `no rule with a condition concludes "y1"`: idle,
	} {
		if _, err := trainOnRules(ruleNetOptions(base, PerceptronOptions{})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	// A decomposed rule needs no expansion.
	model := must(trainOnRules(ruleNetOptions(wide, PerceptronOptions{Decompose: RelationMaps, Separately: true}))).Model
	if answer := ask(model, append(slices.Repeat([]any{0}, 39), "high")...)[0]; answer.Label != "high" {
		t.Errorf("%+v", answer)
	}
}

func TestDeviceTrainsOnRulesRepeatably(t *testing.T) {
	base := lowOrHigh(2, 2)
	base.Blocks[0].Add(fuzzy.IfThen{If: fuzzy.Premise{Clauses: []fuzzy.Clause{low(0), low(1)}}, Then: []fuzzy.Clause{low(2), high(3)}, Weight: 1})
	base.Blocks[0].Add(fuzzy.IfThen{If: fuzzy.Premise{Clauses: []fuzzy.Clause{high(0), high(1)}, Or: true}, Then: []fuzzy.Clause{high(2), low(3)}, Weight: 0.9})
	for _, maps := range []Maps{"", RelationMaps} {
		options := ruleNetOptions(base, PerceptronOptions{Decompose: maps, Points: 4})
		options.Device, options.Epochs = testdevice.Open(t), 30
		model := must(trainOnRules(options)).Model
		if answers := ask(model, "low", "high"); answers[0].Label != "high" || answers[1].Label != "low" {
			t.Errorf("%q: %+v", maps, answers)
		}
		if !bytes.Equal(must(model.Encode()), must(must(trainOnRules(options)).Model.Encode())) {
			t.Errorf("%q: one seed gave two models", maps)
		}
	}
}
