package graph

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

// controller returns a rule base and its rules as a table. A pruned one lacks rules, conditions and
// conclusions, and has a rule with no condition.
func (s *sandbox) controller(grid kernels.Grid, and fuzzy.Operator, pruned bool) (*fuzzy.RuleBase, *RuleTable) {
	sets := func(name string, count int) fuzzy.Variable {
		v := variableOf(name)
		for _, set := range fuzzy.EvenGaussians(-1, 1, count) {
			v.Terms = append(v.Terms, termOf("gaussian", set.Centre+0.05*s.random.NormFloat64(), set.Width*(0.6+0.3*s.random.Float64())))
		}
		return v
	}
	base, block, table := new(fuzzy.RuleBase), fuzzy.RuleBlock{And: and}, new(RuleTable)
	for d, count := range grid {
		base.Inputs = append(base.Inputs, sets(fmt.Sprint("x", d), count))
	}
	for k, count := range []int{7, 3} {
		base.Outputs = append(base.Outputs, fuzzy.OutputVariable{Variable: sets(fmt.Sprint("y", k), count), Aggregation: "bounded sum", Defuzzifier: fuzzy.ByWidths})
	}
	dropped := func(share float64) bool { return pruned && s.random.Float64() < share }
	for r := range grid.Rules() {
		if r > 0 && dropped(0.5) {
			continue
		}
		rule := fuzzy.IfThen{Weight: 1}
		for d := range grid {
			term := grid.Index(d, r) - grid[:d].Terms()
			if pruned && r == 0 || dropped(0.1) {
				term = -1
			} else {
				rule.If.Clauses = append(rule.If.Clauses, is(d, term, ""))
			}
			table.Conditions = append(table.Conditions, int32(term))
		}
		for k, output := range base.Outputs {
			term := s.random.IntN(len(output.Terms))
			if k > 0 && (pruned && r == 0 || dropped(0.3)) {
				term = -1
			} else {
				rule.Then = append(rule.Then, is(len(grid)+k, term, ""))
			}
			table.Conclusions = append(table.Conclusions, int32(term))
		}
		block.Add(rule)
	}
	if base.Blocks = []fuzzy.RuleBlock{block}; !pruned {
		table.Conditions = nil
	}
	return base, table
}

func TestDeviceTablesMatchTheEvaluator(t *testing.T) {
	for _, grid := range []kernels.Grid{{4}, {3, 5, 1, 4}} {
		for _, and := range []fuzzy.Operator{"min", "product"} {
			for _, form := range []string{"full", "pruned", "listed"} {
				t.Run(fmt.Sprint(grid, and, " ", form), func(t *testing.T) {
					s := newSandbox(t)
					base, table := s.controller(grid, and, form != "full")
					m := s.mirror(base)
					if form != "listed" {
						m.system.Blocks[0].Rules, m.system.Blocks[0].Table = nil, table
					}
					m.check(45)
				})
			}
		}
	}
}

func TestDeviceSystemsReadBatchesInPlace(t *testing.T) {
	var trained [2][]float32
	for i := range trained {
		s := newSandbox(t)
		base, table := s.controller(kernels.Grid{3, 4}, "min", false)
		m := s.mirror(base)
		m.system.Blocks[0].Rules, m.system.Blocks[0].Table, s.parameters = nil, table, G.Nodes{m.node}
		data := G.Nodes{s.data("x", 70, 2), s.data("t", 70, 2), s.data("w", 70)}
		for j := 0; j < len(data) && i == 1; j++ {
			data[j] = G.Must(Batch(data[j], 70))
		}
		cost := G.Must(SquaredError(G.Must(Infer(data[0], m.system, data[1])), data[1], data[2]))
		step := s.compileStep(cost, Adam{Rate: rate(0.001)}, func(*Parameter) {})
		s.must(step.Run(3))
		trained[i] = append(s.read(step, m.node), s.read(step, cost)...)
		if i == 1 {
			s.near("the numbers and the cost after shuffled batches", trained[1], trained[0], 1e-4)
		}
	}
}

