package trainer

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

const (
	defaultRules = 32
	// mostRules and mostCoefficients keep a model within what can be saved and read back.
	mostRules, mostCoefficients = 1 << 24, 1 << 26
)

// sugenoRecipe is the state that the two runs of a Sugeno job share.
type sugenoRecipe struct {
	*job
	sugenoSettings
	shape  tables
	budget budget
	// given may hold the sets to start from.
	given tables
	// solveOnly takes no step after the first least squares.
	solveOnly bool
	// trial marks one of the search's candidates.
	trial bool
	// steps is the number behind the latest run.
	steps int
}

// sugenoSettings is what the search chooses.
type sugenoSettings struct {
	// rules is the number of clusters to look for.
	rules  int
	method Method
	// ridge is the penalty on summed squares, once it is chosen.
	ridge float64
	// held has Levenberg-Marquardt put the ridge on the sets' movement too, so that it needs no early stop.
	held bool
	// searched says that the search chose these.
	searched bool

	// The rest are for Adam. lineRidge is the shared line's penalty.
	lineRidge float64
	focus     *focus
	// bold raises the rate and frees the widths, narrow halves the widths that the sets start with,
	// and long takes four times the steps.
	bold, narrow, dropRule, long bool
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
	clustered := j.Terms == 0 && j.From == nil && !j.Constant
	beganUnencoded := slices.ContainsFunc(j.journal.runs, func(r *storedRun) bool { return r.Name.Purpose == "" })
	if e := j.newEncoding(); e != nil && clustered && !beganUnencoded {
		j.encoded = true
		return e.planEncoded(planSugenoAfresh)
	}
	return planSugenoAfresh(j)
}

func planSugenoAfresh(j *job) (plan, error) {
	r := &sugenoRecipe{job: j}
	if err := r.followRules(); err != nil {
		return plan{}, err
	}
	r.chooseShape()
	if err := r.checkSize(); err != nil {
		return plan{}, err
	}
	method := sugenoMethods[r.method]
	if r.budget = method.budget(j.data.Rows.N); !method.leastSquares {
		r.budget = j.adjust(method.budget(j.rowCount()))
	} else if r.budget.steps = cmp.Or(j.Epochs, r.budget.steps); r.solveOnly {
		r.budget.steps = 0
	}
	if j.settled != nil {
		r.sugenoSettings, r.budget = j.settled.sugenoSettings, j.settled.budget
	}
	return plan{fit: r.fit, summary: r.summarise, size: r.size()}, nil
}

func (r *sugenoRecipe) size() string {
	t := r.shape
	if r.Rules == 0 && r.searches() && r.data.Valid.N > 0 {
		return fmt.Sprintf("clustered Sugeno rules, as many as the data needs, with %s coefficients in each",
			humanize.Comma(int64(t.coefficients()*t.outputs)))
	}
	return fmt.Sprintf("%s: %s coefficients", r.describe(), humanize.Comma(int64(t.unknowns()*t.outputs)))
}

func (r *sugenoRecipe) summarise() string {
	if r.shape.grid == nil && r.shape.rules < r.Rules {
		r.note(fmt.Sprintf("Made %d rules, not %d: there are no more distinct rows.", r.shape.rules, r.Rules))
	}
	if r.steps == 0 && r.method != MBGDRDA {
		return r.describe() + ", by least squares alone"
	}
	if r.dropRule {
		return r.describe() + ", by Adam with DropRule"
	}
	return r.describe() + ", by " + sugenoMethods[r.method].name
}

func (r *sugenoRecipe) fit(run run) (_ *fuzzy.Model, steps int, _ error) {
	defer func() { r.steps = steps }()
	if run.valid.N > 0 && r.searches() {
		if model, steps, err := r.search(run.rows, run.valid); model != nil || err != nil {
			return model, steps, err
		}
	}
	l, err := sugenoMethods[r.method].start(r, run.rows, run.valid)
	if err != nil {
		return nil, 0, err
	}
	run.variant = r.variant()
	return r.loop(l, run, r.budget)
}

// with returns a copy of the recipe that has other settings.
func (r sugenoRecipe) with(settings sugenoSettings) *sugenoRecipe {
	r.sugenoSettings, r.shape.rules = settings, settings.rules
	return &r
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

func (r *sugenoRecipe) chooseShape() {
	schema := r.data.Schema
	r.rules = cmp.Or(r.Rules, defaultRules)
	t := tables{inputs: schema.Features(), rules: min(r.rules, r.data.Rows.N), outputs: schema.Width(), order: 1, grid: r.given.grid}
	if r.Constant {
		t.order = 0
	}
	for _, column := range schema.Inputs {
		if r.Terms > 0 && !column.IsText() {
			t.grid = append(t.grid, r.Terms)
		}
		if r.Terms > 0 {
			t.grid = append(t.grid, slices.Repeat([]int{2}, len(column.Categories)+len(column.Indicators))...)
		}
	}
	if t.grid != nil {
		t.rules = int(min(cells(t.grid), mostRules))
	}
	r.shape = t
	r.method = cmp.Or(r.Method, r.defaultMethod())
}

// checkSize refuses a rule base that is too large, before anything is allocated.
func (r *sugenoRecipe) checkSize() error {
	t := r.shape
	rules, asked, remedy := float64(t.rules), "the model has", "ask for fewer with --rules"
	if t.grid != nil {
		rules = cells(t.grid)
	}
	if r.Terms > 0 {
		asked, remedy = fmt.Sprintf("--terms %d on %d inputs makes", r.Terms, len(r.data.Schema.Inputs)), "use clustered rules instead, such as --rules 32"
	}
	// The optimiser and the kernels hold about a dozen copies of the conclusions, and eight of the sets.
	coefficients := rules * float64(t.coefficients()*t.outputs)
	if rules > mostRules || coefficients > mostCoefficients {
		return fmt.Errorf("%s %s rules with %s coefficients, which is too many: %s", asked, count(rules), count(coefficients), remedy)
	}
	err := r.checkMemory(fmt.Sprintf("a model of %s rules", count(rules)), 4*(12*coefficients+16*rules*float64(t.inputs)), remedy)
	if err == nil && sugenoMethods[r.method].leastSquares {
		err = r.checkLeastSquares()
	}
	return err
}

func count(n float64) string {
	if n < 1e15 {
		return fmt.Sprintf("%.0f", n)
	}
	return "over 10^15"
}

// premises returns the rule base with its fuzzy sets placed on the rows, and no conclusions.
func (r *sugenoRecipe) premises(rows datasets.Rows) (t tables, err error) {
	if t = r.shape; r.given.centres != nil {
		t.centres, t.logWidths = r.given.centres, r.given.logWidths
		return t, nil
	} else if t.grid != nil {
		t.centres, t.logWidths = evenGrid(rows, t.grid)
		return t, nil
	}
	if t.centres, err = r.cluster(r.startRows(rows), min(r.rules, rows.N)); err != nil {
		return t, err
	}
	t.rules, t.logWidths = len(t.centres)/t.inputs, make([]float32, len(t.centres))
	r.shape.rules = t.rules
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
