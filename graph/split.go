package graph

import (
	"errors"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Split makes a step's batch larger than its graph's [Batch] nodes. The step runs the graph on
// some consecutive parts of the batch, other processes may run it on the rest, and one update
// follows from all their gradients. For a cost that is a mean over rows, that is the update of the
// whole batch, up to rounding.
type Split struct {
	// Rows is the size of the whole batch.
	Rows int
	// This process takes Parts parts, from place First of the batch on. It may take none.
	First, Parts int
	// Sum, if set, replaces each value by its sum over the processes.
	Sum func(values []float32) error
	// Pass, if set, is told which pass over the data a part starts in, before it runs. It may Set
	// the data to other rows, so that a batch can be larger than the rows on the device.
	Pass func(pass int) error
}

// splitStep is the extra state of a step with a Split. The gradients are added up on the host.
type splitStep struct {
	updateAlone kernels.Program
	cost        kernels.Buffer
	part, total []float32 // the gradient, and then the cost
}

func (s *Step) checkSplit() error {
	split := s.adam.Split
	if split.First < 0 || split.Parts < 0 || split.First+split.Parts*s.picked > split.Rows || s.picked > 0 && split.Rows > s.pool && split.Pass == nil {
		return errors.New("graph: the parts of a split must lie within its batch, and the batch within the data")
	}
	return nil
}

func (s *Step) runSplit(step kernels.Step) error {
	split, device, last := s.adam.Split, s.state.device, s.update.Gradient.Len()
	if s.total == nil {
		s.part, s.total = make([]float32, last+1), make([]float32, last+1)
	}
	clear(s.total)
	share := float32(s.picked) / float32(split.Rows)
	if s.picked == 0 { // with no batches the whole is one part, which the first process takes
		if split.Parts, share = 1, 1; split.First > 0 {
			split.Parts = 0
		}
	}
	for part := range split.Parts {
		own := step.From(split.First+part*s.picked, s.pool)
		if split.Pass != nil {
			if err := split.Pass(int(own.Pass)); err != nil {
				return err
			}
		}
		if err := s.program.Run([]kernels.Step{own}); err != nil {
			return err
		}
		if err := errors.Join(device.Read(s.part[:last], s.update.Gradient), device.Read(s.part[last:], s.cost)); err != nil {
			return err
		}
		for i, value := range s.part {
			s.total[i] += share * value
		}
	}
	if split.Sum != nil {
		if err := split.Sum(s.total); err != nil {
			return err
		}
	}
	if err := errors.Join(device.Write(s.update.Gradient, s.total[:last]), device.Write(s.cost, s.total[last:])); err != nil {
		return err
	}
	return s.updateAlone.Run([]kernels.Step{step})
}

// BatchBytes bounds the memory that a compiled step needs for the nodes that grow with its batch,
// and for their gradients.
func BatchBytes(cost *G.Node) (int64, error) {
	c := newCompiler(nil, false)
	if err := c.visit(cost); err != nil {
		return 0, err
	}
	grows, values := map[*G.Node]bool{}, 0
	for _, n := range c.order {
		o := c.ops[n]
		if o == nil {
			continue
		}
		grows[n] = o.batch > 0
		for _, input := range o.inputs {
			grows[n] = grows[n] || grows[input]
		}
		if copies := 3; grows[n] { // the node, its gradient, and what its backward pass keeps
			if o.batch > 0 {
				copies = 1
			}
			values += copies * size(n.Shape())
		}
	}
	return 4 * int64(values), nil
}
