package graph

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

// sandbox builds a graph of random inputs, and remembers those that are parameters.
type sandbox struct {
	*testing.T
	g          *G.ExprGraph
	random     *rand.Rand
	parameters G.Nodes
}

func newSandbox(t *testing.T) *sandbox {
	return &sandbox{T: t, g: G.NewGraph(), random: rand.New(rand.NewPCG(3, 4))}
}

func (s *sandbox) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *sandbox) data(name string, shape ...int) *G.Node {
	values := make([]float32, size(shape))
	for i := range values {
		values[i] = float32(0.5 * s.random.NormFloat64())
	}
	return Input(s.g, name, values, shape...)
}

func (s *sandbox) parameter(name string, shape ...int) *G.Node {
	s.parameters = append(s.parameters, s.data(name, shape...))
	return s.parameters[len(s.parameters)-1]
}

func (s *sandbox) rules(inputs, count, outputs, order int) Rules {
	return Rules{
		Centres: s.parameter("c", inputs, count), LogWidths: s.parameter("s", inputs, count),
		Conclusions: s.parameter("a", (order*inputs+1)*outputs, count), Order: order,
	}
}

func (s *sandbox) squaredError(y *G.Node) *G.Node {
	return G.Must(SquaredError(y, s.data("t", y.Shape()...), nil))
}

func (s *sandbox) values(value G.Value, n *G.Node) []float32 {
	values, err := floats(value, n)
	s.must(err)
	return values
}

func (s *sandbox) near(name string, got, want []float32, tolerance float64) {
	s.Helper()
	top := float64(max(slices.Max(want), -slices.Min(want)))
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*top) {
			s.Errorf("%s[%d] = %g, want %g", name, i, got[i], want[i])
			return
		}
	}
}

var compilableCosts = map[string]func(s *sandbox) *G.Node{
	"fused": func(s *sandbox) *G.Node {
		return s.squaredError(G.Must(Sugeno(s.parameter("x", 7, 3), s.rules(3, 4, 2, 1))))
	},
	"one of everything": func(s *sandbox) *G.Node {
		return s.squaredError(G.Must(Sugeno(s.data("x", 1, 1), Rules{Centres: s.data("c", 1, 1), LogWidths: s.data("s", 1, 1), Conclusions: s.parameter("a", 1, 1)})))
	},
	"weighted classes on a grid with a shared conclusion": func(s *sandbox) *G.Node {
		rules := Rules{Grid: []int{2, 3}, Centres: s.parameter("c", 5), LogWidths: s.parameter("s", 5), Conclusions: s.parameter("a", 6, 6), Shared: s.parameter("v", 6), Order: 1}
		return G.Must(CrossEntropy(G.Must(Sugeno(s.data("x", 3, 2), rules)), Input(s.g, "t", []float32{1, 0, 0, 1, 1, 0}, 3, 2), Input(s.g, "w", []float32{1, 0, 3})))
	},
	"stacked layers": func(s *sandbox) *G.Node {
		grades := G.Must(Gaussian(s.parameter("x", 5, 2), s.parameter("gc", 3), s.parameter("gs", 3), []int{2, 1}))
		y := G.Must(Sugeno(grades, s.rules(3, 4, 2, 0)))
		return s.squaredError(G.Must(Gaussian(y, s.parameter("hc", 2), s.parameter("hs", 2), []int{1, 1})))
	},
	"a layer used twice, with and without averaging": func(s *sandbox) *G.Node {
		x, rules := s.data("x", 6, 3), s.rules(3, 4, 1, 1)
		plain := G.Must(Sugeno(x, rules))
		rules.Averaged = true
		return s.squaredError(G.Must(G.Add(plain, G.Must(Sugeno(x, rules)))))
	},
	"a sum of costs with mean firing": func(s *sandbox) *G.Node {
		x, rules := s.parameter("x", 6, 2), s.rules(2, 3, 1, 1)
		use := G.Must(SquaredError(G.Must(MeanFiring(x, rules)), s.data("even", 1, 3), nil))
		return G.Must(G.Add(s.squaredError(G.Must(Sugeno(x, rules))), use))
	},
}

var stockCosts = map[string]func(s *sandbox) *G.Node{
	"a scaled cost": func(s *sandbox) *G.Node {
		return G.Must(G.Square(compilableCosts["fused"](s)))
	},
	// Gorgonia adds in place here, onto the layer's output.
	"reshaped and added to": func(s *sandbox) *G.Node {
		grades := G.Must(Gaussian(s.parameter("x", 4, 1), s.parameter("c", 2), s.parameter("s", 2), []int{2}))
		flat := G.Must(G.Add(G.Must(G.Reshape(grades, tensor.Shape{8})), s.data("offset", 8)))
		return G.Must(G.Mean(G.Must(G.Square(flat))))
	},
	"views as inputs": func(s *sandbox) *G.Node {
		x := G.Must(G.Slice(G.Must(G.Transpose(s.data("x", 5, 6))), nil, G.S(1, 4)))
		return s.squaredError(G.Must(Sugeno(x, s.rules(3, 4, 2, 1))))
	},
}

