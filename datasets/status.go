package datasets

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// tally counts rows by their status, and those out of range by their reasons too.
type tally struct {
	rows, far, defaulted, silent, undecided int

	reasons  []reason // in the order of their first rows
	reasonOf map[*fuzzy.Column]int
}

// reason is the rows that one column puts out of range, with the first as an example.
type reason struct {
	fuzzy.Extrapolation
	rows, first int
	place       string
}

// mostReasons is how many get a note.
const mostReasons = 8

// add counts the row with an index.
func (t *tally) add(schema fuzzy.Schema, index int, row, prediction []float64, status fuzzy.Status) {
	t.rows++
	switch status {
	case fuzzy.OutOfRange:
		t.far++
		for _, e := range schema.Extrapolations(row, prediction) {
			t.addReason(reason{Extrapolation: e, rows: 1, first: index})
		}
	case fuzzy.Defaulted:
		t.defaulted++
	case fuzzy.NoRuleFired:
		t.silent++
	}
}

func (t *tally) addReason(r reason) {
	if at, known := t.reasonOf[r.Column]; known {
		t.reasons[at].rows += r.rows
		return
	}
	if t.reasonOf == nil {
		t.reasonOf = map[*fuzzy.Column]int{}
	}
	t.reasonOf[r.Column] = len(t.reasons)
	t.reasons = append(t.reasons, r)
}

// locate names the lines of the reasons that may get a note.
func (t *tally) locate(table *Table) {
	for i, r := range t.reasons[:min(len(t.reasons), mostReasons)] {
		t.reasons[i].place = table.place(r.first)
	}
}

// merge adds the counts of later rows.
func (t *tally) merge(later tally) {
	t.rows += later.rows
	t.far += later.far
	t.defaulted += later.defaulted
	t.silent += later.silent
	t.undecided += later.undecided
	for _, r := range later.reasons {
		t.addReason(r)
	}
}

func (t *tally) reasonNotes(file string) (notes []string) {
	for _, r := range t.reasons[:min(len(t.reasons), mostReasons)] {
		note := fmt.Sprintf("%s: %s", r.place, r.Extrapolation)
		if r.rows > 1 {
			note += "; likewise in " + english.Plural(r.rows-1, "more row", "")
		}
		notes = append(notes, note)
	}
	if more := len(t.reasons) - mostReasons; more > 0 {
		notes = append(notes, file+": rows are out of range in "+english.Plural(more, "more way", ""))
	}
	return notes
}

// statusName is the name of the column of statuses, which is that of no result.
func statusName(results []string) string {
	name := "status"
	for slices.Contains(results, name) {
		name = "prediction_" + name
	}
	return name
}

// notes reports the counts. ifSilent says what became of the rows on which no rule fired.
func (t *tally) notes(file string, model *fuzzy.Model, ifSilent string) (notes []string) {
	note := func(rows int, what string) {
		if rows > 0 {
			notes = append(notes, fmt.Sprintf("%s: %s of %d %s", file, english.Plural(rows, "row", ""), t.rows, what))
		}
	}
	if model.Schema().Inputs[0].Stated {
		note(t.far, "out of range: an input lies outside the range that the system states, or far from every rule")
	} else {
		note(t.far, "out of range: far from the training rows, a prediction is an extrapolation")
	}
	notes = append(notes, t.reasonNotes(file)...)
	note(t.defaulted, "fired no rule, and took the default")
	if net, ok := model.System().(*fuzzy.RuleNet); ok {
		note(t.silent, fmt.Sprintf("fired no rule to %g (train's --least-firing), so the answer is %s; %s",
			net.LeastFiring, fuzzy.NotKnown, ifSilent))
	} else {
		note(t.silent, "fired no rule; "+ifSilent)
	}
	note(t.undecided, "had an output between two labels: its label is "+fuzzy.NotKnown+", and its centroid is given")
	return notes
}
