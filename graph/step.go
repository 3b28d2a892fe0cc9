package graph

import (
	"errors"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Parameter is an input node that a [Step] trains, starting from the node's own values.
type Parameter struct {
	Node *G.Node
	// Penalty adds Penalty/2 · Σ (p − Towards)² to the cost or, if Anchored, Penalty/2 · Σ (p − start)².
	Penalty, Towards float64
	Anchored         bool
	// Intercepts is the number of values at the end that the penalty leaves alone.
	Intercepts int
	// Min and Max bound the values, unless both are 0.
	Min, Max float64
	// Disposable lets the step overwrite the node's own values, which saves a copy of a lone parameter.
	Disposable bool
}

// Adam is the optimiser of a [Step]. Steps count from 1.
type Adam struct {
	// Rate is the learning rate at a step.
	Rate func(step int) float64
	// Bounds, if set, limits each value's own rate at a step, as AdaBound does.
	Bounds func(step int) (low, high float64)
	// Plain takes plain gradient steps of the rate instead.
	Plain bool
	// Averaging is the share that each step has in a running average of the parameters. With 0
	// the average is the parameters themselves.
	Averaging float64
	// Seed decides the batches, and the rules that DropRule drops.
	Seed uint64
	// Split, unless it is the zero value, spreads each batch over parts or processes.
	Split Split
}

// Step is a compiled training step. Its Read gives the parameters, and the cost of the last batch
// without the penalties.
type Step struct {
	compiled
	// state holds the optimiser's buffers, which outlast a change of cost.
	state        *memory
	adam         Adam
	parameters   []Parameter
	update       kernels.Update
	picked, pool int
	done         int
	steps        []kernels.Step
	splitStep
}

// CompileStep derives the gradients of a cost and records them, with the update, for a device.
func CompileStep(device kernels.Device, cost *G.Node, parameters []Parameter, adam Adam) (*Step, error) {
	if len(parameters) == 0 || adam.Rate == nil {
		return nil, errors.New("graph: a step needs parameters and a rate")
	}
	s := &Step{memory: newMemory(device), state: newMemory(device), adam: adam}
	if err := s.Continue(cost, parameters); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Continue makes later steps follow the cost of another graph, whose parameters match the first
// graph's in order and size. Their values, what their penalties pull towards and the optimiser's
// state carry on; the penalties' weights and the bounds are the new ones. Close any watching
// program first.
func (s *Step) Continue(cost *G.Node, parameters []Parameter) error {
	var nodes G.Nodes
	for _, p := range parameters {
		if p.Node == nil || p.Node.Op() != nil || slices.Contains(nodes, p.Node) {
			return fmt.Errorf("graph: parameter %d must be an input node with a name of its own", len(nodes))
		}
		nodes = append(nodes, p.Node)
	}
	first := s.parameters == nil
	if !first && !slices.EqualFunc(parameters, s.parameters, func(a, b Parameter) bool { return size(a.Node.Shape()) == size(b.Node.Shape()) }) {
		return errors.New("graph: a step can continue only with parameters of the same sizes")
	}
	gradients, err := Gradients(cost, nodes...)
	if err != nil {
		return err
	}
	if s.parameters = slices.Clone(parameters); first {
		if err := s.allocate(); err != nil {
			return err
		}
	}
	if s.group(); s.update.Anchor == nil && s.penalised() {
		return errors.New("graph: a step that began with no penalty cannot continue with one")
	}
	s.closePrograms()
	s.memory = newMemory(s.state.device)
	return s.compile(cost, nodes, gradients)
}

// Close frees the device's memory.
func (s *Step) Close() {
	s.closePrograms()
	s.state.free()
}

func (s *Step) closePrograms() {
	if s.updateAlone != nil {
		s.updateAlone.Close()
		s.updateAlone = nil
	}
	s.compiled.Close()
}

func (s *Step) compile(cost *G.Node, nodes, gradients G.Nodes) (err error) {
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
	c.kernels, s.picked, s.pool, s.cost = append(c.kernels, copies...), c.picked, max(1, c.pool), c.buffers[cost]
	update := func(r kernels.Recorder) { r.Adam(s.update) }
	if s.adam.Split.Rows == 0 {
		c.kernels = append(c.kernels, update)
	} else if err = s.checkSplit(); err == nil {
		s.updateAlone, err = c.device.Record(update)
	}
	if err != nil {
		return err
	}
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
		if p.Disposable && len(s.parameters) == 1 {
			start = values
		} else {
			start = append(start, values...)
		}
		switch {
		case !s.penalised():
		case p.Anchored:
			anchor = append(anchor, values...)
		default:
			anchor = append(anchor, slices.Repeat([]float32{float32(p.Towards)}, len(values))...)
		}
	}
	m, u := s.state, &s.update
	if s.penalised() {
		u.Anchor = m.upload(anchor)
	}
	if s.adam.Averaging != 0 {
		u.Average, u.Averaging = m.upload(slices.Clone(start)), float32(s.adam.Averaging)
	}
	u.Params, u.NoMomentum = m.upload(start), s.adam.Plain
	u.Gradient, u.First, u.Second = m.alloc(len(start)), m.alloc(len(start)), m.alloc(len(start))
	return m.err
}

func (s *Step) penalised() bool {
	return slices.ContainsFunc(s.parameters, func(p Parameter) bool { return p.Penalty != 0 })
}

// group gives the update each parameter's penalty and bounds.
func (s *Step) group() {
	s.update.Groups = nil
	for _, p := range s.parameters {
		if p.Min == 0 && p.Max == 0 {
			p.Min, p.Max = math.Inf(-1), math.Inf(1)
		}
		all := size(p.Node.Shape())
		penalised := max(0, all-max(0, p.Intercepts))
		for _, group := range []kernels.Group{{Len: penalised, Penalty: float32(p.Penalty)}, {Len: all - penalised}} {
			if group.Min, group.Max = float32(p.Min), float32(p.Max); group.Len > 0 {
				s.update.Groups = append(s.update.Groups, group)
			}
		}
	}
}

func (s *Step) average() kernels.Buffer {
	if s.update.Average == nil {
		return s.update.Params
	}
	return s.update.Average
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
	for ; steps > 0 && s.adam.Split.Rows > 0; steps-- {
		if err := s.runSplit(s.next()); err != nil {
			return err
		}
	}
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
	seen := s.done * max(s.picked, s.adam.Split.Rows)
	s.done++
	rate, low, high := s.adam.Rate(s.done), 0.0, math.Inf(1)
	if s.adam.Plain {
		low, high = rate, rate
	} else if s.adam.Bounds != nil {
		low, high = s.adam.Bounds(s.done)
	}
	correction := func(beta float64) float32 { return float32(-1 / math.Expm1(float64(s.done)*math.Log(beta))) }
	return kernels.Step{
		Seed: uint32(s.adam.Seed ^ s.adam.Seed>>32), Number: uint32(s.done), Pass: uint32(seen / s.pool), Offset: uint32(seen % s.pool),
		Rate: float32(rate), MinRate: float32(low), MaxRate: float32(high),
		FirstCorrection: correction(s.update.Momentum()), SecondCorrection: correction(kernels.Beta2),
	}
}

// Averages returns the running average of each parameter, in the order that CompileStep got them.
func (s *Step) Averages() ([][]float32, error) {
	flat, err := s.read(s.average())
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
	for i, average := range s.split(s.average()) {
		m.buffers[s.parameters[i].Node] = average
	}
	return compile(m, results)
}
