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

// The last block is short, and the second case has several parts and several chunks.
func TestSugenoInBlocks(t *testing.T) {
	for _, loops := range simd.Sets() {
		b := kerneltest.NewBench(t, &Device{loops: loops})
		for i, shape := range []kerneltest.SugenoShape{
			{Rows: 60, Inputs: 3, Rules: 1001, Outputs: 2, Order: 1}, {Rows: 8300, Inputs: 1, Rules: 245, Outputs: 16}, {Rows: 40, Inputs: 2, Rules: 49, Outputs: 33},
		} {
			if i == 1 && loops.Name != simd.Sets()[0].Name {
				continue
			}
			c := b.NewSugenoCase(shape, kernels.CrossEntropy, true)
			c.Batch, c.DropRule = shape.Rows-3, i == 2
			if blockRules(kernels.SugenoRules{Inputs: shape.Inputs, Rules: shape.Rules, Outputs: shape.Outputs, Order: shape.Order}, c.Batch, true) >= shape.Rules {
				t.Errorf("%v is one block", shape)
			}
			b.CheckSugeno(c)
		}
	}
}

func TestVectorShuffleIsTheShuffle(t *testing.T) {
	for _, loops := range simd.Sets() {
		for _, rows := range []int{16, 17, 100, 4097, 1<<24 + 3, 1<<31 - 1} {
			shuffle, got, want := kernels.NewShuffle(rows), make([]uint32, min(rows, 999)), make([]uint32, min(rows, 999))
			step := kernels.Step{Seed: uint32(rows), Pass: 5, Offset: uint32(rows - len(got)/2)}
			shuffle.FillWith(loops.Permute, got, 0, &step)
			if shuffle.Fill(want, 0, &step); !slices.Equal(got, want) {
				t.Errorf("%s shuffles %d rows differently", loops.Name, rows)
			}
		}
	}
}
