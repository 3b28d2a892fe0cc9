package trainer

import (
	"errors"
	"fmt"
)

func init() {
	recipes["sugeno"] = recipe{
		takes: "--from --rules --terms --order --method --ridge --even-use --epochs --batch",
		check: checkSugeno, prepare: prepareWithRules, plan: planSugeno,
	}
}

// SugenoOptions are the options for Takagi-Sugeno models.
type SugenoOptions struct {
	// Constant gives each rule constant conclusions (order 0) in place of linear ones.
	Constant bool   `flag:"--order"`
	Method   Method `flag:"--method"`
	// Ridge is the penalty on the conclusions, for each row. With 0 the validation rows choose it.
	Ridge float64 `flag:"--ridge"`
	// EvenUse weights a penalty on rules that carry more or less than their share of the rows.
	EvenUse float64 `flag:"--even-use"`
}

// Method is a way to fit a Sugeno model.
type Method string

// The methods. By default a small grid for regression takes LevenbergMarquardt, and all else Adam,
// unless the search finds clustered rules better with LevenbergMarquardt.
const (
	// Adam starts from least squares, then trains everything on mini-batches.
	Adam Method = "adam"
	// Hybrid is ANFIS: least squares for the conclusions, then one Adam step on the fuzzy sets.
	Hybrid Method = "hybrid"
	// LevenbergMarquardt is Hybrid with a second-order step on the fuzzy sets.
	LevenbergMarquardt Method = "lm"
	// MBGDRDA is mini-batch descent with regularisation, DropRule and AdaBound, after Wu and others.
	MBGDRDA Method = "mbgd-rda"
)

func checkSugeno(o Options) error {
	method, known := sugenoMethods[o.Method]
	switch {
	case !known && o.Method != "":
		return fmt.Errorf("--method %s is not a method: choose from adam, hybrid, lm and mbgd-rda", o.Method)
	case o.Rules > 0 && o.Terms > 0:
		return errors.New("--rules asks for clustered rules and --terms for a grid: give one of them")
	case o.Terms == 1:
		return errors.New("--terms must be at least 2; for a single rule, use --rules 1")
	case method.leastSquares && (o.Batch > 0 || o.EvenUse > 0):
		return fmt.Errorf("--method %s solves for all the rows at once, so it takes neither --batch nor --even-use", o.Method)
	}
	return checkSugenoFrom(o)
}
