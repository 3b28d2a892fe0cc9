package trainer

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Options says what to train, and how. The zero value is the default recipe on the CPU. Errors
// name an option by its flag in the train command.
type Options struct {
	// Kind is one of [Kinds].
	Kind string

	// Rules is the number of clustered rules: 32 by default, or as many as there are distinct rows.
	// Terms asks instead for a full grid, with that many fuzzy sets on each numeric input.
	Rules, Terms int
	// Constant gives each rule constant conclusions (order 0) in place of linear ones.
	Constant bool
	Method   Method
	// Ridge is the penalty on the conclusions, for each row. With 0 the validation rows choose it.
	Ridge float64
	// EvenUse weights a penalty on rules that carry more or less than their share of the rows.
	EvenUse float64

	// Epochs and Batch replace the default budget, which grows with the rows.
	Epochs, Batch int
	Seed          uint64
	Device        kernels.Device
	// Progress, if set, is called about fifty times in each run.
	Progress func(Progress)
}

// Method is a way to fit a Sugeno model.
type Method string

// The methods. By default a small grid for regression takes LevenbergMarquardt, and all else Adam.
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

// recipe is how one kind of model is trained.
type recipe struct {
	check func(Options) error
	plan  func(*job) (plan, error)
}

const defaultKind = "sugeno"

var recipes = map[string]recipe{
	"sugeno": {checkSugeno, planSugeno},
}

// Kinds lists the kinds of model that Train can fit.
func Kinds() []string { return slices.Sorted(maps.Keys(recipes)) }

// Check reports options that no data could make right.
func (o Options) Check() error {
	if o.Kind == "" {
		o.Kind = defaultKind
	}
	kind, known := recipes[o.Kind]
	if !known {
		return fmt.Errorf("--model %s is not a kind of model: choose from %s", o.Kind, strings.Join(Kinds(), ", "))
	}
	for _, option := range []struct {
		flag  string
		value float64
	}{
		{"--rules", float64(o.Rules)}, {"--terms", float64(o.Terms)}, {"--ridge", o.Ridge}, {"--even-use", o.EvenUse},
		{"--epochs", float64(o.Epochs)}, {"--batch", float64(o.Batch)},
	} {
		if !(option.value >= 0 && option.value <= math.MaxInt32) {
			return fmt.Errorf("%s must be a positive number under 2³¹, not %v", option.flag, option.value)
		}
	}
	return kind.check(o)
}
