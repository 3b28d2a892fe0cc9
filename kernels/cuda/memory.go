//go:build gpu

package cuda

import (
	"errors"
	"fmt"

	"gorgonia.org/cu"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

const floatBytes, megabyte = 4, 1 << 20

// buffer is a run of floats in device memory.
type buffer struct {
	address cu.DevicePtr
	length  int
}

func (b buffer) Len() int { return b.length }

func (b buffer) Slice(from, to int) kernels.Buffer {
	if from < 0 || to < from || to > b.length {
		panic(fmt.Sprintf("cuda: slice [%d:%d] of a buffer of %d values", from, to, b.length))
	}
	return buffer{b.at(from), to - from}
}

func (b buffer) at(index int) cu.DevicePtr { return b.address + cu.DevicePtr(index*floatBytes) }

func (b buffer) overlaps(other buffer) bool {
	return b.address < other.at(other.length) && other.address < b.at(b.length)
}

func (b buffer) contains(other buffer) bool {
	return b.address <= other.address && other.at(other.length) <= b.at(b.length)
}

// own unwraps a buffer of this back end. A nil buffer has address 0.
func own(b kernels.Buffer) buffer {
	if b == nil {
		return buffer{}
	}
	return b.(buffer)
}

func (d *device) allocate(floats int) (buffer, error) {
	address, err := cu.MemAlloc(int64(max(floats, 1)) * floatBytes)
	if errors.Is(err, cu.OutOfMemory) {
		free, total, _ := cu.MemInfo() // zeros if it fails; the message still names the cause
		return buffer{}, fmt.Errorf("the GPU is out of memory: %d MB more are needed, and %d of its %d MB are free",
			ceilDiv(floats, megabyte/floatBytes), free/megabyte, total/megabyte)
	}
	if err != nil {
		return buffer{}, fmt.Errorf("allocating GPU memory: %w", err)
	}
	d.allocations[address] = true
	return buffer{address, floats}, nil
}

func (d *device) free(address cu.DevicePtr) error {
	if !d.allocations[address] {
		return nil
	}
	delete(d.allocations, address)
	return cu.MemFree(address)
}

// filled returns a new buffer that fill has written.
func (d *device) filled(floats int, fill func(buffer) error) (kernels.Buffer, error) {
	var b buffer
	err := d.do(func() (err error) {
		if b, err = d.allocate(floats); err != nil {
			return err
		}
		if err = fill(b); err != nil {
			return errors.Join(err, d.free(b.address))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (d *device) Alloc(n int) (kernels.Buffer, error) {
	return d.filled(n, func(b buffer) error { return cu.MemsetD32Async(b.address, 0, int64(n), d.stream) })
}

func (d *device) Upload(values []float32) (kernels.Buffer, error) {
	return d.filled(len(values), func(b buffer) error { return send(d, b.address, values) })
}

func (d *device) Free(b kernels.Buffer) {
	// A fault stays with the context, so the next call that returns an error reports it.
	_ = d.do(func() error { return errors.Join(d.wait(), d.free(own(b).address)) })
}

func (d *device) Write(dst kernels.Buffer, src []float32) error {
	if len(src) != dst.Len() {
		return fmt.Errorf("writing %d values to a buffer of %d", len(src), dst.Len())
	}
	return d.do(func() error { return send(d, own(dst).address, src) })
}

func (d *device) Read(dst []float32, src kernels.Buffer) error {
	if len(dst) != src.Len() {
		return fmt.Errorf("reading %d values from a buffer of %d", len(dst), src.Len())
	}
	return d.do(func() error { return receive(d, dst, own(src).address) })
}
