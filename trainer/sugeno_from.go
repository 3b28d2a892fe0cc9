package trainer

import (
	"errors"
	"fmt"
	"math"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

func checkSugenoFrom(o Options) error {
	if o.fromSugeno() == nil {
		return checkFrom(o)
	}
	if o.Rules > 0 || o.Terms > 0 || o.Constant || o.Method != "" && o.Method != Adam {
		return errors.New("a trained Sugeno model keeps its rules and carries on by Adam: leave out --rules, --terms, --order and --method")
	}
	return nil
}

// followRules shapes the model after the rule base that it learns from: a grid with a set on the
// peak of each term, unless the options say otherwise or most of its cells would have no rule.
func (r *sugenoRecipe) followRules() error {
	e, err := r.examples()
	if e == nil {
		return err
	}
	alone := len(e.inputs) == r.data.Rows.N
	if alone { // the rules are exact, and one row cannot settle a slope
		const faint = 1e-8
		r.Constant = true
		if r.Ridge == 0 {
			r.Ridge = faint
		}
	}
	var grid tables
	for d, a := range axesOf(r.data.Schema)[:len(e.base.Inputs)] {
		peaks, _ := e.ladder(d, a)
		for i, peak := range peaks {
			// Neighbours cross at the grade 0.5.
			width := neighbourWidth(peaks, i, (a.high-a.low)/a.scale+1, 2*math.Sqrt(math.Ln2))
			grid.centres, grid.logWidths = append(grid.centres, float32(peak)), append(grid.logWidths, float32(math.Log(width)))
		}
		grid.grid = append(grid.grid, len(peaks))
	}
	const emptiest = 4
	if r.Rules == 0 && r.Terms == 0 && cells(grid.grid) <= emptiest*float64(len(e.inputs)) {
		r.given = grid
		// Least squares meets every row, and moving the sets would only spoil what lies between.
		if r.solveOnly = alone && r.Method == "" && r.Epochs == 0 && r.Batch == 0 && r.EvenUse == 0 && cells(grid.grid) <= mostUnknowns; r.solveOnly {
			r.Method = Hybrid
		}
	} else if r.Rules == 0 && r.Terms == 0 {
		r.Rules = min(len(e.inputs), 8*defaultRules)
	}
	return nil
}

// planSugenoOnwards trains a model further on new rows, held near to what it was.
func planSugenoOnwards(j *job) (plan, error) {
	if err := j.checkColumns(); err != nil {
		return plan{}, err
	}
	const rate, hold = 0.01, 0.3
	r := &sugenoRecipe{job: j, shape: tablesOf(j.fromSugeno()), budget: j.adjust(defaultBudget(j.rowCount()))}
	fit := func(run run) (*fuzzy.Model, int, error) {
		penalty := hold / float64(j.runRows(run.rows))
		if j.Ridge > 0 {
			penalty = j.Ridge
		}
		n := r.shape.network(j.loss(), training{centrePenalty: penalty, widthPenalty: penalty, penalty: penalty, evenUse: j.EvenUse})
		for i := range n.parameters {
			n.parameters[i].Anchored = true
		}
		d, err := j.newDescent(n, run.rows, run.valid, r.budget, graph.Adam{Rate: warmCosine(rate, r.budget.steps), Averaging: 0.02})
		if err != nil {
			return nil, 0, err
		}
		model, steps, err := j.loop(d, run, r.budget)
		if err == nil {
			rows := j.sample(run.rows, reportedRows)
			j.findings = []string{fmt.Sprintf("On %d training rows: %s before, %s after.", rows.N,
				brief(j.From.ScoreScaled(rows.X, rows.Y, rows.Weights)), brief(model.ScoreScaled(rows.X, rows.Y, rows.Weights)))}
		}
		return model, steps, err
	}
	return plan{fit: fit, summary: func() string { return r.describe() + ", onwards from the given model" }}, nil
}
