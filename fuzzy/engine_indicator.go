package fuzzy

import (
	"math"
	"slices"
	"strconv"
)

// Indicator is a condition on an input that the rules see as a feature of its own: 1 if it holds,
// and 0 if not. While one holds, a number counts as its column's Fill, and a text as no category.
type Indicator struct {
	When  Comparison `json:"when"`
	Value float64    `json:"value,omitempty"`
}

// Comparison is the test that an Indicator makes.
type Comparison string

// A text input can have only WhenMissing.
const (
	WhenMissing Comparison = "missing"
	WhenEqual   Comparison = "equal"
	WhenUnder   Comparison = "under"
	WhenOver    Comparison = "over"
)

// Holds reports whether a raw value meets the condition.
func (i Indicator) Holds(value float64) bool {
	switch i.When {
	case WhenEqual:
		return value == i.Value
	case WhenUnder:
		return value < i.Value
	case WhenOver:
		return value > i.Value
	}
	return math.IsNaN(value)
}

// Label names one of the column's indicators as it would follow "is": "missing", "-9999" or "over 500".
func (c *Column) Label(indicator Indicator) string {
	number := strconv.FormatFloat(indicator.Value, 'f', -1, 64)
	if len(number) > 17 {
		number = strconv.FormatFloat(indicator.Value, 'g', -1, 64)
	}
	switch indicator.When {
	case WhenEqual:
		return number
	case WhenUnder, WhenOver:
		return string(indicator.When) + " " + number
	}
	label := "missing"
	for slices.Contains(c.Categories, label) {
		label = "(" + label + ")"
	}
	return label
}

// Interval is the numbers from Min to Max.
type Interval struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// IsIndicated reports whether one of the column's indicators holds for a raw value.
func (c *Column) IsIndicated(value float64) bool {
	for _, indicator := range c.Indicators {
		if indicator.Holds(value) {
			return true
		}
	}
	return false
}

// Taken is the raw value that a raw value counts as, after imputation and clipping.
func (c *Column) Taken(value float64) float64 {
	switch {
	case math.IsNaN(value) && c.Unfilled:
		return Unseen
	case math.IsNaN(value) || c.IsIndicated(value):
		return c.Fill
	case c.Clip != nil:
		return min(max(value, c.Clip.Min), c.Clip.Max)
	}
	return value
}
