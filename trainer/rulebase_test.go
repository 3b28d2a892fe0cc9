package trainer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

// rowsFor has inputs from all over a system's ranges, and targets that a function of them gives.
func rowsFor(model *fuzzy.Model, rows int, targets func(shares, inputs, into []float64)) *datasets.Table {
	schema, random := model.Schema(), rand.New(rand.NewPCG(1, 1))
	columns, inputs := make([][]float64, len(schema.Inputs)+len(schema.Outputs)), len(schema.Inputs)
	for range rows {
		shares, row := make([]float64, inputs), make([]float64, len(columns))
		for d, c := range schema.Inputs {
			shares[d] = random.Float64()
			row[d] = c.Min + (c.Max-c.Min)*shares[d]
		}
		targets(shares, row[:inputs], row[inputs:])
		for i, value := range row {
			columns[i] = append(columns[i], value)
		}
	}
	return must(datasets.NewTable("rows", slices.Concat(schema.FeatureNames(), schema.PredictionNames()), columns))
}

// warped is what a system gives for inputs that are bent within their ranges.
func warped(model *fuzzy.Model, rows int) *datasets.Table {
	return rowsFor(model, rows, func(shares, _, into []float64) {
		for d, c := range model.Schema().Inputs {
			shares[d] = c.Min + (c.Max-c.Min)*math.Pow(shares[d], 1.3)
		}
		_, _ = model.Predict(shares, into) // a row with no value is skipped
	})
}

// wantSameSystem checks all that tuning promises to keep.
func wantSameSystem(t *testing.T, before, after *fuzzy.RuleBase) {
	t.Helper()
	for i := range len(before.Inputs) + len(before.Outputs) {
		was, is := before.Variable(i), after.Variable(i)
		if was.Name != is.Name || was.Min != is.Min || was.Max != is.Max || !slices.EqualFunc(was.Terms, is.Terms, func(a, b fuzzy.Term) bool { return a.Name == b.Name && a.Shape == b.Shape }) {
			t.Fatalf("%+v became %+v", was, is)
		}
		middle := func(v *fuzzy.Variable, term int) float64 {
			if at := bytes.IndexByte(rolesOf(before, i, &was.Terms[term]), core); at >= 0 {
				return v.Terms[term].Parameters[at]
			} else if v.Terms[term].Shape == fuzzy.ShapeConstant && hasLabels(v) {
				return v.Terms[term].Parameters[0]
			}
			return math.NaN()
		}
		for a := range was.Terms {
			for b := range was.Terms {
				if middle(was, a) < middle(was, b) && !(middle(is, a) < middle(is, b)) {
					t.Errorf("%s: %v has passed %v", was.Name, is.Terms[a], is.Terms[b])
				}
			}
		}
		for p := 0; i < len(before.Inputs) && p <= 777; p++ {
			if x := min(was.Max, was.Min+(was.Max-was.Min)*float64(p)/777); bestGrade(is, x) < min(bestGrade(was, x), 0.1)/4 && bestGrade(was, x) > 0.01 {
				t.Fatalf("%s: the best grade at %g fell from %g to %g", was.Name, x, bestGrade(was, x), bestGrade(is, x))
			}
		}
	}
	for b, was := range before.Blocks {
		is := after.Blocks[b]
		if was.And != is.And || was.Or != is.Or || was.Implication != is.Implication || !slices.Equal(was.Codes, is.Codes) {
			t.Errorf("the block %+v became %+v", was, is)
		}
	}
	for k, was := range before.Outputs {
		if is := after.Outputs[k]; was.Defuzzifier != is.Defuzzifier || was.Aggregation != is.Aggregation {
			t.Errorf("the output %+v became %+v", was, is)
		}
	}
}

