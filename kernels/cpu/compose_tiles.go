package cpu

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// view is a window on a matrix, or on its transpose.
type view struct {
	stored     simd.Tile // starts at the window's first value
	rows, cols int
	transposed bool
}

func viewOf(data kernels.Buffer, rows, cols int) view {
	return view{stored: simd.Tile{Data: values(data), Pitch: cols}, rows: rows, cols: cols}
}

func (v view) transpose() view { return view{v.stored, v.cols, v.rows, !v.transposed} }

// window returns at most rows × cols values, from a place on. A view of nothing stays so.
func (v view) window(row, col, rows, cols int) view {
	v.rows, v.cols = min(rows, v.rows-row), min(cols, v.cols-col)
	if v.transposed {
		row, col = col, row
	}
	if v.stored.Data != nil {
		v.stored.Data = v.stored.Data[row*v.stored.Pitch+col:]
	}
	return v
}

// A task takes a block of at most this many rows and columns.
const (
	composeBlock  = 2 * simd.Strip
	composeStrips = composeBlock / simd.Strip
)

// composeCut divides a result into blocks. No sum crosses blocks, so it may follow the number of cores.
type composeCut struct {
	rows, cols, down, across int
}

func (p *program) newComposeCut(rows, cols, depth, parts int) composeCut {
	const leastRows, leastWork, tasksPerCore, storing = 32, 1 << 17, 2, 16
	c := composeCut{rows: composeBlock, cols: composeBlock}
	for {
		c.down, c.across = ceilDiv(rows, c.rows), ceilDiv(cols, c.cols)
		tasks := c.blocks() * parts
		if tasks >= tasksPerCore*p.workers || rows*simd.Pad(cols)*(depth+storing)/tasks < leastWork || c.rows == leastRows {
			return c
		}
		if c.rows == simd.Strip && c.cols > simd.Strip {
			c.cols /= 2
		} else {
			c.rows /= 2
		}
	}
}

func (c composeCut) blocks() int { return c.down * c.across }

// corner is the first row and column of a block.
func (c composeCut) corner(block int) (row, col int) {
	return block / c.across * c.rows, block % c.across * c.cols
}

// composer is one worker's tiles, and the moves between them and the matrices.
type composer struct {
	*simd.ComposeSet
	loops   *simd.Set
	keying  kernels.Keying
	inOrder [composeBlock]uint32

	scalars, panel, gains simd.Tile
	sums, own             [composeStrips]simd.Tile
	live                  [composeBlock]uint64
	bounds                [simd.Chunk]float32 // of each row of the panel
	floors                [composeStrips][composeBlock]float32
}

// eachComposeTask records tasks whose sums have at most so many rows.
func (p *program) eachComposeTask(tasks, rows int, how kernels.Composition, do func(c *composer, task int)) {
	rows = min(rows, composeBlock)
	tile := func(rows, pitch int) simd.Tile { return simd.Tile{Data: aligned[float32](rows * pitch), Pitch: pitch} }
	composers := perWorker(p, func() *composer {
		c := &composer{
			ComposeSet: &p.loops.Compose, loops: p.loops, keying: how.Keying(),
			scalars: tile(rows, simd.Chunk), panel: tile(simd.Chunk, simd.StripPitch), gains: tile(simd.Chunk, simd.StripPitch),
		}
		for i := range composeStrips {
			c.sums[i], c.own[i] = tile(rows, simd.StripPitch), tile(rows, simd.StripPitch)
		}
		picker{}.pick(c.inOrder[:], 0)
		return c
	})
	p.tasks(tasks, func(task, worker int) { do(composers(worker), task) })
}

// readsWhole says whether the rows can be read as whole vectors, where they lie. What follows a row
// then pads it. Padding may loosen a bound, and gives sums that are not stored.
func (v view) readsWhole() bool {
	return !v.transposed && (v.rows-1)*v.stored.Pitch+simd.Pad(v.cols) <= len(v.stored.Data)
}

// load copies a view. Failing what follows a row, its last value pads it.
func (c *composer) load(dst simd.Tile, v view) {
	padded := simd.Pad(v.cols)
	switch {
	case v.readsWhole():
		c.Copy(dst, v.stored, v.rows, padded)
		return
	case v.transposed:
		c.loops.Transpose(dst, v.stored, c.inOrder[:v.cols], v.rows)
	default:
		simd.CopyTile(dst, v.stored, v.rows, v.cols)
	}
	for i := 0; i < v.rows && padded > v.cols; i++ {
		row := dst.Row(i, padded)
		fill(row[v.cols:], row[v.cols-1])
	}
}

func (c *composer) store(v view, src simd.Tile) {
	switch {
	case v.transposed:
		c.loops.Transpose(v.stored, src, c.inOrder[:v.rows], v.cols)
	case v.cols%simd.Lanes == 0:
		c.Copy(v.stored, src, v.rows, v.cols)
	default:
		simd.CopyTile(v.stored, src, v.rows, v.cols)
	}
}

func (c *composer) loadKeys(dst simd.Tile, grades view) {
	src, cols, in := grades.stored, simd.Pad(grades.cols), c.keying.In
	if !grades.readsWhole() {
		c.load(dst, grades)
		src = dst
	}
	c.Line(dst, src, grades.rows, cols, in.Scale, in.Offset, in.Min, in.Max)
	if c.keying.Mirrored {
		c.Mirror(dst, grades.rows, cols)
	}
}

// storeGrades turns traces into outputs, and spoils them.
func (c *composer) storeGrades(y view, traces simd.Tile) {
	cols, out := simd.Pad(y.cols), c.keying.Out
	if c.keying.Mirrored {
		c.Mirror(traces, y.rows, cols)
	}
	c.Line(traces, traces, y.rows, cols, out.Scale, out.Offset, out.Min, out.Max)
	c.store(y, traces)
}

// start fills a strip's sums with one value.
func (c *composer) start(sums simd.Tile, strip view, value float32) {
	c.Line(sums, sums, strip.rows, simd.Pad(strip.cols), 0, 0, value, value)
}

// trimMasks clears the bits beyond a chunk's depth, and returns those that any row has.
func trimMasks(live []uint64, depth int) (union uint64) {
	within := ^uint64(0) >> (simd.Chunk - depth)
	for i := range live {
		live[i] &= within
		union |= live[i]
	}
	return union
}

// strip is the window on some strip of v's columns.
func (v view) strip(i int) view { return v.window(0, i*simd.Strip, v.rows, simd.Strip) }

func (v view) strips() int { return ceilDiv(v.cols, simd.Strip) }