func TestControllerStepsRepeatOnAnyCoresAndAllocateNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var trained [][]float32
	for _, cores := range []int{7, 2, 1} {
		runtime.GOMAXPROCS(cores)
		s, c := newSandbox(t), speedCase{rows: 3000, inputs: 5, terms: 6, shape: "gaussian", and: "min", aggregation: "bounded sum", defuzzify: "width-weighted average", width: 0.3}
		x, changes, system := c.build(s.g)
		cost := s.squaredError(G.Must(Infer(x, system, nil)))
		step, err := CompileStep(cpu.New(), cost, []Parameter{{Node: changes}}, Adam{Rate: rate(0.01)})
		s.must(err)
		defer step.Close()
		s.must(step.Run(3))
		if trained = append(trained, s.read(step, changes)); !slices.Equal(trained[0], trained[len(trained)-1]) {
			t.Errorf("the result on %d cores differs", cores)
		}
		if cores == 1 && testing.AllocsPerRun(2, func() { _ = step.Run(1) }) > 0 {
			t.Error("a step allocates")
		}
	}
}

// trainedTerms returns terms whose parameters are the columns of a new parameter node.
func (s *sandbox) trainedTerms(shape string, count int, values ...float32) (terms []Term) {
	node := Input(s.g, fmt.Sprint("terms ", len(s.parameters)), values)
	s.parameters, terms = append(s.parameters, node), make([]Term, count)
	for i := range values {
		terms[i%count].Shape = shape
		terms[i%count].Parameters = append(terms[i%count].Parameters, Number{Node: node, Index: i, Scale: 1})
	}
	return terms
}

// expectKnown checks the output for one row, and the gradients of its squared error.
func (s *sandbox) expectKnown(system System, x []float32, target, y float32, gradients ...[]float32) {
	s.Helper()
	output := G.Must(Infer(Input(s.g, "x", x, 1, len(x)), system, nil))
	nodes, err := Gradients(G.Must(SquaredError(output, Input(s.g, "t", []float32{target}, 1, 1), nil)), s.parameters...)
	s.must(err)
	got := s.results(append(nodes, output)...)
	for i, want := range append(gradients, []float32{y}) {
		s.near(fmt.Sprint("result ", i), got[i], want, 1e-5)
	}
}

// The known answers were worked out in float64 from the formulas, to six places.

func TestDeviceKnownController(t *testing.T) {
	s := newSandbox(t)
	s.expectKnown(System{
		Inputs: []Variable{{Terms: s.trainedTerms("gaussian", 2, 0, 1, 0.5, 0.5)}, {Terms: s.trainedTerms("gaussian", 2, 0, 1, 0.5, 0.5)}},
		Outputs: []OutputVariable{{
			Terms: s.trainedTerms("gaussian", 2, 0, 10, 2, 3), Max: 10, Aggregation: "bounded sum", Defuzzifier: "width-weighted average",
		}},
		Blocks: []RuleBlock{{And: "min", Table: &RuleTable{Conclusions: []int32{0, 1, 0, 1}}}},
	}, []float32{0.2, 0.7}, 5, 6.965896,
		[]float32{0, 5.658172, 0, -9.053075}, []float32{-6.683016, 0, -9.356223, 0}, []float32{0.596473, 1.369422, -2.077485, 1.384990})
}

// sampledSet is a term with trained grades at the points.
func (s *sandbox) sampledSet(points []float64, grades ...float32) Term {
	set := Term{Shape: "discrete"}
	for i, grade := range s.trainedTerms("constant", len(grades), grades...) {
		set.Parameters = append(set.Parameters, Number{Value: points[i]}, grade.Parameters[0])
	}
	return set
}

