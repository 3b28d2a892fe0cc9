//go:build gpu

package cuda

import (
	"errors"
	"fmt"
	"runtime"

	"gorgonia.org/cu"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Built says whether this build has the back end.
const Built = true

// Driver versions are 1000·major + 10·minor, and capabilities 10·major + minor.
const (
	leastDriver      = 12020 // the toolkit that made the PTX
	leastCapability  = 75
	tensorCapability = 80
)

var errClosed = errors.New("the GPU has been closed")

type device struct {
	handle  cu.Device
	context cu.CUContext
	stream  cu.Stream // all work goes through it, in order
	name    string
	memory  int64
	tuning  tuning
	closed  bool

	capability int

	staging     staging
	kernels     map[kernel]loaded
	allocations map[cu.DevicePtr]bool
	programs    map[*program]bool
}

// Open returns the first GPU that the driver shows; CUDA_VISIBLE_DEVICES chooses which that is.
func Open() (kernels.Device, error) { return OpenNth(0) }

// OpenNth returns GPU number n, counting from 0 and starting again after the last.
func OpenNth(n int) (kernels.Device, error) {
	d, err := open(n)
	if err != nil {
		return nil, fmt.Errorf("opening the GPU: %w", err)
	}
	return d, nil
}

func open(n int) (*device, error) {
	count, err := cu.NumDevices()
	if err != nil {
		return nil, err
	}
	handle, err := cu.GetDevice(n % max(count, 1))
	if err != nil {
		return nil, err
	}
	name, nameErr := handle.Name()
	major, majorErr := handle.Attribute(cu.ComputeCapabilityMajor)
	minor, minorErr := handle.Attribute(cu.ComputeCapabilityMinor)
	sharedLimit, limitErr := handle.Attribute(sharedLimitAttribute)
	if err := errors.Join(nameErr, majorErr, minorErr, limitErr); err != nil {
		return nil, err
	}
	capability := 10*major + minor
	if err := checkRequirements(name, capability, cu.Version()); err != nil {
		return nil, err
	}

	d := &device{
		handle: handle, name: describe(name, cu.Version()), capability: capability, tuning: newTuning(capability, sharedLimit),
		kernels: map[kernel]loaded{}, allocations: map[cu.DevicePtr]bool{}, programs: map[*program]bool{},
	}
	if d.context, err = handle.RetainPrimaryCtx(); err != nil {
		return nil, err
	}
	err = d.do(func() error {
		free, _, err := cu.MemInfo()
		if err != nil {
			return err
		}
		if d.memory = free - d.tuning.scratchBytes(); d.memory <= 0 {
			return fmt.Errorf("%s has %d MB free, and the kernels need more than %d",
				name, free/megabyte, d.tuning.scratchBytes()/megabyte)
		}
		if d.stream, err = cu.MakeStream(cu.NonBlocking); err != nil {
			return err
		}
		if err := d.staging.allocate(); err != nil {
			return firstError([]error{err, d.staging.release(), d.stream.Destroy()})
		}
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, handle.ReleasePrimaryCtx())
	}
	return d, nil
}

// describe names the driver too, since that compiles the kernels and so decides their last bits.
func describe(name string, driver int) string {
	return fmt.Sprintf("%s with CUDA %s", name, release(driver))
}

func release(driver int) string { return fmt.Sprintf("%d.%d", driver/1000, driver%1000/10) }

func checkRequirements(name string, capability, driver int) error {
	if capability < leastCapability {
		return fmt.Errorf("%s has compute capability %.1f, and the kernels need %.1f or later",
			name, float64(capability)/10, leastCapability/10.0)
	}
	if driver < leastDriver {
		return fmt.Errorf("the NVIDIA driver supports CUDA %s, and the kernels need 12.2: install driver 535 or later",
			release(driver))
	}
	return nil
}

func (d *device) Name() string  { return d.name }
func (d *device) Memory() int64 { return d.memory }

// Peak multiplies the clock rate by the lanes of all the multiprocessors.
func (d *device) Peak() (kernels.Peak, error) {
	count, countErr := d.handle.Attribute(cu.MultiprocessorCount)
	kilohertz, clockErr := d.handle.Attribute(cu.ClockRate)
	cycles, multipliers, comparators := float64(count)*float64(kilohertz)*1e3, 128.0, 64.0
	if d.capability <= tensorCapability {
		multipliers = 64
	}
	return kernels.Peak{MultiplyAdds: cycles * multipliers, Pairs: cycles * comparators / 2}, errors.Join(countErr, clockErr)
}

// do runs work on a thread on which the device's context is current.
func (d *device) do(work func() error) error {
	if d.closed {
		return errClosed
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.SetCurrentContext(d.context); err != nil {
		return err
	}
	return work()
}

// wait returns when the stream is idle. A kernel's fault shows here.
func (d *device) wait() error {
	if err := d.stream.Synchronize(); err != nil {
		return fmt.Errorf("the GPU failed: %w", err)
	}
	return nil
}

// Close also releases the buffers and programs that are still open.
func (d *device) Close() error {
	if d.closed {
		return nil
	}
	err := d.do(func() error {
		errs := []error{d.wait()}
		for p := range d.programs {
			errs = append(errs, p.release())
		}
		for address := range d.allocations {
			errs = append(errs, d.free(address))
		}
		for _, l := range d.kernels {
			errs = append(errs, l.module.Unload())
		}
		return firstError(append(errs, d.staging.release(), d.stream.Destroy()))
	})
	d.closed = true
	return errors.Join(err, d.handle.ReleasePrimaryCtx())
}

// firstError suits clean-up, since after a fault every call reports that fault.
func firstError(errs []error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
