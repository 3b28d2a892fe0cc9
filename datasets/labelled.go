package datasets

import (
	"errors"
	"fmt"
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
func (t *Table) usableRows(targets []*column, weight *column) (rows rowSet, notes []string, err error) {
	rows = newRowSet(t.rows)
	columns, untargeted := slices.Clip(targets), 0
	if weight != nil {
		columns = append(columns, weight)
	}
	err = t.each(pass{columns: columns}, func(p *part) error {
		for r := range p.rows {
			switch last := p.columns[len(columns)-1]; {
			case slices.ContainsFunc(p.columns[:len(targets)], func(c *column) bool { return c.missing(r) }):
				untargeted++
			case weight == nil || last.numbers[r] > 0:
				rows.add(p.first + r)
			case last.numbers[r] != 0:
				return p.cellError(r, last, "a weight must be a number that is 0 or more, not %q", last.text(r))
			}
		}
		return nil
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
	if untargeted > 0 {
		notes = append(notes, fmt.Sprintf("%s: skipped %s without a target", t.name, english.Plural(untargeted, "row", "")))
	}
	if weightless := t.rows - untargeted - rows.len(); weightless > 0 {
		notes = append(notes, fmt.Sprintf("%s: skipped %s of weight 0", t.name, english.Plural(weightless, "row", "")))
	}
	return rows, notes, nil
}

func (t *Table) label(schema fuzzy.Schema, weight string) (*labelled, error) {
	return t.labelWithout(nil, schema, weight)
}

func (t *Table) labelWithout(skipped rowSet, schema fuzzy.Schema, weight string) (*labelled, error) {
	l := &labelled{table: t, schema: schema, models: slices.Concat(schema.Inputs, schema.Outputs)}
	var err error
	if l.columns, err = t.columnsFor(schema, len(l.models)); err != nil {
		return nil, err
	}
	weights, err := t.weightColumn(weight)
	if err != nil {
		return nil, err
	}
	if l.balanced = weight != "" && weights == nil; l.balanced && !schema.Classifies() {
		return nil, errors.New("--weight balanced evens out classes, but the target is a number; name a column of weights instead")
	}
	targets, named := l.columns[len(schema.Inputs):], matchNotes(t.name, l.columns, l.models)
	for k := 0; k < len(targets) && schema.Outputs[k].Grade && err == nil; k++ {
		err = t.check(targets[k], (*Table).requireGrades) // a missing grade is no reason to skip a row
	}
	if err != nil {
		return nil, err
	}
	if l.rows, l.notes, err = t.usableRows(targets, weights); err != nil {
		return nil, err
	}
	l.rows = l.rows.without(skipped)
	if l.n = l.rows.len(); weights != nil {
		l.columns = append(l.columns, weights)
	}
	g, err := l.takeCensus()
	l.notes = slices.Concat(named, l.notes, g.notes(t.name))
	return l, err
}

// takeCensus checks every cell, and counts the gaps, the classes and the weights.
func (l *labelled) takeCensus() (g gaps, err error) {
	l.classSizes = make([]int, len(l.schema.Outputs[0].Categories)+1)
	var all fields
	err = l.scan(l.rows, func(batch []*part, views []view) error {
		for i, v := range views {
			all = append(append(all[:0], v.inputs...), v.targets...)
			g.count(all, batch[i].chosen)
			for _, r := range batch[i].chosen {
				if l.classSizes[v.targets[0].class(r)]++; v.weights != nil {
					l.meanWeight += v.weights.numbers[r] / float64(l.n)
				}
			}
		}
		return nil
	})
	for _, size := range l.classSizes {
		if l.balanced && size > 0 {
			l.meanWeight += 1 / float64(l.n)
		}
	}
	return g, err
}

// scan is Table.scan with a view of each part.
func (l *labelled) scan(rows rowSet, use func(batch []*part, views []view) error) error {
	var views []view
	return l.table.scan(pass{columns: l.columns, rows: rows}, func(batch []*part) error {
		views = resized(views, len(batch))
		if err := parallel.Try(len(batch), func(i int) error {
			all, err := batch[i].fieldsOf(batch[i].columns, l.models)
			views[i] = view{l, all[:len(l.schema.Inputs)], all[len(l.schema.Inputs):], nil}
			if len(l.columns) > len(l.models) {
				views[i].weights = batch[i].columns[len(l.models)]
			}
			return err
		}); err != nil {
			return err
		}
		return use(batch, views)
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

// rowsPerRun is how many rows of a width make a job for one core.
func rowsPerRun(width int) int { return min(max(1<<14/width, 8), 2048) }

// Score scores a model on the rows of a table that have targets. Weight is "", a column's name or
// Balanced. The notes count what was filled, skipped or out of range.
func Score(model *fuzzy.Model, t *Table, weight string) (score fuzzy.Score, notes []string, err error) {
	t = t.withoutWords(model)
	l, err := t.label(model.Schema(), weight)
	if err != nil {
		return score, nil, err
	}
	inputs, targets, weights, err := l.gather()
	if err != nil {
		return score, nil, err
	}
	if score, err = model.Score(inputs, targets, weights); err != nil {
		return score, nil, t.locate(err, l.rows.within(nil, 0, t.rows))
	}
	counts := tally{rows: score.Rows, far: score.OutOfRange, defaulted: score.Defaulted, silent: score.NoRuleFired}
	return score, slices.Concat(t.notes, l.notes, counts.notes(t.name, model, "they count as misses")), nil
}

// gather lays the raw values of all the rows end to end. Weights is nil if there are none.
func (l *labelled) gather() (inputs, targets, weights []float64, err error) {
	width, outputs, done := len(l.schema.Inputs), len(l.schema.Outputs), 0
	inputs, targets = make([]float64, l.n*width), make([]float64, l.n*outputs)
	err = l.scan(l.rows, func(batch []*part, views []view) error {
		for i, v := range views {
			for _, r := range batch[i].chosen {
				v.inputs.read(r, inputs[done*width:])
				v.targets.read(r, targets[done*outputs:])
				if done++; l.weighted() {
					weights = append(weights, v.weight(r))
				}
			}
		}
		return nil
	})
	return inputs, targets, weights, err
}

// locate says where in the table a row of a batch failed.
func (t *Table) locate(err error, rows []int) error {
	if failure := new(fuzzy.RowError); errors.As(err, &failure) {
		return fmt.Errorf("%s, %w", t.place(rows[failure.Row]), failure.Err)
	}
	return err
}

// tally counts rows by their status.
type tally struct{ rows, far, defaulted, silent, undecided int }

func (t *tally) add(status fuzzy.Status) {
	switch t.rows++; status {
	case fuzzy.OutOfRange:
		t.far++
	case fuzzy.Defaulted:
		t.defaulted++
	case fuzzy.NoRuleFired:
		t.silent++
	}
}

func (t *tally) merge(other tally) {
	*t = tally{t.rows + other.rows, t.far + other.far, t.defaulted + other.defaulted, t.silent + other.silent, t.undecided + other.undecided}
}

// notes reports the counts. ifSilent says what became of the rows on which no rule fired.
func (t tally) notes(file string, model *fuzzy.Model, ifSilent string) (notes []string) {
	note := func(rows int, what string) {
		if rows > 0 {
			notes = append(notes, fmt.Sprintf("%s: %s of %d %s", file, english.Plural(rows, "row", ""), t.rows, what))
		}
	}
	if model.Schema().Inputs[0].Stated {
		note(t.far, "out of range: an input lies outside the range that the system states")
	} else {
		note(t.far, "out of range: far from the training rows, a prediction is an extrapolation")
	}
	note(t.defaulted, "fired no rule, and took the default")
	if net, ok := model.System().(*fuzzy.RuleNet); ok {
		note(t.silent, fmt.Sprintf("fired no rule to %g (train's --least-firing), so the answer is %s; %s", net.LeastFiring, fuzzy.NotKnown, ifSilent))
	} else {
		note(t.silent, "fired no rule; "+ifSilent)
	}
	note(t.undecided, "had an output between two labels: its label is "+fuzzy.NotKnown+", and its centroid is given")
	return notes
}
