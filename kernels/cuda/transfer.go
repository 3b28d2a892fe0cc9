//go:build gpu

package cuda

import (
	"fmt"
	"unsafe"

	"gorgonia.org/cu"
)

const stageBytes = 2 * megabyte

// staging is the pinned memory that uploads pass through. An asynchronous copy may read its source
// at any later time, so that cannot be Go's memory. The host fills one stage while the other drains.
type staging struct {
	stages [2]stage
	used   int // bytes of the first stage
}

type stage struct {
	pinned  []byte
	drained cu.Event
}

func (s *staging) allocate() (err error) {
	for i := range s.stages {
		if s.stages[i].drained, err = cu.MakeEvent(cu.DisableTiming); err != nil {
			return err
		}
		if s.stages[i].pinned, err = allocatePinned(stageBytes); err != nil {
			return err
		}
	}
	return nil
}

func (s *staging) release() error {
	var errs []error
	for _, each := range s.stages {
		errs = append(errs, freePinned(each.pinned), cu.DestroyEvent(&each.drained))
	}
	return firstError(errs)
}

func (s *staging) send(dst cu.DevicePtr, bytes []byte, stream cu.Stream) error {
	for len(bytes) > 0 {
		if s.used == stageBytes {
			if err := s.swap(stream); err != nil {
				return err
			}
		}
		free := s.stages[0].pinned[s.used:]
		n := copy(free, bytes)
		if err := cu.MemcpyHtoDAsync(dst, unsafe.Pointer(&free[0]), int64(n), stream); err != nil {
			return err
		}
		s.used += n
		dst, bytes = dst+cu.DevicePtr(n), bytes[n:]
	}
	return nil
}

func (s *staging) swap(stream cu.Stream) error {
	if err := firstError([]error{s.stages[0].drained.Record(stream), s.stages[1].drained.Synchronize()}); err != nil {
		return err
	}
	s.stages[0], s.stages[1] = s.stages[1], s.stages[0]
	s.used = 0
	return nil
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// send copies in stream order. The caller may change the values as soon as it returns.
func send[T any](d *device, dst cu.DevicePtr, values []T) error {
	if err := d.staging.send(dst, bytesOf(values), d.stream); err != nil {
		return fmt.Errorf("copying to the GPU: %w", err)
	}
	return nil
}

func receive[T any](d *device, values []T, src cu.DevicePtr) error {
	if err := d.wait(); err != nil || len(values) == 0 {
		return err
	}
	if err := cu.MemcpyDtoH(unsafe.Pointer(&values[0]), src, int64(len(bytesOf(values)))); err != nil {
		return fmt.Errorf("copying from the GPU: %w", err)
	}
	return nil
}