func TestTuningPeoplesSystems(t *testing.T) {
	folder := os.Getenv("FUZZYGRAD_FIS")
	if folder == "" {
		t.Skip("FUZZYGRAD_FIS is not set")
	}
	for _, path := range append(must(filepath.Glob(filepath.Join(folder, "real", "*.fis"))), must(filepath.Glob(filepath.Join(folder, "fuzzylite", "[hm]*.fll")))...) {
		model, err := formats.Load(path)
		if err != nil || model.System().(*fuzzy.RuleBase).Len() == 0 || strings.Contains(path, "negative_sigma") { // whose clusters no even row is near
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			table, base := warped(model, 300), model.System().(*fuzzy.RuleBase)
			result := trainOn(table, Options{Epochs: 25, From: model})
			wantSameSystem(t, base, rulesOf(result))
			// Several outputs trade their errors, and a stand-in may find no gain.
			if before, after := rmseOn(model, table), rmseOn(result.Model, table); !(after < before) && len(base.Outputs) == 1 && standIn(base) == "" {
				t.Errorf("the RMSE went from %g to %g", before, after)
			}
			file := filepath.Join(t.TempDir(), filepath.Base(path))
			must(formats.Export(result.Model, file))
			again := must(formats.Load(file))
			wantSameSystem(t, base, again.System().(*fuzzy.RuleBase))
			rows := must(datasets.Prepare(table, datasets.Spec{Schema: new(result.Model.Schema())})).Rows
			exported := must(fuzzy.New(result.Model.Schema(), again.System()))
			if got, want := exported.ScoreScaled(rows.X, rows.Y, nil).RMSE[0], result.Model.ScoreScaled(rows.X, rows.Y, nil).RMSE[0]; math.Abs(got-want) > 1e-6*want {
				t.Errorf("the exported file has the RMSE %g, and the model %g", got, want)
			}
		})
	}
}

// Targets in the opposite order pull every label towards its neighbours' places.
func TestTuningKeepsOrderAndCoverAgainstTheData(t *testing.T) {
	gaussians := datasets.TrafficLight().Teacher
	for i := range gaussians.Inputs[0].Terms {
		gaussians.Inputs[0].Terms[i].Shape, gaussians.Inputs[0].Terms[i].Parameters = fuzzy.ShapeGaussian, []float64{100 * float64(i), 25}
	}
	for _, base := range []*fuzzy.RuleBase{datasets.TrafficLight().Teacher, datasets.Truck().Teacher, gaussians} {
		model, output := modelOf(base), base.Outputs[0]
		table := rowsFor(model, 400, func(_, inputs, into []float64) { into[0] = output.Min + output.Max - predictAt(model, inputs...) })
		result := trainOn(table, Options{Epochs: 150, From: model})
		if wantSameSystem(t, base, rulesOf(result)); result.Validation.Model.NoRuleFired > 0 || rmseOn(result.Model, table) > 0.9*rmseOn(model, table) {
			t.Errorf("%s: %s", base.Name, strings.Join(result.Findings, "\n"))
		}
	}
}

func TestTuningSilencesNoRowOfASparseSystem(t *testing.T) {
	base := datasets.Pendulum().Teacher
	diagonal := base.Blocks[0].WithoutRules()
	for _, rule := range base.Blocks[0].All() {
		if rule.If.Clauses[0].Term == rule.If.Clauses[1].Term {
			diagonal.Add(rule)
		}
	}
	base.Blocks[0] = diagonal
	model := modelOf(base)
	table := rowsFor(model, 600, func(shares, _, into []float64) { into[0] = 25 * math.Sin(20*shares[0]) })
	result := trainOn(table, Options{From: model})
	silent := func(m *fuzzy.Model) int {
		score, _, err := datasets.Score(m, table, "")
		return must(score, err).NoRuleFired
	}
	before, after := silent(model), silent(result.Model)
	if before == 0 || after > before || !strings.Contains(result.Findings[0], fmt.Sprintf("no rule fires on %d of 600 rows) before", before)) {
		t.Errorf("the silent rows went from %d to %d: %s", before, after, result.Findings[0])
	}
}

