package trainer

import (
	"cmp"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

var startRidges = []float64{30, 3, 0.3}

// startAdam starts from a straight line that all the rules share, with each rule's own conclusion
// fitted to what the line misses. The penalty pulls the rules back to that line, not to zero.
func (r *sugenoRecipe) startAdam(rows, valid datasets.Rows) (learner, error) {
	rows, valid = r.focus.of(rows), r.focus.of(valid)
	t, err := r.premises(rows)
	if err != nil {
		return nil, err
	}
	if r.narrow {
		t.logWidths = slices.Repeat([]float32{-math.Ln2}, len(t.logWidths))
	}
	sample := r.startRows(rows)
	if t.shared, sample, err = r.fitLine(t, sample, r.lineRidge); err != nil {
		return nil, err
	}
	problem, err := r.newRidgeProblem(t, sample)
	if err != nil {
		return nil, err
	}
	defer problem.close()
	if t.conclusions, err = r.chooseRidge(t, problem.solve, valid, r.runRows(rows), startRidges); err != nil {
		return nil, err
	}
	penalty := func(ridge float64) float64 { return 0.1 * ridge / float64(r.runRows(rows)) }
	settings, rate := training{
		centrePenalty: penalty(r.ridge), widthPenalty: penalty(r.ridge), penalty: penalty(r.ridge), linePenalty: penalty(r.lineRidge),
		dropRule: r.dropRule, evenUse: r.EvenUse,
	}, 0.03
	if r.bold {
		settings.widthPenalty, rate = penalty(r.ridge/10), 0.1
	}
	n := t.network(r.loss(), settings)
	restore := n.restore
	n.restore = func(values [][]float32) snapshot { return r.focus.undo(restore(values).(tables)) }
	if n.encode = r.focus.overwrite; r.trial {
		n.encode = nil // the rows in memory are enough
	}
	return r.newDescent(n, rows, valid, r.budget, graph.Adam{Rate: warmCosine(rate, r.budget.steps), Averaging: 0.02})
}

// chooseRidge returns the conclusions for the candidate with the least validation loss, unless the
// ridge is settled: by the options, by the first run or, with no validation rows, as the middle one.
// Candidates go from strong to weak, and a weaker one must win by more than few rows can by luck.
func (r *sugenoRecipe) chooseRidge(t tables, solve func(ridge float64) ([]float32, error), valid datasets.Rows, rows int, candidates []float64) (best []float32, err error) {
	if r.Ridge > 0 {
		r.ridge = r.Ridge * float64(rows)
	}
	if r.ridge > 0 || valid.N == 0 {
		r.ridge = cmp.Or(r.ridge, candidates[len(candidates)/2])
		return solve(r.ridge)
	}
	least, margin := math.Inf(1), 1-luck(valid.N)
	for _, ridge := range candidates {
		if t.conclusions, err = solve(ridge); err != nil {
			return nil, err
		}
		loss, err := r.measure(t.network(r.loss(), training{}), valid)
		if err != nil {
			return nil, err
		}
		if loss < margin*least || best == nil {
			best, least, r.ridge = t.conclusions, loss, ridge
		}
	}
	return best, nil
}

// startMBGDRDA follows the published settings. They are for a loss summed over the batch, so the
// penalty and AdaBound's bounds are scaled to suit the mean.
func (r *sugenoRecipe) startMBGDRDA(rows, valid datasets.Rows) (learner, error) {
	t, err := r.premises(rows)
	if err != nil {
		return nil, err
	}
	t.conclusions = make([]float32, t.unknowns()*t.outputs)
	const rate = 0.01
	settings := training{penalty: cmp.Or(r.Ridge, 0.05/64), freeIntercepts: true, dropRule: true, evenUse: r.EvenUse}
	return r.newDescent(t.network(r.loss(), settings), rows, valid, r.budget,
		graph.Adam{Rate: constantRate(rate), Bounds: adaBound(rate * float64(r.budget.batch))})
}
