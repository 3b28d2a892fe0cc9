// Package trainer fits fuzzy models to prepared data, on a CPU or a GPU.
//
// [Train] runs the recipe of a kind of model twice. The first run fits the training rows, and the
// validation rows choose its settings and the step to stop at. The second fits all the rows with
// those choices, and gives the model. It is left out when the validation rows came from another
// file, or are too few a share to matter; the first run's best parameters are then the model.
//
// The same data, options and device give the same model, bit for bit.
package trainer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

// Result is a trained model, with what is known of it.
type Result struct {
	Model *fuzzy.Model
	// Summary says in words what was trained, Findings what else was learnt of the model, and Notes
	// how the job differed from what was asked.
	Summary         string
	Findings, Notes []string
	// Steps is the number of steps behind the model.
	Steps int
	// Checkpoint is the job's checkpoint file, if it has one.
	Checkpoint string
	// Validation scores the first run on the rows that steered it, and Test the model on rows that
	// steered nothing. Each is nil without such rows; with neither, Training is set instead.
	Validation, Test, Training *Comparison
	// CrossValidated is for few rows, and NewIDs for an id that repeats in training and in validation.
	// Both need Options.CrossValidate.
	CrossValidated, NewIDs *CrossValidated
	// Outliers is nil unless some rows had the weight 0 for their targets. They are in no other score.
	Outliers *OutlierScore
	// Verdicts are also in the model's history.
	Verdicts []fuzzy.Verdict
}

// enoughRows is the most that the straight line is fitted to, or that the training score is of.
const enoughRows = 100_000

// Comparison is a model's score beside that of a straight line fitted to the same rows. For
// classes the line is logistic regression.
type Comparison struct {
	Model fuzzy.Score `json:"model"`
	// Line is nil for a kind that no line can stand in for.
	Line *fuzzy.Score `json:"line,omitempty"`
}

// job is one call of Train.
type job struct {
	Options
	ctx    context.Context
	data   *datasets.Data
	device kernels.Device
	// The recipe adds to these, for the Result.
	findings, notes []string
	curve           []fuzzy.CurvePoint
	treatments      []fuzzy.Treatment
	verdicts        []fuzzy.Verdict
	// purpose is empty, but for a job that serves another, such as a fold of its cross-validation.
	purpose string
	// settled is what a search chose, for this job or for the one that it serves.
	settled *settled
	// encoded says that the runs are on target-encoded rows, which is part of their names.
	encoded bool
	// reported is when Progress was last called.
	reported time.Time

	journal *journal
	// bestSoFar is the model to give if the job stops. Without one, the latest run's result serves.
	bestSoFar, latest snapshot
	// line is the latest straight line, and lineRows the number of rows that it was for.
	line     *fuzzy.Model
	lineRows int
	// streamed says that a run has trained on the spooled rows.
	streamed bool
}

// note adds a note, once.
func (j *job) note(text string) {
	if !slices.Contains(j.notes, text) {
		j.notes = append(j.notes, text)
	}
}

// runRows is the number of rows that a run on some of the data's rows trains on, for its penalties.
func (j *job) runRows(rows datasets.Rows) int {
	if j.data != nil && j.data.Spool != nil {
		return j.data.Spool.Len()
	}
	return rows.N
}

// rowCount is the number of rows that the budget goes by.
func (j *job) rowCount() int { return j.runRows(j.data.Rows) }

// plan is what a recipe makes of a job.
type plan struct {
	// summary describes the model, once it is trained.
	summary func() string
	// size, if set, describes it beforehand.
	size string
	// fit does a run. The first makes the choices that need validation rows, and a second, which
	// gets none, repeats them. It returns the model with the number of steps behind it.
	fit                       func(run) (*fuzzy.Model, int, error)
	withoutRefit, withoutLine bool
}

// run is one fit to some rows. When refitting, steps is what the first run returned.
type run struct {
	phase       Phase
	rows, valid datasets.Rows
	steps       int
	// purpose is set by a caller of plan.fit for a run besides the job's own two, and variant by a
	// recipe that makes several runs of one. A checkpoint finds a run by these, its phase and its rows.
	purpose, variant string
}

// Stopped is the error of a job that failed, or was cancelled, after it had learnt something.
type Stopped struct {
	Cause error
	// Partial is the best model so far.
	Partial *fuzzy.Model
}

func (s *Stopped) Error() string { return s.Cause.Error() }
func (s *Stopped) Unwrap() error { return s.Cause }

