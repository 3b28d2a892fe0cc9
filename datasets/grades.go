package datasets

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// takeGrades makes the schema of a table of grades. Matching the table to it checks the cells.
func (d *Data) takeGrades(t *Table, r roles, spec Spec) error {
	switch {
	case spec.Task == Classify || len(spec.Text) > 0:
		return errors.New("this model takes every column as a grade from 0 to 1, so --classify and --text do not apply")
	case spec.Split != SplitAuto || spec.Group != "" || spec.Time != "":
		return errors.New("this model sets no rows aside, so --split and --group do not apply; give other rows with --valid or --test")
	}
	d.Schema = fuzzy.Schema{Inputs: fuzzy.GradeColumns(columnNames(r.inputs)...), Outputs: fuzzy.GradeColumns(columnNames(r.targets)...)}
	outputs := d.Schema.Outputs
	if err := t.eachColumn(pass{columns: r.targets}, func(k int, target *column, _ []int) {
		sum := outputs[k].Fill
		for _, grade := range target.numbers {
			sum += grade
		}
		outputs[k].Fill = sum
	}); err != nil {
		return err
	}
	for k := range outputs {
		outputs[k].Fill /= float64(max(t.rows, 1))
	}
	d.Notes = append(d.Notes, fmt.Sprintf("grades of %s (%s) from %s (%s) in %s",
		english.Plural(len(r.targets), "output", ""), span(r.targets), english.Plural(len(r.inputs), "input", ""), span(r.inputs), english.Plural(t.rows, "row", "")))
	return nil
}

// gradeTargets takes the scaling off the targets.
func (d *Data) gradeTargets(t *Table, r roles) error {
	for k, target := range r.targets {
		mean := d.Schema.Outputs[k].Mean
		d.Schema.Outputs[k] = fuzzy.GradeColumns(target.name)[0]
		d.Schema.Outputs[k].Fill = mean
	}
	return t.check(r.targets, func(part *Table, c *column) error {
		if row := slices.IndexFunc(c.numbers, func(v float64) bool { return v < 0 || v > 1 }); row >= 0 {
			return part.cellError(row, c, "%s is not a grade from 0 to 1; if the values are classes, add --classify", c.text(row))
		}
		return nil
	})
}

// span names a few columns, or the first and the last of many.
func span(columns []*column) string {
	if len(columns) <= 3 {
		return list(columnNames(columns))
	}
	return fuzzy.Printable(columns[0].name) + " to " + fuzzy.Printable(columns[len(columns)-1].name)
}

// requireGrades refuses any cell of a column that is not a number from 0 to 1.
func (t *Table) requireGrades(c *column) error {
	switch row := slices.IndexFunc(c.numbers, func(v float64) bool { return !(v >= 0 && v <= 1) }); {
	case row < 0:
		return nil
	case c.isWord(row):
		return t.cellError(row, c, "%.40q is not a grade; give a number from 0 to 1, with a decimal point", c.text(row))
	default:
		return t.cellError(row, c, "%v", fuzzy.CheckGrade(c.numbers[row]))
	}
}
