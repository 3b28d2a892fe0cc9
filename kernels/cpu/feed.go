package cpu

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// picker lists the rows of the data that places in a step stand for.
type picker struct {
	shuffle *kernels.Shuffle // nil takes the rows in order
	program *program
}

func (p *program) newPicker(shuffled bool, dataRows int) picker {
	if !shuffled {
		return picker{}
	}
	return picker{shuffle: new(kernels.NewShuffle(dataRows)), program: p}
}

func (p picker) pick(rows []uint32, first int) {
	if p.shuffle != nil {
		p.shuffle.FillWith(p.program.loops.Permute, rows, first, &p.program.step)
		return
	}
	for i := range rows {
		rows[i] = uint32(first + i)
	}
}

// Prefetching costs more than it saves on less data than this, and on longer rows in order.
const cachedValues, longRow = 1 << 19, 128

// feed brings rows of the data to tiles, and results back. Tiles are transposed: vector lanes run
// across the rows of the data, so a model of any width fills them.
//
// It picks rows one tile ahead. A small model does so little with a row that it would otherwise
// wait on memory.
type feed struct {
	loops   *simd.Set
	picker  picker
	tables  []simd.Tile // to prefetch from
	fetches int         // for each tile

	// rows lists the tile's rows, and repeats the last up to a multiple of the lanes. Next is the
	// list for the part's next tile, and unfetched is the end of it.
	rows, next, unfetched []uint32
	inOrder               []uint32
}

// newFeed returns a feed on which fetchAhead will be called some number of times for each tile.
// Targets may be nil. Each worker needs a copy of its own, from withLists.
func (p *program) newFeed(x kernels.Matrix, targets kernels.Buffer, shuffled bool, fetches int) feed {
	f := feed{loops: p.loops, picker: p.newPicker(shuffled, x.Rows), fetches: fetches}
	if x.Data.Len()+len(values(targets)) < cachedValues || !shuffled && x.Cols > longRow {
		return f
	}
	for _, table := range [][]float32{values(x.Data), values(targets)} {
		if table != nil {
			f.tables = append(f.tables, simd.Tile{Data: table, Pitch: len(table) / x.Rows})
		}
	}
	return f
}

// withLists returns a copy that can write results of some width.
func (f feed) withLists(written int) feed {
	f.rows, f.next, f.inOrder = make([]uint32, mostTileRows+cacheLine), make([]uint32, mostTileRows+cacheLine), make([]uint32, written)
	picker{}.pick(f.inOrder, 0)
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
	f.unfetched = f.next[:t.next]
	f.picker.pick(f.unfetched, t.first+t.rows)
}

// lanes is the padded length of the tile.
func (f *feed) lanes() int { return len(f.rows) }

// load transposes the tile's rows of a table.
func (f *feed) load(dst simd.Tile, table []float32, cols int) {
	f.loops.Transpose(dst, simd.Tile{Data: table, Pitch: cols}, f.rows, cols)
}

// store is the reverse of load, for a table that has a row for each place in the step.
func (f *feed) store(table []float32, cols int, src simd.Tile, t tile) {
	if cols == 1 {
		copy(table[t.first:], src.Data[:t.rows])
		return
	}
	f.loops.Transpose(simd.Tile{Data: table[t.first*cols:], Pitch: cols}, src, f.inOrder[:cols], t.rows)
}

// fetchAhead asks for a few rows of the next tile, so that they arrive during the arithmetic.
func (f *feed) fetchAhead() {
	if f.tables == nil || len(f.unfetched) == 0 {
		return
	}
	count := min(len(f.unfetched), ceilDiv(f.lanes(), f.fetches))
	for _, table := range f.tables {
		f.loops.Prefetch(table, f.unfetched[:count])
	}
	f.unfetched = f.unfetched[count:]
}
