package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// demand is what one step needs when it is done densely, in the cheapest form known.
type demand struct {
	multiplyAdds, pairs float64
	// values is the number that must be read or written at least once.
	values float64
}

// exponential is the multiply-adds in a float32 exp: a reduction, a polynomial and a scaling.
const exponential = 7

// training adds Adam, which reads and writes three buffers, and the gradient's way to it.
func (d demand) training(parameters float64) demand {
	return demand{d.multiplyAdds + 10*parameters, d.pairs, d.values + 8*parameters}
}

func (d demand) operations() float64 { return d.multiplyAdds + d.pairs + d.values }

// reals returns the first four numbers of a size, for counts that could overflow an int.
func reals(size []int) (a, b, c, d float64) {
	size = append(slices.Clone(size), 0)
	return float64(size[0]), float64(size[1]), float64(size[2]), float64(size[3])
}

// hardware holds a device's ceilings.
type hardware struct {
	device kernels.Device
	peak   kernels.Peak
	// launch is the seconds of a step that copies one value.
	launch float64
}

func measureHardware(device kernels.Device) (h hardware, err error) {
	h.device = device
	if h.peak, err = device.Peak(); err == nil {
		h.launch, err = h.copySeconds(1)
	}
	return h, err
}

func (h hardware) String() string {
	return fmt.Sprintf("%.0f billion multiply-adds or %.0f billion min-max pairs a second; %.2f µs a launch", h.peak.MultiplyAdds/1e9, h.peak.Pairs/1e9, h.launch*1e6)
}

// floor returns the seconds that the tightest ceiling allows, and its name. Memory is timed at the
// step's own size, so it is the cache's speed where the step fits in that.
func (h *hardware) floor(d demand) (seconds float64, bound string, err error) {
	// Other work may have held the first measurement down.
	again, err := h.device.Peak()
	if err != nil {
		return 0, "", err
	}
	h.peak = kernels.Peak{MultiplyAdds: max(h.peak.MultiplyAdds, again.MultiplyAdds), Pairs: max(h.peak.Pairs, again.Pairs)}
	memory, err := h.copySeconds(int(d.values/2) + 1)
	if seconds, bound = d.multiplyAdds/h.peak.MultiplyAdds, "multiply-adds"; d.pairs/h.peak.Pairs > seconds {
		seconds, bound = d.pairs/h.peak.Pairs, "min-max pairs"
	}
	if memory > seconds {
		if seconds, bound = memory, "memory"; memory < 2*h.launch {
			bound = "one launch"
		}
	}
	return seconds, bound, err
}

func (h hardware) copySeconds(values int) (float64, error) {
	both, err := h.device.Upload(slices.Repeat([]float32{1}, 2*values))
	if err != nil {
		return 0, err
	}
	defer h.device.Free(both)
	program, err := h.device.Record(func(r kernels.Recorder) { r.Copy(both.Slice(0, values), both.Slice(values, 2*values)) })
	if err != nil {
		return 0, err
	}
	defer program.Close()
	list := make([]kernels.Step, mostSteps)
	times, err := stepSeconds(func(steps int) error {
		if err := program.Run(list[:steps]); err != nil {
			return err
		}
		return h.device.Read(make([]float32, 1), both.Slice(0, 1))
	}, 5, 10*time.Millisecond)
	return times[0], err
}
