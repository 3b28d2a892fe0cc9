package trainer

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

// One step of backpropagation, worked out in float64, on a 2-3-3-2 network without biases.
func TestDevicePlainDescentTakesTheTextbookStep(t *testing.T) {
	start := fuzzy.Perceptron{
		{Weights: []float64{.5, .4, .1, .2, .6, .2}, Biases: make([]float64, 3)},
		{Weights: []float64{.1, .55, .35, .2, .45, .35, .25, .15, .6}, Biases: make([]float64, 3)},
		{Weights: []float64{.3, .35, .35, .25, .45, .3}, Biases: make([]float64, 2)},
	}
	row, j := datasets.Rows{N: 1, X: []float32{.05, .02}, Y: []float32{1, 0}}, jobOn(testdevice.Open(t))
	for kind, want := range map[Loss][]float32{SquaredError: {.672043, .623707}, CrossEntropy: {.691604, .582627}} {
		n := perceptronNetwork(start, kind, 0, nil)
		n.parameters = slices.DeleteFunc(n.parameters, func(p graph.Parameter) bool { return p.Node.Dims() == 1 })
		d := must(j.newDescent(n, row, row, budget{batch: 1}, graph.Adam{Rate: constantRate(0.3), Plain: true}))
		before := must(d.validate())
		must(d.advance(1))
		after, weights := must(d.validate()), must(d.step.Averages())
		d.close()

		trained, y := slices.Clone(start), make([]float64, 2)
		for i := range trained {
			trained[i].Weights = widen(weights[i])
		}
		trained.Apply(widen(row.X), y)
		if near(t, string(kind), narrow(y), want, 2e-6); kind == SquaredError {
			near(t, "the losses", narrow([]float64{before, after}), []float32{.257783, .248283}, 2e-6)
			near(t, "layer 3", weights[2], []float32{.312664, .324868, .364282, .221656, .464656, .270915}, 2e-6)
			near(t, "layer 2", weights[1][:3], []float32{.098908, .549621, .349631}, 2e-6)
			near(t, "layer 1", weights[0][:3], []float32{.499989, .399987, .099986}, 2e-6)
		}
	}
}

func regions(o PerceptronOptions, seed uint64) (*datasets.Data, Options) {
	options := Options{Kind: "membership", PerceptronOptions: o, Seed: seed,
		Hidden: []int{3, 3}}
	table, test := datasets.Regions()
	return must(Prepare(table, datasets.Spec{Targets: []string{"region*"}, Test: test, Seed: seed}, options)), options
}

// errorsOf returns the largest error of a membership network's grades, and half their squares for each row.
func errorsOf(result *Result, rows datasets.Rows) (worst, mean float64) {
	for r := range rows.N {
		row, grades := rows.Slice(r, r+1), make([]float64, len(rows.Y)/rows.N)
		result.Model.System().Infer(widen(row.X), grades)
		for k, grade := range grades {
			miss := math.Abs(grade - float64(row.Y[k]))
			worst, mean = max(worst, miss), mean+miss*miss/2/float64(rows.N)
		}
	}
	return worst, mean
}

func TestRegionsAreGradedWithinFiveHundredths(t *testing.T) {
	for seed := range uint64(10) {
		data, options := regions(PerceptronOptions{}, seed)
		if worst, _ := errorsOf(train(data, options), data.Test); !(worst < 0.05) {
			t.Errorf("seed %d: a test grade is out by %.3f", seed, worst)
		}
	}
}

func TestTrainingEndsAtTheErrorLimit(t *testing.T) {
	for _, plain := range []bool{true, false} {
		var steps []int
		for _, limit := range []float64{0.01, 0.002} {
			data, options := regions(PerceptronOptions{Plain: plain, ErrorLimit: limit}, 0)
			result := train(data, options)
			if _, reached := errorsOf(result, data.Rows); reached > limit || reached < limit/2 || !strings.Contains(result.Findings[0], "within the limit") {
				t.Errorf("%s: the error is %g for the limit %g: %q", result.Summary, reached, limit, result.Findings)
			}
			steps = append(steps, result.Steps)
		}
		if steps[0] >= steps[1] {
			t.Errorf("the limits took %v steps", steps)
		}
	}
}

func TestAnUntrainedNetworkIsCalledSo(t *testing.T) {
	table := generate(200, 1, func(draw func() float64) []float64 { x := draw(); return []float64{x, 0.5 + 0.1*x} })
	result := trainOn(table, Options{Kind: "membership", Plain: true, Rate: 1e4})
	if result.Steps != 0 || !strings.Contains(strings.Join(result.Findings, " "), "untrained") {
		t.Errorf("after %d steps the findings are %q", result.Steps, result.Findings)
	}
}

func TestMembershipLearnsOverlappingSetsFromGrades(t *testing.T) {
	row := func(draw func() float64) []float64 {
		x := 50 + 20*draw()
		return []float64{x, fuzzy.Gaussian{Centre: 45, Width: 6}.Grade(x), fuzzy.Sigmoid{Slope: 0.3, Centre: 45}.Grade(x)}
	}
	options := Options{Kind: "membership"}
	data := must(Prepare(generate(500, 1, row), datasets.Spec{Targets: []string{"c1", "c2"}, Test: generate(200, 2, row)}, options))
	result := train(data, options)
	if worst := slices.Max(result.Test.Model.RMSE); !(worst < 0.03) {
		t.Errorf("the RMSE of a grade is %.3f", worst)
	}
	if !bytes.Equal(must(result.Model.Encode()), must(train(data, options).Model.Encode())) {
		t.Error("one seed gave two models")
	}
}

func TestMembershipIsWithinAPointOfAnMLP(t *testing.T) {
	folder := os.Getenv("FUZZYGRAD_DATA")
	if folder == "" {
		t.Skip("FUZZYGRAD_DATA does not name a folder of data sets")
	}
	// The median test accuracy of scikit-learn's network with two hidden layers of 64.
	for name, mlp := range map[string]float64{"magic": 0.8752, "digits": 0.9666} {
		table, test := must(datasets.ReadFile(filepath.Join(folder, name+".train.csv"))), must(datasets.ReadFile(filepath.Join(folder, name+".test.csv")))
		var accuracies []float64
		for seed := range uint64(3) {
			options := Options{Kind: "membership", Seed: seed}
			data := must(Prepare(table, datasets.Spec{Task: datasets.Classify, Test: test, Seed: seed}, options))
			accuracies = append(accuracies, train(data, options).Test.Model.Accuracy)
		}
		if slices.Sort(accuracies); accuracies[1] < mlp-0.01 {
			t.Errorf("%s: the accuracies are %.4f, and an MLP's is %.4f", name, accuracies, mlp)
		}
	}
}
