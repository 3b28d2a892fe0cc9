package trainer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

// generate makes a table from a function of uniform numbers in [−1, 1).
func generate(rows int, seed uint64, row func(draw func() float64) []float64) *datasets.Table {
	random := rand.New(rand.NewPCG(seed, 9))
	var names []string
	var columns [][]float64
	for range rows {
		for c, value := range row(func() float64 { return 2*random.Float64() - 1 }) {
			if c == len(columns) {
				names, columns = append(names, fmt.Sprint("c", c)), append(columns, nil)
			}
			columns[c] = append(columns[c], value)
		}
	}
	return must(datasets.NewTable("generated", names, columns))
}

func prepare(rows int, row func(draw func() float64) []float64, targets ...string) *datasets.Data {
	return must(datasets.Prepare(generate(rows, 1, row), datasets.Spec{Targets: targets, Test: generate(200, 2, row)}))
}

func train(data *datasets.Data, options Options) *Result {
	return must(Train(context.Background(), data, options))
}

func saddle(draw func() float64) []float64 {
	a, b := draw(), draw()
	return []float64{a, b, a * b}
}

func disc(draw func() float64) []float64 {
	a, b := draw(), draw()
	return []float64{a, b, math.Floor(min(1, (a*a+b*b)/0.6))}
}

func TestEveryMethodLearnsWhatALineCannot(t *testing.T) {
	data := prepare(400, saddle)
	for _, method := range []Method{"", Adam, Hybrid, LevenbergMarquardt, MBGDRDA} {
		for _, options := range []Options{{Rules: 9}, {Terms: 3}, {Terms: 4, Constant: true}} {
			options.Method = method
			if result := train(data, options); result.Test.Model.R2[0] < 0.8 || result.Test.Line.R2[0] > 0.1 || method != MBGDRDA && result.Test.Model.R2[0] < 0.99 {
				t.Errorf("%s: R² is %.4f, and %.4f for a line", result.Summary, result.Test.Model.R2[0], result.Test.Line.R2[0])
			}
		}
	}
}

func TestClassification(t *testing.T) {
	data := prepare(600, disc)
	for _, options := range []Options{{}, {Terms: 3}, {Rules: 8, Method: MBGDRDA}, {Constant: true}} {
		if result := train(data, options); result.Test.Model.Accuracy < 0.9 || result.Test.Line.Accuracy > 0.7 {
			t.Errorf("%s: the accuracy is %.3f, and %.3f for a line", result.Summary, result.Test.Model.Accuracy, result.Test.Line.Accuracy)
		}
	}
}

func TestMackeyGlassBeatsANFIS(t *testing.T) {
	table, test := datasets.MackeyGlass()
	result := train(must(datasets.Prepare(table, datasets.Spec{Test: test})), Options{Terms: 2})
	if got := math.Sqrt(1 - result.Test.Model.R2[0]); !(got <= 0.007) || result.Model.System().(*fuzzy.Sugeno).Rules() != 16 {
		t.Errorf("%s: the RMSE is %.4f of the standard deviation", result.Summary, got)
	}
}

func TestAwkwardTables(t *testing.T) {
	for name, test := range map[string]struct {
		rows    int
		row     func(draw func() float64) []float64
		targets []string
		options Options
	}{
		"inputs near 1e4 and targets of unlike scale": {rows: 300, targets: []string{"c2", "c3"}, row: func(draw func() float64) []float64 {
			r := saddle(draw)
			return []float64{1e4 + r[0], 1.7e9 + r[1], 1e-6 * r[2], 1e8 * r[0] * r[0]}
		}},
		"batches that do not divide the rows": {rows: 301, row: saddle, options: Options{Batch: 100, Epochs: 200}},
		"a batch larger than the rows":        {rows: 100, row: saddle, options: Options{Batch: 5000}},
		"fewer rows than rules":               {rows: 9, row: func(draw func() float64) []float64 { x := draw(); return []float64{x, 3 * x} }},
		"equal and constant columns": {rows: 300, row: func(draw func() float64) []float64 {
			r := saddle(draw)
			return []float64{r[0], r[0], 7, r[1], r[2]}
		}},
		"equal columns on a grid": {rows: 300, options: Options{Terms: 3}, row: func(draw func() float64) []float64 {
			r := saddle(draw)
			return []float64{r[0], r[0], r[1], r[2]}
		}},
		"one input": {rows: 300, row: func(draw func() float64) []float64 { x := draw(); return []float64{x, math.Sin(4 * x)} }},
		"1,000 inputs": {rows: 150, options: Options{Epochs: 20}, row: func(draw func() float64) []float64 {
			hidden, row := draw(), make([]float64, 1001)
			for d := range row {
				row[d] = hidden + draw()
			}
			row[1000] = hidden
			return row
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if result := train(prepare(test.rows, test.row, test.targets...), test.options); !(slices.Min(result.Test.Model.R2) > 0.97) {
				t.Errorf("R² is %.4f", result.Test.Model.R2)
			}
		})
	}
}

func TestDeviceGivesOneFileForOneSeed(t *testing.T) {
	device := testdevice.Open(t)
	for _, test := range []struct {
		data    *datasets.Data
		options Options
	}{
		{prepare(100, saddle), Options{Rules: 4, Epochs: 30}},
		{prepare(100, saddle), Options{Terms: 2, Epochs: 3}},
		{prepare(100, saddle), Options{Rules: 3, Epochs: 3, Method: Hybrid}},
		{prepare(100, saddle), Options{Rules: 4, Epochs: 10, Method: MBGDRDA, EvenUse: 1}},
	} {
		onCPU := train(test.data, test.options)
		test.options.Device = device
		first := train(test.data, test.options)
		if again := train(test.data, test.options); !bytes.Equal(must(first.Model.Encode()), must(again.Model.Encode())) {
			t.Errorf("%s: two runs gave different files", first.Summary)
		}
		if got, want := first.Test.Model.RMSE[0], onCPU.Test.Model.RMSE[0]; !(math.Abs(got-want) < 0.02*want) {
			t.Errorf("%s: the RMSE is %g, but %g on the CPU", first.Summary, got, want)
		}
	}
}

func TestFileDependsOnTheSeedAndNotTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	data := must(datasets.Prepare(datasets.Friedman(3000, 30, 1), datasets.Spec{}))
	file := func(cores int, seed uint64) []byte {
		runtime.GOMAXPROCS(cores)
		return must(train(data, Options{Epochs: 10, Seed: seed}).Model.Encode())
	}
	if one := file(1, 0); !bytes.Equal(one, file(5, 0)) || bytes.Equal(one, file(1, 1)) {
		t.Error("the file depends on the cores, or not on the seed")
	}
}

func TestEarlyStoppingKeepsTheBestStep(t *testing.T) {
	noise := func(draw func() float64) []float64 { return []float64{draw(), draw(), draw(), draw()} }
	data := must(datasets.Prepare(generate(100, 1, noise), datasets.Spec{Valid: generate(300, 2, noise)}))
	var checks []Progress
	result := train(data, Options{Method: Adam, Ridge: 1e-4, Progress: func(p Progress) { checks = append(checks, p) }})
	last := checks[len(checks)-1]
	if last.Step == last.Steps || last.Phase != Fitting {
		t.Errorf("training on noise ended at %+v", last)
	}
	scaled := result.Validation.Model.RMSE[0] / data.Schema.Outputs[0].Scale
	kept := scaled * scaled / 2
	for _, check := range checks {
		if kept > check.Validation*1.0001 {
			t.Fatalf("the model's validation loss is %g, but step %d had %g", kept, check.Step, check.Validation)
		}
	}
}

func TestRowsOfNoWeightHaveNoSay(t *testing.T) {
	data := must(datasets.Prepare(generate(600, 1, func(draw func() float64) []float64 {
		if r := saddle(draw); draw() > 0 {
			return append([]float64{1}, r...)
		}
		return []float64{0, draw(), draw(), 1}
	}), datasets.Spec{Weight: "c0"}))
	for _, options := range []Options{{}, {Terms: 2}} {
		y := []float64{0}
		must(train(data, options).Model.Predict([]float64{0.5, -0.5}, y))
		if math.Abs(y[0]+0.25) > 0.05 {
			t.Errorf("0.5 × -0.5 is %g", y[0])
		}
	}
}

func TestEvenUseSpreadsTheRows(t *testing.T) {
	data := must(datasets.Prepare(generate(400, 1, func(draw func() float64) []float64 {
		x := math.Exp(3 * draw())
		return []float64{x, math.Log(x)}
	}), datasets.Spec{}))
	busiest := func(weight float64) float64 {
		model, shares := train(data, Options{Rules: 4, Method: Adam, EvenUse: weight}).Model, make([]float64, 4)
		input := data.Schema.Inputs[0]
		for _, x := range data.Rows.X {
			for _, step := range must(model.Explain([]float64{input.Mean + input.Scale*float64(x)}, 4)).Steps {
				shares[step.Rule.Number-1] += step.Share / float64(data.Rows.N)
			}
		}
		return slices.Max(shares)
	}
	if free, even := busiest(0), busiest(10); even > 0.3 || free < 0.35 {
		t.Errorf("the busiest of four rules carries %.2f with the penalty, and %.2f without", even, free)
	}
}

func TestRefusals(t *testing.T) {
	wide := func(inputs int) *datasets.Data {
		return must(datasets.Prepare(datasets.Friedman(50, inputs, 1), datasets.Spec{}))
	}
	for want, test := range map[string]struct {
		data    *datasets.Data
		options Options
	}{
		"makes 16777216 rules with 218103808 coefficients, which is too many: use clustered rules instead, such as --rules": {wide(12), Options{Terms: 4}},
		"makes over 10^15 rules": {wide(1000), Options{Terms: 9}},
		"is for regression":      {prepare(50, disc), Options{Method: Hybrid}},
		"its limit is 4000":      {wide(7), Options{Terms: 3, Method: Hybrid}},
		"give one of them":       {wide(5), Options{Terms: 2, Rules: 2}},
		"is not a method":        {wide(5), Options{Method: "sgd"}},
		"is not a kind":          {wide(5), Options{Kind: "tree"}},
		"--ridge must be":        {wide(5), Options{Ridge: math.NaN()}},
		"no rows":                {new(datasets.Data), Options{}},
	} {
		if _, err := Train(context.Background(), test.data, test.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if _, err := Train(ctx, prepare(100, saddle), Options{Progress: func(Progress) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}

func TestAFarValidationRowDoesNotSteer(t *testing.T) {
	rows := 0
	valid := generate(200, 3, func(draw func() float64) []float64 {
		if rows++; rows == 7 {
			return []float64{1e20, 0.5, 0}
		}
		return saddle(draw)
	})
	data := must(datasets.Prepare(generate(400, 1, saddle), datasets.Spec{Valid: valid, Test: generate(200, 2, saddle)}))
	result, notes := train(data, Options{}), strings.Join(data.Notes, "\n")
	if result.Test.Model.R2[0] < 0.99 || !strings.Contains(notes, `"c0" lies outside -2 to 2 in 1 row`) {
		t.Errorf("R² is %.4f after %d steps, with the notes %q", result.Test.Model.R2[0], result.Steps, notes)
	}
}
