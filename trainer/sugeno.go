package trainer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

const (
	defaultRules = 32
	// mostRules and mostCoefficients keep a model within what can be saved and read back.
	mostRules, mostCoefficients = 1 << 24, 1 << 26
)

// sugenoRecipe is the state that the two runs of a Sugeno job share.
type sugenoRecipe struct {
	*job
	shape  tables
	budget budget
	// ridge is the penalty on summed squares, once it is chosen.
	ridge float64
	// given, if it has a grid, holds the sets that a rule base suggests.
	given tables
	// solveOnly takes no step after the first least squares.
	solveOnly bool
}

var sugenoMethods = map[Method]struct {
	name         string
	leastSquares bool
	budget       func(rows int) budget
	start        func(r *sugenoRecipe, rows, valid datasets.Rows) (learner, error)
}{
	Adam:               {"Adam", false, defaultBudget, (*sugenoRecipe).startAdam},
	MBGDRDA:            {"MBGD-RDA", false, func(int) budget { return budget{steps: 500, batch: 64} }, (*sugenoRecipe).startMBGDRDA},
	Hybrid:             {"hybrid least squares", true, func(rows int) budget { return budget{steps: 200, batch: rows} }, (*sugenoRecipe).startHybrid},
	LevenbergMarquardt: {"Levenberg-Marquardt", true, func(rows int) budget { return budget{steps: 100, batch: rows} }, (*sugenoRecipe).startMarquardt},
}

func planSugeno(j *job) (plan, error) {
	if j.fromSugeno() != nil {
		return planSugenoOnwards(j)
	}
	r := &sugenoRecipe{job: j}
	if err := r.followRules(); err != nil {
		return plan{}, err
	}
	if err := r.chooseShape(); err != nil {
		return plan{}, err
	}
	method := sugenoMethods[cmp.Or(j.Method, r.defaultMethod())]
	if r.budget = method.budget(j.data.Rows.N); !method.leastSquares {
		r.budget = j.adjust(method.budget(j.rowCount()))
	} else {
		if r.budget.steps = cmp.Or(j.Epochs, r.budget.steps); r.solveOnly {
			r.budget.steps = 0
		}
		if err := r.checkLeastSquares(); err != nil {
			return plan{}, err
		}
	}
	return plan{
		fit: func(run run) (*fuzzy.Model, int, error) {
			l, err := method.start(r, run.rows, run.valid)
			if err != nil {
				return nil, 0, err
			}
			return j.loop(l, run, r.budget)
		},
		summary: func() string { return r.describe() + ", by " + method.name },
	}, nil
}

func (r *sugenoRecipe) describe() string {
	rules := fmt.Sprintf("%d clustered Sugeno rules", r.shape.rules)
	if r.shape.grid != nil {
		rules = fmt.Sprintf("a grid of %d Sugeno rules", r.shape.rules)
	} else if r.shape.rules == 1 {
		rules = "1 Sugeno rule"
	}
	return rules + " with " + [...]string{"constant", "linear"}[r.shape.order] + " conclusions"
}

// chooseShape refuses a rule base that is too large, before anything is allocated.
func (r *sugenoRecipe) chooseShape() error {
	schema := r.data.Schema
	t := tables{inputs: schema.Features(), outputs: schema.Width(), order: 1}
	if r.Constant {
		t.order = 0
	}
	rules, asked, remedy := float64(min(cmp.Or(r.Rules, defaultRules), r.data.Rows.N)), "the model has", "ask for fewer with --rules"
	if r.Terms > 0 {
		rules, asked, remedy = 1, fmt.Sprintf("--terms %d on %d inputs makes", r.Terms, len(schema.Inputs)), "use clustered rules instead, such as --rules 32"
		for _, column := range schema.Inputs {
			if column.IsText() {
				t.grid = append(t.grid, slices.Repeat([]int{2}, len(column.Categories))...)
			} else {
				t.grid = append(t.grid, r.Terms)
			}
		}
		for _, terms := range t.grid {
			rules *= float64(terms)
		}
	} else if t.grid = r.given.grid; t.grid != nil {
		rules = cells(t.grid)
	}

	// The optimiser and the kernels hold about a dozen copies of the conclusions, and eight of the sets.
	coefficients := rules * float64(t.coefficients()*t.outputs)
	if rules > mostRules || coefficients > mostCoefficients {
		return fmt.Errorf("%s %s rules with %s coefficients, which is too many: %s", asked, count(rules), count(coefficients), remedy)
	}
	if err := r.checkMemory(fmt.Sprintf("a model of %s rules", count(rules)), 4*(12*coefficients+16*rules*float64(t.inputs)), remedy); err != nil {
		return err
	}
	t.rules = int(rules)
	r.shape = t
	return nil
}

