package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Balanced stands in place of a weight column, to make every class count the same.
const Balanced = "balanced"

// labelled is the rows of a table that have targets, matched to a schema.
type labelled struct {
	inputs, targets fields
	rows            []int
	weight          *column // or nil
	balanced        bool
	notes           []string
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
	return c, t.requireNumbers(c, "")
}

// usableRows lists the rows that have every target, and a weight above 0.
func (t *Table) usableRows(targets []*column, weight *column) (rows []int, notes []string, err error) {
	rows = make([]int, 0, t.rows)
	untargeted := 0
	for r := range t.rows {
		switch {
		case slices.ContainsFunc(targets, func(c *column) bool { return c.missing(r) }):
			untargeted++
		case weight == nil || weight.numbers[r] > 0:
			rows = append(rows, r)
		case weight.numbers[r] != 0:
			return nil, nil, t.cellError(r, weight, "a weight must be a number that is 0 or more, not %q", weight.text(r))
		}
	}
	switch {
	case t.rows == 0:
		return nil, nil, fmt.Errorf("%s has column names but no rows", t.name)
	case untargeted == t.rows:
		return nil, nil, fmt.Errorf("%s: no row has a value for the target (%s)", t.name, list(columnNames(targets)))
	case len(rows) == 0:
		return nil, nil, fmt.Errorf("--weight: every weight in column %q of %s is 0", weight.name, t.name)
	}
	if untargeted > 0 {
		notes = append(notes, fmt.Sprintf("%s: skipped %s without a target", t.name, count(untargeted, "row")))
	}
	if weightless := t.rows - untargeted - len(rows); weightless > 0 {
		notes = append(notes, fmt.Sprintf("%s: skipped %s of weight 0", t.name, count(weightless, "row")))
	}
	return rows, notes, nil
}

func (t *Table) label(schema fuzzy.Schema, weight string) (*labelled, error) {
	l := new(labelled)
	var err error
	if l.inputs, l.targets, err = t.match(schema, true); err != nil {
		return nil, err
	}
	if l.weight, err = t.weightColumn(weight); err != nil {
		return nil, err
	}
	if l.balanced = weight != "" && l.weight == nil; l.balanced && !schema.Classifies() {
		return nil, errors.New("--weight balanced evens out classes, but the target is a number; name a column of weights instead")
	}
	var targets []*column
	for _, f := range l.targets {
		targets = append(targets, f.column)
	}
	if l.rows, l.notes, err = t.usableRows(targets, l.weight); err != nil {
		return nil, err
	}
	var g gaps
	all := slices.Concat(l.inputs, l.targets)
	g.count(all, l.rows)
	l.notes = slices.Concat(positionNote(t.name, all), l.notes, g.notes(t.name))
	return l, nil
}

// weights returns nil, or a weight for each of the rows, with a mean of 1.
func (l *labelled) weights() []float64 {
	if l.weight == nil && !l.balanced {
		return nil
	}
	weights := make([]float64, len(l.rows))
	sizes := map[float64]float64{}
	for i := 0; l.balanced && i < len(l.rows); i++ {
		sizes[l.targets[0].value(l.rows[i])]++
	}
	mean := 0.0
	for i, r := range l.rows {
		if l.balanced {
			weights[i] = 1 / sizes[l.targets[0].value(r)]
		} else {
			weights[i] = l.weight.numbers[r]
		}
		mean += weights[i] / float64(len(weights))
	}
	for i := range weights {
		weights[i] /= mean
	}
	return weights
}

// Rows are rows in the form that training uses, laid end to end.
type Rows struct {
	N int
	// X has Schema.Features scaled values for each row, and Y has Schema.Width: scaled targets, or
	// a 1 for the row's class among 0s. Weights is nil, or has one for each row.
	X, Y, Weights []float32
}

// Slice returns the rows from one index up to another, sharing their memory.
func (r Rows) Slice(from, to int) Rows {
	if from == to {
		return Rows{}
	}
	part := func(values []float32) []float32 {
		width := len(values) / r.N
		return values[from*width : to*width : to*width]
	}
	return Rows{to - from, part(r.X), part(r.Y), part(r.Weights)}
}

func (l *labelled) encode(schema fuzzy.Schema) Rows {
	features, width := schema.Features(), schema.Width()
	n := len(l.rows)
	encoded := Rows{N: n, X: make([]float32, n*features), Y: make([]float32, n*width)}
	run := rowsPerRun(features + width)
	inParallel((n+run-1)/run, func(part int) {
		raw := make([]float64, max(len(l.inputs), len(l.targets)))
		scaled := make([]float64, max(features, width))
		for i := part * run; i < min(n, (part+1)*run); i++ {
			l.inputs.read(l.rows[i], raw)
			schema.EncodeInputs(raw, scaled)
			narrow(encoded.X[i*features:][:features], scaled)
			l.targets.read(l.rows[i], raw)
			schema.EncodeTargets(raw, scaled)
			narrow(encoded.Y[i*width:][:width], scaled)
		}
	})
	if weights := l.weights(); weights != nil {
		encoded.Weights = make([]float32, n)
		narrow(encoded.Weights, weights)
	}
	return encoded
}

// rowsPerRun is how many rows of a width make a job for one core.
func rowsPerRun(width int) int { return min(max(1<<14/width, 8), 2048) }

// narrow rounds to float32, within limits whose squares stay finite there.
func narrow(to []float32, from []float64) {
	const limit = 1e9
	for i := range to {
		if to[i] = float32(from[i]); math.Abs(from[i]) > limit {
			to[i] = float32(math.Copysign(limit, from[i]))
		}
	}
}

// Score scores a model on the rows of a table that have targets. Weight is "", a column's name or
// Balanced. The notes count what was filled, skipped or out of range.
func Score(model *fuzzy.Model, t *Table, weight string) (score fuzzy.Score, notes []string, err error) {
	if net, ok := model.System().(*fuzzy.RuleNet); ok {
		if t, err = t.WithCentroids(net.Rules); err != nil {
			return score, nil, err
		}
	}
	l, err := t.label(model.Schema(), weight)
	if err != nil {
		return score, nil, err
	}
	if score, err = model.Score(l.inputs.gather(l.rows), l.targets.gather(l.rows), l.weights()); err != nil {
		return score, nil, t.locate(err, l.rows)
	}
	return score, append(l.notes, tally{score.Rows, score.OutOfRange, score.Defaulted, score.NoRuleFired, 0}.notes(t.name, model, "they count as misses")...), nil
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

// notes reports the counts. ifSilent says what became of the rows on which no rule fired.
func (t tally) notes(file string, model *fuzzy.Model, ifSilent string) (notes []string) {
	note := func(rows int, what string) {
		if rows > 0 {
			notes = append(notes, fmt.Sprintf("%s: %s of %d %s", file, count(rows, "row"), t.rows, what))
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
