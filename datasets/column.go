package datasets

import (
	"fmt"
	"math"
	"regexp"
	"slices"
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
	formats []numberFormat   // of each number or missing value; empty if all are shortestFormat
	// literals has the text of each row that has irregularFormat, and may end after the last.
	literals    []string
	dated       bool // a column of a whole table has typed dates in some part
	long        bool // a column of a whole table hasLongIntegers in some part
	serialDates bool // in a column of a whole table, its parts are to be read withSerialDates
	// meaning, if set in a column of a whole table, names the sets whose centroids replace its words.
	meaning func(words string) (fuzzy.SampledSet, error)
}

// withBlankWords is a column of a whole table in which blankWords are words like any other.
func (c *column) withBlankWords() *column {
	worded := *c
	worded.worded = c.worded || c.blanked
	return &worded
}

// add appends a cell. It returns false if the cell is not UTF-8.
func (c *column) add(cell string, point byte) bool {
	if number, format, length := scanNumeral(cell, point); length == len(cell) && length > 0 {
		c.addNumeral(number, format, cell)
		return true
	}
	if number, ok := parseNumber(cell, point); ok {
		c.addNumeral(number, formatOf(cell), cell)
		return true
	}
	known := len(c.words)
	c.addWord(cell)
	return len(c.words) == known || utf8.ValidString(cell)
}

func (c *column) addWord(word string) {
	c.codes = append(c.codes, make([]int32, len(c.numbers)-len(c.codes))...)
	c.codes = append(c.codes, c.code(word))
	c.numbers, c.formats = append(c.numbers, math.NaN()), append(c.formats, shortestFormat)
}

func (c *column) addNumber(number float64) {
	c.numbers, c.formats = append(c.numbers, number), append(c.formats, shortestFormat)
	if c.codes != nil {
		c.codes = append(c.codes, 0)
	}
}

func (c *column) addNumeral(number float64, format numberFormat, text string) {
	if format == irregularFormat {
		c.literals = append(c.literals, make([]string, len(c.numbers)-len(c.literals))...)
		c.literals = append(c.literals, withPoint(text))
	}
	c.addNumber(number)
	c.formats[len(c.formats)-1] = format
}

// addInteger keeps the digits that a float64 would lose.
func addInteger[T int64 | uint64](c *column, n T) {
	if number := float64(n); math.Abs(number) < powersOfTen[exactDigits] {
		c.addNumber(number)
	} else {
		c.addNumeral(number, irregularFormat, fmt.Sprint(n))
	}
}

// truncate drops the cells from a row on, which must not be words.
func (c *column) truncate(rows int) {
	c.numbers, c.formats = c.numbers[:rows], c.formats[:rows]
	c.codes, c.literals = c.codes[:min(rows, len(c.codes))], c.literals[:min(rows, len(c.literals))]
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
func (c *column) text(row int) string {
	if c.missing(row) {
		return ""
	}
	return c.written(row)
}

// written is text that also tells a mark of a missing value, such as NA, from an empty cell.
func (c *column) written(row int) string { return c.cell(row).String() }

func (c *column) cell(row int) cell {
	if c.isWord(row) {
		return cell{word: c.words[c.codes[row]-1]}
	}
	value := cell{number: c.numbers[row]}
	if math.IsNaN(value.number) {
		value = cell{missing: true}
	}
	if len(c.formats) > 0 {
		value.format = c.formats[row]
	}
	if value.format == irregularFormat {
		value.literal = c.literals[row]
	}
	return value
}

// dressedNumber matches what a person would read as a number, but ParseNumber does not: one with
// a decimal comma, thousands separators, a currency, a percent sign or a typographic minus.
var dressedNumber = regexp.MustCompile(`^['(]?[-+−–]?(\p{Sc}\p{Zs}?)?[-−]?(\d{1,3}([,.'’\p{Zs}]\d{3})+|\d+)([.,]\d+)?([eE][-+]?\d+)?(\p{Zs}?[%\p{Sc}])?[-)]?$`)

// requireNumbers refuses a word or an infinity in a column. The advice is added for a word.
func (t *Table) requireNumbers(c *column, advice string) error {
	if row := slices.IndexFunc(c.codes, func(code int32) bool { return code != 0 && isRealWord(c.words[code-1]) }); row >= 0 {
		if likeThousands.MatchString(c.text(row)) {
			return t.cellError(row, c, "%q is ambiguous, as its mark may separate thousands or decimals; "+
				"give the decimal mark with --decimal, or save the file with no thousands separators%s",
				c.text(row), advice)
		}
		if dressedNumber.MatchString(c.text(row)) || quantity.MatchString(c.text(row)) {
			return t.cellError(row, c, "%q is not a plain number; save every number with the same decimal mark, "+
				"which --decimal can give, and no thousands separators, units, currency or percent signs%s",
				c.text(row), advice)
		}
		if row == 0 && t.rows > 1 && isPresent(c.numbers[1]) && !slices.Contains(c.codes[1:], c.codes[0]) {
			advice = "; if the line holds units, delete it, and if the names, give it in --header" + advice
		}
		return t.cellError(row, c, "%.40q is not a number; correct it or, if it marks a missing value, "+
			"give it in --missing%s", c.text(row), advice)
	}
	return t.requireFinite(c)
}

func (t *Table) requireFinite(c *column) error {
	if row := slices.IndexFunc(c.numbers, func(v float64) bool { return math.Abs(v) > math.MaxFloat64 }); row >= 0 {
		return t.cellError(row, c, "%q is not a finite number; correct it or, if it marks a missing value, "+
			"give it in --missing", c.text(row))
	}
	return nil
}
