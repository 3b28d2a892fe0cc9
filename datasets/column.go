package datasets

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// column holds cells that are each a number, a word or missing. Whether it is a numeric or a text
// column is decided later, by the training rows or by a model.
type column struct {
	name    string
	numbers []float64 // NaN for a word or a missing value
	codes   []int32   // nil if there are no words; otherwise 1 + the index in words, or 0
	words   []string
	codeOf  map[string]int32 // only while reading
	// spellings remembers how the first few numerals like "007" or "1.0" were written, in case
	// they turn out to be the names of categories.
	spellings map[float64]string
}

const (
	mostSpellings = 100
	// mostCategories is the most categories of a text input, and the most classes.
	mostCategories = 1000
)

// add appends a cell. It returns false if the cell is not UTF-8.
func (c *column) add(cell string) bool {
	number, ok := fuzzy.ParseNumber(cell)
	if !ok {
		c.codes = append(c.codes, make([]int32, len(c.numbers)-len(c.codes))...)
		c.codes, c.numbers = append(c.codes, c.code(cell)), append(c.numbers, math.NaN())
		return utf8.ValidString(cell)
	}
	c.numbers = append(c.numbers, number)
	if c.codes != nil {
		c.codes = append(c.codes, 0)
	}
	if len(c.spellings) < mostSpellings && !math.IsNaN(number) && (oddlySpelt(cell) || math.IsInf(number, 0)) {
		c.remember(number, cell)
	}
	return true
}

// oddlySpelt reports a numeral with a plus sign, or with zeros that its value does not need.
func oddlySpelt(numeral string) bool {
	return len(numeral) > 1 && (numeral[0] == '+' || numeral[0] == '0' && numeral[1] != '.' ||
		numeral[len(numeral)-1] == '0' && strings.Contains(numeral, "."))
}

func (c *column) remember(number float64, spelling string) {
	if c.spellings == nil {
		c.spellings = map[float64]string{}
	}
	if _, known := c.spellings[number]; !known {
		c.spellings[number] = strings.Clone(spelling)
	}
}

func (c *column) code(word string) int32 {
	code, known := c.codeOf[word]
	if !known {
		if c.codeOf == nil {
			c.codeOf = map[string]int32{}
		}
		word = strings.Clone(word)
		c.words = append(c.words, word)
		code = int32(len(c.words))
		c.codeOf[word] = code
	}
	return code
}

// joinColumns makes one column of its parts, which have the given number of rows in all.
func joinColumns(parts []*column, rows int) *column {
	whole := &column{name: parts[0].name, numbers: make([]float64, 0, rows)}
	for _, part := range parts {
		if part.codes != nil && whole.codes == nil {
			whole.codes = make([]int32, rows)
		}
		recode := []int32{0}
		for _, word := range part.words {
			recode = append(recode, whole.code(word))
		}
		for r, code := range part.codes {
			whole.codes[len(whole.numbers)+r] = recode[code]
		}
		whole.numbers = append(whole.numbers, part.numbers...)
		for number, spelling := range part.spellings {
			whole.remember(number, spelling)
		}
	}
	whole.codeOf = nil
	return whole
}

func (c *column) isWord(row int) bool  { return c.codes != nil && c.codes[row] != 0 }
func (c *column) missing(row int) bool { return math.IsNaN(c.numbers[row]) && !c.isWord(row) }

// text is a cell as a category's name, or "" if it is missing.
func (c *column) text(row int) string {
	if c.isWord(row) {
		return c.words[c.codes[row]-1]
	}
	if c.missing(row) {
		return ""
	}
	if spelling, ok := c.spellings[c.numbers[row]]; ok {
		return spelling
	}
	return fuzzy.FormatNumber(c.numbers[row])
}

// cell identifies a value: equal cells are the same category.
type cell struct {
	code   int32
	number float64
}

func (c *column) cell(row int) cell {
	switch {
	case c.isWord(row):
		return cell{code: c.codes[row]}
	case c.missing(row):
		return cell{code: -1}
	}
	return cell{number: c.numbers[row]}
}

// holdsText tells a text column, which may have some numerals among its categories, from a
// numeric one with stray words.
func (c *column) holdsText() bool {
	if c.codes == nil || !slices.ContainsFunc(c.words, func(word string) bool { return !dressedNumber.MatchString(word) }) {
		return false
	}
	const fewNumerals = 10
	numerals, words, distinct := 0, 0, map[float64]bool{}
	for r, number := range c.numbers {
		if c.isWord(r) {
			words++
		} else if !math.IsNaN(number) {
			numerals++
			if distinct[number] = true; len(distinct) > max(fewNumerals, len(c.words)) {
				return false
			}
		}
	}
	return words > numerals
}

// dressedNumber matches what a person would read as a number, but ParseNumber does not: one with
// a decimal comma, thousands separators, a currency, a percent sign or a typographic minus.
var dressedNumber = regexp.MustCompile(`^['(]?[-+−–]?(\p{Sc}\p{Zs}?)?[-−]?(\d{1,3}([,.'’\p{Zs}]\d{3})+|\d+)([.,]\d+)?([eE][-+]?\d+)?(\p{Zs}?[%\p{Sc}])?[-)]?$`)

// requireNumbers refuses a word or an infinity in a column. The advice is added for a word.
func (t *Table) requireNumbers(c *column, advice string) error {
	if row := slices.IndexFunc(c.codes, func(code int32) bool { return code != 0 }); row >= 0 {
		if dressedNumber.MatchString(c.text(row)) {
			return t.cellError(row, c, "%q is not a plain number; save numbers with a decimal point (not a comma), and no thousands separators, currency or percent signs%s", c.text(row), advice)
		}
		return t.cellError(row, c, "%.40q is not a number; correct it, or leave it empty if it is missing%s", c.text(row), advice)
	}
	return t.requireFinite(c)
}

func (t *Table) requireFinite(c *column) error {
	if row := slices.IndexFunc(c.numbers, func(v float64) bool { return math.IsInf(v, 0) }); row >= 0 {
		return t.cellError(row, c, "%q is not a finite number; correct it, or leave it empty if it is missing", c.text(row))
	}
	return nil
}
