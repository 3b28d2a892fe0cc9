// Bench times fuzzygrad's workloads, alone or beside PyTorch, Triton and JAX, and measures accuracy.
//
//	go run ./bench [-device gpu] [-peers] [WORKLOAD ...]
//	go run ./bench [-device gpu] -sweep [FAMILY ...]
//	go run ./bench -MODE [NAME ...]
//
// -help lists the modes. Results go to stdout, between tabs.
// docs/benchmarks.md gives the method and the figures.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
	"github.com/fuzzygrad/fuzzygrad/kernels/cuda"
)

// mode is something to measure instead of the speed table. A file adds its own to modes in init.
type mode struct {
	// flag names the flag that chooses the mode, which the same file declares.
	flag string
	// usage is what follows the flag in a call.
	usage string
	// run takes the arguments that follow the flags.
	run func(device kernels.Device, names []string) error
}

var modes []mode

var (
	deviceName = flag.String("device", "cpu", "cpu or gpu")
	quick      = flag.Bool("quick", false, "try the table or the sweep at tiny sizes, whose times mean nothing")
)

func main() {
	flag.Usage = usage
	flag.Parse()
	chosen := chosenModes()
	if !slices.Contains([]string{"cpu", "gpu"}, *deviceName) || len(chosen) > 1 {
		usage()
		os.Exit(2)
	}
	if err := run(append(chosen, mode{run: printTable})[0]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: bench [flags] [WORKLOAD ...]")
	for _, m := range modes {
		fmt.Fprintf(os.Stderr, "       bench [flags] -%s %s\n", m.flag, m.usage)
	}
	fmt.Fprintln(os.Stderr, "workloads:", strings.Trim(fmt.Sprint(workloads), "[]"))
	flag.PrintDefaults()
}

func chosenModes() []mode {
	return slices.DeleteFunc(slices.Clone(modes), func(m mode) bool {
		f := flag.Lookup(m.flag)
		return f.Value.String() == f.DefValue
	})
}

func run(m mode) error {
	if *deviceName == "gpu" && !cuda.Built {
		return runGPUBuild()
	}
	chosen, err := openDevice()
	if err != nil {
		return err
	}
	defer chosen.Close()
	fmt.Fprintln(os.Stderr, "device:", chosen.Name())
	return m.run(chosen, flag.Args())
}

func openDevice() (kernels.Device, error) {
	if *deviceName == "gpu" {
		return cuda.Open()
	}
	return cpu.New(), nil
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
