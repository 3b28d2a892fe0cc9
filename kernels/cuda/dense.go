//go:build gpu

package cuda

// #include "dense_arguments.h"
import "C"

import "github.com/fuzzygrad/fuzzygrad/kernels"

// denseCall is one use of a perceptron: a job, and the results that are wanted. With y it has no
// objective.
type denseCall struct {
	kernels.DenseJob
	y  kernels.Buffer
	by kernels.DenseGradients
}

func (r *recorder) Dense(y kernels.Buffer, x kernels.Matrix, layers []kernels.DenseLayer) {
	none := make([]kernels.Buffer, len(layers))
	r.dense(denseCall{kernels.DenseJob{X: x, Layers: layers}, y, kernels.DenseGradients{Weights: none, Biases: none}})
}

func (r *recorder) DenseGradient(by kernels.DenseGradients, job kernels.DenseJob) {
	r.dense(denseCall{job, nil, by})
}

func (r *recorder) dense(c denseCall) {
	if f, fits := r.tuning.fusedNetwork(c); fits {
		r.denseFused(c, f)
	} else {
		r.denseStaged(c)
	}
}

// denseModule chooses between the two builds of a source.
func (t tuning) denseModule(name string) string {
	if t.tensorCores {
		return name + "_sm80"
	}
	return name
}

func (c denseCall) outputs() int { return c.Layers[len(c.Layers)-1].Weights.Cols }

func (c denseCall) shuffle() C.Shuffle {
	if c.Batch == 0 {
		return C.Shuffle{}
	}
	return shuffleOf(c.X.Rows)
}

// describe lists the layers, with no gradients yet.
func (c denseCall) describe() (layers []C.DenseLayer) {
	for _, l := range c.Layers {
		layers = append(layers, C.DenseLayer{weights: in(l.Weights.Data), biases: in(l.Biases), inputs: C.int32_t(l.Weights.Rows), outputs: C.int32_t(l.Weights.Cols)})
	}
	return layers
}

func (r *recorder) Choose(dst, a, b, first, second kernels.Buffer) {
	emit(r, kernel{"dense_sets", "choose"}, threadEach(dst.Len()), C.ChooseArgs{
		dst: out(dst), a: in(a), b: in(b), first: in(first), second: in(second), length: C.int64_t(dst.Len()),
	})
}

func (r *recorder) ShiftColumns(dst, src kernels.Matrix, shift int) {
	emit(r, kernel{"dense_sets", "shiftColumns"}, threadEach(dst.Rows*dst.Cols), C.ShiftArgs{
		dst: out(dst.Data), src: in(src.Data), rows: C.int64_t(dst.Rows), columns: C.int32_t(dst.Cols), srcColumns: C.int32_t(src.Cols), shift: C.int32_t(shift),
	})
}

func (r *recorder) Scale(dst, src, factor kernels.Buffer) {
	emit(r, kernel{"dense_sets", "scale"}, threadEach(dst.Len()), C.AddArgs{dst: out(dst), a: in(src), b: in(factor), length: C.int64_t(dst.Len())})
}
