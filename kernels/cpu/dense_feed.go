package cpu

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// feed picks a perceptron's rows one tile ahead. A small network does so little with a row that
// it would otherwise wait on memory.
type feed struct {
	cut    partition
	picker picker

	prefetch func(simd.Tile, []uint32)
	tables   []simd.Tile // to prefetch from
	fetches  int         // for each tile

	// rows lists the tile's rows, and repeats the last up to a multiple of the lanes. Next is the
	// list for the part's next tile, and unfetched is the end of it.
	rows, next, unfetched []uint32
}

// newFeed returns a feed on which fetchAhead will be called some number of times for each tile.
func (p *program) newFeed(cut partition, job kernels.DenseJob, fetches int) feed {
	// Prefetching costs more than it saves on less data than this, and on longer rows in order.
	const cachedValues, longRow = 1 << 21, 128
	f := feed{cut: cut, picker: p.newPicker(job.Batch > 0, job.X.Rows), prefetch: p.loops.Dense().Prefetch, fetches: fetches}
	x, targets := values(job.X.Data), values(job.Objective.Targets)
	if len(x)+len(targets) < cachedValues || job.Batch == 0 && job.X.Cols > longRow {
		return f
	}
	for _, table := range [][]float32{x, targets} {
		if table != nil {
			f.tables = append(f.tables, simd.Tile{Data: table, Pitch: len(table) / job.X.Rows})
		}
	}
	return f
}

// withLists returns a copy for one worker.
func (f feed) withLists() feed {
	f.rows, f.next = make([]uint32, f.cut.tileRows+cacheLine), make([]uint32, f.cut.tileRows+cacheLine)
	return f
}

// pick takes the tiles of a part in order.
func (f *feed) pick(t tile) {
	if f.rows, f.next = f.next[:simd.Pad(t.rows)], f.rows; !t.later {
		f.picker.pick(f.rows[:t.rows], t.first)
	}
	for i := t.rows; i < len(f.rows); i++ {
		f.rows[i] = f.rows[i-1]
	}
	first, end := t.first+t.rows, (t.part+1)*f.cut.rows/f.cut.parts
	f.unfetched = f.next[:min(f.cut.tileRows, end-first)]
	f.picker.pick(f.unfetched, first)
}

// fetchAhead asks for a few rows of the next tile, so that they arrive during the arithmetic.
func (f *feed) fetchAhead() {
	if f.tables == nil || len(f.unfetched) == 0 {
		return
	}
	count := min(len(f.unfetched), ceilDiv(f.cut.tileRows, f.fetches))
	for _, table := range f.tables {
		f.prefetch(table, f.unfetched[:count])
	}
	f.unfetched = f.unfetched[count:]
}
