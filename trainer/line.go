package trainer

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// fitLine fits one conclusion of t's order by least squares. It returns that, and the rows with
// what it misses as their targets. The target for a class is 4·(one-hot − 1/classes).
func (j *job) fitLine(t tables, rows datasets.Rows, ridge float64) (line []float32, residuals datasets.Rows, err error) {
	rows.Y = slices.Clone(rows.Y)
	if j.data.Schema.Classifies() {
		for i, hot := range rows.Y {
			rows.Y[i] = 4 * (hot - 1/float32(t.outputs))
		}
	}
	problem, err := j.newRidgeProblem(t.line(), rows)
	if err != nil {
		return nil, rows, err
	}
	const leastRidge = 0.01
	line, err = problem.solve(max(ridge, leastRidge))
	if problem.close(); err != nil {
		return nil, rows, err
	}
	slopes, intercepts := line[:len(line)-t.outputs], line[len(line)-t.outputs:]
	parallel.Spans(rows.N, len(line), func(from, to int) {
		for i := from; i < to; i++ {
			for k, fitted := range intercepts {
				for d, x := range rows.X[i*t.inputs:][:t.order*t.inputs] {
					fitted += x * slopes[d*t.outputs+k]
				}
				rows.Y[i*t.outputs+k] -= fitted
			}
		}
	})
	return line, rows, nil
}

// straightLine is the model that scores are shown beside: least squares, or logistic regression.
func (j *job) straightLine(rows datasets.Rows) (model *fuzzy.Model, err error) {
	const logisticSteps, logisticBatch = 400, 512
	schema := j.data.Schema
	rows = j.sample(rows, enoughRows)
	if e := j.newEncoding(); e != nil {
		return e.straightLine(rows)
	}
	t := tables{inputs: schema.Features(), outputs: schema.Width(), order: 1}.line()
	if t.conclusions, _, err = j.fitLine(t, rows, 0); err != nil {
		return nil, err
	}
	var line snapshot = t
	if schema.Classifies() {
		settings := training{penalty: 1 / float64(rows.N), freeIntercepts: true}
		n := t.network(graph.CrossEntropy, settings)
		n.encode = nil // the sample is enough
		d, err := j.newDescent(n, rows, datasets.Rows{}, budget{batch: logisticBatch}, graph.Adam{Rate: warmCosine(0.1, logisticSteps)})
		if err != nil {
			return nil, err
		}
		defer d.close()
		if _, err := d.advance(logisticSteps); err != nil {
			return nil, err
		}
		if line, err = d.snapshot(); err != nil {
			return nil, err
		}
	}
	return fuzzy.New(schema, line.system())
}
