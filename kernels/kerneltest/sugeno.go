package kerneltest

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// NewSugenoCase returns a random case.
func (b *Bench) NewSugenoCase(s SugenoShape, kind kernels.LossKind, weighted bool) SugenoCase {
	c := SugenoCase{SugenoShape: s, Averaged: s.Inputs > 4, Goal: b.newGoal(kind, s.Rows, s.Outputs, weighted)}
	c.X, c.Centres, c.LogWidths = b.Normal(s.Rows*s.Inputs, 0, 1), b.Normal(s.Inputs*s.Rules, 0, 1), b.Normal(s.Inputs*s.Rules, 0, 0.3)
	c.Conclusions = b.Normal(c.coefficients()*s.Outputs*s.Rules, 0, 1)
	c.Step = kernels.Step{Seed: 11, Number: 7, Pass: 3, Offset: uint32(s.Rows * 2 / 3)}
	return c
}

func (b *Bench) sugenoJob(c SugenoCase) kernels.SugenoJob {
	return kernels.SugenoJob{
		X: b.Matrix(c.X, c.Inputs), Objective: b.objective(c.Goal), Batch: c.Batch, DropRule: c.DropRule,
		Rules: kernels.SugenoRules{
			Inputs: c.Inputs, Rules: c.Rules, Outputs: c.Outputs, Order: c.Order, Sharpness: float32(c.sharpness()),
			Centres: b.Input(c.Centres), LogWidths: b.Input(c.LogWidths), Conclusions: b.Input(c.Conclusions),
		},
	}
}

// CheckSugeno checks a case's outputs and gradients: as a trainer wants them, then the rest.
func (b *Bench) CheckSugeno(c SugenoCase) {
	b.Helper()
	b.checkSugeno(c, c.outputs(), c.gradients())
}

func (b *Bench) checkSugeno(c SugenoCase, wantY []float64, want sugenoGradients) {
	b.Helper()
	job, y := b.sugenoJob(c), b.Output(c.Rows*c.Outputs)
	out := kernels.SugenoGradients{Centres: b.Output(len(c.Centres)), LogWidths: b.Output(len(c.Centres)), Conclusions: b.Output(len(c.Conclusions)), Loss: b.Output(1)}
	rest := kernels.SugenoGradients{X: b.Output(job.Rows() * c.Inputs), LogWidths: b.Output(len(c.Centres))}
	b.Run(c.Step, func(r kernels.Recorder) {
		r.Sugeno(y, job.X, job.Rules)
		r.SugenoGradient(out, job)
		r.SugenoGradient(rest, job)
	})
	// A rule that fires alone has no gradient by its premises, but for rounding.
	slack := 0.0
	if largest(want.centres) < 1e-9*largest(want.conclusions) {
		slack = Tolerance * largest(want.conclusions)
	}
	b.Near("y", y, wantY)
	b.Near("loss", out.Loss, []float64{want.loss})
	b.Near("da", out.Conclusions, want.conclusions)
	b.near("dc", widen(b.Read(out.Centres)), want.centres, slack)
	b.near("ds", widen(b.Read(out.LogWidths)), want.logWidths, slack)
	b.near("ds beside dx", widen(b.Read(rest.LogWidths)), want.logWidths, slack)
	b.near("dx", widen(b.Read(rest.X)), want.x, slack)
}

func testSugeno(t *testing.T, device kernels.Device) {
	for i, shape := range []SugenoShape{
		{1, 1, 1, 1, 0}, {1, 2, 2, 2, 1}, {3, 4, 40, 1, 1}, {63, 1, 7, 3, 1}, {65, 3, 17, 1, 0}, {130, 5, 33, 2, 0},
		{512, 8, 32, 1, 1}, {257, 9, 32, 2, 1}, {300, 16, 256, 1, 1}, {77, 17, 48, 1, 1}, {70, 61, 32, 10, 1}, {41, 128, 31, 10, 1},
		{19, 1000, 5, 2, 1}, {23, 2, 3001, 1, 1}, {37, 3, 9, 101, 1}, {4099, 2, 3, 2, 1},
	} {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			b := NewBench(t, device)
			b.CheckSugeno(b.NewSugenoCase(shape, kernels.SquaredError, false))

			kind := kernels.CrossEntropy
			if shape.Outputs == 1 || i%4 == 3 {
				kind = kernels.Linear
			}
			c := b.NewSugenoCase(shape, kind, true)
			c.Batch, c.DropRule = (2*shape.Rows+2)/3, i%2 == 1
			b.CheckSugeno(c)
		})
	}
}

