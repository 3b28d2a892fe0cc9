package main

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// ruleMatrix is a controller with a rule for every combination of terms. Its size is rows, inputs and terms.
type ruleMatrix struct{}

// demand gives a rule a minimum and a sum forwards, and a comparison and a sum backwards. A term
// takes an exponential, and about as much again for its distance and gradients.
func (ruleMatrix) demand(size []int) demand {
	rows, inputs, terms, _ := reals(size)
	sets := (inputs + 1) * terms
	return demand{multiplyAdds: rows * sets * 2 * exponential, pairs: 2 * rows * math.Pow(terms, inputs), values: rows * (inputs + 1)}.training(2 * sets)
}

func (ruleMatrix) build(device kernels.Device, size []int) (job, error) {
	rows, inputs, terms := size[0], size[1], size[2]
	g := G.NewGraph()
	vector := func(name string, n int) *G.Node { return graph.Input(g, name, make([]float32, n)) }
	centres, logWidths := vector("centres", (inputs+1)*terms), vector("log widths", (inputs+1)*terms)

	// The output is the last variable.
	gap := 4 / float64(terms-1)
	variables, sets := make([]graph.Variable, inputs+1), make([][]fuzzy.Gaussian, inputs+1)
	for i := range (inputs + 1) * terms {
		d, set := i/terms, fuzzy.Gaussian{Centre: -2 + gap*float64(i%terms), Width: gap / math.Sqrt(8)}
		if d == inputs {
			set.Width = 1 + random.Float64()
		}
		sets[d], variables[d].Min, variables[d].Max = append(sets[d], set), -2, 2
		variables[d].Terms = append(variables[d].Terms, graph.Term{Shape: "gaussian", Parameters: []graph.Number{
			{Value: set.Centre, Node: centres, Index: i, Scale: 1}, {Value: set.Width, Node: logWidths, Index: i, Scale: 1, Log: true},
		}})
	}
	table := &graph.RuleTable{Conclusions: make([]int32, int(math.Pow(float64(terms), float64(inputs))))}
	for r := range table.Conclusions {
		table.Conclusions[r] = random.Int32N(int32(terms))
	}
	system := graph.System{
		Inputs:  variables[:inputs],
		Outputs: []graph.OutputVariable{{Variable: variables[inputs], Aggregation: "bounded sum", Defuzzifier: "width-weighted average"}},
		Blocks:  []graph.RuleBlock{{And: "min", Table: table}},
	}

	targets := normal(g, "targets", rows, 1)
	return network{
		x: uniform(g, "x", rows, inputs, -2, 4), targets: targets, parameters: G.Nodes{centres, logWidths},
		layers:    func(x *G.Node) (*G.Node, error) { return graph.Infer(x, system, G.Must(graph.Batch(targets, rows))) },
		reference: func(x, y []float64) { y[0] = controllerOutput(x, sets, table.Conclusions) },
	}.train(device)
}

// controllerOutput visits every rule of a full matrix.
func controllerOutput(x []float64, sets [][]fuzzy.Gaussian, conclusions []int32) float64 {
	labels := sets[len(x)]
	sums := make([]float64, len(labels))
	var visit func(input, rule int, firing float64)
	grades := make([][]float64, len(x))
	for d := range x {
		for _, set := range sets[d] {
			grades[d] = append(grades[d], set.Grade(x[d]))
		}
	}
	visit = func(input, rule int, firing float64) {
		for term, grade := range grades[input] {
			if rule := rule*len(grades[input]) + term; input+1 < len(x) {
				visit(input+1, rule, min(firing, grade))
			} else {
				sums[conclusions[rule]] += min(firing, grade)
			}
		}
	}
	visit(0, 0, 1)
	var moment, area float64
	for j, label := range labels {
		moment, area = moment+label.Centre*label.Width*min(1, sums[j]), area+label.Width*min(1, sums[j])
	}
	return moment / area
}
