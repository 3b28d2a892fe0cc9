package datasets

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// missingTreatment says what becomes of so many missing values of an input.
func missingTreatment(c *fuzzy.Column, rows int) fuzzy.Treatment {
	t := fuzzy.Treatment{Action: fuzzy.Imputed, Column: c.Name, Rows: rows}
	values := fmt.Sprintf("%s of %q", english.Plural(rows, "missing value", ""), c.Name)
	switch {
	case slices.Contains(c.Indicators, fuzzy.Indicator{When: fuzzy.WhenMissing}):
		t.Action, t.Text = fuzzy.Indicated, fmt.Sprintf("took %s as a condition of its own", values)
	case c.Unfilled:
		t.Text = fmt.Sprintf("took %s as none of its categories", values)
	case c.Stated:
		t.Text = fmt.Sprintf("filled %s with the middle of its range, %s", values, fuzzy.FormatNumber(c.Fill))
	case c.IsText():
		commonest := fuzzy.Printable(c.Categories[int(c.Fill)])
		t.Text = fmt.Sprintf("filled %s with the commonest category, %s", values, commonest)
	default:
		t.Text = fmt.Sprintf("filled %s with the training median, %s", values, fuzzy.FormatNumber(c.Fill))
	}
	return t
}

// farValues counts the values of an input that meet an indicator, or that are clipped.
type farValues struct {
	input     int
	indicator *fuzzy.Indicator // nil for clipped values
	rows      int
	first     string // the place of the first
}

func (f *farValues) includes(c *fuzzy.Column, value float64) bool {
	if f.indicator != nil {
		return f.indicator.Holds(value)
	}
	return (value < c.Clip.Min || value > c.Clip.Max) && !c.IsIndicated(value)
}

func (f *farValues) treatment(c *fuzzy.Column) fuzzy.Treatment {
	t := fuzzy.Treatment{Action: fuzzy.Indicated, Column: c.Name, Rows: f.rows}
	rows := english.Plural(f.rows, "row", "")
	switch {
	case f.indicator == nil:
		t.Action = fuzzy.Clipped
		const text = "%q lies outside %s to %s in %s, far from its other values, and counts there as the nearer end"
		t.Text = fmt.Sprintf(text, c.Name, fuzzy.FormatNumber(c.Clip.Min), fuzzy.FormatNumber(c.Clip.Max), rows)
	case f.indicator.When == fuzzy.WhenEqual:
		t.Text = fmt.Sprintf("%q has the code %s in %s; that is a condition of its own",
			c.Name, c.Label(*f.indicator), rows)
	default:
		t.Text = fmt.Sprintf("%q is %s in %s, far from its other values; that is a condition of its own",
			c.Name, c.Label(*f.indicator), rows)
	}
	return t
}

// farTreatments says what becomes of the codes and outliers. A note also gives the place of the first.
func (l *labelled) farTreatments() (treatments []fuzzy.Treatment, notes []string, err error) {
	var counts []*farValues
	var columns []*column
	for i, c := range l.schema.Inputs {
		for _, indicator := range c.Indicators {
			if indicator.When != fuzzy.WhenMissing {
				counts = append(counts, &farValues{input: i, indicator: &indicator})
			}
		}
		if c.Clip != nil {
			counts = append(counts, &farValues{input: i})
		}
	}
	for _, f := range counts {
		columns = append(columns, l.columns[f.input])
	}
	if columns == nil {
		return nil, nil, nil
	}
	err = l.table.each(pass{columns, l.rows, true}, func(p *part) error {
		for k, f := range counts {
			for _, row := range p.chosen {
				if f.includes(&l.models[f.input], p.columns[k].numbers[row]) {
					if f.rows == 0 {
						f.first = p.place(row)
					}
					f.rows++
				}
			}
		}
		return nil
	})
	for _, f := range counts {
		if f.rows > 0 {
			t := f.treatment(&l.models[f.input])
			treatments, notes = append(treatments, t), append(notes, fmt.Sprintf("%s (first at %s)", t.Text, f.first))
		}
	}
	return treatments, fewOf(notes, "found codes or outliers in"), err
}

// leaveOut records that a column is not an input, and returns the same in words.
func (d *Data) leaveOut(column, reason string) string {
	text := fmt.Sprintf("left out %q: %s", column, reason)
	d.Treatments = append(d.Treatments, fuzzy.Treatment{Action: fuzzy.LeftOut, Column: column, Text: text})
	return text
}

// record completes the treatments with the other columns that have no use, and with what became of
// the rows and their values.
func (d *Data) record(l *labelled, r roles) {
	recorded := map[string]bool{}
	for _, c := range l.columns {
		recorded[c.name] = true
	}
	for _, t := range d.Treatments {
		if t.Action == fuzzy.LeftOut {
			recorded[t.Column] = true
		}
	}
	ignored, labels := setOf(r.ignored), setOf(r.rowLabels)
	for _, c := range l.table.columns {
		switch {
		case recorded[c.name]:
		case ignored[c]:
			d.leaveOut(c.name, "--ignore names it")
		case labels[c]:
			d.leaveOut(c.name, "it holds the row labels that pandas and R write")
		case c == r.group || c == r.time:
			d.leaveOut(c.name, "it decides the split")
		default:
			d.leaveOut(c.name, "the model has no such column")
		}
	}
	d.Treatments = append(d.Treatments, l.treatments...)
}
