package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

var (
	withPeers  = flag.Bool("peers", false, "time the peers too, and print the ratios (needs PYTHON and JAX_PYTHON; see docs/benchmarks.md)")
	gpuSizes   = flag.Bool("gpu-sizes", false, "use the GPU's sizes on any device")
	showMemory = flag.Bool("memory", false, "print the process's peak memory after each workload")
)

// printTable prints a line for each workload, as soon as it is timed. It carries on after a failure.
func printTable(device kernels.Device, names []string) error {
	chosen, err := choose("workload", workloads, names)
	if err != nil {
		return err
	}
	if *withPeers && (*quick || *gpuSizes && *deviceName != "gpu") {
		return errors.New("-peers times the device's own sizes: leave out -quick and -gpu-sizes")
	}
	limits, err := measureHardware(device)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "ceilings:", limits)
	fmt.Println("workload\tsize\tours, ms\teager, ms\tbest peer, ms\twhich\tratio\tgoal\tshare of ceiling\tceiling")
	var failures []error
	for _, w := range chosen {
		if err := printRow(w, &limits); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", w.name, err))
		}
	}
	return errors.Join(failures...)
}

func printRow(w workload, limits *hardware) error {
	s := w.setting()
	j, err := w.build(limits.device, s.size)
	if err != nil {
		return err
	}
	var ours float64
	if err = j.check(); err == nil {
		ours, err = medianSeconds(j.run)
	}
	if j.close(); err != nil {
		return err
	}
	if *showMemory {
		peak, err := peakMemory()
		if err != nil {
			return err
		}
		defer fmt.Printf("%s\tpeak memory\t%s\n", w.name, peak)
	}
	floor, bound, err := limits.floor(w.demand(s.size))
	if err != nil {
		return err
	}
	peers := "-\t-\t-\t-"
	if *withPeers {
		if peers, err = comparePeers(w.name, ours*1e3); err != nil {
			return err
		}
	}
	if w.caveat != "" {
		bound += "; " + w.caveat
	}
	fmt.Printf("%s\t%v\t%.4f\t%s\t%gx\t%.0f%%\t%s\n", w.name, s.size, ours*1e3, peers, s.goal, 100*floor/ours, bound)
	return nil
}

// comparePeers returns the table's four cells for the peers. Their own lines go to stderr.
func comparePeers(name string, ours float64) (string, error) {
	command := exec.Command("bash", "bench/peers/all", map[string]string{"cpu": "cpu", "gpu": "cuda"}[*deviceName], name)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("bench/peers/all: %w (run from the repository's root)", err)
	}
	fmt.Fprint(os.Stderr, string(output))
	return peerCells(string(output), ours)
}

// peerCells reads lines of workload, size, peer and result.
func peerCells(lines string, ours float64) (string, error) {
	eager, best, which, doubt := "-", math.Inf(1), "", ""
	for line := range strings.Lines(lines) {
		cells := strings.Split(line, "\t")
		figure := strings.TrimSuffix(cells[len(cells)-1], " ms\n")
		milliseconds, err := strconv.ParseFloat(figure, 64)
		if err != nil || len(cells) != 4 {
			doubt = " (not every peer ran)"
			continue
		}
		if strings.HasPrefix(cells[2], "eager") {
			eager = figure
		}
		if milliseconds < best {
			best, which = milliseconds, cells[2]
		}
	}
	if which == "" {
		return "", errors.New("no peer ran: set PYTHON to a Python with torch, and JAX_PYTHON to one with jax and optax")
	}
	return fmt.Sprintf("%s\t%.4f\t%s\t%.1fx", eager, best, which+doubt, best/ours), nil
}
