package datasets

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/order"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

func isPresent(value float64) bool { return !math.IsNaN(value) }

// learnNumbers gives the scaling, range and median of a column that has some.
func (s *survey) learnNumbers() fuzzy.Column {
	learnt := fuzzy.Column{Name: s.name, Mean: s.min, Scale: 1, Min: s.min, Max: s.max, Fill: s.min}
	if s.min < s.max {
		span, n := s.max-s.min, float64(s.numerals)
		shift := s.sum / n
		learnt.Mean, learnt.Scale = s.roughMean+shift*span, span*math.Sqrt(s.squares/n-shift*shift)
		learnt.Fill = order.Median(s.sample)
	}
	return learnt
}

// learnCategories gives the categories of a column: numerals by value, then words in alphabetical
// order. If they cannot serve as categories, it says why instead.
func (s *survey) learnCategories() (learnt fuzzy.Column, unfit string) {
	values := s.values()
	switch n, present := len(values), s.words+s.numerals; {
	case n > mostCategories:
		return learnt, fmt.Sprintf("it has more than %d different values", mostCategories)
	case n == 0:
		return learnt, "it is empty"
	case n == 1:
		return learnt, "it is always " + fuzzy.Printable(values[0].String())
	case n >= 5 && 10*n >= 9*present || n > 50 && 2*n > present:
		return learnt, fmt.Sprintf("its values are nearly all different (%d in %d rows)", n, present)
	}
	learnt.Name = s.name
	commonest := 0
	for i, value := range values {
		learnt.Categories = append(learnt.Categories, value.String())
		if n := s.counts[value]; n > commonest {
			learnt.Fill, commonest = float64(i), n
		}
	}
	return learnt, ""
}

// learnText is learnCategories for an input. A mark such as NA is a category as it was written, and
// an empty cell has an indicator.
func (s *survey) learnText() (learnt fuzzy.Column, unfit string) {
	learnt, unfit = s.learnCategories()
	if len(s.counts) == 1 && len(s.blanks) > 0 { // such as "yes" or nothing
		learnt, unfit = fuzzy.Column{Name: s.name, Categories: []string{s.values()[0].String()}}, ""
	}
	learnt.Unfilled = true
	for _, blank := range slices.Sorted(maps.Keys(s.blanks)) {
		if blank == "" {
			learnt.Indicators = []fuzzy.Indicator{{When: fuzzy.WhenMissing}}
		} else if !slices.Contains(learnt.Categories, blank) {
			learnt.Categories = append(learnt.Categories, blank)
		}
	}
	return learnt, unfit
}

// learnInput describes an input, or says why it is left out.
func (t *Table) learnInput(s *survey, asText bool) (learnt fuzzy.Column, leftOut string, err error) {
	if asText || s.isCategorical() {
		learnt, leftOut = s.learnText()
		return learnt, leftOut, nil
	}
	learnt, present, err := t.learnScaling(s, "; or name the column in --ignore or --text")
	if err == nil && !present {
		leftOut = "it is empty"
	}
	return learnt, leftOut, err
}

// learnConstant describes a number that never varies. It tells something only by being missing.
func learnConstant(c fuzzy.Column) (learnt fuzzy.Column, leftOut string) {
	value := fuzzy.FormatNumber(c.Min)
	if c.Indicators == nil {
		return c, "it is always " + value
	}
	return fuzzy.Column{Name: c.Name, Categories: []string{value}, Unfilled: true, Indicators: c.Indicators}, ""
}

// requireOnlyNumbers finds the word or the infinity that a survey met, if it met any.
func (t *Table) requireOnlyNumbers(s *survey, advice string) error {
	if s.words > 0 || math.IsInf(s.min, -1) || math.IsInf(s.max, 1) {
		return t.checkNumbers(s.column, advice)
	}
	return nil
}

// learnScaling is learnNumbers for a column that has yet to be checked. It returns false if that is empty.
func (t *Table) learnScaling(s *survey, advice string) (fuzzy.Column, bool, error) {
	if err := t.requireOnlyNumbers(s, advice); err != nil || s.numerals == 0 {
		return fuzzy.Column{}, false, err
	}
	learnt := s.learnNumbers()
	if !(learnt.Scale > 0) {
		return learnt, true, fmt.Errorf("%s, column %q: values from %g to %g cannot be scaled; change their unit", t.name, s.name, learnt.Min, learnt.Max)
	}
	return learnt, true, nil
}

// learnOutputs describes the targets as classes or as numbers.
func (t *Table) learnOutputs(targets []*survey, text []*column, task Task) ([]fuzzy.Column, error) {
	asText := func(s *survey) bool { return slices.Contains(text, s.column) || s.isCategorical() }
	if task == Auto && (slices.ContainsFunc(targets, asText) || len(targets) == 1 && targets[0].isBinary()) {
		task = Classify
	}
	if task == Classify {
		if len(targets) > 1 {
			return nil, fmt.Errorf("--target: a classifier has one target, not %d; train a model for each", len(targets))
		}
		s := targets[0]
		if !asText(s) {
			if err := t.requireOnlyNumbers(s, "; or, if it is a class, name the column in --text"); err != nil {
				return nil, err
			}
			if s.isBinary() {
				s.mergeSpellings()
			}
		}
		learnt, unfit := s.learnCategories()
		if unfit != "" {
			return nil, fmt.Errorf("%s: the target %q cannot be a class: %s; choose the target with --target", t.name, s.name, unfit)
		}
		return []fuzzy.Column{learnt}, nil
	}
	outputs := make([]fuzzy.Column, len(targets))
	return outputs, parallel.Try(len(outputs), func(k int) (err error) {
		outputs[k], _, err = t.learnScaling(targets[k], "; or choose another --target")
		outputs[k].Fill = outputs[k].Mean
		return err
	})

}

