// Bench times fuzzygrad's workloads, alone or beside PyTorch, Triton and JAX, and measures accuracy.
//
//	go run ./bench [-device gpu] [-peers] [WORKLOAD ...]
//	go run ./bench -accuracy DIR [SET ...]
//
// A line of timings holds the workload, its size, who ran it and the median time, between tabs.
// docs/benchmarks.md gives the method and the figures.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/internal/device"
	"github.com/fuzzygrad/fuzzygrad/kernels/cuda"
)

var (
	deviceName = flag.String("device", "cpu", "cpu or gpu")
	withPeers  = flag.Bool("peers", false, "time the peers too, and print the ratios (needs PYTHON and JAX_PYTHON; see docs/benchmarks.md)")
	gpuSizes   = flag.Bool("gpu-sizes", false, "use the GPU's sizes on any device")
	showMemory = flag.Bool("memory", false, "print the process's peak memory after each workload")
	accuracy   = flag.String("accuracy", "", "instead of timing, train on the data sets in this `folder`")
	seeds      = flag.Int("seeds", 3, "the number of seeds for -accuracy")
)

func main() {
	device.AnswerProbe()
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: bench [flags] [WORKLOAD ...]\nworkloads: %s\n", strings.Join(workloadNames(), " "))
		flag.PrintDefaults()
	}
	flag.Parse()
	if !slices.Contains([]string{"cpu", "gpu"}, *deviceName) || *seeds < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	if *deviceName == "gpu" && !cuda.Built {
		return runGPUBuild()
	}
	chosen, _, err := device.Open(*deviceName)
	if err != nil {
		return err
	}
	defer chosen.Close()
	fmt.Fprintln(os.Stderr, "device:", chosen.Name())
	if *accuracy != "" {
		return measureAccuracy(chosen, *accuracy, names)
	}
	return timeWorkloads(chosen, names)
}

// runGPUBuild builds this command with CUDA, so that "go run" needs no tags or paths, and runs that.
func runGPUBuild() error {
	for _, words := range [][]string{{"make", "-s", "bin/bench-gpu"}, append([]string{"bin/bench-gpu"}, os.Args[1:]...)} {
		command := exec.Command(words[0], words[1:]...)
		command.Stdout, command.Stderr = os.Stdout, os.Stderr
		if err := command.Run(); err != nil {
			return fmt.Errorf("%s: %w (-device gpu needs CUDA and a GPU, and runs from the repository's root)", words[0], err)
		}
	}
	return nil
}
