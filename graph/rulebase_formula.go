package graph

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

// formula turns values of a circuit into layers. The values that rows share get a layer of their own.
type formula struct {
	*circuit.Builder
	graph *G.ExprGraph
	ports []*port
}

// port is a node that a circuit reads, or without one, a result.
type port struct {
	node *G.Node
	// make, if set, makes the node once every value is known.
	make func() (*G.Node, error)
	// columns is the width of a node that is read by rows, and 0 for a table of entries.
	columns int
}

func newFormula(g *G.ExprGraph) *formula {
	f := &formula{Builder: circuit.New(), graph: g}
	f.add(port{make: func() (*G.Node, error) { return f.layer("shared", 1, f.Shared()) }})
	return f
}

func (f *formula) add(p port) int {
	if i := slices.IndexFunc(f.ports, func(q *port) bool {
		return p.node != nil && q.node == p.node && q.columns == p.columns
	}); i >= 0 {
		return i
	}
	f.ports = append(f.ports, &p)
	return len(f.ports) - 1
}

func (f *formula) rows(n *G.Node) int { return f.add(port{node: n, columns: size(n.Shape()[1:])}) }

func (f *formula) number(n Number) circuit.Value {
	if n.Node == nil || math.IsInf(n.Value, 0) {
		return f.Constant(n.Value)
	}
	p := f.Parameter(f.add(port{node: n.Node, columns: size(n.Node.Shape())}), n.Index)
	if n.Log {
		return f.Line(f.Exp2(p, n.Scale*math.Log2E), n.Value, 0)
	}
	return f.Line(p, n.Scale, n.Value)
}

// circuitResult is a result of an op, with the roots that fill its port.
type circuitResult struct {
	shape tensor.Shape
	port  int
	roots []circuit.Value
}

func (f *formula) written(rows int, values []circuit.Value) circuitResult {
	result := circuitResult{shape: tensor.Shape{rows, len(values)}, port: f.add(port{})}
	for column, v := range values {
		result.roots = append(result.roots, f.Write(result.port, column, v))
	}
	return result
}

// layer returns a differentiable node with a column for each output.
func (f *formula) layer(name string, rows int, outputs []circuit.Value) (*G.Node, error) {
	ports := circuit.Ports(outputs)
	o, err := f.op(name, rows, ports, f.written(rows, outputs))
	if err != nil {
		return nil, err
	}
	if ports == nil {
		return o.apply()
	}
	o.fuse = func(c cost) (G.Nodes, error) { return f.gradients(name, rows, outputs, ports, c) }
	o.derive = func(upstream *G.Node) (G.Nodes, error) {
		return o.fuse(cost{kind: kernels.Linear, scale: 1, targets: upstream})
	}
	return o.apply()
}

// gradients returns the gradient of a cost on the outputs by the node of each port, and then the cost.
func (f *formula) gradients(name string, rows int, outputs []circuit.Value, ports []int, c cost) (G.Nodes, error) {
	weight, targets := f.Constant(float64(c.scale)), f.add(port{node: c.targets, columns: len(outputs)})
	costPorts := []int{targets}
	if c.weights != nil {
		costPorts = append(costPorts, f.rows(c.weights))
		weight = f.Mul(weight, f.Read(costPorts[1], 0))
	}
	gain := f.Mul(weight, f.Live)
	if c.upstream != nil {
		costPorts = append(costPorts, f.add(port{node: c.upstream}))
		gain = f.Mul(gain, f.Entry(costPorts[len(costPorts)-1], 0))
	}
	loss, slopes := f.rowLoss(c.kind, outputs, targets)
	for k := range slopes {
		slopes[k] = f.Mul(slopes[k], gain)
	}

	var wanted []circuit.Target
	var nodes G.Nodes
	for _, i := range ports {
		wanted, nodes = append(wanted, circuit.Target{From: i, To: f.add(port{}), Columns: f.ports[i].columns}), append(nodes, f.ports[i].node)
	}
	var results []circuitResult
	for i, roots := range f.Backward(outputs, slopes, wanted) {
		if roots == nil {
			roots = []circuit.Value{f.Total(wanted[i].To, 0, f.Constant(0))}
		}
		results = append(results, circuitResult{nodes[i].Shape(), wanted[i].To, roots})
	}
	lossPort := f.add(port{})
	results = append(results, circuitResult{scalar, lossPort, []circuit.Value{f.Total(lossPort, 0, f.Mul(loss, weight))}})
	o, err := f.op(name+" gradient", rows, slices.Concat(ports, costPorts), results...)
	if err != nil {
		return nil, err
	}
	o.gradientOf = nodes
	return o.applyAll()
}

