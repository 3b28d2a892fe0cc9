package graph

import (
	"cmp"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// SquaredError is the mean over the rows of ½ Σ (y − t)². Weights is nil, or a vector that
// multiplies each row's error. Targets and weights are constants: no gradient reaches them.
func SquaredError(y, targets, weights *G.Node) (*G.Node, error) {
	return cost{kind: kernels.SquaredError, targets: targets, weights: weights}.of(y)
}

// CrossEntropy is the mean over the rows of −Σ t ln softmax(y). A row of targets is a 1 for its
// class among 0s, or any shares that sum to 1. The rest is as in [SquaredError].
func CrossEntropy(y, targets, weights *G.Node) (*G.Node, error) {
	return cost{kind: kernels.CrossEntropy, targets: targets, weights: weights}.of(y)
}

// cost is a kernels.Objective with nodes in place of buffers.
type cost struct {
	kind                       kernels.LossKind
	scale                      float32
	targets, weights, upstream *G.Node
}

func (c cost) String() string {
	kind := [...]string{kernels.SquaredError: "squared error", kernels.CrossEntropy: "cross-entropy", kernels.Linear: "linear"}[c.kind]
	return fmt.Sprintf("%s scale=%g weighted=%t", kind, c.scale, c.weights != nil)
}

// nodes lists those that are set, in the order in which bind takes their operands.
func (c cost) nodes() G.Nodes {
	return slices.DeleteFunc(G.Nodes{c.targets, c.weights, c.upstream}, func(n *G.Node) bool { return n == nil })
}

// picks is op.picks for a layer whose inputs start with its rows, and are followed by the cost's nodes.
func (c cost) picks(layerInputs int) []int {
	if c.weights != nil {
		return []int{0, layerInputs, layerInputs + 1}
	}
	return []int{0, layerInputs}
}

func (c cost) bind(in []operand) kernels.Objective {
	objective := kernels.Objective{Kind: c.kind, Scale: c.scale, Targets: in[0].Data}
	if c.weights != nil {
		objective.Weights = in[1].Data
	}
	if c.upstream != nil {
		objective.Upstream = in[len(c.nodes())-1].Data
	}
	return objective
}

// mean checks the cost's nodes against the outputs, and makes it a mean over their rows.
func (c cost) mean(y *G.Node) (cost, error) {
	if err := expect("the outputs", y, anyLength, anyLength); err != nil {
		return c, err
	}
	var weightsErr error
	if c.weights != nil {
		weightsErr = expect("the weights", c.weights, y.Shape()[0])
	}
	c.scale = 1 / float32(y.Shape()[0])
	return c, cmp.Or(expect("the targets", c.targets, y.Shape()...), weightsErr)
}

func (c cost) of(y *G.Node) (*G.Node, error) {
	c, err := c.mean(y)
	if err != nil {
		return nil, err
	}
	o := &op{
		name: c.String(), inputs: append(G.Nodes{y}, c.nodes()...), results: []tensor.Shape{scalar}, constants: []int{1, 2}[:len(c.nodes())],
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.Loss(out[0], nil, in[0].Matrix, c.bind(in[1:]))
		},
	}
	gradients := func(c cost) (G.Nodes, error) { return c.gradients(y) }
	// A fused cost is a function of the layer's inputs, and y serves its forward pass alone.
	if layer := ownOp(y); layer != nil && layer.fuse != nil {
		o.inputs, o.constants, gradients = append(o.inputs, layer.inputs...), append(o.constants, 0), layer.fuse
	}
	o.deriveCost(c, gradients)
	return o.apply()
}

// deriveCost takes a cost's backward pass from gradients, whose last node is the cost again.
func (o *op) deriveCost(c cost, gradients func(cost) (G.Nodes, error)) {
	o.derive = func(upstream *G.Node) (G.Nodes, error) {
		scaled := c
		scaled.upstream = upstream
		nodes, err := gradients(scaled)
		if err == nil {
			o.byproduct = nodes[len(nodes)-1]
		}
		return nodes, err
	}
}

// gradients returns the gradient by y, and then the cost.
func (c cost) gradients(y *G.Node) (G.Nodes, error) {
	return (&op{
		name: "gradient " + c.String(), inputs: append(G.Nodes{y}, c.nodes()...), results: []tensor.Shape{y.Shape(), scalar},
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.Loss(out[1], out[0], in[0].Matrix, c.bind(in[1:]))
		},
	}).applyAll()
}
