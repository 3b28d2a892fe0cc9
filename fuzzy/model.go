package fuzzy

import (
	"fmt"
	"slices"
)

// Model is a system with the schema that lets it take and give raw values.
// It never changes, and is safe to use from many goroutines.
type Model struct {
	history   History
	kind      string
	system    System
	predictor *predictor

	words []string // in a twin from Read, what was said of each input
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
func (m *Model) Kind() string { return m.kind }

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
