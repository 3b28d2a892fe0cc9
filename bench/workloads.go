package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// model is a kind of step, at any size. A size starts with the rows.
type model interface {
	build(device kernels.Device, size []int) (job, error)
	demand(size []int) demand
}

// job is a compiled step.
type job struct {
	// run takes steps and waits for them.
	run func(steps int) error
	// check takes the first step, and compares its result with float64.
	check func() error
	close func()
}

// workload is one row of the table. Its sizes and inputs are those of peers/peers.py.
type workload struct {
	name string
	model
	cpu, gpu setting
	// caveat says how the step can pass its ceiling.
	caveat string
}

// setting is a workload's size on a device, and the goal for the best peer's time over ours.
type setting struct {
	size []int
	goal float64
}

const (
	skips  = "exact skipping can pass this dense count"
	counts = "counting rules as bits can pass this dense count"
)

var workloads = []workload{
	{"sugeno-large", sugeno{order: 1}, setting{[]int{16384, 16, 256, 1}, 4}, setting{[]int{1 << 20, 16, 256, 1}, 4}, ""},
	{"sugeno-mid", sugeno{order: 1}, setting{[]int{2048, 16, 64, 1}, 4}, setting{[]int{8192, 16, 256, 1}, 3}, ""},
	{"sugeno-small", sugeno{order: 1}, setting{[]int{512, 8, 32, 1}, 4}, setting{[]int{512, 8, 32, 1}, 4}, ""},
	{"sugeno-wide", sugeno{order: 1}, setting{[]int{4096, 128, 32, 10}, 3}, setting{[]int{65536, 128, 128, 10}, 2}, ""},
	{"nnflc", ruleMatrix{}, setting{[]int{2048, 4, 7}, 30}, setting{[]int{32768, 5, 7}, 20}, counts},
	{"logic-minmax", minMaxLogic, setting{[]int{2048, 64, 128, 8}, 30}, setting{[]int{65536, 128, 256, 16}, 10}, skips},
	{"logic-product", productLogic, setting{[]int{2048, 64, 128, 8}, 15}, setting{[]int{65536, 128, 256, 16}, 8}, ""},
	{"compose", composition{faint: 1}, setting{cube(512), 8}, setting{cube(4096), 4}, skips},
	{"compose-dense", composition{faint: 0.01}, setting{cube(512), 4}, setting{cube(4096), 1.4}, ""},
	{"compose-train", relation{}, setting{cube(256), 50}, setting{cube(2048), 10}, skips},
	{"perceptron", perceptron{}, setting{[]int{16384, 33, 11, 11}, 4}, setting{[]int{262144, 33, 11, 11}, 4}, ""},
}

func cube(side int) []int { return []int{side, side, side} }

func (w workload) String() string { return w.name }

func (w workload) setting() setting {
	s := w.cpu
	if *deviceName == "gpu" || *gpuSizes {
		s = w.gpu
	}
	if *quick {
		s.size = append([]int{16}, w.cpu.size[1:]...)
	}
	return s
}

// choose returns the named items, or all of them if there are no names.
func choose[T fmt.Stringer](noun string, all []T, names []string) (chosen []T, err error) {
	for _, name := range names {
		at := slices.IndexFunc(all, func(item T) bool { return item.String() == name })
		if at < 0 {
			return nil, fmt.Errorf("there is no %s %q: choose from %s", noun, name, strings.Trim(fmt.Sprint(all), "[]"))
		}
		chosen = append(chosen, all[at])
	}
	if chosen == nil {
		return all, nil
	}
	return chosen, nil
}
