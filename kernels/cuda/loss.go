//go:build gpu

package cuda

// #include "arguments.h"
import "C"

import "github.com/fuzzygrad/fuzzygrad/kernels"

var lossKinds = map[kernels.LossKind]C.int32_t{
	kernels.SquaredError: C.SQUARED_ERROR, kernels.CrossEntropy: C.CROSS_ENTROPY, kernels.Linear: C.LINEAR,
}

func objectiveOf(o kernels.Objective) C.Objective {
	return C.Objective{
		targets: in(o.Targets), weights: in(o.Weights), upstream: in(o.Upstream),
		kind: lossKinds[o.Kind], scale: C.float(o.Scale),
	}
}

func (r *recorder) Loss(value, gradient kernels.Buffer, y kernels.Matrix, objective kernels.Objective) {
	const outputsEach = 2
	name, lanes := "loss", min(floorPower(y.Cols/outputsEach), warp)
	if y.Cols >= outputsEach*block {
		name, lanes = "lossLong", block
	}
	g := threadEach(min(y.Rows*lanes, r.tuning.fullThreads()))
	var sums partSums
	emit(r, kernel{"loss", name}, g, C.LossArgs{
		y: in(y.Data), value: sums.split(r, value, g.x), gradient: out(gradient),
		rows: C.int64_t(y.Rows), outputs: C.int32_t(y.Cols), lanes: C.int32_t(lanes), objective: objectiveOf(objective),
	})
	r.pending = sums
}
