//go:build gpu

package cuda

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/kerneltest"
)

func kernelNames(p kernels.Program) (names []string) {
	for _, l := range p.(*program).launches {
		names = append(names, l.kernel.name)
	}
	return names
}

// Each step adds the row that it picks to a total, whose bits depend on their order.
func TestEachStepOfARunReadsItsOwnValues(t *testing.T) {
	for name, test := range map[string]struct {
		padding int
		runs    []int
		graphs  []int
	}{
		"in graphs of powers of two":     {0, []int{2*maxGraphSteps + 5, 0, 1, 7}, []int{1, 2, 4, maxGraphSteps}},
		"in graphs of a limited size":    {maxGraphNodes/4 - 2, []int{9}, []int{1, 4}},
		"when it is too long for graphs": {maxGraphNodes, []int{3}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			b, _ := newBench(t)
			const rows = 1000
			data := b.Normal(rows, 0, 1)
			src, picked, total, spare := b.Matrix(data, 1), b.Output(1), b.State([]float32{0}), b.Output(1)
			p := b.Record(func(r kernels.Recorder) {
				r.Gather(kernels.Matrix{Data: picked, Rows: 1, Cols: 1}, src)
				r.Add(total, total, picked)
				for range test.padding {
					r.Copy(spare, total)
				}
			})
			var want float32
			for run, count := range test.runs {
				steps, row := make([]kernels.Step, count), make([]uint32, 1)
				for i := range steps {
					steps[i] = kernels.Step{Pass: uint32(run), Offset: uint32(i)}
					kernels.NewShuffle(rows).Fill(row, 0, &steps[i])
					want += data[row[0]]
				}
				b.Must(p.Run(steps))
				clear(steps) // the caller may reuse them at once
			}
			if got := b.Read(total)[0]; got != want {
				t.Errorf("the picked rows sum to %g, want %g", got, want)
			}
			if got := slices.Sorted(maps.Keys(p.(*program).graphs)); !slices.Equal(got, test.graphs) {
				t.Errorf("there are graphs of %v steps, want %v", got, test.graphs)
			}
		})
	}
}

func TestMoreThan65535Blocks(t *testing.T) {
	b, d := newBench(t)
	const n = (maxGridRows+1)*block + 1
	values := make([]float32, n)
	values[0], values[n-1] = 1, 2
	src, dst := b.State(values), b.Output(n)
	b.Must(d.once(func(r *recorder) { r.Copy(dst, src) }, d.wait))
	if !slices.Equal(b.Read(dst), values) {
		t.Error("the copy differs")
	}
}

// The sums are the gradients by the centres and log widths of 40 terms, each in 12 parts.
func TestAdamAddsUpPendingSums(t *testing.T) {
	const rows, terms, length = 200, 40, 100
	for name, test := range map[string]struct {
		centresAt, logWidthsAt int // in a buffer that starts with the gradient and ends with the anchor
		groups, launches       int
	}{
		"within the gradient":        {55, 3, 1, 2},
		"across groups":              {0, 60, 4, 2},
		"across many groups":         {10, 50, 25, 4},
		"one outside the gradient":   {20, 110, 2, 2},
		"one partly in the gradient": {0, 90, 2, 3},
		"one in the anchor":          {0, 210, 2, 3},
	} {
		t.Run(name, func(t *testing.T) {
			train := func(together bool) []float32 {
				b, _ := newBench(t)
				memory, normal := b.State(b.Normal(3*length, 0, 1)), func(n int) []float32 { return b.Normal(n, 0, 1) }
				sets := kernels.GaussianSets{
					X: b.Matrix(normal(rows), 1), Centres: b.Input(normal(terms)), LogWidths: b.Input(normal(terms)), Grid: kernels.Grid{terms},
				}
				by := kernels.GaussianGradients{
					Centres:   memory.Slice(test.centresAt, test.centresAt+terms),
					LogWidths: memory.Slice(test.logWidthsAt, test.logWidthsAt+terms),
				}
				byGrades, u := b.Input(normal(rows*terms)), newUpdate(b, memory.Slice(0, length), memory.Slice(2*length, 3*length), test.groups)

				step := []kernels.Step{{Rate: 0.1, MaxRate: float32(math.Inf(1)), FirstCorrection: 1, SecondCorrection: 1}}
				gradient, adam := func(r kernels.Recorder) { r.GaussianGradient(by, byGrades, sets) }, func(r kernels.Recorder) { r.Adam(u) }
				if together {
					p := b.Record(func(r kernels.Recorder) { gradient(r); adam(r) })
					if names := kernelNames(p); len(names) != test.launches {
						t.Errorf("the launches are %v, want %d", names, test.launches)
					}
					b.Must(p.Run(step))
				} else {
					b.Must(b.Record(gradient).Run(step))
					b.Must(b.Record(adam).Run(step))
				}
				return slices.Concat(b.Read(memory), b.Read(u.Params), b.Read(u.First), b.Read(u.Second), b.Read(u.Average))
			}
			if !slices.Equal(train(true), train(false)) {
				t.Error("one program and two give different bits")
			}
		})
	}
}

func newUpdate(b *kerneltest.Bench, gradient, anchor kernels.Buffer, groups int) kernels.Update {
	zeros := make([]float32, gradient.Len())
	u := kernels.Update{
		Params: b.State(zeros), Gradient: gradient, Anchor: anchor,
		First: b.State(zeros), Second: b.State(zeros), Average: b.State(zeros), Averaging: 0.5,
	}
	for i := range groups {
		u.Groups = append(u.Groups, kernels.Group{Len: len(zeros) / groups, Penalty: float32(i + 1), Min: -1, Max: 1})
	}
	return u
}
