package graph

import (
	"testing"

	G "gorgonia.org/gorgonia"
)

// "If X is A and Y is B then Z is C", with a stored relation as each condition's map.
func TestDeviceDecomposedRuleRecalls(t *testing.T) {
	for norms, want := range map[Norms][]float32{
		MinMax:     {0.3, 0.5, 0.5, 0, 0.3, 0.4, 0.4, 0},
		MaxProduct: {0.15, 0.5, 0.35, 0, 0.12, 0.4, 0.28, 0},
	} {
		s, how := newSandbox(t), Composition{Norms: norms}
		x, conclusion := s.grades("x", 5, 0, 0, 1, 0, 1, 1, 0.4, 0, 0.3, 0.9), s.grades("C", 4, 0.3, 1, 0.7, 0)
		recall := func(from int, name string, condition ...float32) *G.Node {
			relation := G.Must(Compose(s.grades(name, 1, condition...), conclusion, how))
			return G.Must(Compose(G.Must(Columns(x, from, from+len(condition))), relation, how))
		}
		s.expectValues(G.Nodes{G.Must(Minimum(recall(0, "A", 0.2, 1, 0.5), recall(3, "B", 1, 0.6)))}, want)
	}
}

// expectLearning trains every parameter on batches, and checks the cost on all the rows afterwards.
func (s *sandbox) expectLearning(x, targets *G.Node, batch int, model func(x *G.Node) *G.Node, bounded G.Nodes, most float32) {
	s.Helper()
	cost := G.Must(SquaredError(model(G.Must(Batch(x, batch))), G.Must(Batch(targets, batch)), nil))
	step := s.compileStep(cost, Adam{Rate: rate(0.1), Seed: 1}, func(p *Parameter) {
		if bounded.Contains(p.Node) {
			p.Max = 1
		}
	})
	s.must(step.Run(150))
	whole := G.Must(SquaredError(model(x), targets, nil))
	program, err := step.Watch(whole)
	s.must(err)
	defer program.Close()
	s.must(program.Run())
	if got := s.read(program, whole)[0]; !(got <= most) {
		s.Errorf("the cost is %g after training, want at most %g", got, most)
	}
}

func TestDeviceTrainsARelationAndAPerceptronThroughTheirMinimum(t *testing.T) {
	s := newSandbox(t)
	// Each variable has two labels, and only the first of both gives the conclusion.
	x := Input(s.g, "x", []float32{1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0, 0, 1, 0, 1}, 4, 4)
	targets := Input(s.g, "t", []float32{0.3, 0.9, 0, 0, 0, 0, 0, 0}, 4, 2)
	// The larger branch gets no gradient, so each starts as the smaller on the rows that it must silence.
	relation, layers := s.grades("relation", 2, 1, 1, 0.2, 0.2), s.layers("n", 2, 3, 2)
	s.expectLearning(x, targets, 4, func(x *G.Node) *G.Node {
		return G.Must(Minimum(G.Must(Compose(G.Must(Columns(x, 0, 2)), relation, Composition{})), G.Must(Perceptron(G.Must(Columns(x, 2, 4)), layers...))))
	}, G.Nodes{relation}, 1e-3)
}

func TestDeviceLearnsMembershipsBeneathALogicNeuron(t *testing.T) {
	s := newSandbox(t)
	// A band is "above one edge AND below the other", which no single sigmoid can grade.
	x := Input(s.g, "x", []float32{-3, -2.5, -2, -0.5, 0, 0.5, 2, 2.5, 3}, 9, 1)
	targets := Input(s.g, "t", []float32{0, 0, 0, 1, 1, 1, 0, 0, 0}, 9, 1)
	edges, and := Dense{s.grades("slopes", 2, 0.3, -0.3), s.parameter("offsets", 2)}, s.grades("and", 1, 0.3, 0.3)
	s.expectLearning(x, targets, 6, func(x *G.Node) *G.Node {
		return G.Must(Compose(G.Must(Perceptron(x, edges)), and, Composition{Norms: Product, And: true}))
	}, G.Nodes{and}, 2e-3)
}
