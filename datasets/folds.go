package datasets

import (
	"math/rand/v2"
	"slices"
)

// Folds cuts the training rows into further sets of validation rows, for cross-validation. Each is
// a sorted list of as many rows as Valid has, chosen as they were: at random, or as a run of
// neighbours. There are none if the validation rows are whole groups, or another table's.
func (d *Data) Folds(seed uint64) (folds [][]uint32) {
	if d.splitBy == SplitAuto || d.Valid.N == 0 {
		return nil
	}
	rows := make([]uint32, d.Train)
	for i := range rows {
		rows[i] = uint32(d.Train - 1 - i)
	}
	if d.splitBy == SplitRandom {
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	}
	for fold := range slices.Chunk(rows, d.Valid.N) {
		if len(fold) == d.Valid.N {
			slices.Sort(fold)
			folds = append(folds, fold)
		}
	}
	return folds
}
