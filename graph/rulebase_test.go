package graph

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

func termOf(shape fuzzy.Shape, parameters ...float64) fuzzy.Term {
	return fuzzy.Term{Name: "term", Shape: shape, Parameters: parameters}
}

func variableOf(name string, terms ...fuzzy.Term) fuzzy.Variable {
	return fuzzy.Variable{Name: name, Min: -1.013, Max: 1.029, Terms: terms}
}

func threeSets(name string) fuzzy.Variable {
	return variableOf(name, termOf("gaussian", -0.61, 0.43), termOf("triangle", -0.83, 0.07, 0.91), termOf("bell", 0.47, 1.7, 0.73))
}

func is(variable, term int, hedges fuzzy.Hedges) fuzzy.Clause {
	return fuzzy.Clause{Variable: variable, Term: term, Hedges: hedges}
}

func all(clauses ...fuzzy.Clause) fuzzy.Premise { return fuzzy.Premise{Clauses: clauses} }

// mamdani has two inputs and two outputs, and rules of every form.
func mamdani() *fuzzy.RuleBase {
	output := func(name string) fuzzy.OutputVariable {
		return fuzzy.OutputVariable{Variable: threeSets(name), Aggregation: "max", Defuzzifier: "centroid", Resolution: 23}
	}
	block := fuzzy.RuleBlock{And: "min", Or: "max", Implication: "min"}
	then := func(premise fuzzy.Premise, weight float64, conclusions ...fuzzy.Clause) {
		block.Add(fuzzy.IfThen{If: premise, Then: conclusions, Weight: weight})
	}
	then(all(is(0, 0, ""), is(1, 0, "")), 1, is(2, 0, ""), is(3, 2, ""))
	then(all(is(0, 0, ""), is(1, 1, "")), 1, is(2, 1, ""))
	then(all(is(0, 0, ""), is(1, 2, "")), 1, is(2, 0, ""))
	then(all(is(0, 1, "very"), is(1, 2, "not")), 0.9, is(2, 2, "somewhat"), is(3, 1, "not"))
	then(fuzzy.Premise{Clauses: []fuzzy.Clause{is(0, 2, "extremely"), is(1, 1, "seldom")}, Or: true}, 0.6, is(3, 0, ""))
	then(fuzzy.Premise{Clauses: []fuzzy.Clause{is(1, 0, "not power3")}, Groups: []fuzzy.Premise{{Clauses: []fuzzy.Clause{is(0, 2, ""), is(0, 1, "")}, Or: true}}}, 0.7, is(2, 2, ""))
	then(all(is(2, 0, ""), is(0, fuzzy.AnyTerm, "")), 0.8, is(3, 1, ""))
	then(all(), 0.05, is(2, 1, ""))
	return &fuzzy.RuleBase{Inputs: []fuzzy.Variable{threeSets("a"), threeSets("b")}, Outputs: []fuzzy.OutputVariable{output("y"), output("z")}, Blocks: []fuzzy.RuleBlock{block}}
}

func sugenoTerms(b *fuzzy.RuleBase, defuzzifier fuzzy.Defuzzification) {
	for k := range b.Outputs {
		b.Outputs[k].Defuzzifier = defuzzifier
		b.Outputs[k].Terms = []fuzzy.Term{termOf("constant", -0.7), termOf("linear", 0.3, -0.9, 0.2), termOf("linear", -0.4, 0.1, 0.6)}
	}
}

func TestDeviceSystemsMatchTheEvaluator(t *testing.T) {
	changes := map[string]func(*fuzzy.RuleBase){
		"fuzzylite":           func(b *fuzzy.RuleBase) { b.Fuzzylite = true },
		"weighted average":    func(b *fuzzy.RuleBase) { sugenoTerms(b, "weighted average") },
		"fuzzylite's average": func(b *fuzzy.RuleBase) { sugenoTerms(b, "weighted average"); b.Fuzzylite = true },
		"weighted sum":        func(b *fuzzy.RuleBase) { sugenoTerms(b, "weighted sum") },
		"fuzzylite 7's average": func(b *fuzzy.RuleBase) {
			sugenoTerms(b, "weighted average")
			b.Fuzzylite, b.Outputs[0].Fuzzylite7, b.Outputs[1].Fuzzylite7 = true, true, true
		},
		"clamped": func(b *fuzzy.RuleBase) {
			b.Inputs[0].Min, b.Inputs[0].Clamp = -0.3, true
			sugenoTerms(b, "weighted sum")
			b.Outputs[0].Max, b.Outputs[0].Clamp = 0.1, true
		},
		"disabled": func(b *fuzzy.RuleBase) { b.Inputs[1].Disabled, b.Outputs[0].Disabled = true, true },
	}
	for _, and := range slices.Sorted(maps.Keys(andJoins)) {
		changes["AND and implication by "+and] = func(b *fuzzy.RuleBase) {
			b.Blocks[0].And, b.Blocks[0].Implication = fuzzy.Operator(and), fuzzy.Operator(and)
			if and == "drastic product" { // which would leave nothing to fire
				b.Blocks[0].Implication = "min"
			}
		}
	}
	for or := range orJoins {
		for _, implication := range []fuzzy.Operator{"min", "product"} {
			changes[fmt.Sprint("OR and aggregation by ", or, " after ", implication)] = func(b *fuzzy.RuleBase) {
				b.Blocks[0].Implication, b.Blocks[0].WeighSets = implication, or == "sum" || or == "max"
				if b.Outputs[0].Aggregation = fuzzy.Operator(or); or != "sum" {
					b.Blocks[0].Or, b.Outputs[1].Aggregation = fuzzy.Operator(or), fuzzy.Operator(or)
				}
			}
		}
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			base := mamdani()
			change(base)
			newSandbox(t).mirror(base).check(37)
		})
	}
}

