package trainer

import (
	"errors"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// normalEquations forms and solves least-squares problems for rule bases on rows that stay on the device.
type normalEquations struct {
	device kernels.Device
	rows   int
	data   []kernels.Buffer // inputs, targets, weights
}

func newNormalEquations(device kernels.Device, rows datasets.Rows) (e *normalEquations, err error) {
	e = &normalEquations{device: device, rows: rows.N}
	e.data, err = upload(device, rows.X, rows.Y, rows.Weights)
	return e, err
}

func (e *normalEquations) close() { free(e.device, e.data) }

// upload returns nil for a nil slice.
func upload(device kernels.Device, slices ...[]float32) ([]kernels.Buffer, error) {
	buffers := make([]kernels.Buffer, len(slices))
	for i, values := range slices {
		if values == nil {
			continue
		}
		buffer, err := device.Upload(values)
		if err != nil {
			free(device, buffers)
			return nil, err
		}
		buffers[i] = buffer
	}
	return buffers, nil
}

func free(device kernels.Device, buffers []kernels.Buffer) {
	for _, buffer := range buffers {
		if buffer != nil {
			device.Free(buffer)
		}
	}
}

// conclusionsOnly, as the output given to gram, leaves the premises' columns out.
const conclusionsOnly = -1

// gram returns AᵀA for the kernels.Design whose premise columns are those of one output.
func (e *normalEquations) gram(t tables, output int) (*mat.SymDense, error) {
	design := kernels.Design{
		X: kernels.Matrix{Data: e.data[0], Rows: e.rows, Cols: t.inputs}, Targets: e.data[1], Weights: e.data[2],
		Rules:    kernels.SugenoRules{Inputs: t.inputs, Rules: t.rules, Outputs: t.outputs, Order: t.order, Sharpness: 1},
		Premises: output != conclusionsOnly, Output: max(0, output),
	}
	if t.grid == nil {
		design.Rules.Sharpness /= float32(t.inputs)
	}
	buffers, err := upload(e.device, t.expand(t.centres), t.expand(t.logWidths), t.conclusions)
	if err != nil {
		return nil, err
	}
	defer free(e.device, buffers)
	design.Rules.Centres, design.Rules.LogWidths, design.Rules.Conclusions = buffers[0], buffers[1], buffers[2]
	sums, err := e.device.Gram(design)
	if err != nil {
		return nil, err
	}
	return mat.NewSymDense(design.Columns(), sums), nil
}

// block views rows top to bottom-1 and columns left to right-1 of a gram matrix, which is stored whole.
func block(gram *mat.SymDense, top, bottom, left, right int) *mat.Dense {
	n := gram.SymmetricDim()
	return mat.NewDense(n, n, gram.RawSymmetric().Data).Slice(top, bottom, left, right).(*mat.Dense)
}

// solution is the best conclusions for some fuzzy sets.
type solution struct {
	factor       blas64.Triangular // of ΦᵀΦ + ridge
	coefficients *mat.Dense        // a column for each output
	// cost is the sum of the squared errors, plus the ridge's penalty.
	cost float64
}

func (t tables) solve(gram *mat.SymDense, ridge float64) (s solution, err error) {
	n, columns := t.unknowns(), gram.SymmetricDim()
	if s.factor, err = factorise(gram.SliceSym(0, n), ridge); err != nil {
		return s, err
	}
	moments := block(gram, 0, n, columns-t.outputs, columns)
	s.coefficients = solveWith(s.factor, moments)
	for k := range t.outputs {
		target := columns - t.outputs + k
		s.cost += gram.At(target, target) - mat.Dot(moments.ColView(k), s.coefficients.ColView(k))
	}
	return s, nil
}

// factorise returns the upper Cholesky factor of a + ridge·I, raising the ridge if rounding has left
// that indefinite. A small ridge is meant to allow a high condition number, so that is not estimated.
func factorise(a mat.Symmetric, ridge float64) (blas64.Triangular, error) {
	const attempts = 7
	ridged := mat.NewSymDense(a.SymmetricDim(), nil)
	for range attempts {
		for i := range ridged.CopySym(a) {
			ridged.SetSym(i, i, a.At(i, i)+ridge)
		}
		if factor, definite := lapack64.Potrf(ridged.RawSymmetric()); definite {
			return factor, nil
		}
		ridge *= 10
	}
	return blas64.Triangular{}, errors.New("least squares found no stable solution: try a larger --ridge")
}

func solveWith(factor blas64.Triangular, b mat.Matrix) *mat.Dense {
	x := mat.DenseCopyOf(b)
	lapack64.Potrs(factor, x.RawMatrix())
	return x
}

// table lays a solution out as t's conclusions.
func (t tables) table(s solution) []float32 {
	conclusions := make([]float32, t.unknowns()*t.outputs)
	for i := range conclusions {
		row, r := i/t.rules, i%t.rules
		conclusions[i] = float32(s.coefficients.At(row/t.outputs*t.rules+r, row%t.outputs))
	}
	return conclusions
}
