package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// Balanced stands in place of a weight column, to make every class count the same.
const Balanced = "balanced"

// labelled is the rows of a table that have targets, matched to a schema.
type labelled struct {
	table  *Table
	schema fuzzy.Schema
	// columns are the inputs, the targets and any weights, and models are the schema's for them.
	columns    []*column
	models     []fuzzy.Column
	rows       rowSet
	n          int
	classSizes []int // for each class, then for unseen ones; regression has one class
	balanced   bool
	meanWeight float64
	notes      []string
	treatments []fuzzy.Treatment
}

// view is a part of a labelled table.
type view struct {
	*labelled
	inputs, targets fields
	weights         *column // or nil
}

// weightColumn returns the checked column of weights: nil if there is none, or for Balanced.
func (t *Table) weightColumn(name string) (*column, error) {
	if name == "" || name == Balanced && !t.has(name) {
		return nil, nil
	}
	c, err := t.find(name)
	if err != nil {
		return nil, fmt.Errorf("--weight: %w", err)
	}
	return c, t.checkNumbers(c, "")
}

// usableRows finds the rows that have every target, and a weight above 0.
func (t *Table) usableRows(targets []*column, weight *column) (rows rowSet, skipped []fuzzy.Treatment, err error) {
	rows = newRowSet(t.rows)
	columns, untargeted := slices.Clip(targets), 0
	if weight != nil {
		columns = append(columns, weight)
	}
	err = reduce(t, pass{columns: columns}, func(p *part) (untargeted int, err error) {
		for _, c := range p.columns[:len(targets)] {
			if slices.ContainsFunc(c.numbers, math.IsNaN) {
				p.chosen = slices.DeleteFunc(p.chosen, c.missing)
			}
		}
		if untargeted = p.rows - len(p.chosen); weight == nil {
			return untargeted, nil
		}
		weights := p.columns[len(targets)]
		if bad := slices.IndexFunc(p.chosen, func(r int) bool { return !(weights.numbers[r] >= 0) }); bad >= 0 {
			return 0, p.cellError(p.chosen[bad], weights, "a weight must be a number that is 0 or more, not %q", weights.text(p.chosen[bad]))
		}
		p.chosen = slices.DeleteFunc(p.chosen, func(r int) bool { return weights.numbers[r] == 0 })
		return untargeted, nil
	}, func(p *part, more int) {
		untargeted += more
		rows.addAll(p.first, p.chosen)
	})
	switch {
	case err != nil:
		return nil, nil, err
	case t.rows == 0:
		return nil, nil, fmt.Errorf("%s has column names but no rows", t.name)
	case untargeted == t.rows:
		return nil, nil, fmt.Errorf("%s: no row has a value for the target (%s)", t.name, list(columnNames(targets)))
	case rows.len() == 0:
		return nil, nil, fmt.Errorf("--weight: every weight in column %q of %s is 0", weight.name, t.name)
	}
	skip := func(n int, which string) {
		if n > 0 {
			text := fmt.Sprintf("skipped %s %s", english.Plural(n, "row", ""), which)
			skipped = append(skipped, fuzzy.Treatment{Action: fuzzy.Skipped, Rows: n, Text: text})
		}
	}
	skip(untargeted, "without a target")
	skip(t.rows-untargeted-rows.len(), "of weight 0")
	return rows.without(t.excluded), skipped, nil
}

// without is a view of the table in which some rows are not usable.
func (t Table) without(rows []int) *Table {
	t.excluded = newRowSet(t.rows)
	t.excluded.addAll(0, rows)
	return &t
}

