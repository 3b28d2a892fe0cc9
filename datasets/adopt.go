package datasets

import (
	"cmp"
	"errors"
	"fmt"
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
	for i, f := range slices.Concat(l.inputs, l.targets) {
		if f.model.IsText() {
			continue
		}
		learnt, present, err := t.learnScaling(f.column, l.rows, "")
		column := &d.Schema.Inputs[min(i, len(l.inputs)-1)]
		if i >= len(l.inputs) {
			column, learnt.Fill = &d.Schema.Outputs[i-len(l.inputs)], learnt.Mean
		}
		switch {
		case err != nil:
			return err
		case !present:
			return fmt.Errorf("%s: column %q is empty, and the model needs it", t.name, f.name)
		case column.Scale == 0:
			column.Mean, column.Scale, column.Fill = learnt.Mean, learnt.Scale, learnt.Fill
			if learnt.Min == learnt.Max {
				column.Scale = cmp.Or(column.Max-column.Min, 1)
			}
		}
		if column.Min == 0 && column.Max == 0 {
			column.Min, column.Max = learnt.Min, learnt.Max
		}
		column.Min, column.Max = min(column.Min, learnt.Min), max(column.Max, learnt.Max)
	}
	d.Notes = append(d.Notes, describeTask(d.Schema, len(l.rows)))
	return nil
}

// agrees refuses a spec that asks for other columns than the schema's.
func (t *Table) agrees(schema fuzzy.Schema, r roles, spec Spec) error {
	outputs := namesOf(schema.Outputs)
	if len(spec.Targets) > 0 && !slices.Equal(slices.Sorted(slices.Values(outputs)), slices.Sorted(slices.Values(columnNames(r.targets)))) {
		return fmt.Errorf("--target: with --from, the targets are the model's outputs (%s)", list(outputs))
	}
	if len(spec.Text) > 0 || spec.Task != Auto && (spec.Task == Classify) != schema.Classifies() {
		return errors.New("with --from, the model says which columns are numbers and which are classes: leave out --text, --classify and --regress")
	}
	ignored, err := t.selectColumns("--ignore", spec.Ignore)
	for _, c := range ignored {
		if slices.Contains(outputs, c.name) || slices.Contains(namesOf(schema.Inputs), c.name) {
			return fmt.Errorf("--ignore: the model of --from needs the column %q", c.name)
		}
	}
	return err
}

// Encode matches a table to a schema, as for a test file, and returns its rows that have targets.
// The notes count what was filled and skipped.
func Encode(t *Table, schema fuzzy.Schema, weight string) (rows Rows, notes []string, err error) {
	d := Data{Schema: schema}
	rows, err = d.encodeOther(t, weight)
	return rows, d.Notes, err
}
