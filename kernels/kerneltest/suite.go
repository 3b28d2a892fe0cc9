// Package kerneltest is the suite that every kernels.Device must pass.
//
// Kernels run at awkward sizes, on misaligned buffers between fences. The suite checks their
// results against float64, and that fences and inputs are unchanged. Its sizes suit a simulator.
package kerneltest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

type test struct {
	name string
	run  func(*testing.T, kernels.Device)
}

var coreTests = []test{
	{"Memory", testMemory}, {"Arrays", testArrays}, {"Grid", testGrid},
	{"Loss", testLoss}, {"Gaussian", testGaussian}, {"Adam", testAdam},
	{"Sugeno", testSugeno}, {"SugenoExtremes", testSugenoExtremes}, {"SugenoKnownAnswers", testSugenoKnownAnswers},
	{"Replay", testReplay}, {"Nearest", testNearest}, {"Gram", testGram},
}

// Run tests a device.
func Run(t *testing.T, device kernels.Device) {
	runTests(t, device, slices.Concat(coreTests, composeTests, ruleBaseTests, denseTests))
}

func runTests(t *testing.T, device kernels.Device, tests []test) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) { test.run(t, device) })
	}
}

// Bench holds the fenced buffers of one test.
type Bench struct {
	*testing.T
	Device kernels.Device
	Random *rand.Rand
}

// NewBench returns a bench with a fixed seed.
func NewBench(t *testing.T, device kernels.Device) *Bench {
	return &Bench{T: t, Device: device, Random: rand.New(rand.NewPCG(1, 2))}
}

const (
	fence      = 37 // odd, so that the buffer is misaligned
	fenceValue = -12345.5
)

// Must ends the test on an error.
func (b *Bench) Must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// State returns a buffer that a kernel may change.
func (b *Bench) State(values []float32) kernels.Buffer {
	fences := slices.Repeat([]float32{fenceValue}, fence)
	whole, err := b.Device.Upload(slices.Concat(fences, values, fences))
	b.Must(err)
	b.Cleanup(func() {
		if after := b.Read(whole); !slices.Equal(after[:fence], fences) || !slices.Equal(after[fence+len(values):], fences) {
			b.Errorf("a kernel wrote outside a buffer of %d values", len(values))
		}
		b.Device.Free(whole)
	})
	return whole.Slice(fence, fence+len(values))
}

// Input returns a buffer that must not change, or nil for nil.
func (b *Bench) Input(values []float32) kernels.Buffer {
	if values == nil {
		return nil
	}
	buffer := b.State(values)
	b.Cleanup(func() {
		if !slices.Equal(b.Read(buffer), values) {
			b.Errorf("a kernel changed an input of %d values", len(values))
		}
	})
	return buffer
}

// Matrix is Input with a shape.
func (b *Bench) Matrix(values []float32, cols int) kernels.Matrix {
	return kernels.Matrix{Data: b.Input(values), Rows: len(values) / cols, Cols: cols}
}

// Output returns a buffer of NaNs.
func (b *Bench) Output(n int) kernels.Buffer {
	return b.State(slices.Repeat([]float32{float32(math.NaN())}, n))
}

// Read returns a buffer's values.
func (b *Bench) Read(buffer kernels.Buffer) []float32 {
	values := make([]float32, buffer.Len())
	b.Must(b.Device.Read(values, buffer))
	return values
}

// Record returns a program that lasts as long as the test.
func (b *Bench) Record(record func(kernels.Recorder)) kernels.Program {
	b.Helper()
	program, err := b.Device.Record(record)
	b.Must(err)
	b.Cleanup(program.Close)
	return program
}

// Run records kernels and runs them twice, since a replay must not depend on the run before.
func (b *Bench) Run(step kernels.Step, record func(kernels.Recorder)) {
	b.Helper()
	b.Must(b.Record(record).Run([]kernels.Step{step, step}))
}

// Normal returns n normal random numbers.
func (b *Bench) Normal(n int, mean, deviation float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(mean + deviation*b.Random.NormFloat64())
	}
	return values
}

// Tolerance is the error allowed in float32 results, as a share of the largest expected value.
const Tolerance = 1e-4

// Near checks a buffer against float64 values, within Tolerance.
func (b *Bench) Near(name string, got kernels.Buffer, want []float64) {
	b.Helper()
	b.near(name, widen(b.Read(got)), want, 0)
}

// near also allows an absolute error, for results that are 0 only in exact arithmetic.
func (b *Bench) near(name string, got, want []float64, slack float64) {
	b.Helper()
	if len(got) != len(want) {
		b.Fatalf("%s has %d values, want %d", name, len(got), len(want))
	}
	allowed := Tolerance*largest(want) + slack
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= allowed) {
			b.Errorf("%s[%d] = %g, want %g within %.2g", name, i, got[i], want[i], allowed)
			return
		}
	}
}

func largest(values []float64) (top float64) {
	for _, v := range values {
		top = max(top, math.Abs(v))
	}
	return top
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

// batchRows lists the rows of a step's batch.
func batchRows(rows, batch int, step kernels.Step) []uint32 {
	picked := make([]uint32, batch)
	kernels.NewShuffle(rows).Fill(picked, 0, &step)
	return picked
}
