//go:build gpu

package cuda

// #include "compose_arguments.h"
import "C"

import (
	"fmt"
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// composeRules names each norm's kernels.
var composeRules = [...]string{
	kernels.MinMax: "minMax", kernels.MaxProduct: "maxProduct", kernels.Product: "product",
	kernels.Lukasiewicz: "lukasiewicz", kernels.Godel: "implication", kernels.Goguen: "implication",
}

// longestSide keeps the bytes of a row within 32 bits.
const longestSide = 1<<30 - 1

func viewOf(data C.Out, rows, cols int) C.View {
	const quad = 4
	return C.View{
		data: data, storedRows: C.int32_t(rows), storedColumns: C.int32_t(cols), rowBytes: C.uint32_t(cols * floatBytes),
		aligned: truth(data%(quad*floatBytes) == 0 && cols%quad == 0),
	}
}

func transposed(v C.View) C.View {
	v.transposed ^= 1
	return v
}

func composeArgs(how kernels.Composition) C.ComposeArgs {
	k := how.Keying()
	keying := C.Keying{
		inScale: C.float(k.In.Scale), inOffset: C.float(k.In.Offset), outScale: C.float(k.Out.Scale), outOffset: C.float(k.Out.Offset),
		start: C.float(k.Start), mirrorScale: 1, plain: truth(k.In.Scale == 1 && k.In.Offset == 0 && !k.Mirrored),
	}
	if k.Mirrored {
		keying.mirrorScale, keying.mirrorOffset = -1, C.int32_t(math.Float32bits(2))
	}
	return C.ComposeArgs{norms: C.int32_t(how.Norms), isAnd: truth(how.And), keying: keying, chunkStride: 1}
}

// sweep is the launch for rows × cols sums, each over some depth.
type sweep struct {
	rows, cols, depth int
	wide              bool
	geometry          geometry // its y is the number of parts of the depth
}

// newSweep splits the depth if the tiles alone would leave the GPU idle. Height is that of a wide tile.
func (t tuning) newSweep(rows, cols, depth, height int) sweep {
	const leastChunks, threadsEach = 4, 512 // for a part; on one multiprocessor
	s := sweep{rows: rows, cols: cols, depth: depth, wide: 2*roundUp(cols, C.COMPOSE_WIDE) <= 3*roundUp(cols, C.COMPOSE_NARROW)}
	s.geometry = geometry{x: ceilDiv(rows, C.COMPOSE_TALL) * ceilDiv(cols, C.COMPOSE_NARROW), threads: C.COMPOSE_NARROW_THREADS}
	if s.wide {
		s.geometry = geometry{x: ceilDiv(rows, height) * ceilDiv(cols, C.COMPOSE_WIDE), threads: block}
	}
	chunks := ceilDiv(depth, C.COMPOSE_CHUNK)
	parts := clamp(t.wave*threadsEach/s.geometry.threads/s.geometry.x, 1, min(chunks/leastChunks, t.mostParts(rows*cols)))
	s.geometry.y = ceilDiv(chunks, ceilDiv(chunks, parts))
	return s
}

func (s sweep) partChunks() int { return ceilDiv(ceilDiv(s.depth, C.COMPOSE_CHUNK), s.geometry.y) }

func (s sweep) emit(r *recorder, k kernel, args C.ComposeArgs) {
	args.rows, args.columns, args.depth, args.partChunks = C.int32_t(s.rows), C.int32_t(s.cols), C.int32_t(s.depth), C.int32_t(s.partChunks())
	args.mostLive = C.int32_t(r.tuning.mostLive)
	if longest := max(s.rows, s.cols, s.depth); longest > longestSide && r.err == nil {
		r.err = fmt.Errorf("the job is too large for the GPU: a composition has a side of %d", longest)
	}
	if s.wide {
		k.name += "Wide"
	} else {
		k.name += "Narrow"
	}
	emit(r, k, s.geometry, args)
}

func (r *recorder) Compose(y, trace kernels.Buffer, job kernels.ComposeJob) {
	rows, depth, cols, norms := job.X.Rows, job.X.Cols, job.M.Cols, job.How.Norms
	height := C.COMPOSE_SHORT
	if norms == kernels.MinMax {
		height = C.COMPOSE_TALL
	}
	s, args, k := r.tuning.newSweep(rows, cols, depth, height), composeArgs(job.How), kernel{"compose", composeRules[norms]}
	args.scalars, args.panel = transposed(viewOf(out(job.X.Data), rows, depth)), viewOf(out(job.M.Data), depth, cols)
	args.sums, args.y = viewOf(out(trace), rows, cols), viewOf(out(y), rows, cols)
	parts := s.geometry.y
	if parts > 1 {
		args.sums, args.y = viewOf(out(r.borrow(parts*rows*cols)), rows, cols), C.View{}
	}
	if norms.Selects() {
		args.chunkStride = C.int32_t(kernels.ChunkStride(s.partChunks()))
	}

	// Terms are skipped by their scalars. Either side can give those, with the same bits, so a
	// large job has a launch for each, and a sample of the data decides which one runs.
	if other := r.tuning.newSweep(cols, rows, depth, height); s.wide && other.wide && norms < kernels.Godel && rows*depth*cols >= r.tuning.choiceWork {
		args.choice = C.Indices(r.allocate(1).address)
		emit(r, kernel{"compose", "choose"}, geometry{x: 1, threads: largeBlock}, C.ComposeChoiceArgs{
			choice: args.choice, x: in(job.X.Data), m: in(job.M.Data),
			xLength: C.int64_t(rows * depth), mLength: C.int64_t(depth * cols), isAnd: args.isAnd,
		})
		swapped := args
		swapped.scalars, swapped.panel, swapped.sums, swapped.y, swapped.turn = args.panel, args.scalars, transposed(args.sums), transposed(args.y), 1
		other.geometry.y = parts
		other.emit(r, k, swapped)
	}
	s.emit(r, k, args)

	if parts > 1 {
		emit(r, kernel{"compose", "merge"}, threadEach(rows*cols), C.ComposeMergeArgs{
			y: out(y), trace: out(trace), parts: args.sums.data, length: C.int64_t(rows * cols),
			partCount: C.int32_t(parts), norms: args.norms, keying: args.keying,
		})
	}
}

func (r *recorder) ComposeGradient(by kernels.ComposeGradients, byY, trace kernels.Buffer, job kernels.ComposeJob) {
	rows, n, cols := job.X.Rows, job.X.Cols, job.M.Cols
	x, m := viewOf(out(job.X.Data), rows, n), viewOf(out(job.M.Data), n, cols)
	traces, gains := viewOf(out(trace), rows, cols), viewOf(out(byY), rows, cols)
	args, k := composeArgs(job.How), kernel{"compose_gradient", composeRules[job.How.Norms]}
	args.traced = truth(job.How.Traced())
	var sums partSums
	if by.X != nil {
		s := r.tuning.newSweep(n, rows, cols, C.COMPOSE_SHORT)
		args.scalars, args.panel, args.gains, args.own, args.byInputs = transposed(m), transposed(traces), transposed(gains), transposed(x), 1
		args.sums = transposed(viewOf(sums.split(r, by.X, s.geometry.y), rows, n))
		s.emit(r, k, args)
	}
	if by.M != nil {
		s := r.tuning.newSweep(n, cols, rows, C.COMPOSE_SHORT)
		args.scalars, args.panel, args.gains, args.own, args.byInputs = x, traces, gains, m, 0
		args.sums = viewOf(sums.split(r, by.M, s.geometry.y), n, cols)
		if job.How.Directed {
			k.name += "Directed"
		}
		s.emit(r, k, args)
	}
	r.pending = append(r.pending, sums...)
}

func (r *recorder) Complemented(dst kernels.Buffer, x kernels.Matrix) {
	r.complement("complemented", dst, x.Data, x)
}

func (r *recorder) ComplementedGradient(byX kernels.Matrix, byDst kernels.Buffer) {
	r.complement("complementedGradient", byX.Data, byDst, byX)
}

func (r *recorder) complement(name string, dst, src kernels.Buffer, x kernels.Matrix) {
	emit(r, kernel{"compose", name}, threadEach(x.Data.Len()), C.ComplementArgs{dst: out(dst), src: in(src), length: C.int64_t(x.Data.Len()), columns: C.int32_t(x.Cols)})
}
