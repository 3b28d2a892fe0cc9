package trainer

import (
	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// sample returns at most limit of the rows, picked by the seed.
func (j *job) sample(rows datasets.Rows, limit int) datasets.Rows {
	if rows.N <= limit {
		return rows
	}
	picked := make([]uint32, limit)
	kernels.NewShuffle(rows.N).Fill(picked, 0, &kernels.Step{Seed: ^uint32(j.Seed)})
	return rows.Take(picked)
}
