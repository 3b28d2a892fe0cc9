package trainer

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// network is a model's part of a graph.
type network struct {
	graph      *G.ExprGraph
	parameters []graph.Parameter
	// cost builds the cost on some rows. Only a training cost has noise or penalties.
	cost func(rows rowNodes, training bool) (*G.Node, error)
	// restore turns the parameters' values into a snapshot.
	restore func(values [][]float32) snapshot
	// next, if set, is the network that training goes on with after the budget's warm-up.
	next func() network
}

// rowNodes is datasets.Rows in a graph.
type rowNodes struct {
	x, y, weights *G.Node
}

func newRowNodes(g *G.ExprGraph, name string, rows datasets.Rows) rowNodes {
	nodes := rowNodes{
		x: graph.Input(g, name+" inputs", rows.X, rows.N, len(rows.X)/rows.N),
		y: graph.Input(g, name+" targets", rows.Y, rows.N, len(rows.Y)/rows.N),
	}
	if rows.Weights != nil {
		nodes.weights = graph.Input(g, name+" weights", rows.Weights)
	}
	return nodes
}

func (r rowNodes) batch(rows int) (_ rowNodes, err error) {
	for _, node := range []**G.Node{&r.x, &r.y, &r.weights} {
		if *node != nil && err == nil {
			*node, err = graph.Batch(*node, rows)
		}
	}
	return r, err
}

// loss is graph.SquaredError or graph.CrossEntropy.
type loss func(y, targets, weights *G.Node) (*G.Node, error)

func (j *job) loss() loss {
	if j.data.Schema.Classifies() {
		return graph.CrossEntropy
	}
	return graph.SquaredError
}

// descent is the learner that trains a network by Adam.
type descent struct {
	network
	rows, valid     datasets.Rows
	budget          budget
	done            int
	step            *graph.Step
	validation      *graph.Program
	cost, validCost *G.Node
}

func (j *job) newDescent(n network, rows, valid datasets.Rows, b budget, adam graph.Adam) (*descent, error) {
	d := &descent{rows: rows, valid: valid, budget: b}
	adam.Seed = j.Seed
	err := d.follow(n, func() (err error) {
		d.step, err = graph.CompileStep(j.device, d.cost, n.parameters, adam)
		return err
	})
	if err != nil {
		d.close()
		return nil, fmt.Errorf("preparing the training step: %w", err)
	}
	return d, nil
}

// follow builds a network's costs, and has compile make the step follow the training one.
func (d *descent) follow(n network, compile func() error) error {
	d.network = n
	d.stopWatching()
	batches, err := newRowNodes(n.graph, "training", d.rows).batch(min(d.budget.batch, d.rows.N))
	if err != nil {
		return err
	}
	if d.cost, err = n.cost(batches, true); err != nil {
		return err
	}
	if err := compile(); err != nil || d.valid.N == 0 {
		return err
	}
	if d.validCost, err = n.cost(newRowNodes(n.graph, "validation", d.valid), false); err != nil {
		return err
	}
	d.validation, err = d.step.Watch(d.validCost)
	return err
}

func (d *descent) advance(steps int) (float64, error) {
	if first := d.budget.warmUp - d.done; d.next != nil && first < steps {
		if err := d.step.Run(first); err != nil {
			return 0, err
		}
		d.done, steps = d.done+first, steps-first
		if err := d.follow(d.next(), func() error { return d.step.Continue(d.cost, d.parameters) }); err != nil {
			return 0, err
		}
	}
	d.done += steps
	if err := d.step.Run(steps); err != nil {
		return 0, err
	}
	return number(d.step.Read(d.cost))
}

func (d *descent) validate() (float64, error) { return number(evaluate(d.validation, d.validCost)) }

func (d *descent) snapshot() (snapshot, error) {
	values, err := d.step.Averages()
	if err != nil {
		return nil, err
	}
	return d.restore(values), nil
}

func (d *descent) stopWatching() {
	if d.validation != nil {
		d.validation.Close()
		d.validation = nil
	}
}

func (d *descent) close() {
	if d.stopWatching(); d.step != nil {
		d.step.Close()
	}
}

func evaluate(p *graph.Program, result *G.Node) ([]float32, error) {
	if err := p.Run(); err != nil {
		return nil, err
	}
	return p.Read(result)
}

func number(values []float32, err error) (float64, error) {
	if err != nil {
		return 0, err
	}
	return float64(values[0]), nil
}

// measure returns a network's cost on some rows.
func (j *job) measure(n network, rows datasets.Rows) (float64, error) {
	cost, err := n.cost(newRowNodes(n.graph, "measured", rows), false)
	if err != nil {
		return 0, err
	}
	program, err := graph.Compile(j.device, cost)
	if err != nil {
		return 0, err
	}
	defer program.Close()
	return number(evaluate(program, cost))
}
