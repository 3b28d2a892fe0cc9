//go:build gpu

package cuda

// #include "arguments.h"
import "C"

import (
	"errors"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

func (d *device) Nearest(index []int32, distance []float32, x kernels.Matrix, centres []float32) error {
	var indices, distances buffer
	return d.once(func(r *recorder) {
		indices, distances = r.allocate(x.Rows), r.allocate(x.Rows)
		emit(r, kernel{"fitter", "nearest"}, threadEach(x.Rows), C.NearestArgs{
			x: in(x.Data), centres: C.In(constant(r, centres)), index: C.Indices(indices.address), distance: out(distances),
			rows: C.int64_t(x.Rows), inputs: C.int32_t(x.Cols), count: C.int32_t(len(centres) / x.Cols),
		})
	}, func() error {
		return errors.Join(receive(d, index[:x.Rows], indices.address), receive(d, distance[:x.Rows], distances.address))
	})
}

func (d *device) Gram(design kernels.Design) ([]float64, error) {
	var sums buffer
	var gram []float64
	err := d.once(func(r *recorder) { sums = r.gram(design) }, func() error {
		gram = make([]float64, design.Columns()*design.Columns())
		return receive(d, gram, sums.address)
	})
	if err != nil {
		return nil, err
	}
	return gram, nil
}

// gram runs the staged forward pass on each chunk of rows, writes the chunk's rows of the design
// matrix, and adds their products to the buffer of float64 values that it returns.
func (r *recorder) gram(design kernels.Design) buffer {
	const floatsToADouble, leastPartRows = 2, 128
	rules, columns := design.Rules, design.Columns()
	if !design.Premises { // the firings are enough
		rules.Order, rules.Outputs, rules.Conclusions = 0, 0, nil
	}
	s := r.newStages(newSugenoCall(kernels.SugenoJob{X: design.X, Rules: rules}, nil, kernels.SugenoGradients{}), columns)

	tiles, size := ceilDiv(columns, C.GRAM_TILE), columns*columns*floatsToADouble
	parts := clamp(min(s.chunkRows/leastPartRows, r.tuning.fullThreads()/block/(tiles*tiles)), 1, r.tuning.mostParts(size))
	entries, sums := r.allocate(s.chunkRows*columns), r.allocate(parts*size)
	args := C.GramArgs{design: in(entries), gram: C.Doubles(sums.address), columns: C.int32_t(columns), parts: C.int32_t(parts)}
	for rows := range s.chunks() {
		s.forward(rows)
		emit(r, kernel{"fitter", "design"}, threadEach(rows*columns), C.DesignArgs{
			sugeno: s.args, targets: in(design.Targets), weights: in(design.Weights), design: out(entries), columns: args.columns,
			coefficients: C.int32_t(design.Rules.Coefficients()), targetCount: C.int32_t(design.Rules.Outputs), output: C.int32_t(design.Output),
		})
		args.rows = C.int32_t(rows)
		emit(r, kernel{"fitter", "gram"}, geometry{x: tiles, y: tiles, z: parts, threads: block}, args)
		args.accumulate = 1
	}
	emit(r, kernel{"fitter", "finishGram"}, threadEach(columns*columns), args)
	return sums
}
