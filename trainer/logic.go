package trainer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

func init() {
	recipes["logic"] = recipe{
		takes: "--from --rules --terms --norms --hidden --or-first --no-complements --radial --epochs --batch",
		check: checkLogic, prepare: prepareWithRules, plan: planLogic,
	}
}

// defaultLogicRules keeps a list to 16 lines with the rule for "otherwise", unless the classes need more.
func defaultLogicRules(classes int) int {
	if classes > 10 {
		return 2 * classes
	}
	return 15
}

func checkLogic(o Options) error {
	switch {
	case o.Rules > 0 && o.Hidden != nil:
		return errors.New("--rules N is --hidden N for a logic network: give one of them")
	case len(o.Hidden) > 0 && slices.Min(o.Hidden) < 1:
		return errors.New("every size in --hidden must be at least 1")
	case o.Terms == 1 || o.Terms > 99:
		return errors.New("--terms must be from 2 to 99")
	case o.Norms != nil && *o.Norms == fuzzy.MaxProduct:
		return errors.New("a logic network takes --norms product, min-max or lukasiewicz")
	}
	return checkLogicFrom(o)
}

// logicRecipe trains from several random starts, and keeps the best.
type logicRecipe struct {
	*job
	frame  fuzzy.Logic
	hidden []int
	budget budget
	best   attempt
	// raw is the run's rows before their targets are graded, and rowsInRun counts them with any that are spooled.
	raw       datasets.Rows
	rowsInRun int
	// compiled starts from the rules of From, instead of at random.
	compiled bool
}

// attempt is one start.
type attempt struct {
	neurons
	// explained, if not allClasses, is the one of two classes that has rules. The other is the rest.
	explained int
	// penalty scales the pull on the weights.
	penalty float64
	steps   int
	// fit is the network's validation loss, and loss the mean of that and its list's.
	fit, loss float64
}

const allClasses = -1

func planLogic(j *job) (plan, error) {
	r := &logicRecipe{job: j, frame: fuzzy.Logic{Norms: fuzzy.Product, Complement: !j.NoComplements}, hidden: j.Hidden, budget: j.adjust(defaultBudget(j.rowCount()))}
	if j.Norms != nil {
		r.frame.Norms = *j.Norms
	}
	classes := len(j.data.Schema.Outputs[0].Categories)
	if len(r.hidden) == 0 {
		r.hidden = []int{cmp.Or(j.Rules, defaultLogicRules(classes))}
	}
	j.chooseLabels(&r.frame)
	if err := r.followRules(); err != nil {
		return plan{}, err
	}
	if err := j.checkLayers(append([]int{r.frame.GradeCount()}, r.hidden...), 1, "--rules, --hidden or --terms"); err != nil {
		return plan{}, err
	}
	if rules := r.hidden[len(r.hidden)-1]; rules+1 < classes && !r.OrFirst && len(r.hidden) == 1 {
		j.verdicts = append(j.verdicts, fuzzy.Verdict{
			Problem: fmt.Sprintf("%s cannot describe %d classes.", english.Plural(rules, "rule", ""), classes),
			Remedy:  fmt.Sprintf("Try --rules %d.", defaultLogicRules(classes)),
		})
	}
	size := fmt.Sprintf("a logic network of %v hidden neurons, with %s norms", figures(r.hidden), r.frame.Norms)
	return plan{fit: r.fit, size: size, summary: func() string { return size }}, nil
}

func (r *logicRecipe) fit(run run) (_ *fuzzy.Model, _ int, err error) {
	r.raw, r.rowsInRun = run.rows, r.runRows(run.rows)
	run.rows, run.valid = gradeTargets(&r.frame, run.rows), gradeTargets(&r.frame, run.valid)
	switch {
	case run.phase == Fitting && r.compiled:
		err = r.startCompiled(run)
	case run.phase == Fitting:
		err = r.search(run)
	default:
		// A new start could land somewhere worse, with no validation rows to tell.
		b := budget{steps: ceilDiv(r.budget.steps, 4), batch: r.budget.batch}
		run.steps = b.steps
		r.best, err = r.train(r.best, run, b, 0.01)
	}
	if err != nil {
		return nil, 0, err
	}
	model, err := r.scoreList(r.best.system().(*fuzzy.Logic), r.raw)
	return model, r.best.steps, err
}

// noisyLoss is the validation loss that the first starts' penalty suits.
const noisyLoss = 0.05

// search tries two starts under a fixed penalty. Later starts scale it by how much those missed: clean
// data can afford a rule for a few rows, and noisy data only broad ones.
func (r *logicRecipe) search(run run) error {
	random, b := rand.New(rand.NewPCG(r.Seed, 1)), r.budget
	b.warmUp = b.steps / 2
	var curve []fuzzy.CurvePoint
	defer func() { r.curve = curve }()
	starts, penalty := 4, 1.0
	for start := range starts {
		if start == 2 {
			if penalty = min(3, max(0.01, r.best.fit/noisyLoss)); penalty > 0.5 && b.steps*b.batch > 1<<21 {
				break // on a large table, more starts of one kind are not worth their time
			}
		}
		a, outputs := attempt{explained: allClasses, penalty: penalty}, len(run.rows.Y)/run.rows.N
		if endsInOr := r.OrFirst == (len(r.hidden)%2 == 0); r.data.Schema.Classifies() && outputs == 2 && endsInOr {
			a.explained, outputs = 1-start%2, 1
		}
		a.neurons = neurons{frame: r.frame, layers: randomLayers(random, slices.Concat([]int{r.frame.GradeCount()}, r.hidden, []int{outputs}), !r.OrFirst, r.Radial)}
		run.phase = Phase(fmt.Sprintf("%s from start %d", Fitting, start+1))
		a.complete = completion(a.explained, run.rows)
		a, err := r.train(a, run, b, 0.05)
		if err != nil {
			return err
		}
		// Of two starts that fit alike, the one with the shorter rules wins.
		merit := func(a attempt) float64 { return a.loss + 0.2*r.pull(penalty)*a.length() }
		if start == 0 || merit(a) < merit(r.best) {
			r.best, r.bestSoFar, curve = a, a.neurons, r.curve
		}
	}
	return nil
}

