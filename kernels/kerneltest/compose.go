package kerneltest

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

var composeTests = []test{
	{"Compose", testCompose}, {"ComposeKnownAnswers", testComposeKnownAnswers},
	{"ComposeCopiesGrades", testComposeCopiesGrades}, {"ComposeOddGrades", testComposeOddGrades}, {"Complemented", testComplemented},
}

// Compositions lists every kind.
var Compositions = func() (all []kernels.Composition) {
	for _, and := range []bool{false, true} {
		for norms := range kernels.Godel {
			all = append(all, kernels.Composition{Norms: norms, And: and})
		}
		for norms := range kernels.Product {
			all = append(all, kernels.Composition{Norms: norms, And: and, Directed: true})
		}
	}
	return append(all, kernels.Composition{Norms: kernels.Godel}, kernels.Composition{Norms: kernels.Goguen})
}()

// ComposeCase is a composition in host memory, with the gradient by its outputs.
type ComposeCase struct {
	How       kernels.Composition
	N         int
	X, M, ByY []float32
}

// Grades is a kind of data.
type Grades int

// The kinds of data. All are multiples of 2⁻¹¹, so that float32 and float64 see the same ties.
const (
	Even         Grades = iota // spread over [0, 1]
	SparseInputs               // and in a few levels, so that there are many ties
	SparseMatrix
	Crisp // 0 and 1, with some factors of exactly 0
	Faint // low enough that long sums and products are not saturated
	GradeKinds
)

// NewComposeCase returns random grades. A third of the gains are 0, and so are those of every fifth row.
func (b *Bench) NewComposeCase(how kernels.Composition, kind Grades, rows, n, p int) ComposeCase {
	const fine = 1 << 11
	grades := func(count, levels int, share, height float64) []float32 {
		values := make([]float32, count)
		for i := range values {
			if b.Random.Float64() < share {
				values[i] = float32(math.Ceil(b.Random.Float64()*height*float64(levels)) / float64(levels))
			}
			if how.And {
				values[i] = 1 - values[i]
			}
		}
		return values
	}
	c, few := ComposeCase{How: how, N: n, ByY: b.Normal(rows*p, 0, 1)}, min(0.5, 4/float64(n))
	switch kind {
	case Even:
		c.X, c.M = grades(rows*n, fine, 1, 1), grades(n*p, fine, 1, 1)
	case SparseInputs:
		c.X, c.M = grades(rows*n, 4, few, 1), grades(n*p, 8, 0.9, 1)
	case SparseMatrix:
		c.X, c.M = grades(rows*n, 8, 0.9, 1), grades(n*p, 4, few, 1)
	case Crisp:
		c.X, c.M = grades(rows*n, 1, 0.4, 1), grades(n*p, 2, few, 1)
	default:
		c.X, c.M = grades(rows*n, fine, 1, 1), grades(n*p, fine, 1, few)
	}
	for i := range c.ByY {
		if i/p%5 == 4 || b.Random.IntN(3) == 0 {
			c.ByY[i] = 0
		}
	}
	return c
}

// RunCompose returns the outputs, and the gradients if the composition has any. If N is an odd
// multiple of 4 the buffers start on 16 bytes, as wide loads need.
func (b *Bench) RunCompose(c ComposeCase) (y, dx, dm kernels.Buffer) {
	lead := 0
	if c.N%8 == 4 {
		lead = -fence & 3
	}
	input := func(values []float32) kernels.Buffer {
		return b.Input(append(make([]float32, lead), values...)).Slice(lead, lead+len(values))
	}
	output := func(like []float32) kernels.Buffer { return b.Output(lead+len(like)).Slice(lead, lead+len(like)) }
	job := kernels.ComposeJob{
		X: kernels.Matrix{Data: input(c.X), Rows: len(c.X) / c.N, Cols: c.N}, M: kernels.Matrix{Data: input(c.M), Rows: c.N, Cols: len(c.M) / c.N}, How: c.How,
	}
	y, byY, trace := output(c.ByY), input(c.ByY), output(c.ByY)
	if c.How.Norms < kernels.Godel {
		dx, dm = output(c.X), output(c.M)
	}
	b.Run(kernels.Step{}, func(r kernels.Recorder) {
		if c.How.Traced() {
			r.Compose(y, trace, job)
		} else {
			r.Compose(y, nil, job)
			trace = y
		}
		if dx != nil {
			r.ComposeGradient(kernels.ComposeGradients{X: dx}, byY, trace, job)
			r.ComposeGradient(kernels.ComposeGradients{M: dm}, byY, trace, job)
		}
	})
	return y, dx, dm
}