func TestFreezing(t *testing.T) {
	base := datasets.Truck().Teacher
	model := modelOf(base)
	result := trainOn(warped(model, 400), Options{Epochs: 30, From: model, Freeze: []string{"heading", "outputs", "weights"}})
	tuned, summary := rulesOf(result), strings.Join(result.Findings, "\n")
	if fmt.Sprint(tuned.Inputs[1], tuned.Outputs, tuned.Blocks[0].Weights) != fmt.Sprint(base.Inputs[1], base.Outputs, []float64(nil)) || fmt.Sprint(tuned.Inputs[0]) == fmt.Sprint(base.Inputs[0]) {
		t.Errorf("the tuned system is %+v", tuned)
	}
	if !strings.Contains(summary, "x: 5 of 5 terms") || !strings.Contains(summary, "unchanged: heading, steering, the rule weights") {
		t.Error(summary)
	}
}

func linearSystem(origin float64, method fuzzy.Defuzzification, slope float64) *fuzzy.Model {
	base := &fuzzy.RuleBase{
		Inputs: []fuzzy.Variable{fuzzy.EvenVariable("time", origin, origin+10, "early", "late")},
		Outputs: []fuzzy.OutputVariable{{Defuzzifier: method, Name: "y", Max: 50, Terms: []fuzzy.Term{
			{Name: "mf1", Shape: fuzzy.ShapeLinear, Parameters: []float64{slope, 20 - slope*origin}}, {Name: "mf2", Shape: fuzzy.ShapeConstant, Parameters: []float64{20 * slope}},
		}}},
		Blocks: make([]fuzzy.RuleBlock, 1),
	}
	for term := range 2 {
		base.Blocks[0].Add(fuzzy.IfThen{If: fuzzy.Premise{Clauses: []fuzzy.Clause{{Term: term}}}, Then: []fuzzy.Clause{{Variable: 1, Term: term}}, Weight: 0.7})
	}
	return modelOf(base)
}

func TestTuningSugenoSystemsFarFromZero(t *testing.T) {
	for _, method := range []fuzzy.Defuzzification{fuzzy.ByAverage, fuzzy.BySum} {
		truth, start := linearSystem(1.7e9, method, 2), linearSystem(1.7e9, method, 1.5)
		table := rowsFor(truth, 200, func(_, inputs, into []float64) { into[0] = predictAt(truth, inputs...) })
		if after := rmseOn(trainOn(table, Options{From: start}).Model, table); after > rmseOn(start, table)/100 {
			t.Errorf("%s: the RMSE went from %g to %g", method, rmseOn(start, table), after)
		}
	}
}

func TestDeviceTuning(t *testing.T) {
	model := modelOf(datasets.TrafficLight().Teacher)
	table, options := warped(model, 40), Options{Epochs: 30, Device: testdevice.Open(t), From: model}
	tuned := trainOn(table, options).Model
	if before, after := rmseOn(model, table), rmseOn(tuned, table); after > before/2 {
		t.Errorf("the RMSE went from %g to %g", before, after)
	}
}

func TestRuleBaseFilesDependOnlyOnTheSeed(t *testing.T) {
	plant := datasets.Pendulum()
	for _, o := range []Options{{Kind: "nnflc", Epochs: 10}, {Kind: "fam"}, {Epochs: 3, From: modelOf(plant.Teacher)}} {
		table := warped(modelOf(plant.Teacher), 400)
		if a, b := trainOn(table, o), trainOn(table, o); !bytes.Equal(must(a.Model.Encode()), must(b.Model.Encode())) {
			t.Errorf("%s: two runs differ", a.Summary)
		}
	}
}

