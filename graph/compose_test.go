package graph

import (
	"fmt"
	"math"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

// grades returns a parameter with the given values.
func (s *sandbox) grades(name string, cols int, values ...float32) *G.Node {
	s.parameters = append(s.parameters, Input(s.g, name, values, len(values)/cols, cols))
	return s.parameters[len(s.parameters)-1]
}

// network is an AND-OR network whose terms are further from ties and clamps than a finite difference reaches.
func (s *sandbox) network(norms Norms) *G.Node {
	x := G.Must(Complemented(s.grades("x", 1, 0.3, 0.85, 0.55)))
	hidden := G.Must(Compose(x, s.grades("w", 2, 0.1, 0.95, 0.9, 0.2), Composition{Norms: norms, And: true}))
	return G.Must(Compose(hidden, s.grades("v", 2, 0.78, 0.25, 0.4, 0.62), Composition{Norms: norms}))
}

func init() {
	for name, norms := range map[string]Norms{"min-max": MinMax, "max-product": MaxProduct, "product": Product, "Łukasiewicz": Lukasiewicz} {
		compilableCosts["a "+name+" network"] = func(s *sandbox) *G.Node { return s.squaredError(s.network(norms)) }
	}
	compilableCosts["a relation composed with itself"] = func(s *sandbox) *G.Node {
		m := s.grades("m", 2, 0.2, 0.9, 0.6, 0.4)
		return s.squaredError(G.Must(Compose(m, m, Composition{Norms: Product})))
	}
	// Gorgonia adds in place here, onto the outputs that the backward pass compares terms with.
	stockCosts["a composition reshaped and added to"] = func(s *sandbox) *G.Node {
		flat := G.Must(G.Add(G.Must(G.Reshape(s.network(MinMax), tensor.Shape{6})), s.data("offset", 6)))
		return G.Must(G.Mean(G.Must(G.Square(flat))))
	}
}

func TestDeviceNetworkComputesExclusiveOr(t *testing.T) {
	for norms, between := range map[Norms]float32{MinMax: 0.7, Product: 0.5864, Lukasiewicz: 0.5} {
		s := newSandbox(t)
		x := G.Must(Complemented(s.grades("x", 2, 0, 0, 0, 1, 1, 0, 1, 1, 0.8, 0.3)))
		hidden := G.Must(Compose(x, s.grades("w", 2, 0, 1, 1, 0, 1, 0, 0, 1), Composition{Norms: norms, And: true}))
		y := G.Must(Compose(hidden, s.grades("v", 1, 1, 1), Composition{Norms: norms}))
		s.expectValues(G.Nodes{y}, []float32{0, 1, 1, 0, between})
	}
}

func TestDeviceRecallsAStoredPair(t *testing.T) {
	s := newSandbox(t)
	a, b := []float32{0.1, 0.3, 0.2, 0, 0.7, 0.5}, []float32{0.4, 0.2, 0.1, 0}
	encode := func(norms Norms) *G.Node {
		return G.Must(Compose(s.grades("a column", 1, a...), s.grades("b", 4, b...), Composition{Norms: norms}))
	}
	recall := func(encoding, norms Norms) *G.Node {
		return G.Must(Compose(s.grades("a", 6, a...), encode(encoding), Composition{Norms: norms}))
	}
	s.expectValues(G.Nodes{recall(MinMax, MinMax), recall(MaxProduct, MinMax), recall(MaxProduct, MaxProduct), recall(Godel, MinMax), recall(Goguen, MaxProduct)},
		b, []float32{0.28, 0.14, 0.07, 0}, []float32{0.196, 0.098, 0.049, 0}, b, b)
}

func TestDeviceRadialBasisIsAGaussianOfOneTerm(t *testing.T) {
	s := newSandbox(t)
	y := s.grades("y", 1, 0.532, 0)
	activation := G.Must(Gaussian(y, Input(s.g, "c", []float32{1}), Input(s.g, "s", []float32{float32(math.Log(0.5))}), []int{1}))
	// This cost's gradient by the first activation is 1.
	gradients, err := Gradients(G.Must(SquaredError(activation, Input(s.g, "t", []float32{0.645295 - 2, 0.135335}, 2, 1), nil)), y)
	s.must(err)
	s.expectValues(G.Nodes{activation, gradients[0]}, []float32{0.645295, 0.135335}, []float32{1.207992, 0})
}

// The exact gradient is 0 here, because the input decides the only winning term.
func TestDeviceDirectedRuleLeavesAStall(t *testing.T) {
	for directed, want := range map[bool]float32{false: 0.2, true: 0.8} {
		s := newSandbox(t)
		m := s.grades("m", 1, 0.7, 0.1, 0.1)
		y := G.Must(Compose(Input(s.g, "x", []float32{0.2, 0.9, 0.6}, 1, 3), m, Composition{Directed: directed}))
		cost := G.Must(SquaredError(y, Input(s.g, "t", []float32{0.8}, 1, 1), nil))
		step, err := CompileStep(testdevice.Open(t), cost, []Parameter{{Node: m, Max: 1}}, Adam{Rate: rate(0.05)})
		s.must(err)
		s.must(step.Run(150))
		learnt := s.read(step, m)
		step.Close()
		s.near(fmt.Sprint("the output with Directed ", directed), []float32{max(min(0.2, learnt[0]), min(0.9, learnt[1]), min(0.6, learnt[2]))}, []float32{want}, 0.01)
	}
}

func TestCompositionMistakesAreNamed(t *testing.T) {
	s := newSandbox(t)
	x, m := s.data("x", 4, 3), s.data("m", 3, 2)
	failure := func(_ any, err error) error { return err }
	for words, err := range map[string]error{
		"the matrix must have the shape [3 any], not [4 3]": failure(Compose(x, x, Composition{})),
		"no node for the inputs":                            failure(Compose(nil, m, Composition{})),
		"the inputs must have the shape [any any]":          failure(Complemented(s.data("vector", 3))),
		"for MinMax and MaxProduct only":                    failure(Compose(x, m, Composition{Norms: Product, Directed: true})),
		"no And form":                                       failure(Compose(x, m, Composition{Norms: Godel, And: true})),
		"no norms numbered 6":                               failure(Compose(x, m, Composition{Norms: Goguen + 1})),
		"has no gradient":                                   failure(Gradients(s.squaredError(G.Must(Compose(x, m, Composition{Norms: Goguen}))), m)),
	} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got error %v, want one that says %q", err, words)
		}
	}
}
