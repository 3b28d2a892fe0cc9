package datasets

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

var totalLabels = []string{"total", "totals", "total:", "grandtotal", "sum", "gesamt", "summe", "totale", "totaal", "合计", "合計"}

var meanLabels = []string{"average", "average:", "avg", "mean", "mittelwert", "moyenne", "media", "gemiddelde", "平均"}

// totalsError is not nil if the last row looks like a spreadsheet's sums: it has a label such as
// "Total" that no other row has, and a number larger than any above it. Likewise for "Average".
func (t *Table) totalsError() error {
	last, label, largest := t.rows-1, t.lastRowLabel(totalLabels), false
	if t.endsInSums() {
		return fmt.Errorf("%s: the last row holds the sums of the others; delete it or, if it is a real row, move it up", t.place(last))
	}
	if mean := t.lastRowLabel(meanLabels); mean != "" && slices.ContainsFunc(t.columns, (*column).endsInMean) {
		return fmt.Errorf("%s: the last row, %q, looks like the mean of the others; delete it or, if it is a real row, move it up", t.place(last), mean)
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

// lastRowLabel is one of the labels if the last row has it, in a column where no other row does.
func (t *Table) lastRowLabel(labels []string) string {
	last := t.rows - 1
	for _, c := range t.columns {
		if c.isWord(last) && slices.Index(c.codes, c.codes[last]) == last && slices.Contains(labels, gist(c.text(last))) {
			return c.text(last)
		}
	}
	return ""
}

// endsInMean allows for rounding, and for seeing only the end of a long table.
func (c *column) endsInMean() bool {
	const fewestTerms = 5
	last := len(c.numbers) - 1
	above := slices.DeleteFunc(slices.Clone(c.numbers[:last]), math.IsNaN)
	if len(above) < fewestTerms {
		return false
	}
	mean, deviation := stat.MeanStdDev(above, nil)
	return math.Abs(c.numbers[last]-mean) < deviation/10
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
