//go:build gpu

package cuda

// #include "arguments.h"
import "C"

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

func (r *recorder) Add(dst, a, b kernels.Buffer) {
	emit(r, kernel{"array", "add"}, threadEach(dst.Len()), C.AddArgs{dst: out(dst), a: in(a), b: in(b), length: C.int64_t(dst.Len())})
}

func (r *recorder) Copy(dst, src kernels.Buffer) { r.Add(dst, src, nil) }

func (r *recorder) Gather(dst, src kernels.Matrix) {
	const sector = 8 // floats in one memory transaction
	lanes := clamp(ceilPower(ceilDiv(dst.Cols, C.GATHER_EACH)), min(sector, floorPower(dst.Cols)), block)
	emit(r, kernel{"array", "gather"}, threadEach(dst.Rows*lanes), C.GatherArgs{
		dst: out(dst.Data), src: in(src.Data), rows: C.int64_t(dst.Rows), columns: C.int32_t(dst.Cols),
		lanes: C.int32_t(lanes), shuffle: shuffleOf(src.Rows),
	})
}

func shuffleOf(rows int) C.Shuffle {
	s := kernels.NewShuffle(rows)
	return C.Shuffle{rows: C.uint32_t(s.Rows), height: C.uint32_t(s.Height), width: C.uint32_t(s.Width)}
}

func (r *recorder) Spread(dst kernels.Matrix, base, shared kernels.Buffer, grid kernels.Grid) {
	args := r.gridArgs(dst, shared, grid)
	args.base = in(base)
	emit(r, kernel{"array", "spread"}, threadEach(dst.Rows*dst.Cols), args)
}

// Collect needs no launch of its own for the sums of whole rows of a table that is still in parts.
func (r *recorder) Collect(shared kernels.Buffer, src kernels.Matrix, grid kernels.Grid) {
	for _, sum := range r.pending {
		if sum.total == own(src.Data) && sum.width == 1 && grid.Terms() == len(grid) && sum.count*src.Cols <= 4*r.tuning.longSum {
			r.pending = append(r.pending, partSum{own(shared), sum.parts, sum.count, src.Cols})
			return
		}
	}
	threads := clamp(ceilPower(largeBlock*src.Cols/r.tuning.longSum), warp, largeBlock)
	emit(r, kernel{"array", "collect"}, geometry{x: grid.Terms(), threads: threads}, r.gridArgs(src, shared, grid))
}

func (r *recorder) gridArgs(table kernels.Matrix, shared kernels.Buffer, grid kernels.Grid) C.GridArgs {
	return C.GridArgs{table: out(table.Data), shared: out(shared), columns: C.int32_t(table.Cols), grid: r.gridOf(grid, table.Cols)}
}

// gridOf puts a grid's tables on the device. Periods stop growing at the number of columns.
func (r *recorder) gridOf(grid kernels.Grid, columns int) C.Grid {
	terms := grid.Terms()
	axes, inputOfTerm := make([]C.Axis, len(grid)), make([]int32, terms)
	first, period := terms, 1
	for input, count := range slices.Backward(grid) {
		first -= count
		axes[input] = C.Axis{first: C.int32_t(first), terms: C.int32_t(count), period: C.int32_t(period)}
		for term := range count {
			inputOfTerm[first+term] = int32(input)
		}
		period = min(period*count, columns)
	}
	return C.Grid{
		axes: C.Axes(constant(r, axes)), inputOfTerm: C.Indices(constant(r, inputOfTerm)),
		inputs: C.int32_t(len(grid)), terms: C.int32_t(terms),
	}
}
