// Package cpu runs the kernels on every core, in AVX-512 or AVX2 where the processor has them and
// in portable Go elsewhere. The build tag purego leaves the assembly out.
//
// A kernel cuts its rows into parts by shape, and works through each part one tile of rows at a
// time, so that a tile's intermediate values stay in cache.
package cpu

//go:generate go run -C gen . -out ../internal/simd/loops_amd64.s -stubs ../internal/simd/loops_amd64.go -pkg simd

import (
	"fmt"
	"runtime"
	"time"

	"github.com/pbnjay/memory"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// Device is the processor. It is safe for concurrent use, though each Program is not.
type Device struct {
	loops simd.Set
}

// New returns the processor, with its widest vector instructions.
func New() *Device { return &Device{loops: simd.Sets()[0]} }

// Buffer is the CPU's kernels.Buffer.
type Buffer []float32

// Len implements kernels.Buffer.
func (b Buffer) Len() int { return len(b) }

// Slice implements kernels.Buffer.
func (b Buffer) Slice(from, to int) kernels.Buffer { return b[from:to:to] }

// values is nil for a nil buffer.
func values(b kernels.Buffer) []float32 {
	if b == nil {
		return nil
	}
	return b.(Buffer)
}

// Name implements kernels.Device.
func (d *Device) Name() string {
	if cores := runtime.GOMAXPROCS(0); cores > 1 {
		return fmt.Sprintf("CPU (%s), %d cores", d.loops.Name, cores)
	}
	return fmt.Sprintf("CPU (%s), 1 core", d.loops.Name)
}

// Memory implements kernels.Device.
func (*Device) Memory() int64 { return int64(memory.TotalMemory()) }

// Peak implements kernels.Device. It keeps every core busy in registers for some milliseconds.
func (d *Device) Peak() (kernels.Peak, error) {
	return kernels.Peak{MultiplyAdds: d.bestRate(d.loops.MultiplyAdds), Pairs: d.bestRate(d.loops.Pairs)}, nil
}

func (d *Device) bestRate(spin func(turns int) int) (best float64) {
	const tries, tasksPerCore, turns = 50, 16, 1 << 13
	p := d.newProgram()
	p.tasks(tasksPerCore*p.workers, func(int, int) { spin(turns) })
	operations := float64(tasksPerCore * p.workers * spin(turns))
	for range tries {
		start := time.Now()
		p.runOnce()
		best = max(best, operations/max(time.Since(start), 1).Seconds())
	}
	return best
}

// Alloc implements kernels.Device.
func (*Device) Alloc(n int) (kernels.Buffer, error) { return Buffer(aligned[float32](n)), nil }

// Upload implements kernels.Device. The buffer is the slice itself.
func (*Device) Upload(values []float32) (kernels.Buffer, error) { return Buffer(values), nil }

// Free implements kernels.Device. The garbage collector does the work.
func (*Device) Free(kernels.Buffer) {}

// Write implements kernels.Device.
func (*Device) Write(dst kernels.Buffer, src []float32) error { return copyWhole(values(dst), src) }

// Read implements kernels.Device.
func (*Device) Read(dst []float32, src kernels.Buffer) error { return copyWhole(dst, values(src)) }

func copyWhole(dst, src []float32) error {
	if len(dst) != len(src) {
		return fmt.Errorf("cpu: cannot copy %d values into %d", len(src), len(dst))
	}
	copy(dst, src)
	return nil
}

// Close implements kernels.Device.
func (*Device) Close() error { return nil }

// Record implements kernels.Device.
func (d *Device) Record(record func(kernels.Recorder)) (kernels.Program, error) {
	p := d.newProgram()
	record(p)
	return p, nil
}

// program is a kernels.Recorder and the kernels.Program that it makes.
type program struct {
	loops   *simd.Set
	workers int
	stages  []*stage
	step    kernels.Step
}

func (d *Device) newProgram() *program {
	return &program{loops: &d.loops, workers: runtime.GOMAXPROCS(0)}
}

func (p *program) Run(steps []kernels.Step) error {
	for _, p.step = range steps {
		p.runOnce()
	}
	return nil
}

func (p *program) runOnce() {
	for _, s := range p.stages {
		s.run()
	}
}

func (p *program) Close() { p.stages = nil }

// tasks records independent pieces of work.
func (p *program) tasks(count int, do func(task, worker int)) {
	p.stages = append(p.stages, &stage{tasks: count, workers: min(count, p.workers), do: do})
}

// perWorker returns a function that gives each worker scratch of its own, made when it first asks.
func perWorker[S any](p *program, newScratch func() *S) func(worker int) *S {
	all := make([]*S, p.workers)
	return func(worker int) *S {
		if all[worker] == nil {
			all[worker] = newScratch()
		}
		return all[worker]
	}
}

// serial records work for one core.
func (p *program) serial(do func()) { p.tasks(1, func(int, int) { do() }) }

// spans records work on items 0 to n-1, each of which costs about as much as touching cost values.
// The spans start at multiples of simd.Lanes items, or of fewer if the items are large.
func (p *program) spans(n, cost int, do func(from, to int)) {
	const valuesPerTask = 1 << 14
	length := max(1, valuesPerTask/cost)
	if length > simd.Lanes {
		length = simd.Pad(length)
	}
	p.tasks(ceilDiv(n, length), func(task, _ int) { do(task*length, min(n, (task+1)*length)) })
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
