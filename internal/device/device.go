// Package device opens the device that a command's --device flag asks for.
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

	"github.com/fuzzygrad/fuzzygrad/internal/mpi"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
	"github.com/fuzzygrad/fuzzygrad/kernels/cuda"
)

// probeVariable asks a GPU build only whether it can open a device.
const probeVariable = "FUZZYGRAD_PROBE_GPU"

var errNoSibling = errors.New("this build has no CUDA back end")

// Open returns the device for "auto", "cpu" or "gpu", and a note if auto had a GPU build but could
// not use it. Each rank on a machine takes its own GPU. Open does not return if it hands the
// process over.
func Open(choice string) (d kernels.Device, note string, err error) {
	switch choice {
	case "cpu":
		return cpu.New(), "", nil
	case "auto", "gpu":
	default:
		return nil, "", fmt.Errorf("the device must be auto, cpu or gpu, not %q", choice)
	}
	if cuda.Built {
		d, err = cuda.OpenNth(mpi.LocalRank())
	} else {
		err = handOver()
	}
	switch {
	case err == nil:
		return d, "", nil
	case choice == "gpu":
		return nil, "", fmt.Errorf("cannot use a GPU: %w", err)
	case !errors.Is(err, errNoSibling):
		note = fmt.Sprintf("Not using a GPU: %v.", err)
	}
	return cpu.New(), note, nil
}

// AnswerProbe must be the first call in main. It ends the process if that was started as a probe.
func AnswerProbe() {
	if os.Getenv(probeVariable) == "" {
		return
	}
	if _, err := cuda.OpenNth(mpi.LocalRank()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// handOver replaces this process with its GPU build, or says why it cannot.
func handOver() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	sibling := self + "-gpu"
	if _, err := os.Stat(sibling); err != nil {
		return fmt.Errorf("%w, and there is no %s beside it; run 'make gpu' and use the programs in bin/", errNoSibling, filepath.Base(sibling))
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
