package fuzzy

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// setTaker is a prepared system whose inputs may be whole fuzzy sets, in the user's units.
type setTaker interface {
	// set returns the fuzzy set that words name, for one feature.
	set(feature int, words string) (SampledSet, error)
	// given returns a twin that takes the sets, one for each feature, in place of the numbers. An
	// empty set leaves the number.
	given(sets []SampledSet) inferrer
}

// TakesSets reports whether a numeric input may be a whole fuzzy set, such as words name.
func (m *Model) TakesSets() bool {
	_, ok := m.predictor.system.(setTaker)
	return ok
}

var errNoSets = errors.New("this kind of model takes numbers, not words or fuzzy sets")

// Set returns the fuzzy set that words such as "very good" name, for the input of that index.
func (m *Model) Set(input int, words string) (SampledSet, error) {
	system, ok := m.predictor.system.(setTaker)
	if !ok || m.Schema().Inputs[input].IsText() {
		return SampledSet{}, errNoSets
	}
	return system.set(countFeatures(m.Schema().Inputs[:input]), words)
}

// Given returns a twin that takes fuzzy sets in place of the values in its rows: one for each
// input, or an empty one to leave the row's value.
func (m *Model) Given(sets []SampledSet) (*Model, error) {
	system, ok := m.predictor.system.(setTaker)
	inputs := m.Schema().Inputs
	if !ok {
		return nil, errNoSets
	}
	if len(sets) != len(inputs) {
		return nil, fmt.Errorf("the model takes %d inputs, not %d", len(inputs), len(sets))
	}
	var ofFeatures []SampledSet
	for i, set := range sets {
		sound := len(set.Grades) == len(set.Points) && finite(set.Points...) && !slices.ContainsFunc(set.Grades, notGrade)
		if !sound || len(set.Points) > 0 && (inputs[i].IsText() || slices.Max(set.Grades) == 0) {
			return nil, fmt.Errorf("input %q: a fuzzy set needs a numeric input, and a grade from 0 to 1, not always 0, at each point", inputs[i].Name)
		}
		var other SampledSet
		if len(set.Points) > 0 { // no indicator holds for a fuzzy set, whatever the row has in its place
			other = SampledSet{Points: []float64{0}, Grades: []float64{1}}
		}
		ofFeatures = append(ofFeatures, set)
		ofFeatures = append(ofFeatures, slices.Repeat([]SampledSet{other}, inputs[i].features()-1)...)
	}
	return m.through(system.given(ofFeatures)), nil
}

// through returns a twin that predicts through another form of its system.
func (m *Model) through(system inferrer) *Model {
	twin, predictor := *m, *m.predictor
	twin.predictor, predictor.system = &predictor, system
	return &twin
}

// Read is Schema.Row that also takes words, such as "very good", where the model TakesSets. It
// returns the model to give the row to: this one or, if there were words, a twin from Given.
func (m *Model) Read(values map[string]any) (*Model, []float64, error) {
	inputs := m.Schema().Inputs
	numbers, sets, words := maps.Clone(values), make([]SampledSet, len(inputs)), make([]string, len(inputs))
	for i, input := range inputs {
		text, isText := values[input.Name].(string)
		if _, isNumber := ParseNumber(text); !isText || isNumber || input.IsText() || !m.TakesSets() {
			continue
		}
		var err error
		if sets[i], err = m.Set(i, text); err != nil {
			return nil, nil, fmt.Errorf("input %q: %w", input.Name, err)
		}
		numbers[input.Name], words[i] = math.NaN(), text
	}
	row, err := m.Schema().Row(numbers)
	if err != nil || !slices.ContainsFunc(words, func(w string) bool { return w != "" }) {
		return m, row, err
	}
	twin, err := m.Given(sets)
	if err == nil {
		twin.words = words
	}
	return twin, row, err
}

// orderly is a prepared system whose result can depend on the rows before.
type orderly interface {
	holdsPrevious() bool
	// inOrder returns a twin that remembers its last row.
	inOrder() inferrer
}

// HoldsPrevious reports whether an output repeats its previous value when no rule fires.
func (m *Model) HoldsPrevious() bool {
	system, ok := m.predictor.system.(orderly)
	return ok && system.holdsPrevious()
}

// InOrder returns a model for rows that come one after another. If the model HoldsPrevious, that is
// a twin which remembers the value from call to call, and serves one goroutine. Predict alone has
// no previous value, and PredictBatch starts each batch without one.
func (m *Model) InOrder() *Model {
	if !m.HoldsPrevious() {
		return m
	}
	return m.through(m.predictor.system.(orderly).inOrder())
}
