//go:build gpu

package cuda

// #include "arguments.h"
import "C"

import (
	"fmt"
	"math/bits"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

const (
	warp       = C.WARP
	block      = C.BLOCK
	largeBlock = C.LARGE_BLOCK
)

// geometry is the grid and block of a launch. A y or z of 0 means 1.
type geometry struct {
	x, y, z              int
	threads, sharedBytes int
}

// threadEach gives every item a thread.
func threadEach(items int) geometry { return geometry{x: ceilDiv(items, block), threads: block} }

type launch struct {
	kernel   kernel
	function cu.Function
	geometry geometry
	args     unsafe.Pointer
}

// recorder builds a program. It keeps its first error and does nothing after it.
type recorder struct {
	program *program
	tuning  tuning
	err     error

	workspace buffer
	// The last kernel's results that are still in parts. Adam adds them up on its way if it comes
	// next; any other launch has them added first.
	pending []partSum
}

// emit appends a launch. A is a structure from arguments.h.
func emit[A any](r *recorder, k kernel, g geometry, args A) {
	r.flush()
	if r.err != nil {
		return
	}
	if g.x > maxBlocks || max(g.y, g.z) > maxGridRows {
		r.err = fmt.Errorf("the job is too large for the GPU: %s would need %d × %d × %d blocks",
			k.name, g.x, max(g.y, 1), max(g.z, 1))
		return
	}
	function, err := r.program.device.function(k)
	if err != nil {
		r.err = fmt.Errorf("loading the GPU kernel %s: %w", k.name, err)
		return
	}
	r.program.launches = append(r.program.launches, launch{k, function, g, unsafe.Pointer(&args)})
}

// allocate returns uninitialised memory that lasts as long as the program.
func (r *recorder) allocate(floats int) buffer {
	if r.err != nil {
		return buffer{}
	}
	var b buffer
	if b, r.err = r.program.device.allocate(floats); r.err == nil {
		r.program.scratch = append(r.program.scratch, b)
	}
	return b
}

// borrow returns memory that later kernels of the program may use too.
func (r *recorder) borrow(floats int) buffer {
	if r.workspace.length < floats {
		r.workspace = r.allocate(floats)
	}
	return r.workspace
}

// constant puts a table on the device for as long as the program lasts.
func constant[T any](r *recorder, values []T) cu.DevicePtr {
	b := r.allocate(len(bytesOf(values)) / floatBytes)
	if r.err == nil {
		r.err = send(r.program.device, b.address, values)
	}
	return b.address
}

func in(b kernels.Buffer) C.In   { return C.In(own(b).address) }
func out(b kernels.Buffer) C.Out { return C.Out(own(b).address) }

func truth(holds bool) C.int32_t {
	if holds {
		return 1
	}
	return 0
}

func ceilDiv(n, size int) int { return (n + size - 1) / size }
func roundUp(n, size int) int { return ceilDiv(n, size) * size }

func clamp(n, low, high int) int { return max(low, min(n, high)) }

// floorPower and ceilPower round to a power of two, which is at least 1.
func floorPower(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }
func ceilPower(n int) int  { return floorPower(2*n - 1) }
