package fuzzy

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// Words writes a clause as "variable is hedges term", with the names as they are.
func (b *RuleBase) Words(c Clause) string {
	v := b.Variable(c.Variable)
	if c.Term == AnyTerm {
		return v.Name + " is " + c.Hedges.before("any")
	}
	return v.Name + " is " + c.Hedges.before(v.Terms[c.Term].Name)
}

func (h Hedges) before(term string) string {
	if h == "" {
		return term
	}
	return string(h) + " " + term
}

// baseWords puts a rule base into words.
type baseWords struct {
	*RuleBase
	columns []feature  // one for each variable
	labels  [][]string // of each variable's terms, told apart where they share a name
	firsts  []int      // the number of rules before each block, and then of all
}

func (b *RuleBase) words(schema Schema) baseWords {
	w := baseWords{RuleBase: b, columns: featuresOf(slices.Concat(schema.Inputs, schema.Outputs)), firsts: []int{0}}
	for i := range b.Blocks {
		w.firsts = append(w.firsts, w.firsts[i]+b.Blocks[i].Len())
	}
	for i := range w.columns {
		terms, uses := b.Variable(i).Terms, map[string]int{}
		for _, term := range terms {
			uses[term.Name]++
		}
		labels := make([]string, len(terms))
		for t, term := range terms {
			if labels[t] = term.Name; uses[term.Name] > 1 || term.Name == "" {
				labels[t] = fmt.Sprintf("%s#%d", term.Name, t+1)
			}
		}
		w.labels = append(w.labels, labels)
	}
	return w
}

// hedgedTerm is the fuzzy set of a condition.
type hedgedTerm struct {
	term   *Term
	hedges Hedges
}

// Grade is the membership of x.
func (h hedgedTerm) Grade(x float64) float64 { return h.hedges.Func()(h.term.Grade(x)) }

var anything = Term{Shape: ShapeConstant, Parameters: []float64{1}}

func (w baseWords) condition(c Clause) Condition {
	label, term := "any", &anything
	if c.Term != AnyTerm {
		label, term = w.labels[c.Variable][c.Term], &w.Variable(c.Variable).Terms[c.Term]
	}
	column := w.columns[c.Variable]
	return Condition{
		Input: column.Name, Label: c.Hedges.before(label), Set: hedgedTerm{term, c.Hedges},
		text: column.symbol() + " is " + c.Hedges.before(Printable(label)),
	}
}

// conditions lists the parts of a premise, with each group in brackets.
func (w baseWords) conditions(premise Premise) []Condition {
	var parts []Condition
	for _, clause := range premise.Clauses {
		parts = append(parts, w.condition(clause))
	}
	for _, group := range premise.Groups {
		parts = append(parts, joined(w.conditions(group), group.Or).bracketed())
	}
	return parts
}

func (w baseWords) conclusion(c Clause) Conclusion {
	condition, term := w.condition(c), &w.Variable(c.Variable).Terms[c.Term]
	conclusion := Conclusion{Output: condition.Input, Label: condition.Label, text: condition.text}
	if method := w.Outputs[c.Variable-len(w.Inputs)].Defuzzifier; method == ByAverage || method == BySum {
		last := len(term.Parameters) - 1
		if conclusion.Constant = term.Parameters[last]; last > 0 {
			conclusion.Slopes = slices.Clone(term.Parameters[:last])
		}
		conclusion.text += " (" + w.equation(term.Parameters, w.columns[c.Variable]) + ")"
	}
	return conclusion
}

// equation writes the slopes, if any, and the constant of a Sugeno term.
func (w baseWords) equation(parameters []float64, output feature) string {
	last := len(parameters) - 1
	text := digitsOf(parameters[last], output.Scale)
	for d, slope := range parameters[:last] {
		input, sign := w.columns[d], "+"
		if slope < 0 {
			sign = "-"
		}
		if slope != 0 {
			reach := max(math.Abs(input.Min), math.Abs(input.Max), input.Scale)
			text += fmt.Sprintf(" %s %s*%s", sign, digitsOf(math.Abs(slope), output.Scale/reach), input.symbol())
		}
	}
	return text
}

