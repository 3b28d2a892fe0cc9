package main

import (
	"bufio"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

var (
	withPeers  = flag.Bool("peers", false, "time the peers too, and print the ratios (needs PYTHON and JAX_PYTHON; see docs/benchmarks.md)")
	gpuSizes   = flag.Bool("gpu-sizes", false, "use the GPU's sizes on any device")
	showMemory = flag.Bool("memory", false, "print the process's peak memory after each workload")
)

func timeWorkloads(device kernels.Device, names []string) error {
	if len(names) == 0 {
		names = workloadNames()
	}
	var chosen []workload
	for _, name := range names {
		at := slices.Index(workloadNames(), name)
		if at < 0 {
			return fmt.Errorf("there is no workload %q: choose from %s", name, strings.Join(workloadNames(), ", "))
		}
		chosen = append(chosen, workloads[at])
	}
	for _, w := range chosen {
		if err := timeWorkload(device, w); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	return nil
}

func timeWorkload(device kernels.Device, w workload) error {
	s := w.cpu
	if *deviceName == "gpu" || *gpuSizes {
		s = w.gpu
	}
	j, err := w.build(device, s.size)
	if err != nil {
		return err
	}
	ours, err := medianMilliseconds(j.run)
	if j.close(); err != nil {
		return err
	}
	report := func(who, what string) { fmt.Printf("%s\t%s\t%s\t%s\n", w.name, tuple(s.size), who, what) }
	report("fuzzygrad", fmt.Sprintf("%.4f ms", ours))
	if *showMemory {
		peak, err := peakMemory()
		if err != nil {
			return err
		}
		report("peak memory", peak)
	}
	if *withPeers {
		best, err := timePeers(w.name)
		if err != nil {
			return err
		}
		report("ratio", fmt.Sprintf("%.1fx (goal %gx)", best/ours, s.goal))
	}
	return nil
}

// medianMilliseconds times a step as peers.py does: the median of five runs of up to 200 steps.
func medianMilliseconds(run func(steps int) error) (float64, error) {
	var err error
	each := func(steps int) float64 {
		start := time.Now()
		if err == nil {
			err = run(steps)
		}
		return time.Since(start).Seconds() * 1e3 / float64(steps)
	}
	each(2)
	steps := int(max(1, min(200, 100/each(1))))
	times := []float64{each(steps), each(steps), each(steps), each(steps), each(steps)}
	slices.Sort(times)
	return times[2], err
}

// tuple writes sizes as Python does.
func tuple(size []int) string {
	words := strings.Join(strings.Fields(strings.Trim(fmt.Sprint(size), "[]")), ", ")
	if len(size) == 1 {
		words += ","
	}
	return "(" + words + ")"
}

// timePeers prints the peers' lines, and returns the best time.
func timePeers(name string) (float64, error) {
	command := exec.Command("bash", "bench/peers/all", map[string]string{"cpu": "cpu", "gpu": "cuda"}[*deviceName], name)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return 0, fmt.Errorf("bench/peers/all: %w (run from the repository's root)", err)
	}
	fmt.Print(string(output))
	best := math.Inf(1)
	for line := range strings.Lines(string(output)) {
		last := line[strings.LastIndex(line, "\t")+1:]
		if milliseconds, err := strconv.ParseFloat(strings.TrimSuffix(last, " ms\n"), 64); err == nil {
			best = min(best, milliseconds)
		}
	}
	if math.IsInf(best, 1) {
		return 0, fmt.Errorf("no peer ran: set PYTHON to a Python with torch, and JAX_PYTHON to one with jax and optax")
	}
	return best, nil
}

// peakMemory is the most that has been resident, as Linux reports it.
func peakMemory() (string, error) {
	status, err := os.Open("/proc/self/status")
	if err != nil {
		return "", err
	}
	defer status.Close()
	var kilobytes int
	for lines := bufio.NewScanner(status); lines.Scan(); {
		if _, err := fmt.Sscanf(lines.Text(), "VmHWM: %d", &kilobytes); err == nil {
			break
		}
	}
	return fmt.Sprintf("%d MB", kilobytes/1024), nil
}
