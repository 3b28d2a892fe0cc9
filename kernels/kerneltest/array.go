package kerneltest

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

func testMemory(t *testing.T, device kernels.Device) {
	b := NewBench(t, device)
	buffer, err := device.Alloc(5)
	b.Must(err)
	defer device.Free(buffer)
	b.Must(device.Write(buffer.Slice(1, 4).Slice(1, 3), []float32{7, 8}))
	if got := b.Read(buffer); !slices.Equal(got, []float32{0, 0, 7, 8, 0}) {
		t.Errorf("after a write to a slice, the buffer holds %v", got)
	}
	if device.Name() == "" || device.Memory() <= 0 {
		t.Errorf("device %q has %d bytes", device.Name(), device.Memory())
	}
}

func testArrays(t *testing.T, device kernels.Device) {
	b := NewBench(t, device)
	for _, n := range []int{1, 15, 16, 33, 40001} {
		left, right, sum, twin := b.Normal(n, 0, 1), b.Normal(n, 0, 1), b.Output(n), b.Output(n)
		x, y := b.Input(left), b.Input(right)
		b.Run(kernels.Step{}, func(r kernels.Recorder) {
			r.Add(sum, x, y)
			r.Copy(twin, sum)
		})
		want := widen(left)
		for i := range want {
			want[i] += float64(right[i])
		}
		b.Near("a copy of the sum", twin, want)
	}
	for _, size := range [][3]int{{1, 1, 1}, {10, 10, 3}, {1000, 333, 1}, {3001, 2000, 17}, {9, 7, 2100}} {
		rows, batch, cols := size[0], size[1], size[2]
		data, step := b.Normal(rows*cols, 0, 1), kernels.Step{Seed: 5, Pass: 2, Offset: uint32(rows * 3 / 4)}
		src, dst := b.Matrix(data, cols), kernels.Matrix{Data: b.Output(batch * cols), Rows: batch, Cols: cols}
		b.Run(step, func(r kernels.Recorder) { r.Gather(dst, src) })
		var want []float32
		for _, row := range batchRows(rows, batch, step) {
			want = append(want, data[int(row)*cols:][:cols]...)
		}
		if !slices.Equal(b.Read(dst.Data), want) {
			t.Errorf("Gather of %v did not pick the shuffle's rows", size)
		}
	}
}

func testGrid(t *testing.T, device kernels.Device) {
	for _, test := range []struct {
		grid kernels.Grid
		cols int
	}{
		{kernels.Grid{1}, 1}, {kernels.Grid{3}, 3}, {kernels.Grid{2, 1, 5, 3}, 30}, {kernels.Grid{2, 3}, 15},
		{slices.Repeat(kernels.Grid{1}, 700), 33}, {slices.Repeat(kernels.Grid{3}, 8), 6561},
	} {
		b, grid, cols := NewBench(t, device), test.grid, test.cols
		terms, table := b.Normal(grid.Terms(), 0, 1), b.Normal(len(grid)*cols, 0, 1)
		shared, src := b.Input(terms), b.Matrix(table, cols)
		spread, collected := kernels.Matrix{Data: b.Output(len(table)), Rows: len(grid), Cols: cols}, b.Output(len(terms))
		added, wantAdded := kernels.Matrix{Data: b.Output(len(table)), Rows: len(grid), Cols: cols}, widen(table)
		b.Run(kernels.Step{}, func(r kernels.Recorder) {
			r.Spread(spread, nil, shared, grid)
			r.Spread(added, src.Data, shared, grid)
			r.Collect(collected, src, grid)
		})
		wantSpread, wantCollected := make([]float64, len(table)), make([]float64, len(terms))
		for i, v := range table {
			term := grid.Index(i/cols, i%cols)
			wantSpread[i] = float64(terms[term])
			wantAdded[i] += wantSpread[i]
			wantCollected[term] += float64(v)
		}
		b.Near("spread", spread.Data, wantSpread)
		b.Near("added", added.Data, wantAdded)
		b.Near("collected", collected, wantCollected)
	}
}

func testGaussian(t *testing.T, device kernels.Device) {
	for _, test := range []struct {
		rows   int
		grid   kernels.Grid
		offset float64
	}{
		{1, kernels.Grid{1}, 0}, {7, kernels.Grid{3, 1, 7}, 0}, {1031, kernels.Grid{4, 4, 4, 4}, 0},
		{70, slices.Repeat(kernels.Grid{3}, 301), 0}, {65, kernels.Grid{5, 2}, 1e4},
	} {
		t.Run(fmt.Sprint(test.rows, "x", test.grid.Terms()), func(t *testing.T) {
			b, inputs, terms := NewBench(t, device), len(test.grid), test.grid.Terms()
			x, centres := b.Normal(test.rows*inputs, test.offset, 1), b.Normal(terms, test.offset, 1)
			logWidths, upstream := b.Normal(terms, 0, 0.5), b.Normal(test.rows*terms, 0, 1)
			sets := kernels.GaussianSets{X: b.Matrix(x, inputs), Centres: b.Input(centres), LogWidths: b.Input(logWidths), Grid: test.grid}
			grades, byGrades, centresAlone := b.Output(len(upstream)), b.Input(upstream), b.Output(terms)
			out := kernels.GaussianGradients{X: b.Output(len(x)), Centres: b.Output(terms), LogWidths: b.Output(terms)}
			b.Run(kernels.Step{}, func(r kernels.Recorder) {
				r.Gaussian(grades, sets)
				r.GaussianGradient(out, byGrades, sets)
				r.GaussianGradient(kernels.GaussianGradients{Centres: centresAlone}, byGrades, sets)
			})

			var want []float64
			dx, dc, ds := make([]float64, len(x)), make([]float64, terms), make([]float64, terms)
			for i, value := range x {
				for range test.grid[i%inputs] {
					term := len(want) % terms
					width := math.Exp(float64(logWidths[term]))
					z := (float64(value) - float64(centres[term])) / width
					pull := float64(upstream[len(want)]) * math.Exp(-z*z/2) * z
					dx[i], dc[term], ds[term] = dx[i]-pull/width, dc[term]+pull/width, ds[term]+pull*z
					want = append(want, math.Exp(-z*z/2))
				}
			}
			b.Near("grades", grades, want)
			b.Near("dx", out.X, dx)
			b.Near("dc", out.Centres, dc)
			b.Near("dc alone", centresAlone, dc)
			b.Near("ds", out.LogWidths, ds)
		})
	}
}
