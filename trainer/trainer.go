// Package trainer fits fuzzy models to prepared data, on a CPU or a GPU.
//
// [Train] runs the recipe of a kind of model twice. The first run fits the training rows, and the
// validation rows choose its penalty and the step to stop at. The second fits all the rows with
// those choices, and gives the model. It is left out when the validation rows came from another
// file, or are too few a share to matter; the first run's best parameters are then the model.
//
// The same data, options and device give the same model, bit for bit.
package trainer

import (
	"cmp"
	"context"
	"errors"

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
	// Validation scores the first run on the rows that steered it, and Test the model on rows that
	// steered nothing. Each is nil without such rows; with neither, Training is set instead.
	Validation, Test, Training *Comparison
}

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
}

// plan is what a recipe makes of a job.
type plan struct {
	// summary describes the model, once it is trained.
	summary func() string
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
}

// Train fits a model. It stops with the context's error if that is cancelled.
func Train(ctx context.Context, data *datasets.Data, options Options) (*Result, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if data == nil || data.Train < 1 && !recipes[options.kind()].rulesSuffice {
		return nil, errors.New("there are no rows to train on")
	}
	j := &job{Options: options, ctx: ctx, data: data, device: cmp.Or[kernels.Device](options.Device, cpu.New())}
	p, err := recipes[options.kind()].plan(j)
	if err != nil {
		return nil, err
	}

	rows, result := data.Rows.Slice(0, data.Train), new(Result)
	if result.Model, result.Steps, err = p.fit(run{phase: Fitting, rows: rows, valid: data.Valid}); err != nil {
		return nil, err
	}
	if result.Validation, err = j.compare(p, result.Model, rows, data.Valid); err != nil {
		return nil, err
	}
	const leastShareWorthRefitting = 0.02
	if !p.withoutRefit && float64(data.Rows.N-data.Train) > leastShareWorthRefitting*float64(data.Rows.N) {
		rows = data.Rows
		if result.Model, result.Steps, err = p.fit(run{phase: Refitting, rows: rows, steps: result.Steps}); err != nil {
			return nil, err
		}
	}
	if data.Valid.N+data.Test.N == 0 {
		result.Training, err = j.compare(p, result.Model, rows, rows)
	} else {
		result.Test, err = j.compare(p, result.Model, rows, data.Test)
	}
	if err != nil {
		return nil, err
	}
	result.Summary, result.Findings, result.Notes = p.summary(), j.findings, j.notes
	return result, nil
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
	line, err := j.straightLine(fitted)
	if err != nil {
		return nil, err
	}
	c.Line = new(score(line))
	return c, nil
}
