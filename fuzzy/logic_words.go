package fuzzy

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// logicWords puts the rules of a logic network into the user's words and units.
type logicWords struct {
	ruleList
	inputs      []feature
	conclusions []Conclusion // one for each neuron of the last layer
}

func (l *Logic) words(schema Schema) logicWords {
	w := logicWords{ruleList: l.list(), inputs: featuresOf(schema.Inputs)}
	for k, output := range featuresOf(schema.Outputs) {
		is := Printable(output.Name) + " is "
		if output.category != "" {
			w.conclusions = append(w.conclusions, Conclusion{Output: output.Name, Label: output.category, text: is + Printable(output.category)})
			continue
		}
		for i, label := range l.OutputLabels[k] {
			centre := output.decode(l.Centres[k][i])
			text := fmt.Sprintf("%s%s (%s)", is, Printable(label), round(centre, 10*precision*output.Scale))
			w.conclusions = append(w.conclusions, Conclusion{Output: output.Name, Label: label, Constant: centre, text: text})
		}
	}
	return w
}

// negatedSet is the complement of a set.
type negatedSet struct{ set Trapezoid }

func (n negatedSet) Grade(x float64) float64 { return 1 - n.set.Grade(x) }

// unscaled takes a set of the feature to the user's units.
func (f feature) unscaled(t Trapezoid) Trapezoid {
	at := func(corner float64) float64 { return f.Mean + f.Scale*corner }
	return Trapezoid{at(t.A), at(t.B), at(t.C), at(t.D)}
}

// is says that the feature has a label, or does not.
func (f feature) is(label Label, negated bool) Condition {
	c := Condition{Input: f.Name, Label: label.Name, Set: f.unscaled(label.Set), Indicator: f.indicator}
	subject := f.symbol()
	if label.Name == "" {
		subject, c.Label = Printable(f.Name), f.category
	}
	if negated {
		c.Set, c.Label = negatedSet{f.unscaled(label.Set)}, strings.TrimSpace("not "+c.Label)
	}
	switch {
	case label.Name != "" || f.category != "":
		c.text = subject + " is " + Printable(c.Label)
	case negated:
		c.text = "NOT " + subject
	default:
		c.text = subject
	}
	return c
}

// condition describes a signal: a neuron of the layer at the depth or, at -1, a label's grade.
func (w logicWords) condition(depth, index int) Condition {
	if depth < 0 {
		d, label, negated := w.network.literal(index)
		c := w.inputs[d].is(w.network.Labels[d][label], negated)
		c.signal = index
		return c
	}
	parts := w.parts(depth, index)
	if len(parts) == 1 {
		return parts[0]
	}
	c := joined(parts, !w.layers[depth].and).bracketed()
	c.signal = index
	for _, layer := range w.layers[:depth+1] {
		c.signal += layer.inputs
	}
	return c
}

