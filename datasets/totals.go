package datasets

import (
	"fmt"
	"math"
	"slices"
)

var totalLabels = []string{"total", "totals", "total:", "grandtotal", "sum", "gesamt", "summe", "totale", "totaal", "合计", "合計"}

// totalsError is not nil if the last row looks like a spreadsheet's sums: it has a label such as
// "Total" that no other row has, and a number larger than any above it.
func (t *Table) totalsError() error {
	last, label, largest := t.rows-1, "", false
	if t.endsInSums() {
		return fmt.Errorf("%s: the last row holds the sums of the others; delete it or, if it is a real row, move it up", t.place(last))
	}
	for _, c := range t.columns {
		if c.isWord(last) && slices.Index(c.codes, c.codes[last]) == last && slices.Contains(totalLabels, gist(c.text(last))) {
			label = c.text(last)
		}
	}
	for i := 0; label != "" && !largest && i < len(t.columns); i++ {
		numbers := t.columns[i].numbers
		largest = isPresent(numbers[last]) && !slices.ContainsFunc(numbers[:last], func(v float64) bool { return math.Abs(v) >= math.Abs(numbers[last]) })
	}
	if !largest || t.rowsBefore == 0 && t.line(last) <= 4 {
		return nil
	}
	return fmt.Errorf("%s: the last row, %q, looks like the sums of the others; delete it or, if it is a real row, move it up", t.place(last), label)
}

// endsInSums finds totals that have no label, in a table so short that they would not stand out as wild.
func (t *Table) endsInSums() bool {
	const fewestTerms = 5
	last, sums := t.rows-1, 0
	for _, c := range t.columns {
		if !isPresent(c.numbers[last]) {
			continue
		}
		sum, terms := 0.0, 0
		for _, v := range c.numbers[:last] {
			if isPresent(v) && v != 0 {
				sum, terms = sum+v, terms+1
			}
		}
		if terms >= fewestTerms && math.Abs(sum) > 1 && math.Abs(c.numbers[last]-sum) < 1e-6*math.Abs(sum) {
			sums++
		}
	}
	return sums > 1
}