// rowLoss returns the loss of a row, and its gradient by each output. The linear loss only carries
// a gradient backwards, so its value is left at 0.
func (f *formula) rowLoss(kind kernels.LossKind, y []circuit.Value, targets int) (loss circuit.Value, slopes []circuit.Value) {
	var logTotal circuit.Value
	if kind == kernels.CrossEntropy {
		top, powers := f.Max(y...), make([]circuit.Value, len(y))
		y = slices.Clone(y)
		for k := range y {
			y[k] = f.Sub(y[k], top)
			powers[k] = f.Exp2(y[k], math.Log2E)
		}
		logTotal = f.Line(f.Log2(f.Add(powers...)), math.Ln2, 0)
	}
	var products []circuit.Value
	for k := range y {
		slope := f.Read(targets, k)
		switch kind {
		case kernels.SquaredError:
			slope = f.Sub(y[k], slope)
			products = append(products, slope, f.Line(slope, 0.5, 0))
		case kernels.CrossEntropy:
			surprise := f.Sub(logTotal, y[k])
			products = append(products, slope, surprise)
			slope = f.Sub(f.Exp2(surprise, -math.Log2E), slope)
		}
		slopes = append(slopes, slope)
	}
	return f.Dot(products...), slopes
}

// formulaOps numbers the ops, whose settings are too many for a name.
var formulaOps atomic.Int64

// op returns the op that runs a circuit on the nodes of some ports.
func (f *formula) op(name string, rows int, ports []int, results ...circuitResult) (*op, error) {
	o := &op{name: fmt.Sprint(name, " ", formulaOps.Add(1))}
	for i, index := range ports {
		p := f.ports[index]
		if p.node == nil {
			var err error
			if p.node, err = p.make(); err != nil {
				return nil, err
			}
		}
		if batch := ownOp(p.node); batch != nil && batch.batch > 0 {
			o.picks = append(o.picks, i)
		}
		o.inputs = append(o.inputs, p.node)
	}
	if ports == nil { // Gorgonia wants an input
		o.inputs = G.Nodes{filled(f.graph, 0, 1)}
		o.constants = []int{0}
	}
	for _, result := range results {
		o.results = append(o.results, result.shape)
	}

	var circuits sync.Map // by the results that are wanted, since the tape machine records at every run
	o.record = func(r kernels.Recorder, out []kernels.Buffer, in []operand) {
		job := kernels.CircuitJob{Rows: rows, Ports: make([]kernels.Port, len(f.ports))}
		for i, index := range ports {
			job.Ports[index] = kernels.Port{Matrix: in[i].Matrix, Picked: in[i].batch > 0}
			if columns := f.ports[index].columns; columns > 0 {
				job.Ports[index].Rows, job.Ports[index].Cols = in[i].Data.Len()/columns, columns
			}
			if in[i].batch > 0 {
				job.Pool = in[i].Rows
			}
		}
		var roots []circuit.Value
		var key string
		for i, result := range results {
			if out[i] != nil {
				job.Ports[result.port].Matrix = kernels.Matrix{Data: out[i], Rows: rows, Cols: out[i].Len() / rows}
				roots, key = append(roots, result.roots...), fmt.Sprint(key, " ", i)
			}
		}
		compiled, _ := circuits.LoadOrStore(key, sync.OnceValue(func() *kernels.Circuit { return circuit.Compile(roots) }))
		job.Circuit = compiled.(func() *kernels.Circuit)()
		r.Circuit(job)
	}
	return o, nil
}
