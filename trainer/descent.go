package trainer

import (
	"io"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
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
	// encode, if set, turns the data's rows into those that the network trains on. Only then can it
	// train on spooled rows.
	encode func(datasets.Rows) datasets.Rows
	// fixedRules counts the rules that take work but have no parameters of their own.
	fixedRules int
}

// size is the number of values that are trained.
func (n network) size() (values int) {
	for _, p := range n.parameters {
		values += p.Node.Shape().TotalSize()
	}
	return values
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
	device kernels.Device
	// rows is the training rows or, with a feed, the window.
	rows, valid     datasets.Rows
	data            rowNodes
	feed            *feed
	budget          budget
	partRows, done  int
	step            *graph.Step
	validation      *graph.Program
	cost, validCost *G.Node
}

func (j *job) newDescent(n network, rows, valid datasets.Rows, b budget, adam graph.Adam) (*descent, error) {
	d := &descent{device: j.deviceFor(n, b), rows: rows, valid: valid, budget: b}
	adam.Seed = j.Seed
	var err error
	if adam.Split, err = d.fitInMemory(j, n); err == nil {
		err = d.follow(n, func() (err error) {
			d.step, err = graph.CompileStep(d.device, d.cost, n.parameters, adam)
			return err
		})
	}
	if err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

// follow builds a network's costs, and has compile make the step follow the training one.
func (d *descent) follow(n network, compile func() error) (err error) {
	d.network = n
	if d.stopWatching(); d.feed != nil {
		d.feed.loaded = -1
	}
	d.data = newRowNodes(n.graph, "training", d.rows)
	batches, err := d.data.batch(d.partRows)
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

func (d *descent) followNext() error {
	return d.follow(d.next(), func() error { return d.step.Continue(d.cost, d.parameters) })
}

func (d *descent) advance(steps int) (float64, error) {
	for end := d.done + steps; d.done < end; d.done += steps {
		if d.next != nil && d.done >= d.budget.warmUp {
			if err := d.followNext(); err != nil {
				return 0, err
			}
		}
		if steps = end - d.done; d.next != nil {
			steps = min(steps, d.budget.warmUp-d.done)
		}
		if d.feed != nil && d.partRows == d.budget.batch { // a split step loads its own windows
			perWindow := d.rows.N / d.partRows
			if err := d.loadWindow(d.done / perWindow); err != nil {
				return 0, err
			}
			steps = min(steps, perWindow-d.done%perWindow)
		}
		if err := d.step.Run(steps); err != nil {
			return 0, err
		}
	}
	return number(d.step.Read(d.cost))
}

func (d *descent) values() ([][]float32, error)         { return d.step.Averages() }
func (d *descent) restored(values [][]float32) snapshot { return d.restore(values) }
func (d *descent) writeState(w io.Writer) error         { return d.step.WriteState(w) }

func (d *descent) readState(r io.Reader) error {
	err := d.step.ReadState(r)
	d.done = d.step.Done()
	return err
}

func (d *descent) stepsPerPause() int { return max(1, 1<<31/(max(d.budget.batch, 64)*(d.size()+256))) }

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
	if d.feed != nil {
		d.feed.wait()
	}
	if d.stopWatching(); d.step != nil {
		d.step.Close()
	}
}