func TestDeviceShapesMatchTheEvaluator(t *testing.T) {
	inf := math.Inf(1)
	terms := []fuzzy.Term{
		termOf("triangle", -0.6, 0.1, 0.5), termOf("triangle", -0.4, -0.4, 0.5), termOf("triangle", -inf, 0.1, 0.5),
		termOf("trapezoid", -0.7, -0.2, 0.1, 0.8), termOf("trapezoid", -0.5, -0.1, 0.3, 0.3), termOf("trapezoid", -0.3, 0.2, inf, inf),
		termOf("gaussian", 0.1, -0.3), termOf("bell", 0.4, 0.8, -0.1), termOf("sigmoid", -7, 0.2), termOf("sigmoid", 900, 0.2),
		termOf("two gaussians", -0.2, 0.3, 0.1, 0.4), termOf("two gaussians", 0.2, 0.3, -0.1, 0.4),
		termOf("sigmoid product", 6, -0.3, -4, 0.4), termOf("sigmoid difference", 9, -0.3, 4, 0.2), termOf("sigmoid distance", 9, -0.3, 4, 0.2),
		termOf("s", -0.4, 0.5), termOf("s", 0.2, 0.2), termOf("z", -0.4, 0.5), termOf("pi", -0.8, -0.1, 0.2, 0.6),
		termOf("ramp", -0.4, 0.5), termOf("ramp", 0.4, -0.5), termOf("rectangle", -0.3, 0.4), termOf("binary", 0.1, inf), termOf("binary", 0.1, -inf),
		termOf("concave", -0.2, 0.4), termOf("concave", 0.3, -0.2), termOf("cosine", 0.1, 1.3), termOf("spike", 0.1, 3),
		termOf("discrete", -0.6, 0.2, -0.1, 0.9, 0.3, 0.4, 0.7, 0.5), termOf("constant", 0.4),
		termOf("arc", -0.4, 0.5), termOf("arc", 0.4, -0.5), termOf("semi-ellipse", -0.7, 0.6),
		{Name: "crossed", Shape: "triangle", Parameters: []float64{-0.6, 0.1, 0.5}, Height: 0.8},
		{Name: "low", Shape: "gaussian", Parameters: []float64{0, 0.4}, Height: 0.6},
	}
	for shape := range termShapes {
		if !slices.ContainsFunc(terms, func(t fuzzy.Term) bool { return string(t.Shape) == shape }) {
			t.Errorf("no case has the shape %s", shape)
		}
	}
	for _, term := range terms {
		t.Run(fmt.Sprint(term.Shape, term.Parameters), func(t *testing.T) {
			base := mamdani()
			base.Inputs[0].Terms[1], base.Outputs[0].Terms[1] = term, term
			base.Outputs[0].Terms[1].Parameters = slices.Clone(term.Parameters)
			newSandbox(t).mirror(base).check(37)
		})
	}
}

func TestDeviceGaussianSugenoRulesFireFarOut(t *testing.T) {
	for _, and := range []fuzzy.Operator{"min", "product"} {
		s := newSandbox(t)
		base, _ := s.controller(kernels.Grid{3, 2}, and, false)
		sugenoTerms(base, "weighted average")
		for i, clause := range base.Blocks[0].Clauses {
			base.Blocks[0].Clauses[i].Term = clause.Term % 3
		}
		for i, term := range base.Inputs[0].Terms { // firings near 1e-40
			term.Parameters[0], term.Parameters[1] = 130+0.3*float64(i), 10+0.001*float64(i)
		}
		base.Blocks[0].Weights = []float64{0.5, 0.6, 0.7, 0.8, 0.9, 0.4}
		if m := s.mirror(base); slices.Min(m.check(20)) != 1 {
			t.Error("some row is silent")
		}
	}
}

func TestDeviceSilentRowsAreCountedAndCostTheMost(t *testing.T) {
	for _, hasDefault := range []bool{false, true} {
		base := mamdani()
		base.Blocks[0] = base.Blocks[0].WithoutRules()
		base.Blocks[0].Add(fuzzy.IfThen{If: all(is(0, 1, "somewhat"), is(1, 1, "")), Then: []fuzzy.Clause{is(2, 1, "")}, Weight: 0.5})
		base.Blocks[0].Add(fuzzy.IfThen{If: all(is(0, 1, "very")), Then: []fuzzy.Clause{is(2, 2, "")}, Weight: 0.5})
		base.Outputs[0].Default, base.Outputs[0].HasDefault = 0.25, hasDefault
		fired := newSandbox(t).mirror(base).check(90)
		var counts [2][2]int // by output, silent and not
		for i, flag := range fired {
			counts[i%2][int(flag)]++
		}
		if counts[0][0] == 0 || counts[0][1] == 0 || counts[1][1] != 0 {
			t.Errorf("the counts are %v, but the first output should fire on some rows and the second on none", counts)
		}
	}
}

