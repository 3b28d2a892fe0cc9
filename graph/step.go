package graph

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Parameter is an input node that a [Step] trains. The node's own value is the start, and is not changed.
type Parameter struct {
	Node *G.Node
	// Penalty adds Penalty/2 · Σ p² to the cost or, if Anchored, Penalty/2 · Σ (p − start)².
	Penalty  float64
	Anchored bool
	// Intercepts is the number of values at the end that the penalty leaves alone.
	Intercepts int
	// Min and Max bound the values, unless both are 0.
	Min, Max float64
}

// Adam is the optimiser of a [Step]. Steps count from 1.
type Adam struct {
	// Rate is the learning rate at a step.
	Rate func(step int) float64
	// Bounds, if set, limits each value's own rate at a step, as AdaBound does.
	Bounds func(step int) (low, high float64)
	// Averaging is the share that each step has in a running average of the parameters. With 0
	// the average is the parameters themselves.
	Averaging float64
	// Seed decides the batches, and the rules that DropRule drops.
	Seed uint64
}

// Step is a compiled training step. Its Read gives the parameters, and the cost of the last batch
// without the penalties.
type Step struct {
	compiled
	adam         Adam
	parameters   []Parameter
	update       kernels.Update
	picked, pool int
	done         int
	steps        []kernels.Step
}

// CompileStep derives the gradients of a cost and records them, with the update, for a device.
func CompileStep(device kernels.Device, cost *G.Node, parameters []Parameter, adam Adam) (*Step, error) {
	if len(parameters) == 0 || adam.Rate == nil {
		return nil, errors.New("graph: a step needs parameters and a rate")
	}
	s := &Step{compiled: compiled{memory: newMemory(device)}, adam: adam, parameters: slices.Clone(parameters)}
	if err := s.compile(cost); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Step) compile(cost *G.Node) error {
	var nodes G.Nodes
	for _, p := range s.parameters {
		if p.Node == nil || p.Node.Op() != nil || slices.Contains(nodes, p.Node) {
			return fmt.Errorf("graph: parameter %d must be an input node with a name of its own", len(nodes))
		}
		nodes = append(nodes, p.Node)
	}
	gradients, err := Gradients(cost, nodes...)
	if err != nil {
		return err
	}
	if err := s.allocate(); err != nil {
		return err
	}

	// Kernels write each gradient straight into the flat buffer, unless its node is taken.
	c, places := newCompiler(s.memory, true), s.split(s.update.Gradient)
	var copies []func(kernels.Recorder)
	for i, params := range s.split(s.update.Params) {
		c.buffers[nodes[i]] = params
		if gradient := gradients[i]; gradient.Op() != nil && c.buffers[gradient] == nil {
			c.buffers[gradient] = places[i]
		} else {
			copies = append(copies, func(r kernels.Recorder) { r.Copy(places[i], c.buffers[gradient]) })
		}
	}
	if err := c.plan(append(gradients, cost)...); err != nil {
		return err
	}
	c.kernels = append(append(c.kernels, copies...), func(r kernels.Recorder) { r.Adam(s.update) })
	s.picked, s.pool = c.picked, max(1, c.pool)
	s.program, err = c.record()
	return err
}

// allocate lays the parameters end to end, with the optimiser's state in buffers of that layout.
func (s *Step) allocate() error {
	var start, anchor []float32
	for _, p := range s.parameters {
		values, err := floats(p.Node.Value(), p.Node)
		if err != nil {
			return err
		}
		if start = append(start, values...); !p.Anchored {
			values = make([]float32, len(values))
		}
		anchor = append(anchor, values...)
		if p.Min == 0 && p.Max == 0 {
			p.Min, p.Max = math.Inf(-1), math.Inf(1)
		}
		penalised := max(0, len(values)-max(0, p.Intercepts))
		for _, group := range []kernels.Group{{Len: penalised, Penalty: float32(p.Penalty)}, {Len: len(values) - penalised}} {
			if group.Min, group.Max = float32(p.Min), float32(p.Max); group.Len > 0 {
				s.update.Groups = append(s.update.Groups, group)
			}
		}
	}
	m, u := s.memory, &s.update
	u.Params, u.Average, u.Anchor = m.upload(slices.Clone(start)), m.upload(start), m.upload(anchor)
	u.Gradient, u.First, u.Second = m.alloc(len(start)), m.alloc(len(start)), m.alloc(len(start))
	u.Averaging = float32(cmp.Or(s.adam.Averaging, 1))
	return m.err
}

// split cuts a flat buffer into one for each parameter.
func (s *Step) split(flat kernels.Buffer) (parts []kernels.Buffer) {
	at := 0
	for _, p := range s.parameters {
		end := at + size(p.Node.Shape())
		parts, at = append(parts, flat.Slice(at, end)), end
	}
	return parts
}

// Run takes some steps. On a GPU it may return before they are done.
func (s *Step) Run(steps int) error {
	const longestRun = 256
	for ; steps > 0; steps -= len(s.steps) {
		s.steps = s.steps[:0]
		for range min(steps, longestRun) {
			s.steps = append(s.steps, s.next())
		}
		if err := s.program.Run(s.steps); err != nil {
			return err
		}
	}
	return nil
}

func (s *Step) next() kernels.Step {
	seen := s.done * s.picked
	s.done++
	low, high := 0.0, math.Inf(1)
	if s.adam.Bounds != nil {
		low, high = s.adam.Bounds(s.done)
	}
	correction := func(beta float64) float32 { return float32(-1 / math.Expm1(float64(s.done)*math.Log(beta))) }
	return kernels.Step{
		Seed: uint32(s.adam.Seed ^ s.adam.Seed>>32), Number: uint32(s.done), Pass: uint32(seen / s.pool), Offset: uint32(seen % s.pool),
		Rate: float32(s.adam.Rate(s.done)), MinRate: float32(low), MaxRate: float32(high),
		FirstCorrection: correction(kernels.Beta1), SecondCorrection: correction(kernels.Beta2),
	}
}

// Averages returns the running average of each parameter, in the order that CompileStep got them.
func (s *Step) Averages() ([][]float32, error) {
	flat, err := s.read(s.update.Average)
	var averages [][]float32
	for _, p := range s.parameters {
		n := size(p.Node.Shape())
		averages, flat = append(averages, flat[:n:n]), flat[n:]
	}
	return averages, err
}

// Watch compiles other nodes of the graph, such as the cost on validation rows. They see the
// running averages as the parameters, and share the step's other inputs. Close the program
// before the step.
func (s *Step) Watch(results ...*G.Node) (*Program, error) {
	m := newMemory(s.memory.device)
	for n, buffer := range s.memory.buffers {
		if n.Op() == nil {
			m.buffers[n] = buffer
		}
	}
	for i, average := range s.split(s.update.Average) {
		m.buffers[s.parameters[i].Node] = average
	}
	return compile(m, results)
}
