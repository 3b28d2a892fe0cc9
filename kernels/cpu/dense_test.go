package cpu

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
	"github.com/fuzzygrad/fuzzygrad/kernels/kerneltest"
)

// Every remainder of the lanes and of the register blocks.
func TestEverySmallNetwork(t *testing.T) {
	for _, loops := range simd.Sets() {
		b := kerneltest.NewBench(t, &Device{loops: loops})
		for n := 1; n <= 26; n++ {
			b.CheckDense(b.NewDenseCase(11*n, []int{n, 27 - n, 1 + n%7}, kernels.LossKind(n%3), n%2 == 0))
		}
	}
}

// The data is large enough for its rows to be fetched ahead, and each part has several tiles.
func TestBatchFromLargeData(t *testing.T) {
	for _, loops := range simd.Sets() {
		b := kerneltest.NewBench(t, &Device{loops: loops})
		c := b.NewDenseCase(33000, []int{63, 2}, kernels.CrossEntropy, true)
		c.Batch = 3001
		b.CheckDense(c)
	}
}

// networkProgram records the gradient of a random network, and returns the multiply-adds in a step.
func networkProgram(device *Device, rows, batch int, widths []int, kind kernels.LossKind) (p kernels.Program, work int) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int, scale float32) Buffer {
		values := make(Buffer, n)
		for i := range values {
			values[i] = scale * (random.Float32() - 0.5)
		}
		return values
	}
	job := kernels.DenseJob{
		X: kernels.Matrix{Data: draw(rows*widths[0], 1), Rows: rows, Cols: widths[0]}, Batch: batch,
		Objective: kernels.Objective{Kind: kind, Targets: draw(rows*widths[len(widths)-1], 1), Scale: 1},
	}
	out := kernels.DenseGradients{Loss: make(Buffer, 1)}
	for i, width := range widths[1:] {
		n := widths[i] * width
		job.Layers = append(job.Layers, kernels.DenseLayer{Weights: kernels.Matrix{Data: draw(n, 0.5), Rows: widths[i], Cols: width}, Biases: draw(width, 1)})
		out.Weights, out.Biases = append(out.Weights, make(Buffer, n)), append(out.Biases, make(Buffer, width))
		work += job.Rows() * n * min(2+i, 3)
	}
	p, _ = device.Record(func(r kernels.Recorder) { r.DenseGradient(out, job) })
	return p, work
}

func TestNetworkReplayAllocatesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	program, _ := networkProgram(New(), 1000, 700, []int{5, 4, 3}, kernels.CrossEntropy)
	steps := make([]kernels.Step, 1)
	if allocations := testing.AllocsPerRun(5, func() { _ = program.Run(steps) }); allocations > 0 {
		t.Errorf("a step made %v allocations", allocations)
	}
}

func BenchmarkDenseGradient(b *testing.B) {
	for _, loops := range simd.Sets() {
		for _, c := range []struct {
			rows, batch int
			widths      []int
			kind        kernels.LossKind
		}{
			{16384, 0, []int{33, 11, 11}, kernels.SquaredError}, {16384, 16384, []int{33, 11, 11}, kernels.SquaredError},
			{262144, 16384, []int{33, 11, 11}, kernels.SquaredError}, {16384, 0, []int{33, 11, 11}, kernels.CrossEntropy},
			{262144, 0, []int{33, 11, 11}, kernels.SquaredError},
			{18, 0, []int{33, 11, 11}, kernels.CrossEntropy}, {16384, 0, []int{2, 3, 3, 2}, kernels.SquaredError},
			{16384, 0, []int{64, 64, 64, 10}, kernels.SquaredError}, {16384, 0, []int{231, 11, 21}, kernels.SquaredError},
			{16384, 0, []int{1000, 256, 100}, kernels.SquaredError}, {4096, 256, []int{1000, 256, 100}, kernels.SquaredError},
		} {
			b.Run(fmt.Sprint(loops.Name, c), func(b *testing.B) {
				program, work := networkProgram(&Device{loops: loops}, c.rows, c.batch, c.widths, c.kind)
				steps := make([]kernels.Step, 1)
				for b.Loop() {
					steps[0].Pass++
					_ = program.Run(steps)
				}
				b.ReportMetric(float64(work)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "multiply-adds/ns")
			})
		}
	}
}
