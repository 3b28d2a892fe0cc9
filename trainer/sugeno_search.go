package trainer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// The search is bounded by work, in multiply-adds, and not by time, so that one seed gives one model.
const (
	// searchWork is about three seconds on two cores.
	searchWork = 1.2e11
	// Further folds leave the work for manyTrials candidates. Trials are cut short to leave it for
	// someTrials. If even the shortest are long, a search that counts the rules still gets leastTrials.
	manyTrials, someTrials, leastTrials = 16, 8, 4

	// goodEnough is the loss for an RMSE of a thousandth of the target's standard deviation.
	goodEnough = 5e-7
	// mostTrialValues bounds the sample of a large table.
	mostTrialValues = 1 << 22
)

// search chooses a recipe's settings by a greedy walk, in which each candidate is fitted to every fold.
type search struct {
	*sugenoRecipe
	folds          []fold
	allowed, spent float64
	tried          []sugenoSettings
	counts         []int // of the rules that each made
	best           candidate
	// trialBudget is Adam's.
	trialBudget budget
	hasAllRows  bool
	// outer is the job's Progress.
	outer func(Progress)
}

// candidate is some settings, with how they did.
type candidate struct {
	*sugenoRecipe
	standing
	// first is the run on the job's own split.
	first *descender
}

// settled is the outcome of a search.
type settled struct {
	sugenoSettings
	budget budget
}

// searches says whether the options leave the settings open. A job that has begun to fit without a
// search goes on without one.
func (r *sugenoRecipe) searches() bool {
	open := r.Method == "" && r.Epochs == 0 && r.Batch == 0 && r.shape.grid == nil && r.From == nil
	return open && r.settled == nil && !r.journal.holds(Fitting, "")
}

const searchedVariant = "searched: "

func isSearched(variant string) bool { return strings.HasPrefix(variant, searchedVariant) }

// variant names a run by the settings that the search gave it, if there was one.
func (s sugenoSettings) variant() string {
	if !s.searched {
		return ""
	}
	name := fmt.Sprintf("%s%d rules by %s, ridges %.3g and %.3g", searchedVariant, s.rules, s.method, s.ridge, s.lineRidge)
	if s.focus != nil {
		name += ", inputs scaled by " + digest(fmt.Sprintf("%.1f", s.focus.factors))
	}
	return name + fmt.Sprint(", switches ", []bool{s.held, s.bold, s.narrow, s.dropRule, s.long})
}

// search settles the recipe's settings, if there is the work to spare for two fits. It returns a
// model if the best trial was the whole of a first run.
func (r *sugenoRecipe) search(rows, valid datasets.Rows) (*fuzzy.Model, int, error) {
	sample := r.sample(rows, max(smallTable, mostTrialValues/rowValues(rows)))
	s := &search{sugenoRecipe: r, folds: []fold{{sample, valid}}, allowed: searchWork, outer: r.Progress}
	s.hasAllRows = sample.N == r.data.Train && r.data.Spool == nil
	first := r.sugenoSettings
	first.searched = true
	for r.Rules == 0 && first.rules > fewestRules && first.rules > rows.N/leastRowsPerRule {
		first.rules /= 2
	}
	s.trialBudget = r.adjust(defaultBudget(min(r.rowCount(), smallTable)))
	if share := searchWork / someTrials / s.work(first); share < 1 {
		s.trialBudget.steps = max(leastSteps, int(share*float64(s.trialBudget.steps)))
	}
	one := s.work(first)
	if r.Rules == 0 {
		s.allowed = max(s.allowed, leastTrials*one)
	}
	if 2*one > s.allowed {
		return nil, 0, nil
	}
	s.folds = append(s.folds, r.furtherFolds(int(s.allowed/manyTrials/one)-1)...)
	for i := 0; i < len(s.folds) && r.refits(); i++ {
		s.folds[i] = s.folds[i].withoutCopies()
	}

	// The trials' notes and progress are not the job's.
	notes := slices.Clone(r.notes)
	r.Progress = nil
	err := s.walk(first)
	if r.notes, r.Progress = notes, s.outer; err != nil {
		return nil, 0, err
	}
	r.findings = append(r.findings, s.describe())
	return s.adopt()
}

// wholeRuns says whether a trial on the first fold is all that the job's first run would be.
func (s *search) wholeRuns() bool { return s.trialBudget == s.budget && s.hasAllRows }

func (s *search) adopt() (*fuzzy.Model, int, error) {
	r, best, fitted := s.sugenoRecipe, s.best, s.best.first.best.(tables)
	r.sugenoSettings, r.shape.rules = best.sugenoSettings, fitted.rules
	r.settled = &settled{best.sugenoSettings, best.budget}
	if r.held { // a fresh start might end in a worse minimum than the one that was validated
		r.given = fitted
	} else if !s.wholeRuns() {
		r.latest, r.bestSoFar = fitted, nil
		return nil, 0, nil
	}
	if r.budget, r.curve = best.budget, best.first.Curve; !r.refits() {
		best.step = best.first.BestStep
	}
	model, err := fuzzy.New(r.data.Schema, fitted.system())
	return model, best.step, err
}

