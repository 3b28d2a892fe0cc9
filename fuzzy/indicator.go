package fuzzy

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

func (c *Column) checkIndicators() error {
	switch {
	case c.Unfilled && !c.IsText():
		return errors.New("only a text can be unfilled")
	case c.Clip != nil && (c.IsText() || c.Grade):
		return errors.New("a text or a grade cannot be clipped")
	case c.Clip != nil && !(finite(c.Clip.Min, c.Clip.Max) && c.Clip.Min < c.Clip.Max):
		return fmt.Errorf("it cannot be clipped to the range from %g to %g", c.Clip.Min, c.Clip.Max)
	}
	for i, indicator := range c.Indicators {
		known := slices.Contains([]Comparison{WhenMissing, WhenEqual, WhenUnder, WhenOver}, indicator.When)
		switch {
		case !known || !finite(indicator.Value) || slices.Contains(c.Indicators[:i], indicator):
			return fmt.Errorf("the indicator %q %g is unknown or repeated", indicator.When, indicator.Value)
		case c.Grade || c.IsText() && (!c.Unfilled || indicator != Indicator{When: WhenMissing}):
			return fmt.Errorf("it cannot have the indicator %q", indicator.When)
		}
	}
	return nil
}

// Example is a raw value for which the indicator holds.
func (i Indicator) Example() float64 {
	switch i.When {
	case WhenEqual:
		return i.Value
	case WhenUnder:
		return math.Nextafter(i.Value, math.Inf(-1))
	case WhenOver:
		return math.Nextafter(i.Value, math.Inf(1))
	}
	return math.NaN()
}

// InputNotes has a sentence for each input that the rules do not always see as it is given.
func (s Schema) InputNotes() (notes []string) {
	for _, c := range s.Inputs {
		name := Printable(c.Name)
		if len(c.Indicators) > 0 && !c.IsText() {
			const note = "When %s is %s, that is a condition of its own, and its number counts as %s."
			labels := enumerate(converted(c.Indicators, c.Label), " or ")
			notes = append(notes, fmt.Sprintf(note, name, labels, FormatNumber(c.Fill)))
		}
		if c.Clip != nil {
			notes = append(notes, fmt.Sprintf("Any %svalue of %s outside %s to %s counts as the nearer end.",
				when(len(c.Indicators) > 0, "other "), name, FormatNumber(c.Clip.Min), FormatNumber(c.Clip.Max)))
		}
	}
	return notes
}

func (s Schema) writeInputNotes(out io.Writer) {
	for i, note := range s.InputNotes() {
		fmt.Fprintf(out, "%s%s\n", when(i == 0, "\n"), note)
	}
}

// spell writes a raw value for a reader, with what it counts as.
func (c *Column) spell(value float64) string {
	given, taken := "missing", c.Taken(value)
	if !math.IsNaN(value) {
		given = c.spellPlain(value)
	}
	held := slices.IndexFunc(c.Indicators, func(i Indicator) bool { return i.Holds(value) })
	switch {
	case held >= 0 && c.IsText():
		return given
	case held >= 0:
		return fmt.Sprintf("%s, so the condition %q holds and the number counts as %s",
			given, c.Label(c.Indicators[held]), c.spellPlain(taken))
	case taken != value:
		return given + ", taken as " + c.spellPlain(taken)
	}
	return given
}

func (c *Column) spellPlain(value float64) string {
	switch {
	case !c.IsText():
		return FormatNumber(value)
	case c.isUnseen(value):
		return "none of the known categories"
	}
	return Printable(c.Categories[int(value)])
}
