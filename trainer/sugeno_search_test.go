package trainer

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func sugenoRules(r *Result) int { return r.Model.System().(*fuzzy.Sugeno).Rules() }

func noisyLine(draw func() float64) []float64 {
	x := draw()
	return []float64{x, x + draw()/2}
}

func TestSearchKeepsTheFewestRulesThatDoTheJob(t *testing.T) {
	if line := train(prepare(300, noisyLine), Options{}); sugenoRules(line) > 4 {
		t.Errorf("a line got %s", line.Summary)
	}
	if exact := train(prepare(200, saddle), Options{}); sugenoRules(exact) >= defaultRules || exact.Test.Model.R2[0] < 0.99999 {
		t.Errorf("a product got %s, and an R² of %g", exact.Summary, exact.Test.Model.R2[0])
	}
	eggBox := func(draw func() float64) []float64 {
		a, b := draw(), draw()
		return []float64{a, b, math.Sin(14*a)*math.Sin(14*b) + draw()/10}
	}
	if hard := train(prepare(3000, eggBox), Options{}); sugenoRules(hard) < 64 || hard.Test.Model.R2[0] < 0.9 {
		t.Errorf("an egg box got %s, and an R² of %g", hard.Summary, hard.Test.Model.R2[0])
	}
}

func TestOptionsBindTheSearch(t *testing.T) {
	data := prepare(60, noisyLine)
	for _, test := range []struct {
		options  Options
		rules    int
		searches bool
	}{
		{Options{Rules: 7}, 7, true},
		{Options{Epochs: 5}, 32, false},
		{Options{Batch: 16}, 32, false},
		{Options{Method: Adam}, 32, false},
		{Options{Terms: 3}, 3, false},
	} {
		searched := false
		test.options.Progress = func(p Progress) { searched = searched || p.Phase == Searching }
		if result := train(data, test.options); sugenoRules(result) != test.rules || searched != test.searches {
			t.Errorf("%+v: %s, and a search is %v", test.options, result.Summary, searched)
		}
	}
}

func TestFocusSeesPastIdleInputs(t *testing.T) {
	data := prepare(300, func(draw func() float64) []float64 {
		row := make([]float64, 21)
		for d := range row {
			row[d] = draw()
		}
		row[20] = math.Sin(3*row[0]) + row[1]
		return row
	})
	plain, searched := train(data, Options{Rules: 8, Method: Adam}), train(data, Options{Rules: 8})
	if got, before := searched.Test.Model.RMSE[0], plain.Test.Model.RMSE[0]; !(got < before/2) {
		t.Errorf("the RMSE is %g, and %g without a search", got, before)
	}
}

func TestUndoingAFocusKeepsTheOutputs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) (values []float32) {
		for range n {
			values = append(values, float32(random.NormFloat64()))
		}
		return values
	}
	f, rows := &focus{[]float32{0.01, 1, 3}}, datasets.Rows{N: 1, X: draw(3), Y: draw(2)}
	for order := range 2 {
		rules := tables{inputs: 3, rules: 5, outputs: 2, order: order, centres: draw(15), logWidths: draw(15)}
		rules.conclusions, rules.shared = draw(2*rules.unknowns()), draw(2*rules.coefficients())
		infer := func(t tables, x []float32) []float32 {
			y := make([]float64, 2)
			t.system().(*fuzzy.Sugeno).Infer([]float64{float64(x[0]), float64(x[1]), float64(x[2])}, y)
			return narrow(y)
		}
		near(t, "the outputs", infer(f.undo(rules), rows.X), infer(rules, f.of(rows).X), 1e-5)
	}
}

func TestJudgingFolds(t *testing.T) {
	run := func(first float64, losses ...float64) *descender {
		c := &course{FirstLoss: first}
		for i, loss := range losses {
			c.Curve = append(c.Curve, fuzzy.CurvePoint{Step: 10 * (i + 1), Validation: loss})
		}
		return &descender{course: c}
	}
	runs := []*descender{run(100, 64, 81), run(2, 1, 0.25, 4)}
	got := []standing{judge(runs, false), judge(runs, true), judge([]*descender{run(1, 2, math.NaN())}, false)}
	if !slices.EqualFunc(got, []standing{{loss: 32.5, step: 10}, {loss: 42.5, step: 30}, {loss: 1}}, func(a, b standing) bool { return a.step == b.step && math.Abs(a.loss-b.loss) < 1e-9 }) {
		t.Errorf("got %v", got)
	}
	if doubt := got[1].doubt(got[0]); math.Abs(doubt-7/32.5) > 1e-6 { // the differences are 17 and 3
		t.Errorf("the doubt is %g", doubt)
	}
}

func TestCopiesOfRowsDoNotRewardLearningByHeart(t *testing.T) {
	thrice := func(row func(draw func() float64) []float64) fold {
		var last []float64
		rows := 0
		data := must(datasets.Prepare(generate(360, 1, func(draw func() float64) []float64 {
			if rows++; rows%3 == 1 {
				last = row(draw)
			}
			return last
		}), datasets.Spec{Split: datasets.SplitRandom}))
		return fold{data.Rows.Slice(0, data.Train), data.Valid}
	}
	f := thrice(noisyLine).withoutCopies()
	if f.rows.N < 200 || slices.ContainsFunc(f.valid.X, func(x float32) bool { return slices.Contains(f.rows.X, x) }) {
		t.Errorf("%d rows train, and some validate too", f.rows.N)
	}
	levels := thrice(func(draw func() float64) []float64 {
		hour := math.Floor(12 * draw())
		return []float64{hour, math.Mod(hour*hour, 7)}
	})
	if kept := levels.withoutCopies().rows.N; kept != levels.rows.N {
		t.Errorf("of a table of levels, %d rows in %d train", kept, levels.rows.N)
	}
}

func TestSearchOnAConstantTarget(t *testing.T) {
	result := train(prepare(40, func(draw func() float64) []float64 { return []float64{draw(), draw(), 7} }), Options{})
	if sugenoRules(result) != fewestRules || result.Test.Model.RMSE[0] > 1e-6 {
		t.Errorf("%s has an RMSE of %g", result.Summary, result.Test.Model.RMSE[0])
	}
}

func TestAStoppedSearchGivesItsBestModel(t *testing.T) {
	job := trial{data: prepare(100, saddle)}
	_, err := stopAfter(2, job)
	stopped := new(Stopped)
	if !errors.Is(err, context.Canceled) || !errors.As(err, &stopped) {
		t.Fatalf("got the error %v", err)
	}
	if r2 := stopped.Partial.ScoreScaled(job.data.Test.X, job.data.Test.Y, nil).R2[0]; r2 < 0.99 {
		t.Errorf("the partial model's R² is %g", r2)
	}
}

func TestSearchWhileStreaming(t *testing.T) {
	options := Options{Rules: 4, Memory: 150_000}
	row := func(draw func() float64) []float64 {
		x := draw()
		return []float64{x, draw(), draw(), draw(), math.Sin(5 * x)}
	}
	data := must(Prepare(generate(4000, 1, row), datasets.Spec{Test: generate(200, 2, row)}, options))
	defer data.Close()
	if result := train(data, options); data.Spool == nil || len(result.Findings) != 1 || result.Test.Model.R2[0] < 0.999 {
		t.Errorf("R² is %g, with the findings %q and the notes %q", result.Test.Model.R2[0], result.Findings, result.Notes)
	}
}
