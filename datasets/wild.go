package datasets

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/order"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// A wild value is cut off from the bulk of its column by a gap of over wildSpans times the bulk's span.
// It is nearly always a code for "no reading", such as -9999. One is enough to squeeze the rest of the
// column into a point when it is scaled, and to outweigh every other row in a squared error.
const wildSpans = 50

// fences returns the limits beyond which the column's values are wild, if it has any such.
func (s *survey) fences(widestGap float64) (low, high float64, found bool) {
	const leastValues = 30
	if len(s.sample) < leastValues || s.words > 0 {
		return 0, 0, false
	}
	low, high = order.Bulk(s.sample, max(1, len(s.sample)/100), widestGap)
	margin := wildSpans * (high - low)
	low, high = low-margin, high+margin
	return low, high, s.min < low || s.max > high
}

// wildRows finds those of the rows with a wild value, and names the first in each column.
func (t *Table) wildRows(surveys []*survey, rows rowSet, widestGap float64) (wild rowSet, notes []string, err error) {
	type limits struct {
		low, high float64
		found     bool
	}
	fences := make([]limits, len(surveys))
	parallel.For(len(surveys), func(i int) { fences[i].low, fences[i].high, fences[i].found = surveys[i].fences(widestGap) })
	var columns []*column
	for i, s := range surveys {
		if fences[i].found {
			columns = append(columns, s.column)
		}
	}
	if fences = slices.DeleteFunc(fences, func(l limits) bool { return !l.found }); len(columns) == 0 {
		return nil, nil, nil
	}

	wild, notes = newRowSet(t.rows), make([]string, len(columns))
	counts := make([]int, len(columns))
	err = t.each(pass{columns, rows, true}, func(p *part) error {
		for i, c := range p.columns {
			for _, r := range p.chosen {
				if value := c.numbers[r]; value < fences[i].low || value > fences[i].high {
					if counts[i]++; counts[i] == 1 {
						notes[i] = p.cellError(r, c, "%s lies far beyond the column's other values", fuzzy.FormatNumber(value)).Error()
					}
					wild.add(p.first + r)
				}
			}
		}
		return nil
	})
	for i, n := range counts {
		notes[i] += fmt.Sprintf("; skipped the %s with such a value (an empty cell would be filled instead)", english.Plural(n, "row", ""))
	}
	// Were many rows wild, each in some column, the tails would be the nature of the data.
	if 20*wild.len() > rows.len() {
		return nil, nil, err
	}
	return wild, fewOf(notes, "skipped rows for such values in"), err
}

// surveyTame is Table.survey without the rows that have a wild value in a column of quantities. It
// notes those rows, and keeps them in d.wild.
func (d *Data) surveyTame(t *Table, columns []*column, rows rowSet, mayBeText map[*column]bool, spec Spec, isQuantity func(i int) bool) ([]*survey, error) {
	surveys, err := t.survey(columns, rows, mayBeText)
	if err != nil {
		return nil, err
	}
	var quantities []*survey
	for i, s := range surveys {
		if isQuantity(i) && !math.IsInf(s.max-s.min, 0) { // an infinity is an error, later
			quantities = append(quantities, s)
		}
	}
	widestGap := float64(wildSpans)
	if spec.AsFormat1 {
		widestGap = 0
	}
	wild, notes, err := t.wildRows(quantities, rows, widestGap)
	if wild == nil || err != nil {
		return surveys, err
	}
	d.wild, d.Notes = wild, append(d.Notes, notes...)
	return t.survey(columns, rows.without(wild), mayBeText)
}
