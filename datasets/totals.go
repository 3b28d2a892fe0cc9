package datasets

import (
	"fmt"
	"math"
	"slices"
)

var summaryLabels = []string{
	"total", "totals", "total:", "grandtotal", "sum", "gesamt", "summe", "totale", "totaal", "合计", "合計",
	"average", "average:", "avg", "mean", "mittelwert", "moyenne", "gemiddelde", "平均",
}

// totals is what it takes to tell whether consecutive rows of a file end in a spreadsheet's sums.
type totals struct {
	rows       int
	sums, last []float64 // of each column; the sums include the last row
	counts     []int     // of the numbers in the sums
	place      string    // of the last row
	label      string    // such as "Total", if no row just above the last has it too
}

func (t *Table) totals() totals {
	last := t.rows - 1
	found := totals{rows: t.rows, place: t.place(last)}
	for _, c := range t.columns {
		sum, count := 0.0, 0
		for _, number := range c.numbers {
			if isPresent(number) {
				sum += number
				count++
			}
		}
		found.sums, found.last = append(found.sums, sum), append(found.last, c.numbers[last])
		found.counts = append(found.counts, count)
		if c.isWord(last) && slices.Index(c.codes, c.codes[last]) == last && slices.Contains(summaryLabels, gist(c.text(last))) {
			found.label = fmt.Sprintf("%q", c.text(last))
		}
	}
	return found
}

// add takes in the rows that follow.
func (t *totals) add(later totals) {
	for i, sum := range t.sums {
		later.sums[i] += sum
		later.counts[i] += t.counts[i]
	}
	later.rows += t.rows
	*t = later
}

// compare counts the last row's numbers, and those that are the sum or the mean of the ones above.
func (t totals) compare() (numbers, sums, means int) {
	const rounding = 1e-4
	for i, last := range t.last {
		if !isPresent(last) || last == 0 {
			continue
		}
		numbers++
		above, tolerance := t.sums[i]-last, rounding*math.Abs(last)
		if math.Abs(last-above) <= tolerance {
			sums++
		}
		if math.Abs(last-above/float64(t.counts[i]-1)) <= tolerance {
			means++
		}
	}
	return numbers, sums, means
}

// judge refuses a last row that both says that it sums up the others and does so. Either alone may
// be chance, and gets a note.
func (t totals) judge() (notes []string, err error) {
	const fewestRows, fewestUnlabelled = 3, 6
	numbers, sums, means := t.compare()
	addsUp := sums > 0 && 2*sums >= numbers
	switch {
	case t.rows < fewestRows:
	case t.label != "" && addsUp:
		return nil, fmt.Errorf("%s: the last row, %s, holds the sums of the others; delete it", t.place, t.label)
	case t.label != "" && means > 1 && means == numbers:
		return nil, fmt.Errorf("%s: the last row, %s, holds the means of the others; delete it", t.place, t.label)
	case t.label != "":
		const note = "%s: the last row is called %s; it is used, so delete it if it sums up the others"
		notes = []string{fmt.Sprintf(note, t.place, t.label)}
	case addsUp && sums > 1 && t.rows >= fewestUnlabelled:
		const note = "%s: the last row equals the sums of the others; it is used, so delete it if it is their total"
		notes = []string{fmt.Sprintf(note, t.place)}
	}
	return notes, nil
}
