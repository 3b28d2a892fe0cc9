package cpu

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
	"github.com/fuzzygrad/fuzzygrad/kernels/kerneltest"
)

func TestKernels(t *testing.T) {
	for _, loops := range simd.Sets() {
		t.Run(loops.Name, func(t *testing.T) { kerneltest.Run(t, &Device{loops: loops}) })
	}
}

// Every remainder of the register blocks, in rows, inputs and rules.
func TestEverySmallShape(t *testing.T) {
	for _, loops := range simd.Sets() {
		b := kerneltest.NewBench(t, &Device{loops: loops})
		for n := 1; n <= 26; n++ {
			shape := kerneltest.SugenoShape{Rows: 27 - n, Inputs: n, Rules: 3 * n, Outputs: 1 + n%3, Order: 1}
			b.CheckSugeno(b.NewSugenoCase(shape, kernels.SquaredError, false))
		}
	}
}

func gradientProgram(b *kerneltest.Bench) (kernels.Program, kernels.Buffer) {
	const rows, inputs, rules = 5000, 6, 40
	out := b.Output(inputs * rules)
	job := kernels.SugenoJob{
		X: b.Matrix(b.Normal(rows*inputs, 0, 1), inputs), Batch: rows,
		Objective: kernels.Objective{Targets: b.Input(b.Normal(rows, 0, 1)), Scale: 1},
		Rules: kernels.SugenoRules{
			Inputs: inputs, Rules: rules, Outputs: 1, Sharpness: 1, Centres: b.Input(b.Normal(inputs*rules, 0, 1)),
			LogWidths: b.Input(b.Normal(inputs*rules, 0, 0.1)), Conclusions: b.Input(b.Normal(rules, 0, 1)),
		},
	}
	return b.Record(func(r kernels.Recorder) { r.SugenoGradient(kernels.SugenoGradients{Centres: out}, job) }), out
}

func TestBitsDependOnNeitherCoresNorOtherJobs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var programs []kernels.Program
	var results []kernels.Buffer
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		program, out := gradientProgram(kerneltest.NewBench(t, New()))
		programs, results = append(programs, program), append(results, out)
	}
	var running sync.WaitGroup
	for _, program := range programs {
		running.Go(func() {
			if err := program.Run(make([]kernels.Step, 20)); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	for _, result := range results[1:] {
		if !slices.Equal(values(result), values(results[0])) {
			t.Error("the gradient depends on the number of cores")
		}
	}
}

func TestReplayAllocatesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	program, _ := gradientProgram(kerneltest.NewBench(t, New()))
	steps := make([]kernels.Step, 1)
	if allocations := testing.AllocsPerRun(5, func() { _ = program.Run(steps) }); allocations > 0 {
		t.Errorf("a step made %v allocations", allocations)
	}
}
