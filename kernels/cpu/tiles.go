package cpu

import (
	"math"
	"math/bits"
	"unsafe"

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
	if pitch%32 == 0 {
		pitch += simd.Lanes
	}
	return pitch
}

func newTile(rows, cols int) simd.Tile {
	return simd.Tile{Data: aligned[float32](rows * pitchFor(cols)), Pitch: pitchFor(cols)}
}

func fill(dst []float32, value float32) {
	const short = 32
	for i := range dst[:min(short, len(dst))] {
		dst[i] = value
	}
	for n := short; n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}

// partition cuts rows into tiles, and groups those into parts, which have sums of their own.
type partition struct {
	first, rows, parts, tileRows int
}

// rowCost describes a kernel to newPartition. All three count float32 values.
type rowCost struct {
	work    int // multiply-adds for a row
	scratch int // a row's share of a tile
	sums    int // the sums of one part
}

// newPartition makes about √rows/4 parts: enough for many cores, with few enough sums to add up.
// Tiles are as long as the cache allows, since each ends with its sums leaving the lanes.
func newPartition(rows int, cost rowCost) partition {
	const leastWork, mostSums, mostScratch = 1 << 15, 1 << 24, 1 << 16
	parts := int(math.Sqrt(float64(rows)) / 4)
	parts = max(1, min(parts, rows*cost.work/leastWork, mostSums/max(1, cost.sums)))
	parts = 1 << (bits.Len(uint(parts)) - 1)
	// A short tile would save little cache where each of its values serves many sums.
	longest := min(max(mostScratch/cost.scratch, min(4*cost.sums/cost.scratch, mostTileRows/2), mostTileRows/4), mostTileRows) / simd.Lanes * simd.Lanes
	partRows := ceilDiv(rows, parts)
	return partition{rows: rows, parts: parts}.withTiles(simd.Pad(ceilDiv(partRows, ceilDiv(partRows, longest))))
}

const mostTileRows = 256

func (c partition) withTiles(tileRows int) partition {
	c.tileRows, c.parts = tileRows, min(c.parts, ceilDiv(c.rows, tileRows))
	return c
}

func (c partition) tiles() int { return ceilDiv(c.rows, c.tileRows) }

// tile is a run of rows within a part.
type tile struct {
	part, first, rows int
	// later is false for a part's first tile, and next is the length of the part's next tile, or 0.
	later bool
	next  int
}

// visit takes the tiles of a part in order.
func (c partition) visit(part int, do func(tile)) {
	from, to := part*c.tiles()/c.parts*c.tileRows, min(c.rows, (part+1)*c.tiles()/c.parts*c.tileRows)
	for at := from; at < to; at += c.tileRows {
		rows := min(c.tileRows, to-at)
		do(tile{part: part, first: c.first + at, rows: rows, later: at > from, next: min(c.tileRows, to-at-rows)})
	}
}

// eachTile records work on every tile, with scratch for each worker.
func eachTile[S any](p *program, cut partition, scratch func(worker int) *S, do func(*S, tile)) {
	p.tasks(cut.parts, func(part, worker int) {
		cut.visit(part, func(t tile) { do(scratch(worker), t) })
	})
}

func padToPanel(n int) int { return ceilDiv(n, simd.Panel) * simd.Panel }

// multiply cuts a long sum into runs whose operands stay in the nearest cache.
func multiply(loops *simd.Set, c simd.Tile, a simd.Scalars, b simd.Tile, size simd.Size, add bool) {
	const run = 128
	for first := 0; first < size.Depth; first += run {
		loops.Multiply(c, simd.Scalars{Data: a.Data[first*a.Step:], Row: a.Row, Step: a.Step}, b.From(first),
			simd.Size{Rows: size.Rows, Cols: size.Cols, Depth: min(run, size.Depth-first)}, add || first > 0)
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