func TestTuningResumesToTheSameFile(t *testing.T) {
	model := modelOf(datasets.TrafficLight().Teacher)
	for _, options := range []Options{{Kind: "nnflc", Epochs: 100}, {Epochs: 40, From: model}} {
		data := must(Prepare(warped(model, 500), datasets.Spec{}, options))
		want := must(train(data, options).Model.Encode())
		options.Checkpoint, options.Resume = filepath.Join(t.TempDir(), "checkpoint"), true
		for stops := 0; ; stops++ {
			ctx, cancel := context.WithCancel(context.Background())
			reports := 0
			options.Progress = func(Progress) {
				if reports++; reports == 5 {
					cancel()
				}
			}
			result, err := Train(ctx, data, options)
			if cancel(); errors.Is(err, context.Canceled) && stops < 30 {
				continue
			}
			if err != nil || stops < 5 || !bytes.Equal(must(result.Model.Encode()), want) {
				t.Errorf("after %d stops the error is %v, or the model differs", stops, err)
			}
			break
		}
	}
}

func TestAControllerStreamsRowsBeyondMemory(t *testing.T) {
	options := Options{Kind: "nnflc", Memory: 200_000}
	data := must(Prepare(generate(20_000, 1, saddle), datasets.Spec{}, options))
	defer data.Close()
	if result := train(data, options); data.Spool == nil || result.Validation.Model.RMSE[0] > 0.02 || !strings.Contains(fmt.Sprint(result.Notes), "streamed") {
		t.Errorf("the RMSE is %v, with the notes %q", result.Validation.Model.RMSE, result.Notes)
	}
}

const tableFLL = `Engine: table
InputVariable: a
  range: 0 10
  term: small Triangle -10 0 10
  term: large Triangle 0 10 20
InputVariable: b
  range: 0 1
  term: small Triangle -1 0 1
  term: large Triangle 0 1 2
OutputVariable: y
  range: -1 1
  aggregation: Maximum
  defuzzifier: Centroid 100
  term: negative Triangle -2 -1 0
  term: near_zero Triangle -1 0 1
  term: positive Triangle 0 1 2
RuleBlock:
  conjunction: Minimum
  implication: Minimum
  rule: if a is small and b is large then y is near_zero
  rule: if a is small and b is not large then y is negative
  rule: if a is large then y is positive
`

func TestARuleBaseAsATrainingSet(t *testing.T) {
	from := RuleBaseOptions{From: modelOf(must(formats.ParseFLL([]byte(tableFLL))))}
	options := Options{Kind: "logic", RuleBaseOptions: from}
	data := must(Prepare(nil, datasets.Spec{}, options))
	r := &logicRecipe{job: newJob(t.Context(), data, options)}
	r.chooseLabels(&r.frame)
	if err := r.followRules(); err != nil {
		t.Fatal(err)
	}
	if first := gradeTargets(&r.frame, data.Rows).Slice(0, 1); data.Rows.N != 4 || !slices.Equal(must(r.grade(first.X, labelVariables(&r.frame))), []float32{1, 0, 0, 1}) || !slices.Equal(first.Y, []float32{0, 1, 0}) {
		t.Errorf("the first of %d rows is %v", data.Rows.N, first)
	}
	for _, c := range []struct {
		options   Options
		tolerance float64
	}{{Options{Kind: "logic"}, 1e-6}, {Options{Kind: "sugeno"}, 1e-4}, {Options{Kind: "logic", Rules: 6}, 0.15}, {Options{Kind: "sugeno", Rules: 4}, 0.01}} {
		c.options.RuleBaseOptions = from
		result := trainOn(nil, c.options)
		m := result.Model
		wantWithin(t, result.Summary, c.tolerance, []float64{predictAt(m, 0, 1), predictAt(m, 0, 0), predictAt(m, 10, 0), predictAt(m, 10, 1)}, 0, -1, 1, 1)
	}

	// Rows of data, which here cover only small values of a, join those of the rules.
	table := generate(40, 1, func(draw func() float64) []float64 { b := (1 + draw()) / 2; return []float64{1 + draw(), b, b - 1} })
	table = must(datasets.NewTable("few", []string{"a", "b", "y"}, [][]float64{must(table.Numbers("c0")), must(table.Numbers("c1")), must(table.Numbers("c2"))}))
	for _, kind := range []string{"sugeno", "logic"} {
		m := trainOn(table, Options{Kind: kind, RuleBaseOptions: from}).Model
		wantWithin(t, kind+" from rules and rows", 0.25, []float64{predictAt(m, 1, 0.5), predictAt(m, 10, 1)}, -0.5, 1)
	}
}

