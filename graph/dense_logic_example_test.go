package graph_test

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

// A membership network is the first layer of a logic network, and one step trains both. It learns
// two fuzzy sets of a point; the AND and OR neurons learn that the target is one but not the other.
func ExamplePerceptron_beneathLogic() {
	var points, targets []float32
	for i := range 64 {
		x, y := float32(i%8)-3.5, float32(i/8)-3.5
		if points, targets = append(points, x, y), append(targets, 0); (x > 1) != (y > -1) {
			targets[i] = 1
		}
	}
	g := G.NewGraph()
	sets := graph.Dense{Weights: graph.Input(g, "slopes", []float32{0.5, 0.1, -0.1, 0.5}, 2, 2), Biases: graph.Input(g, "offsets", make([]float32, 2))}
	and := graph.Input(g, "and", []float32{0.4, 0.6, 0.6, 0.4, 0.6, 0.4, 0.4, 0.6}, 4, 2)
	or := graph.Input(g, "or", []float32{0.5, 0.5}, 2, 1)
	model := func(x *G.Node) *G.Node {
		grades := G.Must(graph.Complemented(G.Must(graph.Perceptron(x, sets))))
		rules := G.Must(graph.Compose(grades, and, graph.Composition{Norms: graph.Product, And: true}))
		return G.Must(graph.Compose(rules, or, graph.Composition{Norms: graph.Product}))
	}

	cost := G.Must(graph.SquaredError(model(graph.Input(g, "points", points, 64, 2)), graph.Input(g, "targets", targets, 64, 1), nil))
	learnt := []graph.Parameter{{Node: sets.Weights}, {Node: sets.Biases}, {Node: and, Max: 1}, {Node: or, Max: 1}}
	step, err := graph.CompileStep(cpu.New(), cost, learnt, graph.Adam{Rate: func(int) float64 { return 0.05 }})
	check(err)
	defer step.Close()
	check(step.Run(1000))

	unseen := model(graph.Input(g, "unseen", []float32{3, -3, -3, 3, 3, 3, -3, -3}, 4, 2))
	program, err := step.Watch(unseen)
	check(err)
	defer program.Close()
	check(program.Run())
	values, err := program.Read(unseen)
	check(err)
	weights, err := step.Read(and)
	check(err)
	fmt.Printf("%.1f\n", values)
	for i, literal := range []string{"A", "B", "NOT A", "NOT B"} {
		fmt.Printf("%s: in rule 1 %t, in rule 2 %t\n", literal, weights[2*i] < 0.5, weights[2*i+1] < 0.5)
	}
	// Output:
	// [1.0 1.0 0.0 0.0]
	// A: in rule 1 true, in rule 2 false
	// B: in rule 1 false, in rule 2 true
	// NOT A: in rule 1 false, in rule 2 true
	// NOT B: in rule 1 true, in rule 2 false
}
