package fuzzy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Row makes the raw values that Predict takes from a value for each input's name: a number, a
// string holding a number or a category, or nil for a missing value. A name that is absent, or
// that the model does not have, is an error.
func (s Schema) Row(values map[string]any) ([]float64, error) {
	row := make([]float64, len(s.Inputs))
	unused := maps.Clone(values)
	var absent []string
	for i, input := range s.Inputs {
		value, ok := values[input.Name]
		if !ok {
			absent = append(absent, Printable(input.Name))
			continue
		}
		delete(unused, input.Name)
		text := ""
		if value != nil {
			text = strings.TrimSpace(fmt.Sprint(value))
		}
		if input.IsText() {
			row[i] = input.Category(text)
		} else if row[i], ok = ParseNumber(text); !ok || math.IsInf(row[i], 0) {
			return nil, fmt.Errorf("input %q: %q is not a finite number", input.Name, text)
		}
	}
	var problems []string
	if len(unused) > 0 {
		problems = append(problems, fmt.Sprintf("the model has no input %q", slices.Min(slices.Collect(maps.Keys(unused)))))
	}
	if len(absent) > 0 {
		problems = append(problems, "there is no value for "+strings.Join(absent, ", "))
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("%s", strings.Join(problems, "; "))
	}
	return row, nil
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
		if i >= len(s.Inputs) && (column.Unfilled || column.Indicators != nil || column.Clip != nil) {
			return fmt.Errorf("column %q: only an input can be unfilled, indicated or clipped", column.Name)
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
	return cmp.Or(c.checkIndicators(), checkNames(c.Categories))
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

// column counts through the inputs and then the outputs.
func (s Schema) column(index int) *Column {
	if index < len(s.Inputs) {
		return &s.Inputs[index]
	}
	return &s.Outputs[index-len(s.Inputs)]
}

// firstFeature finds a column among the features of the inputs and then of the outputs.
func (s Schema) firstFeature(column int) int {
	if column < len(s.Inputs) {
		return countFeatures(s.Inputs[:column])
	}
	return s.Features() + countFeatures(s.Outputs[:column-len(s.Inputs)])
}
