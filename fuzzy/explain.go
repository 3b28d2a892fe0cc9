package fuzzy

import (
	"fmt"
	"math"
	"strings"
)

// Explanation is the protocol of reasoning for one decision, in the user's units.
// The shares of Steps and Others sum to 1, and their contributions to Totals.
type Explanation struct {
	Inputs []Reading
	// Steps are the rules with the largest shares, the largest first; Others sums up the rest.
	Steps  []Step
	Others Part
	// Totals are the outputs or, for a classifier, the scores from which Prediction is made.
	Totals []float64
	// Prediction and Status are what Predict gives.
	Prediction []float64
	Status     Status

	schema Schema
}

// Reading is how the model took one input.
type Reading struct {
	Name, Value string
	// Grades, for a number, has its best grade in the sets of each label.
	Grades []LabelGrade
}

// LabelGrade is how well a value fits a label, from 0 to 1.
type LabelGrade struct {
	Label string
	Grade float64
}

// Part is the part that some rules take in a decision.
type Part struct {
	Rules int
	Share float64
	// Contribution is the sum of share times conclusion, for each output or class.
	Contribution []float64
}

func (p *Part) add(share float64, conclusion []float64) {
	if p.Contribution == nil {
		p.Contribution = make([]float64, len(conclusion))
	}
	p.Rules++
	p.Share += share
	for k, value := range conclusion {
		p.Contribution[k] += share * value
	}
}

// Step is the part that one rule takes in a decision.
type Step struct {
	Rule Rule
	Part
	Firing       float64
	Weakest      Condition
	WeakestGrade float64
	// Conclusion is the value of each of the rule's conclusions for this row.
	Conclusion []float64
}

// Explain gives the reasoning behind Predict for a row, spelling out at most limit rules.
func (m *Model) Explain(row []float64, limit int) (*Explanation, error) {
	schema := m.Schema()
	e := &Explanation{schema: schema, Prediction: make([]float64, schema.Width()), Totals: make([]float64, schema.Width())}
	var err error
	if e.Status, err = m.Predict(row, e.Prediction); err != nil {
		return nil, err
	}
	for i, input := range schema.Inputs {
		e.Inputs = append(e.Inputs, Reading{Name: input.Name, Value: input.spell(row[i])})
	}
	features := make([]float64, schema.Features())
	schema.EncodeInputs(row, features)
	m.system.Infer(features, e.Totals)
	for k, output := range featuresOf(schema.Outputs) {
		e.Totals[k] = output.decode(e.Totals[k])
	}
	m.system.reason(schema, features, limit, e)
	return e, nil
}

// spell writes a raw value for a reader.
func (c *Column) spell(value float64) string {
	switch {
	case math.IsNaN(value):
		return "missing, taken as " + c.spell(c.Fill)
	case !c.IsText():
		return FormatNumber(value)
	case c.isUnseen(value):
		return "none of the known categories"
	}
	return Printable(c.Categories[int(value)])
}

// String lays the protocol out for a terminal.
func (e *Explanation) String() string {
	var text strings.Builder
	text.WriteString("Inputs\n")
	for _, input := range e.Inputs {
		fmt.Fprintf(&text, "  %s = %s", Printable(input.Name), input.Value)
		separator := ": "
		for _, grade := range input.Grades {
			fmt.Fprintf(&text, "%s%s %.2f", separator, grade.Label, grade.Grade)
			separator = ", "
		}
		text.WriteString("\n")
	}
	for _, step := range e.Steps {
		fmt.Fprintf(&text, "\nRule %d: share %.2f%%, firing %.3g\n%s", step.Rule.Number, 100*step.Share, step.Firing, step.Rule.Lines("    "))
		fmt.Fprintf(&text, "  weakest condition: %s, grade %.3g\n", step.Weakest, step.WeakestGrade)
		fmt.Fprintf(&text, "  concludes %s\n  contributes %s\n", e.list(step.Conclusion), e.list(step.Contribution))
	}
	if e.Others.Rules > 0 {
		fmt.Fprintf(&text, "\nOther rules (%d): share %.2f%%, contributing %s\n", e.Others.Rules, 100*e.Others.Share, e.list(e.Others.Contribution))
	}
	if e.schema.Classifies() {
		fmt.Fprintf(&text, "\nScores: %s\nProbabilities: %s\n", e.list(e.Totals), e.list(e.Prediction))
		fmt.Fprintf(&text, "Result: %s = %s\n", Printable(e.schema.Outputs[0].Name), Printable(e.schema.Class(e.Prediction)))
	} else {
		fmt.Fprintf(&text, "\nResult: %s\n", e.list(e.Totals))
	}
	if e.Status == OutOfRange {
		text.WriteString("This row is out of range: it lies far from the training rows, so the result is an extrapolation.\n")
	}
	return text.String()
}

// list names one value for each output or class.
func (e *Explanation) list(values []float64) string {
	var items []string
	for k, output := range featuresOf(e.schema.Outputs) {
		name := output.Name
		if output.category != "" {
			name = output.category
		}
		items = append(items, Printable(name)+" = "+round(values[k], precision*output.Scale))
	}
	return strings.Join(items, ", ")
}
