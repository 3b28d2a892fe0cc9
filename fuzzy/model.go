package fuzzy

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// Model is a system with the schema that lets it take and give raw values.
// It never changes, and is safe to use from many goroutines.
type Model struct {
	history   History
	kind      kind
	system    System
	predictor *predictor

	words   []string // in a twin from Read, what was said of each input
	ordered bool     // in a twin from InOrder
}

// New checks that the system is sound and fits the schema. The model keeps both: do not change
// them afterwards.
func New(schema Schema, system System) (*Model, error) {
	kind, ok := kindOf(system)
	if !ok {
		return nil, fmt.Errorf("%T is not a kind of model", system)
	}
	if err := schema.check(); err != nil {
		return nil, err
	}
	if err := system.check(schema); err != nil {
		return nil, err
	}
	return &Model{kind: kind, system: system, predictor: newPredictor(schema, system)}, nil
}

// Kind names the model's kind, such as "sugeno".
func (m *Model) Kind() string { return m.kind.name }

// Schema describes the model's columns. Do not change it.
func (m *Model) Schema() Schema { return m.predictor.schema }

// System returns the rules, in scaled units unless they are a RuleBase. Do not change it.
func (m *Model) System() System { return m.system }

// Predict takes one raw value for each input and writes Schema.Width values: the outputs in the
// user's units, or the probability of each class. It does not allocate. A wrong length is an
// error, and so is an input too large to give a finite result. If no rule fires, and there is no
// default, the error is ErrNoRuleFired.
func (m *Model) Predict(row, prediction []float64) (Status, error) {
	return m.predictor.predict(row, prediction)
}

// WithFallback returns a twin that answers a row on which no rule fires with the value, a number
// or the name of a class, and the status Defaulted. The fallback is not saved or exported.
func (m *Model) WithFallback(value string) (*Model, error) {
	schema := m.Schema()
	number, ok := ParseNumber(value)
	fallback := slices.Repeat([]float64{number}, schema.Width())
	if output := &schema.Outputs[0]; output.IsText() {
		class := output.Category(value)
		if !(class >= 0) {
			return nil, fmt.Errorf("%q is not a class of %q; choose from %q", value, output.Name, output.Categories)
		}
		output.encode(class, fallback)
	} else if !ok || !finite(number) {
		return nil, fmt.Errorf("%q is not a finite number", value)
	}
	twin := m.through(m.predictor.system)
	twin.predictor.fallback = fallback
	return twin, nil
}

// RowError is the failure of one row of a batch.
type RowError struct {
	Row int // from 0
	Err error
}

func (e *RowError) Error() string { return fmt.Sprintf("row %d: %v", e.Row, e.Err) }
func (e *RowError) Unwrap() error { return e.Err }

// PredictBatch is Predict for rows laid end to end, on every core. The predictions are laid out
// likewise. The first row that fails is reported as a *RowError. A row on which no rule fires is
// not a failure: it has the status NoRuleFired, and NaN for the values that it lacks.
func (m *Model) PredictBatch(rows []float64) ([]float64, []Status, error) {
	return m.PredictBatchGiven(rows, nil)
}

// PredictBatchGiven is PredictBatch in which rows may have fuzzy sets for inputs. For each row,
// setsOf gives nil or what Given takes. It is called from many goroutines.
func (m *Model) PredictBatchGiven(rows []float64, setsOf func(row int) []SampledSet) ([]float64, []Status, error) {
	inputs, width := len(m.Schema().Inputs), m.predictor.width
	count, err := wholeRows(rows, inputs)
	if err != nil {
		return nil, nil, err
	}
	statuses, predictions := make([]Status, count), make([]float64, count*width)
	each := eachRow
	if m = m.InOrder(); m.ordered {
		each = eachRowInOrder
	}
	if err := each(count, func(r int) (err error) {
		model := m
		if setsOf != nil {
			if sets := setsOf(r); sets != nil {
				if model, err = m.Given(sets); err != nil {
					return err
				}
			}
		}
		if statuses[r], err = model.Predict(rows[r*inputs:][:inputs], predictions[r*width:][:width]); statuses[r] == NoRuleFired {
			return nil
		}
		return err
	}); err != nil {
		return nil, nil, err
	}
	return predictions, statuses, nil
}

func wholeRows(values []float64, inputs int) (int, error) {
	if rest := len(values) % inputs; rest != 0 {
		return 0, fmt.Errorf("%d values do not make whole rows of %d inputs: row %d has %d", len(values), inputs, len(values)/inputs, rest)
	}
	return len(values) / inputs, nil
}

func eachRowInOrder(rows int, work func(row int) error) error {
	for r := range rows {
		if err := work(r); err != nil {
			return &RowError{r, err}
		}
	}
	return nil
}

// eachRow works on every core, and reports the first row that fails as a *RowError.
func eachRow(rows int, work func(row int) error) error {
	var failure *RowError
	var lock sync.Mutex
	inParallel(rows, func(from, to int) {
		for r := from; r < to; r++ {
			if err := work(r); err != nil {
				lock.Lock()
				defer lock.Unlock()
				if failure == nil || r < failure.Row {
					failure = &RowError{r, err}
				}
				return
			}
		}
	})
	if failure != nil {
		return failure
	}
	return nil
}

// inParallel shares runs of rows among the cores.
func inParallel(rows int, work func(from, to int)) {
	const runsPerCore, longestRun = 8, 256
	run := min(rows/(runsPerCore*runtime.GOMAXPROCS(0))+1, longestRun)
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (rows+run-1)/run) {
		workers.Go(func() {
			for from := int(taken.Add(int64(run))) - run; from < rows; from = int(taken.Add(int64(run))) - run {
				work(from, min(from+run, rows))
			}
		})
	}
	workers.Wait()
}

func (s Schema) check() error {
	if len(s.Inputs) == 0 || len(s.Outputs) == 0 {
		return errors.New("a model needs at least one input and one output")
	}
	var names []string
	for i, column := range slices.Concat(s.Inputs, s.Outputs) {
		if err := column.check(); err != nil {
			return fmt.Errorf("column %q: %w", column.Name, err)
		}
		if i >= len(s.Inputs) && column.IsText() && !s.Classifies() {
			return fmt.Errorf("column %q: a class must be the only output", column.Name)
		}
		names = append(names, column.Name)
	}
	return checkNames(names)
}

func (c *Column) check() error {
	switch {
	case !finite(c.Mean, c.Scale, c.Min, c.Max, c.Fill):
		return errors.New("a number is NaN or infinite")
	case c.IsText() && (c.Fill != float64(int(c.Fill)) || c.Fill < 0 || int(c.Fill) >= len(c.Categories)):
		return fmt.Errorf("the fill value %g is not the index of a category", c.Fill)
	case !c.IsText() && c.Scale <= 0:
		return fmt.Errorf("the scale is %g; it must be positive", c.Scale)
	case c.Grade && (c.IsText() || c.Mean != 0 || c.Scale != 1):
		return errors.New("a grade is not scaled, and has no categories")
	case c.Min > c.Max:
		return fmt.Errorf("the range from %g to %g is empty", c.Min, c.Max)
	}
	return checkNames(c.Categories)
}

func checkNames(names []string) error {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if name == "" || !utf8.ValidString(name) {
			return fmt.Errorf("the name %q is empty or not UTF-8", name)
		}
		if seen[name] {
			return fmt.Errorf("the name %q is used twice", name)
		}
		seen[name] = true
	}
	return nil
}
