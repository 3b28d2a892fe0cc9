package main

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

var sugenoWorkloads = []workload{
	// rows, inputs, rules, outputs
	{"sugeno-large", setting{[]int{16384, 16, 256, 1}, 4}, setting{[]int{1 << 20, 16, 256, 1}, 4}, sugenoStep},
	{"sugeno-mid", setting{[]int{2048, 16, 64, 1}, 4}, setting{[]int{8192, 16, 256, 1}, 3}, sugenoStep},
	{"sugeno-small", setting{[]int{512, 8, 32, 1}, 4}, setting{[]int{512, 8, 32, 1}, 4}, sugenoStep},
	{"sugeno-wide", setting{[]int{4096, 128, 32, 10}, 3}, setting{[]int{65536, 128, 128, 10}, 2}, sugenoStep},
}

func sugenoStep(device kernels.Device, size []int) (job, error) {
	rows, inputs, count, outputs := size[0], size[1], size[2], size[3]
	g := G.NewGraph()
	normal := func(name string, rows, cols int) *G.Node {
		return graph.Input(g, name, draw(rows*cols, random.NormFloat64), rows, cols)
	}
	logWidths := draw(inputs*count, func() float64 { return math.Log(1 + random.Float64()) })
	rules := graph.Rules{
		Centres: normal("centres", inputs, count), LogWidths: graph.Input(g, "log widths", logWidths, inputs, count),
		Conclusions: normal("conclusions", (inputs+1)*outputs, count), Order: 1, Averaged: true,
	}

	system := &fuzzy.Sugeno{Sets: make([][]fuzzy.Gaussian, inputs), Averaged: true, Order: 1, Outputs: outputs, Conclusions: make([]float64, count*outputs*(inputs+1))}
	for i, centre := range valuesOf(rules.Centres) {
		system.Sets[i/count] = append(system.Sets[i/count], fuzzy.Gaussian{Centre: float64(centre), Width: math.Exp(float64(logWidths[i]))})
	}
	for i, value := range valuesOf(rules.Conclusions) {
		system.Conclusions[(i%count*outputs+i/count%outputs)*(inputs+1)+i/count/outputs] = float64(value)
	}
	return trainingJob(device, normal("x", rows, inputs), normal("targets", rows, outputs), G.Nodes{rules.Centres, rules.LogWidths, rules.Conclusions},
		func(x *G.Node) (*G.Node, error) { return graph.Sugeno(x, rules) },
		func(x, y []float64) { system.Infer(x, y) })
}