func TestDeviceKnownCentroid(t *testing.T) {
	s, points := newSandbox(t), []float64{0, 1, 2, 3, 4}
	s.expectKnown(System{
		Inputs:  []Variable{{}},
		Outputs: []OutputVariable{{Terms: []Term{s.sampledSet(points, 0.1, 0.8, 0.8, 0.5, 0.3)}, Aggregation: "max", Defuzzifier: "centroid", Points: points}},
		Blocks:  []RuleBlock{{Implication: "min", Rules: []IfThen{{Then: []Clause{{Variable: 1}}, Weight: Number{Value: 1}}}}},
	}, []float32{0}, 1.04, 2.04, []float32{-0.816, -0.416, -0.016, 0.384, 0.784})
}

func TestDeviceKnownBank(t *testing.T) {
	points, firings, weights := []float64{1, 2, 3, 4}, []float32{0.5, 0.8}, []float32{1, 0.5}
	sets := [][]float32{{0.3, 1, 0.7, 0}, {0, 0.2, 0.6, 1}}
	for _, c := range []struct {
		implication, aggregation string
		recalled                 []float32
		y                        float32
	}{
		{"min", "sum", []float32{0.3, 0.6, 0.8, 0.4}, 2.619048},
		{"min", "max", []float32{0.3, 0.5, 0.5, 0.4}, 2.588235},
		{"product", "sum", []float32{0.15, 0.58, 0.59, 0.4}, 2.720930},
	} {
		s := newSandbox(t)
		system := System{
			Inputs:  []Variable{{Terms: s.trainedTerms("constant", 2, firings...)}},
			Outputs: []OutputVariable{{Aggregation: c.aggregation, Defuzzifier: "centroid", Points: points}},
			Blocks:  []RuleBlock{{Implication: c.implication, WeighSets: true}},
		}
		for r, weight := range s.trainedTerms("constant", 2, weights...) {
			system.Outputs[0].Terms = append(system.Outputs[0].Terms, s.sampledSet(points, sets[r]...))
			system.Blocks[0].Rules = append(system.Blocks[0].Rules, IfThen{Premise{Clauses: []Clause{{Term: r}}}, []Clause{{Variable: 1, Term: r}}, weight.Parameters[0]})
		}
		s.parameters = s.parameters[:2]

		// The backward formulas, for a gradient of 1 by the centroid.
		area, byFirings, byWeights := c.recalled[0]+c.recalled[1]+c.recalled[2]+c.recalled[3], make([]float32, 2), make([]float32, 2)
		for r, set := range sets {
			for i, grade := range set {
				pull, implied, slope := (float32(points[i])-c.y)/area, firings[r]*grade, grade
				if c.implication == "min" {
					implied, slope = min(firings[r], grade), float32(math.Ceil(float64(grade-firings[r])))
				}
				if c.aggregation == "sum" || weights[r]*implied == c.recalled[i] {
					byFirings[r], byWeights[r] = byFirings[r]+pull*weights[r]*slope, byWeights[r]+pull*implied
				}
			}
		}
		s.expectKnown(system, []float32{0}, c.y-1, c.y, byFirings, byWeights)
	}
}

func TestDeviceEvidence(t *testing.T) {
	grades := []float32{
		0.9, 0.5, 0.1, 0.2, 0.8,
		0.1, 0.4, 0.3, 0.9, 0.6,
		0.5, 0.7, 0.4, 0.1, 0.2,
	}
	for product, want := range map[bool][][]float32{
		false: {{0.4, 0.35, 1, 0.6, 0.65, 1}, {0.4, 0.2, 0.8, 0.4, 0.4, 0.5}, {2, 4, 0}, {2.5}},
		true:  {{0.22, 0.295, 0.83, 0.31, 0.495, 0.71}, {0.2, 0.18, 0.72, 0.28, 0.36, 0.4}, {2, 4, 3}, {2.5}},
	} {
		s := newSandbox(t)
		e, err := WeighEvidence(Input(s.g, "grades", grades, 3, 5), Input(s.g, "labels", []float32{1, 1, 0.5}, 3, 1), []int{2, 3}, product)
		s.must(err)
		for i, got := range s.results(e.Links, e.Peaks, e.Strongest, e.Totals) {
			s.near(fmt.Sprint("result ", i, " with product ", product), got, want[i], 1e-6)
		}
	}
}
