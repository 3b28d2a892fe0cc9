package datasets

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// missingValues are the values of Dialect.Missing.
type missingValues struct {
	words   []string
	numbers []float64
}

func newMissingValues(texts []string) (m missingValues) {
	for _, text := range texts {
		text = norm.NFC.String(strings.TrimSpace(text))
		m.words = append(m.words, text)
		if number, ok := parseNumber(withPoint(text), '.'); ok {
			m.numbers = append(m.numbers, number)
		}
	}
	return m
}

// erase empties the cells of a column that hold one of the values, once the column has been read.
func (m missingValues) erase(c *column) {
	if m.words == nil {
		return
	}
	var words []string
	newCodes := make([]int32, 1+len(c.words))
	for i, word := range c.words {
		if !slices.Contains(m.words, word) {
			words = append(words, word)
			newCodes[1+i] = int32(len(words))
		}
	}
	for r, code := range c.codes {
		c.codes[r] = newCodes[code]
		if code != 0 && c.codes[r] == 0 {
			c.formats[r] = shortestFormat
		}
	}
	c.words = words
	if words == nil {
		c.codes = nil
	}
	for r, number := range c.numbers {
		isMark := c.missing(r) && slices.Contains(m.words, c.written(r))
		if !isMark && !slices.Contains(m.numbers, number) {
			continue
		}
		c.numbers[r] = math.NaN()
		if len(c.formats) > 0 {
			c.formats[r] = shortestFormat
		}
	}
}
