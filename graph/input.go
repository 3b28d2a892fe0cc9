package graph

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Input returns a node for data or parameters. It keeps the values without copying them. With no
// shape it is a vector. Like Gorgonia's own constructors, it panics if they do not fill the
// shape, and also if the graph has a node of that name and shape with other values.
func Input(g *G.ExprGraph, name string, values []float32, shape ...int) *G.Node {
	if len(shape) == 0 {
		shape = []int{len(values)}
	}
	n := G.NewTensor(g, tensor.Float32, len(shape), G.WithName(name), G.WithShape(shape...), G.WithValue(newValue(values, shape)))
	if held, err := floats(n.Value(), n); err != nil || &held[0] != &values[0] && !slices.Equal(held, values) {
		panic(fmt.Sprintf("graph: there is already an input %q of the shape %v; give each a name of its own", name, shape))
	}
	return n
}

// Batch stands for some rows of an input node, picked afresh for each step of a compiled [Step].
// Steps run through one shuffled pass after another. All the batches in a step must pick as many
// rows from as many, and they pick the same ones.
func Batch(data *G.Node, rows int) (*G.Node, error) {
	if data == nil || data.Op() != nil || data.Dims() == 0 {
		return nil, fmt.Errorf("graph: Batch needs an input node with rows")
	}
	shape := slices.Clone(data.Shape())
	if rows < 1 || rows > shape[0] || shape[0] > math.MaxInt32 {
		return nil, fmt.Errorf("graph: cannot pick %d of the %d rows of %s", rows, shape[0], data.Name())
	}
	shape[0] = rows
	return (&op{name: "batch", inputs: G.Nodes{data}, results: []tensor.Shape{shape}, batch: rows, constants: []int{0}}).apply()
}

// anyLength, in a shape given to expect, matches any length from 1 up.
const anyLength = -1

// expect checks a layer's argument.
func expect(role string, n *G.Node, shape ...int) error {
	if n == nil {
		return fmt.Errorf("graph: no node for %s", role)
	}
	if n.Dtype() != tensor.Float32 {
		return fmt.Errorf("graph: %s must be float32, not %v", role, n.Dtype())
	}
	if !slices.EqualFunc(n.Shape(), shape, func(got, want int) bool { return got > 0 && (got == want || want == anyLength) }) {
		wanted := make([]any, len(shape))
		for i, length := range shape {
			if wanted[i] = length; length == anyLength {
				wanted[i] = "any"
			}
		}
		return fmt.Errorf("graph: %s must have the shape %v, not %v", role, wanted, []int(n.Shape()))
	}
	return nil
}

// filled returns an input node that holds one value throughout.
func filled(g *G.ExprGraph, value float32, shape ...int) *G.Node {
	return Input(g, fmt.Sprint("fuzzygrad ", value), slices.Repeat([]float32{value}, size(shape)), shape...)
}
