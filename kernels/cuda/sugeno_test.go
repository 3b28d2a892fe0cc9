//go:build gpu

package cuda

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/kerneltest"
)

type shape = kerneltest.SugenoShape

func firstOrder(rows, inputs, rules, outputs int) shape {
	return shape{Rows: rows, Inputs: inputs, Rules: rules, Outputs: outputs, Order: 1}
}

func zerothOrder(rows, inputs, rules, outputs int) shape {
	return shape{Rows: rows, Inputs: inputs, Rules: rules, Outputs: outputs}
}

func needTensorCores(t *testing.T, d *device) {
	if !d.tuning.tensorCores {
		t.Skip("this GPU has no TF32 tensor cores")
	}
}

// plan records a training step on buffers that have a place but no memory. It cannot be run.
func plan(b *kerneltest.Bench, s shape) *program {
	var next buffer
	reserve := func(n int) kernels.Buffer {
		next = buffer{next.at(next.length + 1), n}
		return next
	}
	rules := kernels.SugenoRules{Inputs: s.Inputs, Rules: s.Rules, Outputs: s.Outputs, Order: s.Order, Sharpness: 1}
	table := s.Inputs * s.Rules
	n := 2*table + rules.Coefficients()*s.Outputs*s.Rules
	u := kernels.Update{Params: reserve(n), Gradient: reserve(n), Groups: []kernels.Group{{Len: n}}}
	by := kernels.SugenoGradients{
		Centres: u.Gradient.Slice(0, table), LogWidths: u.Gradient.Slice(table, 2*table),
		Conclusions: u.Gradient.Slice(2*table, n), Loss: reserve(1),
	}
	return b.Record(func(r kernels.Recorder) {
		r.SugenoGradient(by, kernels.SugenoJob{X: kernels.Matrix{Rows: s.Rows, Cols: s.Inputs}, Rules: rules, Batch: s.Rows})
		r.Adam(u)
	}).(*program)
}

func wantKernel(t *testing.T, p *program, name string) {
	t.Helper()
	if names := kernelNames(p); !slices.Contains(names, name) {
		t.Errorf("the step runs %v, want %s", slices.Compact(slices.Sorted(slices.Values(names))), name)
	}
}

func TestPathsAndScratchOfLargeJobs(t *testing.T) {
	const fused, direct = "sugenoFused", "sugenoBackward"
	for _, test := range []struct {
		shape
		with, without string // tensor cores
		megabytes     int
	}{
		{firstOrder(1<<20, 16, 256, 1), "sugenoExpanded16x1", fused, 32},
		{firstOrder(1<<30, 16, 256, 1), "sugenoExpanded16x1", fused, 32},
		{firstOrder(8192, 16, 256, 1), "sugenoExpanded16x1", fused, 16},
		{firstOrder(512, 8, 32, 1), fused, fused, 1},
		{firstOrder(512, 61, 32, 10), fused, fused, 8},
		{firstOrder(65536, 18, 32, 1), "sugenoExpanded24x1", fused, 8},
		{firstOrder(65536, 10, 32, 2), "sugenoExpanded16x2", fused, 16},
		{firstOrder(65536, 9, 32, 3), fused, fused, 4},
		{firstOrder(65536, 128, 128, 10), "sugenoBackwardProduct", direct, 300},
		{firstOrder(1<<20, 16, 4000, 1), direct, direct, 300},
		{zerothOrder(100, 10, 1<<20, 1), "sugenoWeighLong", "sugenoWeighLong", 300},
	} {
		t.Run(fmt.Sprint(test.shape), func(t *testing.T) {
			b, d := newBench(t)
			p, want, bytes := plan(b, test.shape), test.without, 0
			if d.tuning.tensorCores {
				want = test.with
			}
			wantKernel(t, p, want)
			for _, scratch := range p.scratch {
				bytes += scratch.length * floatBytes
			}
			if bytes > test.megabytes<<20 {
				t.Errorf("the scratch memory is %d MB, want at most %d", bytes>>20, test.megabytes)
			}
			if names := kernelNames(p); slices.Index(names, "update") != len(names)-1 {
				t.Errorf("the sums and Adam are not one launch: %v", names)
			}
		})
	}
}

type edge struct {
	shape
	kernel string
}

// checkEdges runs each shape in order, then as a weighted batch with another loss.
func checkEdges(t *testing.T, edges []edge, tensorCores bool, changes ...func(*tuning)) {
	for _, e := range edges {
		t.Run(fmt.Sprint(e.shape), func(t *testing.T) {
			b, d := newBench(t, changes...)
			if tensorCores {
				needTensorCores(t, d)
			}
			wantKernel(t, plan(b, e.shape), e.kernel)
			b.CheckSugeno(b.NewSugenoCase(e.shape, kernels.SquaredError, false))
			c := b.NewSugenoCase(e.shape, []kernels.LossKind{kernels.Linear, kernels.CrossEntropy}[min(e.Outputs-1, 1)], true)
			c.Batch, c.DropRule = (e.Rows+1)/2, e.Rules%2 == 1 || e.Outputs == 2
			b.CheckSugeno(c)
		})
	}
}

