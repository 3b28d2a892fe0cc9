package trainer

import (
	"bytes"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

var logicFamilies = []fuzzy.Norms{fuzzy.Product, fuzzy.MinMax, fuzzy.Lukasiewicz}

func logicOptions(o CompositionOptions) Options { return Options{Kind: "logic", CompositionOptions: o} }

// A product AND neuron with x = (0.7, 0.4), w = (0.2, 0.5) and the target 1.
func TestDeviceProjectedStepKnownAnswers(t *testing.T) {
	device := testdevice.Open(t)
	for rate, want := range map[float64][]float32{0.5: {0.24914, 0.606704}, 5: {0.6914, 1}} {
		n := neurons{graded: true, frame: fuzzy.Logic{Norms: fuzzy.Product}, layers: []neuronLayer{{and: true, inputs: 2, size: 1, weights: []float32{0.2, 0.5}}}}
		row := datasets.Rows{N: 1, X: []float32{0.7, 0.4}, Y: []float32{1}}
		d := must(jobOn(device).newDescent(n.network(fuzzy.Product, 0), row, datasets.Rows{}, budget{batch: 1}, graph.Adam{Rate: constantRate(rate), Plain: true}))
		must(d.advance(1))
		near(t, "w", must(d.snapshot()).(neurons).layers[0].weights, want, 1e-6)
		d.close()
	}
}

func TestRadialActivationKnownAnswer(t *testing.T) {
	layer := randomLayers(rand.New(rand.NewPCG(1, 1)), []int{2, 1, 1}, true, true)[0]
	g := G.NewGraph()
	y := graph.Input(g, "y", []float32{0.532}, 1, 1)
	a := must(graph.Gaussian(y, graph.Input(g, "c", layer.centres), graph.Input(g, "s", layer.logWidths), []int{1}))
	// The target makes the gradient by the activation 1.
	slope := must(graph.Gradients(must(graph.SquaredError(a, graph.Input(g, "t", []float32{0.645295 - 1}, 1, 1), nil)), y))[0]
	program := must(graph.Compile(host, a, slope))
	near(t, "a and da/dy", slices.Concat(must(evaluate(program, a)), must(program.Read(slope))), []float32{0.645295, 1.207992}, 1e-5)
}

func TestSmallTruthTablesFromMostStarts(t *testing.T) {
	for name, problem := range map[string]struct {
		inputs, hidden int
		holds          func(x uint) bool
	}{
		"XOR":         {2, 4, func(x uint) bool { return bits.OnesCount(x) == 1 }},
		"multiplexer": {3, 6, func(x uint) bool { return x>>(1+x&1)&1 == 1 }},
		"parity":      {3, 8, func(x uint) bool { return bits.OnesCount(x)%2 == 1 }},
	} {
		rows := datasets.Rows{N: 1 << problem.inputs}
		for x := range uint(rows.N) {
			for d := range problem.inputs {
				rows.X = append(rows.X, float32(x>>d&1))
			}
			rows.Y = append(rows.Y, map[bool]float32{true: 1}[problem.holds(x)])
		}
		for _, norms := range logicFamilies {
			frame := fuzzy.Logic{Norms: norms, Complement: true, Labels: slices.Repeat([][]fuzzy.Label{truth(0, 1)}, problem.inputs)}
			r := &logicRecipe{job: newJob(t.Context(), new(datasets.Data), Options{Device: host}), frame: frame, rowsInRun: rows.N}
			random, solved := rand.New(rand.NewPCG(1, 2)), 0
			for range 50 {
				a := attempt{explained: allClasses, penalty: 1, frame: r.frame, layers: randomLayers(random, []int{2 * problem.inputs, problem.hidden, 1}, true, false)}
				a = must(r.train(a, run{phase: Fitting, rows: rows}, budget{steps: 1000, batch: rows.N, warmUp: 500}, 0.05))
				// This sum of squares bounds every error.
				if math.Sqrt(2*float64(rows.N)*must(r.measure(a.network(norms, 0), rows))) < 0.05 {
					solved++
				}
			}
			if solved < 45 {
				t.Errorf("%s with %s norms: %d of 50 solved", name, norms, solved)
			}
		}
	}
}

func TestHiddenFormulaIsRecoveredExactly(t *testing.T) {
	terms := func(texts []string) (sorted []string) {
		for _, text := range texts {
			literals := regexp.MustCompile(`(NOT )?x\d+`).FindAllString(text, -1)
			if slices.Sort(literals); literals != nil {
				sorted = append(sorted, strings.Join(literals, ", "))
			}
		}
		return slices.Sorted(slices.Values(sorted))
	}
	for seed := range uint64(3) {
		table, formula := datasets.BooleanFormula(1000, 20, seed)
		model := train(must(datasets.Prepare(table, datasets.Spec{})), logicOptions(CompositionOptions{Norms: &logicFamilies[seed]})).Model
		var rules []string
		for rule := range model.Rules() {
			rules = append(rules, rule.String())
		}
		if want := terms(strings.Split(formula, " OR ")); !slices.Equal(terms(rules), want) || !strings.Contains(rules[0], "THEN y is 1") {
			t.Errorf("the formula %s became %q", formula, rules)
		}
	}
}

func TestLogicNetworksOfEveryForm(t *testing.T) {
	data := prepare(400, disc)
	for name, options := range map[string]CompositionOptions{
		"min-max": {Norms: new(fuzzy.MinMax)}, "Łukasiewicz": {Norms: new(fuzzy.Lukasiewicz)},
		"OR first": {OrFirst: true}, "no complements": {NoComplements: true}, "radial": {Radial: true},
		"three layers": {Hidden: []int{8, 4}}, "four layers": {Hidden: []int{8, 6, 4}},
	} {
		if got := train(data, logicOptions(options)).Test.Model.Accuracy; got < 0.88 {
			t.Errorf("%s: the accuracy is %.3f", name, got)
		}
	}
}

func TestLogicRegressionAgreesAcrossDevices(t *testing.T) {
	data, options := prepare(100, saddle), Options{Kind: "logic", Terms: 2, Rules: 4, Epochs: 40}
	want := train(data, options).Test.Model.RMSE[0]
	options.Device = testdevice.Open(t)
	if got := train(data, options).Test.Model.RMSE[0]; !(math.Abs(got-want) < 0.05*want) {
		t.Errorf("the RMSE is %g, but %g on the CPU", got, want)
	}
}

func TestLogicRegression(t *testing.T) {
	if got := train(prepare(1000, saddle), Options{Kind: "logic"}).Test.Model.R2[0]; got < 0.9 {
		t.Errorf("R² is %.3f", got)
	}
}

// The bounds are the test accuracies of scikit-learn's decision tree with 32 leaves.
func TestLogicMatchesATree(t *testing.T) {
	folder := os.Getenv("FUZZYGRAD_DATA")
	if folder == "" {
		t.Skip("FUZZYGRAD_DATA does not name a folder of data sets")
	}
	for name, tree := range map[string]float64{"iris": 1, "magic": 0.8437, "german": 0.7133} {
		read := func(part string) *datasets.Table { return must(datasets.ReadFile(filepath.Join(folder, name+part))) }
		result := train(must(datasets.Prepare(read(".train.csv"), datasets.Spec{Test: read(".test.csv")})), Options{Kind: "logic"})
		if rules := result.Model.System().(*fuzzy.Logic).RuleCount(); result.Test.Model.Accuracy < tree || rules > 16 {
			t.Errorf("%s: the accuracy is %.4f with %d rules", name, result.Test.Model.Accuracy, rules)
		}
	}
}

func TestARareLongTermIsFound(t *testing.T) {
	table := generate(4000, 1, func(draw func() float64) []float64 {
		row := make([]float64, 13)
		for d := range 12 {
			row[d] = math.Floor(draw() + 1)
		}
		row[12] = slices.Min(row[:7])
		return row
	})
	model := train(must(datasets.Prepare(table, datasets.Spec{})), Options{Kind: "logic"}).Model
	if rules := slices.Collect(model.Rules()); rules[0].String() != "IF c0 AND c1 AND c2 AND c3 AND c4 AND c5 AND c6 THEN c12 is 1" || len(rules) != 2 {
		t.Errorf("the rules are %q", rules)
	}
}

func TestGradesAlikeAheadAndInEachStep(t *testing.T) {
	data, options := prepare(300, disc), Options{Kind: "logic", Rules: 3, Epochs: 1, Batch: 64}
	ahead := must(train(data, options).Model.Encode())
	options.Memory = 250_000 // enough for the rows and a batch, but not for the rows' grades
	if inSteps := train(data, options); len(inSteps.Notes) > 0 || !bytes.Equal(must(inSteps.Model.Encode()), ahead) {
		t.Errorf("the models differ, with the notes %q", inSteps.Notes)
	}
}
