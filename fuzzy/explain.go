package fuzzy

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
)

// Explanation is the protocol of reasoning for one decision, in the user's units.
// Where a kind averages its rules' conclusions, the shares of Steps and Others sum to 1, and their
// contributions to Totals. Where it joins them by OR, they have Support instead.
type Explanation struct {
	Inputs []Reading
	// Steps are the rules that count most, the first most of all; Others sums up the rest.
	Steps  []Step
	Others Part
	// Winners, for a relation, has the input that decides each output.
	Winners []Winner
	// Influences, for a membership network, has the inputs that do most to the highest grade.
	Influences []Influence
	// Answers, for a network that was trained on rules, has the set and the label of each output.
	Answers []ReasonedAnswer
	// Totals are the outputs or, for a classifier, the scores from which Prediction is made.
	Totals []float64
	// Prediction and Status are what Predict gives.
	Prediction []float64
	Status     Status
	// Notes are sentences that qualify the result.
	Notes []string

	schema         Schema
	extrapolations []Extrapolation
	// writeResult lays out what follows the rules. A kind may set its own.
	writeResult func(e *Explanation, text io.Writer)
}

// Reading is how the model took one input.
type Reading struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Grades, for a number, has its best grade in the sets of each label.
	Grades []LabelGrade `json:"grades,omitempty"`
}

// LabelGrade is how well a value fits a label, from 0 to 1.
type LabelGrade struct {
	Label string  `json:"label"`
	Grade float64 `json:"grade"`
}

func spellGrades(grades []LabelGrade) string {
	return strings.Join(converted(grades, func(g LabelGrade) string { return fmt.Sprintf("%s %.2f", Printable(g.Label), g.Grade) }), ", ")
}

// Part is the part that some rules take in a decision.
type Part struct {
	Rules int
	Share float64
	// Contribution is the sum of share times conclusion, for each output or class.
	Contribution []float64
	// Support, if there is no Contribution, is the highest grade that a rule gives its conclusion.
	Support float64
}

// include adds another part to this one.
func (p *Part) include(other Part) {
	p.Rules, p.Share, p.Support = p.Rules+other.Rules, p.Share+other.Share, max(p.Support, other.Support)
	if p.Contribution == nil && other.Contribution != nil {
		p.Contribution = make([]float64, len(other.Contribution))
	}
	for k, value := range other.Contribution {
		p.Contribution[k] += value
	}
}

// blended is the part of a rule in an average of conclusions.
func blended(share float64, conclusion []float64) Part {
	return Part{Rules: 1, Share: share, Contribution: converted(conclusion, func(value float64) float64 { return share * value })}
}

// Step is the part that one rule takes in a decision.
type Step struct {
	Rule Rule
	Part
	Firing float64
	// Weakest is the condition that decides the firing: for a rule whose conditions are joined by
	// OR, the strongest.
	Weakest      Condition
	WeakestGrade float64
	// Conclusion is the value of each of the rule's conclusions for this row: one for each output
	// or class, and NaN where the rule says nothing.
	Conclusion []float64

	strongest bool // the conditions are joined by OR
}

// Explain gives the reasoning behind Predict for a row, spelling out at most limit rules.
// That no rule fired is an outcome to explain, not an error.
func (m *Model) Explain(row []float64, limit int) (*Explanation, error) {
	schema := m.Schema()
	e := &Explanation{
		Prediction: make([]float64, schema.Width()), Totals: make([]float64, schema.Width()),
		schema: schema, writeResult: (*Explanation).writeOutcome,
	}
	var err error
	if e.Status, err = m.Predict(row, e.Prediction); err != nil && e.Status != NoRuleFired {
		return nil, err
	}
	if e.Status == OutOfRange {
		e.extrapolations = schema.Extrapolations(row, e.Prediction)
	}
	for i, input := range schema.Inputs {
		e.Inputs = append(e.Inputs, Reading{Name: input.Name, Value: input.spell(row[i])})
	}
	features := make([]float64, schema.Features())
	m.predictor.coding.EncodeInputs(row, features)
	m.predictor.system.Infer(features, e.Totals)
	for k, output := range featuresOf(m.predictor.coding.Outputs) {
		e.Totals[k] = output.decode(e.Totals[k])
	}
	m.system.reason(m, features, limit, e)
	for i, words := range m.words {
		if words != "" {
			e.Inputs[i].Value = Printable(words)
		}
	}
	return e, nil
}