// walk makes each move in turn, and repeats it for as long as that gains.
func (s *search) walk(first sugenoSettings) error {
	_, err := s.try(first, 0)
	for _, m := range moves {
		for gained := true; gained && err == nil; {
			next, spare := s.best.sugenoSettings, s.allowed-s.spent
			if m.minor && s.Rules == 0 { // leave enough to double the rules twice
				spare -= s.work(next) * 5
			}
			if m.only != "" && m.only != next.method || spare <= 0 {
				break
			}
			if err = m.change(s, &next); err != nil || s.hasTried(next) || s.work(next) > spare {
				break
			}
			gained, err = s.try(next, m.risk)
		}
	}
	return err
}

// hasTried allows for rounding in the ridge.
func (s *search) hasTried(settings sugenoSettings) bool {
	return slices.ContainsFunc(s.tried, func(other sugenoSettings) bool {
		near := math.Abs(settings.ridge-other.ridge) <= 1e-6*settings.ridge
		other.ridge = settings.ridge
		return near && settings == other
	})
}

// try fits some settings to every fold, and keeps them if they are the best so far.
func (s *search) try(settings sugenoSettings, risk float64) (gained bool, err error) {
	c := candidate{sugenoRecipe: s.with(settings)}
	if s.best.first != nil && c.checkSize() != nil {
		return false, nil
	}
	c.trial, c.budget = true, s.budgetFor(settings)
	runs, steps := make([]*descender, len(s.folds)), 0
	for i, f := range s.folds {
		s.Progress = eachSecond(s.outer, func(p Progress) Progress {
			spent := s.spent + s.work(settings)*(float64(i)+p.share())/float64(len(s.folds))
			percent := min(int(100*spent/s.allowed), 100)
			return percentDone(Searching, percent, p.Loss, s.bestLoss())
		})
		l, err := sugenoMethods[c.method].start(c.sugenoRecipe, f.rows, f.valid)
		if err == nil {
			runs[i], err = s.follow(l, run{phase: Searching, rows: f.rows, valid: f.valid, variant: c.variant()}, c.budget)
		}
		if err != nil {
			return false, err
		}
		steps += runs[i].Step
	}
	c.first, c.standing = runs[0], judge(runs, c.held)
	if c.held {
		c.step = c.budget.steps
	}
	s.tried, s.counts = append(s.tried, c.sugenoSettings), append(s.counts, c.first.best.(tables).rules)
	before := s.percent()
	s.spent += s.work(settings) * float64(steps) / float64(len(runs)*c.budget.steps)

	// A change must gain more than so few rows can by luck. A smaller model need not gain, but the
	// folds must agree that it does not lose.
	margin := 3 * luck(len(s.folds)*s.folds[0].valid.N)
	if s.best.first != nil && c.rules < s.best.rules {
		margin = c.doubt(s.best.standing)
	}
	if gained = s.best.first == nil || c.price() < s.best.price()-margin-risk; gained {
		s.best, s.bestSoFar = c, c.first.best
	}
	if s.outer != nil && !s.journal.replayed {
		s.outer(Progress{
			Phase: Searching, Step: s.percent(), Steps: 100, Stride: s.percent() - before,
			Loss: c.first.Curve[len(c.first.Curve)-1].Loss, Validation: s.best.loss,
		})
	}
	return gained, nil
}

// bestLoss is NaN during the first trial.
func (s *search) bestLoss() float64 {
	if s.best.first == nil {
		return math.NaN()
	}
	return s.best.loss
}

func (s *search) percent() int { return int(math.Ceil(100 * s.spent / s.allowed)) }

// price is what the search lowers. Rules must be read, so doubling 2 of them has to cut the loss
// by 0.6%, 32 by 2.3%, and 128 by 4.6%.
func (c candidate) price() float64 {
	return math.Log(c.loss+goodEnough) + 0.01*math.Sqrt(float64(c.rules))
}

func (s *search) budgetFor(settings sugenoSettings) budget {
	const marquardtSteps = 50
	switch {
	case settings.method == LevenbergMarquardt:
		return budget{steps: marquardtSteps, batch: s.data.Rows.N}
	case settings.long:
		return budget{steps: 4 * s.trialBudget.steps, batch: s.trialBudget.batch}
	}
	return s.trialBudget
}

// work is what it takes to try some settings, going by the steps of their budget.
func (s *search) work(settings sugenoSettings) float64 {
	t, b := s.shape, s.budgetFor(settings)
	t.rules = settings.rules
	step := t.descentWork(b.batch)
	if settings.method == LevenbergMarquardt {
		step = t.marquardtWork(b.batch)
	}
	return float64(len(s.folds)*b.steps) * step
}

func (s *search) describe() string {
	text := fmt.Sprintf("These were the best of %d settings", len(s.tried))
	if fewest, most := slices.Min(s.counts), slices.Max(s.counts); fewest < most {
		text += fmt.Sprintf(", with %d to %d rules", fewest, most)
	}
	if len(s.folds) > 1 {
		text += fmt.Sprintf(", each validated on %d splits of the rows", len(s.folds))
	}
	if s.Rules == 0 {
		text += "; --rules N fixes their number"
	}
	return text + "."
}
