// Package kernels is the contract between the graph and the arithmetic behind it. Its back ends
// are kernels/cpu and kernels/cuda, and kernels/kerneltest holds the one suite that both pass.
//
// Work is recorded once, as a [Program], and replayed. Whatever changes from one replay to the
// next is in a [Step] or in a [Buffer].
//
// These rules hold for every kernel:
//   - Values are float32, and matrices are stored by rows without gaps. A buffer may be a slice
//     of another, so it is aligned to four bytes only.
//   - An output is overwritten whole and shares no memory with an input. A nil output is not wanted.
//   - The caller has checked the shapes. Every size is at least 1.
//   - Sums are split by shape, never by the number of cores, and added in a fixed order. One
//     device therefore gives the same bits every time.
package kernels

// Buffer is a run of float32 values in the memory of a Device.
type Buffer interface {
	Len() int
	// Slice returns values from to to-1, sharing their memory.
	Slice(from, to int) Buffer
}

// Matrix is a Buffer with a shape.
type Matrix struct {
	Data       Buffer
	Rows, Cols int
}

// Device owns memory and runs kernels. Any goroutine may call it, one at a time.
type Device interface {
	// Name describes the hardware. Devices whose names agree up to any comma give the same bits.
	Name() string
	// Memory is the number of bytes that a job may use.
	Memory() int64
	// Peak is the most arithmetic that the hardware can do. It may take a moment to measure.
	Peak() (Peak, error)
	// Alloc returns n zeros.
	Alloc(n int) (Buffer, error)
	// Upload returns a buffer that holds values. It may share their memory.
	Upload(values []float32) (Buffer, error)
	// Free releases a buffer from Alloc or Upload.
	Free(b Buffer)
	// Write and Read copy a whole buffer, after all the work that was started before them.
	Write(dst Buffer, src []float32) error
	Read(dst []float32, src Buffer) error
	// Record returns the kernels that record calls for, in order, without running them.
	Record(record func(Recorder)) (Program, error)
	Close() error

	Fitter
}

// Peak counts float32 operations in a second, leaving out any tensor cores.
type Peak struct {
	MultiplyAdds float64
	// Pairs are a minimum and a maximum.
	Pairs float64
}

// Program is a recorded list of kernels, with the scratch memory that they need.
type Program interface {
	// Run replays the program once for each step. It may return before the work is done.
	Run(steps []Step) error
	Close()
}

// Recorder appends kernels to a Program. It has one interface for each family of kernels.
type Recorder interface {
	ArrayKernels
	GaussianKernels
	LossKernels
	SugenoKernels
	ComposeKernels
	RuleBaseKernels
	DenseKernels
	OptimiserKernels
}