// addRule spells out a rule that takes a part, or after limit of them counts it among the others.
func (e *Explanation) addRule(limit int, part Part, spellOut func() Step) {
	if len(e.Steps) >= limit {
		e.Others.include(part)
		return
	}
	step := spellOut()
	step.Part = part
	e.Steps = append(e.Steps, step)
}

// String lays the protocol out for a terminal.
func (e *Explanation) String() string {
	var text strings.Builder
	text.WriteString("Inputs\n")
	for _, input := range e.Inputs {
		fmt.Fprintf(&text, "  %s = %s%s\n", Printable(input.Name), input.Value, when(len(input.Grades) > 0, ": "+spellGrades(input.Grades)))
	}
	for _, step := range e.Steps {
		e.writeStep(&text, step)
	}
	if others := e.Others; others.Contribution != nil {
		fmt.Fprintf(&text, "\nOther rules (%d): share %.2f%%, contributing %s\n", others.Rules, 100*others.Share, e.list(others.Contribution))
	} else if others.Rules > 0 {
		fmt.Fprintf(&text, "\nOther rules (%d): support at most %.3g\n", others.Rules, others.Support)
	}
	e.writeResult(e, &text)
	status := statusNotes[e.Status]
	if e.Status == OutOfRange {
		status = "This row is out of range, so the result is an extrapolation: " +
			strings.Join(converted(e.extrapolations, Extrapolation.String), "; ") + "."
	} else if e.Status > OutOfRange && e.Answers != nil {
		status = "" // each answer gives its own reason
	}
	for _, note := range append([]string{status}, e.Notes...) {
		if note != "" {
			text.WriteString(note + "\n")
		}
	}
	return text.String()
}

var statusNotes = map[Status]string{
	Defaulted:   "No rule fired, so the result is the default.",
	NoRuleFired: "No rule fired, and there is no default.",
}

func (e *Explanation) writeStep(text *strings.Builder, step Step) {
	if step.Contribution == nil {
		fmt.Fprintf(text, "\nRule %d: support %.3g, firing %.3g\n    %s\n", step.Rule.Number, step.Support, step.Firing, step.Rule)
	} else {
		fmt.Fprintf(text, "\nRule %d: share %.2f%%, firing %.3g\n%s", step.Rule.Number, 100*step.Share, step.Firing, step.Rule.Lines("    "))
	}
	if step.strongest {
		fmt.Fprintf(text, "  strongest condition: %s, grade %.3g\n", step.Weakest, step.WeakestGrade)
	} else if len(step.Rule.Conditions) > 0 {
		fmt.Fprintf(text, "  weakest condition: %s, grade %.3g\n", step.Weakest, step.WeakestGrade)
	}
	if step.Contribution != nil {
		concluded := func(k int) bool { return !math.IsNaN(step.Conclusion[k]) }
		fmt.Fprintf(text, "  concludes %s\n  contributes %s\n", e.listWhere(step.Conclusion, concluded), e.listWhere(step.Contribution, concluded))
	}
}

func (e *Explanation) writeOutcome(text io.Writer) {
	if fmt.Fprintln(text); e.schema.Classifies() && e.Status != NoRuleFired {
		fmt.Fprintf(text, "Scores: %s\nProbabilities: %s\n", e.list(e.Totals), e.list(e.Prediction))
	}
	fmt.Fprintf(text, "Result: %s\n", e.outcome(e.Prediction))
}

// outcome names a prediction's class, or its outputs.
func (e *Explanation) outcome(prediction []float64) string {
	if e.schema.Classifies() {
		return Printable(e.schema.Outputs[0].Name) + " = " + Printable(cmp.Or(e.schema.Class(prediction), noValue))
	}
	return e.list(prediction)
}

const noValue = "(no value)"

// list names one value for each output or class.
func (e *Explanation) list(values []float64) string {
	return e.listWhere(values, func(int) bool { return true })
}

func (e *Explanation) listWhere(values []float64, wanted func(output int) bool) string {
	var items []string
	for k, output := range featuresOf(e.schema.Outputs) {
		if !wanted(k) {
			continue
		}
		name := output.Name
		if output.category != "" {
			name = output.category
		}
		value := noValue
		if !math.IsNaN(values[k]) {
			value = round(values[k], precision*output.Scale)
		}
		items = append(items, Printable(name)+" = "+value)
	}
	return strings.Join(items, ", ")
}