// ComposeBits returns the bits of all that RunCompose does.
func (b *Bench) ComposeBits(c ComposeCase) (bits []uint32) {
	y, dx, dm := b.RunCompose(c)
	for _, result := range []kernels.Buffer{y, dx, dm} {
		if result == nil {
			break
		}
		for _, value := range b.Read(result) {
			bits = append(bits, math.Float32bits(value))
		}
	}
	return bits
}

// CheckCompose compares a case with float64. Where nothing is rounded, the outputs must be exact.
func (b *Bench) CheckCompose(c ComposeCase) {
	b.Helper()
	const underflow = 1e-30
	name := fmt.Sprintf("%+v, %d × %d × %d: ", c.How, len(c.X)/c.N, c.N, len(c.M)/c.N)
	y, dx, dm := b.RunCompose(c)
	wantY, wantX, wantM := c.reference()
	b.near(name+"y", widen(b.Read(y)), wantY, underflow)
	if c.How.Norms != kernels.Product && c.How.Norms != kernels.Goguen && !slices.Equal(widen(b.Read(y)), wantY) {
		b.Error(name + "y is not exact")
	}
	if dx != nil {
		b.near(name+"dx", widen(b.Read(dx)), wantX, underflow)
		b.near(name+"dm", widen(b.Read(dm)), wantM, underflow)
	}
}

func testCompose(t *testing.T, device kernels.Device) {
	shapes := [][3]int{{1, 1, 1}, {3, 331, 37}, {131, 9, 2}, {37, 70, 33}, {600, 5, 7}, {2, 7, 530}, {21, 36, 20}}
	for i, how := range Compositions {
		for j, shape := range shapes {
			b := NewBench(t, device)
			b.CheckCompose(b.NewComposeCase(how, Grades(i+j)%GradeKinds, shape[0], shape[1], shape[2]))
		}
	}
}

func testComposeKnownAnswers(t *testing.T, device kernels.Device) {
	type floats = []float32
	x, and, or, one := floats{0.7, 0.4}, floats{0.2, 0.5}, floats{0.8, 0.7}, floats{1}
	input, column := floats{0.2, 0.9, 0.6}, floats{0.7, 0.1, 0.1}
	pairs, anyGains := floats{1, 0.2, 0.4, 1, 0, 0.5}, make(floats, 6)
	directed := kernels.Composition{Directed: true}
	for _, known := range []struct {
		ComposeCase
		y, dm, dx floats
	}{
		{ComposeCase{kernels.Composition{And: true}, 2, x, and, one}, floats{0.5}, floats{0, 1}, floats{0, 0}},
		{ComposeCase{kernels.Composition{}, 2, x, or, one}, floats{0.7}, floats{0, 0}, floats{1, 0}},
		{ComposeCase{kernels.Composition{Norms: kernels.Product, And: true}, 2, x, and, one}, floats{0.532}, floats{0.21, 0.456}, floats{0.56, 0.38}},
		{ComposeCase{kernels.Composition{Norms: kernels.Product}, 2, x, or, one}, floats{0.6832}, floats{0.504, 0.176}, floats{0.576, 0.308}},
		{ComposeCase{kernels.Composition{Norms: kernels.Lukasiewicz, And: true}, 2, x, and, one}, floats{0.8}, floats{1, 1}, floats{1, 1}},
		{ComposeCase{kernels.Composition{Norms: kernels.Lukasiewicz}, 2, x, or, one}, floats{0.6}, floats{1, 1}, floats{1, 1}},
		// One column, with targets of 0.8 and 0.1.
		{ComposeCase{kernels.Composition{}, 3, input, column, floats{-0.6}}, floats{0.2}, floats{0, 0, 0}, floats{-0.6, 0, 0}},
		{ComposeCase{directed, 3, input, column, floats{-0.6}}, floats{0.2}, floats{0, -0.6, -0.6}, floats{-0.6, 0, 0}},
		{ComposeCase{directed, 3, input, column, floats{0.1}}, floats{0.2}, floats{0.1, 0, 0}, floats{0.1, 0, 0}},
		// Two pairs in one matrix. The last targets have no solution.
		{ComposeCase{kernels.Composition{Norms: kernels.Godel}, 2, pairs, floats{0.9, 0.4, 0.3, 0.8}, anyGains}, floats{0.9, 0.4, 0.3, 0.8, 0.3, 1}, nil, nil},
		{ComposeCase{kernels.Composition{Norms: kernels.Goguen}, 2, pairs, floats{0.9, 0.4, 0.3, 0.8}, anyGains}, floats{0.9, 0.4, 0.3, 0.8, 0.6, 1}, nil, nil},
		{ComposeCase{kernels.Composition{Norms: kernels.Godel}, 2, pairs, floats{0.9, 0.3, 0.2, 0.8}, anyGains}, floats{0.9, 0.3, 0.2, 0.3, 0.2, 1}, nil, nil},
	} {
		b, name := NewBench(t, device), fmt.Sprintf("%+v: ", known.How)
		y, dx, dm := b.RunCompose(known.ComposeCase)
		if b.Near(name+"y", y, widen(known.y)); dx != nil {
			b.Near(name+"dx", dx, widen(known.dx))
			b.Near(name+"dm", dm, widen(known.dm))
		}
	}
}

