package graph

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Dense is a layer of a [Perceptron]. It takes a row h to 1 / (1 + exp(−(h·Weights + Biases))).
type Dense struct {
	// Weights has a row for each input and a column for each output.
	Weights *G.Node
	// Biases is nil, or a vector with a value for each output.
	Biases *G.Node
}

// Perceptron passes each row of x through the layers, and returns the last one's outputs.
// [SquaredError] or [SigmoidCrossEntropy] applied straight to the result is fused with it: one
// kernel picks the batch and does both passes, and no array of rows × hidden units is stored.
func Perceptron(x *G.Node, layers ...Dense) (*G.Node, error) {
	net, outputs, err := newNetwork(x, layers)
	if err != nil {
		return nil, err
	}
	var y *G.Node
	derive := func(upstream *G.Node) (G.Nodes, error) {
		return net.gradients(cost{kind: kernels.Linear, scale: 1, targets: upstream})
	}
	y, err = (&op{
		name: perceptronName, inputs: G.Nodes(net), results: []tensor.Shape{{x.Shape()[0], outputs}}, derive: derive,
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.Dense(out[0], in[0].Matrix, net.bind(in))
		},
		fuse: func(c cost) (G.Nodes, error) {
			if c.kind != kernels.CrossEntropy {
				return net.gradients(c)
			}
			// A softmax over the sigmoids is not the cross-entropy that the kernel knows.
			byOutputs, err := c.gradients(y)
			if err != nil {
				return nil, err
			}
			nodes, err := derive(byOutputs[0])
			if err != nil {
				return nil, err
			}
			return append(nodes[:len(net)], byOutputs[1]), nil
		},
	}).apply()
	return y, err
}

// SigmoidCrossEntropy is the mean over the rows of −Σ t ln y + (1 − t) ln(1 − y), for targets
// from 0 to 1. It is taken from the values before the last sigmoid, so that it stays finite and
// keeps its slope where an output saturates; y must therefore come straight from [Perceptron].
// The rest is as in [SquaredError].
func SigmoidCrossEntropy(y, targets, weights *G.Node) (*G.Node, error) {
	c, err := cost{kind: kernels.CrossEntropy, targets: targets, weights: weights}.mean(y)
	if err != nil {
		return nil, err
	}
	layer := ownOp(y)
	if layer == nil || layer.name != perceptronName {
		return nil, errors.New("graph: SigmoidCrossEntropy needs the outputs of Perceptron itself; after other layers, use SquaredError")
	}
	net := network(layer.inputs)
	o := net.op("perceptron ", c, nil)
	for i := range c.nodes() {
		o.constants = append(o.constants, len(net)+i)
	}
	o.deriveCost(c, net.gradients)
	return o.apply()
}

const perceptronName = "perceptron"

// network is x, and then each layer's weights (a matrix) and its biases (a vector) if it has any.
type network G.Nodes

func newNetwork(x *G.Node, layers []Dense) (net network, outputs int, err error) {
	if err := expect("the inputs", x, anyLength, anyLength); err != nil {
		return nil, 0, err
	}
	if len(layers) == 0 {
		return nil, 0, errors.New("graph: a perceptron needs at least one layer")
	}
	net, outputs = network{x}, x.Shape()[1]
	for i, layer := range layers {
		if err := expect(fmt.Sprint("the weights of layer ", i), layer.Weights, outputs, anyLength); err != nil {
			return nil, 0, err
		}
		if net, outputs = append(net, layer.Weights), layer.Weights.Shape()[1]; layer.Biases == nil {
			continue
		}
		if err := expect(fmt.Sprint("the biases of layer ", i), layer.Biases, outputs); err != nil {
			return nil, 0, err
		}
		net = append(net, layer.Biases)
	}
	return net, outputs, nil
}

// byLayer sorts a list that has an entry for each node of the network.
func byLayer[T any](net network, list []T) (weights, biases []T) {
	var none T
	for i := 1; i < len(net); i++ {
		if len(net[i].Shape()) == 2 {
			weights, biases = append(weights, list[i]), append(biases, none)
		} else {
			biases[len(biases)-1] = list[i]
		}
	}
	return weights, biases
}

func (net network) bind(in []operand) (layers []kernels.DenseLayer) {
	weights, biases := byLayer(net, in)
	for i := range weights {
		layers = append(layers, kernels.DenseLayer{Weights: weights[i].Matrix, Biases: biases[i].Data})
	}
	return layers
}

// gradients returns the gradient of a cost on the network by each of its nodes, and then the cost.
func (net network) gradients(c cost) (G.Nodes, error) {
	return net.op("perceptron gradient ", c, G.Nodes(net)).applyAll()
}

// op has as its results the gradients by all the network's nodes or by none, and then the cost.
func (net network) op(name string, c cost, by G.Nodes) *op {
	return &op{
		name: name + c.String(), inputs: slices.Concat(G.Nodes(net), c.nodes()),
		results: append(shapes(by...), scalar), gradientOf: by, picks: c.picks(len(net)),
		record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			wanted := make([]kernels.Buffer, len(net))
			copy(wanted, out[:len(by)])
			gradients := kernels.DenseGradients{X: wanted[0], Loss: out[len(by)]}
			gradients.Weights, gradients.Biases = byLayer(net, wanted)
			job := kernels.DenseJob{X: in[0].Matrix, Batch: in[0].batch, Layers: net.bind(in), Objective: c.bind(in[len(net):])}
			if job.Batch == job.X.Rows && gradients.X == nil {
				job.Batch = 0 // a sum over every row needs no shuffle
			}
			r.DenseGradient(gradients, job)
		},
	}
}
