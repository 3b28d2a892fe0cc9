package datasets

import (
	"errors"
	"fmt"
	"slices"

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
	rows := l.rows.within(nil, 0, t.rows)
	predictions, statuses, err := model.PredictBatch(inputs)
	if err == nil {
		score, err = model.ScorePredictions(predictions, statuses, targets, weights)
	}
	if err != nil {
		return score, nil, t.locate(err, rows)
	}
	var counts tally
	width, results := len(l.schema.Inputs), l.schema.Width()
	for i, status := range statuses {
		counts.add(l.schema, rows[i], inputs[i*width:][:width], predictions[i*results:][:results], status)
	}
	counts.locate(t)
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
