package datasets

import (
	"math/rand/v2"
	"slices"
)

// Folds cuts the training rows into further sets of validation rows, for cross-validation. Each is
// a sorted list of as many rows as Valid has, drawn at random or, if Valid is the last rows, in a
// few runs of neighbours. There are none if the validation rows are whole groups, or another table's.
func (d *Data) Folds(seed uint64) (folds [][]uint32) {
	if d.splitBy == SplitAuto || d.Valid.N == 0 {
		return nil
	}
	rows := make([]uint32, d.Train)
	for i := range rows {
		rows[i] = uint32(d.Train - 1 - i)
	}
	const runsInAFold = 5 // so that no one stretch of a log decides
	length := 1
	if d.splitBy == SplitTime {
		length = max(1, d.Valid.N/runsInAFold)
	}
	runs := slices.Collect(slices.Chunk(rows, length))
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(runs), func(a, b int) { runs[a], runs[b] = runs[b], runs[a] })
	for fold := range slices.Chunk(slices.Concat(runs...), d.Valid.N) {
		if len(fold) == d.Valid.N {
			slices.Sort(fold)
			folds = append(folds, fold)
		}
	}
	return folds
}
