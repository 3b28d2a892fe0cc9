package trainer

import (
	"fmt"
	"runtime"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Accelerator is a GPU for only those runs of gradient steps that would end sooner on it. It is
// opened for the first such run. If that fails, or the model does not fit, the run takes the job's
// own device, with a note.
type Accelerator struct {
	Open func() (kernels.Device, error)
	// Opened is the device, once it is open. The caller closes it.
	Opened kernels.Device
	// Wanted counts the runs that would end sooner on a GPU, and Used those that ran on it.
	Wanted, Used int

	failure error
}

// A rough model of both devices, in seconds. Work is rows times parameters.
const (
	coreWorkPerSecond = 2e10
	gpuWorkPerSecond  = 5e12
	gpuStepSeconds    = 15e-6
	gpuStartSeconds   = 1.0
)

// repaysGPU says whether a run would end sooner on a GPU. It goes by counts and not by a clock, so
// that a job on one machine always makes the same choices.
func repaysGPU(b budget, rowWork, cores int) bool {
	steps, work := float64(b.steps), float64(b.batch)*float64(rowWork)
	onCPU := steps * work / (coreWorkPerSecond * float64(cores))
	onGPU := gpuStartSeconds + steps*(gpuStepSeconds+work/gpuWorkPerSecond)
	return onGPU < onCPU
}

// deviceFor returns the device for a run.
func (j *job) deviceFor(n network, b budget) kernels.Device {
	a := j.Accelerator
	if a == nil || !repaysGPU(b, n.size()+n.fixedRules, runtime.GOMAXPROCS(0)) {
		return j.device
	}
	a.Wanted++
	if err := a.admit(n); err != nil {
		j.note(fmt.Sprintf("Not using a GPU: %v.", err))
		return j.device
	}
	a.Used++
	return a.Opened
}

func (a *Accelerator) admit(n network) error {
	if a.Opened == nil && a.failure == nil {
		a.Opened, a.failure = a.Open()
	}
	if a.failure == nil && n.trainingBytes() > a.Opened.Memory()/2 {
		return fmt.Errorf("the model needs over half of the memory that is free on %s", a.Opened.Name())
	}
	return a.failure
}