// onTape returns the cost's gradients from the tape machine, after checking them against central differences.
func (s *sandbox) onTape(cost *G.Node) (gradients [][]float32) {
	_, err := G.Grad(cost, s.parameters...)
	s.must(err)
	var value G.Value
	G.Read(cost, &value)
	machine := G.NewTapeMachine(s.g, G.BindDualValues(s.parameters...))
	defer machine.Close()
	run := func() float32 {
		machine.Reset()
		s.must(machine.RunAll())
		return value.Data().(float32)
	}
	run()
	for _, p := range s.parameters {
		gradient, err := p.Grad()
		s.must(err)
		gradients = append(gradients, slices.Clone(s.values(gradient, p)))
	}
	for at, p := range s.parameters {
		const nudge = 0.01
		values := s.values(p.Value(), p)
		differences := make([]float32, len(values))
		for i, v := range values {
			values[i] = v + nudge
			high := run()
			values[i] = v - nudge
			differences[i], values[i] = (high-run())/(2*nudge), v
		}
		s.near("the gradient by "+p.Name(), gradients[at], differences, 0.01)
	}
	return gradients
}

func TestGradientsAmongStockOperations(t *testing.T) {
	for name, build := range stockCosts {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			s.onTape(build(s))
		})
	}
}

func TestDeviceGradientsMatchTheTapeMachine(t *testing.T) {
	device := testdevice.Open(t)
	for name, build := range compilableCosts {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			want := s.onTape(build(s))

			s = newSandbox(t)
			gradients, err := Gradients(build(s), s.parameters...)
			s.must(err)
			program, err := Compile(device, gradients...)
			s.must(err)
			defer program.Close()
			s.must(program.Run())
			for i, gradient := range gradients {
				got, err := program.Read(gradient)
				s.must(err)
				s.near("the compiled gradient by "+s.parameters[i].Name(), got, want[i], 1e-4)
			}
		})
	}
}

func TestMistakesAreNamed(t *testing.T) {
	device := testdevice.Open(t)
	failure := func(_ any, err error) error { return err }
	for want, mistake := range map[string]func(s *sandbox, x *G.Node, rules Rules) error{
		"the centres must have the shape [2 4]": func(s *sandbox, _ *G.Node, rules Rules) error {
			return failure(Sugeno(s.data("narrow", 5, 2), rules))
		},
		"must be float32": func(s *sandbox, _ *G.Node, rules Rules) error {
			return failure(Sugeno(G.NewMatrix(s.g, tensor.Float64, G.WithShape(5, 3)), rules))
		},
		"give each a name": func(s *sandbox, x *G.Node, rules Rules) error {
			unnamed := func() *G.Node { return G.NewMatrix(s.g, tensor.Float32, G.WithShape(3, 4)) }
			rules.Centres, rules.LogWidths = unnamed(), unnamed()
			return failure(Sugeno(x, rules))
		},
		"the grid [2 2 2] makes 8 rules": func(_ *sandbox, x *G.Node, rules Rules) error {
			rules.Grid = []int{2, 2, 2}
			return failure(Sugeno(x, rules))
		},
		"the targets must have the shape [5 3]": func(s *sandbox, x *G.Node, _ Rules) error {
			return failure(SquaredError(x, s.data("t", 5, 1), nil))
		},
		"cannot pick 6 of the 5 rows": func(_ *sandbox, x *G.Node, _ Rules) error { return failure(Batch(x, 6)) },
		`operation "tanh"`: func(_ *sandbox, x *G.Node, _ Rules) error {
			return failure(Compile(device, G.Must(G.Tanh(x))))
		},
		"has no value": func(s *sandbox, _ *G.Node, _ Rules) error {
			return failure(Compile(device, G.NewMatrix(s.g, tensor.Float32, G.WithShape(2, 2), G.WithName("empty"))))
		},
		"in a compiled step only": func(_ *sandbox, x *G.Node, _ Rules) error {
			return failure(Compile(device, G.Must(Batch(x, 2))))
		},
		"DropRule needs": func(s *sandbox, x *G.Node, rules Rules) error {
			rules.DropRule = true
			return failure(Gradients(G.Must(G.Sum(G.Must(Sugeno(x, rules)))), s.parameters...))
		},
	} {
		s := newSandbox(t)
		if err := mistake(s, s.data("x", 5, 3), s.rules(3, 4, 1, 0)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestTwoInputsOfOneNamePanic(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the second input's values were dropped in silence")
		}
	}()
	s := newSandbox(t)
	s.data("w", 2, 2)
	s.data("w", 2, 2)
}
