package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// workload is one row of the table. Its sizes and inputs are those of peers/peers.py.
type workload struct {
	name     string
	cpu, gpu setting
	build    func(kernels.Device, []int) (job, error)
}

// setting is a workload's size on a device, and the goal for the best peer's time over ours.
type setting struct {
	size []int
	goal float64
}

// job is a workload that has been built, and whose result has been checked.
type job struct {
	// run takes steps and waits for them.
	run   func(steps int) error
	close func()
}

var workloads = slices.Concat(sugenoWorkloads, ruleBaseWorkloads, composeWorkloads, denseWorkloads)

func workloadNames() (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}

var random = rand.New(rand.NewPCG(0, 0))

func draw(n int, value func() float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(value())
	}
	return values
}

// trainingJob compiles the step that the trainer would: a shuffled batch of all the rows, forward,
// squared error, backward and Adam. The first step's cost must be that of the reference outputs.
func trainingJob(device kernels.Device, x, targets *G.Node, parameters G.Nodes, model func(x *G.Node) (*G.Node, error), reference func(x, y []float64)) (job, error) {
	rows := x.Shape()[0]
	y, err := model(G.Must(graph.Batch(x, rows)))
	if err != nil {
		return job{}, err
	}
	cost, err := graph.SquaredError(y, G.Must(graph.Batch(targets, rows)), nil)
	if err != nil {
		return job{}, err
	}
	var trained []graph.Parameter
	for _, node := range parameters {
		trained = append(trained, graph.Parameter{Node: node})
	}
	step, err := graph.CompileStep(device, cost, trained, graph.Adam{Rate: func(int) float64 { return 1e-5 }})
	if err != nil {
		return job{}, err
	}
	var loss []float32
	j := job{close: step.Close, run: func(steps int) (err error) {
		if err = step.Run(steps); err == nil {
			loss, err = step.Read(cost)
		}
		return err
	}}
	if err = j.run(1); err == nil {
		if want := referenceCost(x, targets, reference); !(math.Abs(float64(loss[0])-want) <= 1e-4*want) {
			err = fmt.Errorf("the cost is %g, but %g in float64", loss[0], want)
		}
	}
	if err != nil {
		step.Close()
	}
	return j, err
}

func valuesOf(n *G.Node) []float32 { return n.Value().Data().([]float32) }

func referenceCost(x, targets *G.Node, reference func(x, y []float64)) (cost float64) {
	rows, inputs, wanted := x.Shape()[0], valuesOf(x), valuesOf(targets)
	in, out := make([]float64, len(inputs)/rows), make([]float64, len(wanted)/rows)
	for row := range rows {
		for d := range in {
			in[d] = float64(inputs[row*len(in)+d])
		}
		reference(in, out)
		for k, y := range out {
			miss := y - float64(wanted[row*len(out)+k])
			cost += miss * miss / 2 / float64(rows)
		}
	}
	return cost
}
