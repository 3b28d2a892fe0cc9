package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// model is a kind of step, at any size. A size starts with the rows.
type model interface {
	build(device kernels.Device, size []int) (job, error)
	demand(size []int) demand
}

// job is a compiled step.
type job struct {
	// run takes steps and waits for them.
	run func(steps int) error
	// check takes the first step, and compares its result with float64.
	check func() error
	close func()
}

// workload is one row of the table. Its sizes and inputs are those of peers/peers.py.
type workload struct {
	name string
	model
	cpu, gpu setting
	// caveat says how the step can pass its ceiling.
	caveat string
}

// setting is a workload's size on a device, and the goal for the best peer's time over ours.
type setting struct {
	size []int
	goal float64
}

const (
	skips  = "exact skipping can pass this dense count"
	counts = "counting rules as bits can pass this dense count"
)

var workloads = []workload{
	{"sugeno-large", sugeno{order: 1}, setting{[]int{16384, 16, 256, 1}, 4}, setting{[]int{1 << 20, 16, 256, 1}, 4}, ""},
	{"sugeno-mid", sugeno{order: 1}, setting{[]int{2048, 16, 64, 1}, 4}, setting{[]int{8192, 16, 256, 1}, 3}, ""},
	{"sugeno-small", sugeno{order: 1}, setting{[]int{512, 8, 32, 1}, 4}, setting{[]int{512, 8, 32, 1}, 4}, ""},
	{"sugeno-wide", sugeno{order: 1}, setting{[]int{4096, 128, 32, 10}, 3}, setting{[]int{65536, 128, 128, 10}, 2}, ""},
	{"nnflc", ruleMatrix{}, setting{[]int{2048, 4, 7}, 30}, setting{[]int{32768, 5, 7}, 20}, counts},
	{"logic-minmax", minMaxLogic, setting{[]int{2048, 64, 128, 8}, 30}, setting{[]int{65536, 128, 256, 16}, 10}, skips},
	{"logic-product", productLogic, setting{[]int{2048, 64, 128, 8}, 15}, setting{[]int{65536, 128, 256, 16}, 8}, ""},
	{"compose", composition{faint: 1}, setting{cube(512), 8}, setting{cube(4096), 4}, skips},
	{"compose-dense", composition{faint: 0.01}, setting{cube(512), 4}, setting{cube(4096), 1.4}, ""},
	{"compose-train", relation{}, setting{cube(256), 50}, setting{cube(2048), 10}, skips},
	{"perceptron", perceptron{}, setting{[]int{16384, 33, 11, 11}, 4}, setting{[]int{262144, 33, 11, 11}, 4}, ""},
}

func cube(side int) []int { return []int{side, side, side} }

func (w workload) String() string { return w.name }

func (w workload) setting() setting {
	s := w.cpu
	if *deviceName == "gpu" || *gpuSizes {
		s = w.gpu
	}
	if *quick {
		s.size = append([]int{16}, w.cpu.size[1:]...)
	}
	return s
}

// choose returns the named items, or all of them if there are no names.
func choose[T fmt.Stringer](noun string, all []T, names []string) (chosen []T, err error) {
	for _, name := range names {
		at := slices.IndexFunc(all, func(item T) bool { return item.String() == name })
		if at < 0 {
			return nil, fmt.Errorf("there is no %s %q: choose from %s", noun, name, strings.Trim(fmt.Sprint(all), "[]"))
		}
		chosen = append(chosen, all[at])
	}
	if chosen == nil {
		return all, nil
	}
	return chosen, nil
}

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

func reals(size []int) (a, b, c, d float64) {
	size = append(slices.Clone(size), 0)
	return float64(size[0]), float64(size[1]), float64(size[2]), float64(size[3])
}