func (r *logicRecipe) pull(penalty float64) float64 {
	return 0.03 * penalty / math.Sqrt(float64(r.rowsInRun))
}

// train takes an attempt through a whole run and prunes it; the validation rows only judge it.
// Every network warms up under the product norms, because the gradients of the others reach too
// few weights to find a solution.
func (r *logicRecipe) train(a attempt, run run, b budget, rate float64) (attempt, error) {
	rows, judges := a.targets(run.rows), a.targets(run.valid)
	if judges.N == 0 {
		judges = r.sample(rows, 50_000)
	}
	if a.graded = false; r.data.Spool == nil {
		if err := r.gradeAhead(&a.neurons, &rows, &judges); err != nil {
			return a, err
		}
	}
	run.rows, run.valid = rows, datasets.Rows{}
	run.variant = fmt.Sprint("rules for class ", a.explained)
	net := a.network(r.frame.Norms, r.pull(a.penalty))
	if own := net; b.warmUp > 0 {
		net = a.network(fuzzy.Product, 0.3*r.pull(a.penalty))
		net.next = func() network { return own }
	}
	net.encode = func(raw datasets.Rows) datasets.Rows { return a.targets(gradeTargets(&r.frame, raw)) }
	d, err := r.newDescent(net, rows, run.valid, b, graph.Adam{Rate: cosine(rate, b.steps)})
	if err != nil {
		return a, err
	}
	trained, steps, err := r.descend(d, run, b)
	if err != nil {
		return a, err
	}
	pruned, err := r.prune(trained.(neurons), rows)
	if a.layers = pruned.layers; err != nil {
		return a, err
	}
	if a.fit, err = r.measure(a.network(r.frame.Norms, 0), judges); err != nil {
		return a, err
	}
	listed, err := r.measure(a.rounded().network(r.frame.Norms, 0), judges)
	a.steps, a.loss = a.steps+steps, (a.fit+listed)/2
	return a, err
}

// length is the number of links that count, in fractions.
func (a attempt) length() (links float64) {
	for _, l := range a.layers {
		for _, weight := range l.weights {
			links += math.Abs(float64(weight - l.ignored()))
		}
	}
	return links
}

// targets keeps only the explained class's column, if there is one.
func (a attempt) targets(rows datasets.Rows) datasets.Rows {
	if a.explained == allClasses {
		return rows
	}
	column := make([]float32, rows.N)
	parallel.Spans(rows.N, 1, func(from, to int) {
		for i := from; i < to; i++ {
			column[i] = rows.Y[2*i+a.explained]
		}
	})
	rows.Y = column
	return rows
}

// completion says what the model concludes as far as its rules do not fire: the other class of
// two, or else, weakly, the commonest class or each output's commonest label.
func completion(explained int, rows datasets.Rows) func(*fuzzy.Logic) {
	totals := make([]float64, len(rows.Y)/rows.N)
	for i := 0; i < len(rows.Y) && explained == allClasses; i += len(totals) {
		for k, grade := range rows.Y[i:][:len(totals)] {
			totals[k] += float64(grade)
		}
	}
	return func(logic *fuzzy.Logic) {
		logic.Otherwise = make([]float64, len(totals))
		if explained == allClasses {
			const weakly = 0.1
			labels := len(totals) / max(1, len(logic.Centres))
			for first := 0; first < len(totals); first += labels {
				logic.Otherwise[first+floats.MaxIdx(totals[first:][:labels])] = weakly
			}
			return
		}
		// The other class gets an OR of nothing.
		last := &logic.Layers[len(logic.Layers)-1]
		weights := make([]float64, 2*last.Inputs)
		for i, weight := range last.Weights {
			weights[2*i+explained] = weight
		}
		last.Weights, last.Neurons, logic.Otherwise[1-explained] = weights, 2, 1
	}
}

// scoreList returns the model, which records how well its printed rules do alone.
func (r *logicRecipe) scoreList(logic *fuzzy.Logic, rows datasets.Rows) (*fuzzy.Model, error) {
	name := "training rows"
	if rows = r.sample(rows, 50_000); r.data.Test.N > 0 {
		rows, name = r.data.Test, "test rows"
	}
	var scores []fuzzy.Score
	for _, system := range []*fuzzy.Logic{logic, logic.Rounded()} {
		model, err := fuzzy.New(r.data.Schema, system)
		if err != nil {
			return nil, err
		}
		scores = append(scores, model.ScoreScaled(rows.X, rows.Y, rows.Weights))
	}
	scored := *logic
	scored.Scores = fuzzy.NewListScores(name, scores[0], scores[1])
	measure := "an accuracy"
	if !r.data.Schema.Classifies() {
		measure = "an RMSE"
	}
	r.findings = []string{fmt.Sprintf("The network reads as %s. That list alone has %s of %.4g on the %s, against the network's %.4g.",
		english.Plural(logic.RuleCount(), "rule", ""), measure, figures(scored.Scores.List), name, figures(scored.Scores.Network))}
	return fuzzy.New(r.data.Schema, &scored)
}

// figures prints one number without brackets.
func figures[T any](values []T) any {
	if len(values) == 1 {
		return values[0]
	}
	return values
}
