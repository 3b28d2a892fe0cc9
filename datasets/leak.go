package datasets

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// suspectInputs names the inputs that only number the rows, or that alone nearly determine a target.
func (l *labelled) suspectInputs(random *rand.Rand) []string {
	const fewestRows, mostRows, mostTargets = 20, 1000, 8
	inputs := len(l.schema.Inputs)
	if l.n < fewestRows || inputs == 1 {
		return nil
	}
	ranks := make([]int, min(l.n, mostRows))
	for i := range ranks {
		ranks[i] = int(int64(i) * int64(l.n) / int64(len(ranks)))
	}
	random.Shuffle(len(ranks), func(i, j int) { ranks[i], ranks[j] = ranks[j], ranks[i] })
	targets := make([]*field, min(len(l.schema.Outputs), mostTargets))
	l.excerpts(inputs, inputs+len(targets), ranks, func(i int, f *field) { targets[i-inputs] = f })

	notes := make([]string, inputs)
	l.excerpts(0, inputs, ranks, func(i int, input *field) {
		if l.table.countsRows(l.columns[i]) {
			notes[i] = fmt.Sprintf("%q only counts the rows; if it is not a real input, name it in --ignore", input.name)
			return
		}
		rows := slices.DeleteFunc(rowSet(nil).within(nil, 0, len(ranks)), input.missing)
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(input.numbers[a], input.numbers[b]), a-b) })
		for _, target := range targets {
			if len(rows) >= fewestRows && unexplained(input, target, rows) < 0.005 {
				notes[i] = fmt.Sprintf("%q alone nearly determines %q: it may be a leak; if it is unknown when you predict, name it in --ignore", input.name, target.name)
			}
		}
	})
	return fewOf(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "the same may hold of")
}

func (t *Table) countsRows(c *column) bool {
	start, counted := 0.0, 0
	t.inOrder(c, func(numbers []float64) bool {
		for _, number := range numbers {
			if counted == 0 {
				start = number
			}
			if number-start != float64(counted) {
				return false
			}
			counted++
		}
		return true
	})
	return counted == t.rows
}

// unexplained is the share of the target's variation that is left among neighbours, for rows in
// the order of an input. It is NaN if the target does not vary in those rows.
func unexplained(input, target *field, rows []int) float64 {
	y, n := fields{*target}.gather(rows), float64(len(rows))
	if target.model.IsText() {
		sizes, changes := map[float64]int{}, 0
		for i, class := range y {
			if sizes[class]++; sizes[class] > 1 && class != y[i-1] {
				changes++
			}
		}
		byChance := n
		for class := range target.model.Categories {
			byChance -= float64(sizes[float64(class)]*sizes[float64(class)]) / n
		}
		// A few rows of a rare class can lie together by luck.
		const fewestChanges = 10
		if byChance < fewestChanges {
			return 1
		}
		return float64(changes) / byChance
	}
	steps := 0.0
	for i := 1; i < len(y); i++ {
		steps += (y[i] - y[i-1]) * (y[i] - y[i-1])
	}
	// Steps see any smooth relation, but need many rows; a correlation sees a straight one in few.
	correlation := stat.Correlation(fields{*input}.gather(rows), y, nil)
	return min(steps/(2*n*stat.Variance(y, nil)), 1-correlation*correlation)
}