func testSugenoExtremes(t *testing.T, device kernels.Device) {
	affine := func(values []float32, scale, offset float32) {
		for i := range values {
			values[i] = scale*values[i] + offset
		}
	}
	moved := func(scale, offset float32) func(*SugenoCase) {
		return func(c *SugenoCase) {
			affine(c.X, scale, offset)
			affine(c.Centres, scale, offset)
			affine(c.LogWidths, 1, float32(math.Log(float64(scale))))
			c.Order, c.Conclusions = 0, c.Conclusions[:c.Outputs*c.Rules]
		}
	}
	for name, change := range map[string]func(*SugenoCase){
		"narrow rules far from zero": moved(0.01, 100),
		"inputs near 1e4":            moved(1, 1e4),
		"inputs spread over 1e4":     moved(1e4, 0),
		"one narrow rule among wide ones": func(c *SugenoCase) {
			for d := range c.Inputs {
				c.Centres[d*c.Rules+3], c.LogWidths[d*c.Rules+3] = 3, -6
				for row := range 20 {
					c.X[row*c.Inputs+d] = 3 + c.X[row*c.Inputs+d]/400
				}
			}
		},
		"a row far from every rule": func(c *SugenoCase) {
			affine(c.X[5*c.Inputs:][:c.Inputs], 1, 40)
			affine(c.LogWidths[:c.Rules], 0, 0)
			c.Order, c.Conclusions = 0, c.Conclusions[:c.Outputs*c.Rules]
		},
		"tiny gradients": func(c *SugenoCase) {
			affine(c.Conclusions, 1e-8, 0)
			affine(c.Goal.Targets, 1e-8, 0)
		},
		"large conclusions": func(c *SugenoCase) { affine(c.Conclusions, 1e5, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			b := NewBench(t, device)
			c := b.NewSugenoCase(SugenoShape{Rows: 200, Inputs: 16, Rules: 64, Outputs: 1, Order: 1}, kernels.SquaredError, false)
			change(&c)
			b.CheckSugeno(c)
		})
	}
}

// The answers were worked out in float64 from the formulas, to six places.
func testSugenoKnownAnswers(t *testing.T, device kernels.Device) {
	b, ln2 := NewBench(t, device), float32(math.Ln2)
	// check takes from the reference whatever the known answer leaves out.
	check := func(c SugenoCase, y []float64, known func(*sugenoGradients)) {
		want := c.gradients()
		known(&want)
		b.checkSugeno(c, y, want)
	}

	check(SugenoCase{
		Rows: 1, Inputs: 1, Rules: 2, Outputs: 1,
		X: []float32{0.5}, Centres: []float32{0, 2}, LogWidths: []float32{0, 0}, Conclusions: []float32{1, 3},
		Goal: Goal{Targets: []float32{2}, Scale: 1},
	}, []float64{1.537883}, func(g *sugenoGradients) {
		g.loss, g.conclusions = 0.106776, []float64{-0.337835, -0.124282}
		g.centres, g.logWidths = []float64{0.090858, 0.272573}, []float64{0.045429, -0.408860}
	})

	classifier := SugenoCase{
		Rows: 1, Inputs: 2, Rules: 2, Outputs: 2, Order: 1,
		X: []float32{0.25, 1}, Centres: []float32{0, 1, 0, 2}, LogWidths: []float32{0, -ln2, 0, ln2},
		Conclusions: []float32{1, -1, 0, 2, 2, 0.5, -1, 1, 0, 1, 1, 0},
		Goal:        Goal{Kind: kernels.CrossEntropy, Targets: []float32{0, 1}, Scale: 1},
	}
	check(classifier, []float64{1.922332, 0.491502}, func(g *sugenoGradients) {
		g.loss, g.centres = 1.645223, []float64{0.111119, 1.333427, 0.444476, 0.111119}
		g.logWidths = []float64{0.027780, -2.000140 * 0.5, 0.444476, -0.055559 * 2} // σ·dσ
		copy(g.conclusions[8:], []float64{0.542592, 0.264438, -0.542592, -0.264438})
	})
	classifier.Averaged = true
	check(classifier, []float64{1.838889, 0.616666}, func(g *sugenoGradients) {
		g.loss, g.centres = 1.480405, []float64{0.058441, 0.701288, 0.233763, 0.058441}
	})

	// With 1,000 inputs a plain product of grades is 0/0. The output is the first rule's share.
	many := SugenoCase{
		Rows: 1, Inputs: 1000, Rules: 2, Outputs: 1,
		X: make([]float32, 1000), Centres: slices.Repeat([]float32{1, 1.1}, 1000), LogWidths: make([]float32, 2000), Conclusions: []float32{1, 0},
		Goal: Goal{Kind: kernels.Linear, Targets: []float32{1}, Scale: 1},
	}
	check(many, []float64{1}, func(g *sugenoGradients) { g.conclusions = []float64{1, 0} })
	many.Averaged = true
	check(many, []float64{0.526226}, func(g *sugenoGradients) { g.conclusions = []float64{0.526226, 0.473774} })

	// Shares of 0.5, 0.3 and 0.2, at a step that drops the middle rule.
	distance := func(share float64) float32 { return float32(math.Sqrt(-2 * math.Log(share))) }
	dropped := SugenoCase{
		Rows: 1, Inputs: 1, Rules: 3, Outputs: 1, DropRule: true,
		X: []float32{0}, Centres: []float32{distance(0.5), distance(0.3), distance(0.2)}, LogWidths: make([]float32, 3), Conclusions: []float32{1, 2, 3},
		Goal: many.Goal,
	}
	for s := &dropped.Step; !s.KeepsRule(0, 0) || s.KeepsRule(0, 1) || !s.KeepsRule(0, 2); {
		s.Number++
	}
	check(dropped, []float64{1.7}, func(g *sugenoGradients) { g.loss = 1.571429 })
}
