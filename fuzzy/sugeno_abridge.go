package fuzzy

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// The limits of a short rule. A condition or a slope is slight below that share of the strongest.
const (
	mostConditions = 4
	mostTrends     = 3
	slight         = 0.15
)

// sugenoAbridger writes Sugeno rules for a reader, not for computing.
type sugenoAbridger struct {
	sugenoWords
	schema Schema
	crowds []crowd // one for each feature
}

// crowd sums up the sets that the rules have on a feature, by quantiles, which one odd set leaves alone.
type crowd struct {
	centre, spread float64 // of their centres
	width          float64
}

func (s *Sugeno) abridger(schema Schema) abridger {
	a := sugenoAbridger{sugenoWords: s.words(schema), schema: schema}
	for d, sets := range s.Sets {
		const enough = 1000
		var centres, widths []float64
		for i := 0; i < len(sets); i += len(sets)/enough + 1 {
			centres, widths = append(centres, a.inputs[d].within(sets[i].Centre)), append(widths, sets[i].Width)
		}
		slices.Sort(centres)
		slices.Sort(widths)
		a.crowds = append(a.crowds, crowd{quantile(centres, 0.5), (quantile(centres, 0.8) - quantile(centres, 0.2)) / 2, quantile(widths, 0.5)})
	}
	return a
}

func quantile(sorted []float64, share float64) float64 {
	whole, part := math.Modf(share * float64(len(sorted)-1))
	return (1-part)*sorted[int(whole)] + part*sorted[min(int(whole)+1, len(sorted)-1)]
}

// force is how much a rule's set on a feature sets the rule apart: by lying away from the others'
// sets, or by being narrower than they are. A wide set has little force, wherever it lies.
func (a sugenoAbridger) force(r, d int) float64 {
	set, crowd := a.Sets[d][r], a.crowds[d]
	away := set.distance(crowd.centre) - set.distance(a.inputs[d].within(set.Centre))
	own, usual := crowd.spread/set.Width, crowd.spread/crowd.width
	return away + max(own*own-usual*usual, 0)
}

func (a sugenoAbridger) abridge(exact Rule, features []float64) Rule {
	r, centre := exact.Number-1, make([]float64, len(a.Sets))
	for d, i := range a.setsOf(r) {
		centre[d] = a.inputs[d].within(a.Sets[d][i].Centre)
	}
	a.settleIndicators(centre, centre)
	short := Rule{Number: exact.Number}
	if a.Grid { // only all of its conditions tell a rule from its neighbours
		for _, c := range exact.Conditions {
			c.text = Printable(c.Input) + " is " + Printable(c.Label)
			short.Conditions = append(short.Conditions, c)
		}
	} else {
		short.Conditions = a.leadingConditions(exact, centre)
	}
	if features == nil {
		features = centre
	}
	features = slices.Clone(features)
	a.settleIndicators(features, centre)
	lines, exceptions := a.linesFor(r, features), a.exceptions(r, features)
	if a.schema.Classifies() {
		short.Conclusions = []Conclusion{a.favouredClass(lines, features, exceptions)}
		return short
	}
	for k, c := range exact.Conclusions {
		if output, conclusion := a.outputs[k], lines[k]; a.Order > 0 {
			value := conclude(conclusion, features)
			c.text = Printable(output.Name) + " is " + output.approximately(value)
			c.text += a.trend(conclusion, features, ", rising with ", ", falling with ")
			c.text += a.otherValues(exceptions, k, value)
		}
		short.Conclusions = append(short.Conclusions, c)
	}
	return short
}

// blends says whether short rules give the whole system's answer. Overlapping rules can have
// equations that cancel, so one alone may mislead; but blending each with all takes rules² work.
func (a sugenoAbridger) blends() bool {
	const mostWork = 5e7
	return a.Order > 0 && float64(a.Rules())*float64(len(a.Conclusions)) <= mostWork
}

// linesFor returns what a short rule says of each output near the features.
func (a sugenoAbridger) linesFor(r int, features []float64) (lines [][]float64) {
	if a.blends() {
		return a.tangents(features)
	}
	for k := range a.Outputs {
		lines = append(lines, a.conclusion(r, k))
	}
	return lines
}

