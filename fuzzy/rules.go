package fuzzy

import (
	"fmt"
	"iter"
	"math"
	"strings"
)

// Rule is one if-then rule in the user's units.
type Rule struct {
	Number      int // from 1
	Conditions  []Condition
	Conclusions []Conclusion
	// Confidence limits the grade that the rule gives its conclusions. It is 0 if the kind has none.
	Confidence float64
	// Otherwise marks a rule without conditions that fires as far as no other does.
	Otherwise bool
	// Weight multiplies the rule's strength. It is 0 if the kind has none.
	Weight float64

	weighted bool // the weight is worth printing
}

// Grader is a fuzzy set of any shape.
type Grader interface{ Grade(x float64) float64 }

// Condition is one "input is label" of a rule, or several in brackets.
type Condition struct {
	Input string
	// Label names the set by where it lies, such as "low"; for a text input, "japan" or "not japan".
	Label string
	// Set grades the raw number or, for a text input, 1 if it is the label's category and 0 if not.
	Set Grader
	// Indicator marks a condition such as "is missing", whose Set grades 1 if that is so and 0 if not.
	Indicator bool
	// Parts, in place of the fields above, are conditions in brackets, joined by OR or by AND.
	Parts []Condition
	Or    bool

	text   string
	signal int // where a logic network computes its grade
}

// joined is several conditions as one, without brackets.
func joined(parts []Condition, or bool) Condition {
	joint := " AND "
	if or {
		joint = " OR "
	}
	return Condition{Parts: parts, Or: or, text: strings.Join(converted(parts, Condition.String), joint)}
}

func (c Condition) bracketed() Condition {
	c.text = "(" + c.text + ")"
	return c
}

// Conclusion is what a rule says of one output, or of the score of one class.
type Conclusion struct {
	Output string
	// Label is the class or the fuzzy set that is concluded, or "" for an equation.
	Label    string
	Constant float64
	// Slopes is nil, or multiplies the raw value of each of Schema.FeatureNames.
	Slopes []float64

	text string
}

// Rules yields the rule base in the user's units.
func (m *Model) Rules() iter.Seq[Rule] {
	return func(yield func(Rule) bool) {
		survey := m.Survey()
		if survey.all != nil {
			survey.all(yield)
			return
		}
		for r := range survey.Rules {
			if !yield(survey.rule(r)) {
				return
			}
		}
	}
}

// String is the condition in words.
func (c Condition) String() string { return c.text }

// String is the conclusion in words, or as an equation with the digits needed to compute with it.
func (c Conclusion) String() string { return c.text }

// String is the rule in words, on one line.
func (r Rule) String() string { return r.join(" ") }

// Lines is the rule in words, with a line for each condition and conclusion after the indent.
func (r Rule) Lines(indent string) string { return indent + r.join("\n"+indent) + "\n" }

func (r Rule) join(separator string) string {
	var clauses []string
	keyword := "IF "
	for _, condition := range r.Conditions {
		clauses, keyword = append(clauses, keyword+condition.text), "AND "
	}
	switch {
	case r.Otherwise:
		keyword = "OTHERWISE "
	case len(r.Conditions) == 0:
		keyword = "ALWAYS "
	default:
		keyword = "THEN "
	}
	for _, conclusion := range r.Conclusions {
		clauses, keyword = append(clauses, keyword+conclusion.text), "AND "
	}
	if len(r.Conclusions) == 0 {
		clauses = append(clauses, keyword+"nothing")
	}
	if r.weighted {
		return strings.Join(clauses, separator) + " [weight " + digitsOf(r.Weight, 1) + "]"
	}
	if r.Confidence > 0 && r.Confidence < 1 {
		return strings.Join(clauses, separator) + " [confidence " + FormatNumber(r.Confidence) + "]"
	}
	return strings.Join(clauses, separator)
}

// feature is one value that the rules see: a number, one category of a text column, or an indicator.
type feature struct {
	Column           // for a category, with the scaling and range of its 0/1 value
	category  string // or the label of an indicator
	indicator bool
}

func featuresOf(columns []Column) []feature {
	var features []feature
	for _, column := range columns {
		if !column.IsText() {
			features = append(features, feature{Column: column})
		}
		binary := Column{Name: column.Name, Scale: 1, Max: 1}
		for _, category := range column.Categories {
			features = append(features, feature{Column: binary, category: category})
		}
		for _, indicator := range column.Indicators {
			features = append(features, feature{Column: binary, category: column.Label(indicator), indicator: true})
		}
	}
	return features
}

// symbol is how the feature is written in an equation.
func (f feature) symbol() string {
	if f.category == "" {
		return Printable(f.Name)
	}
	if f.indicator {
		return "[" + Printable(f.Name) + " is " + f.category + "]"
	}
	return "[" + Printable(f.Name) + "=" + Printable(f.category) + "]"
}

// precision is the error allowed in printed rules, in standard deviations of the column.
const precision = 1e-4

// condition describes a set that is in scaled units.
func (f feature) condition(label string, set Gaussian) Condition {
	set = Gaussian{f.decode(set.Centre), set.Width * f.Scale}
	resolution := 10 * precision * min(f.Scale, set.Width)
	text := fmt.Sprintf("%s is %s (%s ± %s)", Printable(f.Name), Printable(label), round(set.Centre, resolution), round(set.Width, resolution))
	return Condition{Input: f.Name, Label: label, Set: set, Indicator: f.indicator, text: text}
}

// conclusion describes slopes and a constant that are in scaled units.
func (f feature) conclusion(scaled []float64, inputs []feature) Conclusion {
	slopes := scaled[:len(scaled)-1]
	c := Conclusion{Output: f.Name, Constant: f.decode(scaled[len(slopes)])}
	subject := Printable(f.Name)
	if f.category != "" {
		c.Output, subject = f.Name+"="+f.category, "score of "+Printable(f.category)
	}
	var terms strings.Builder
	for d, slope := range slopes {
		input := inputs[d]
		slope *= f.Scale / input.Scale
		c.Slopes = append(c.Slopes, slope)
		c.Constant -= slope * input.Mean
		reach := max(math.Abs(input.Min), math.Abs(input.Max), math.Abs(input.Mean)+input.Scale)
		size, sign := round(math.Abs(slope), precision*f.Scale/reach), "+"
		if slope < 0 {
			sign = "-"
		}
		if size != "0" {
			fmt.Fprintf(&terms, " %s %s*%s", sign, size, input.symbol())
		}
	}
	c.text = subject + " = " + round(c.Constant, precision*f.Scale) + terms.String()
	return c
}
