package trainer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// learner is a model in the course of one run.
type learner interface {
	// advance takes steps, and returns the latest loss on training rows.
	advance(steps int) (float64, error)
	// validate returns the loss on the validation rows.
	validate() (float64, error)
	// values is the learner's parameters, of which restored makes a snapshot.
	values() ([][]float32, error)
	restored(values [][]float32) snapshot
	close()

	// The rest is for checkpoints.
	writeState(io.Writer) error
	readState(io.Reader) error
	// stepsPerPause is about a twentieth of a second's work on a CPU.
	stepsPerPause() int
}

// ErrDiverged is the cause of a run whose loss is no longer a number.
var ErrDiverged = errors.New("training diverged")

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
	Searching       Phase = "choosing the settings"
	Starting        Phase = "solving for the first conclusions"
	Fitting         Phase = "fitting"
	Refitting       Phase = "refitting on all rows"
	CrossValidating Phase = "cross-validating"
)

// Progress is the state of a run. Losses are in scaled units. Batch is 0 where a step is
// no batch: while Searching, Starting or CrossValidating it is a hundredth of the work allowed.
// While Searching, Validation is the best so far.
type Progress struct {
	Phase Phase
	// Stride is the number of steps from one report to the next.
	Step, Steps, Stride int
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

// course is how far one call of descend has come. A checkpoint stores it by the names of its fields.
type course struct {
	Step, BestStep int
	// FirstLoss and BestLoss are the validation losses before any step, and at BestStep.
	FirstLoss, BestLoss float64
	// Best is the parameters at BestStep.
	Best  [][]float32
	Curve []fuzzy.CurvePoint
	Over  bool
}

// descender is one call of descend.
type descender struct {
	*job
	*course
	learner   learner
	validated bool
	best      snapshot
	now       Progress
	grace     int
}

// descend trains a learner within a budget, and closes it. It returns the step with the least
// validation loss, or without validation rows the last, and the parameters there.
func (j *job) descend(l learner, r run, b budget) (snapshot, int, error) {
	d, err := j.follow(l, r, b)
	if err != nil {
		return nil, 0, err
	}
	return d.best, d.BestStep, nil
}

// follow is descend, with the whole course.
func (j *job) follow(l learner, r run, b budget) (*descender, error) {
	defer l.close()
	d := &descender{
		job: j, learner: l, validated: r.valid.N > 0, grace: b.warmUp,
		now: Progress{Phase: r.phase, Steps: b.steps, Stride: ceilDiv(b.steps, checksPerRun), Batch: b.batch, Validation: math.NaN()},
	}
	if r.phase == Refitting {
		d.now.Steps = r.steps
	}
	r.purpose = cmp.Or(r.purpose, j.purpose)
	if j.encoded {
		r.purpose += " (encoded)"
	}
	var err error
	if d.course, err = j.journal.begin(d.learner, r); err == nil {
		err = d.finish()
	}
	if err != nil {
		return nil, d.stopped(err)
	}
	if j.latest = d.best; r.phase != Refitting {
		j.curve = d.Curve
	}
	return d, nil
}

func (d *descender) finish() error {
	if d.Best != nil {
		d.best = d.learner.restored(d.Best)
	}
	if d.Step == 0 && !d.Over {
		if err := d.check(); err != nil {
			return err
		}
		d.FirstLoss = d.now.Validation
	}
	if !d.Over && d.Step >= d.now.Steps { // it was stored under a larger budget
		d.now.Steps = d.Step
		return d.check()
	}
	// Pauses come by work and not by time, so that all the ranks of a job pause together.
	pause := d.learner.stepsPerPause()
	for !d.Over {
		if err := d.journal.pause(d.learner, d.ctx.Err()); err != nil {
			return err
		}
		due := min((d.Step/d.now.Stride+1)*d.now.Stride, d.now.Steps)
		steps := min(pause, due-d.Step)
		loss, err := d.learner.advance(steps)
		if err != nil {
			return err
		}
		if d.Step, d.now.Loss = d.Step+steps, loss; math.IsNaN(loss) || math.IsInf(loss, 0) {
			return fmt.Errorf("%w by step %d: look for extreme values in the data, or lower any rate", ErrDiverged, d.Step)
		}
		if d.Step == due {
			if err := d.check(); err != nil {
				return err
			}
		} else {
			between := d.now
			between.Step, between.Stride = d.Step, d.Step-d.now.Step
			d.reportIfDue(between)
		}
	}
	return nil
}

// check validates, keeps the best parameters, reports, and decides whether the run is over.
func (d *descender) check() (err error) {
	last := d.Step == d.now.Steps
	if d.validated {
		if d.now.Validation, err = d.learner.validate(); err != nil {
			return err
		}
	}
	if !d.validated && last || d.validated && (d.best == nil || d.now.Validation < d.BestLoss) {
		if err := d.keep(); err != nil {
			return err
		}
	}
	if d.now.Step = d.Step; d.Step > 0 {
		d.Curve = append(d.Curve, fuzzy.CurvePoint{Step: d.Step, Loss: d.now.Loss, Validation: d.now.Validation})
		d.report(d.now)
	}
	d.Over = last || d.validated && d.Step-max(d.BestStep, d.grace) >= patience*d.now.Stride
	return nil
}

func (d *descender) keep() (err error) {
	d.BestStep, d.BestLoss = d.Step, d.now.Validation
	if d.Best, err = d.learner.values(); err == nil {
		d.best = d.learner.restored(d.Best)
	}
	return err
}

// stopped notes the best parameters of a run that failed, unless the job has a finished model.
func (d *descender) stopped(cause error) error {
	if d.bestSoFar != nil || d.course == nil {
		return cause
	}
	if d.best == nil && !errors.Is(cause, ErrDiverged) {
		if values, err := d.learner.values(); err == nil { // a device that has failed has no model to give
			d.best = d.learner.restored(values)
		}
	}
	d.bestSoFar = d.best
	return cause
}
