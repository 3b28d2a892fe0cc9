package graph

import (
	"math"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

func (s *sandbox) compileStep(cost *G.Node, adam Adam, change func(*Parameter)) *Step {
	var parameters []Parameter
	for _, node := range s.parameters {
		parameters = append(parameters, Parameter{Node: node})
		if change != nil {
			change(&parameters[len(parameters)-1])
		}
	}
	step, err := CompileStep(testdevice.Open(s.T), cost, parameters, adam)
	s.must(err)
	s.Cleanup(step.Close)
	return step
}

func (s *sandbox) read(from interface {
	Read(*G.Node) ([]float32, error)
}, n *G.Node) []float32 {
	values, err := from.Read(n)
	s.must(err)
	return values
}

func rate(value float64) func(int) float64 { return func(int) float64 { return value } }

func TestDeviceStepsMatchTheStockSolver(t *testing.T) {
	const steps = 20
	for name, build := range compilableCosts {
		t.Run(name, func(t *testing.T) {
			stock := newSandbox(t)
			cost := build(stock)
			_, err := G.Grad(cost, stock.parameters...)
			stock.must(err)
			var last G.Value
			G.Read(cost, &last)
			machine, solver := G.NewTapeMachine(stock.g, G.BindDualValues(stock.parameters...)), G.NewAdamSolver(G.WithLearnRate(0.01))
			defer machine.Close()
			for range steps {
				machine.Reset()
				stock.must(machine.RunAll())
				stock.must(solver.Step(G.NodesToValueGrads(stock.parameters)))
			}

			s := newSandbox(t)
			cost = build(s)
			step := s.compileStep(cost, Adam{Rate: rate(0.01)}, nil)
			s.must(step.Run(steps))
			s.near("the cost", s.read(step, cost), []float32{last.Data().(float32)}, 1e-3)
			for i, p := range stock.parameters {
				s.near(p.Name(), s.read(step, s.parameters[i]), s.values(p.Value(), p), 1e-3)
			}
		})
	}
}

// With a rate of 0, the costs of whole passes must add up to that of all the rows.
func TestDeviceBatchesCoverEveryRowEqually(t *testing.T) {
	const rows, batch = 10, 4 // five steps are two passes
	for _, fused := range []bool{true, false} {
		s := newSandbox(t)
		x, targets, weights, rules := s.data("x", rows, 2), s.data("t", rows, 1), s.data("w", rows), s.rules(2, 3, 1, 1)
		costOf := func(x, targets, weights *G.Node) *G.Node {
			y := G.Must(Sugeno(x, rules))
			if !fused {
				y = G.Must(G.Add(y, y))
			}
			return G.Must(SquaredError(y, targets, weights))
		}
		cost := costOf(G.Must(Batch(x, batch)), G.Must(Batch(targets, batch)), G.Must(Batch(weights, batch)))
		step, mean := s.compileStep(cost, Adam{Rate: rate(0)}, nil), float32(0)
		for range 5 {
			s.must(step.Run(1))
			mean += s.read(step, cost)[0] / 5
		}
		whole := costOf(x, targets, weights)
		watch, err := step.Watch(whole)
		s.must(err)
		s.must(watch.Run())
		s.near("the mean cost", []float32{mean}, s.read(watch, whole), 1e-4)
		watch.Close()
	}
}

func TestDevicePenaltiesAndBounds(t *testing.T) {
	for name, test := range map[string]struct {
		parameter Parameter
		want      []float32
	}{
		// Each value minimises ½(p − 2)² + Penalty/2·(p − anchor)², from a start at 1.
		"towards zero":      {Parameter{Penalty: 3}, []float32{0.5, 0.5}},
		"towards the start": {Parameter{Penalty: 3, Anchored: true}, []float32{1.25, 1.25}},
		"but the intercept": {Parameter{Penalty: 3, Intercepts: 1}, []float32{0.5, 2}},
		"bounded":           {Parameter{Max: 1.5}, []float32{1.5, 1.5}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			p := Input(s.g, "p", []float32{1, 1}, 1, 2)
			s.parameters, test.parameter.Node = G.Nodes{p}, p
			cost := G.Must(SquaredError(p, Input(s.g, "t", []float32{2, 2}, 1, 2), nil))
			step := s.compileStep(cost, Adam{Rate: rate(0.05), Averaging: 0.1}, func(to *Parameter) { *to = test.parameter })
			s.must(step.Run(300))
			averages, err := step.Averages()
			s.must(err)
			s.near("p", averages[0], test.want, 1e-3)
			if start := s.values(p.Value(), p); !slices.Equal(start, []float32{1, 1}) {
				t.Errorf("the node's own value became %v", start)
			}
		})
	}
}

// One plain step of 0.1 on the conclusions, centres and widths takes y from 1.537883 to 1.6179.
func TestKnownPlainStep(t *testing.T) {
	s := newSandbox(t)
	rules := Rules{Centres: Input(s.g, "c", []float32{0, 2}, 1, 2), LogWidths: Input(s.g, "s", []float32{0, 0}, 1, 2), Conclusions: Input(s.g, "b", []float32{1, 3}, 1, 2)}
	s.parameters = G.Nodes{rules.Centres, rules.LogWidths, rules.Conclusions}
	y := G.Must(Sugeno(Input(s.g, "x", []float32{0.5}, 1, 1), rules))
	gradients := s.onTape(G.Must(SquaredError(y, Input(s.g, "t", []float32{2}, 1, 1), nil)))
	for at, p := range s.parameters {
		for i, values := 0, s.values(p.Value(), p); i < len(values); i++ {
			if values[i] -= 0.1 * gradients[at][i]; p == rules.LogWidths {
				values[i] = float32(math.Log1p(float64(values[i]))) // the step is on σ, which was 1
			}
		}
	}
	program, err := Compile(host, y)
	s.must(err)
	s.must(program.Run())
	s.near("y", s.read(program, y), []float32{1.6179}, 1e-4/1.6179)
}

func TestDeviceStepContinuesWithAnotherCost(t *testing.T) {
	towards := func(target float32) (*G.Node, []Parameter) {
		g := G.NewGraph()
		p := Input(g, "p", []float32{0}, 1, 1)
		return G.Must(SquaredError(p, Input(g, "t", []float32{target}, 1, 1), nil)), []Parameter{{Node: p}}
	}
	s := newSandbox(t)
	cost, parameters := towards(4)
	step, err := CompileStep(testdevice.Open(t), cost, parameters, Adam{Rate: rate(0.5), Plain: true})
	s.must(err)
	defer step.Close()
	s.must(step.Run(2)) // to 2, then 3
	if err := step.Continue(cost, parameters); err == nil {
		t.Error("a graph gave its gradients twice")
	}
	cost, parameters = towards(-1)
	s.must(step.Continue(cost, parameters))
	s.must(step.Run(1))
	s.near("p", s.read(step, parameters[0].Node), []float32{1}, 1e-6)
}
