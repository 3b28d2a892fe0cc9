package trainer

import "slices"

const (
	fewestRules, mostSearchedRules, leastRowsPerRule = 2, 256, 4
	weakestRidge, strongestRidge                     = 2e-5, 400
)

// move is one way to change the best settings so far. Where it does not apply, it changes nothing.
type move struct {
	change func(s *search, next *sugenoSettings) error
	// only, if set, is the method that it is for.
	only Method
	// minor moves give way to counting the rules, when there is not the work for both.
	minor bool
	// risk is what it must take off the price, beyond luck.
	risk float64
}

// moves has the rule count late, so that most trials are of few rules.
var moves = []move{
	// Least squares picks a strong ridge where the first rules see nothing, and that keeps them so.
	{only: Adam, change: sure(func(s *search, next *sugenoSettings) {
		if s.Ridge == 0 {
			next.ridge = slices.Min(startRidges)
		}
	})},
	{only: Adam, change: func(s *search, next *sugenoSettings) (err error) {
		if s.shape.inputs > 1 {
			next.focus, err = s.focusOf(s.best.first.best.(tables), s.startRows(s.folds[0].rows))
		}
		return err
	}},
	{only: Adam, minor: true, change: sure((*search).shrinkLine)},
	{only: Adam, minor: true, change: scaleRidge(0.1)},
	{only: Adam, minor: true, change: scaleRidge(10)},
	{only: Adam, change: secondOrder(false)},
	{only: Adam, minor: true, change: sure(func(_ *search, next *sugenoSettings) { next.bold = true })},
	{only: Adam, minor: true, change: sure(func(_ *search, next *sugenoSettings) { next.narrow = true })},
	{change: sure((*search).moreRules)},
	{only: Adam, change: sure(func(s *search, next *sugenoSettings) {
		if !next.dropRule {
			next.dropRule = true
			s.moreRules(next) // each row trains half of them
		}
	})},
	{change: sure((*search).moreRules)},
	// A few rules that fit as closely as many have sharp edges, and miss the odd new row badly.
	{only: Adam, change: secondOrder(true), risk: 0.5},
	{change: sure((*search).fewerRules)},
	{only: Adam, change: sure(func(s *search, next *sugenoSettings) {
		next.long = next.long || s.wholeRuns() && s.best.step > s.best.budget.steps*3/4
	})},
}

// sure is a change that cannot fail.
func sure(change func(*search, *sugenoSettings)) func(*search, *sugenoSettings) error {
	return func(s *search, next *sugenoSettings) error {
		change(s, next)
		return nil
	}
}

func scaleRidge(factor float64) func(*search, *sugenoSettings) error {
	return sure(func(s *search, next *sugenoSettings) {
		if ridge := next.ridge * factor; s.Ridge == 0 && ridge > weakestRidge && ridge < strongestRidge {
			next.ridge = ridge
		}
	})
}

// shrinkLine penalises the shared line, where there are so few rows that even that may overfit.
func (s *search) shrinkLine(next *sugenoSettings) {
	const firstRidge, enoughRowsPerInput = 30, 10
	if ridge := max(firstRidge, 10*next.lineRidge); ridge < strongestRidge && s.rowCount() < enoughRowsPerInput*s.shape.order*s.shape.inputs {
		next.lineRidge = ridge
	}
}

func (s *search) moreRules(next *sugenoSettings) {
	if s.Rules == 0 && 2*next.rules <= min(mostSearchedRules, s.folds[0].rows.N/leastRowsPerRule) {
		next.rules *= 2
	}
}

// fewerRules halves them. Levenberg-Marquardt's losses vary too much from fold to fold to show a
// small loss of precision, so it must have some to spare.
func (s *search) fewerRules(next *sugenoSettings) {
	if s.Rules == 0 && (next.method == Adam || s.best.loss < goodEnough) && next.rules > fewestRules {
		next.rules /= 2
	}
}

// secondOrder turns to Levenberg-Marquardt where there is so little noise that Adam is what limits
// the fit. If that would take over half of the work, it may take fewer rules.
func secondOrder(withFewerRules bool) func(*search, *sugenoSettings) error {
	return sure(func(s *search, next *sugenoSettings) {
		const quiet = 0.005 // the loss of an output that is 99% explained
		loss := s.best.loss / float64(s.shape.outputs)
		if loss > quiet || s.data.Schema.Classifies() || s.EvenUse > 0 || !s.hasAllRows {
			return
		}
		// A ridge should be about the variance of the noise, which is a small share of what Adam left.
		lm := sugenoSettings{rules: next.rules, method: LevenbergMarquardt, held: true, ridge: max(loss/4, 1e-9*float64(s.data.Train))}
		for ; lm.rules >= fewestRules; lm.rules /= 2 {
			if s.work(lm) <= min(searchWork/2, s.allowed-s.spent) {
				*next = lm
				return
			} else if !withFewerRules || s.Rules > 0 {
				return
			}
		}
	})
}
