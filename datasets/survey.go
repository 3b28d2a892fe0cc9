package datasets

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// survey is what some rows of a column hold. It takes them in the table's order, so it does not
// depend on how they are split into files and parts.
type survey struct {
	*column
	words, numerals int
	plainWord       bool // there is a word that is no dressed number
	min, max        float64
	// counts is the rows of each value, until there are more than mostCategories. It is nil for a
	// column that cannot be text.
	counts map[cell]int
	// blanks is the rows of each way of writing a missing value, where there are counts.
	blanks map[string]int
	rows   int

	// Sums are about a rough mean and in units of the range, so that they neither overflow nor
	// lose the digits of a timestamp.
	roughMean, sum, squares float64
	sample                  []float64 // for the median
	wanted, left            int       // of the sample, and the numerals still to come
	lottery                 uint64
}

// survey examines some rows of the columns. It counts the values of those with words, and of those
// that may be text without them.
func (t *Table) survey(columns []*column, rows rowSet, mayBeText map[*column]bool) ([]*survey, error) {
	surveys := make([]*survey, len(columns))
	for i, c := range columns {
		surveys[i] = &survey{column: c, min: math.Inf(1), max: math.Inf(-1)}
		if c.worded || c.long || mayBeText[c] {
			surveys[i].counts, surveys[i].blanks = map[cell]int{}, map[string]int{}
		}
	}
	share := 1 / float64(max(t.rows, 1))
	if err := t.eachColumn(pass{columns, rows, true}, func(i int, c *column, rows []int) {
		surveys[i].bound(c, rows, share)
		surveys[i].tally(c, rows)
	}); err != nil {
		return nil, err
	}
	for _, s := range surveys {
		if len(s.counts) <= mostCategories { // a typed number and a numeral may be written alike
			s.merge(func(x, y cell) bool { return x.String() == y.String() })
		}
		s.roughMean = min(max(s.roughMean/(share*float64(s.numerals)), s.min), s.max)
		s.wanted, s.left = min(s.numerals, max(mostMedianCells/len(columns), 1000)), s.numerals
	}
	return surveys, t.eachColumn(pass{columns, rows, true}, func(i int, c *column, rows []int) { surveys[i].spread(c, rows) })
}

// mostMedianCells is how many values are held, in all columns together, to find their medians.
const mostMedianCells = 1 << 21

func (s *survey) bound(c *column, rows []int, share float64) {
	low, high, sum, n := s.min, s.max, s.roughMean, 0
	for _, r := range rows {
		if v := c.numbers[r]; isPresent(v) {
			if v < low {
				low = v
			}
			if v > high {
				high = v
			}
			sum, n = sum+float64(v*share), n+1
		}
	}
	s.min, s.max, s.roughMean, s.numerals = low, high, sum, s.numerals+n
}

func (s *survey) tally(c *column, rows []int) {
	s.rows += len(rows)
	for i := 0; c.codes != nil && i < len(rows); i++ {
		s.words += int(min(c.codes[rows[i]], 1))
	}
	if s.counts == nil || len(s.counts) > mostCategories {
		return
	}
	counts := make([]int, len(c.words))
	for _, r := range rows {
		value := c.cell(r)
		switch {
		case c.isWord(r):
			if counts[c.codes[r]-1]++; counts[c.codes[r]-1] > 1 {
				continue
			}
			if _, known := s.counts[value]; !known {
				s.plainWord = s.plainWord || !dressedNumber.MatchString(value.word)
				s.counts[cell{word: strings.Clone(value.word)}] = 0
			}
		case c.missing(r):
			s.blanks[value.String()]++
		default:
			s.counts[value]++
		}
		if len(s.counts) > mostCategories {
			return
		}
	}
	for i, n := range counts {
		if n > 0 {
			s.counts[cell{word: strings.Clone(c.words[i])}] += n
		}
	}
}

func (s *survey) spread(c *column, rows []int) {
	if !(s.min < s.max) {
		return
	}
	if s.sample == nil {
		s.sample = make([]float64, 0, s.wanted)
	}
	span, sum, squares, left, lottery := s.max-s.min, s.sum, s.squares, s.left, s.lottery
	for _, r := range rows {
		v := c.numbers[r]
		if !isPresent(v) {
			continue
		}
		deviation := (v - s.roughMean) / span
		sum, squares = sum+deviation, squares+float64(deviation*deviation)
		// Selection sampling, by the high bits of a linear congruential sequence.
		lottery = lottery*6364136223846793005 + 1442695040888963407
		if draw, _ := bits.Mul64(lottery, uint64(left)); int(draw) < s.wanted-len(s.sample) {
			s.sample = append(s.sample, v)
		}
		left--
	}
	s.sum, s.squares, s.left, s.lottery = sum, squares, left, lottery
}

// holdsText tells a text column, which may have some numerals among its categories, from a
// numeric one with stray words.
func (s *survey) holdsText() bool {
	const fewNumerals = 10
	numerals := 0
	for value := range s.counts {
		if value.word == "" {
			numerals++
		}
	}
	return s.plainWord && s.words > s.numerals && numerals <= max(fewNumerals, len(s.counts)-numerals)
}

// isCategorical also goes by what the words and the numerals are.
func (s *survey) isCategorical() bool {
	return s.holdsText() && !s.holdsQuantities() || s.mergesAsNumbers()
}

// isBinary reports a column whose numbers are 0 and 1, with some of each.
func (s *survey) isBinary() bool {
	between := slices.ContainsFunc(s.values(), func(c cell) bool { return c.number != 0 && c.number != 1 })
	return s.min == 0 && s.max == 1 && len(s.counts) <= mostCategories && !between
}

// values lists what was counted: numerals by value, then words in alphabetical order.
func (s *survey) values() []cell {
	return slices.SortedFunc(maps.Keys(s.counts), func(x, y cell) int {
		if order := cmp.Or(cmp.Compare(x.word, y.word), cmp.Compare(x.number, y.number)); order != 0 {
			return order
		}
		return cmp.Compare(x.String(), y.String())
	})
}

// mergeSpellings counts numerals by value, for a column that holds numbers and not text.
func (s *survey) mergeSpellings() {
	s.merge(func(x, y cell) bool { return x.word == y.word && x.number == y.number })
}

// merge counts each run of values that are the same as its last.
func (s *survey) merge(same func(x, y cell) bool) {
	values := s.values()
	for i := 1; i < len(values); i++ {
		if same(values[i-1], values[i]) {
			s.counts[values[i]] += s.counts[values[i-1]]
			delete(s.counts, values[i-1])
		}
	}
}
