// Package device takes a command to its GPU build.
//
// A binary that links CUDA cannot even start on a machine with no GPU. So a command is built twice,
// as NAME and NAME-gpu, and the plain one hands its process over when the job is for a GPU.
package device

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/fuzzygrad/fuzzygrad/kernels/cuda"
)

// probeVariable asks a GPU build only whether it can start.
const probeVariable = "FUZZYGRAD_PROBE_GPU"

// ErrNoBuild says that a program has no GPU build beside it.
var ErrNoBuild = errors.New("this build has no CUDA back end")

// ReachGPU returns nil in a program that can open a GPU. Any other hands its process over to its GPU
// build, and so does not return, or says why it cannot.
func ReachGPU() error {
	if cuda.Built {
		return nil
	}
	return handOver()
}

// AnswerProbe must be the first call in main. It ends the process if that was started as a probe.
func AnswerProbe() {
	if os.Getenv(probeVariable) != "" {
		os.Exit(0)
	}
}

// handOver replaces this process with its GPU build, or says why it cannot.
func handOver() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	sibling := self + "-gpu"
	if _, err := os.Stat(sibling); err != nil {
		return fmt.Errorf("%w, and there is no %s beside it; run 'make gpu' and use the programs in bin/", ErrNoBuild, filepath.Base(sibling))
	}
	probe := exec.Command(sibling)
	probe.Env = append(os.Environ(), probeVariable+"=1")
	if output, err := probe.CombinedOutput(); err != nil {
		return probeFailure(string(bytes.TrimSpace(output)), err)
	}
	return syscall.Exec(sibling, append([]string{sibling}, os.Args[1:]...), os.Environ())
}

// probeFailure puts into words what the loader, or gorgonia.org/cu as it starts, printed.
func probeFailure(output string, exit error) error {
	switch {
	case strings.Contains(output, "libcuda.so"):
		return errors.New("NVIDIA's driver (libcuda.so.1) is not installed on this machine")
	case strings.Contains(output, "NoDevice"):
		return errors.New("NVIDIA's driver finds no device; check nvidia-smi and CUDA_VISIBLE_DEVICES")
	case output == "":
		return fmt.Errorf("the GPU build did not start: %w", exit)
	}
	first, _, _ := strings.Cut(output, "\n")
	return errors.New(first)
}
