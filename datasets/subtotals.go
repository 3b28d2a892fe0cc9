package datasets

import "math"

// findSubtotals returns the rows whose target is the sum of those since the one before, if such rows
// run through the whole table. A sum of them all may follow.
func (l *labelled) findSubtotals(target *column) (found []int, err error) {
	const fewestTerms, mostTerms, tolerance, leastCovered = 2, 100_000, 1e-5, 0.8
	var sum, largest, total float64
	terms, since := 0, 0
	matches := func(value, sum float64) bool {
		return math.Abs(value) > largest && math.Abs(value-sum) <= tolerance*math.Abs(sum)
	}
	err = l.table.each(pass{[]*column{target}, l.rows, true}, func(p *part) error {
		for _, r := range p.chosen {
			value := p.columns[0].numbers[r]
			if terms >= fewestTerms && matches(value, sum) || len(found) > 1 && since == 0 && matches(value, total) {
				found = append(found, p.first+r)
				sum, largest, terms, since = 0, 0, 0, 0
				continue
			}
			sum, total, largest = sum+value, total+value, max(largest, math.Abs(value))
			since++
			if value != 0 {
				terms++
			}
		}
		if since > mostTerms {
			return errEnough
		}
		return nil
	})
	// Sequences such as Fibonacci's, and small whole numbers, match by chance in short stretches.
	const fewestSubtotals, leastRowsEach = 2, 4
	if len(found) < fewestSubtotals || l.n < leastRowsEach*len(found) || float64(since) > (1-leastCovered)*float64(l.n) ||
		since > mostTerms {
		return nil, err
	}
	return found, err
}
