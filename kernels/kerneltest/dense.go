package kerneltest

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

var denseTests = []test{
	{"Dense", testDense}, {"DenseSaturated", testDenseSaturated}, {"DenseKnownStep", testDenseKnownStep}, {"DenseSets", testDenseSets},
}

// NewDenseCase returns a random case. With batched, it has row weights and takes some of its rows.
func (b *Bench) NewDenseCase(rows int, widths []int, kind kernels.LossKind, batched bool) DenseCase {
	c := DenseCase{Rows: rows, Widths: widths, X: b.Normal(rows*widths[0], 0.5, 1), Goal: b.newGoal(kind, rows, widths[len(widths)-1], batched)}
	for layer, width := range widths[1:] {
		c.Weights = append(c.Weights, b.Normal(widths[layer]*width, 0, 2/math.Sqrt(float64(widths[layer]))))
		c.Biases = append(c.Biases, b.Normal(width, 0, 1))
	}
	if batched {
		c.Batch, c.Step = (2*rows+2)/3, kernels.Step{Seed: 5, Number: 2, Pass: 1, Offset: uint32(rows / 2)}
	}
	return c
}

func (b *Bench) denseJob(c DenseCase) kernels.DenseJob {
	job := kernels.DenseJob{X: b.Matrix(c.X, c.Widths[0]), Objective: b.objective(c.Goal), Batch: c.Batch}
	for layer, weights := range c.Weights {
		job.Layers = append(job.Layers, kernels.DenseLayer{Weights: b.Matrix(weights, c.Widths[layer+1]), Biases: b.Input(c.Biases[layer])})
	}
	return job
}

// denseOutputs wants the loss, and the gradients by the weights and biases from a layer up.
func (b *Bench) denseOutputs(c DenseCase, lowest int) kernels.DenseGradients {
	depth := len(c.Weights)
	out := kernels.DenseGradients{Loss: b.Output(1), Weights: make([]kernels.Buffer, depth), Biases: make([]kernels.Buffer, depth)}
	for layer := lowest; layer < depth; layer++ {
		out.Weights[layer], out.Biases[layer] = b.Output(len(c.Weights[layer])), b.Output(c.Widths[layer+1])
	}
	return out
}

// CheckDense checks a case's outputs and gradients: as a trainer wants them, then in other mixtures.
func (b *Bench) CheckDense(c DenseCase) {
	b.Helper()
	job, want, depth := b.denseJob(c), c.results(), len(c.Weights)
	y, byInputs, top := b.Output(len(want.y)), b.denseOutputs(c, depth-1), b.denseOutputs(c, depth-1)
	byInputs.X, byInputs.Weights[depth-1], byInputs.Loss, top.Biases[depth-1] = b.Output(len(want.x)), nil, nil, nil
	mixtures := []kernels.DenseGradients{b.denseOutputs(c, 0), byInputs, top, b.denseOutputs(c, depth)}
	b.Run(c.Step, func(r kernels.Recorder) {
		r.Dense(y, job.X, job.Layers)
		for _, out := range mixtures {
			r.DenseGradient(out, job)
		}
	})
	b.Near("y", y, want.y)
	for i, out := range mixtures {
		check := func(name string, got kernels.Buffer, want []float64) {
			if got != nil {
				b.Near(fmt.Sprint("mixture ", i, ": ", name), got, want)
			}
		}
		check("loss", out.Loss, []float64{want.loss})
		check("dx", out.X, want.x)
		for layer := range depth {
			check(fmt.Sprint("dW", layer), out.Weights[layer], want.weights[layer])
			check(fmt.Sprint("db", layer), out.Biases[layer], want.biases[layer])
		}
	}
}

func testDense(t *testing.T, device kernels.Device) {
	for i, shape := range [][]int{ // the rows, and then the widths
		{1, 1, 1}, {3, 4, 4, 4}, {65, 2, 3, 3, 2}, {700, 33, 11, 11}, {50, 64, 64, 64, 10}, {67, 231, 11, 21},
		{19, 7, 1, 9, 8, 5, 12, 3}, {23, 300, 130, 5}, {9, 3, 1001}, {2051, 5, 2},
	} {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			b := NewBench(t, device)
			b.CheckDense(b.NewDenseCase(shape[0], shape[1:], lossKinds[i%3], false))
			c := b.NewDenseCase(shape[0], shape[1:], lossKinds[(i+1)%3], true)
			c.Biases[i%len(c.Biases)] = nil
			b.CheckDense(c)
		})
	}
}

// Cross-entropy keeps its size where the outputs round to 0 or 1, whether they are wrong or right.
func testDenseSaturated(t *testing.T, device kernels.Device) {
	b := NewBench(t, device)
	c := DenseCase{
		Rows: 4, Widths: []int{1, 1}, X: []float32{-3000, -95, 40, 1e6}, Weights: [][]float32{{1}}, Biases: [][]float32{nil},
		Goal: Goal{Kind: kernels.CrossEntropy, Targets: []float32{1, 0.5, 0, 1}, Scale: 1},
	}
	b.CheckDense(c)
	c.X, c.Goal.Targets = []float32{-14, -20, 18, 200}, []float32{0, 0, 1, 1}
	out, job := b.denseOutputs(c, 1), b.denseJob(c)
	b.Run(c.Step, func(r kernels.Recorder) { r.DenseGradient(out, job) })
	b.Near("a small loss", out.Loss, []float64{c.results().loss})
}

