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
	if len(l.rows) < fewestRows || len(l.inputs) == 1 {
		return nil
	}
	sample := make([]int, min(len(l.rows), mostRows))
	for i := range sample {
		sample[i] = l.rows[i*len(l.rows)/len(sample)]
	}
	random.Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })

	notes := make([]string, len(l.inputs))
	inParallel(len(notes), func(i int) {
		input := &l.inputs[i]
		if input.countsRows() {
			notes[i] = fmt.Sprintf("%q only counts the rows; if it is not a real input, name it in --ignore", input.name)
			return
		}
		rows := slices.DeleteFunc(slices.Clone(sample), input.missing)
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(input.value(a), input.value(b)) })
		for k := range min(len(l.targets), mostTargets) {
			if target := &l.targets[k]; len(rows) >= fewestRows && unexplained(input, target, rows) < 0.005 {
				notes[i] = fmt.Sprintf("%q alone nearly determines %q: it may be a leak; if it is unknown when you predict, name it in --ignore", input.name, target.name)
			}
		}
	})
	return fewOf(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "the same may hold of")
}

func (c *column) countsRows() bool {
	for r, number := range c.numbers {
		if number != c.numbers[0]+float64(r) {
			return false
		}
	}
	return true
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