// roughly writes a scaled value in the user's units, to about a fiftieth of the scale.
func (f feature) roughly(scaled float64) string { return round(f.decode(scaled), f.Scale/20) }

// approximately is "about 12". An equation can leave the training range at a centre near which no
// rows lie, and its value there would mislead.
func (f feature) approximately(scaled float64) string {
	switch end := f.within(scaled); {
	case scaled < end:
		return "under " + f.roughly(end)
	case scaled > end:
		return "over " + f.roughly(end)
	}
	return "about " + f.roughly(scaled)
}

// leadingConditions has a condition for each input, by falling force. The weak ones are in one group.
func (a sugenoAbridger) leadingConditions(exact Rule, centre []float64) []Condition {
	r, inputs := exact.Number-1, a.schema.Inputs
	forces, firsts := make([]float64, len(inputs)), make([]int, len(inputs)+1)
	for i := range inputs {
		firsts[i+1] = firsts[i] + inputs[i].features()
		for d := firsts[i]; d < firsts[i+1]; d++ {
			forces[i] += a.force(r, d)
		}
	}
	order, leading := sortedIndices(len(forces), func(i int) float64 { return -forces[i] }), 1
	for leading < min(len(order), mostConditions) && forces[order[leading]] > slight*forces[order[0]] {
		leading++
	}
	if len(order) <= max(mostConditions, leading+1) { // counting one would take as long as saying it
		leading = len(order)
	}
	conditions := make([]Condition, len(order))
	for place, i := range order {
		c, d := exact.Conditions[firsts[i]], firsts[i]
		if inputs[i].IsText() {
			c = a.categories(inputs[i], exact.Conditions[d:firsts[i+1]], r, d)
		} else if held := slices.Index(centre[d+1:firsts[i+1]], 1); held >= 0 {
			c = exact.Conditions[d+1+held]
			c.text = Printable(c.Input) + " is " + c.Label
		} else if place < leading {
			c.text = fmt.Sprintf("%s is %s (near %s)", Printable(c.Input), c.Label, a.inputs[d].roughly(centre[d]))
		}
		conditions[place] = c
	}
	if weak := conditions[leading:]; len(weak) > 0 {
		return append(slices.Clip(conditions[:leading]), Condition{Parts: weak, text: fmt.Sprintf("%d weaker conditions, left out", len(weak))})
	}
	return conditions
}

// categories makes one condition of those on a text input, whose features start at first.
func (a sugenoAbridger) categories(input Column, exact []Condition, r, first int) Condition {
	distances := make([]float64, len(exact)) // of a row in each category, less a constant
	for i := range distances {
		distances[i] = a.Sets[first+i][r].distance(1) - a.Sets[first+i][r].distance(0)
	}
	nearest, farthest := slices.Min(distances), slices.Max(distances)
	var favoured, others []string
	for _, i := range sortedIndices(len(distances), func(i int) float64 { return distances[i] }) {
		if name := Printable(a.inputs[first+i].category); distances[i] <= (nearest+farthest)/2 {
			favoured = append(favoured, name)
		} else {
			others = append(others, name)
		}
	}
	const mostNamed = 3
	c := Condition{Input: input.Name, Parts: exact}
	switch {
	case len(others) == 0:
		c.Label = "anything"
	case len(others) == 1 && len(favoured) > 1:
		c.Label = "not " + others[0]
	case len(favoured) > mostNamed+1:
		c.Label = fmt.Sprintf("%s or %d others", strings.Join(favoured[:mostNamed], ", "), len(favoured)-mostNamed)
	default:
		c.Label = enumerate(favoured, " or ")
	}
	c.text = Printable(input.Name) + " is " + c.Label
	return c
}

