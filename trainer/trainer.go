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
	// Summary says in words what was trained, and Notes what a user should know.
	Summary string
	Notes   []string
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
	Line  fuzzy.Score `json:"line"`
}

// job is one call of Train.
type job struct {
	Options
	ctx    context.Context
	data   *datasets.Data
	device kernels.Device
	notes  []string
}

// plan is what a recipe makes of a job.
type plan struct {
	// summary describes the model, once it is trained.
	summary func() string
	budget  budget
	// start begins a run. The first call makes the choices that need validation rows, and a
	// second, which gets none, repeats them.
	start func(rows, valid datasets.Rows) (learner, error)
}

// Train fits a model. It stops with the context's error if that is cancelled.
func Train(ctx context.Context, data *datasets.Data, options Options) (*Result, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if data == nil || data.Train < 1 {
		return nil, errors.New("there are no rows to train on")
	}
	j := &job{Options: options, ctx: ctx, data: data, device: cmp.Or[kernels.Device](options.Device, cpu.New())}
	p, err := recipes[cmp.Or(options.Kind, defaultKind)].plan(j)
	if err != nil {
		return nil, err
	}

	rows, result := data.Rows.Slice(0, data.Train), new(Result)
	if result.Model, result.Steps, err = j.run(p, Fitting, rows, data.Valid, p.budget.steps); err != nil {
		return nil, err
	}
	if result.Validation, err = j.compare(result.Model, rows, data.Valid); err != nil {
		return nil, err
	}
	const leastShareWorthRefitting = 0.02
	if float64(data.Rows.N-data.Train) > leastShareWorthRefitting*float64(data.Rows.N) {
		rows = data.Rows
		if result.Model, result.Steps, err = j.run(p, Refitting, rows, datasets.Rows{}, result.Steps); err != nil {
			return nil, err
		}
	}
	if data.Valid.N+data.Test.N == 0 {
		result.Training, err = j.compare(result.Model, rows, rows)
	} else {
		result.Test, err = j.compare(result.Model, rows, data.Test)
	}
	if err != nil {
		return nil, err
	}
	result.Summary, result.Notes = p.summary(), j.notes
	return result, nil
}

// compare scores a model that was fitted to some rows on others, if there are any.
func (j *job) compare(model *fuzzy.Model, fitted, scored datasets.Rows) (*Comparison, error) {
	if scored.N == 0 {
		return nil, nil
	}
	line, err := j.straightLine(fitted)
	if err != nil {
		return nil, err
	}
	return &Comparison{Model: model.ScoreScaled(scored.X, scored.Y, scored.Weights), Line: line.ScoreScaled(scored.X, scored.Y, scored.Weights)}, nil
}
