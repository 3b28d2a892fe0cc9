package kerneltest

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

func testNearest(t *testing.T, device kernels.Device) {
	for _, size := range [][3]int{{1, 1, 1}, {100, 3, 1}, {1025, 2, 33}, {50, 300, 7}, {31, 4, 1000}} {
		b, rows, cols, count := NewBench(t, device), size[0], size[1], size[2]
		// Small whole numbers far from zero: the distances are exact, and ties are common.
		x, centres := b.Normal(rows*cols, 1e4, 2), b.Normal(cols*count, 1e4, 2)
		for _, values := range [][]float32{x, centres} {
			for i, v := range values {
				values[i] = float32(int(v))
			}
		}
		index, distance := make([]int32, rows), make([]float32, rows)
		b.Must(device.Nearest(index, distance, b.Matrix(x, cols), centres))
		for row := range rows {
			distances := make([]float32, count)
			for i, centre := range centres {
				offset := x[row*cols+i/count] - centre
				distances[i%count] += offset * offset
			}
			if least := slices.Min(distances); distance[row] != least || int(index[row]) != slices.Index(distances, least) {
				t.Fatalf("%v: row %d is %g from centre %d, want %g from %d", size, row, distance[row], index[row], least, slices.Index(distances, least))
			}
		}
	}
}

func testGram(t *testing.T, device kernels.Device) {
	for i, shape := range []SugenoShape{{1, 1, 1, 1, 0}, {70, 2, 5, 2, 1}, {333, 4, 17, 1, 1}, {129, 3, 9, 3, 0}, {40, 150, 1, 2, 1}, {9001, 1, 3, 1, 1}} {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			b := NewBench(t, device)
			c := b.NewSugenoCase(shape, kernels.SquaredError, i%3 == 1)
			job := b.sugenoJob(c)
			design := kernels.Design{X: job.X, Rules: job.Rules, Targets: job.Objective.Targets, Weights: job.Objective.Weights, Premises: i%2 == 1, Output: shape.Outputs - 1}
			if !design.Premises {
				design.Rules.Conclusions = nil
			}
			got, err := device.Gram(design)
			b.Must(err)
			a := c.designMatrix(design)
			var want mat.Dense
			want.Mul(a.T(), a)
			b.near("AᵀA", got, want.RawMatrix().Data, 0)
		})
	}
	t.Run("sums in float64", func(t *testing.T) {
		b := NewBench(t, device)
		c := b.NewSugenoCase(SugenoShape{Rows: 1001, Inputs: 1, Rules: 1, Outputs: 1}, kernels.SquaredError, false)
		c.Goal.Targets = slices.Repeat([]float32{4097}, c.Rows) // its square needs 25 bits
		job := b.sugenoJob(c)
		got, err := device.Gram(kernels.Design{X: job.X, Rules: job.Rules, Targets: job.Objective.Targets})
		b.Must(err)
		if want := 1001.0 * 4097 * 4097; got[3] != want {
			t.Errorf("the sum of squared targets is %.0f, want %.0f", got[3], want)
		}
	})
}

func (c SugenoCase) designMatrix(design kernels.Design) *mat.Dense {
	a := mat.NewDense(c.Rows, design.Columns(), nil)
	for row := range c.Rows {
		p := c.forward(row, func(int) bool { return true })
		var entries []float64
		for _, phi := range p.phi {
			for _, share := range p.shares {
				entries = append(entries, phi*share)
			}
		}
		if design.Premises {
			for i, slope := range slices.Concat(p.byCentre, p.byLogWidth) {
				r := i % c.Rules
				entries = append(entries, p.shares[r]*(p.answers[design.Output*c.Rules+r]-p.y[design.Output])*slope)
			}
		}
		for col, entry := range append(entries, widen(c.Goal.Targets[row*c.Outputs:][:c.Outputs])...) {
			if c.Goal.Weights != nil {
				entry *= math.Sqrt(float64(c.Goal.Weights[row]))
			}
			a.Set(row, col, entry)
		}
	}
	return a
}
