package fuzzy

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Column describes one input or output as it was in the training rows.
//
// A raw value is a float64: the number itself, or for a text column the index of its category.
// NaN is a missing value.
type Column struct {
	Name string `json:"name"`

	// Categories are the values of a text input, or the classes of an output. Nil for numbers.
	Categories []string `json:"categories,omitempty"`

	// A number reaches the rules as (value - Mean) / Scale.
	Mean  float64 `json:"mean,omitempty"`
	Scale float64 `json:"scale,omitempty"`

	// Min and Max are the training range of a number, without the values that are indicated or
	// are outliers. Both are 0 if it is not known.
	Min float64 `json:"min,omitempty"`
	Max float64 `json:"max,omitempty"`

	// Fill is the raw value to use when nothing is known: a missing input takes it (the median
	// or the commonest category), and the baseline predicts it (the mean or the commonest class).
	Fill float64 `json:"fill,omitempty"`

	// Unfilled marks a text input in which a missing value is none of the categories.
	Unfilled bool `json:"unfilled,omitempty"`

	// Indicators are an input's further features, after its number or its categories.
	Indicators []Indicator `json:"indicators,omitempty"`

	// Clip, if it is not nil, limits a numeric input: a value outside counts as the nearer end.
	Clip *Interval `json:"clip,omitempty"`

	// Grade marks a number from 0 to 1 that is taken as it is, to the precision of a float32.
	// Any other value is an error, and so is a missing one.
	Grade bool `json:"grade,omitempty"`

	// Stated marks a number that a rule base describes, and no training rows: Min and Max are its
	// stated range, outside which any value is out of range, and Fill is the middle.
	Stated bool `json:"stated,omitempty"`
}

// GradeColumns describes columns of grades.
func GradeColumns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{Name: name, Scale: 1, Max: 1, Grade: true}
	}
	return columns
}

// CheckGrade says why a value is not a grade.
func CheckGrade(value float64) error {
	switch {
	case math.IsNaN(value):
		return errors.New("the grade is missing or NaN; give a number from 0 to 1")
	case notGrade(value):
		return fmt.Errorf("%g is not a grade; give a number from 0 to 1", value)
	}
	return nil
}

func notGrade(value float64) bool { return !(value >= 0 && value <= 1) }

// asTyped rounds to float32, and returns the shortest decimal that does so too: 0.3 stays 0.3.
func asTyped(grade float64) float64 {
	if grade == 0 {
		return 0
	}
	for places := 1e6; places <= 1e15 && grade <= 1; places *= 10 { // quicker than what follows
		if typed := math.RoundToEven(float64(float32(grade))*places) / places; float32(typed) == float32(grade) {
			return typed
		}
	}
	var digits [24]byte
	grade, _ = strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(float32(grade)), 'e', -1, 32)), 64)
	return grade
}

// Unseen is the raw value of a category that the training rows did not have.
const Unseen = -1

// farDeviations is how many standard deviations, or widths of a set, make a value far away.
const farDeviations = 3

// IsText reports whether the column holds categories rather than numbers.
func (c *Column) IsText() bool { return len(c.Categories) > 0 }

// Category returns the raw value of a text: its index in Categories, NaN for a missing value, or
// Unseen. Where no category is spelt like the text, numerals match by value, so "1.0" finds the
// category "1", and so do truth values: "True", "TRUE" and "1" are one.
func (c *Column) Category(text string) float64 {
	if i := slices.Index(c.Categories, text); i >= 0 {
		return float64(i)
	}
	number, ok := categoryValue(text)
	if !ok {
		return Unseen
	}
	if math.IsNaN(number) {
		return number
	}
	for i, category := range c.Categories {
		if other, ok := categoryValue(category); ok && other == number && !isLongInteger(category) {
			return float64(i)
		}
	}
	return Unseen
}

// isLongInteger reports an identifier that has the same float64 as its neighbours.
func isLongInteger(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return len(digits) > 16 && digits[0] != '0' && strings.Trim(digits, "0123456789") == ""
}

// categoryValue is ParseNumber, but also reads truth values, which each program spells its own way.
func categoryValue(text string) (float64, bool) {
	switch text {
	case "true", "True", "TRUE":
		return 1, true
	case "false", "False", "FALSE":
		return 0, true
	}
	return ParseNumber(text)
}