// One step of plain backpropagation, after Ross. The answers were worked out in float64, to six places.
func testDenseKnownStep(t *testing.T, device kernels.Device) {
	const rate, sixPlaces = 0.3, 2e-6
	b := NewBench(t, device)
	exact := func(name string, got []float32, want ...float64) {
		t.Helper()
		if !slices.EqualFunc(got, want, func(g float32, w float64) bool { return math.Abs(float64(g)-w) <= sixPlaces }) {
			t.Errorf("%s = %v, want %v", name, got, want)
		}
	}
	// step returns the outputs of each layer, the loss and each layer's δ, and moves the weights.
	step := func(c DenseCase) (units [][]float32, loss []float32, deltas [][]float32) {
		job, out := b.denseJob(c), b.denseOutputs(c, 0)
		for layer, width := range c.Widths[1:] {
			y := b.Output(width)
			b.Run(c.Step, func(r kernels.Recorder) { r.Dense(y, job.X, job.Layers[:layer+1]) })
			units = append(units, b.Read(y))
		}
		b.Run(c.Step, func(r kernels.Recorder) { r.DenseGradient(out, job) })
		for layer := range c.Weights {
			moved := b.Read(out.Weights[layer])
			for i, slope := range moved {
				moved[i] = c.Weights[layer][i] - rate*slope
			}
			c.Weights[layer], deltas = moved, append(deltas, b.Read(out.Biases[layer]))
		}
		return units, b.Read(out.Loss), deltas
	}
	start := func(kind kernels.LossKind) DenseCase {
		return DenseCase{
			Rows: 1, Widths: []int{2, 3, 3, 2}, X: []float32{0.05, 0.02}, Biases: make([][]float32, 3), Goal: Goal{Kind: kind, Targets: []float32{1, 0}, Scale: 1},
			Weights: [][]float32{{0.5, 0.4, 0.1, 0.2, 0.6, 0.2}, {0.1, 0.55, 0.35, 0.2, 0.45, 0.35, 0.25, 0.15, 0.6}, {0.3, 0.35, 0.35, 0.25, 0.45, 0.3}},
		}
	}

	c := start(kernels.SquaredError)
	units, loss, deltas := step(c)
	exact("the units", slices.Concat(units...), 0.507249, 0.507999, 0.502250, 0.569028, 0.641740, 0.658516, 0.666334, 0.635793)
	exact("the loss", loss, 0.257783)
	exact("δ", slices.Concat(deltas...), 0.000734, 0.000851, 0.000906, 0.007179, 0.002493, 0.002425, -0.074185, 0.147224)
	exact("the new W3", c.Weights[2], 0.312664, 0.324868, 0.364282, 0.221656, 0.464656, 0.270915)
	exact("the new W2", c.Weights[1][:3], 0.098908, 0.549621, 0.349631)
	exact("the new W1", c.Weights[0][:3], 0.499989, 0.399987, 0.099986)
	units, loss, _ = step(c)
	exact("the new y", units[2], 0.672043, 0.623707)
	exact("the new loss", loss, 0.248283)

	c = start(kernels.CrossEntropy)
	_, _, deltas = step(c)
	exact("δ3 under cross-entropy", deltas[2], -0.333666, 0.635793)
	units, _, _ = step(c)
	exact("the new y under cross-entropy", units[2], 0.691604, 0.582627)
}

func testDenseSets(t *testing.T, device kernels.Device) {
	for _, size := range [][4]int{{1, 1, 0, 1}, {7, 5, 1, 3}, {613, 33, 22, 11}} { // rows, columns, and a range of them
		b, rows, cols, first, width := NewBench(t, device), size[0], size[1], size[2], size[3]
		n := rows * cols
		left, right, other := b.Normal(n, 0, 1), b.Normal(n, 0, 1), b.Normal(n, 0, 1)
		for i := 0; i < n; i += 5 {
			right[i] = left[i]
		}
		a, c, d, factor := b.Matrix(left, cols), b.Input(right), b.Input(other), b.Input([]float32{-0.75})
		least, won, lost, scaled := b.Output(n), b.Output(n), b.Output(n), b.Output(n)
		cut, back := kernels.Matrix{Data: b.Output(rows * width), Rows: rows, Cols: width}, kernels.Matrix{Data: b.Output(n), Rows: rows, Cols: cols}
		b.Run(kernels.Step{}, func(r kernels.Recorder) {
			r.Choose(least, a.Data, c, a.Data, c)
			r.Choose(won, a.Data, c, d, nil)
			r.Choose(lost, a.Data, c, nil, d)
			r.Scale(scaled, a.Data, factor)
			r.ShiftColumns(cut, a, first)
			r.ShiftColumns(back, cut, -first)
		})
		var wantCut []float64
		wantLeast, wantWon, wantLost, wantScaled, wantBack := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
		for i, value := range widen(left) {
			wantLeast[i], wantScaled[i] = min(value, float64(right[i])), -0.75*value
			if left[i] <= right[i] {
				wantWon[i] = float64(other[i])
			} else {
				wantLost[i] = float64(other[i])
			}
			if i%cols >= first && i%cols < first+width {
				wantCut, wantBack[i] = append(wantCut, value), value
			}
		}
		b.Near("the minimum", least, wantLeast)
		b.Near("the first branch", won, wantWon)
		b.Near("the second branch", lost, wantLost)
		b.Near("the scaled values", scaled, wantScaled)
		b.Near("the columns", cut.Data, wantCut)
		b.Near("the columns put back", back.Data, wantBack)
	}
}
