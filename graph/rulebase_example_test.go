package graph_test

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

// "If it is cold, heat at 3; if it is warm, at 1", where the data call for 4 and 0.
func ExampleInfer() {
	g := G.NewGraph()
	x := graph.Input(g, "temperature", []float32{10, 15, 20, 25}, 4, 1)
	targets := graph.Input(g, "heating", []float32{4, 2, 0, 0}, 4, 1)
	changes := graph.Input(g, "changes", make([]float32, 2))

	ramp := func(from, to float64) graph.Term {
		return graph.Term{Shape: "ramp", Parameters: []graph.Number{{Value: from}, {Value: to}}}
	}
	level := func(index int, start float64) graph.Term {
		return graph.Term{Shape: "constant", Parameters: []graph.Number{{Value: start, Node: changes, Index: index, Scale: 1}}}
	}
	rule := func(term int) graph.IfThen {
		return graph.IfThen{
			If:   graph.Premise{Clauses: []graph.Clause{{Variable: 0, Term: term}}},
			Then: []graph.Clause{{Variable: 1, Term: term}}, Weight: graph.Number{Value: 1},
		}
	}
	system := graph.System{
		Inputs: []graph.Variable{{Terms: []graph.Term{ramp(20, 10), ramp(10, 20)}}},
		Outputs: []graph.OutputVariable{{
			Terms: []graph.Term{level(0, 3), level(1, 1)}, Max: 5, Defuzzifier: "weighted average",
		}},
		Blocks: []graph.RuleBlock{{Rules: []graph.IfThen{rule(0), rule(1)}}},
	}

	cost := G.Must(graph.SquaredError(G.Must(graph.Infer(x, system, targets)), targets, nil))
	step, err := graph.CompileStep(cpu.New(), cost, []graph.Parameter{{Node: changes}}, graph.Adam{Rate: func(int) float64 { return 0.05 }})
	check(err)
	defer step.Close()
	check(step.Run(300))
	moved, err := step.Read(changes)
	check(err)
	fmt.Printf("%+.2f\n", moved)
	// Output: [+1.00 -1.00]
}

// Two rows, two inputs of two terms each, and an output with two labels.
func ExampleWeighEvidence() {
	g := G.NewGraph()
	grades := graph.Input(g, "grades", []float32{1, 0, 0.8, 0.2, 0.1, 0.9, 0, 1}, 2, 4)
	labels := graph.Input(g, "labels", []float32{1, 0, 0, 1}, 2, 2)
	evidence, err := graph.WeighEvidence(grades, labels, []int{2, 2}, false)
	check(err)

	program, err := graph.Compile(cpu.New(), evidence.Links, evidence.Peaks, evidence.Strongest)
	check(err)
	defer program.Close()
	check(program.Run())
	for _, node := range []*G.Node{evidence.Links, evidence.Peaks, evidence.Strongest} {
		values, err := program.Read(node)
		check(err)
		fmt.Println(values)
	}
	// Output:
	// [0.8 0.2 0 0 0 0.1 0 0.9]
	// [0.8 0.2 0 0.9]
	// [0 3]
}
