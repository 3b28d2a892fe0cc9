package graph

import (
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// compiled is a recorded program with its memory.
type compiled struct {
	memory  *memory
	program kernels.Program
}

// Set changes the values of an input node for the runs to come. On the CPU a program reads data
// where it lies, so this overwrites the values that the node was compiled with.
func (c *compiled) Set(input *G.Node, values []float32) error {
	buffer, err := c.buffer(input)
	if err != nil {
		return err
	}
	if len(values) != buffer.Len() {
		return fmt.Errorf("graph: %s takes %d values, not %d", input.Name(), buffer.Len(), len(values))
	}
	return c.memory.device.Write(buffer, values)
}

// Read returns a copy of the values that an input or a result had after the last run.
func (c *compiled) Read(n *G.Node) ([]float32, error) {
	buffer, err := c.buffer(n)
	if err != nil {
		return nil, err
	}
	return c.read(buffer)
}

func (c *compiled) read(buffer kernels.Buffer) ([]float32, error) {
	values := make([]float32, buffer.Len())
	return values, c.memory.device.Read(values, buffer)
}

func (c *compiled) buffer(n *G.Node) (kernels.Buffer, error) {
	if buffer := c.memory.buffers[n]; buffer != nil {
		return buffer, nil
	}
	return nil, fmt.Errorf("graph: the program does not hold %s", n.Name())
}

// Close frees the device's memory.
func (c *compiled) Close() {
	if c.program != nil {
		c.program.Close()
		c.program = nil
	}
	c.memory.free()
}

// Program computes some nodes of a graph on a device.
type Program struct{ compiled }

// Compile copies the graph's inputs to the device, and records the kernels that the results need.
func Compile(device kernels.Device, results ...*G.Node) (*Program, error) {
	return compile(newMemory(device), results)
}

func compile(m *memory, results G.Nodes) (*Program, error) {
	p, c := &Program{compiled{memory: m}}, newCompiler(m, false)
	err := c.plan(results...)
	if err == nil && c.picked > 0 {
		err = errors.New("graph: Batch works in a compiled step only")
	}
	if err == nil {
		p.program, err = c.record()
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

var firstStep = []kernels.Step{{Number: 1}}

// Run computes the results.
func (p *Program) Run() error { return p.program.Run(firstStep) }

// Gradients is G.Grad for graphs that will be compiled. Unlike G.Grad, it is safe to call on
// different graphs at once.
func Gradients(cost *G.Node, by ...*G.Node) (G.Nodes, error) {
	if err := expect("the cost", cost); err != nil {
		return nil, err
	}
	for _, n := range by {
		// Gorgonia would mix the earlier cost's gradients into these.
		if n.Deriv() != nil {
			return nil, fmt.Errorf("graph: %s already has a gradient; build a new graph for another cost", n.Name())
		}
	}
	seed := G.NewScalar(cost.Graph(), tensor.Float32, G.WithName("fuzzygrad seed"), G.WithValue(float32(1)))
	return G.Backpropagate(G.Nodes{cost}, G.Nodes{seed}, by)
}
