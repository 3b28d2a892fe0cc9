package cpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
	"github.com/fuzzygrad/fuzzygrad/kernels/kerneltest"
)

// Every group of vectors, more than one block each way, and both sides as the scalars.
func TestComposeAcrossStripsAndBlocks(t *testing.T) {
	for _, loops := range simd.Sets() {
		for i, how := range kerneltest.Compositions {
			b := kerneltest.NewBench(t, &Device{loops: loops})
			kind := kerneltest.Grades(i) % kerneltest.GradeKinds
			b.CheckCompose(b.NewComposeCase(how, kind, 9+17*i, 67, 300-17*i))
			b.CheckCompose(b.NewComposeCase(how, kind, 5+i, 290, 33))
		}
	}
}

func TestComposeSkipsWithoutChangingABit(t *testing.T) {
	everything := func(live []uint64) {
		for i := range live {
			live[i] = math.MaxUint64
		}
	}
	for _, loops := range simd.Sets() {
		skipping, dense := loops.Compose, loops.Compose
		for i := range dense.Forward {
			dense.Forward[i].Live = func(live []uint64, _, _, _ []float32) { everything(live) }
		}
		for _, rules := range [][]simd.Backward{dense.ByInputs[:], dense.ByMatrix[:], dense.Directed[:]} {
			for i := range rules {
				rules[i].Live = func(live []uint64, _, _ []float32) { everything(live) }
			}
		}
		for _, how := range kerneltest.Compositions {
			for kind := range kerneltest.GradeKinds {
				device := &Device{loops: loops}
				b := kerneltest.NewBench(t, device)
				c := b.NewComposeCase(how, kind, 33, 200, 40)
				device.loops.Compose = dense
				want := b.ComposeBits(c)
				if device.loops.Compose = skipping; !slices.Equal(b.ComposeBits(c), want) {
					t.Errorf("%s, %+v: skipping changes the results on grades of kind %d", loops.Name, how, kind)
				}
			}
		}
	}
}

// The number of cores decides the blocks, and each block decides which side gives the scalars.
func TestComposeBitsDoNotDependOnCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for i, how := range kerneltest.Compositions {
		b := kerneltest.NewBench(t, New())
		c := b.NewComposeCase(how, kerneltest.Grades(i)%kerneltest.GradeKinds, 530, 140, 150)
		runtime.GOMAXPROCS(1)
		want := b.ComposeBits(c)
		if runtime.GOMAXPROCS(16); !slices.Equal(b.ComposeBits(c), want) {
			t.Errorf("%+v: the results depend on the number of cores", how)
		}
	}
}

// gradeMaker gives the grade at a place in a matrix.
type gradeMaker func(random *rand.Rand, row, col, rows, cols int) float64

func even(random *rand.Rand, _, _, _, _ int) float64  { return random.Float64() }
func crisp(random *rand.Rand, _, _, _, _ int) float64 { return float64(random.IntN(2)) }

// uneven has faint rows and columns, whose outputs keep the floors low.
func uneven(random *rand.Rand, row, col, _, _ int) float64 {
	if row%16 == 0 || col%16 == 0 {
		return 0
	}
	return random.Float64()
}

func mostly(value float64) gradeMaker {
	return func(random *rand.Rand, _, _, _, _ int) float64 {
		if random.IntN(20) > 0 {
			return value
		}
		return min(1, max(0, 2*random.Float64()-0.5))
	}
}

func bells(_ *rand.Rand, row, col, _, cols int) float64 {
	return math.Exp(-math.Pow(float64(col-row*61%cols)/float64(cols)/0.05, 2) / 2)
}

func ridge(_ *rand.Rand, row, col, rows, cols int) float64 {
	return math.Exp(-math.Pow((float64(col)/float64(cols)-float64(row)/float64(rows))/0.1, 2) / 2)
}