func TestDirectEdges(t *testing.T) {
	checkEdges(t, []edge{
		{firstOrder(1057, 3, 5, 1), "sugenoFused"}, // the first with tiles of 16
		{firstOrder(2113, 3, 5, 6), "sugenoFused"}, // of 32
		{firstOrder(8500, 1, 2, 1), "sugenoFused"}, // two tiles to a block
		{firstOrder(9, 341, 32, 1), "sugenoFused"},
		{firstOrder(9, 342, 32, 1), "sugenoBackward"},
		{zerothOrder(9, 70, 255, 2), "sugenoWeigh"},
		{zerothOrder(9, 70, 256, 2), "sugenoWeighLong"}, // the first with two warps to a row
		{zerothOrder(9, 2, 4096, 2), "sugenoWeighLong"},
		{firstOrder(2, 1, 100003, 1), "sugenoWeighLong"},
	}, false)
}

func TestExpandedEdges(t *testing.T) {
	checkEdges(t, []edge{
		{firstOrder(33, 1, 15, 1), "sugenoFused"},
		{firstOrder(1, 1, 16, 1), "sugenoExpanded8x1"},
		{firstOrder(97, 8, 256, 1), "sugenoExpanded8x1"},
		{firstOrder(33, 8, 257, 1), "sugenoFused"},
		{firstOrder(2100, 2, 225, 1), "sugenoExpanded8x1"}, // two waves, and a block has two runs
		{zerothOrder(300, 9, 65, 1), "sugenoExpanded16x1"},
		{firstOrder(65, 24, 128, 1), "sugenoExpanded24x1"},
		{firstOrder(33, 17, 129, 1), "sugenoFused"},
		{firstOrder(700, 25, 17, 1), "sugenoExpanded32x1"},
		{firstOrder(64, 32, 113, 1), "sugenoExpanded32x1"},
		{firstOrder(33, 33, 32, 1), "sugenoFused"},
		{firstOrder(100, 8, 128, 2), "sugenoExpanded8x2"},
		{firstOrder(100, 16, 100, 2), "sugenoExpanded16x2"},
		{firstOrder(33, 4, 32, 3), "sugenoFused"},
	}, true, tensorAlways, cramped)
}

func TestProductEdges(t *testing.T) {
	const product = "sugenoBackwardProduct"
	checkEdges(t, []edge{
		{firstOrder(9, 31, 32, 3), "sugenoFused"},
		{firstOrder(9, 32, 21, 3), "sugenoFused"},
		{firstOrder(1, 32, 32, 2), product},
		{firstOrder(129, 65, 13, 5), product},
		{firstOrder(40, 129, 65, 1), product},
		{firstOrder(24, 33, 129, 2), product},
		{firstOrder(16, 40, 1, 70), product},
	}, true, tensorAlways)
	severalChunks := func(t *tuning) { t.workspaceFloats = 60000 }
	checkEdges(t, []edge{{firstOrder(650, 33, 22, 3), product}}, true, tensorAlways, severalChunks)
}

// premiseGradients runs a case with every input and centre moved by a shift.
func premiseGradients(b *kerneltest.Bench, c kerneltest.SugenoCase, shift float32) []float32 {
	moved := func(values []float32) []float32 {
		values = slices.Clone(values)
		for i := range values {
			values[i] += shift
		}
		return values
	}
	job := kernels.SugenoJob{
		X: b.Matrix(moved(c.X), c.Inputs), Objective: kernels.Objective{Targets: b.Input(c.Goal.Targets), Scale: 1},
		Rules: kernels.SugenoRules{
			Inputs: c.Inputs, Rules: c.Rules, Outputs: c.Outputs, Order: c.Order, Sharpness: 1 / float32(c.Inputs),
			Centres: b.Input(moved(c.Centres)), LogWidths: b.Input(c.LogWidths), Conclusions: b.Input(c.Conclusions),
		},
	}
	by := kernels.SugenoGradients{Centres: b.Output(len(c.Centres)), LogWidths: b.Output(len(c.Centres))}
	b.Run(kernels.Step{}, func(r kernels.Recorder) { r.SugenoGradient(by, job) })
	return slices.Concat(b.Read(by.Centres), b.Read(by.LogWidths))
}

