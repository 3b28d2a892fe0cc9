//go:build gpu

package cuda

// #include "dense_arguments.h"
import "C"

import "github.com/fuzzygrad/fuzzygrad/kernels"

// stagedNetwork takes a perceptron through its layers a chunk of rows at a time.
type stagedNetwork struct {
	denseCall
	r         *recorder
	layers    []C.DenseLayer
	parts     []int // of each layer's gradient
	lossParts int
	loss      C.Out

	// A chunk's picked rows and their inputs, each layer's outputs, and the gradients by two layers' z.
	picked, inputs kernels.Buffer
	results        []kernels.Buffer
	deltas         [2]kernels.Buffer
}

func (s *stagedNetwork) kernel(name string) kernel {
	return kernel{s.r.tuning.denseModule("dense_staged"), name}
}

func pieces(rows, columns int) geometry {
	return geometry{x: ceilDiv(rows, C.PIECE_ROWS), y: ceilDiv(columns, C.PIECE_COLUMNS), threads: block}
}

func (r *recorder) denseStaged(c denseCall) {
	const leastPartRows, resident = 64, 2
	s := &stagedNetwork{denseCall: c, r: r, layers: c.describe()}
	chunkRows := s.layOut()
	var sums partSums
	for i, l := range c.Layers {
		g := pieces(l.Weights.Rows+1, l.Weights.Cols)
		parts := clamp(resident*r.tuning.wave/(g.x*g.y), 1, min(ceilDiv(chunkRows, leastPartRows), r.tuning.mostParts(l.Weights.Data.Len())))
		s.layers[i].byWeights, s.layers[i].byBiases = sums.split(r, c.by.Weights[i], parts), sums.split(r, c.by.Biases[i], parts)
		s.parts = append(s.parts, parts)
	}
	s.lossParts = threadEach(min(chunkRows*c.outputs(), r.tuning.fullThreads())).x
	s.loss = sums.split(r, c.by.Loss, s.lossParts)
	for first := 0; first < c.Rows() && r.err == nil; first += chunkRows {
		s.chunk(first, min(chunkRows, c.Rows()-first))
	}
	r.pending = sums
}

// layOut shares the workspace out, and returns the rows in a chunk.
func (s *stagedNetwork) layOut() (chunkRows int) {
	rowFloats, widest := 0, 0
	for _, l := range s.Layers {
		rowFloats, widest = rowFloats+l.Weights.Cols, max(widest, l.Weights.Cols)
	}
	if s.y != nil {
		widest = 0
	}
	if rowFloats += len(s.deltas) * widest; s.Batch > 0 {
		rowFloats += 1 + s.X.Cols
	}
	chunkRows = ceilDiv(s.Rows(), ceilDiv(s.Rows(), max(1, s.r.tuning.workspaceFloats/rowFloats)))
	workspace := s.r.borrow(chunkRows * rowFloats)
	take := func(columns int) kernels.Buffer {
		taken := buffer{workspace.address, chunkRows * columns}
		workspace = buffer{workspace.at(taken.length), workspace.length - taken.length}
		return taken
	}
	for _, l := range s.Layers {
		s.results = append(s.results, take(l.Weights.Cols))
	}
	if s.deltas = [2]kernels.Buffer{take(widest), take(widest)}; s.Batch > 0 {
		s.picked, s.inputs = take(1), take(s.X.Cols)
	}
	return chunkRows
}

func (s *stagedNetwork) chunk(first, rows int) {
	rowsOf := func(b kernels.Buffer, columns int) kernels.Buffer {
		return b.Slice(first*columns, (first+rows)*columns)
	}
	ends := C.DenseChunkArgs{
		x: in(s.X.Data), objective: objectiveOf(s.Objective), shuffle: s.shuffle(), picked: C.Indices(own(s.picked).address),
		values: out(s.inputs), loss: s.loss, first: C.int64_t(first), rows: C.int32_t(rows), columns: C.int32_t(s.X.Cols),
	}
	units := append([]kernels.Buffer{s.inputs}, s.results...)
	if s.Batch > 0 {
		emit(s.r, s.kernel("densePick"), threadEach(rows*warp), ends)
	} else {
		units[0] = rowsOf(s.X.Data, s.X.Cols)
	}
	depth := len(s.layers)
	if s.y != nil {
		units[depth] = rowsOf(s.y, s.outputs())
	}
	stage := func(i int, dst kernels.Buffer, sigmoid bool) C.DenseStageArgs {
		return C.DenseStageArgs{layer: s.layers[i], units: in(units[i]), dst: out(dst), rows: C.int32_t(rows), accumulate: truth(first > 0), sigmoid: truth(sigmoid)}
	}
	for i, l := range s.Layers {
		emit(s.r, s.kernel("denseForward"), pieces(rows, l.Weights.Cols), stage(i, units[i+1], i+1 < depth || s.y != nil))
	}
	if s.y != nil {
		return
	}
	delta, lowest := units[depth], s.by.Lowest()
	ends.values, ends.columns = out(delta), C.int32_t(s.outputs())
	emit(s.r, s.kernel("denseCompare"), geometry{x: s.lossParts, threads: block}, ends)
	for i := depth - 1; i >= lowest; i-- {
		w, below := s.Layers[i].Weights, s.deltas[i%2]
		if i == 0 && s.by.X != nil {
			below = rowsOf(s.by.X, w.Rows)
		}
		args := stage(i, below, i > 0)
		args.delta, args.partRows = in(delta), C.int32_t(ceilDiv(rows, s.parts[i]))
		if s.by.Wants(i) {
			g := pieces(w.Rows+1, w.Cols)
			g.z = s.parts[i]
			emit(s.r, s.kernel("denseWeights"), g, args)
		}
		if i > lowest || s.by.X != nil {
			emit(s.r, s.kernel("denseBackward"), pieces(rows, w.Rows), args)
		}
		delta = below
	}
}