// parts lists what a neuron joins, opening any brackets of its own operator.
func (w logicWords) parts(depth, neuron int) []Condition {
	members := slices.Clone(w.layers[depth].neurons[neuron].members)
	if depth == 0 { // in the order of the columns, not with the complements last
		featureOf := func(input int) int { d, _, _ := w.network.literal(input); return d }
		slices.SortStableFunc(members, func(a, b int) int { return featureOf(a) - featureOf(b) })
	}
	var parts []Condition
	for _, member := range members {
		if part := w.condition(depth-1, member); part.Parts != nil && part.Or != w.layers[depth].and {
			parts = append(parts, part.Parts...)
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

func (w logicWords) all() []Rule {
	var rules []Rule
	add := func(conditions []Condition, conclusion int, confidence float64) {
		rules = append(rules, Rule{Number: len(rules) + 1, Conditions: conditions, Conclusions: []Conclusion{w.conclusions[conclusion]}, Confidence: confidence})
	}
	for _, rule := range w.rules {
		add(w.parts(len(w.layers)-1, rule.premise), rule.conclusion, rule.confidence)
	}
	for k, confidence := range w.otherwise {
		if confidence > 0 {
			add(nil, k, confidence)
			rules[len(rules)-1].Otherwise = true
		}
	}
	return rules
}

func (l *Logic) listed() (System, *ListScores) { return l.Rounded(), l.Scores }

func (l *Logic) writeRules(out io.Writer, schema Schema) {
	w := l.words(schema)
	rules := w.all()
	if len(rules) == 0 {
		fmt.Fprintln(out, "No weights are strong enough to make a rule.")
		return
	}
	used := map[[2]int]bool{}
	for _, rule := range rules {
		fmt.Fprintf(out, "%*d. %s\n", len(fmt.Sprint(len(rules))), rule.Number, rule)
		w.markLabels(rule.Conditions, used)
	}
	heading := "\nGrades of the labels, in straight lines between these points\n"
	for d, input := range w.inputs {
		for i, label := range l.Labels[d] {
			set := input.unscaled(label.Set)
			if plain := label.Name == "" && set.Grade(0) < precision && set.Grade(1) > 1-precision; used[[2]int{d, i}] && !plain {
				fmt.Fprintf(out, "%s  %s: %s\n", heading, input.is(label, false), set.spell(10*precision*input.Scale))
				heading = ""
			}
		}
	}
	fmt.Fprintf(out, "\n%s\n", normsInWords[l.Norms])
}

var normsInWords = []string{
	MinMax:      "AND is the minimum, and OR the maximum.",
	MaxProduct:  "AND is the product, and OR the maximum.",
	Product:     "AND is the product, and OR is a + b - ab.",
	Lukasiewicz: "AND is max(0, a + b - 1), and OR is min(1, a + b).",
}

// markLabels notes the feature and label of every simple condition.
func (w logicWords) markLabels(conditions []Condition, used map[[2]int]bool) {
	for _, c := range conditions {
		if w.markLabels(c.Parts, used); c.Parts == nil {
			d, label, _ := w.network.literal(c.signal)
			used[[2]int{d, label}] = true
		}
	}
}

// spell gives the corners of a set with their grades.
func (t Trapezoid) spell(resolution float64) string {
	for _, edge := range []float64{t.B - t.A, t.D - t.C} {
		if edge > 0 { // a steep edge needs more digits
			resolution = min(resolution, edge/100)
		}
	}
	a, b, c, d := round(t.A, resolution), round(t.B, resolution), round(t.C, resolution), round(t.D, resolution)
	switch left, right := math.IsInf(t.A, 0), math.IsInf(t.D, 0); {
	case left && right:
		return "always 1"
	case left:
		return fmt.Sprintf("1 up to %s, 0 above %s", c, d)
	case right:
		return fmt.Sprintf("0 below %s, 1 from %s", a, b)
	case b == c:
		return fmt.Sprintf("0 below %s, 1 at %s, 0 above %s", a, b, d)
	}
	return fmt.Sprintf("0 below %s, 1 from %s to %s, 0 above %s", a, b, c, d)
}

// highest is the largest of the last layer's grades for an output.
func (w logicWords) highest(grades []float64, output string) (top float64) {
	for h, conclusion := range w.conclusions {
		if conclusion.Output == output {
			top = max(top, grades[h])
		}
	}
	return top
}

// firedList is the printed rules, with the network that computes the grades of their conditions.
type firedList struct {
	logicWords
	all    []Rule
	runner *logicRunner
	grades []float64
}

func (l *Logic) firedList(schema Schema) *firedList {
	w := l.words(schema)
	runner := w.rounded().runner()
	return &firedList{w, w.all(), runner, *runner.signals.New().(*[]float64)}
}

// fire tells of each rule how far it fires, and the grade that it gives its conclusion.
func (f *firedList) fire(features []float64, fired func(rule int, firing, support float64)) {
	last, norms := f.runner.forward(features, f.grades), f.runner.Norms
	for r, rule := range f.all {
		firing := 1.0
		for _, condition := range rule.Conditions {
			firing = norms.And(firing, f.grades[condition.signal])
		}
		if rule.Otherwise {
			firing -= f.highest(last, rule.Conclusions[0].Output)
			fired(r, firing, firing*rule.Confidence)
		} else {
			fired(r, firing, norms.And(firing, rule.Confidence))
		}
	}
}

// named lists the labels of a column that have names.
func (l *Logic) named(schema Schema, column int) []Label {
	if column >= len(schema.Inputs) || schema.Inputs[column].IsText() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.Labels[schema.firstFeature(column)]), func(label Label) bool { return label.Name == "" })
}

func (l *Logic) survey(m *Model) Survey {
	schema, list := m.Schema(), l.firedList(m.Schema())
	survey := Survey{Rules: len(list.all), rule: func(r int) Rule { return list.all[r] }}
	for _, synapses := range m.predictor.system.(*logicRunner).synapses {
		survey.Cost += 10 * len(synapses)
	}
	survey.Cost += 4 * l.GradeCount()
	survey.fire = func(features []float64, fired func(int, float64)) (strongest float64) {
		list.fire(features, func(r int, firing, support float64) {
			if fired(r, support); !list.all[r].Otherwise {
				strongest = max(strongest, firing)
			}
		})
		return strongest
	}
	survey.sets = func(column int) []LabelledSet {
		return converted(l.named(schema, column), func(label Label) LabelledSet {
			return LabelledSet{label.Name, feature{Column: schema.Inputs[column]}.unscaled(label.Set)}
		})
	}
	return survey
}

// reason fires the printed rules. The result is the network's, so it also says what they conclude.
func (l *Logic) reason(m *Model, features []float64, limit int, into *Explanation) {
	schema, list := m.Schema(), l.firedList(m.Schema())
	for i := range schema.Inputs {
		x := features[schema.firstFeature(i)]
		into.Inputs[i].Grades = converted(l.named(schema, i), func(label Label) LabelGrade { return LabelGrade{label.Name, label.Set.Grade(x)} })
	}
	firings, supports := make([]float64, len(list.all)), make([]float64, len(list.all))
	list.fire(features, func(r int, firing, support float64) { firings[r], supports[r] = firing, support })
	limit = min(limit, nonzero(supports))
	for _, r := range sortedIndices(len(supports), func(r int) float64 { return -supports[r] }) {
		into.addRule(limit, Part{Rules: 1, Support: supports[r]}, func() Step {
			step := Step{Rule: list.all[r], Firing: firings[r], WeakestGrade: 1}
			for i, condition := range step.Rule.Conditions {
				if grade := list.grades[condition.signal]; i == 0 || grade < step.WeakestGrade {
					step.Weakest, step.WeakestGrade = condition, grade
				}
			}
			return step
		})
	}
	alone := make([]float64, schema.Width())
	newPredictor(schema, list.runner.Logic).infer(features, alone)
	into.Notes = append(into.Notes, "The result is the network's; the rules alone give "+into.outcome(alone)+".")
}