func init() {
	system := func(s *sandbox) System {
		base := mamdani()
		base.Blocks[0].And, base.Blocks[0].Or, base.Blocks[0].Implication = "product", "probabilistic sum", "product"
		for _, v := range []*fuzzy.Variable{&base.Inputs[0], &base.Inputs[1], &base.Outputs[0].Variable, &base.Outputs[1].Variable} {
			v.Terms[1] = termOf("gaussian", 0.1, 0.5)
		}
		base.Outputs[0].Aggregation, base.Outputs[1].Aggregation = "sum", "probabilistic sum"
		m := s.mirror(base)
		m.system.Inputs[0].Terms[0].Parameters[1] = Number{Value: 0.5, Node: s.parameter("log width", 2, 2), Index: 3, Scale: 0.3, Log: true}
		m.system.Outputs[1].Terms[0].Parameters[0] = Number{Value: -0.5, Node: s.parameter("centre", 1), Scale: 0.2}
		return m.system
	}
	compilableCosts["a system of classes, with weights"] = func(s *sandbox) *G.Node {
		y := G.Must(Infer(s.parameter("x", 3, 2), system(s), nil))
		return G.Must(CrossEntropy(y, Input(s.g, "t", []float32{1, 0, 0, 1, 1, 0}, 3, 2), Input(s.g, "w", []float32{1, 0, 3})))
	}
	compilableCosts["a system under another layer"] = func(s *sandbox) *G.Node {
		y := G.Must(Infer(s.data("x", 5, 2), system(s), nil))
		return s.squaredError(G.Must(Gaussian(y, s.parameter("hc", 2), s.parameter("hs", 2), []int{1, 1})))
	}
	stockCosts["a scaled cost of a system"] = func(s *sandbox) *G.Node {
		return G.Must(G.Square(s.squaredError(G.Must(Infer(s.data("x", 5, 2), system(s), nil)))))
	}
}

func TestSystemMistakesAreNamed(t *testing.T) {
	table := func(conditions, conclusions []int32) func(*System) {
		return func(s *System) { s.Blocks[0].Table = &RuleTable{conditions, conclusions} }
	}
	for words, change := range map[string]func(*System){
		"no output":                           func(s *System) { s.Outputs = nil },
		`input 1, term 2: the shape "linear"`: func(s *System) { s.Inputs[1].Terms[2].Shape = "linear" },
		"takes 4 parameters, not 3":           func(s *System) { s.Inputs[0].Terms[1].Shape = "pi" },
		"takes pairs":                         func(s *System) { s.Inputs[0].Terms[1].Shape = "discrete" },
		"no value at index 5000":              func(s *System) { s.Inputs[0].Terms[0].Parameters[0].Index = 5000 },
		"the value NaN":                       func(s *System) { s.Blocks[0].Rules[0].Weight.Value = math.NaN() },
		`"bisector" has no gradient`:          func(s *System) { s.Outputs[0].Defuzzifier = "bisector" },
		"needs points":                        func(s *System) { s.Outputs[0].Points = nil },
		`no aggregation ""`:                   func(s *System) { s.Outputs[0].Aggregation = "" },
		"output 1 needs a finite range":       func(s *System) { s.Outputs[1].Max = math.Inf(1) },
		`rule 0: there is no AND operator`:    func(s *System) { s.Blocks[0].And = "max" },
		`rule 4: there is no OR operator`:     func(s *System) { s.Blocks[0].Or = "" },
		"no implication":                      func(s *System) { s.Blocks[0].Implication = "" },
		`no hedge "rather"`:                   func(s *System) { s.Blocks[0].Rules[1].If.Clauses[0].Hedges = "not rather" },
		"variable 1 cannot be used":           func(s *System) { s.Blocks[0].Rules[1].Then[0].Variable = 1 },
		"variable 2 has no term -1":           func(s *System) { s.Blocks[0].Rules[1].Then[0].Term = -1 },
		"9 rules on 2 outputs cannot have 2":  table(nil, []int32{0, 0}),
		"rule 0: input 1 has no term 3":       table([]int32{0, 3}, []int32{0, 0}),
		"rule 0: output 1 has no term -2":     table([]int32{0, 0}, []int32{0, -2}),
		"output 0 does not add up":            table([]int32{0, 0}, []int32{0, 0}),
	} {
		s := newSandbox(t)
		system := s.mirror(mamdani()).system
		change(&system)
		if _, err := Infer(s.data("x", 3, 2), system, s.data("t", 3, 2)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got error %v, want one that says %q", err, words)
		}
	}
}
