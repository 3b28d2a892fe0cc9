package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// adoptSchema takes the columns of Spec.Schema, and fills in what it leaves to the rows.
func (d *Data) adoptSchema(t *Table, r roles, spec Spec) error {
	d.Schema = fuzzy.Schema{Inputs: slices.Clone(spec.Schema.Inputs), Outputs: slices.Clone(spec.Schema.Outputs)}
	if err := t.agrees(d.Schema, r, spec); err != nil {
		return err
	}
	l, err := t.label(d.Schema, spec.Weight)
	if err != nil {
		return err
	}
	surveys, err := t.survey(l.columns[:len(l.models)], l.rows, nil)
	if err != nil {
		return err
	}
	inputs := len(d.Schema.Inputs)
	bulks, err := l.bulksBeyondRange(surveys[:inputs], spec)
	if err != nil {
		return err
	}
	for i, s := range surveys {
		if l.models[i].IsText() {
			continue
		}
		learnt, present, err := t.learnScaling(s, "")
		column := &d.Schema.Inputs[min(i, inputs-1)]
		if i >= inputs {
			column, learnt.Fill = &d.Schema.Outputs[i-inputs], learnt.Mean
		} else if bulks[i] != nil {
			learnt = bulks[i].scaling
		}
		switch {
		case err != nil:
			return err
		case !present && column.Scale != 0: // its fill value stands in
			continue
		case !present:
			return fmt.Errorf("%s: column %q is empty, and the model needs it", t.name, s.name)
		case column.Scale == 0:
			column.Mean, column.Scale, column.Fill = learnt.Mean, learnt.Scale, learnt.Fill
			if learnt.Max-learnt.Min <= 1e-9*(column.Max-column.Min) { // constant, but for rounding
				column.Scale = cmp.Or(column.Max-column.Min, 1)
			}
		}
		if column.Min == 0 && column.Max == 0 {
			column.Min, column.Max = learnt.Min, learnt.Max
		}
		for _, end := range []float64{learnt.Min, learnt.Max} {
			if !column.IsIndicated(end) {
				column.Min, column.Max = min(column.Min, end), max(column.Max, end)
			}
		}
		if i < inputs {
			bulks[i].clip(column)
		}
	}
	d.Notes = append(d.Notes, describeTask(d.Schema, l.n))
	return nil
}

// bulksBeyondRange is findBulks for the inputs that have values outside the schema's range. A model
// has no place for more indicators, so far values that are new to it can only be clipped.
func (l *labelled) bulksBeyondRange(inputs []*survey, spec Spec) ([]*bulk, error) {
	beyond := make([]*survey, len(inputs))
	for i, s := range inputs {
		c := &l.models[i]
		plain := spec.PlainInputs && c.Clip == nil && c.Indicators == nil
		if !plain && !c.IsText() && !c.Grade && (s.min < c.Min || s.max > c.Max) {
			beyond[i] = s
		}
	}
	targets := l.columns[len(inputs):len(l.models)]
	outputs := slices.Clone(l.schema.Outputs)
	for k := range outputs {
		outputs[k].Scale = cmp.Or(outputs[k].Scale, 1)
	}
	return trainingRows{l.table, l.rows, targets, outputs}.findBulks(beyond, spec.BoundedInputs)
}

// clipValidation clips the inputs in which a validation table has outliers. The error on one such row
// could outweigh all the rest, and so choose the settings and the step to stop at.
func (d *Data) clipValidation(spec Spec) error {
	if spec.Valid == nil || spec.Grades {
		return nil
	}
	l, err := spec.Valid.label(d.Schema, "")
	if err != nil {
		return err
	}
	surveys, err := spec.Valid.survey(l.columns[:len(d.Schema.Inputs)], l.rows, nil)
	if err != nil {
		return err
	}
	bulks, err := l.bulksBeyondRange(surveys, spec)
	for i, b := range bulks {
		if b != nil {
			both := d.Schema.Inputs[i]
			both.Min, both.Max = min(both.Min, b.scaling.Min), max(both.Max, b.scaling.Max)
			b.clip(&both)
			d.Schema.Inputs[i].Clip = both.Clip
		}
	}
	return err
}

// agrees refuses a spec that asks for other columns than the schema's.
func (t *Table) agrees(schema fuzzy.Schema, r roles, spec Spec) error {
	outputs := namesOf(schema.Outputs)
	needed, err := t.columnsFor(schema, len(schema.Inputs)+len(outputs))
	if err != nil {
		return err
	}
	if len(spec.Targets) > 0 && !maps.Equal(setOf(needed[len(schema.Inputs):]), setOf(r.targets)) {
		return fmt.Errorf("--target: with --from, the targets are the model's outputs (%s)", list(outputs))
	}
	if len(spec.Text) > 0 || spec.Task != Auto && (spec.Task == Classify) != schema.Classifies() {
		return errors.New("with --from, the model says which columns are numbers and which are classes: leave out --text, --classify and --regress")
	}
	ignored, err := t.selectColumns("--ignore", spec.Ignore)
	for _, c := range ignored {
		if slices.Contains(needed, c) {
			return fmt.Errorf("--ignore: the model of --from needs the column %q", c.name)
		}
	}
	return err
}

// Encode matches a table to a schema, as for a test file, and returns its rows that have targets.
// The notes count what was filled and skipped.
func Encode(t *Table, schema fuzzy.Schema, weight string) (rows Rows, notes []string, err error) {
	d := Data{Schema: schema}
	rows, err = d.encodeOther(t, Spec{Weight: weight}, nil)
	return rows, d.Notes, err
}
