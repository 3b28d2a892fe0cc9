package trainer

import (
	"cmp"
	"context"
	"errors"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Online keeps a five-layer controller learning from batches of rows as they arrive. Only one
// goroutine may use it at a time, but the models that it hands out are safe for any.
type Online struct {
	recipe   *controllerRecipe
	now      tuned
	evidence *evidence // nil without Options.Relearn
	model    *fuzzy.Model
}

// NewOnline carries on from the trained nnflc model in Options.From. Freeze pins variables, Epochs
// is the number of passes over each batch (20 by default), and Batch the rows in a step. With Relearn
// it keeps the running sums that [Online.Relearn] needs, which take memory for the full rule matrix.
func NewOnline(options Options) (*Online, error) {
	if !options.fromController() || options.kind() != "nnflc" {
		return nil, errors.New("online learning needs a trained nnflc model in Options.From")
	}
	if err := options.Check(); err != nil {
		return nil, err
	}
	j := newJob(context.Background(), &datasets.Data{Schema: options.From.Schema()}, options)
	r, err := newControllerRecipe(j)
	if err != nil {
		return nil, err
	}
	f, err := j.freedomOf(r.start)
	if err != nil {
		return nil, err
	}
	o := &Online{recipe: r, now: tuned{f, f.starts()}, model: options.From}
	if options.Relearn {
		if err := j.checkMatrix(gridOf(r.start), labelsOf(r.start)); err != nil {
			return nil, err
		}
		o.evidence = newEvidence(r.start)
	}
	return o, nil
}

// Learn tunes the labels on a table with the model's columns, and leaves the rules as they are. It
// returns the score of the model on those rows before it learnt from them, which counts the rows on
// which no rule fired. After an error the model is unchanged.
func (o *Online) Learn(ctx context.Context, batch *datasets.Table) (fuzzy.Score, error) {
	const passes, usualBatch, rate, memory = 20, 256, 0.01, 0.99
	model, err := o.Model()
	if err != nil {
		return fuzzy.Score{}, err
	}
	spec := datasets.Spec{Schema: new(model.Schema()), Valid: batch} // so that no row is set aside
	data, err := datasets.Prepare(batch, spec)
	if err != nil {
		return fuzzy.Score{}, err
	}
	j, rows := *o.recipe.job, data.Rows
	j.ctx, j.data, j.Seed = ctx, data, j.Seed+1
	b := budget{batch: min(cmp.Or(j.Batch, usualBatch), rows.N)}
	b.steps = ceilDiv(cmp.Or(j.Epochs, passes)*rows.N, b.batch)
	next, _, err := j.tune(o.now.freedom, o.now.values, run{phase: Fitting, rows: rows}, b, rate)
	if err == nil && o.evidence != nil {
		o.evidence.fade(memory)
		err = j.weigh(o.evidence, next.bank(), rows)
	}
	if err != nil {
		return fuzzy.Score{}, err
	}
	o.recipe.job, o.now, o.model = &j, next, nil
	return model.ScoreScaled(rows.X, rows.Y, nil), nil
}

// Relearn concludes, deletes and combines rules anew from the batches so far, each of which counts
// 0.99 as much as the next. Rules that they did not reach stay as they were, and so do an expert's.
func (o *Online) Relearn(ctx context.Context) error {
	if o.evidence == nil {
		return errors.New("no sums were kept to relearn rules from: set Options.Relearn")
	}
	o.recipe.ctx, o.recipe.findings = ctx, nil
	b, err := o.recipe.chooseRules(o.now.bank(), o.evidence)
	if err == nil {
		o.now.freedom.origin.table, o.model = b.table, nil
	}
	return err
}

// Model returns the controller as it stands.
func (o *Online) Model() (_ *fuzzy.Model, err error) {
	if o.model == nil {
		o.model, err = fuzzy.New(o.recipe.data.Schema, o.now.system())
	}
	return o.model, err
}