// rule describes a rule, counting through the blocks from 0.
func (w baseWords) rule(index int) Rule {
	block := slices.IndexFunc(w.firsts, func(first int) bool { return first > index }) - 1
	written := w.Blocks[block].Rule(index - w.firsts[block])
	rule := Rule{Number: index + 1, Weight: written.Weight, weighted: written.Weight != 1}
	if rule.Conditions = w.conditions(written.If); written.If.Or {
		rule.Conditions = []Condition{joined(rule.Conditions, true)}
	}
	for _, clause := range written.Then {
		rule.Conclusions = append(rule.Conclusions, w.conclusion(clause))
	}
	return rule
}

func (w baseWords) writeNumbered(out io.Writer, from, to int) {
	for r := from; r < to; r++ {
		fmt.Fprintf(out, "  %d. %s\n", r+1, w.rule(r))
	}
}

func (b *RuleBase) writeRules(out io.Writer, schema Schema) {
	words := b.words(schema)
	for i := range b.Blocks {
		block := &b.Blocks[i]
		fmt.Fprintf(out, "%s (%s)\n", strings.TrimSpace("Rules "+Printable(block.Name)), block.settings())
		words.writeNumbered(out, words.firsts[i], words.firsts[i+1])
		fmt.Fprintln(out)
	}
	for i, column := range words.columns {
		v, role := b.Variable(i), "Input"
		settings := []string{digitsOf(v.Min, column.Scale) + " to " + digitsOf(v.Max, column.Scale), when(v.Clamp, "clamped"), when(v.Disabled, "disabled")}
		if i >= len(b.Inputs) {
			role, settings = "Output", append(settings, b.Outputs[i-len(b.Inputs)].settings()...)
		}
		fmt.Fprintf(out, "%s %s (%s)\n", role, column.symbol(), joinSettings(settings...))
		for t, term := range v.Terms {
			if role == "Input" || term.Shape != ShapeLinear { // those stand in the rules
				fmt.Fprintf(out, "  %s: %s\n", Printable(words.labels[i][t]), term.words(column.Scale))
			}
		}
	}
}

func joinSettings(settings ...string) string {
	return strings.Join(slices.DeleteFunc(settings, func(s string) bool { return s == "" }), ", ")
}

func (b *RuleBlock) settings() string {
	return cmp.Or(joinSettings(
		when(b.And != "", "AND is "+string(b.And)), when(b.Or != "", "OR is "+string(b.Or)),
		when(b.Implication != "", "implication is "+string(b.Implication)),
		when(b.Activation.Method != "", "activation is "+b.Activation.String()), when(b.Disabled, "disabled"),
	), "no operators")
}

// String is the method with the numbers that it uses, such as "highest 2".
func (a Activation) String() string {
	switch a.Method {
	case "", "proportional":
		return a.Method
	case "first", "last":
		return fmt.Sprintf("%s %d %s", a.Method, a.Rules, FormatNumber(a.Threshold))
	case "highest", "lowest":
		return fmt.Sprintf("%s %d", a.Method, a.Rules)
	}
	return a.Method + " " + FormatNumber(a.Threshold)
}

func (v *OutputVariable) settings() []string {
	return []string{
		when(v.Defuzzifier.Samples() || v.Defuzzifier == ByWidths || v.Fuzzylite7,
			"aggregated by "+string(cmp.Or(v.Aggregation, OrSum))),
		string(v.Defuzzifier) + when(v.Defuzzifier.Samples(), fmt.Sprintf(" at %d points", v.Resolution)),
		when(v.HoldPrevious, "holds its previous value"), when(v.HasDefault, "default "+FormatNumber(v.Default)),
	}
}

func (t *Term) words(scale float64) string {
	text := string(t.Shape)
	for _, parameter := range t.Parameters {
		text += " " + digitsOf(parameter, scale)
	}
	return text + when(t.Height != 0, ", height "+FormatNumber(t.Height))
}
