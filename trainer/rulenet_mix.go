package trainer

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// portion is some rows, and their share of a loss.
type portion struct {
	rows  datasets.Rows
	share float64
	// encode, if set, writes them as sets. Otherwise they are sets already.
	encode func(into, from datasets.Rows)
}

// mix joins rows of sets of so many points, weighted to their shares. If a batch is only a part of them, a
// few rows with a large share are repeated, since one heavy row now and then would shake the training.
func mix(batch, inputs, outputs int, portions ...portion) (mixed datasets.Rows) {
	const mostRepeated = 1 << 16
	portions = slices.DeleteFunc(portions, func(p portion) bool { return p.rows.N == 0 || p.share == 0 })
	shares, rows, copies := 0.0, 0, slices.Repeat([]int{1}, len(portions))
	for _, p := range portions {
		shares, rows = shares+p.share, rows+p.rows.N
	}
	for i, p := range portions {
		if rows > batch {
			copies[i] = max(1, int(min(p.share/shares*float64(rows), mostRepeated))/p.rows.N)
		}
		mixed.N += copies[i] * p.rows.N
	}
	mixed.X, mixed.Y, mixed.Weights = make([]float32, mixed.N*inputs), make([]float32, mixed.N*outputs), make([]float32, mixed.N)
	first := 0
	for i, p := range portions {
		weight := float32(p.share / shares / float64(copies[i]*p.rows.N))
		for range copies[i] {
			parallel.Spans(p.rows.N, inputs+outputs, func(from, to int) {
				p.write(mixed.Slice(first+from, first+to), p.rows.Slice(from, to), weight, float32(mixed.N))
			})
			first += p.rows.N
		}
	}
	return mixed
}

// write gives each row a share of the loss, which the weights hold as a multiple of the mean.
func (p portion) write(into, from datasets.Rows, share, rowsInAll float32) {
	if p.encode != nil {
		p.encode(into, from)
	} else {
		copy(into.X, from.X)
		copy(into.Y, from.Y)
	}
	for r := range into.Weights {
		if into.Weights[r] = share; from.Weights != nil {
			into.Weights[r] *= from.Weights[r]
		}
		into.Weights[r] *= rowsInAll
	}
}
