package datasets

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// Task is whether the target is a class or numbers.
type Task int

const (
	// Auto classifies if the one target is text, or is 0 and 1.
	Auto Task = iota
	// Classify takes the target's values as classes, even if they are numerals.
	Classify
	// Regress takes the targets as numbers.
	Regress
)

// Spec says how to use a table. The zero value predicts the last column from the others.
// Columns are named exactly or by globs; a pattern that is a column's name means only that column.
type Spec struct {
	Targets, Ignore []string
	// Text names columns whose values are categories even though they look like numbers.
	Text []string
	Task Task
	// Grades takes every input and target as a grade from 0 to 1, as it is: nothing is scaled,
	// filled, left out or taken as a class, and no rows are set aside.
	Grades bool
	// GradeTargets takes numeric targets, and only those, as grades from 0 to 1.
	GradeTargets bool
	// Weight is a column of row weights, or Balanced.
	Weight string
	Split  Split
	// Group is a column whose equal values stay together, in training or in validation.
	Group string
	// Valid, if set, validates instead of rows set aside. Test never steers training.
	Valid, Test *Table
	Seed        uint64
	// Schema, if set, gives the columns: those of a model that training starts from. A column with
	// the Scale 0 learns its scaling and fill value, and every range grows to hold the rows.
	Schema *fuzzy.Schema
	// Memory is the job's whole budget in bytes, or 0 for no limit. Rows that would take over a
	// third of it go to Data.Spool.
	Memory int64
}

// Data is a table made ready for training.
type Data struct {
	// Schema is learnt from all of Rows, and never from Spec.Valid or Spec.Test.
	Schema fuzzy.Schema
	// Rows is every usable row: the first Train of them train, and the rest validate. Each of the
	// two parts keeps the table's order, so it is not shuffled.
	Rows  Rows
	Train int
	// Spool is nil if the rows fit in memory. Otherwise it holds every training row, and the first
	// Train of Rows are a uniform sample of them. Close frees it.
	Spool *Spool
	// Valid is the rest of Rows, or the rows of Spec.Valid. Like Test, it may be empty.
	Valid, Test Rows
	// Notes tell the user what was chosen, left out, filled and skipped.
	Notes []string

	wild rowSet
	// splitBy is SplitRandom or SplitTime if single rows were set aside in that way.
	splitBy Split
}

// roles are the columns of a table by their use.
type roles struct {
	inputs, targets, text []*column
	weight, group         *column
}

