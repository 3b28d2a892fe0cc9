package graph

import (
	"fmt"
	"hash"
	"hash/fnv"
	"slices"

	"github.com/chewxy/hm"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// op is a Gorgonia operation that is carried out by recording kernels.
//
// Gorgonia allows an operation one result. An op with several packs them into a vector, from
// which a part op takes each.
type op struct {
	// name holds every setting, because Gorgonia merges nodes of one name and the same inputs.
	name    string
	inputs  G.Nodes
	results []tensor.Shape
	// record gets nil for each result that is not wanted.
	record func(r kernels.Recorder, out []kernels.Buffer, in []operand)

	// derive returns the gradient by each input but the constants, given the one by the result.
	derive    func(upstream *G.Node) (G.Nodes, error)
	constants []int
	// gradientOf lists, for an op that makes gradients, the node that each result is the gradient by.
	gradientOf G.Nodes
	// fuse, if set, returns the gradients of a cost on the result by each input, and then the cost.
	fuse func(cost) (G.Nodes, error)
	// byproduct is a node of the backward graph that has this op's value too.
	byproduct *G.Node

	// part is the result that a part op takes from its one input, and batch the size of a Batch op.
	// Neither has a record function.
	part, batch int
	// picks lists the inputs whose batches the op can read in place, if all of them are batches.
	picks []int
}

// operand is an input's memory. If batch is not 0, the input is that many rows picked from it.
type operand struct {
	kernels.Matrix
	batch int
}

// matrix views a buffer as a matrix: a vector or a scalar is one column.
func matrix(data kernels.Buffer, shape tensor.Shape) kernels.Matrix {
	if len(shape) < 2 {
		return kernels.Matrix{Data: data, Rows: data.Len(), Cols: 1}
	}
	return kernels.Matrix{Data: data, Rows: shape[0], Cols: data.Len() / shape[0]}
}

func size(shape tensor.Shape) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

var scalar = tensor.Shape{}

func shapes(nodes ...*G.Node) (list []tensor.Shape) {
	for _, n := range nodes {
		list = append(list, n.Shape())
	}
	return list
}

func (o *op) apply() (*G.Node, error) { return G.ApplyOp(o, o.inputs...) }

// applyAll returns a node for each result.
func (o *op) applyAll() (G.Nodes, error) {
	packed, err := o.apply()
	if err != nil || len(o.results) == 1 {
		return G.Nodes{packed}, err
	}
	parts := make(G.Nodes, len(o.results))
	for i := range parts {
		part := &op{name: fmt.Sprint("part ", i), inputs: G.Nodes{packed}, results: o.results[i : i+1], part: i}
		if parts[i], err = part.apply(); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (o *op) isPart() bool { return o.record == nil && o.batch == 0 }

// offset is where a result starts in the packed vector.
func (o *op) offset(result int) (at int) {
	for _, shape := range o.results[:result] {
		at += size(shape)
	}
	return at
}

func (o *op) shape() tensor.Shape {
	if len(o.results) > 1 {
		return tensor.Shape{o.offset(len(o.results))}
	}
	return slices.Clone(o.results[0])
}

func (o *op) Arity() int                                     { return len(o.inputs) }
func (o *op) InferShape(...G.DimSizer) (tensor.Shape, error) { return o.shape(), nil }
func (o *op) ReturnsPtr() bool                               { return false }
func (o *op) CallsExtern() bool                              { return false }
func (o *op) OverwritesInput() int                           { return -1 }
func (o *op) String() string                                 { return o.name }
func (o *op) WriteHash(h hash.Hash)                          { fmt.Fprint(h, o.name, o.results) }

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}

func (o *op) Type() hm.Type {
	var types []hm.Type
	for _, input := range o.inputs {
		types = append(types, input.Type())
	}
	if dims := len(o.shape()); dims > 0 {
		return hm.NewFnType(append(types, G.TensorType{Dims: dims, Of: tensor.Float32})...)
	}
	return hm.NewFnType(append(types, tensor.Float32)...)
}

func (o *op) DiffWRT(inputs int) []bool {
	varies := make([]bool, inputs)
	for i := range varies {
		varies[i] = !slices.Contains(o.constants, i)
	}
	return varies
}

func (o *op) SymDiff(inputs G.Nodes, _, upstream *G.Node) (G.Nodes, error) {
	if o.derive == nil {
		return nil, fmt.Errorf("graph: %s has no gradient", o.name)
	}
	derived, err := o.derive(upstream)
	if err != nil {
		return nil, err
	}
	gradients := make(G.Nodes, len(inputs))
	for i, varies := range o.DiffWRT(len(inputs)) {
		if varies {
			gradients[i], derived = derived[0], derived[1:]
		}
	}
	return gradients, nil
}

// ownOp returns the op behind a node, or nil if that is an input or a stock operation.
func ownOp(n *G.Node) *op {
	o, _ := n.Op().(*op)
	return o
}
