package graph

import (
	"errors"
	"fmt"
	"sync/atomic"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

var (
	host = cpu.New()
	// hostCalls stands in for the step number, so that DropRule draws afresh at each call.
	hostCalls atomic.Uint32
)

// Do runs the op for one of Gorgonia's own machines. The result is always fresh memory, and no
// backward op reads it, so stock operations may overwrite it.
func (o *op) Do(inputs ...G.Value) (G.Value, error) {
	if o.batch > 0 {
		return nil, errors.New("graph: Batch works in a compiled step only; with the tape machine, give each batch to G.Let")
	}
	in := make([]operand, len(inputs))
	for i, value := range inputs {
		data, err := floats(value, o.inputs[i])
		if err != nil {
			return nil, err
		}
		in[i].Matrix = matrix(cpu.Buffer(data), o.inputs[i].Shape())
	}
	if o.isPart() {
		packed := ownOp(o.inputs[0])
		return newValue(in[0].Data.Slice(packed.offset(o.part), packed.offset(o.part+1)).(cpu.Buffer), o.shape()), nil
	}

	all, out := make(cpu.Buffer, size(o.shape())), make([]kernels.Buffer, len(o.results))
	for i := range out {
		// The tape machine runs every node, even gradients that nobody asked for.
		if i >= len(o.gradientOf) || o.gradientOf[i].Deriv() != nil {
			out[i] = all.Slice(o.offset(i), o.offset(i+1))
		}
	}
	program, err := host.Record(func(r kernels.Recorder) { o.record(r, out, in) })
	if err != nil {
		return nil, err
	}
	defer program.Close()
	if err := program.Run([]kernels.Step{{Number: hostCalls.Add(1)}}); err != nil {
		return nil, err
	}
	return newValue(all, o.shape()), nil
}

func newValue(data []float32, shape tensor.Shape) G.Value {
	if len(shape) == 0 {
		return G.NewF32(data[0])
	}
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data))
}

// floats returns the numbers in a node's value, by rows. It copies only a view.
func floats(value G.Value, n *G.Node) ([]float32, error) {
	var data []float32
	switch v := value.(type) {
	case nil:
		return nil, fmt.Errorf("graph: %s has no value", n.Name())
	case *G.F32:
		data = []float32{float32(*v)}
	case *tensor.Dense:
		if v.Dtype() == tensor.Float32 && v.DataOrder().IsRowMajor() {
			data = v.Materialize().(*tensor.Dense).Float32s()
		}
	}
	if len(data) != size(n.Shape()) {
		return nil, fmt.Errorf("graph: %s needs float32 values in rows of the shape %v, but holds %v of the shape %v", n.Name(), n.Shape(), value.Dtype(), value.Shape())
	}
	return data, nil
}
