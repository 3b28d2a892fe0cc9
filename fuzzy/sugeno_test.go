package fuzzy

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Errorf(format string, args ...any)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// wantNear allows for known answers that are rounded to six places.
func wantNear(t failer, what string, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 2e-6 }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantError(t failer, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// unscaled gives a system columns whose raw values are its features.
func unscaled(s *Sugeno, classes ...string) *Model {
	var schema Schema
	for d := range s.Sets {
		schema.Inputs = append(schema.Inputs, Column{Name: fmt.Sprint("x", d), Scale: 1})
	}
	for k := range s.Outputs {
		schema.Outputs = append(schema.Outputs, Column{Name: fmt.Sprint("y", k), Scale: 1})
	}
	if classes != nil {
		schema.Outputs = []Column{{Name: "class", Categories: classes}}
	}
	return must(New(schema, s))
}

// randomModel has numeric inputs of unlike scale, up to a timestamp's, and then one text input.
func randomModel(seed uint64, numbers, sets, order int, grid, classify bool) *Model {
	random := rand.New(rand.NewPCG(seed, 0))
	schema := Schema{Outputs: []Column{{Name: "power", Mean: 450, Scale: 17, Fill: 450}, {Name: "leak", Mean: 2e-6, Scale: 1e-6}}}
	if classify {
		schema.Outputs = []Column{{Name: "state", Categories: []string{"off", "on", "stuck"}, Fill: 1}}
	}
	for i := range numbers {
		mean, scale := []float64{20, 1.7e9, -0.003}[i%3], []float64{7, 3600, 0.001}[i%3]
		schema.Inputs = append(schema.Inputs, Column{Name: fmt.Sprint("x", i), Mean: mean, Scale: scale, Min: mean - 2*scale, Max: mean + 2*scale, Fill: mean + scale/2})
	}
	schema.Inputs = append(schema.Inputs, Column{Name: "fuel", Categories: []string{"gas", "oil"}, Fill: 1})
	s := &Sugeno{Sets: make([][]Gaussian, schema.Features()), Grid: grid, Averaged: seed%2 == 0, Order: order, Outputs: schema.Width()}
	for d := range s.Sets {
		count := sets
		if grid {
			count = 1 + random.IntN(sets)
		}
		for range count {
			s.Sets[d] = append(s.Sets[d], Gaussian{random.NormFloat64(), 0.7 + random.Float64()})
		}
	}
	for range s.Rules() * s.Outputs * (order*len(s.Sets) + 1) {
		s.Conclusions = append(s.Conclusions, random.NormFloat64())
	}
	return must(New(schema, s))
}

func typicalRow(m *Model, random *rand.Rand) []float64 {
	var row []float64
	for _, input := range m.Schema().Inputs {
		if input.IsText() {
			row = append(row, float64(random.IntN(2)))
		} else {
			row = append(row, input.decode(2*random.Float64()-1))
		}
	}
	return row
}

func drawModel(t *rapid.T) (*Model, []float64) {
	seed, grid := rapid.Uint64().Draw(t, "seed"), rapid.Bool().Draw(t, "grid")
	mostSets := 150 // several blocks of rules
	if grid {
		mostSets = 5
	}
	m := randomModel(seed, rapid.IntRange(0, 3).Draw(t, "numbers"), rapid.IntRange(1, mostSets).Draw(t, "sets"),
		rapid.IntRange(0, 1).Draw(t, "order"), grid, rapid.Bool().Draw(t, "classify"))
	return m, typicalRow(m, rand.New(rand.NewPCG(seed, 1)))
}

func shares(e *Explanation) []float64 {
	all := make([]float64, len(e.Steps))
	for _, step := range e.Steps {
		all[step.Rule.Number-1] = step.Share
	}
	return all
}

func TestKnownAnswerOfOrderZero(t *testing.T) {
	m := unscaled(&Sugeno{Sets: [][]Gaussian{{{0, 1}, {2, 1}}}, Outputs: 1, Conclusions: []float64{1, 3}})
	e := must(m.Explain([]float64{0.5}, 2))
	wantNear(t, "output", e.Prediction, 1.537883)
	wantNear(t, "firings", []float64{e.Steps[0].Firing, e.Steps[1].Firing}, 0.882497, 0.324652)
	wantNear(t, "shares", shares(e), 0.731059, 0.268941)
	wantNear(t, "contributions", slices.Concat(e.Steps[0].Contribution, e.Steps[1].Contribution), 0.731059, 0.806824)
}

func TestKnownAnswerOfOrderOne(t *testing.T) {
	s := Sugeno{
		Sets: [][]Gaussian{{{0, 1}, {1, 0.5}}, {{0, 1}, {2, 2}}}, Order: 1, Outputs: 2,
		Conclusions: []float64{1, 2, 0, 0, -1, 1, -1, 0.5, 1, 2, 1, 0},
	}
	e := must(unscaled(&s, "a", "b").Explain([]float64{0.25, 1}, 2))
	wantNear(t, "log firings", []float64{math.Log(e.Steps[0].Firing), math.Log(e.Steps[1].Firing)}, -0.53125, -1.25)
	wantNear(t, "conclusions", slices.Concat(e.Steps[0].Conclusion, e.Steps[1].Conclusion), 2.25, 0, 1.25, 1.5)
	wantNear(t, "shares", shares(e), 0.672332, 0.327668)
	wantNear(t, "scores", e.Totals, 1.922332, 0.491502)
	wantNear(t, "probabilities", e.Prediction, 0.807030, 0.192970)
	if weakest := e.Steps[0].Weakest.Input + e.Steps[1].Weakest.Input; weakest != "x1x0" {
		t.Errorf("the weakest conditions are on %s", weakest)
	}
	s.Averaged = true
	e = must(unscaled(&s, "a", "b").Explain([]float64{0.25, 1}, 2))
	wantNear(t, "averaged shares", shares(e), 0.588889, 0.411111)
	wantNear(t, "averaged scores", e.Totals, 1.838889, 0.616666)
}

func TestKnownAnswerOfAThousandInputs(t *testing.T) {
	s := Sugeno{Sets: slices.Repeat([][]Gaussian{{{1, 1}, {1.1, 1}}}, 1000), Outputs: 2, Conclusions: []float64{1, 0, 0, 1}}
	firings := make([]float64, 2)
	s.Infer(make([]float64, 1000), firings)
	wantNear(t, "product", firings, 1, 0)
	s.Averaged = true
	s.Infer(make([]float64, 1000), firings)
	wantNear(t, "averaged", firings, 0.526226, 0.473774)
}

func TestGridCountsTheLastFeatureFastest(t *testing.T) {
	s := Sugeno{Sets: [][]Gaussian{{{0, 0.01}, {1, 0.01}}, {{0, 1}}, {{0, 0.01}, {1, 0.01}, {2, 0.01}}}, Grid: true, Outputs: 1, Conclusions: []float64{0, 1, 2, 3, 4, 5}}
	output := make([]float64, 1)
	for r := range s.Rules() {
		s.Infer([]float64{float64(r / 3), 0, float64(r % 3)}, output)
		wantNear(t, "rule", output, float64(r))
	}
}

func TestFarRows(t *testing.T) {
	near := unscaled(&Sugeno{Sets: [][]Gaussian{{{0, 1}, {-9, 1}}}, Outputs: 1, Conclusions: []float64{7, 1}})
	for x, want := range map[float64]Status{2.99: InRange, 3.01: OutOfRange, 1e6: OutOfRange} {
		output := make([]float64, 1)
		if status := must(near.Predict([]float64{x}, output)); status != want {
			t.Errorf("at %v the status is %v", x, status)
		}
		wantNear(t, "output", output, 7)
	}
	wide := randomModel(2, 100, 4, 1, false, false)
	row, prediction := typicalRow(wide, rand.New(rand.NewPCG(1, 1))), make([]float64, 2)
	with := func(i int, value float64) (Status, error) {
		changed := slices.Clone(row)
		changed[i] = value
		return wide.Predict(changed, prediction)
	}
	// x0 was trained on 6 to 34, with a standard deviation of 7.
	got := []Status{must(with(0, 54)), must(with(0, math.NaN())), must(with(0, 56)), must(with(0, -1e100)), must(with(100, Unseen))}
	if !slices.Equal(got, []Status{InRange, InRange, OutOfRange, OutOfRange, OutOfRange}) {
		t.Errorf("the statuses are %v", got)
	}
	for _, absurd := range []float64{1e300, math.Inf(-1)} {
		_, err := with(3, absurd)
		wantError(t, err, `input "x3"`)
	}
}

func TestBatchEqualsRowsFromManyGoroutines(t *testing.T) {
	m, random := randomModel(1, 3, 5, 1, false, true), rand.New(rand.NewPCG(1, 1))
	var rows []float64
	for range 1001 {
		rows = append(rows, typicalRow(m, random)...)
	}
	predictions, statuses, err := m.PredictBatch(rows)
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for r := range statuses {
		group.Go(func() {
			want := make([]float64, 3)
			if status := must(m.Predict(rows[4*r:][:4], want)); status != statuses[r] || !slices.Equal(predictions[3*r:][:3], want) {
				t.Errorf("row %d differs", r)
			}
		})
	}
	group.Wait()

	rows[4*900], rows[4*300] = 1e300, 1e300
	_, _, err = m.PredictBatch(rows)
	if failure := new(RowError); !errors.As(err, &failure) || failure.Row != 300 {
		t.Errorf("got %v, want the failure of row 300", err)
	}
	_, _, err = m.PredictBatch(rows[1:])
	wantError(t, err, "whole rows")
	_, err = m.Predict(rows[:3], make([]float64, 3))
	wantError(t, err, "takes 4 inputs")
}

func TestPredictDoesNotAllocate(t *testing.T) {
	for _, m := range []*Model{randomModel(1, 300, 70, 1, false, true), randomModel(1, 3, 4, 0, true, false)} {
		row, prediction := typicalRow(m, rand.New(rand.NewPCG(1, 1))), make([]float64, m.Schema().Width())
		if n := testing.AllocsPerRun(100, func() { must(m.Predict(row, prediction)) }); n != 0 {
			t.Errorf("%v allocations for a row", n)
		}
	}
}

func TestAModelGivesWhatTheFormulaDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, row := drawModel(t)
		features, far := make([]float64, m.Schema().Features()), rapid.SampledFrom([]float64{1, 4, 30}).Draw(t, "far")
		m.Schema().EncodeInputs(row, features)
		features[0] *= far
		got, want := make([]float64, m.Schema().Width()), make([]float64, m.Schema().Width())
		sameStatus := m.predictor.system.Infer(features, got) == m.system.Infer(features, want)
		if !sameStatus || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12*far }) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
