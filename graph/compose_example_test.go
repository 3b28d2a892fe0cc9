package graph_test

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

// Two pairs of fuzzy sets are stored in one relation, and recalled from it.
func ExampleCompose() {
	g := G.NewGraph()
	a := graph.Input(g, "A", []float32{1, 0.4, 0, 0.2, 1, 0.5}, 2, 3)
	aTransposed := graph.Input(g, "A transposed", []float32{1, 0.2, 0.4, 1, 0, 0.5}, 3, 2)
	b := graph.Input(g, "B", []float32{0.9, 0.4, 0.3, 0.8}, 2, 2)
	relation := G.Must(graph.Compose(aTransposed, b, graph.Composition{Norms: graph.Godel}))
	recalled := G.Must(graph.Compose(a, relation, graph.Composition{Norms: graph.MinMax}))

	program, err := graph.Compile(cpu.New(), relation, recalled)
	check(err)
	defer program.Close()
	check(program.Run())
	for _, n := range []*G.Node{relation, recalled} {
		grades, err := program.Read(n)
		check(err)
		fmt.Println(grades)
	}
	// Output:
	// [0.9 0.4 0.3 0.8 0.3 1]
	// [0.9 0.4 0.3 0.8]
}

// An AND neuron ignores an input whose weight is 1. This one asks for x0 AND NOT x1.
func ExampleComplemented() {
	g := G.NewGraph()
	x := G.Must(graph.Complemented(graph.Input(g, "x", []float32{1, 0, 1, 1, 0.5, 0.75}, 3, 2)))
	y := G.Must(graph.Compose(x, graph.Input(g, "w", []float32{0, 1, 1, 0}, 4, 1), graph.Composition{Norms: graph.Product, And: true}))

	program, err := graph.Compile(cpu.New(), y)
	check(err)
	defer program.Close()
	check(program.Run())
	grades, err := program.Read(y)
	check(err)
	fmt.Println(grades)
	// Output: [1 0 0.125]
}
