package main

import (
	"math"
	"sync"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// sugeno's size is rows, inputs, rules and outputs.
type sugeno struct {
	order int
	// shared adds a conclusion that all the rules share, as the default recipe does.
	shared, classes, forward bool
	// dropRule has no twin in float64 here, so its result is left to the kernels' own tests.
	dropRule bool
}

// demand takes the log firing as a product with (x², x). Backwards, each product is done once more.
func (s sugeno) demand(size []int) demand {
	rows, inputs, rules, outputs := reals(size)
	parameters := rules * (2*inputs + (float64(s.order)*inputs+1)*outputs)
	pass, values := rows*(parameters+rules*outputs), rows*(inputs+outputs)
	if s.forward {
		return demand{multiplyAdds: pass + rows*rules*exponential, values: values + parameters}
	}
	return demand{multiplyAdds: 2*pass + rows*rules*exponential, values: values}.training(parameters)
}

func (s sugeno) build(device kernels.Device, size []int) (job, error) {
	rows, inputs, count, outputs := size[0], size[1], size[2], size[3]
	g, coefficients := G.NewGraph(), s.order*inputs+1
	logWidths := draw(inputs*count, func() float64 { return math.Log(1 + random.Float64()) })
	rules := graph.Rules{
		Centres: normal(g, "centres", inputs, count), LogWidths: graph.Input(g, "log widths", logWidths, inputs, count),
		Conclusions: normal(g, "conclusions", coefficients*outputs, count), Order: s.order, Averaged: true, DropRule: s.dropRule,
	}
	system := sync.OnceValue(func() *fuzzy.Sugeno { return sugenoSystem(rules, outputs) })
	n := network{
		x: normal(g, "x", rows, inputs), targets: normal(g, "targets", rows, outputs), classes: s.classes,
		parameters: G.Nodes{rules.Centres, rules.LogWidths, rules.Conclusions},
		layers:     func(x *G.Node) (*G.Node, error) { return graph.Sugeno(x, rules) },
		reference:  func(x, y []float64) { system().Infer(x, y) },
	}
	if s.shared {
		rules.Shared = graph.Input(g, "shared", draw(coefficients*outputs, random.NormFloat64))
		n.parameters = append(n.parameters, rules.Shared)
	}
	if targets := valuesOf(n.targets); s.classes {
		clear(targets)
		for row := range rows {
			targets[row*outputs+random.IntN(outputs)] = 1
		}
	}
	if s.forward {
		return n.predict(device, 1e-4)
	}
	j, err := n.train(device)
	if s.dropRule {
		j.check = func() error { return j.run(1) }
	}
	return j, err
}

func sugenoSystem(rules graph.Rules, outputs int) *fuzzy.Sugeno {
	inputs, count := rules.Centres.Shape()[0], rules.Centres.Shape()[1]
	logWidths, conclusions, coefficients := valuesOf(rules.LogWidths), valuesOf(rules.Conclusions), rules.Order*inputs+1
	system := &fuzzy.Sugeno{Sets: make([][]fuzzy.Gaussian, inputs), Averaged: true, Order: rules.Order, Outputs: outputs, Conclusions: make([]float64, len(conclusions))}
	for i, centre := range valuesOf(rules.Centres) {
		system.Sets[i/count] = append(system.Sets[i/count], fuzzy.Gaussian{Centre: float64(centre), Width: math.Exp(float64(logWidths[i]))})
	}
	for i, value := range conclusions {
		if rules.Shared != nil {
			value += valuesOf(rules.Shared)[i/count]
		}
		system.Conclusions[(i%count*outputs+i/count%outputs)*coefficients+i/count/outputs] = float64(value)
	}
	return system
}
