package fuzzy

import "fmt"

var statusKeys = []string{
	InRange: "in_range", OutOfRange: "out_of_range", Defaulted: "defaulted", NoRuleFired: "no_rule_fired",
}

// String is "in_range", "out_of_range", "defaulted" or "no_rule_fired".
func (s Status) String() string { return statusKeys[s] }

// Extrapolation is one reason why a row is OutOfRange.
type Extrapolation struct {
	// Column is the input or the output that has the Value. It is nil for a row that is only far from every rule.
	Column    *Column
	Value     float64
	Predicted bool
}

// Extrapolations lists the reasons why a row and its prediction had the status OutOfRange.
func (s Schema) Extrapolations(row, prediction []float64) []Extrapolation {
	var reasons []Extrapolation
	for i, value := range row {
		if input := &s.Inputs[i]; input.excess(value) > farDeviations || input.isUnseen(value) {
			reasons = append(reasons, Extrapolation{Column: input, Value: value})
		}
	}
	for k := range s.Outputs {
		if output := &s.Outputs[k]; output.isFarPrediction(prediction[k]) {
			reasons = append(reasons, Extrapolation{Column: output, Value: prediction[k], Predicted: true})
		}
	}
	if reasons == nil {
		return []Extrapolation{{}}
	}
	return reasons
}

// String gives the reason in words.
func (e Extrapolation) String() string {
	c := e.Column
	if c == nil {
		return "the inputs, taken together, are far from every rule"
	}
	span := fmt.Sprintf("(%s to %s)", FormatNumber(c.Min), FormatNumber(c.Max))
	switch {
	case c.IsText():
		return fmt.Sprintf("%q is none of the known categories", c.Name)
	case c.Stated:
		return fmt.Sprintf("%q is %s, outside its stated range %s", c.Name, FormatNumber(e.Value), span)
	case e.Predicted:
		value := round(e.Value, (c.Max-c.Min)/1000)
		return fmt.Sprintf("%q is predicted as %s, far outside its training range %s", c.Name, value, span)
	}
	return fmt.Sprintf("%q is %s, far outside its training range %s", c.Name, FormatNumber(e.Value), span)
}
