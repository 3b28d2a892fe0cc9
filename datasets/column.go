package datasets

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// column holds cells that are each a number, a word or missing. Whether it is a numeric or a text
// column is decided later, by the training rows or by a model.
type column struct {
	name    string
	at      int       // among the columns of its table
	worded  bool      // a column of a whole table has words, other than blankWords, in some part
	blanked bool      // or has blankWords
	numbers []float64 // NaN for a word or a missing value
	codes   []int32   // nil if there are no words; otherwise 1 + the index in words, or 0
	words   []string
	codeOf  map[string]int32 // only while reading
	// spellings remembers how the first few numerals like "007" or "1.0" were written, in case
	// they turn out to be the names of categories.
	spellings    map[float64]string
	spellingRoom int // for more of them
	// meaning, if set in a column of a whole table, names the sets whose centroids replace its words.
	meaning func(words string) (fuzzy.SampledSet, error)
}

// withBlankWords is a column of a whole table in which blankWords are words like any other.
func (c *column) withBlankWords() *column {
	worded := *c
	worded.worded = c.worded || c.blanked
	return &worded
}

const mostSpellings = 100

// add appends a cell. It returns false if the cell is not UTF-8.
func (c *column) add(cell string, point byte) bool {
	number, ok := parseNumber(cell, point)
	if !ok {
		known := len(c.words)
		c.addWord(cell)
		return len(c.words) == known || utf8.ValidString(cell)
	}
	c.addNumber(number)
	if c.spellingRoom > 0 && (isPresent(number) && oddlySpelt(cell, point) || math.IsInf(number, 0)) {
		c.remember(number, cell)
	}
	return true
}

func (c *column) addWord(word string) {
	c.codes = append(c.codes, make([]int32, len(c.numbers)-len(c.codes))...)
	c.codes, c.numbers = append(c.codes, c.code(word)), append(c.numbers, math.NaN())
}

func (c *column) addNumber(number float64) {
	if c.numbers = append(c.numbers, number); c.codes != nil {
		c.codes = append(c.codes, 0)
	}
}

// oddlySpelt reports a numeral with a plus sign or with zeros that its value does not need, and a
// code such as 2E10.
func oddlySpelt(numeral string, point byte) bool {
	if n := len(numeral); n > 2 && numeral[0] != '-' && (numeral[n-2] > '9' || numeral[n-3] > '9' && numeral[n-2] >= '0') {
		return true
	}
	return len(numeral) > 1 && (numeral[0] == '+' || numeral[0] == '0' && numeral[1] != point ||
		numeral[len(numeral)-1] == '0' && strings.IndexByte(numeral, point) >= 0)
}

func (c *column) remember(number float64, spelling string) {
	if c.spellings == nil {
		c.spellings = map[float64]string{}
	}
	if _, known := c.spellings[number]; !known && c.spellingRoom > 0 {
		c.spellings[number] = strings.Clone(strings.Replace(spelling, ",", ".", 1))
		c.spellingRoom--
	}
}

func (c *column) code(word string) int32 {
	code, known := c.codeOf[word]
	if !known {
		if c.codeOf == nil {
			c.codeOf = map[string]int32{}
		}
		c.words = append(c.words, norm.NFC.String(word)) // an accent is the same however it is coded
		code = int32(len(c.words))
		c.codeOf[word] = code
	}
	return code
}

func (c *column) isWord(row int) bool  { return c.codes != nil && c.codes[row] != 0 }
func (c *column) missing(row int) bool { return math.IsNaN(c.numbers[row]) && !c.isWord(row) }

// text is a cell as a category's name, or "" if it is missing.
func (c *column) text(row int) string { return c.spell(c.cell(row)) }

func (c *column) spell(value cell) string {
	if value.word != "" || value.missing {
		return value.word
	}
	if spelling, ok := c.spellings[value.number]; ok {
		return spelling
	}
	return fuzzy.FormatNumber(value.number)
}

// cell identifies a value: equal cells are the same category.
type cell struct {
	word    string
	number  float64
	missing bool
}

func (c *column) cell(row int) cell {
	switch {
	case c.isWord(row):
		return cell{word: c.words[c.codes[row]-1]}
	case c.missing(row):
		return cell{missing: true}
	}
	return cell{number: c.numbers[row]}
}

// dressedNumber matches what a person would read as a number, but ParseNumber does not: one with
// a decimal comma, thousands separators, a currency, a percent sign or a typographic minus.
var dressedNumber = regexp.MustCompile(`^['(]?[-+−–]?(\p{Sc}\p{Zs}?)?[-−]?(\d{1,3}([,.'’\p{Zs}]\d{3})+|\d+)([.,]\d+)?([eE][-+]?\d+)?(\p{Zs}?[%\p{Sc}])?[-)]?$`)

// requireNumbers refuses a word or an infinity in a column. The advice is added for a word.
func (t *Table) requireNumbers(c *column, advice string) error {
	if row := slices.IndexFunc(c.codes, func(code int32) bool { return code != 0 && isRealWord(c.words[code-1]) }); row >= 0 {
		if likeThousands.MatchString(c.text(row)) {
			return t.cellError(row, c, "%q is ambiguous, as its mark may separate thousands or decimals; save the file with no thousands separators, decimal points, and commas between cells%s", c.text(row), advice)
		}
		if dressedNumber.MatchString(c.text(row)) {
			return t.cellError(row, c, "%q is not a plain number; save every number with the same decimal mark (a point is safest), and no thousands separators, currency or percent signs%s", c.text(row), advice)
		}
		if row == 0 && t.rows > 1 && isPresent(c.numbers[1]) && !slices.Contains(c.codes[1:], c.codes[0]) {
			advice = "; if the line holds units, delete it, and if the names, what is above it" + advice
		}
		return t.cellError(row, c, "%.40q is not a number; correct it, or leave it empty if it is missing%s", c.text(row), advice)
	}
	return t.requireFinite(c)
}

func (t *Table) requireFinite(c *column) error {
	if row := slices.IndexFunc(c.numbers, func(v float64) bool { return math.Abs(v) > math.MaxFloat64 }); row >= 0 {
		return t.cellError(row, c, "%q is not a finite number; correct it, or leave it empty if it is missing", c.text(row))
	}
	return nil
}
