package trainer

import (
	"errors"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// source is training rows that can be read from any place.
type source interface {
	Len() int
	Read(into datasets.Rows, first int) error
}

// heldRows is a source in host memory.
type heldRows struct{ datasets.Rows }

func (h heldRows) Len() int { return h.N }

func (h heldRows) Read(into datasets.Rows, first int) error {
	rows := h.Slice(first, first+into.N)
	copy(into.X, rows.X)
	copy(into.Y, rows.Y)
	copy(into.Weights, rows.Weights)
	return nil
}

// eachBlock visits all the rows that a run on some of the data's trains on, in order. The visit may
// not keep them.
func (j *job) eachBlock(rows datasets.Rows, visit func(datasets.Rows) error) error {
	spool := j.data.Spool
	if spool == nil {
		return visit(rows)
	}
	block := blankRows(j.data.Rows, j.data.Train)
	for first := 0; first < spool.Len(); first += block.N {
		block = block.Slice(0, min(block.N, spool.Len()-first))
		if err := spool.Read(block, first); err != nil {
			return err
		}
		if err := visit(block); err != nil {
			return err
		}
	}
	return nil
}

// rowValues is the number of float32 values in one of the rows.
func rowValues(rows datasets.Rows) int {
	return (len(rows.X) + len(rows.Y) + len(rows.Weights)) / max(rows.N, 1)
}

// blankRows returns n rows of zeros, shaped like some others.
func blankRows(like datasets.Rows, n int) datasets.Rows {
	blank := func(values []float32) []float32 {
		if values == nil {
			return nil
		}
		return make([]float32, n*(len(values)/like.N))
	}
	return datasets.Rows{N: n, X: blank(like.X), Y: blank(like.Y), Weights: blank(like.Weights)}
}

// feed streams rows that do not fit on the device through a window that does. A window is a run
// of blocks from shuffled passes over the source, and the step shuffles the rows within it. Which
// rows a window holds depends only on its number.
type feed struct {
	source source
	encode func(datasets.Rows) datasets.Rows
	seed   uint32
	// raw is the buffer that the next window is read into, while the device works on this one.
	raw       datasets.Rows
	blockRows int
	loaded    int // the window on the device
	ahead     int // the window that pending will give
	pending   chan window
}

type window struct {
	rows datasets.Rows
	err  error
}

func newFeed(from source, raw datasets.Rows, encode func(datasets.Rows) datasets.Rows, seed uint64) *feed {
	// Blocks are long enough to read at a disk's speed, and short enough that a window mixes many.
	const blockValues, leastBlocks = 1 << 14, 256
	return &feed{
		source: from, encode: encode, seed: uint32(seed) + 1, raw: raw, loaded: -1,
		blockRows: max(1, min(blockValues/rowValues(raw), raw.N/leastBlocks)),
	}
}

func (f *feed) read(number int) window {
	total := f.source.Len()
	blocks, each := ceilDiv(total, f.blockRows), ceilDiv(f.raw.N, f.blockRows)
	picked, shuffle := make([]uint32, each), kernels.NewShuffle(blocks)
	shuffle.Fill(picked, 0, new(kernels.Step{Seed: f.seed}.From(number*each, blocks)))
	for i, block := range picked {
		into := f.raw.Slice(i*f.blockRows, min((i+1)*f.blockRows, f.raw.N))
		if err := f.source.Read(into, min(int(block)*f.blockRows, total-into.N)); err != nil {
			return window{err: err}
		}
	}
	return window{rows: f.encode(f.raw)}
}

// loadWindow puts a window on the device, and starts to read the next.
func (d *descent) loadWindow(number int) error {
	f := d.feed
	if number == f.loaded {
		return nil
	}
	w, expected := f.wait(), f.ahead == number
	if w.rows.N == 0 && w.err == nil || !expected {
		w = f.read(number)
	}
	if w.err != nil {
		return w.err
	}
	err := errors.Join(d.step.Set(d.data.x, w.rows.X), d.step.Set(d.data.y, w.rows.Y))
	if err == nil && w.rows.Weights != nil {
		err = d.step.Set(d.data.weights, w.rows.Weights)
	}
	next := make(chan window, 1)
	f.loaded, f.ahead, f.pending = number, number+1, next
	go func() { next <- f.read(number + 1) }()
	return err
}

// wait ends any read in the background, and returns its window.
func (f *feed) wait() (w window) {
	if f.pending != nil {
		w, f.pending = <-f.pending, nil
	}
	return w
}
