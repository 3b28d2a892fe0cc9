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
	return takeRows(rows, picked)
}

func takeRows(rows datasets.Rows, picked []uint32) datasets.Rows {
	take := func(values []float32) []float32 {
		if values == nil {
			return nil
		}
		width := len(values) / rows.N
		taken := make([]float32, 0, len(picked)*width)
		for _, row := range picked {
			taken = append(taken, values[int(row)*width:][:width]...)
		}
		return taken
	}
	return datasets.Rows{N: len(picked), X: take(rows.X), Y: take(rows.Y), Weights: take(rows.Weights)}
}
