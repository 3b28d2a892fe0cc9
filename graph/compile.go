package graph

import (
	"fmt"
	"slices"

	gonum "gonum.org/v1/gonum/graph"
	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// memory is the device buffers behind a graph's nodes. After an error it hands out nil.
type memory struct {
	device  kernels.Device
	buffers map[*G.Node]kernels.Buffer
	owned   []kernels.Buffer
	err     error
}

func newMemory(device kernels.Device) *memory {
	return &memory{device: device, buffers: map[*G.Node]kernels.Buffer{}}
}

func (m *memory) own(buffer kernels.Buffer, err error) kernels.Buffer {
	if m.err = err; err != nil {
		return nil
	}
	m.owned = append(m.owned, buffer)
	return buffer
}

func (m *memory) alloc(n int) kernels.Buffer {
	if m.err != nil {
		return nil
	}
	return m.own(m.device.Alloc(n))
}

func (m *memory) upload(values []float32) kernels.Buffer {
	if m.err != nil {
		return nil
	}
	return m.own(m.device.Upload(values))
}

func (m *memory) free() {
	for _, buffer := range m.owned {
		m.device.Free(buffer)
	}
	m.owned, m.buffers = nil, nil
}

// compiler turns the nodes that some results need into a list of kernels.
type compiler struct {
	*memory
	// training takes each cost from its backward pass, which saves the forward one.
	training bool

	order []*G.Node // each after its inputs
	ops   map[*G.Node]*op
	// picked is the size of the graph's batches, and pool the rows that they are picked from.
	picked, pool int
	kernels      []func(kernels.Recorder)
}

func newCompiler(m *memory, training bool) *compiler {
	return &compiler{memory: m, training: training, ops: map[*G.Node]*op{}}
}

// source is the node that holds n's value.
func (c *compiler) source(n *G.Node) *G.Node {
	if o := ownOp(n); c.training && o != nil && o.byproduct != nil {
		return o.byproduct
	}
	return n
}

// visit lists n after the nodes that it needs. It leaves c.ops[n] nil for an input node.
func (c *compiler) visit(n *G.Node) error {
	n = c.source(n)
	if _, seen := c.ops[n]; seen {
		return nil
	}
	o, err := compilable(n)
	if err != nil {
		return err
	}
	if c.ops[n] = o; o != nil {
		if err := c.noteBatch(o); err != nil {
			return err
		}
		for _, input := range o.inputs {
			if err := c.visit(input); err != nil {
				return err
			}
		}
	}
	c.order = append(c.order, n)
	return nil
}

// compilable returns the op that computes n, or nil for an input.
func compilable(n *G.Node) (*op, error) {
	if o := ownOp(n); o != nil {
		return o, nil
	}
	var inputs G.Nodes
	for _, input := range gonum.NodesOf(n.Graph().From(n.ID())) {
		inputs = append(inputs, input.(*G.Node))
	}
	const stockAdd = "+ false" // which Gorgonia also inserts where a node has several consumers
	switch {
	case len(inputs) == 0:
		return nil, nil
	case n.Op().String() == stockAdd && size(inputs[0].Shape()) == size(inputs[1].Shape()):
		return &op{inputs: inputs, results: shapes(n), record: func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
			r.Add(out[0], in[0].Data, in[1].Data)
		}}, nil
	}
	return nil, fmt.Errorf("graph: cannot compile Gorgonia's operation %q: a compiled graph holds this package's layers, and G.Add of equal shapes", n.Op())
}

func (c *compiler) noteBatch(o *op) error {
	if o.batch == 0 {
		return nil
	}
	pool := o.inputs[0].Shape()[0]
	if c.picked != 0 && (c.picked != o.batch || c.pool != pool) {
		return fmt.Errorf("graph: one batch picks %d of %d rows, and another %d of %d", c.picked, c.pool, o.batch, pool)
	}
	c.picked, c.pool = o.batch, pool
	return nil
}

// plan gives every node that the results need a buffer, unless it has one, and lists the kernels.
func (c *compiler) plan(results ...*G.Node) error {
	for _, n := range results {
		if err := c.visit(n); err != nil {
			return err
		}
	}
	outputs := map[*G.Node][]kernels.Buffer{}
	for _, n := range c.order {
		switch o := c.ops[n]; {
		case o == nil:
			if err := c.uploadInput(n); err != nil {
				return err
			}
		case o.batch > 0: // gathered by the first kernel that cannot read it in place
		case o.isPart():
			outputs[o.inputs[0]][o.part] = c.bufferFor(n)
		default:
			out, in := make([]kernels.Buffer, len(o.results)), c.operands(o)
			if outputs[n] = out; len(out) == 1 {
				out[0] = c.bufferFor(n)
			}
			c.kernels = append(c.kernels, func(r kernels.Recorder) { o.record(r, out, in) })
		}
		if c.err != nil {
			return c.err
		}
	}
	for _, n := range results {
		c.buffers[n] = c.operand(n).Data
	}
	return c.err
}

func (c *compiler) uploadInput(n *G.Node) error {
	if c.buffers[n] != nil {
		return nil
	}
	values, err := floats(n.Value(), n)
	if err == nil {
		c.buffers[n] = c.upload(values)
	}
	return err
}

func (c *compiler) bufferFor(n *G.Node) kernels.Buffer {
	if c.buffers[n] == nil {
		c.buffers[n] = c.alloc(size(n.Shape()))
	}
	return c.buffers[n]
}

func (c *compiler) isBatch(n *G.Node) bool { return c.ops[n] != nil && c.ops[n].batch > 0 }

func (c *compiler) operands(o *op) []operand {
	inPlace := !slices.ContainsFunc(o.picks, func(i int) bool { return !c.isBatch(o.inputs[i]) })
	in := make([]operand, len(o.inputs))
	for i, n := range o.inputs {
		if inPlace && slices.Contains(o.picks, i) {
			in[i] = operand{c.operand(c.ops[n].inputs[0]).Matrix, c.picked}
		} else {
			in[i] = c.operand(n)
		}
	}
	return in
}

// operand returns a node's own rows, gathering them first if it is a batch.
func (c *compiler) operand(n *G.Node) operand {
	n = c.source(n)
	gather := c.isBatch(n) && c.buffers[n] == nil
	if c.bufferFor(n); c.err != nil {
		return operand{}
	}
	rows := matrix(c.buffers[n], n.Shape())
	if gather {
		data := c.operand(c.ops[n].inputs[0]).Matrix
		c.kernels = append(c.kernels, func(r kernels.Recorder) { r.Gather(rows, data) })
	}
	return operand{Matrix: rows}
}

func (c *compiler) record() (kernels.Program, error) {
	return c.device.Record(func(r kernels.Recorder) {
		for _, kernel := range c.kernels {
			kernel(r)
		}
	})
}
