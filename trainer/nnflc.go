package trainer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func init() {
	recipes["nnflc"] = recipe{
		takes: "--from --terms --terms-of --and --overlap --least-link --no-merge --sequential --relearn --freeze --epochs --batch",
		check: checkController, prepare: prepareFrom, plan: planController,
	}
}

func checkController(o Options) error {
	carriesOn := o.fromController()
	switch {
	case o.And != "" && o.And != fuzzy.AndMin && o.And != fuzzy.AndProduct:
		return fmt.Errorf("--and %s: a controller joins its conditions by min or product", o.And)
	case o.Relearn && !carriesOn:
		return errors.New("--relearn is for carrying on: give a trained nnflc model to --from")
	case carriesOn && (o.Terms > 0 || o.TermsOf != nil || o.And != "" || o.Overlap > 0 || o.Sequential):
		return errors.New("a trained controller keeps its labels and its AND: leave out --terms, --terms-of, --and, --overlap and --sequential")
	case carriesOn && !o.Relearn && (o.LeastLink > 0 || o.NoMerge != nil):
		return errors.New("a trained controller keeps its rules, so --least-link and --no-merge need --relearn")
	}
	return checkLabels(o)
}

// controllerRecipe learns a five-layer controller, after Lin and Lee, or carries on from one.
type controllerRecipe struct {
	*job
	// start is a trained controller, or else the outline of one with the counts of its labels.
	start  bank
	counts []int
	axes   []axis
	// unmerged marks the inputs that combination leaves in every rule.
	unmerged []bool
	// judges are the rows that each phase is reported on, if there are any.
	judges datasets.Rows
	rules  int
}

func planController(j *job) (plan, error) {
	r, err := newControllerRecipe(j)
	if err != nil {
		return plan{}, err
	}
	return plan{fit: r.fit, summary: func() string {
		if j.fromController() {
			return "the given five-layer controller, now of " + english.Plural(r.rules, "rule", "")
		}
		return "a five-layer controller of " + english.Plural(r.rules, "rule", "")
	}}, nil
}

func newControllerRecipe(j *job) (r *controllerRecipe, err error) {
	if err := j.checkColumns(); err != nil {
		return nil, err
	}
	r = &controllerRecipe{job: j}
	if j.fromController() {
		if r.start = tabulate(j.fromRules()); r.start.table == nil {
			return nil, errors.New("the first block of the controller does not hold plain AND rules: use --model tune")
		}
	} else if err := r.outlineController(); err != nil {
		return nil, err
	}
	if r.unmerged, err = chooseVariables("--no-merge", j.NoMerge, r.start.RuleBase); err != nil {
		return nil, err
	}
	_, err = chooseVariables("--freeze", j.Freeze, r.start.RuleBase, "weights")
	return r, err
}

func (r *controllerRecipe) outlineController() (err error) {
	const usualMatrix = 1 << 20
	r.axes = axesOf(r.data.Schema)
	r.start = r.outline(fuzzy.RuleBlock{Name: "learnt", And: cmp.Or(r.And, fuzzy.AndMin)}, r.axes)
	if r.counts, err = r.labelCounts(r.start.RuleBase, r.axes, []int{5, 3, 2}, func(grid []int) bool { return cells(grid) <= usualMatrix }); err != nil {
		return err
	}
	inputs, labels := len(r.start.Inputs), 0
	for k := range r.start.Outputs {
		output := &r.start.Outputs[k]
		output.Aggregation, output.Defuzzifier, output.Resolution = fuzzy.OrBounded, fuzzy.ByWidths, 0
		if err := r.makeGaussian(&output.Variable); err != nil {
			return err
		}
		labels += r.counts[inputs+k]
	}
	if err := r.start.Check(); err != nil {
		return fmt.Errorf("the system of --from cannot be part of a controller: %w", err)
	}
	return r.checkMatrix(r.counts[:inputs], labels)
}

