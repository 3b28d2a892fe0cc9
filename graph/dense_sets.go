package graph

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Minimum is the smaller of two matrices, value by value: the AND of the sets that two conditions
// conclude. The gradient goes to the smaller, and in a tie to a.
func Minimum(a, b *G.Node) (*G.Node, error) { return extreme("minimum", a, b, 0, 1) }

// Maximum is the larger of two matrices, value by value: their OR. The gradient goes to the
// larger, and in a tie to a.
func Maximum(a, b *G.Node) (*G.Node, error) { return extreme("maximum", a, b, 1, 0) }

// extreme takes a where the input numbered low is at most the one numbered high, and elsewhere b.
func extreme(name string, a, b *G.Node, low, high int) (*G.Node, error) {
	if err := expect("the first matrix of a "+name, a, anyLength, anyLength); err != nil {
		return nil, err
	}
	if err := expect("the second matrix of a "+name, b, a.Shape()...); err != nil {
		return nil, err
	}
	return (&op{
		name: name, inputs: G.Nodes{a, b}, results: shapes(a),
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.Choose(out[0], in[low].Data, in[high].Data, in[0].Data, in[1].Data)
		},
		derive: func(upstream *G.Node) (G.Nodes, error) {
			return (&op{
				name: name + " gradient", inputs: G.Nodes{a, b, upstream}, results: shapes(a, b), gradientOf: G.Nodes{a, b},
				record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
					if out[0] != nil {
						r.Choose(out[0], in[low].Data, in[high].Data, in[2].Data, nil)
					}
					if out[1] != nil {
						r.Choose(out[1], in[low].Data, in[high].Data, nil, in[2].Data)
					}
				},
			}).applyAll()
		},
	}).apply()
}

// Columns returns columns from to to-1 of a matrix: one variable's set, from a row of several.
func Columns(x *G.Node, from, to int) (*G.Node, error) {
	if err := expect("the matrix to take columns of", x, anyLength, anyLength); err != nil {
		return nil, err
	}
	if from < 0 || to <= from || to > x.Shape()[1] {
		return nil, fmt.Errorf("graph: cannot take columns %d to %d of a matrix that has %d", from, to-1, x.Shape()[1])
	}
	return shiftColumns(x, from, to-from).apply()
}

func shiftColumns(x *G.Node, shift, columns int) *op {
	shape := tensor.Shape{x.Shape()[0], columns}
	return &op{
		name: fmt.Sprint("columns from ", shift), inputs: G.Nodes{x}, results: []tensor.Shape{shape},
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.ShiftColumns(matrix(out[0], shape), in[0].Matrix, shift)
		},
		derive: func(upstream *G.Node) (G.Nodes, error) {
			return shiftColumns(upstream, -shift, x.Shape()[1]).applyAll()
		},
	}
}

// Scale multiplies a matrix by a 1 × 1 matrix, which may be trained. A bank of rules is the G.Add
// or the [Maximum] of their outputs, each scaled by its own one of the [Columns] of a row of weights.
func Scale(x, factor *G.Node) (*G.Node, error) {
	if err := expect("the matrix to scale", x, anyLength, anyLength); err != nil {
		return nil, err
	}
	if err := expect("the factor", factor, 1, 1); err != nil {
		return nil, err
	}
	return (&op{
		name: "scale", inputs: G.Nodes{x, factor}, results: shapes(x),
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) { r.Scale(out[0], in[0].Data, in[1].Data) },
		derive: func(upstream *G.Node) (G.Nodes, error) {
			byX, err := Scale(upstream, factor)
			if err != nil {
				return nil, err
			}
			byFactor, err := (&op{
				name: "inner product", inputs: G.Nodes{x, upstream}, results: shapes(factor),
				record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
					r.Loss(out[0], nil, in[0].Matrix, kernels.Objective{Kind: kernels.Linear, Targets: in[1].Data, Scale: 1})
				},
			}).apply()
			return G.Nodes{byX, byFactor}, err
		},
	}).apply()
}