// Train fits a model. If the context is cancelled it saves a checkpoint, where the options name
// one, and returns the context's error. Any error is a [*Stopped] if there is a model so far.
func Train(ctx context.Context, data *datasets.Data, options Options) (*Result, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if data == nil || data.Train < 1 && !recipes[options.kind()].rulesSuffice {
		return nil, errors.New("there are no rows to train on")
	}
	j := newJob(ctx, data, options)
	defer j.journal.close()
	if err := j.start(); err != nil {
		return nil, err
	}
	result, err := j.train()
	if err == nil {
		if steps := j.journal.untakenSteps(); steps > 0 {
			note := fmt.Sprintf("%d steps in the checkpoint were of runs that this release does not make.", steps)
			result.Notes = append(result.Notes, note)
		}
		result.Checkpoint = j.journal.path()
		return result, nil
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		err = j.journal.pause(nil, err)
	}
	if j.bestSoFar == nil {
		j.bestSoFar = j.latest
	}
	if best := j.bestSoFar; best != nil {
		if partial, unsound := fuzzy.New(data.Schema, best.system()); unsound == nil {
			return nil, &Stopped{Cause: err, Partial: partial}
		}
	}
	return nil, err
}

func newJob(ctx context.Context, data *datasets.Data, options Options) *job {
	j := &job{Options: options, ctx: ctx, data: data, device: cmp.Or[kernels.Device](options.Device, cpu.New()), journal: new(journal)}
	j.reported = time.Now()
	if j.Ranks != nil {
		j.ctx = agreedContext{ctx, j.Ranks}
	}
	return j
}

func (j *job) train() (*Result, error) {
	data := j.data
	p, err := recipes[j.kind()].plan(j)
	if err != nil {
		return nil, err
	}
	if p.size != "" && j.Planned != nil {
		j.Planned(p.size)
	}
	rows, result := data.Rows.Slice(0, data.Train), new(Result)
	if result.Model, result.Steps, err = p.fit(run{phase: Fitting, rows: rows, valid: data.Valid}); err != nil {
		return nil, err
	}
	j.bestSoFar = finished{result.Model.System()}
	if result.Validation, err = j.compare(p, result.Model, rows, data.Valid); err != nil {
		return nil, err
	}
	if !p.withoutRefit && j.refits() {
		rows = data.Rows
		if result.Model, result.Steps, err = p.fit(run{phase: Refitting, rows: rows, steps: result.Steps}); err != nil {
			return nil, err
		}
	}
	if data.Valid.N+data.Test.N == 0 {
		result.Training, err = j.compare(p, result.Model, rows, j.sample(rows, enoughRows))
	} else {
		result.Test, err = j.compare(p, result.Model, rows, data.Test)
	}
	if err != nil {
		return nil, err
	}
	j.bestSoFar = finished{result.Model.System()}
	if err := j.appraise(result); err != nil {
		return nil, err
	}
	seen := rows.N
	if j.streamed {
		seen = j.rowCount()
	} else if data.Spool != nil {
		j.note(fmt.Sprintf("This kind and method work on rows in memory, so the model saw a sample of %d of the %d rows; a larger --memory gives it more.", data.Train, data.Spool.Len()))
	}
	result.Summary = p.summary()
	result.Findings, result.Notes = j.findings, j.notes
	history := "Trained " + result.Summary
	if seen > 0 {
		history += fmt.Sprintf(", on %d rows", seen)
	}
	treatments := slices.Concat(data.Treatments, j.treatments)
	result.Model = result.Model.WithHistory(fuzzy.History{
		Summary: history + ".", Treatments: treatments, Verdicts: result.Verdicts, Curve: j.curve,
	})
	return result, nil
}

// refits says whether enough rows were set aside to be worth a second run.
func (j *job) refits() bool {
	const leastShare = 0.02
	return float64(j.data.Rows.N-j.data.Train) > leastShare*float64(j.data.Rows.N) && j.data.Spool == nil
}

// compare scores a model that was fitted to some rows on others, if there are any.
func (j *job) compare(p plan, model *fuzzy.Model, fitted, scored datasets.Rows) (*Comparison, error) {
	if scored.N == 0 {
		return nil, nil
	}
	score := func(m *fuzzy.Model) fuzzy.Score { return m.ScoreScaled(scored.X, scored.Y, scored.Weights) }
	c := &Comparison{Model: score(model)}
	if p.withoutLine {
		return c, nil
	}
	if j.lineRows != fitted.N { // the rows only ever grow
		var err error
		if j.line, err = j.straightLine(fitted); err != nil {
			return nil, err
		}
		j.lineRows = fitted.N
	}
	c.Line = new(score(j.line))
	return c, nil
}