// Minima and maxima hand on a grade with all its bits, however small it is.
func testComposeCopiesGrades(t *testing.T, device kernels.Device) {
	grades := []float32{0, 1e-42, 1e-30, 0.1, 1 - 0x1p-24, 1}
	for how, other := range map[kernels.Composition]float32{{}: 1, {And: true}: 0} {
		b := NewBench(t, device)
		y, _, _ := b.RunCompose(ComposeCase{how, 1, grades, []float32{other}, grades})
		if got := b.Read(y); !slices.Equal(got, grades) {
			t.Errorf("%+v gives %v, want %v", how, got, grades)
		}
	}
}

// Grades outside [0, 1] count as the nearer bound, and −0 as 0. A tiny factor does not hide the others.
func testComposeOddGrades(t *testing.T, device kernels.Device) {
	minusZero := float32(math.Copysign(0, -1))
	for _, how := range Compositions {
		b, gains := NewBench(t, device), []float32{1, -2, 3, -4}
		y, dx, dm := b.RunCompose(ComposeCase{how, 2, []float32{minusZero, 0.5, -3, 7}, []float32{minusZero, 1.5, 0.25, -1e-9}, gains})
		wantY, wantX, wantM := ComposeCase{how, 2, []float32{0, 0.5, 0, 1}, []float32{0, 1, 0.25, 0}, gains}.reference()
		if b.Near(fmt.Sprintf("%+v: y", how), y, wantY); dx != nil {
			b.Near(fmt.Sprintf("%+v: dx", how), dx, wantX)
			b.Near(fmt.Sprintf("%+v: dm", how), dm, wantM)
		}
	}
	b := NewBench(t, device)
	_, _, dm := b.RunCompose(ComposeCase{kernels.Composition{Norms: kernels.Product, And: true}, 2, []float32{1e-44, 0.3}, []float32{0, 0}, []float32{1}})
	b.Near("dm beside a tiny factor", dm, []float64{0.3, 0})
}

func testComplemented(t *testing.T, device kernels.Device) {
	for _, shape := range [][2]int{{1, 1}, {301, 3}, {5, 77}} {
		b, rows, n := NewBench(t, device), shape[0], shape[1]
		x, byBoth := b.Normal(rows*n, 0.5, 0.1), b.Normal(2*rows*n, 0, 1)
		matrix, upstream, both, byX := b.Matrix(x, n), b.Input(byBoth), b.Output(2*rows*n), b.Output(rows*n)
		b.Run(kernels.Step{}, func(r kernels.Recorder) {
			r.Complemented(both, matrix)
			r.ComplementedGradient(kernels.Matrix{Data: byX, Rows: rows, Cols: n}, upstream)
		})
		var wantBoth, wantByX []float64
		for row := range rows {
			grades := widen(x[row*n:][:n])
			wantBoth = append(append(wantBoth, grades...), complement(grades)...)
			for i := range n {
				wantByX = append(wantByX, float64(byBoth[2*row*n+i]-byBoth[(2*row+1)*n+i]))
			}
		}
		b.Near("grades", both, wantBoth)
		b.Near("gradient", byX, wantByX)
	}
}