func (b bank) isProduct() bool { return b.Blocks[0].And == fuzzy.AndProduct }

func (r *controllerRecipe) fit(run run) (*fuzzy.Model, int, error) {
	r.judges = r.sample(run.rows, reportedRows)
	r.findings = []string{fmt.Sprintf("After each phase, on %d training rows:", r.judges.N)}
	b, err := r.learn(run.rows)
	if err != nil {
		return nil, 0, err
	}
	f, err := r.freedomOf(b)
	if err != nil {
		return nil, 0, err
	}
	best, steps, err := r.tune(f, f.starts(), run, r.tuningBudget(b.RuleBase), tuningRate)
	if err != nil {
		return nil, 0, err
	}
	tuned := best.bank()
	if err := r.report("8 tuning", tuned); err != nil {
		return nil, 0, err
	}
	if r.fromController() {
		r.findings = append(r.findings, r.movements(b.RuleBase, tuned.RuleBase)...)
	}
	model, err := fuzzy.New(r.data.Schema, tuned.whole())
	return model, steps, err
}

// learn takes a controller through the phases before tuning.
func (r *controllerRecipe) learn(rows datasets.Rows) (b bank, err error) {
	if b = r.start; !r.fromController() {
		b, err = r.placeLabels(rows)
	} else if err = r.report("  as given", b); err == nil && r.Relearn {
		err = r.checkMatrix(gridOf(b), labelsOf(b))
	} else {
		return b, err
	}
	if err != nil {
		return b, err
	}
	e := newEvidence(b)
	if err = r.weigh(e, b, rows); err == nil && r.Sequential {
		err = r.competeInTurn(e, b, rows)
	}
	if err != nil {
		return b, err
	}
	return r.chooseRules(b, e)
}

func times(counts []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(counts), "[]"), " ", " × ")
}

// chooseRules concludes, deletes and combines. A rule that the controller already has stays as
// it was, unless some row lies well within it.
func (r *controllerRecipe) chooseRules(b bank, e *evidence) (bank, error) {
	conclusions, earlier, outputs := e.conclude(b), b.fullMatrix(), len(b.Outputs)
	b.table = listRules(e.grid, conclusions)
	if err := r.report("4 competition", b); err != nil {
		return b, err
	}
	for rule := range e.peaks {
		if was := earlier[rule*outputs:][:outputs]; !e.supports(rule, r.LeastLink) || slices.Max(was) != none && !e.reaches(rule) {
			copy(conclusions[rule*outputs:], was)
		}
	}
	b.table = listRules(e.grid, conclusions)
	if err := r.report("5 deletion", b); err != nil {
		return b, err
	}
	if r.rules == 0 && r.LeastLink > 0 {
		return b, fmt.Errorf("--least-link %g deletes every rule: the largest link is %.3g", r.LeastLink, e.largestLink())
	}
	b.table = b.combine(r.unmerged)
	if err := r.report("6 combination", b); err != nil {
		return b, err
	}
	if expert := expertOf(b); len(expert.rules) > 0 {
		r.line("7 expert", r.rules, "throughout, "+expert.String())
	}
	return b, nil
}

func (e *evidence) largestLink() (largest float64) {
	for i := range e.sums {
		largest = math.Max(largest, e.link(i%len(e.peaks), i/len(e.peaks)))
	}
	return largest
}

// report counts a controller's rules after a phase, and notes its error.
func (r *controllerRecipe) report(phase string, b bank) error {
	kept, _ := expertOf(b).counts()
	if r.rules = b.learnt() + kept; r.judges.N == 0 {
		return r.ctx.Err()
	}
	verdict, err := r.assess(b, r.judges)
	r.line(phase, r.rules, verdict)
	return cmp.Or(err, r.ctx.Err())
}

func (r *controllerRecipe) line(phase string, rules int, text string) {
	r.findings = append(r.findings, fmt.Sprintf("  %-14s %8d rules  %s", phase, rules, text))
}
