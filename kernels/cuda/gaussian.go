//go:build gpu

package cuda

// #include "arguments.h"
import "C"

import "github.com/fuzzygrad/fuzzygrad/kernels"

func (r *recorder) gaussianArgs(sets kernels.GaussianSets) C.GaussianArgs {
	return C.GaussianArgs{
		x: in(sets.X.Data), centres: in(sets.Centres), logWidths: in(sets.LogWidths),
		rows: C.int64_t(sets.X.Rows), grid: r.gridOf(sets.Grid, 1),
	}
}

func (r *recorder) Gaussian(grades kernels.Buffer, sets kernels.GaussianSets) {
	args := r.gaussianArgs(sets)
	args.grades = out(grades)
	emit(r, kernel{"gaussian", "gaussian"}, threadEach(grades.Len()), args)
}

func (r *recorder) GaussianGradient(by kernels.GaussianGradients, byGrades kernels.Buffer, sets kernels.GaussianSets) {
	args := r.gaussianArgs(sets)
	args.byGrades, args.byX = in(byGrades), out(by.X)
	if by.X != nil {
		emit(r, kernel{"gaussian", "gaussianInputGradient"}, threadEach(by.X.Len()), args)
	}
	if by.Centres == nil && by.LogWidths == nil {
		return
	}
	const leastRows = 16
	terms := sets.Grid.Terms()
	parts := clamp(sets.X.Rows/leastRows, 1, r.tuning.fullThreads()/terms)
	var sums partSums
	args.parts, args.byCentres, args.byLogWidths = C.int32_t(parts), sums.split(r, by.Centres, parts), sums.split(r, by.LogWidths, parts)
	emit(r, kernel{"gaussian", "gaussianSetGradient"}, threadEach(parts*terms), args)
	r.pending = sums
}