func TestChainedRulesCountInATrainingSet(t *testing.T) {
	const chain = "OutputVariable: z\ndefuzzifier: WeightedAverage\nterm: one Constant 1\nterm: three Constant 3\n" +
		"RuleBlock:\nrule: if a is large then z is one\nrule: if y is positive then z is three\n"
	e := must(examplesOf(modelOf(must(formats.ParseFLL([]byte(tableFLL + chain))))))
	if len(e.targets) != 2 || strings.Contains(strings.Join(e.notes, " "), "make no row") {
		t.Fatalf("the rows are %v, and the notes %q", e.targets, e.notes)
	}
	for _, targets := range e.targets {
		wantWithin(t, "y and z where a is large", 1e-9, targets, 1, 2)
	}
}

func TestContradictionsAreReported(t *testing.T) {
	text := tableFLL + "  rule: if b is large and a is large then y is negative\n  rule: if a is small then y is not positive\n"
	e := must(examplesOf(modelOf(must(formats.ParseFLL([]byte(text))))))
	notes := strings.Join(e.notes, "\n")
	if !strings.Contains(notes, "rules 3 and 4 contradict each other on y where a is large and b is large") || !strings.Contains(notes, "[5]") || e.targets[3][0] != 0 {
		t.Errorf("the targets are %v, with the notes: %s", e.targets, notes)
	}
}

func TestRuleBaseRefusals(t *testing.T) {
	table, truck := generate(100, 1, saddle), datasets.Truck()
	system, wide := modelOf(truck.Teacher), datasets.Friedman(50, 12, 1)
	sugeno, logic := trainOn(table, Options{Rules: 2, Epochs: 1}).Model, trainOn(table, Options{Kind: "logic", Epochs: 1}).Model
	controller := trainOn(table, Options{Kind: "nnflc", Epochs: 1}).Model
	for _, c := range []struct {
		table   *datasets.Table
		options Options
		want    string
	}{
		{table, Options{From: logic}, "cannot carry on from a logic model"},
		{table, Options{Kind: "logic", From: logic}, "cannot carry on from a logic model"},
		{table, Options{Kind: "nnflc", From: sugeno}, "cannot start from a trained sugeno"},
		{table, Options{Rules: 3, From: sugeno}, "keeps its rules"},
		{table, Options{Terms: 3, From: controller}, "keeps its labels"},
		{table, Options{Kind: "tune"}, "needs --from"},
		{table, Options{From: system}, `no column "x"`},
		{nil, Options{From: system}, "give a data file"},
		{truck.Log(1), Options{From: labelsFor(truck)}, "no rules to tune"},
		{truck.Log(1), Options{From: system, Freeze: []string{"y"}}, `no variable "y"`},
		{truck.Log(1), Options{From: system, Freeze: []string{"inputs", "outputs", "weights"}}, "nothing left to tune"},
		{truck.Log(1), Options{Kind: "fam", From: system, TermsOf: map[string]int{"x": 3}}, `gives "x" 5 terms`},
		{table, Options{Kind: "nnflc", Relearn: true}, "--relearn is for carrying on"},
		{table, Options{Kind: "nnflc", LeastLink: 2}, "deletes every rule"},
		{table, Options{Kind: "nnflc", And: "max"}, "min or product"},
		{wide, Options{Kind: "nnflc", Terms: 5}, "full matrix of 244140625 rules"},
	} {
		data, err := Prepare(c.table, datasets.Spec{}, c.options)
		if err == nil {
			_, err = Train(context.Background(), data, c.options)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the error is %v, want %q", err, c.want)
		}
	}
	if _, err := Train(context.Background(), prepare(50, saddle), Options{From: sugeno}); err == nil {
		t.Error("a model carried on from rows with another scaling")
	}
}
