package kerneltest

import (
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

var infinity = float32(math.Inf(1))

func adamSteps(count int) []kernels.Step {
	steps := make([]kernels.Step, count)
	for i := range steps {
		t := float64(i + 1)
		steps[i] = kernels.Step{
			Seed: 3, Number: uint32(t), Rate: float32(0.05 / t), MaxRate: infinity,
			FirstCorrection: float32(1 / (1 - math.Pow(kernels.Beta1, t))), SecondCorrection: float32(1 / (1 - math.Pow(kernels.Beta2, t))),
		}
	}
	return steps
}

func (b *Bench) newUpdate(params, anchor []float32, gradient kernels.Buffer, groups []kernels.Group) kernels.Update {
	zeros := make([]float32, len(params))
	return kernels.Update{
		Params: b.State(params), Gradient: gradient, Anchor: b.Input(anchor),
		First: b.State(zeros), Second: b.State(zeros), Average: b.State(params), Groups: groups, Averaging: 0.25,
	}
}

func testAdam(t *testing.T, device kernels.Device) {
	b := NewBench(t, device)
	groups := []kernels.Group{{Len: 1, Min: -infinity, Max: infinity}, {Len: 37, Penalty: 0.5, Min: -0.5, Max: 0.25}, {Len: 9001, Penalty: 2, Min: -1, Max: infinity}}
	const n = 1 + 37 + 9001
	start, anchor, gradient := b.Normal(n, 0, 1), b.Normal(n, 0, 1), b.Normal(n, 0, 1)
	update, steps := b.newUpdate(start, anchor, b.Input(gradient), groups), adamSteps(5)
	steps[3].MinRate, steps[3].MaxRate = 0.01, 0.02
	b.Must(b.Record(func(r kernels.Recorder) { r.Adam(update) }).Run(steps))

	params, average, i := widen(start), widen(start), 0
	clamp := func(x float64, low, high float32) float64 { return min(max(x, float64(low)), float64(high)) }
	for _, group := range groups {
		for end := i + group.Len; i < end; i++ {
			var first, second float64
			for _, s := range steps {
				g := float64(gradient[i]) + float64(group.Penalty)*(params[i]-float64(anchor[i]))
				first, second = kernels.Beta1*first+(1-kernels.Beta1)*g, kernels.Beta2*second+(1-kernels.Beta2)*g*g
				rate := clamp(float64(s.Rate)/(math.Sqrt(second*float64(s.SecondCorrection))+kernels.Epsilon), s.MinRate, s.MaxRate)
				params[i] = clamp(params[i]-rate*first*float64(s.FirstCorrection), group.Min, group.Max)
				average[i] += float64(update.Averaging) * (params[i] - average[i])
			}
		}
	}
	b.Near("parameters", update.Params, params)
	b.Near("average", update.Average, average)

	// Equal bounds on the rate, with no momentum, are plain gradient descent.
	plain := b.newUpdate(start, nil, update.Gradient, []kernels.Group{{Len: n, Min: -infinity, Max: infinity}})
	plain.Average, plain.NoMomentum = nil, true
	b.Run(kernels.Step{Rate: 1, MinRate: 0.25, MaxRate: 0.25, FirstCorrection: 1, SecondCorrection: 1}, func(r kernels.Recorder) { r.Adam(plain) })
	for i := range params {
		params[i] = float64(start[i]) - 2*0.25*float64(gradient[i])
	}
	b.Near("parameters after two plain steps", plain.Params, params)
}

// testReplay trains a rule base. The bits must not depend on how the steps are grouped into runs,
// nor on whether the gradient and the update are one program.
func testReplay(t *testing.T, device kernels.Device) {
	const rows, batch, count = 150, 70, 11
	steps := adamSteps(count)
	for i := range steps {
		steps[i].Pass, steps[i].Offset = uint32(i*batch/rows), uint32(i*batch%rows)
	}
	train := func(run func(b *Bench, gradient, update func(kernels.Recorder))) []float32 {
		b := NewBench(t, device)
		c := b.NewSugenoCase(SugenoShape{Rows: rows, Inputs: 3, Rules: 5, Outputs: 2, Order: 1}, kernels.SquaredError, false)
		c.Batch = batch
		start, table := slices.Concat(c.Centres, c.LogWidths, c.Conclusions), len(c.Centres)
		flat, loss := b.Output(len(start)), b.Output(1)
		u := b.newUpdate(start, start, flat, []kernels.Group{{Len: len(start), Penalty: 0.01, Min: -infinity, Max: infinity}})
		job := b.sugenoJob(c)
		split := func(all kernels.Buffer) (centres, logWidths, conclusions kernels.Buffer) {
			return all.Slice(0, table), all.Slice(table, 2*table), all.Slice(2*table, len(start))
		}
		out := kernels.SugenoGradients{Loss: loss}
		job.Rules.Centres, job.Rules.LogWidths, job.Rules.Conclusions = split(u.Params)
		out.Centres, out.LogWidths, out.Conclusions = split(flat)
		run(b, func(r kernels.Recorder) { r.SugenoGradient(out, job) }, func(r kernels.Recorder) { r.Adam(u) })
		if slices.Equal(b.Read(u.Params), start) {
			t.Error("training changed nothing")
		}
		return slices.Concat(b.Read(u.Params), b.Read(u.Average), b.Read(flat), b.Read(loss))
	}
	inRuns := func(length int) []float32 {
		return train(func(b *Bench, gradient, update func(kernels.Recorder)) {
			program := b.Record(func(r kernels.Recorder) { gradient(r); update(r) })
			for run := range slices.Chunk(steps, length) {
				b.Must(program.Run(run))
			}
		})
	}
	apart := train(func(b *Bench, gradient, update func(kernels.Recorder)) {
		programs := []kernels.Program{b.Record(gradient), b.Record(update)}
		for i := range steps {
			b.Must(programs[0].Run(steps[i : i+1]))
			b.Must(programs[1].Run(steps[i : i+1]))
		}
	})
	if whole := inRuns(count); !slices.Equal(whole, inRuns(3)) || !slices.Equal(whole, apart) {
		t.Error("the same steps gave different bits")
	}
}