func count(n float64) string {
	if n < 1e15 {
		return fmt.Sprintf("%.0f", n)
	}
	return "over 10^15"
}

// premises returns the rule base with its fuzzy sets placed on the rows, and no conclusions.
func (r *sugenoRecipe) premises(rows datasets.Rows) (t tables, err error) {
	if t = r.shape; r.given.grid != nil {
		t.centres, t.logWidths = r.given.centres, r.given.logWidths
		return t, nil
	} else if t.grid != nil {
		t.centres, t.logWidths = evenGrid(rows, t.grid)
		return t, nil
	}
	if t.centres, err = r.cluster(r.startRows(rows), min(cmp.Or(r.Rules, defaultRules), rows.N)); err != nil {
		return t, err
	}
	t.rules, t.logWidths = len(t.centres)/t.inputs, make([]float32, len(t.centres))
	r.shape.rules = t.rules
	r.notes = slices.DeleteFunc(r.notes, func(note string) bool { return strings.HasPrefix(note, "Made ") })
	if t.rules < cmp.Or(r.Rules, defaultRules) {
		r.note(fmt.Sprintf("Made %d rules, not %d: there are no more distinct rows.", t.rules, cmp.Or(r.Rules, defaultRules)))
	}
	return t, nil
}

// startRows is the rows that clustering and the least-squares start see.
func (r *sugenoRecipe) startRows(rows datasets.Rows) datasets.Rows {
	return r.sample(rows, max(10_000, 4*r.Rules))
}

// evenGrid spreads each input's terms evenly over its range.
func evenGrid(rows datasets.Rows, grid []int) (centres, logWidths []float32) {
	low, high := slices.Clone(rows.X[:len(grid)]), slices.Clone(rows.X[:len(grid)])
	for row := range slices.Chunk(rows.X, len(grid)) {
		for d, x := range row {
			low[d], high[d] = min(low[d], x), max(high[d], x)
		}
	}
	for d, terms := range grid {
		if low[d] == high[d] { // it varies in the validation rows alone
			high[d]++
		}
		for _, set := range fuzzy.EvenGaussians(float64(low[d]), float64(high[d]), terms) {
			centres, logWidths = append(centres, float32(set.Centre)), append(logWidths, float32(max(math.Log(set.Width), leastLogWidth)))
		}
	}
	return centres, logWidths
}

// startAdam starts from a straight line that all the rules share, with each rule's own conclusion
// fitted to what the line misses. The penalty pulls the rules back to that line, not to zero.
func (r *sugenoRecipe) startAdam(rows, valid datasets.Rows) (learner, error) {
	t, err := r.premises(rows)
	if err != nil {
		return nil, err
	}
	sample := r.startRows(rows)
	if t.shared, sample, err = r.fitLine(t, sample); err != nil {
		return nil, err
	}
	problem, err := r.newRidgeProblem(t, sample)
	if err != nil {
		return nil, err
	}
	defer problem.close()
	if t.conclusions, err = r.chooseRidge(t, problem.solve, valid, r.runRows(rows), []float64{30, 3, 0.3}); err != nil {
		return nil, err
	}
	penalty := 0.1 * r.ridge / float64(r.runRows(rows))
	return r.newDescent(
		t.network(r.loss(), training{setPenalty: penalty, penalty: penalty, evenUse: r.EvenUse}), rows, valid,
		r.budget, graph.Adam{Rate: warmCosine(0.03, r.budget.steps), Averaging: 0.02})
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
	least, margin := math.Inf(1), 1-0.2/math.Sqrt(float64(valid.N))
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
