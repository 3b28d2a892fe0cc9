package cpu

import (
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

func TestNetworkReplayAllocatesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	b, p := kerneltest.NewBench(t, New()), New().newProgram()
	p.DenseGradient(kernels.DenseGradients{Weights: []kernels.Buffer{b.Output(15)}, Biases: []kernels.Buffer{b.Output(3)}, Loss: b.Output(1)}, kernels.DenseJob{
		X: b.Matrix(b.Normal(5000, 0, 1), 5), Batch: 700, Layers: []kernels.DenseLayer{{Weights: b.Matrix(b.Normal(15, 0, 1), 3)}},
		Objective: kernels.Objective{Kind: kernels.CrossEntropy, Targets: b.Input(make([]float32, 3000)), Scale: 1},
	})
	if allocations := testing.AllocsPerRun(5, p.runOnce); allocations > 0 {
		t.Errorf("a step made %v allocations", allocations)
	}
}