// ParseNumber reads a decimal number, or gives NaN for a missing value: nothing, NA, NaN or "?".
// It returns false for any other text. A number too large for a float64 is an infinity.
func ParseNumber(text string) (float64, bool) {
	switch text {
	case "", "NA", "NaN", "nan", "NAN", "?":
		return math.NaN(), true
	case "Inf", "inf", "+Inf", "Infinity":
		return math.Inf(1), true
	case "-Inf", "-inf", "-Infinity":
		return math.Inf(-1), true
	}
	for i := 0; i < len(text); i++ {
		if c := text[i]; c-'0' > 9 && c != '.' && c != '-' && c != '+' && (i == 0 || c != 'e' && c != 'E') {
			return 0, false
		}
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil || math.IsInf(number, 0)
}

// features is the number of values that the column becomes.
func (c *Column) features() int { return max(1, len(c.Categories)) + len(c.Indicators) }

// encode writes the column's features for a raw value.
func (c *Column) encode(value float64, features []float64) {
	for i, indicator := range c.Indicators {
		at := max(1, len(c.Categories)) + i
		features[at] = 0
		if indicator.Holds(value) {
			features[at] = 1
		}
	}
	if math.IsNaN(value) || c.Indicators != nil || c.Clip != nil { // most values are spared the call
		value = c.Taken(value)
	}
	if !c.IsText() {
		features[0] = (value - c.Mean) / c.Scale
		return
	}
	for i := range c.Categories {
		features[i] = 0
		if float64(i) == value {
			features[i] = 1
		}
	}
}

// excess is how far a number lies outside the training range, in standard deviations.
func (c *Column) excess(value float64) float64 {
	if c.Min < c.Max && (value < c.Min || value > c.Max) && !c.IsIndicated(value) {
		if c.Stated {
			return math.Inf(1)
		}
		return max(c.Min-value, value-c.Max) / c.Scale
	}
	return 0
}

// isUnseen reports a raw value of a text column that sets none of its features.
func (c *Column) isUnseen(value float64) bool {
	if math.IsNaN(value) {
		return c.Unfilled && len(c.Indicators) == 0
	}
	return c.IsText() && (value < 0 || value >= float64(len(c.Categories)) || value > math.Floor(value))
}

// Schema ties a system, which works on scaled features, to the user's columns and units.
// A classifier has one output, whose categories are the classes.
type Schema struct {
	Inputs  []Column `json:"inputs"`
	Outputs []Column `json:"outputs"`
}

// Features is the number of values that the rules see: one for a numeric input, one for each
// category of a text input, and one for each indicator.
func (s Schema) Features() int { return countFeatures(s.Inputs) }

// Width is the number of values in a prediction: one for each numeric output, or for each class.
func (s Schema) Width() int { return countFeatures(s.Outputs) }

// Classifies reports whether the output is a class.
func (s Schema) Classifies() bool { return len(s.Outputs) == 1 && s.Outputs[0].IsText() }

// Class names the most probable class of a classifier's prediction, or is "" if no rule fired.
func (s Schema) Class(prediction []float64) string {
	if math.IsNaN(prediction[0]) {
		return ""
	}
	return s.Outputs[0].Categories[largest(prediction)]
}

// FeatureNames names each feature: "weight" for a number, "origin=japan" for a category, and
// "weight=missing" for an indicator.
func (s Schema) FeatureNames() []string { return featureNames(s.Inputs) }

// PredictionNames names each value of a prediction: "power", or "species=setosa" for a class.
func (s Schema) PredictionNames() []string { return featureNames(s.Outputs) }

// EncodeInputs turns one raw value for each input into Features scaled values.
func (s Schema) EncodeInputs(row, features []float64) { encodeColumns(s.Inputs, row, features) }

// EncodeTargets turns one raw value for each output into Width scaled values, one-hot for a class.
func (s Schema) EncodeTargets(row, targets []float64) { encodeColumns(s.Outputs, row, targets) }

func countFeatures(columns []Column) int {
	count := 0
	for i := range columns {
		count += columns[i].features()
	}
	return count
}

func featureNames(columns []Column) []string {
	var names []string
	for _, column := range columns {
		if !column.IsText() {
			names = append(names, column.Name)
		}
		for _, category := range column.Categories {
			names = append(names, column.Name+"="+category)
		}
		for _, indicator := range column.Indicators {
			names = append(names, column.Name+"="+column.Label(indicator))
		}
	}
	return names
}

func encodeColumns(columns []Column, row, features []float64) {
	for i := range columns {
		columns[i].encode(row[i], features)
		features = features[columns[i].features():]
	}
}

// largest returns the index of the largest value, the first of equals.
func largest(values []float64) int {
	best := 0
	for i, value := range values {
		if value > values[best] {
			best = i
		}
	}
	return best
}