// Prepare chooses the columns, learns their scaling, and sets validation rows aside.
// The same table and spec give the same data.
func Prepare(t *Table, spec Spec) (_ *Data, err error) {
	r, err := t.assignRoles(spec)
	if err != nil {
		return nil, err
	}
	data := &Data{Notes: slices.Clone(t.notes)}
	defer func() {
		if err != nil {
			_ = data.Close()
		}
	}()
	if t.headerless && spec.Schema == nil {
		data.Notes = append(data.Notes, fmt.Sprintf("%s has no header, so its first line is a row and its columns are column1 to %s", t.name, numberedName(len(t.columns)-1)))
	}
	switch {
	case spec.Grades:
		err = data.takeGrades(t, r, spec)
	case spec.Schema != nil:
		err = data.adoptSchema(t, r, spec)
	default:
		err = data.learnSchema(t, r, spec.Task)
	}
	if err == nil && spec.GradeTargets && !data.Schema.Classifies() {
		err = data.gradeTargets(t, r)
	}
	if err != nil {
		return nil, err
	}
	l, err := t.labelWithout(data.wild, data.Schema, spec.Weight)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(spec.Seed, 0))
	if data.Notes = append(data.Notes, l.notes...); !spec.Grades {
		data.Notes = append(data.Notes, l.suspectInputs(random)...)
	}
	held := newRowSet(t.rows)
	if spec.Valid == nil && !spec.Grades {
		var how string
		if data.splitBy, how, err = l.setAside(held, spec, r.group, random); err != nil {
			return nil, err
		}
		data.Notes = append(data.Notes, how)
	}
	if err := data.fill(l, held, spec.Memory, random); err != nil {
		return nil, err
	}
	if spec.Valid != nil {
		if data.Valid, err = data.encodeOther(spec.Valid, spec, random); err != nil {
			return nil, err
		}
		data.Notes = append(data.Notes, fmt.Sprintf("validating on the %s of %s", english.Plural(data.Valid.N, "row", ""), spec.Valid.name))
	}
	if spec.Test != nil {
		if data.Test, err = data.encodeOther(spec.Test, spec, nil); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func (t *Table) assignRoles(spec Spec) (r roles, err error) {
	if spec.Valid != nil && (spec.Group != "" || spec.Split != SplitAuto) {
		return r, errors.New("--valid gives the validation rows, so --split and --group have none to choose; use one or the other")
	}
	if len(t.columns) == 1 {
		return r, fmt.Errorf("%s has only one column; it needs inputs and a target, separated by commas, tabs, semicolons or blanks", t.name)
	}
	ignored, err := t.selectColumns("--ignore", spec.Ignore)
	if err != nil {
		return r, err
	}
	if r.targets, err = t.selectColumns("--target", spec.Targets); err != nil {
		return r, err
	}
	if r.text, err = t.selectColumns("--text", spec.Text); err != nil {
		return r, err
	}
	if r.weight, err = t.weightColumn(spec.Weight); err != nil {
		return r, err
	}
	if spec.Group != "" {
		if r.group, err = t.find(spec.Group); err != nil {
			return r, fmt.Errorf("--group: %w", err)
		}
	}
	// Where --target and --ignore both match a column, the one that names it exactly wins.
	isIgnored := setOf(ignored)
	r.targets = slices.DeleteFunc(r.targets, func(c *column) bool {
		isNamed := func(pattern string) bool { return gist(pattern) == gist(c.name) }
		return isIgnored[c] && (slices.ContainsFunc(spec.Ignore, isNamed) || !slices.ContainsFunc(spec.Targets, isNamed))
	})
	isTarget := setOf(r.targets)
	for _, c := range t.columns {
		if c != r.weight && c != r.group && !isIgnored[c] && !isTarget[c] {
			r.inputs = append(r.inputs, c)
		}
	}
	if last := len(r.inputs) - 1; len(spec.Targets) == 0 && last >= 0 {
		r.inputs, r.targets = r.inputs[:last], r.inputs[last:]
	}
	if len(r.targets) == 0 || len(r.inputs) == 0 {
		return r, fmt.Errorf("%s: --target and --ignore must leave at least one target and one input", t.name)
	}
	used := slices.Concat(r.inputs, r.targets)
	return r, parallel.Try(len(used), func(i int) error {
		_, err := t.find(used[i].name)
		return err
	})

}

func setOf(columns []*column) map[*column]bool {
	set := make(map[*column]bool, len(columns))
	for _, c := range columns {
		set[c] = true
	}
	return set
}

func (d *Data) learnSchema(t *Table, r roles, task Task) error {
	rows, _, err := t.usableRows(r.targets, r.weight)
	if err != nil {
		return err
	}
	mayBeText := setOf(append(r.text, r.targets[0]))
	columns := slices.Concat(r.inputs, r.targets)
	surveys, err := d.surveyTame(t, columns, rows, mayBeText, func(i int) bool {
		return !slices.Contains(r.text, columns[i]) && (i < len(r.inputs) || task != Classify)
	})
	if err != nil {
		return err
	}
	inputs, reasons := make([]fuzzy.Column, len(r.inputs)), make([]string, len(r.inputs))
	err = parallel.Try(len(inputs), func(i int) (err error) {
		inputs[i], reasons[i], err = t.learnInput(surveys[i], slices.Contains(r.text, r.inputs[i]))
		return err
	})

	if err != nil {
		return err
	}
	if d.Schema.Outputs, err = t.learnOutputs(surveys[len(inputs):], r.text, task); err != nil {
		return err
	}
	var leftOut, text []string
	for i, input := range inputs {
		if reasons[i] != "" {
			leftOut = append(leftOut, fmt.Sprintf("left out %q: %s", r.inputs[i].name, reasons[i]))
			continue
		}
		if d.Schema.Inputs = append(d.Schema.Inputs, input); input.IsText() {
			text = append(text, fmt.Sprintf("%s (%d)", input.Name, len(input.Categories)))
		}
	}
	if len(d.Schema.Inputs) == 0 {
		return fmt.Errorf("%s has no input to learn from in its %s (%s)", t.name, english.Plural(rows.len(), "row", ""), leftOut[0])
	}
	if features := d.Schema.Features(); features > mostFeatures {
		return fmt.Errorf("%s: its categories make %d features, and the limit is %d; name some text columns in --ignore: %s", t.name, features, mostFeatures, list(text))
	}
	d.Notes = append(d.Notes, describeTask(d.Schema, rows.len()-d.wild.len()))
	if len(text) > 0 {
		d.Notes = append(d.Notes, "text inputs, with their numbers of categories: "+list(text))
	}
	d.Notes = append(d.Notes, fewOf(leftOut, "left out")...)
	d.Notes = append(d.Notes, fewOf(lookAlikes(slices.Concat(d.Schema.Outputs, d.Schema.Inputs)), "found such categories in")...)
	for _, output := range d.Schema.Outputs {
		if !output.IsText() && output.Min == output.Max {
			d.Notes = append(d.Notes, fmt.Sprintf("the target %q is always %s, so there is nothing to learn of it", output.Name, fuzzy.FormatNumber(output.Min)))
		}
	}
	return nil
}

// lookAlikes names, for each column that has them, two categories that may be one spelt two ways.
func lookAlikes(columns []fuzzy.Column) []string {
	var notes []string
	for _, c := range columns {
		first := map[string]string{}
		for _, category := range c.Categories {
			if other, seen := first[gist(category)]; seen {
				notes = append(notes, fmt.Sprintf("%q has both %+q and %+q, which count as different categories; respell one if they are the same", c.Name, other, category))
				break
			}
			first[gist(category)] = category
		}
	}
	return notes
}

func describeTask(schema fuzzy.Schema, rows int) string {
	from := fmt.Sprintf("from %s in %s", english.Plural(len(schema.Inputs), "input", ""), english.Plural(rows, "row", ""))
	targets := list(namesOf(schema.Outputs))
	if schema.Classifies() {
		classes := schema.Outputs[0].Categories
		return fmt.Sprintf("classification of %s into %d classes (%s) %s", targets, len(classes), list(classes), from)
	}
	return fmt.Sprintf("regression of %s %s", targets, from)
}
