package datasets

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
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
	// PlainInputs takes numeric inputs as they are, with no indicators and no clipping.
	PlainInputs bool
	// BoundedInputs is for a model whose labels span each input's range. Outliers whose size
	// predicts a target then get an indicator, and do not stretch the range.
	BoundedInputs bool
	// Weight is a column of row weights, or Balanced.
	Weight string
	// KeepOutliers gives every target its full weight, however little the inputs explain it.
	KeepOutliers bool
	Split        Split
	// Time is the column of dates or numbers that orders the split. By default it is the column of
	// dates, or of several the latest. Dates says how to read one such as 03/04/2024.
	Time  string
	Dates DateOrder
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
	// Layout, if set, gives the columns, their scaling and the split: those of a job that resumes.
	Layout *Layout
}

// Data is a table made ready for training.
type Data struct {
	// Schema is learnt from all of Rows. Spec.Valid can only make it clip outliers, and Spec.Test has no say.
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
	// Outliers is the rows, or a sample of many, that have the weight 0 because nothing explains their
	// targets. They are not among Rows. OutlierShare is their share of all the rows.
	Outliers     Rows
	OutlierShare float64
	// Notes tell the user what was chosen, left out, filled and skipped.
	Notes []string
	// Treatments is the whole record of what was done to the training table, for the model's history.
	Treatments []fuzzy.Treatment

	// split makes more folds like that of Valid, and ids makes folds by an id that split ignores.
	split, ids splitter
	layout     Layout
	source     map[string]string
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
	if data.source, err = t.source(spec); err != nil {
		return nil, err
	}
	chooseColumns := data.chooseRobustly
	if spec.Layout != nil {
		chooseColumns = data.followLayout
	}
	l, err := chooseColumns(t, r, spec)
	if err != nil {
		return nil, err
	}
	data.record(l, r)
	if err := data.keepOutliers(l); err != nil {
		return nil, err
	}
	generator := rand.NewPCG(spec.Seed, 0)
	random := rand.New(generator)
	data.Notes = append(data.Notes, l.notes...)
	if !spec.Grades {
		data.Notes = append(data.Notes, l.suspectInputs(random)...)
	}
	split, held, err := data.chooseSplit(l, r, spec, generator)
	if err != nil {
		return nil, err
	}
	if err := data.settleLayout(spec, held, split.scheme, generator); err != nil {
		return nil, err
	}
	if err := data.fill(l, split, held, spec.Memory, random); err != nil {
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

// chooseColumns learns the schema, and matches the table to it.
func (d *Data) chooseColumns(t *Table, r roles, spec Spec) (_ *labelled, err error) {
	if t.headerless && spec.Schema == nil {
		d.Notes = append(d.Notes, fmt.Sprintf("%s has no header, so its first line is a row and its columns are column1 to %s", t.name, numberedName(len(t.columns)-1)))
	}
	if r.rowLabels != nil && spec.Schema == nil {
		const note = "left out the row labels that pandas and R write (%s); if they are a real input, save them as a named column"
		d.Notes = append(d.Notes, fmt.Sprintf(note, list(columnNames(r.rowLabels))))
	}
	switch {
	case spec.Grades:
		err = d.takeGrades(t, r, spec)
	case spec.Schema != nil:
		err = d.adoptSchema(t, r, spec)
	default:
		err = d.learnSchema(t, r, spec)
	}
	d.noteDates(r)
	if err == nil && spec.GradeTargets && !d.Schema.Classifies() {
		err = d.gradeTargets(t, r)
	}
	if err == nil {
		err = d.clipValidation(spec)
	}
	if err != nil {
		return nil, err
	}
	return t.label(d.Schema, spec.Weight)
}

// chooseSplit returns the validation rows.
func (d *Data) chooseSplit(l *labelled, r roles, spec Spec, generator *rand.PCG) (p splitPlan, held rowSet, err error) {
	held = newRowSet(l.table.rows)
	if spec.Valid != nil || spec.Grades {
		return p, held, nil
	}
	random := rand.New(generator)
	if p, err = l.planSplit(r, spec, random); err != nil {
		return p, nil, err
	}
	var how string
	if spec.Layout == nil {
		how, err = l.setAside(held, p, spec, random)
	} else {
		how, err = d.layout.restore(held, l.rows, &p)
	}
	d.Notes = append(d.Notes, how)
	d.Treatments = append(d.Treatments, fuzzy.Treatment{Action: fuzzy.Split, Rows: held.len(), Text: how})
	return p, held, err
}
