package trainer

import (
	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// gradeLayer has a column for each term of the variables, which are the columns of x: its grade, up
// to 1. It is a system with an output for each term, whose one rule concludes 1 from that term.
func gradeLayer(x *G.Node, variables []graph.Variable) (*G.Node, error) {
	one := graph.Number{Value: 1}
	system := graph.System{Inputs: variables, Blocks: make([]graph.RuleBlock, 1)}
	for d, v := range variables {
		for t, term := range v.Terms {
			system.Blocks[0].Rules = append(system.Blocks[0].Rules, graph.IfThen{
				If:   graph.Premise{Clauses: []graph.Clause{{Variable: d, Term: t}}},
				Then: []graph.Clause{{Variable: len(variables) + len(system.Outputs)}}, Weight: one,
			})
			system.Outputs = append(system.Outputs, graph.OutputVariable{Defuzzifier: "weighted sum",
				Terms: []graph.Term{{Shape: "constant", Parameters: []graph.Number{one}}}, Max: 1, Clamp: term.Shape != "trapezoid" || term.Height > 1})
		}
	}
	return graph.Infer(x, system, nil)
}

// grade is gradeLayer for values on the host.
func (j *job) grade(values []float32, variables []graph.Variable) ([]float32, error) {
	grades, err := gradeLayer(graph.Input(G.NewGraph(), "values", values, len(values)/len(variables), len(variables)), variables)
	if err != nil {
		return nil, err
	}
	results, err := j.compute(grades)
	return results[0], err
}
