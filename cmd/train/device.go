package main

import (
	"errors"
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/internal/device"
	"github.com/fuzzygrad/fuzzygrad/internal/mpi"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
	"github.com/fuzzygrad/fuzzygrad/kernels/cuda"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

// devices is what --device gives a job.
type devices struct {
	choice string
	// noGPU says why this process cannot open a GPU.
	noGPU       error
	main        kernels.Device
	accelerator *trainer.Accelerator
}

// findDevices may hand the process over to the GPU build, so it comes before MPI starts. It cannot
// fail, since a rank that left so early would leave the others waiting.
func findDevices(choice string) *devices {
	d := &devices{choice: choice, main: cpu.New()}
	if choice != "cpu" {
		d.noGPU = device.ReachGPU()
	}
	return d
}

// open gives each rank on a machine its own GPU. Ranks cannot choose run by run, so under auto they
// take a GPU whenever one opens.
func (d *devices) open(console *cli.Console, world *mpi.World) error {
	if d.choice == "cpu" {
		return nil
	}
	if d.noGPU == nil && d.choice == "auto" && world == nil {
		d.accelerator = &trainer.Accelerator{Open: cuda.Open}
		return nil
	}
	if d.noGPU == nil {
		var gpu kernels.Device
		if gpu, d.noGPU = cuda.OpenNth(world.LocalRank()); d.noGPU == nil {
			d.main = gpu
			return nil
		}
	}
	if d.choice == "gpu" {
		return fmt.Errorf("cannot use a GPU: %w", d.noGPU)
	}
	if !errors.Is(d.noGPU, device.ErrNoBuild) {
		console.Notes(fmt.Sprintf("Not using a GPU: %v.", d.noGPU))
	}
	return nil
}

// used names the devices that did the job, and says why if there was a choice.
func (d *devices) used(console *cli.Console) string {
	switch a := d.accelerator; {
	case a == nil:
	case a.Used > 0:
		console.Notes("The GPU took the runs that were large enough to repay it, and the CPU the rest.")
		return a.Opened.Name() + ", and " + d.main.Name()
	case a.Wanted == 0:
		console.Notes("Not using a GPU: no run was large enough to repay it (--device gpu overrides this).")
	}
	return d.main.Name()
}

func (d *devices) close() {
	d.main.Close()
	if d.accelerator != nil && d.accelerator.Opened != nil {
		d.accelerator.Opened.Close()
	}
}