// composePrograms records a forward pass, which has been run, and each gradient.
func composePrograms(how kernels.Composition, rows, n, p int, x, m gradeMaker) map[string]*program {
	random := rand.New(rand.NewPCG(1, 1))
	matrix := func(rows, cols int, grade gradeMaker) kernels.Matrix {
		data := Buffer(aligned[float32](rows * cols))
		for i := range data {
			data[i] = float32(grade(random, i/cols, i%cols, rows, cols))
		}
		return kernels.Matrix{Data: data, Rows: rows, Cols: cols}
	}
	job := kernels.ComposeJob{X: matrix(rows, n, x), M: matrix(n, p, m), How: how}
	gains := matrix(rows, p, func(random *rand.Rand, _, _, _, _ int) float64 { return random.NormFloat64() }).Data
	y, trace := make(Buffer, rows*p), make(Buffer, rows*p)
	programs := map[string]*program{"forward": New().newProgram()}
	if how.Traced() {
		programs["forward"].Compose(y, trace, job)
	} else {
		programs["forward"].Compose(y, nil, job)
		trace = y
	}
	if programs["forward"].runOnce(); how.Norms < kernels.Godel {
		programs["by inputs"], programs["by matrix"] = New().newProgram(), New().newProgram()
		programs["by inputs"].ComposeGradient(kernels.ComposeGradients{X: make(Buffer, rows*n)}, gains, trace, job)
		programs["by matrix"].ComposeGradient(kernels.ComposeGradients{M: make(Buffer, n*p)}, gains, trace, job)
	}
	return programs
}

func TestComposeReplayAllocatesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for name, program := range composePrograms(kernels.Composition{}, 600, 70, 40, even, mostly(0)) {
		if allocations := testing.AllocsPerRun(3, program.runOnce); allocations > 0 {
			t.Errorf("%s made %v allocations", name, allocations)
		}
	}
}

// BenchmarkCompose reports the terms a nanosecond, skipped or not.
func BenchmarkCompose(b *testing.B) {
	type how = kernels.Composition
	for _, c := range []struct {
		name       string
		how        how
		rows, n, p int
		x, m       gradeMaker
	}{
		{"max-min", how{}, 512, 512, 512, even, even},
		{"max-min uneven", how{}, 512, 512, 512, uneven, uneven},
		{"max-min", how{}, 256, 4096, 4096, even, even},
		{"max-min", how{}, 1, 4096, 4096, even, even},
		{"max-min", how{}, 16, 4096, 4096, even, even},
		{"max-min", how{}, 100000, 7, 5, even, even},
		{"max-min", how{}, 4096, 130, 1, even, even},
		{"max-min", how{}, 20, 8, 6, even, even},
		{"max-min bells", how{}, 256, 2048, 2048, bells, ridge},
		{"directed", how{Directed: true}, 256, 1000, 1001, even, even},
		{"max-product bells", how{Norms: kernels.MaxProduct}, 256, 2048, 2048, bells, ridge},
		{"min-max crisp", how{And: true}, 2048, 64, 128, crisp, mostly(1)},
		{"min-max sparse", how{And: true}, 2048, 150, 16, mostly(0), mostly(1)},
		{"product AND", how{Norms: kernels.Product, And: true}, 2048, 64, 128, even, even},
		{"product AND crisp", how{Norms: kernels.Product, And: true}, 2048, 64, 128, crisp, mostly(1)},
		{"product AND sparse", how{Norms: kernels.Product, And: true}, 2048, 150, 16, mostly(0), mostly(1)},
		{"product OR", how{Norms: kernels.Product}, 2048, 128, 8, even, even},
		{"Lukasiewicz", how{Norms: kernels.Lukasiewicz}, 2048, 64, 128, even, mostly(0)},
		{"Godel", how{Norms: kernels.Godel}, 1024, 1024, 1024, even, even},
		{"Goguen", how{Norms: kernels.Goguen}, 1024, 1024, 1024, even, even},
	} {
		b.Run(fmt.Sprintf("%s %dx%dx%d", c.name, c.rows, c.n, c.p), func(b *testing.B) {
			programs := composePrograms(c.how, c.rows, c.n, c.p, c.x, c.m)
			for _, pass := range []string{"forward", "by inputs", "by matrix"}[:len(programs)] {
				b.Run(pass, func(b *testing.B) {
					for programs[pass].runOnce(); b.Loop(); {
						programs[pass].runOnce()
					}
					b.ReportMetric(float64(b.N*c.rows*c.n*c.p)/float64(b.Elapsed().Nanoseconds()), "terms/ns")
				})
			}
		})
	}
}
