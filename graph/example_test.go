package graph_test

import (
	"fmt"
	"log"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A Sugeno layer between stock operations, trained by a stock solver. The target varies along one
// direction, which the projection before the layer has to find.
func Example() {
	const rows = 225
	var inputs, targets []float32
	for i := range rows {
		a, b := float64(i/15)/7-1, float64(i%15)/7-1
		inputs, targets = append(inputs, float32(a), float32(b)), append(targets, float32(math.Tanh(math.Sin(2*a-2*b))))
	}
	g := G.NewGraph()
	x, t := graph.Input(g, "x", inputs, rows, 2), graph.Input(g, "t", targets, rows, 1)
	projection := graph.Input(g, "projection", []float32{1, 0}, 2, 1)
	rules := graph.Rules{
		Centres:     graph.Input(g, "centres", []float32{-2, -1, 0, 1, 2}, 1, 5),
		LogWidths:   graph.Input(g, "log widths", []float32{-1, -1, -1, -1, -1}, 1, 5),
		Conclusions: graph.Input(g, "conclusions", make([]float32, 2*5), 2, 5),
		Order:       1,
	}
	y := G.Must(G.Tanh(G.Must(graph.Sugeno(G.Must(G.Mul(x, projection)), rules))))
	cost := G.Must(graph.SquaredError(y, t, nil))

	learnt := G.Nodes{projection, rules.Centres, rules.LogWidths, rules.Conclusions}
	_, err := G.Grad(cost, learnt...)
	check(err)
	machine := G.NewTapeMachine(g, G.BindDualValues(learnt...))
	defer machine.Close()
	solver := G.NewAdamSolver(G.WithLearnRate(0.02))
	for range 500 {
		machine.Reset()
		check(machine.RunAll())
		check(solver.Step(G.NodesToValueGrads(learnt)))
	}

	direction := projection.Value().Data().([]float32)
	fmt.Printf("direction 1 : %.1f, cost %.2f\n", direction[1]/direction[0], cost.Value().Data())
	// Output: direction 1 : -1.0, cost 0.00
}

// The whole step, from picking the batch to the update, compiled for a device.
func ExampleCompileStep() {
	const rows = 1000
	var inputs, targets []float32
	for i := range rows {
		x := 2*float64(i)/rows - 1
		inputs, targets = append(inputs, float32(x)), append(targets, float32(math.Abs(x)))
	}
	g := G.NewGraph()
	x := G.Must(graph.Batch(graph.Input(g, "x", inputs, rows, 1), 100))
	t := G.Must(graph.Batch(graph.Input(g, "t", targets, rows, 1), 100))
	rules := graph.Rules{
		Centres:     graph.Input(g, "centres", []float32{-1, 1}, 1, 2),
		LogWidths:   graph.Input(g, "log widths", []float32{-2, -2}, 1, 2),
		Conclusions: graph.Input(g, "conclusions", make([]float32, 4), 2, 2),
		Order:       1,
	}
	cost := G.Must(graph.SquaredError(G.Must(graph.Sugeno(x, rules)), t, nil))

	step, err := graph.CompileStep(cpu.New(), cost, []graph.Parameter{{Node: rules.Conclusions}}, graph.Adam{Rate: func(int) float64 { return 0.01 }})
	check(err)
	defer step.Close()
	check(step.Run(1000))
	conclusions, err := step.Read(rules.Conclusions)
	check(err)
	fmt.Printf("slopes %.1f\n", conclusions[:2])
	// Output: slopes [-1.0 1.0]
}

func ExampleGaussian() {
	g := G.NewGraph()
	x := graph.Input(g, "x", []float32{0.5}, 1, 1)
	grades := G.Must(graph.Gaussian(x, graph.Input(g, "centres", []float32{0, 2}), graph.Input(g, "log widths", []float32{0, 0}), []int{2}))

	program, err := graph.Compile(cpu.New(), grades)
	check(err)
	defer program.Close()
	check(program.Run())
	values, err := program.Read(grades)
	check(err)
	fmt.Printf("%.4f\n", values)
	// Output: [0.8825 0.3247]
}
