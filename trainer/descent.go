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
	step            *graph.Step
	validation      *graph.Program
	cost, validCost *G.Node
}

func (j *job) newDescent(n network, rows, valid datasets.Rows, batch int, adam graph.Adam) (d *descent, err error) {
	d, adam.Seed = &descent{network: n}, j.Seed
	batches, err := newRowNodes(n.graph, "training", rows).batch(min(batch, rows.N))
	if err != nil {
		return nil, err
	}
	if d.cost, err = n.cost(batches, true); err != nil {
		return nil, err
	}
	if d.step, err = graph.CompileStep(j.device, d.cost, n.parameters, adam); err != nil {
		return nil, fmt.Errorf("preparing the training step: %w", err)
	}
	if valid.N > 0 {
		if d.validCost, err = n.cost(newRowNodes(n.graph, "validation", valid), false); err == nil {
			d.validation, err = d.step.Watch(d.validCost)
		}
		if err != nil {
			d.close()
			return nil, err
		}
	}
	return d, nil
}

func (d *descent) advance(steps int) (float64, error) {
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

func (d *descent) close() {
	if d.validation != nil {
		d.validation.Close()
	}
	d.step.Close()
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
