package cpu

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

const cacheLine = 64

// aligned returns n zeros that start on a cache line and share none with other memory.
func aligned[T float32 | float64](n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	all := make([]T, n+2*cacheLine/size)
	skip := int(-uintptr(unsafe.Pointer(&all[0]))%cacheLine) / size
	return all[skip : skip+n : skip+n]
}

// pitchFor pads a row, and keeps the rows of a strip from falling on the same few cache sets.
func pitchFor(cols int) int {
	pitch := simd.Pad(cols)
	if pitch%128 == 0 {
		pitch += simd.Lanes
	}
	return pitch
}

func newTile(rows, cols int) simd.Tile {
	return simd.Tile{Data: aligned[float32](rows * pitchFor(cols)), Pitch: pitchFor(cols)}
}

func fill(dst []float32, value float32) {
	for i := range dst {
		dst[i] = value
	}
}

// partition cuts rows into parts, which have sums of their own, and parts into tiles.
type partition struct {
	rows, parts, tileRows int
}

// rowCost describes a kernel to newPartition. All three count float32 values.
type rowCost struct {
	work    int // multiply-adds for a row
	scratch int // a row's share of a tile
	sums    int // the sums of one part
}

// newPartition makes about √rows/4 parts: enough for many cores, with few enough sums to add up.
func newPartition(rows int, cost rowCost) partition {
	const (
		leastWork   = 1 << 17
		mostSums    = 1 << 24
		mostScratch = 1 << 17
	)
	parts := int(math.Sqrt(float64(rows)) / 4)
	parts = max(1, min(parts, rows*cost.work/leastWork, mostSums/max(1, cost.sums)))
	parts = 1 << (bits.Len(uint(parts)) - 1)
	tileRows := min(64, max(8, mostScratch/cost.scratch/8*8))
	if cost.scratch > mostSums/8 {
		tileRows = 1
	}
	return partition{rows: rows, parts: parts, tileRows: min(tileRows, ceilDiv(rows, parts))}
}

// tile is a run of rows within a part.
type tile struct {
	part, first, rows int
	// later is false for a part's first tile, which starts the part's sums.
	later bool
}

// eachTile records work on every tile. Each worker makes its own scratch when it first needs it.
func eachTile[S any](p *program, cut partition, newScratch func() *S, do func(*S, tile)) {
	var scratch []*S
	s := newStage(cut.parts, func(part, worker int) {
		if scratch[worker] == nil {
			scratch[worker] = newScratch()
		}
		from, to := part*cut.rows/cut.parts, (part+1)*cut.rows/cut.parts
		for first := from; first < to; first += cut.tileRows {
			do(scratch[worker], tile{part: part, first: first, rows: min(cut.tileRows, to-first), later: first > from})
		}
	})
	scratch = make([]*S, s.workers)
	p.stages = append(p.stages, s)
}

// picker lists the rows of the data that a tile stands for.
type picker struct {
	shuffle *kernels.Shuffle // nil takes the rows in order
	step    *kernels.Step
}

func (p *program) newPicker(shuffled bool, dataRows int) picker {
	if !shuffled {
		return picker{}
	}
	return picker{shuffle: new(kernels.NewShuffle(dataRows)), step: &p.step}
}

func (p picker) pick(rows []uint32, first int) {
	if p.shuffle != nil {
		p.shuffle.Fill(rows, first, p.step)
		return
	}
	for i := range rows {
		rows[i] = uint32(first + i)
	}
}

// gatherRows copies the listed rows of src, which has cols columns.
func gatherRows(dst simd.Tile, src []float32, cols int, rows []uint32) {
	if cols == 1 {
		for i, row := range rows {
			dst.Data[i*dst.Pitch] = src[row]
		}
		return
	}
	for i, row := range rows {
		copy(dst.Row(i, cols), src[int(row)*cols:])
	}
}

// addParts adds rows from to to-1 of every part's sums, in order, onto the first part's, and
// returns those rows.
func addParts(loops *simd.Set, parts []simd.Tile, from, to int) simd.Tile {
	sums := parts[0].From(from)
	run := sums.Data[:(to-from)*sums.Pitch]
	for _, part := range parts[1:] {
		loops.Sum(run, run, part.From(from).Data, 1)
	}
	return sums
}

func newTiles(count, rows, cols int) []simd.Tile {
	tiles := make([]simd.Tile, count)
	for i := range tiles {
		tiles[i] = newTile(rows, cols)
	}
	return tiles
}
