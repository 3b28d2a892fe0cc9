package trainer

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Options says what to train, and how. The zero value is the default recipe on the CPU. An option
// that the kind does not take is an error. Errors name an option by its flag in the train command.
type Options struct {
	// Kind is one of [Kinds].
	Kind string

	// Rules is the number of rules: by default 15 logic rules, or more for many classes, and for Sugeno the fewest that do the job.
	Rules int `flag:"--rules"`
	// Terms is the number of fuzzy sets on each numeric input. For Sugeno it asks for a full grid.
	Terms int `flag:"--terms"`
	SugenoOptions
	CompositionOptions
	RuleBaseOptions
	PerceptronOptions

	// Epochs and Batch replace the default budget, which grows with the rows. With either, or with
	// a Method, a Sugeno job does not search for its settings, and has 32 rules by default.
	Epochs int `flag:"--epochs"`
	Batch  int `flag:"--batch"`
	Seed   uint64

	Device kernels.Device
	JobOptions
	// CrossValidate repeats the job on folds of the rows where one split would mislead: if the rows are
	// few, or an id repeats. The model is the same without it.
	CrossValidate bool
	// Planned, if set, is told the size of the model before any work, where that is known.
	Planned func(size string)
	// Progress, if set, is called about fifty times in each run, and each second if that is more often.
	Progress func(Progress)
}

// recipe is how one kind of model is trained.
type recipe struct {
	// takes lists the flags of the options that apply.
	takes string
	// check, if set, reports options that no data could make right.
	check func(Options) error
	// prepare, if set, replaces datasets.Prepare. Its table may be nil.
	prepare func(*datasets.Table, datasets.Spec, Options) (*datasets.Data, error)
	plan    func(*job) (plan, error)
	// rulesSuffice lets the data have no rows.
	rulesSuffice bool
}

// recipes has a row for each kind, which the kind's own file adds.
var recipes = map[string]recipe{}

// Kinds lists the kinds of model that Train can fit.
func Kinds() []string { return slices.Sorted(maps.Keys(recipes)) }

func (o Options) kind() string { return cmp.Or(o.Kind, o.impliedKind(), "sugeno") }

// flags yields the options that shape the model, by their flags.
func (o Options) flags() iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		options := reflect.ValueOf(o)
		for _, field := range reflect.VisibleFields(options.Type()) {
			if flag := field.Tag.Get("flag"); flag != "" && !yield(flag, options.FieldByIndex(field.Index)) {
				return
			}
		}
	}
}

// Check reports options that no data could make right.
func (o Options) Check() error {
	r, known := recipes[o.kind()]
	if !known {
		return fmt.Errorf("--model %s is not a kind of model: choose from %s", o.kind(), strings.Join(Kinds(), ", "))
	}
	if o.Memory < 0 || o.CheckpointEvery < 0 {
		return errors.New("--memory and --checkpoint-every must not be negative")
	}
	for flag, value := range o.flags() {
		if value.IsZero() {
			continue
		}
		if !slices.Contains(strings.Fields(r.takes), flag) {
			return fmt.Errorf("%s does not apply to --model %s, which takes %s", flag, o.kind(), strings.Join(strings.Fields(r.takes), ", "))
		}
		if value.CanInt() || value.CanFloat() {
			if number := value.Convert(reflect.TypeFor[float64]()).Float(); !(number > 0 && number <= math.MaxInt32) {
				return fmt.Errorf("%s must be a positive number under 2³¹, not %v", flag, value)
			}
		}
	}
	if r.check != nil {
		return r.check(o)
	}
	return nil
}

// Prepare is datasets.Prepare as the options' kind needs it. The table may be nil for a kind that
// can learn from rules alone. A job that resumes gets the scaling and the split of its checkpoint.
func Prepare(table *datasets.Table, spec datasets.Spec, options Options) (*datasets.Data, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	spec.Memory = cmp.Or(spec.Memory, options.Memory)
	prepare := func(layout *datasets.Layout) (*datasets.Data, error) {
		spec.Layout = layout
		if own := recipes[options.kind()].prepare; own != nil {
			return own(table, spec, options)
		}
		return prepareTable(table, spec, options)
	}
	if options.Resume && options.Checkpoint != "" {
		return prepareToResume(options, prepare)
	}
	return prepare(spec.Layout)
}

func prepareTable(table *datasets.Table, spec datasets.Spec, options Options) (*datasets.Data, error) {
	if table == nil {
		return nil, fmt.Errorf("--model %s needs a data file", options.kind())
	}
	return datasets.Prepare(table, spec)
}
