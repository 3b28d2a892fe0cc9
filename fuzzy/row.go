package fuzzy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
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
