package trainer

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

func wantWithin(t *testing.T, what string, tolerance float64, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// trainOn prepares a table as the options need it, and trains.
func trainOn(table *datasets.Table, options Options) *Result {
	return train(must(Prepare(table, datasets.Spec{}, options)), options)
}

func rulesOf(r *Result) *fuzzy.RuleBase { return r.Model.System().(*fuzzy.RuleBase) }

func modelOf(base *fuzzy.RuleBase) *fuzzy.Model { return must(fuzzy.New(base.Schema(), base)) }

func predictAt(model *fuzzy.Model, row ...float64) float64 {
	prediction := make([]float64, model.Schema().Width())
	must(model.Predict(row, prediction))
	return prediction[0]
}

// phaseOf reads the rule count and the error that a summary gives for a phase.
func phaseOf(r *Result, phase string) (rules int, rmse float64) {
	found := regexp.MustCompile(phase + ` +(\d+) rules +RMSE (\S+)`).FindStringSubmatch(strings.Join(r.Findings, "\n"))
	return must(strconv.Atoi(found[1])), must(strconv.ParseFloat(found[2], 64))
}

func TestLabelsKnownAnswers(t *testing.T) {
	j := &job{ctx: context.Background()}
	wantWithin(t, "centres", 2e-6, selfOrganise([]float64{0, 1, 2, 6, 7, 8, 10}, 2), 1, 7.75)
	wantWithin(t, "centres with one unused", 2e-6, selfOrganise([]float64{0, 1, 9, 10}, 3), 0.5, 5, 9.5)
	wantWithin(t, "centres found in turn", 0.15, must(j.selfOrganiseInTurn(slices.Repeat([]float64{7, 0, 1, 2, 6, 8, 10}, 100), 2)), 1, 7.75)

	var widths []float64
	for label := range 3 {
		widths = append(widths, neighbourWidth([]float64{0, 1, 3}, label, 3, 2))
	}
	widths = append(widths, neighbourWidth([]float64{1}, 0, 3, 2), neighbourWidth([]float64{1, 1}, 0, 3, 2))
	wantWithin(t, "widths", 2e-6, widths, 0.353553, 0.353553, 0.707107, 3, 0.003)
}

// blankBank has so many nameless terms on each input, and on its one output.
func blankBank(labels int, grid ...int) bank {
	base := &fuzzy.RuleBase{Outputs: []fuzzy.OutputVariable{{Terms: make([]fuzzy.Term, labels)}}, Blocks: make([]fuzzy.RuleBlock, 1)}
	for _, terms := range grid {
		base.Inputs = append(base.Inputs, fuzzy.Variable{Terms: make([]fuzzy.Term, terms)})
	}
	return bank{RuleBase: base}
}

func TestDeviceCompetitionAndDeletionKnownAnswers(t *testing.T) {
	firings, targets := []float32{1, 0.1, 0, 0.6, 0.5, 0.02, 0.1, 0.9, 0.04}, []float32{0.9, 0.1, 0.5, 0.5, 0, 1}
	b := blankBank(2, 3)
	batch, inTurn := newEvidence(b), newEvidence(b)
	g := G.NewGraph()
	if err := (&job{device: testdevice.Open(t)}).addEvidence(batch, graph.Input(g, "terms", firings, 3, 3), graph.Input(g, "labels", targets, 3, 2), false); err != nil {
		t.Fatal(err)
	}
	fired := make([]float64, 3)
	for step := range 3 * 20_000 {
		fireAll(fired, firings[step%3*3:], batch.grid, false)
		inTurn.compete(fired, targets[step%3*2:][:2], 0.001)
	}
	for e, tolerance := range map[*evidence]float64{batch: 1e-4, inTurn: 1e-3} {
		links := []float64{e.link(0, 0), e.link(0, 1), e.link(1, 0), e.link(1, 1), e.link(2, 0), e.link(2, 1)}
		wantWithin(t, "links", tolerance, links, 0.857143, 0.3125, 0.242857, 0.725, 0.007143, 0.03125)
		if got := e.conclude(b); !slices.Equal(got, []int32{0, 1, 1}) {
			t.Errorf("the conclusions are %v", got)
		}
	}
	if !batch.supports(0, 0) || !batch.supports(1, 0) || batch.supports(2, 0) || !batch.supports(2, 0.03) || batch.supports(1, 0.8) {
		t.Errorf("the wrong rules are deleted, with the peaks %v", batch.peaks)
	}
}

func TestFiringEveryRule(t *testing.T) {
	firings, grades := make([]float64, 6), []float32{0.5, 1, 0.25, 0.75, 1}
	fireAll(firings, grades, kernels.Grid{2, 3}, false)
	wantWithin(t, "minima", 0, firings, 0.25, 0.5, 0.5, 0.25, 0.75, 1)
	fireAll(firings, grades, kernels.Grid{2, 3}, true)
	wantWithin(t, "products", 0, firings, 0.125, 0.375, 0.5, 0.25, 0.75, 1)
}

func TestCombination(t *testing.T) {
	for _, c := range []struct {
		grid     []int
		matrix   []int32
		unmerged []bool
		rules    int
	}{
		{[]int{3, 3}, []int32{0, 0, 0, 0, 1, 2, 2, 2, 2}, []bool{false, false}, 5},
		{[]int{3, 3}, []int32{0, 0, 0, 0, 1, 2, 2, 2, 2}, []bool{true, true}, 9},
		{[]int{3, 3}, []int32{0, 0, 0, 0, 1, 2, 2, 2, 2}, []bool{false, true}, 9},
		{[]int{2, 3}, []int32{0, none, 0, 1, 1, 1}, []bool{false, false}, 3},
		{[]int{2, 1, 3}, []int32{1, 1, 1, 1, 1, 1}, []bool{false, false, false}, 1},
	} {
		b := blankBank(3, c.grid...)
		b.table = listRules(c.grid, c.matrix)
		if b.table = b.combine(c.unmerged); b.learnt() != c.rules || !slices.Equal(b.fullMatrix(), c.matrix) {
			t.Errorf("%v, keeping %v, becomes %d rules that say %v; want %d", c.matrix, c.unmerged, b.learnt(), b.fullMatrix(), c.rules)
		}
	}
}

// One plain step on the knots gives back the gradient by each centre and width.
func TestDeviceTuningGradientKnownAnswer(t *testing.T) {
	variable := func(name string, high float64, p ...float64) fuzzy.Variable {
		return fuzzy.Variable{Name: name, Min: -high, Max: 2 * high, Terms: []fuzzy.Term{{Shape: fuzzy.ShapeGaussian, Parameters: p[:2]}, {Shape: fuzzy.ShapeGaussian, Parameters: p[2:]}}}
	}
	b := bank{&fuzzy.RuleBase{
		Inputs:  []fuzzy.Variable{variable("a", 1, 0, 0.5, 1, 0.5), variable("b", 1, 0, 0.5, 1, 0.5)},
		Outputs: []fuzzy.OutputVariable{{Variable: variable("y", 10, 0, 2, 10, 3), Aggregation: fuzzy.OrBounded, Defuzzifier: fuzzy.ByWidths}},
		Blocks:  []fuzzy.RuleBlock{{And: fuzzy.AndMin}},
	}, listRules(kernels.Grid{2, 2}, []int32{0, 1, 0, 1})}
	wantWithin(t, "y", 2e-6, []float64{predictAt(modelOf(b.whole()), 0.2, 0.7)}, 6.965896)

	f := must(newFreedom(b, []axis{{mean: 1, scale: 2}, {scale: 0.5}, {mean: 3, scale: 4}}, make([]bool, 3), false))
	n := f.network(f.starts())
	cost := must(n.cost(newRowNodes(n.graph, "row", datasets.Rows{N: 1, X: []float32{-0.4, 1.4}, Y: []float32{0.5}}), true))
	gradient := must(graph.Gradients(cost, G.Nodes{n.parameters[0].Node}...))[0]
	program := must(graph.Compile(testdevice.Open(t), gradient))
	defer program.Close()
	var got []float64
	low, high := f.boxes(f.starts())
	for i, g := range must(evaluate(program, gradient)) {
		if got = append(got, 16*float64(g)/((high[i]-low[i])/2)); f.knots[i].log {
			got[i] /= math.Exp(f.knots[i].start)
		}
	}
	wantWithin(t, "the gradient", 1e-4, got, 0, 0, 5.658172, -9.053075, -6.683016, -9.356223, 0, 0, 0.596473, -2.077485, 1.369422, 1.384990)
}

func TestControllerLearnsAProduct(t *testing.T) {
	columns := make([][]float64, 3)
	for i := range 21 * 21 {
		a, b := float64(i/21)/10-1, float64(i%21)/10-1
		columns[0], columns[1], columns[2] = append(columns[0], a), append(columns[1], b), append(columns[2], a*b)
	}
	table := must(datasets.NewTable("grid", []string{"x0", "x1", "t"}, columns))
	result := trainOn(table, Options{Kind: "nnflc", NoMerge: []string{"inputs"}})
	rules, before := phaseOf(result, "4 competition")
	_, after := phaseOf(result, "8 tuning")
	score, _, err := datasets.Score(result.Model, table, "")
	if err != nil || rules != 25 || before > 0.1 || after > 0.02 || math.Abs(score.RMSE[0]/after-1) > 1e-3 {
		t.Errorf("%d rules have the RMSE %g before tuning and %g after, and the model scores %v (%v)", rules, before, after, score.RMSE, err)
	}
}

func TestWildInputsDoNotCrowdTheLabels(t *testing.T) {
	tableOf := func(wild ...float64) *datasets.Table {
		columns := make([][]float64, 3)
		for i := range 21 * 21 {
			a, b := float64(i/21)/10-1, float64(i%21)/10-1
			columns[0], columns[1], columns[2] = append(columns[0], a), append(columns[1], b), append(columns[2], a*b)
		}
		copy(columns[0][200:], wild)
		return must(datasets.NewTable("grid", []string{"x0", "x1", "t"}, columns))
	}
	for kind, most := range map[string]float64{"nnflc": 0.04, "fam": 0.12} {
		result := trainOn(tableOf(999, -999, 50), Options{Kind: kind})
		input := rulesOf(result).Inputs[0]
		wantWithin(t, kind+": the range", 0.01, []float64{input.Min, input.Max}, -1, 1)
		wantWithin(t, kind+": the RMSE", most, []float64{rmseOn(result.Model, tableOf())}, 0)
		wantWithin(t, kind+": a wild row", 1e-9, []float64{predictAt(result.Model, 999, 0.5)}, predictAt(result.Model, input.Max, 0.5))
	}
}

func TestControllerOptions(t *testing.T) {
	data := prepare(500, saddle)
	for _, o := range []RuleBaseOptions{{And: fuzzy.AndProduct}, {Sequential: true}, {Overlap: 1.5}, {LeastLink: 0.001}, {TermsOf: map[string]int{"c0": 4, "inputs": 6, "c2": 9}}} {
		result := train(data, Options{Kind: "nnflc", RuleBaseOptions: o})
		if result.Test.Model.R2[0] < 0.9 {
			t.Errorf("%+v: R² is %.3f", o, result.Test.Model.R2[0])
		}
		if base := rulesOf(result); o.TermsOf != nil && (len(base.Inputs[0].Terms) != 4 || len(base.Inputs[1].Terms) != 6 || len(base.Outputs[0].Terms) != 9) {
			t.Errorf("%v gives %+v", o.TermsOf, base)
		}
	}
	if result := train(prepare(600, disc), Options{Kind: "nnflc"}); result.Test.Model.Accuracy < 0.9 {
		t.Errorf("the accuracy on a disc is %.3f", result.Test.Model.Accuracy)
	}
}

func TestDeletionAndCombinationShrinkTheMatrix(t *testing.T) {
	// The second input follows the first, and the third has no effect.
	result := train(prepare(2000, func(draw func() float64) []float64 {
		a := draw()
		return []float64{a, a + 0.1*draw(), draw(), a}
	}), Options{Kind: "nnflc"})
	var rules [4]int
	for i, phase := range []string{"competition", "deletion", "combination", "tuning"} {
		rules[i], _ = phaseOf(result, phase)
	}
	if rules[0] != 125 || rules[1] > 70 || rules[2] > rules[1]/2 || rules[3] != rulesOf(result).Len() || result.Test.Model.R2[0] < 0.98 {
		t.Errorf("the phases leave %v rules, with R² %v", rules, result.Test.Model.R2)
	}
}

const expertFLL = `Engine: expert
InputVariable: c0
  range: -1 1
  term: cold Gaussian -1 0.4
  term: mild Triangle -1 0 1
  term: hot Gaussian 1 0.4
InputVariable: c1
  range: -1 1
OutputVariable: c2
  range: -1 1
  aggregation: Maximum
  defuzzifier: Centroid 100
  term: down Triangle -2 -1 0
  term: level Triangle -1 0 1
  term: up Triangle 0 1 2
RuleBlock: safety
  conjunction: Minimum
  implication: Minimum
  rule: if c0 is very hot then c2 is down with 0.8
  rule: if c0 is cold then c2 is down with 0
`

func TestAnExpertsRulesAreKeptAndForbidden(t *testing.T) {
	expert := must(formats.ParseFLL([]byte(expertFLL)))
	table := generate(600, 1, func(draw func() float64) []float64 { a := draw(); return []float64{a, draw(), a} })
	for _, kind := range []string{"nnflc", "fam"} {
		base := rulesOf(trainOn(table, Options{Kind: kind, From: modelOf(expert)}))
		for r, rule := range expert.Blocks[0].All() {
			if got := base.Blocks[1].Rule(r); fmt.Sprint(got) != fmt.Sprint(rule) {
				t.Errorf("%s: the expert's rule %v became %v", kind, rule, got)
			}
		}
		if base.Inputs[0].Terms[1].Shape != fuzzy.ShapeTriangle || len(base.Inputs[1].Terms) < 5 || base.Outputs[0].Terms[2].Name != "up" || base.Blocks[0].Len() < 2 {
			t.Errorf("%s: the rule base is %+v", kind, base)
		}
		for _, rule := range base.Blocks[0].All() {
			if first := rule.If.Clauses[0]; first.Variable != 0 || first.Term == 2 || first.Term == 0 && rule.Then[0].Term == 0 {
				t.Errorf("%s: the rule %v was learnt against the expert", kind, rule)
			}
		}
	}
}

func scaledSaddle(gain float64) func(func() float64) []float64 {
	return func(draw func() float64) []float64 {
		row := saddle(draw)
		row[2] *= gain
		return row
	}
}

func rmseOn(model *fuzzy.Model, table *datasets.Table) float64 {
	score, _, err := datasets.Score(model, table, "")
	return must(score, err).RMSE[0]
}

func TestCarryingOn(t *testing.T) {
	drifted, flipped := generate(600, 3, scaledSaddle(0.6)), generate(600, 3, scaledSaddle(-1))
	for _, first := range []Options{{Kind: "nnflc"}, {Rules: 9}, {Terms: 3}} {
		old := trainOn(generate(600, 1, saddle), first).Model
		file := must(old.Encode())
		result := trainOn(drifted, Options{From: old})
		if before, after := rmseOn(old, drifted), rmseOn(result.Model, drifted); after > before/4 || !bytes.Equal(file, must(old.Encode())) {
			t.Errorf("%s: the RMSE went from %g to %g, or the first model changed", result.Summary, before, after)
		}
		if system, ok := old.System().(*fuzzy.Sugeno); ok {
			again := must(fuzzy.New(old.Schema(), tablesOf(system).system()))
			wantWithin(t, "a model read back", 1e-5, []float64{predictAt(again, 0.3, -0.6)}, predictAt(old, 0.3, -0.6))
			continue
		}
		if !slices.Equal(rulesOf(result).Blocks[0].Codes, old.System().(*fuzzy.RuleBase).Blocks[0].Codes) {
			t.Error("carrying on changed the rules")
		}
		if after := rmseOn(trainOn(flipped, Options{From: old, Relearn: true}).Model, flipped); after > 0.05 {
			t.Errorf("after relearning the RMSE is %g", after)
		}
	}
}

func TestOnlineLearning(t *testing.T) {
	ctx, first := context.Background(), trainOn(generate(600, 1, saddle), Options{Kind: "nnflc"}).Model
	online := must(NewOnline(Options{From: first, Relearn: true}))
	var errs []float64
	for batch := range uint64(20) {
		errs = append(errs, must(online.Learn(ctx, generate(100, batch, scaledSaddle(0.7)))).RMSE[0])
	}
	if errs[19] > errs[0]/3 {
		t.Errorf("the errors on arriving batches are %.3f", errs)
	}

	// The plant turns round, but only where the first input is positive is that seen.
	half := func(draw func() float64) []float64 {
		a, b := 0.5+draw()/2, draw()
		return []float64{a, b, -a * b}
	}
	online = must(NewOnline(Options{Epochs: 1, From: first, Relearn: true}))
	for batch := range uint64(4) {
		must(online.Learn(ctx, generate(100, batch, half)))
	}
	if err := online.Relearn(ctx); err != nil {
		t.Fatal(err)
	}
	model := must(online.Model())
	wantWithin(t, "the seen and the unseen half", 0.15, []float64{predictAt(model, 0.8, 0.8), predictAt(model, -0.8, 0.8)}, -0.64, -0.64)

	if _, err := online.Learn(ctx, datasets.Truck().Log(1)); err == nil || must(online.Model()) != model {
		t.Errorf("a batch with other columns gives the error %v, or changes the model", err)
	}
	if must(online.Learn(ctx, generate(1, 1, half))).Rows != 1 {
		t.Error("a batch of one row is not scored")
	}
	if err := must(NewOnline(Options{From: first})).Relearn(ctx); err == nil {
		t.Error("rules were relearnt without the sums")
	}
}

func TestDeviceControllerAndBank(t *testing.T) {
	data := prepare(60, func(draw func() float64) []float64 { a, b := draw(), draw(); return []float64{a, b, a + b} })
	options := Options{Kind: "nnflc", Terms: 3, Epochs: 10}
	want := train(data, options).Test.Model.RMSE
	options.Device = testdevice.Open(t)
	result := train(data, options)
	if wantWithin(t, "the RMSE on the device", 0.01, result.Test.Model.RMSE, want...); result.Test.Model.R2[0] < 0.8 {
		t.Errorf("R² is %.3f", result.Test.Model.R2[0])
	}
	prototypes := []float64{0, 0, 1, 1}
	if err := (&job{ctx: context.Background(), device: options.Device}).quantiseInBatches(prototypes, []float64{0.1, 0.2, 0.3, 0.2, 0.9, 0.6}, 2); err != nil {
		t.Fatal(err)
	}
	wantWithin(t, "prototypes", 1e-6, prototypes, 0.2, 0.2, 0.9, 0.6)
}

func TestDeviceGradesKnownAnswers(t *testing.T) {
	b, column := blankBank(0, 0), []fuzzy.Column{{Mean: 10, Scale: 2, Min: 0, Max: 20}}
	b.Inputs[0] = fuzzy.Variable{Min: 0, Max: 12, Clamp: true, Terms: []fuzzy.Term{
		{Shape: fuzzy.ShapeTriangle, Parameters: []float64{8, 12, 16}}, {Shape: fuzzy.ShapeTriangle, Parameters: []float64{9, 10, 14}, Height: 1.5},
	}}
	b.Outputs[0].Terms = []fuzzy.Term{{Shape: fuzzy.ShapeGaussian, Parameters: []float64{10, 2}}}
	j := &job{device: testdevice.Open(t), data: &datasets.Data{Schema: fuzzy.Schema{Inputs: column, Outputs: column}}}
	// The inputs are 10 and 18, which is clamped to 12. The targets are 10 and 12.
	terms, labels, err := j.grades(b, datasets.Rows{N: 2, X: []float32{0, 4}, Y: []float32{0, 1}, Weights: []float32{0.5, 2}})
	if err != nil {
		t.Fatal(err)
	}
	wantWithin(t, "grades", 1e-6, widen(slices.Concat(must(j.compute(terms, labels))...)), 0.5, 1, 1, 0.75, 0.5, 2*math.Exp(-0.5))
}
