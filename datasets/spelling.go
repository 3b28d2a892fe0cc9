package datasets

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// A column of numbers may turn out to hold categories or identifiers, in which 250.10 is not 250.1
// and NA is not an empty cell. So each cell that is no word has a format: one byte that gives back
// its text from its value.
type numberFormat = byte

// The formats with a point or an exponent add the number of decimal places, at most mostPlaces.
const (
	shortestFormat  numberFormat = 0 // as fuzzy.FormatNumber writes it, or an empty cell
	fixedFormat     numberFormat = 0
	exponentFormat  numberFormat = 32
	capitalEFormat  numberFormat = 64
	missingFormat   numberFormat = 96  // adds the index in missingMarks
	irregularFormat numberFormat = 255 // the text itself is kept

	mostPlaces = 31
	// exactDigits is how many digits any float64 holds.
	exactDigits = 15
)

// missingMarks are the texts that fuzzy.ParseNumber reads as a missing value.
var missingMarks = []string{"NA", "NaN", "nan", "NAN", "?"}

// cell identifies a value: equal cells were written alike, and are the same category.
type cell struct {
	word    string
	number  float64
	missing bool
	format  numberFormat
	literal string // the text of an irregularFormat
}

// String is the cell as it was written, but with a point for a decimal comma.
func (c cell) String() string {
	switch {
	case c.word != "" || c.missing && c.format == shortestFormat:
		return c.word
	case c.format == shortestFormat:
		return fuzzy.FormatNumber(c.number)
	case c.format == irregularFormat:
		return c.literal
	case c.format >= missingFormat:
		return missingMarks[c.format-missingFormat]
	}
	return strconv.FormatFloat(c.number, "feE"[c.format/(mostPlaces+1)], int(c.format&mostPlaces), 64)
}

// clone returns a cell that does not share the text of its file.
func (c cell) clone() cell {
	c.word, c.literal = strings.Clone(c.word), strings.Clone(c.literal)
	return c
}

// formatOf is the format of a text that parseNumber reads, and scanNumeral does not.
func formatOf(text string) numberFormat {
	if i := slices.Index(missingMarks, text); i >= 0 {
		return missingFormat + numberFormat(i)
	}
	if text == "" {
		return shortestFormat
	}
	return irregularFormat
}

func isBeyondExact(number float64) bool { return math.Abs(number) >= 1<<53 }

// hasLongIntegers reports numerals that may have the same float64 as their neighbours.
func (c *column) hasLongIntegers() bool {
	return len(c.literals) > 0 && slices.ContainsFunc(c.numbers, isBeyondExact)
}

// mergesAsNumbers reports long identifiers, of which a float64 would tell at most half apart.
func (s *survey) mergesAsNumbers() bool {
	numbers, spellings := map[float64]bool{}, 0
	for value := range s.counts {
		if isBeyondExact(value.number) {
			numbers[value.number] = true
			spellings++
		}
	}
	return 2*spellings > len(s.counts) && 2*len(numbers) <= spellings
}