// With no slopes, and values that a shift leaves exact, the direct form gives the same bits wherever
// the data lie and the expanded form does not. That shows which of them the device chose.
func TestTheDeviceChoosesTheForm(t *testing.T) {
	// lastRule puts the last rule, and some rows, at a centre in the first inputs.
	lastRule := func(inputs func(all int) int, centre float32, width float64) func(*kerneltest.SugenoCase) {
		return func(c *kerneltest.SugenoCase) {
			for d := range c.Inputs {
				at := (d+1)*c.Rules - 1
				c.Centres[at] = 0
				if d < inputs(c.Inputs) {
					c.Centres[at], c.LogWidths[at] = centre, float32(math.Log(width))
					for row := 0; row < c.Rows; row += 8 {
						c.X[row*c.Inputs+d] = centre + float32(math.Round(float64(c.X[row*c.Inputs+d])*width*256)/256)
					}
				}
			}
		}
	}
	one, all := func(int) int { return 1 }, func(all int) int { return all }
	for _, test := range []struct {
		name   string
		change func(*kerneltest.SugenoCase)
		direct bool
	}{
		{"standardised data", func(*kerneltest.SugenoCase) {}, false},
		{"a centre 15.9 widths out", lastRule(one, 2, 2/15.9), false},
		{"a centre 16.1 widths out", lastRule(one, 2, 2/16.1), true},
		{"gamma 31.4", lastRule(all, 2, 2/6.6), false}, // 6.6² / (2 ln 2)
		{"gamma 32.4", lastRule(all, 2, 2/6.7), true},
		{"a centre at 64", lastRule(one, 64, 8), false},
		{"a centre at 65", lastRule(one, 65, 8), true},
		{"squares that overflow", func(c *kerneltest.SugenoCase) {
			for row := 0; row < c.Rows; row += expandedTile {
				c.X[row*c.Inputs] = 1e20
			}
		}, true},
	} {
		for _, s := range []shape{firstOrder(64, 16, 40, 1), firstOrder(64, 40, 33, 2)} {
			t.Run(fmt.Sprint(test.name, s), func(t *testing.T) {
				b, d := newBench(t, tensorAlways)
				needTensorCores(t, d)
				c := b.NewSugenoCase(s, kernels.SquaredError, false)
				clear(c.Conclusions[:s.Inputs*s.Outputs*s.Rules])
				for _, values := range [][]float32{c.X, c.Centres} {
					for i, v := range values {
						values[i] = float32(math.Round(float64(v)*256) / 256)
					}
				}
				test.change(&c)
				if direct := slices.Equal(premiseGradients(b, c, 0), premiseGradients(b, c, 256)); direct != test.direct {
					t.Errorf("took the direct form: %v, want %v", direct, test.direct)
				}
				if slices.Max(c.X) < 1e19 { // beyond that, float32 cannot tell the rules apart
					b.CheckSugeno(c)
				}
			})
		}
	}
}

// The default recipe's step: its rules share a conclusion, whose gradient Adam's launch adds up.
func TestASharedConclusionAddsOneLaunch(t *testing.T) {
	for _, s := range []shape{firstOrder(512, 8, 32, 1), firstOrder(70, 3, 3, 2), zerothOrder(128, 2, 255, 1)} {
		b, _ := newBench(t)
		c := b.NewSugenoCase(s, kernels.SquaredError, false)
		rows, n := len(c.Conclusions)/s.Rules, len(c.Conclusions)
		grid, gradient, zeros := slices.Repeat(kernels.Grid{1}, rows), b.Output(n+rows), make([]float32, n+rows)
		table, u := b.Output(n), kernels.Update{Params: b.State(zeros), Gradient: gradient, First: b.State(zeros), Second: b.State(zeros)}
		u.Groups = []kernels.Group{{Len: n + 1}, {Len: rows - 1}}
		job := kernels.SugenoJob{
			X: b.Matrix(c.X, s.Inputs), Objective: kernels.Objective{Targets: b.Input(c.Goal.Targets), Scale: 1},
			Rules: kernels.SugenoRules{
				Inputs: s.Inputs, Rules: s.Rules, Outputs: s.Outputs, Order: s.Order, Sharpness: 1,
				Centres: b.Input(c.Centres), LogWidths: b.Input(c.LogWidths), Conclusions: table,
			},
		}
		base, shared := b.Input(c.Conclusions), b.Input(b.Normal(rows, 0, 1))
		p := b.Record(func(r kernels.Recorder) {
			r.Spread(kernels.Matrix{Data: table, Rows: rows, Cols: s.Rules}, base, shared, grid)
			r.SugenoGradient(kernels.SugenoGradients{Conclusions: gradient.Slice(0, n)}, job)
			r.Collect(gradient.Slice(n, n+rows), kernels.Matrix{Data: gradient.Slice(0, n), Rows: rows, Cols: s.Rules}, grid)
			r.Adam(u)
		})
		if names := kernelNames(p.(*program)); len(names) != 3 {
			t.Errorf("%v launches %v", s, names)
		}
		b.Must(p.Run([]kernels.Step{{Number: 1}}))
		want := make([]float64, rows)
		for i, value := range b.Read(gradient.Slice(0, n)) {
			want[i/s.Rules] += float64(value)
		}
		b.Near("the shared gradient", gradient.Slice(n, n+rows), want)
	}
}
