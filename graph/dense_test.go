package graph

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

func (s *sandbox) layers(name string, widths ...int) (layers []Dense) {
	for i, width := range widths[1:] {
		layers = append(layers, Dense{s.parameter(fmt.Sprint(name, " weights ", i), widths[i], width), s.parameter(fmt.Sprint(name, " biases ", i), width)})
	}
	return layers
}

func (s *sandbox) perceptron(name string, x *G.Node, widths ...int) *G.Node {
	return G.Must(Perceptron(x, s.layers(name, append([]int{x.Shape()[1]}, widths...)...)...))
}

// The tests of layers_test.go check these against finite differences, on the tape machine and compiled.
func init() {
	maps.Copy(compilableCosts, map[string]func(s *sandbox) *G.Node{
		"a fused perceptron": func(s *sandbox) *G.Node { return s.squaredError(s.perceptron("n", s.parameter("x", 7, 3), 4, 1, 2)) },
		"a perceptron of one weight": func(s *sandbox) *G.Node {
			return s.squaredError(s.perceptron("n", s.data("x", 1, 1), 1))
		},
		"weighted sigmoid cross-entropy with a fixed layer and one without biases": func(s *sandbox) *G.Node {
			y := G.Must(Perceptron(s.data("x", 3, 2), Dense{s.data("fixed", 2, 3), nil}, Dense{Weights: s.parameter("w", 3, 3)}, s.layers("n", 3, 2)[0]))
			return G.Must(SigmoidCrossEntropy(y, Input(s.g, "t", []float32{1, 1, 0, 0.3, 0, 0}, 3, 2), Input(s.g, "rows", []float32{1, 0, 3})))
		},
		"a softmax of sigmoids": func(s *sandbox) *G.Node {
			return G.Must(CrossEntropy(s.perceptron("n", s.data("x", 2, 3), 2), Input(s.g, "t", []float32{1, 0, 0, 1}, 2, 2), nil))
		},
		"one layer used twice": func(s *sandbox) *G.Node {
			layer := s.layers("n", 3, 3)[0]
			return s.squaredError(G.Must(Perceptron(s.data("x", 4, 3), layer, layer)))
		},
		"a perceptron between other layers": func(s *sandbox) *G.Node {
			grades := G.Must(Gaussian(s.data("x", 5, 2), s.parameter("gc", 3), s.parameter("gs", 3), []int{2, 1}))
			return s.squaredError(G.Must(Sugeno(s.perceptron("n", grades, 4, 3), s.rules(3, 4, 2, 1))))
		},
		"the minimum of a node and itself": func(s *sandbox) *G.Node {
			x := s.parameter("x", 1, 1)
			return s.squaredError(G.Must(Scale(G.Must(Minimum(x, x)), x)))
		},
		"a bank of decomposed rules": func(s *sandbox) *G.Node {
			x, weights := s.parameter("x", 3, 5), Input(s.g, "rule weights", []float32{1, 0.5}, 1, 2)
			s.parameters = append(s.parameters, weights)
			a, b := G.Must(Columns(x, 0, 3)), G.Must(Columns(x, 3, 5))
			and, or := G.Must(Minimum(s.perceptron("a", a, 2), s.perceptron("b", b, 2))), G.Must(Maximum(s.perceptron("c", a, 2), b))
			return s.squaredError(G.Must(G.Add(G.Must(Scale(and, G.Must(Columns(weights, 0, 1)))), G.Must(Scale(or, G.Must(Columns(weights, 1, 2)))))))
		},
	})
	stockCosts["a perceptron among stock operations"] = func(s *sandbox) *G.Node {
		y := s.perceptron("n", G.Must(G.Tanh(s.parameter("x", 4, 3))), 5, 2)
		return G.Must(G.Add(G.Must(G.Mean(G.Must(G.Square(y)))), G.Must(G.Square(G.Must(SigmoidCrossEntropy(y, s.data("t", 4, 2), nil))))))
	}
}

// expectValues compiles some nodes and compares their values.
func (s *sandbox) expectValues(nodes G.Nodes, want ...[]float32) {
	s.Helper()
	program, err := Compile(testdevice.Open(s.T), nodes...)
	s.must(err)
	defer program.Close()
	s.must(program.Run())
	for i, n := range nodes {
		s.near(fmt.Sprint("result ", i), s.read(program, n), want[i], 1e-6)
	}
}

