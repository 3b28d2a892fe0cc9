package graph_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

// A 2-3-3-2 network learns the membership functions of two regions, and grades points that it has not seen.
func ExamplePerceptron() {
	g, random := G.NewGraph(), rand.New(rand.NewPCG(1, 1))
	x := graph.Input(g, "x", []float32{.05, .02, .09, .11, .12, .20, .15, .22, .20, .25, .75, .75, .80, .83, .82, .80, .90, .89, .95, .89}, 10, 2)
	regions := graph.Input(g, "regions", []float32{1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1}, 10, 2)

	var layers []graph.Dense
	var learnt []graph.Parameter
	for i, shape := range [][2]int{{2, 3}, {3, 3}, {3, 2}} {
		start := make([]float32, shape[0]*shape[1])
		for j := range start {
			start[j] = float32((2*random.Float64() - 1) * math.Sqrt(6/float64(shape[0]+shape[1])))
		}
		weights := graph.Input(g, fmt.Sprint("weights ", i), start, shape[0], shape[1])
		biases := graph.Input(g, fmt.Sprint("biases ", i), make([]float32, shape[1]))
		layers = append(layers, graph.Dense{Weights: weights, Biases: biases})
		learnt = append(learnt, graph.Parameter{Node: weights}, graph.Parameter{Node: biases})
	}
	cost := G.Must(graph.SigmoidCrossEntropy(G.Must(graph.Perceptron(x, layers...)), regions, nil))
	step, err := graph.CompileStep(cpu.New(), cost, learnt, graph.Adam{Rate: func(int) float64 { return 0.05 }})
	check(err)
	defer step.Close()
	check(step.Run(1000))

	grades := G.Must(graph.Perceptron(graph.Input(g, "unseen", []float32{.14, .21, .84, .82}, 2, 2), layers...))
	program, err := step.Watch(grades)
	check(err)
	defer program.Close()
	check(program.Run())
	values, err := program.Read(grades)
	check(err)
	fmt.Printf("%.2f %.2f\n", values[:2], values[2:])
	// Output: [1.00 0.00] [0.00 1.00]
}

// Decompositional inference: each condition's map gives a set of the conclusion, and the rule
// takes their minimum. Here both sets lie in one row, and the rule has a weight of one half.
func ExampleMinimum() {
	g := G.NewGraph()
	recalled := graph.Input(g, "recalled", []float32{0.3, 0.5, 0.5, 0, 0.3, 0.6, 0.6, 0}, 1, 8)
	both := G.Must(graph.Minimum(G.Must(graph.Columns(recalled, 0, 4)), G.Must(graph.Columns(recalled, 4, 8))))
	weighted := G.Must(graph.Scale(both, graph.Input(g, "weight", []float32{0.5}, 1, 1)))

	program, err := graph.Compile(cpu.New(), weighted)
	check(err)
	defer program.Close()
	check(program.Run())
	set, err := program.Read(weighted)
	check(err)
	fmt.Println(set)
	// Output: [0.15 0.25 0.25 0]
}
