package datasets

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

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
	width, outputs, ranks := len(l.schema.Inputs), len(l.schema.Outputs), l.rows.ranks()
	if inputs, targets = make([]float64, l.n*width), make([]float64, l.n*outputs); l.weighted() {
		weights = make([]float64, l.n)
	}
	err = l.eachView(func(p *part, v view) error {
		first := ranks(p.first)
		for i, r := range p.chosen {
			v.inputs.read(r, inputs[(first+i)*width:])
			if v.targets.read(r, targets[(first+i)*outputs:]); weights != nil {
				weights[first+i] = v.weight(r)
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
		note(t.far, "out of range: an input lies outside the range that the system states, or far from every rule")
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