func TestDeviceJoinsSets(t *testing.T) {
	s := newSandbox(t)
	// Two rules' conclusions, cut at 0.5 and 0.8, with weights of 1 and 0.5.
	sets, weights := Input(s.g, "sets", []float32{0.3, 1, 0.7, 0, 0, 0.2, 0.6, 1}, 1, 8), Input(s.g, "weights", []float32{1, 0.5}, 1, 2)
	rule := func(r int, firing float32) *G.Node {
		cut := G.Must(Minimum(G.Must(Columns(sets, 4*r, 4*r+4)), filled(s.g, firing, 1, 4)))
		return G.Must(Scale(cut, G.Must(Columns(weights, r, r+1))))
	}
	first, second := rule(0, 0.5), rule(1, 0.8)
	s.expectValues(G.Nodes{G.Must(G.Add(first, second)), G.Must(Maximum(first, second))}, []float32{0.3, 0.6, 0.8, 0.4}, []float32{0.3, 0.5, 0.5, 0.4})
}

func TestDeviceTiesGoToTheFirstBranch(t *testing.T) {
	s := newSandbox(t)
	a, b := Input(s.g, "a", []float32{1, 2, 3}, 1, 3), Input(s.g, "b", []float32{2, 2, 2}, 1, 3)
	c, d := Input(s.g, "c", []float32{1, 2, 3}, 1, 3), Input(s.g, "d", []float32{2, 2, 2}, 1, 3)
	zeros := filled(s.g, 0, 1, 3)
	cost := G.Must(G.Add(G.Must(SquaredError(G.Must(Minimum(a, b)), zeros, nil)), G.Must(SquaredError(G.Must(Maximum(c, d)), zeros, nil))))
	gradients, err := Gradients(cost, a, b, c, d)
	s.must(err)
	s.expectValues(gradients, []float32{1, 2, 0}, []float32{0, 0, 2}, []float32{0, 2, 3}, []float32{2, 0, 0})
}

// A batch read in place trains as the same batch gathered does, and the step holds no outputs.
func TestDevicePerceptronReadsBatchesInPlace(t *testing.T) {
	for _, batch := range []int{13, 40} {
		var learnt [][]float32
		for _, gathered := range []bool{false, true} {
			s := newSandbox(t)
			pick := func(data *G.Node) *G.Node { return G.Must(Batch(data, batch)) }
			picked := pick(s.data("x", 40, 5))
			x := picked
			if gathered {
				x = G.Must(Columns(x, 0, 5))
			}
			y := s.perceptron("n", x, 6, 3)
			cost := G.Must(SigmoidCrossEntropy(y, pick(s.data("t", 40, 3)), pick(s.data("w", 40))))
			step := s.compileStep(cost, Adam{Rate: rate(0.05), Seed: 1}, nil)
			s.must(step.Run(7))
			if learnt = append(learnt, s.read(step, s.parameters[0])); step.memory.buffers[y] != nil || (step.memory.buffers[picked] != nil) != gathered {
				t.Errorf("a step on %d rows stores its outputs or its batch", batch)
			}
		}
		newSandbox(t).near("the weights", learnt[0], learnt[1], 1e-4)
	}
}

func TestPerceptronMistakesAreNamed(t *testing.T) {
	s := newSandbox(t)
	x, layers := s.data("x", 5, 3), s.layers("n", 3, 4, 2)
	failure := func(_ *G.Node, err error) error { return err }
	for want, err := range map[string]error{
		"at least one layer": failure(Perceptron(x)),
		"the weights of layer 1 must have the shape [4 any], not [3 4]": failure(Perceptron(x, layers[0], layers[0])),
		"the biases of layer 0 must have the shape [4], not [2]":        failure(Perceptron(x, Dense{layers[0].Weights, layers[1].Biases})),
		"no node for the weights of layer 0":                            failure(Perceptron(x, Dense{})),
		"needs the outputs of Perceptron itself":                        failure(SigmoidCrossEntropy(x, x, nil)),
		"the targets must have the shape [5 2]":                         failure(SigmoidCrossEntropy(G.Must(Perceptron(x, layers...)), x, nil)),
		"the second matrix of a maximum must have the shape [5 3]":      failure(Maximum(x, layers[0].Weights)),
		"cannot take columns 2 to 3 of a matrix that has 3":             failure(Columns(x, 2, 4)),
		"the factor must have the shape [1 1]":                          failure(Scale(x, x)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