func (t *Table) label(schema fuzzy.Schema, weight string) (*labelled, error) {
	l := &labelled{table: t, schema: schema, models: slices.Concat(schema.Inputs, schema.Outputs)}
	var err error
	if l.columns, err = t.columnsFor(schema, len(l.models)); err != nil {
		return nil, err
	}
	for i, model := range l.models {
		if model.IsText() {
			l.columns[i] = l.columns[i].withBlankWords()
		}
	}
	weights, err := t.weightColumn(weight)
	if err != nil {
		return nil, err
	}
	if l.balanced = weight != "" && weights == nil; l.balanced && !schema.Classifies() {
		return nil, errors.New("--weight balanced evens out classes, but the target is a number; name a column of weights instead")
	}
	targets, named := l.columns[len(schema.Inputs):], matchNotes(t.name, l.columns, l.models)
	if schema.Outputs[0].Grade { // a missing grade is no reason to skip a row
		if err := t.check(targets, (*Table).requireGrades); err != nil {
			return nil, err
		}
	}
	if l.rows, l.treatments, err = t.usableRows(targets, weights); err != nil {
		return nil, err
	}
	if l.n = l.rows.len(); weights != nil {
		l.columns = append(l.columns, weights)
	}
	for _, skipped := range l.treatments {
		l.notes = append(l.notes, t.name+": "+skipped.Text)
	}
	g, err := l.takeCensus()
	if err != nil {
		return nil, err
	}
	for i, c := range g.columns {
		if g.missing[i] > 0 {
			l.treatments = append(l.treatments, missingTreatment(c, g.missing[i]))
		}
	}
	far, farNotes, err := l.farTreatments()
	l.treatments = append(l.treatments, far...)
	l.notes = slices.Concat(named, l.notes, g.notes(t.name), farNotes)
	return l, err
}

// takeCensus checks every cell, and counts the gaps, the classes and the weights.
func (l *labelled) takeCensus() (g gaps, err error) {
	l.classSizes = make([]int, len(l.schema.Outputs[0].Categories)+1)
	type census struct {
		view
		gaps       gaps
		classSizes []int
	}
	err = reduce(l.table, pass{columns: l.columns, rows: l.rows}, func(p *part) (c census, err error) {
		if c.view, err = l.viewOf(p); err != nil {
			return c, err
		}
		c.gaps.count(slices.Concat(c.inputs, c.targets), p.chosen)
		c.classSizes = make([]int, len(l.classSizes))
		for _, r := range p.chosen {
			c.classSizes[c.targets[0].class(r)]++
		}
		return c, nil
	}, func(p *part, c census) {
		g.merge(c.gaps)
		for class, size := range c.classSizes {
			l.classSizes[class] += size
		}
		for i := 0; c.weights != nil && i < len(p.chosen); i++ {
			l.meanWeight += c.weights.numbers[p.chosen[i]] / float64(l.n)
		}
	})
	for _, size := range l.classSizes {
		if l.balanced && size > 0 {
			l.meanWeight += 1 / float64(l.n)
		}
	}
	return g, err
}

// viewOf checks a part that has the labelled columns.
func (l *labelled) viewOf(p *part) (view, error) {
	all, err := p.fieldsOf(p.columns, l.models)
	v := view{l, all[:len(l.schema.Inputs)], all[len(l.schema.Inputs):], nil}
	if len(l.columns) > len(l.models) {
		v.weights = p.columns[len(l.models)]
	}
	return v, err
}

// eachView visits the parts on every core.
func (l *labelled) eachView(visit func(p *part, v view) error) error {
	return l.table.scan(pass{columns: l.columns, rows: l.rows}, func(batch []*part) error {
		return parallel.Try(len(batch), func(i int) error {
			v, err := l.viewOf(batch[i])
			if err != nil {
				return err
			}
			return visit(batch[i], v)
		})
	})
}

func (l *labelled) weighted() bool { return l.balanced || len(l.columns) > len(l.models) }

// weight is that of a row of a weighted table. Their mean is 1.
func (v *view) weight(row int) float64 {
	if v.balanced {
		return 1 / float64(v.classSizes[v.targets[0].class(row)]) / v.meanWeight
	}
	return v.weights.numbers[row] / v.meanWeight
}

// class indexes labelled.classSizes by a row of the first target.
func (f *field) class(row int) int {
	if !f.model.IsText() {
		return 0
	}
	if class := f.value(row); class != fuzzy.Unseen {
		return int(class)
	}
	return len(f.model.Categories)
}
