package trainer

import (
	"fmt"
	"math"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// learner is a model in the course of one run.
type learner interface {
	// advance takes steps, and returns the latest loss on training rows.
	advance(steps int) (float64, error)
	// validate returns the loss on the validation rows.
	validate() (float64, error)
	snapshot() (snapshot, error)
	close()
}

// snapshot is a learner's parameters at one step.
type snapshot interface {
	system() fuzzy.System
}

// finished is a snapshot that is already a system.
type finished struct{ fuzzy.System }

func (f finished) system() fuzzy.System { return f.System }

// Phase names one of the runs of [Train].
type Phase string

// The phases, in order. A kind with more stages names them itself.
const (
	Fitting   Phase = "fitting"
	Refitting Phase = "refitting on all rows"
)

// Progress is the state of a run. Losses are in scaled units.
type Progress struct {
	Phase       Phase
	Step, Steps int
	// Batch is the number of rows in a step.
	Batch int
	// Loss is that of the latest batch. Validation is NaN in a run without validation rows.
	Loss, Validation float64
}

const (
	checksPerRun = 50
	// patience is the number of checks without a gain that ends a run. It is long, because a
	// falling rate brings late gains.
	patience = 25
)

// loop is descend for a recipe that does nothing more to the parameters.
func (j *job) loop(l learner, r run, b budget) (*fuzzy.Model, int, error) {
	best, step, err := j.descend(l, r, b)
	if err != nil {
		return nil, 0, err
	}
	model, err := fuzzy.New(j.data.Schema, best.system())
	return model, step, err
}

// descend trains a learner within a budget, and closes it. It returns the step with the least
// validation loss, or without validation rows the last, and the parameters there.
func (j *job) descend(l learner, r run, b budget) (snapshot, int, error) {
	defer l.close()
	phase, valid, steps := r.phase, r.valid, b.steps
	if r.phase == Refitting {
		steps = r.steps
	}
	var err error
	var best snapshot
	bestStep, bestLoss, stride := 0, math.Inf(1), ceilDiv(b.steps, checksPerRun)
	now := Progress{Phase: phase, Steps: steps, Batch: b.batch, Validation: math.NaN()}
	for {
		if valid.N > 0 {
			if now.Validation, err = l.validate(); err != nil {
				return nil, 0, err
			}
		}
		if valid.N == 0 && now.Step == steps || valid.N > 0 && (best == nil || now.Validation < bestLoss) {
			if best, err = l.snapshot(); err != nil {
				return nil, 0, err
			}
			bestStep, bestLoss = now.Step, now.Validation
		}
		if j.Progress != nil && now.Step > 0 {
			j.Progress(now)
		}
		if now.Step == steps || valid.N > 0 && now.Step-max(bestStep, b.warmUp) >= patience*stride {
			break
		}
		if err := j.ctx.Err(); err != nil {
			return nil, 0, err
		}
		next := min(now.Step+stride, steps)
		if now.Loss, err = l.advance(next - now.Step); err != nil {
			return nil, 0, err
		}
		if now.Step = next; math.IsNaN(now.Loss) || math.IsInf(now.Loss, 0) {
			return nil, 0, fmt.Errorf("training diverged by step %d: look for extreme values in the data", now.Step)
		}
	}
	return best, bestStep, nil
}
