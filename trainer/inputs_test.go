package trainer

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// waves has y = sin(5x), but every so many rows take another x and y.
func waves(every int, change func(x, y float64) (float64, float64)) *datasets.Table {
	rows := 0
	return generate(600, 1, func(draw func() float64) []float64 {
		x := draw()
		y := math.Sin(5 * x)
		if rows++; rows%every == 0 {
			x, y = change(x, y)
		}
		return []float64{x, y}
	})
}

func TestFarInputsDoNoHarmAndAreLearnt(t *testing.T) {
	for name, c := range map[string]struct {
		every  int
		change func(x, y float64) (float64, float64)
		x, y   float64
	}{
		"a code":          {50, func(_, y float64) (float64, float64) { return -9999, y }, 0, 0},
		"a typo":          {400, func(x, y float64) (float64, float64) { return 1e4 * x, y }, 0, 0},
		"a top code":      {50, func(_, _ float64) (float64, float64) { return 99999, 3 }, 99999, 3},
		"floods":          {60, func(x, _ float64) (float64, float64) { return 200 + 100*x, 4 + 2*x }, 250, 5},
		"telling absence": {10, func(_, _ float64) (float64, float64) { return math.NaN(), 3 }, math.NaN(), 3},
	} {
		model := trainOn(waves(c.every, c.change), Options{Rules: 16}).Model
		squares := 0.0
		for x := -0.99; x < 1; x += 0.02 {
			squares += math.Pow(predictAt(model, x)-math.Sin(5*x), 2) / 100
		}
		// The variance of the wave is about a half, so this asks for an R² of 0.99.
		if got := predictAt(model, c.x); squares > 0.005 || math.Abs(got-c.y) > 0.25 {
			t.Errorf("%s: the mean squared error is %g, and %g gives %g, want %g", name, squares, c.x, got, c.y)
		}
	}
}

func TestEveryKindLearnsARareFraud(t *testing.T) {
	rows := 0
	frauds := generate(1000, 1, func(draw func() float64) []float64 {
		if rows++; rows%100 == 0 {
			return []float64{9500 + 400*draw(), 1}
		}
		return []float64{50 + 45*draw(), 0}
	})
	kinds := map[string]Options{"sugeno": {Rules: 2}, "logic": {}, "membership": {}, "nnflc": {}, "fam": {}}
	for kind, options := range kinds {
		options.Kind = kind
		model, prediction := trainOn(frauds, options).Model, make([]float64, 2)
		for amount, want := range map[float64]string{10: "0", 50: "0", 95: "0", 9500: "1", 20000: "1"} {
			must(model.Predict([]float64{amount}, prediction))
			if got := model.Schema().Class(prediction); got != want {
				t.Errorf("%s: an amount of %g has the class %q", kind, amount, got)
			}
		}
		text := fmt.Sprint(must(model.Explain([]float64{9500}, 1)))
		if !strings.Contains(text, `the condition "over `) {
			t.Errorf("%s explains:\n%s", kind, text)
		}
	}
}

func TestIndicatorsCarryOverToAnotherModel(t *testing.T) {
	table := waves(10, func(_, _ float64) (float64, float64) { return -9999, 3 })
	for _, kind := range []string{"sugeno", "fam"} {
		first := Options{Kind: kind}
		if kind == "sugeno" {
			first.Rules = 8
		}
		next := Options{Kind: "sugeno",
			From: trainOn(table, first).Model}
		if got := predictAt(trainOn(table, next).Model, -9999); math.Abs(got-3) > 0.1 {
			t.Errorf("from %s, the code gives %g, want 3", kind, got)
		}
	}
}
