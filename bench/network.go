package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

var random = rand.New(rand.NewPCG(0, 0))

func draw(n int, value func() float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(value())
	}
	return values
}

func normal(g *G.ExprGraph, name string, rows, cols int) *G.Node {
	return graph.Input(g, name, draw(rows*cols, random.NormFloat64), rows, cols)
}

func uniform(g *G.ExprGraph, name string, rows, cols int, least, spread float64) *G.Node {
	return graph.Input(g, name, draw(rows*cols, func() float64 { return least + spread*random.Float64() }), rows, cols)
}

func valuesOf(n *G.Node) []float32 { return n.Value().Data().([]float32) }

// network is a model's graph, with a twin in float64.
type network struct {
	x, targets *G.Node
	parameters G.Nodes
	layers     func(x *G.Node) (*G.Node, error)
	reference  func(x, y []float64)
	// classes takes the cross-entropy in place of the squared error.
	classes bool
}

// train compiles the step that the trainer would: a shuffled batch of all the rows, forward, loss,
// backward and Adam.
func (n network) train(device kernels.Device) (job, error) {
	rows, loss := n.x.Shape()[0], graph.SquaredError
	if n.classes {
		loss = graph.CrossEntropy
	}
	y, err := n.layers(G.Must(graph.Batch(n.x, rows)))
	if err != nil {
		return job{}, err
	}
	cost, err := loss(y, G.Must(graph.Batch(n.targets, rows)), nil)
	if err != nil {
		return job{}, err
	}
	var trained []graph.Parameter
	for _, node := range n.parameters {
		trained = append(trained, graph.Parameter{Node: node})
	}
	step, err := graph.CompileStep(device, cost, trained, graph.Adam{Rate: func(int) float64 { return 1e-5 }})
	if err != nil {
		return job{}, err
	}
	var got []float32
	run := func(steps int) (err error) {
		if err = step.Run(steps); err == nil {
			got, err = step.Read(cost)
		}
		return err
	}
	return job{run: run, close: step.Close, check: func() error {
		if err := run(1); err != nil {
			return err
		}
		if want := n.referenceCost(); !(math.Abs(float64(got[0])-want) <= 1e-4*want+1e-7) {
			return fmt.Errorf("the cost is %g, but %g in float64", got[0], want)
		}
		return nil
	}}, nil
}

// answer sets y to the reference outputs for a row.
func (n network) answer(y []float64, row int) {
	x := make([]float64, n.x.Shape()[1])
	for d, value := range valuesOf(n.x)[row*len(x):][:len(x)] {
		x[d] = float64(value)
	}
	n.reference(x, y)
}

func (n network) referenceCost() float64 {
	costs, outputs := make([]float64, n.x.Shape()[0]), n.targets.Shape()[1]
	parallel.For(len(costs), func(row int) {
		y := make([]float64, outputs)
		n.answer(y, row)
		for k, target := range valuesOf(n.targets)[row*outputs:][:outputs] {
			if miss := y[k] - float64(target); !n.classes {
				costs[row] += miss * miss / 2
			} else if target > 0 {
				costs[row] += floats.LogSumExp(y) - y[k]
			}
		}
	})
	return floats.Sum(costs) / float64(len(costs))
}

// predict compiles the forward pass alone. Its check takes 64 rows or so.
func (n network) predict(device kernels.Device, tolerance float64) (job, error) {
	y, err := n.layers(n.x)
	if err != nil {
		return job{}, err
	}
	program, err := graph.Compile(device, y)
	if err != nil {
		return job{}, err
	}
	// Reading any buffer waits for the device, and this one takes no time to copy.
	signal, err := device.Alloc(1)
	if err != nil {
		program.Close()
		return job{}, err
	}
	run := func(steps int) error {
		for range steps {
			if err := program.Run(); err != nil {
				return err
			}
		}
		return device.Read(make([]float32, 1), signal)
	}
	return job{run: run, close: func() { program.Close(); device.Free(signal) }, check: func() error {
		if err := run(1); err != nil {
			return err
		}
		got, err := program.Read(y)
		rows, want := y.Shape()[0], make([]float64, y.Shape()[1])
		for row := 0; row < rows && err == nil; row += rows/64 + 1 {
			n.answer(want, row)
			for k, value := range got[row*len(want):][:len(want)] {
				if !scalar.EqualWithinAbsOrRel(float64(value), want[k], tolerance, tolerance) {
					return fmt.Errorf("row %d, column %d is %g, but %g in float64", row, k, value, want[k])
				}
			}
		}
		return err
	}}, nil
}
