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
	place      string    // of the last row
	label      string    // such as "Total", if no row just above the last has it too
}

func (t *Table) totals() totals {
	last := t.rows - 1
	found := totals{rows: t.rows, place: t.place(last)}
	for _, c := range t.columns {
		sum := 0.0
		for _, number := range c.numbers {
			if isPresent(number) {
				sum += number
			}
		}
		found.sums, found.last = append(found.sums, sum), append(found.last, c.numbers[last])
		newWord := c.isWord(last) && slices.Index(c.codes, c.codes[last]) == last
		if newWord && slices.Contains(summaryLabels, gist(c.text(last))) {
			found.label = fmt.Sprintf("%q", c.text(last))
		}
	}
	return found
}

// add takes in the rows that follow.
func (t *totals) add(later totals) {
	for i, sum := range t.sums {
		later.sums[i] += sum
	}
	later.rows += t.rows
	*t = later
}

// compare counts the last row's numbers, and those that are the sum of the ones above.
func (t totals) compare() (numbers, sums int) {
	const rounding = 1e-4
	for i, last := range t.last {
		if !isPresent(last) || last == 0 {
			continue
		}
		numbers++
		if above := t.sums[i] - last; math.Abs(last-above) <= rounding*math.Abs(last) {
			sums++
		}
	}
	return numbers, sums
}

// judge refuses a last row that both says that it sums up the others and does so. Either alone may
// be chance, and gets a note.
func (t totals) judge() (notes []string, err error) {
	const fewestRows, fewestUnlabelled = 3, 6
	numbers, sums := t.compare()
	addsUp := sums > 0 && 2*sums >= numbers
	switch {
	case t.rows < fewestRows:
	case t.label != "" && addsUp:
		const refusal = "%s: the last row, %s, holds the sums of the others; delete it or, if it is a real row, " +
			"move it up"
		return nil, fmt.Errorf(refusal, t.place, t.label)
	case t.label != "":
		const note = "%s: the last row is called %s; it is used, so delete it if it sums up the others"
		notes = []string{fmt.Sprintf(note, t.place, t.label)}
	case addsUp && sums > 1 && t.rows >= fewestUnlabelled:
		const note = "%s: the last row equals the sums of the others; it is used, so delete it if it is their total"
		notes = []string{fmt.Sprintf(note, t.place)}
	}
	return notes, nil
}
