//go:build gpu

package cuda

// #include "arguments.h"
import "C"

import (
	"errors"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

const (
	maxGraphSteps = 256
	maxGraphNodes = 2048
	stepBytes     = int(unsafe.Sizeof(kernels.Step{}))
)

var _ [stepBytes]byte = [C.sizeof_Step]byte{}

// program replays its launches as CUDA graphs. A graph holds a power of two of copies of the
// launches, and copy i reads slot i of steps.
type program struct {
	device   *device
	launches []launch
	scratch  []buffer
	steps    buffer
	graphs   map[int]graph // by number of steps
}

func (d *device) Record(record func(kernels.Recorder)) (kernels.Program, error) {
	p, err := d.record(func(r *recorder) { record(r) })
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (d *device) record(record func(*recorder)) (*program, error) {
	p := &program{device: d, graphs: map[int]graph{}}
	return p, d.do(func() error {
		d.programs[p] = true
		r := &recorder{program: p, tuning: d.tuning}
		p.steps = r.allocate(maxGraphSteps * stepBytes / floatBytes)
		record(r)
		r.flush()
		if r.err != nil {
			return firstError([]error{r.err, d.wait(), p.release()})
		}
		return nil
	})
}

// once records kernels that read no Step, runs them without a graph, and calls collect.
func (d *device) once(record func(*recorder), collect func() error) error {
	p, err := d.record(record)
	if err != nil {
		return err
	}
	defer p.Close()
	return d.do(func() error {
		if err := p.submit(1); err != nil {
			return err
		}
		return collect()
	})
}

func (p *program) Run(steps []kernels.Step) error {
	return p.device.do(func() error {
		if !p.device.programs[p] {
			return errors.New("the program has been closed")
		}
		for len(steps) > 0 && len(p.launches) > 0 {
			count := floorPower(min(len(steps), maxGraphSteps, maxGraphNodes/len(p.launches)))
			if err := send(p.device, p.steps.address, steps[:count]); err != nil {
				return err
			}
			if err := p.replay(count); err != nil {
				return err
			}
			steps = steps[count:]
		}
		return nil
	})
}

func (p *program) replay(count int) error {
	if len(p.launches) > maxGraphNodes { // so long a step gains nothing from a graph
		return p.submit(count)
	}
	g, cached := p.graphs[count]
	if !cached {
		var err error
		if g, err = capture(p.device.stream, func() error { return p.submit(count) }); err != nil {
			return err
		}
		p.graphs[count] = g
	}
	return g.start(p.device.stream)
}

func (p *program) submit(count int) error {
	for slot := range count {
		for i := range p.launches {
			if err := p.launches[i].start(p.device.stream, p.steps.address+cu.DevicePtr(slot*stepBytes)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *program) Close() {
	// A fault stays with the context, so the next call that returns an error reports it.
	_ = p.device.do(func() error { return errors.Join(p.device.wait(), p.release()) })
}

func (p *program) release() error {
	var errs []error
	for _, g := range p.graphs {
		errs = append(errs, g.destroy())
	}
	for _, b := range p.scratch {
		errs = append(errs, p.device.free(b.address))
	}
	p.graphs, p.scratch = nil, nil
	delete(p.device.programs, p)
	return firstError(errs)
}
