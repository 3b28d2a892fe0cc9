package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

const (
	// workPerPart bounds the arithmetic of each part of a report, and so its time.
	workPerPart = 800e6
	// valuesPerPart bounds the memory of made-up rows, however wide they are.
	valuesPerPart  = 4e6
	fewestRows     = 32
	mostMadeUpRows = 4000
)

// affordable is how many rows, up to the wanted number, one part of the report may run.
func (r *Report) affordable(wanted int) int {
	return min(wanted, max(min(workPerPart/r.survey.Cost, valuesPerPart/len(r.schema.Inputs)), fewestRows))
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// sample draws at most most of the indices below n, in rising order.
func sample(n, most int) (indices []int) {
	random := newRandom()
	for i := range n {
		if random.IntN(n-i) < most-len(indices) {
			indices = append(indices, i)
		}
	}
	return indices
}

// read runs the model on the table, or on as much of it as is affordable.
func (r *Report) read(table *datasets.Table) (err error) {
	if r.data, err = table.Raw(r.model); err != nil {
		return err
	}
	r.Notes, r.source = r.data.Notes, filepath.Base(table.Name())
	used := r.data
	if most := max(workPerPart/r.survey.Cost, fewestRows); used.Len() > most {
		used = used.Pick(sample(used.Len(), most))
	}
	r.rows, r.targets = used.Inputs, used.Targets
	if r.predictions, r.statuses, err = r.model.PredictBatch(r.rows); err != nil || r.targets == nil {
		return used.Locate(err)
	}
	score, err := r.model.ScorePredictions(r.predictions, r.statuses, r.targets, nil)
	r.score = &score
	return used.Locate(err)
}

func (r *Report) rowCount() int { return len(r.rows) / len(r.schema.Inputs) }

func (r *Report) row(rows []float64, index int) []float64 {
	return rows[index*len(r.schema.Inputs):][:len(r.schema.Inputs)]
}

// rowsInWords names the rows that the model was run on.
func (r *Report) rowsInWords() string { return r.inWords(r.rowCount()) }

func (r *Report) inWords(rows int) string {
	switch {
	case r.data == nil:
		return count(rows, "made-up row")
	case rows < r.data.Len():
		return fmt.Sprintf("a random %s of the %s of %s", grouped(rows), count(r.data.Len(), "row"), fuzzy.Printable(r.source))
	}
	return fmt.Sprintf("the %s of %s", count(rows, "row"), fuzzy.Printable(r.source))
}

// column counts through the inputs and then the outputs.
func (r *Report) column(index int) *fuzzy.Column {
	if index < len(r.schema.Inputs) {
		return &r.schema.Inputs[index]
	}
	return &r.schema.Outputs[index-len(r.schema.Inputs)]
}

// values lists what the table has in a column, without the missing values.
func (r *Report) values(column int) (values []float64) {
	if r.data == nil {
		return nil
	}
	all, stride := r.data.Inputs, len(r.schema.Inputs)
	if column >= stride {
		all, column, stride = r.data.Targets, column-stride, len(r.schema.Outputs)
	}
	for i := column; i < len(all); i += stride {
		if !math.IsNaN(all[i]) {
			values = append(values, all[i])
		}
	}
	return values
}

// span is a numeric column's range: the model's or, if that is not known, the table's.
func (r *Report) span(column int) span {
	c := r.column(column)
	if c.Min < c.Max {
		return spanOf(c.Min, c.Max)
	}
	if values := r.values(column); values != nil {
		return spanOf(values...)
	}
	return spanOf(c.Mean-3*c.Scale, c.Mean+3*c.Scale)
}

// A spread draws a number from a column's span.
type spread func(*rand.Rand, *fuzzy.Column, span) float64

func evenly(random *rand.Rand, _ *fuzzy.Column, s span) float64 { return s.at(random.Float64()) }

// bellShaped follows the mean and the deviation of the training rows, if there were any.
func bellShaped(random *rand.Rand, c *fuzzy.Column, s span) float64 {
	if c.Stated || c.Grade {
		return evenly(random, c, s)
	}
	return min(max(c.Mean+c.Scale*random.NormFloat64(), s.lo), s.hi)
}

func (r *Report) madeUpRows(n int, draw spread) []float64 {
	random, inputs := newRandom(), r.schema.Inputs
	rows := make([]float64, n*len(inputs))
	for i := range inputs {
		s := r.span(i)
		for at := i; at < len(rows); at += len(inputs) {
			if inputs[i].IsText() {
				rows[at] = float64(random.IntN(len(inputs[i].Categories)))
			} else {
				rows[at] = draw(random, &inputs[i], s)
			}
		}
	}
	return rows
}

// addIndicated makes each indicator hold in a few made-up rows, as no range has such values.
func (r *Report) addIndicated(rows []float64) {
	const oneIn = 50
	random, inputs := newRandom(), r.schema.Inputs
	for i := range inputs {
		for _, indicator := range inputs[i].Indicators {
			for at := i; at < len(rows); at += len(inputs) {
				if random.IntN(oneIn) == 0 {
					rows[at] = indicator.Example()
				}
			}
		}
	}
}