func (d *Data) learnSchema(t *Table, r roles, spec Spec) error {
	if err := r.keepBlankWordsInText(t); err != nil {
		return err
	}
	rows, _, err := t.usableRows(r.targets, r.weight)
	if err != nil {
		return err
	}
	mayBeText := setOf(append(r.text, r.targets[0]))
	columns := slices.Concat(r.inputs, r.targets)
	surveys, err := t.survey(columns, rows, mayBeText)
	if err != nil {
		return err
	}
	inputs, reasons := make([]fuzzy.Column, len(r.inputs)), make([]string, len(r.inputs))
	err = parallel.Try(len(inputs), func(i int) (err error) {
		inputs[i], reasons[i], err = t.learnInput(surveys[i], slices.Contains(r.text, r.inputs[i]))
		return err
	})

	if err != nil {
		return err
	}
	if d.Schema.Outputs, err = t.learnOutputs(surveys[len(inputs):], r.text, spec.Task); err != nil {
		return err
	}
	numeric := make([]*survey, len(inputs))
	for i := range inputs {
		if reasons[i] == "" && !inputs[i].IsText() && !spec.PlainInputs {
			numeric[i] = surveys[i]
		}
	}
	if err := (trainingRows{t, rows, r.targets, d.Schema.Outputs}).treatInputs(inputs, numeric, spec.BoundedInputs); err != nil {
		return err
	}
	var leftOut, text []string
	for i, input := range inputs {
		if reasons[i] == "" && !input.IsText() && input.Min == input.Max {
			input, reasons[i] = learnConstant(input)
		}
		if reasons[i] != "" {
			leftOut = append(leftOut, d.leaveOut(r.inputs[i].name, reasons[i]))
			continue
		}
		if d.Schema.Inputs = append(d.Schema.Inputs, input); input.IsText() {
			text = append(text, fmt.Sprintf("%s (%d)", input.Name, len(input.Categories)))
		}
	}
	if len(d.Schema.Inputs) == 0 {
		return fmt.Errorf("%s has no input to learn from in its %s (%s)", t.name, english.Plural(rows.len(), "row", ""), leftOut[0])
	}
	if features := d.Schema.Features(); features > mostFeatures {
		return fmt.Errorf("%s: its categories make %d features, and the limit is %d; name some text columns in --ignore: %s", t.name, features, mostFeatures, list(text))
	}
	d.Notes = append(d.Notes, describeTask(d.Schema, rows.len()), listInputs(d.Schema))
	if s := surveys[len(inputs)]; spec.Task == Auto && len(r.targets) == 1 && !d.Schema.Classifies() && s.mayBeClasses() {
		const hint = "the target %q has only %d values, all whole; if they are classes, add --classify"
		d.Notes = append(d.Notes, fmt.Sprintf(hint, s.name, len(s.counts)))
	}
	if len(text) > 0 {
		d.Notes = append(d.Notes, "text inputs, with their numbers of categories: "+list(text))
	}
	d.Notes = append(d.Notes, fewOf(leftOut, "left out")...)
	d.Notes = append(d.Notes, fewOf(lookAlikes(slices.Concat(d.Schema.Outputs, d.Schema.Inputs)), "found such categories in")...)
	for k, output := range d.Schema.Outputs {
		if !output.IsText() {
			d.Notes = append(d.Notes, possibleCodes(surveys[len(inputs)+k])...)
		}
		if !output.IsText() && output.Min == output.Max {
			d.Notes = append(d.Notes, fmt.Sprintf("the target %q is always %s, so there is nothing to learn of it", output.Name, fuzzy.FormatNumber(output.Min)))
		}
	}
	return nil
}

// lookAlikes names, for each column that has them, two categories that may be one spelt two ways.
func lookAlikes(columns []fuzzy.Column) []string {
	var notes []string
	for _, c := range columns {
		first := map[string]string{}
		for _, category := range c.Categories {
			key := gist(category)
			if number, ok := fuzzy.ParseNumber(category); ok && isPresent(number) && len(category) <= exactDigits {
				key = fuzzy.FormatNumber(number)
			}
			if other, seen := first[key]; seen {
				notes = append(notes, fmt.Sprintf("%q has both %+q and %+q, which count as different categories; respell one if they are the same", c.Name, other, category))
				break
			}
			first[key] = category
		}
	}
	return notes
}

// mayBeClasses reports a few whole numbers that repeat, such as 1 and 2.
func (s *survey) mayBeClasses() bool {
	const mostClasses, leastRepeats = 10, 3
	values := s.values()
	return len(values) > 1 && len(values) <= min(mostClasses, s.numerals/leastRepeats) &&
		!slices.ContainsFunc(values, func(value cell) bool { return value.number != math.Trunc(value.number) })
}

// listInputs names them all, short of a wall of text, so that a leak can be seen.
func listInputs(schema fuzzy.Schema) string {
	const mostNamed = 100
	names := namesOf(schema.Inputs)
	text := "inputs: " + fuzzy.Printable(strings.Join(names[:min(len(names), mostNamed)], ", "))
	if len(names) > mostNamed {
		text += fmt.Sprintf(" and %d more", len(names)-mostNamed)
	}
	return text
}

func describeTask(schema fuzzy.Schema, rows int) string {
	from := fmt.Sprintf("from %s in %s", english.Plural(len(schema.Inputs), "input", ""), english.Plural(rows, "row", ""))
	targets := list(namesOf(schema.Outputs))
	if schema.Classifies() {
		classes := schema.Outputs[0].Categories
		return fmt.Sprintf("classification of %s into %d classes (%s) %s", targets, len(classes), list(classes), from)
	}
	return fmt.Sprintf("regression of %s %s", targets, from)
}
