package main

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

var composeWorkloads = []workload{
	// rows, inputs, AND neurons, OR neurons
	{"logic-minmax", setting{[]int{2048, 64, 128, 8}, 30}, setting{[]int{65536, 128, 256, 16}, 10}, logicStep(graph.MinMax, minimum, maximum)},
	{"logic-product", setting{[]int{2048, 64, 128, 8}, 15}, setting{[]int{65536, 128, 256, 16}, 8}, logicStep(graph.Product, product, probabilisticSum)},
	// the side of the square matrices
	{"compose", setting{[]int{512}, 8}, setting{[]int{4096}, 4}, composeForward(1)},
	{"compose-dense", setting{[]int{512}, 4}, setting{[]int{4096}, 1.4}, composeForward(0.01)},
	{"compose-train", setting{[]int{256}, 50}, setting{[]int{2048}, 10}, composeStep},
}

type norm func(a, b float64) float64

func minimum(a, b float64) float64          { return min(a, b) }
func maximum(a, b float64) float64          { return max(a, b) }
func product(a, b float64) float64          { return a * b }
func probabilisticSum(a, b float64) float64 { return a + b - a*b }

// composeRow takes x through m in float64.
func composeRow(y, x []float64, m []float32, join, term norm) {
	for i, grade := range x {
		for j, weight := range m[i*len(y):][:len(y)] {
			if t := term(grade, float64(weight)); i == 0 {
				y[j] = t
			} else {
				y[j] = join(y[j], t)
			}
		}
	}
}

func grades(g *G.ExprGraph, name string, rows, cols int, least, spread float64) *G.Node {
	return graph.Input(g, name, draw(rows*cols, func() float64 { return least + spread*random.Float64() }), rows, cols)
}

func logicStep(norms graph.Norms, and, or norm) func(kernels.Device, []int) (job, error) {
	return func(device kernels.Device, size []int) (job, error) {
		rows, inputs, rules, outputs := size[0], size[1], size[2], size[3]
		g, hidden := G.NewGraph(), make([]float64, rules)
		w, v := grades(g, "w", inputs, rules, 0.9, 0.09), grades(g, "v", rules, outputs, 0, 0.1)
		return trainingJob(device, grades(g, "x", rows, inputs, 0, 1), grades(g, "targets", rows, outputs, 0, 1), G.Nodes{w, v},
			func(x *G.Node) (*G.Node, error) {
				return graph.Compose(G.Must(graph.Compose(x, w, graph.Composition{Norms: norms, And: true})), v, graph.Composition{Norms: norms})
			},
			func(x, y []float64) {
				composeRow(hidden, x, valuesOf(w), and, or)
				composeRow(y, hidden, valuesOf(v), or, and)
			})
	}
}

func composeStep(device kernels.Device, size []int) (job, error) {
	g, n := G.NewGraph(), size[0]
	m := grades(g, "m", n, n, 0, 1)
	return trainingJob(device, grades(g, "x", n, n, 0, 1), grades(g, "targets", n, n, 0, 1), G.Nodes{m},
		func(x *G.Node) (*G.Node, error) { return graph.Compose(x, m, graph.Composition{}) },
		func(x, y []float64) { composeRow(y, x, valuesOf(m), maximum, minimum) })
}

// composeForward scales one row of the inputs in 16 by faint, and one column of the matrix in 16 by
// its square. If that is small, every strip of outputs has some that stay low, and nothing can be skipped.
func composeForward(faint float32) func(kernels.Device, []int) (job, error) {
	return func(device kernels.Device, size []int) (job, error) {
		g, n := G.NewGraph(), size[0]
		x, m := grades(g, "x", n, n, 0, 1), grades(g, "m", n, n, 0, 1)
		inputs, matrix := valuesOf(x), valuesOf(m)
		for line := 0; line < n; line += 16 {
			for i := range n {
				inputs[line*n+i] *= faint
				matrix[i*n+line] *= faint * faint
			}
		}
		y := G.Must(graph.Compose(x, m, graph.Composition{}))
		program, err := graph.Compile(device, y)
		if err != nil {
			return job{}, err
		}
		// Reading any buffer waits for the device, and this one takes no time to copy.
		signal, err := device.Alloc(1)
		j := job{close: func() { program.Close(); device.Free(signal) }, run: func(steps int) error {
			for range steps {
				if err := program.Run(); err != nil {
					return err
				}
			}
			return device.Read(make([]float32, 1), signal)
		}}
		if err == nil {
			err = checkComposition(program, x, m, y)
		}
		if err != nil {
			program.Close()
		}
		return j, err
	}
}

// checkComposition demands the exact result in 64 rows or so.
func checkComposition(program *graph.Program, x, m, y *G.Node) error {
	if err := program.Run(); err != nil {
		return err
	}
	got, err := program.Read(y)
	n := x.Shape()[0]
	in, want := make([]float64, n), make([]float64, n)
	for row := 0; row < n && err == nil; row += n/64 + 1 {
		for i := range in {
			in[i] = float64(valuesOf(x)[row*n+i])
		}
		composeRow(want, in, valuesOf(m), maximum, minimum)
		for j := range want {
			if float64(got[row*n+j]) != want[j] {
				return fmt.Errorf("row %d, column %d is %g, but %g in float64", row, j, got[row*n+j], want[j])
			}
		}
	}
	return err
}