// favouredClass is the class whose line is highest at the features.
func (a sugenoAbridger) favouredClass(lines [][]float64, features []float64, exceptions []exception) Conclusion {
	scores := make([]float64, a.Outputs)
	for k := range scores {
		scores[k] = conclude(lines[k], features)
	}
	order := sortedIndices(len(scores), func(k int) float64 { return -scores[k] })
	a.confidences(scores)
	best, lead := a.outputs[order[0]], slices.Clone(lines[order[0]])
	for d, slope := range lines[order[min(1, len(order)-1)]] {
		lead[d] -= slope
	}
	text := Printable(best.Name) + " is " + a.classInWords(scores, order[0])
	text += a.trend(lead, features, ", more so with higher ", ", less so with higher ")
	return Conclusion{Output: best.Name, Label: best.category, text: text + a.otherClasses(exceptions, order[0])}
}

func (a sugenoAbridger) classInWords(confidences []float64, class int) string {
	return fmt.Sprintf("%s (%.0f%%)", Printable(a.outputs[class].category), math.Floor(100*confidences[class]))
}

// trend names the numeric inputs that move a scaled conclusion most, each after its direction's words.
func (a sugenoAbridger) trend(conclusion, features []float64, up, down string) (text string) {
	sizes := make([]float64, len(conclusion)-1)
	for d := range sizes {
		if a.inputs[d].category == "" {
			sizes[d] = math.Abs(conclusion[d])
		}
	}
	for number, indicator := range a.indicators() {
		if features[indicator] == 1 { // so the number cannot move
			sizes[number] = 0
		}
	}
	const negligible = 0.01 // deviations of the output for one of the input
	names := map[bool][]string{}
	order := sortedIndices(len(sizes), func(d int) float64 { return -sizes[d] })
	for _, d := range order[:min(len(order), mostTrends)] {
		if rises := conclusion[d] > 0; sizes[d] >= max(slight*sizes[order[0]], negligible) {
			names[rises] = append(names[rises], Printable(a.inputs[d].Name))
		}
	}
	if names[true] != nil {
		text = up + enumerate(names[true], " and ")
	}
	if names[false] != nil {
		text += down + enumerate(names[false], " and ")
	}
	return text
}

// reading names where a number lies, in place of its grades in the many sets of clustered rules.
func (a sugenoAbridger) reading(exact Reading, input int, value float64) Reading {
	column := a.schema.Inputs[input]
	if a.Grid || column.IsText() || column.IsIndicated(value) {
		return exact
	}
	scaled := make([]float64, column.features())
	column.encode(value, scaled)
	return Reading{Name: exact.Name, Value: exact.Value + " (" + feature{Column: column}.level(scaled[0]) + ")"}
}

// outline is as much of an exact rule as the text of its short form needs.
func (a sugenoAbridger) outline(r int) Rule {
	rule := Rule{Number: r + 1, Conditions: make([]Condition, len(a.Sets)), Conclusions: make([]Conclusion, a.Outputs)}
	for d, i := range a.setsOf(r) {
		rule.Conditions[d] = Condition{Input: a.inputs[d].Name, Label: a.label(d, i)}
	}
	for k := 0; a.Order == 0 && k < a.Outputs; k++ {
		rule.Conclusions[k] = a.outputs[k].conclusion(a.conclusion(r, k), nil)
	}
	return rule
}

func (a sugenoAbridger) writeRules(out io.Writer) {
	rules := a.Rules()
	for r := range rules {
		if rule := a.abridge(a.outline(r), nil); a.Grid {
			fmt.Fprintf(out, "%*d. %s\n", len(fmt.Sprint(rules)), rule.Number, rule)
		} else {
			fmt.Fprintf(out, "Rule %d\n%s\n", rule.Number, rule.Lines("  "))
		}
	}
	if a.Grid {
		fmt.Fprintln(out, "\nThe sets, as centre ± width")
		for d, sets := range a.Sets {
			for i := range sets {
				fmt.Fprintf(out, "  %s\n", a.condition(d, i))
			}
		}
		fmt.Fprintln(out)
	} else {
		fmt.Fprintln(out, "Each rule leads with the conditions that most set it apart from the others. The sets' widths are left out.")
	}
	if a.blends() {
		fmt.Fprintln(out, "A conclusion is the model's answer at the rule's centre, with the inputs that move it most there.")
	} else if a.Order > 0 {
		fmt.Fprintln(out, "A conclusion is the value of the rule's equation at its centre, with the inputs that move it most.")
	}
}
