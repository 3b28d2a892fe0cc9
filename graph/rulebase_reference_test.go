package graph

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

// mirror is a rule base, and the same as a System whose numbers are all trained.
type mirror struct {
	*sandbox
	base    *fuzzy.RuleBase
	system  System
	node    *G.Node
	numbers []*float64 // in the rule base, for each index of the node
}

func (s *sandbox) mirror(base *fuzzy.RuleBase) *mirror {
	mostNumbers := base.Len()
	for i := range len(base.Inputs) + len(base.Outputs) {
		for _, term := range base.Variable(i).Terms {
			mostNumbers += len(term.Parameters)
		}
	}
	m := &mirror{sandbox: s, base: base, node: Input(s.g, "changes", make([]float32, mostNumbers)), system: System{Fuzzylite: base.Fuzzylite}}
	for _, input := range base.Inputs {
		m.system.Inputs = append(m.system.Inputs, m.variable(input))
	}
	for k, o := range base.Outputs {
		m.system.Outputs = append(m.system.Outputs, OutputVariable{
			Variable: m.variable(o.Variable), Aggregation: string(o.Aggregation), Defuzzifier: string(o.Defuzzifier),
			Points: base.Points(k), Default: o.Default, HasDefault: o.HasDefault, Fuzzylite7: o.Fuzzylite7,
		})
	}
	for _, b := range base.Blocks {
		block := RuleBlock{And: string(b.And), Or: string(b.Or), Implication: string(b.Implication), WeighSets: b.WeighSets}
		for r, rule := range b.All() {
			weight := Number{Value: 1}
			if rule.Weight != 1 {
				weight = m.number(&b.Weights[r])
			}
			block.Rules = append(block.Rules, IfThen{mirrorPremise(rule.If), mirrorClauses(rule.Then), weight})
		}
		m.system.Blocks = append(m.system.Blocks, block)
	}
	return m
}

func (m *mirror) number(value *float64) Number {
	m.numbers = append(m.numbers, value)
	return Number{Value: *value, Node: m.node, Index: len(m.numbers) - 1, Scale: 1}
}

// variable leaves alone the corners that lie on each other, which cannot move apart both ways.
func (m *mirror) variable(v fuzzy.Variable) Variable {
	mirrored := Variable{Min: v.Min, Max: v.Max, Clamp: v.Clamp, Disabled: v.Disabled}
	for _, t := range v.Terms {
		term := Term{Shape: string(t.Shape), Height: t.Height}
		for i, p := range t.Parameters {
			number := Number{Value: p}
			if !slices.Contains(t.Parameters[:i], p) && !slices.Contains(t.Parameters[i+1:], p) && !math.IsInf(p, 0) {
				number = m.number(&t.Parameters[i])
			}
			term.Parameters = append(term.Parameters, number)
		}
		mirrored.Terms = append(mirrored.Terms, term)
	}
	return mirrored
}

func mirrorPremise(p fuzzy.Premise) Premise {
	premise := Premise{Clauses: mirrorClauses(p.Clauses), Or: p.Or}
	for _, group := range p.Groups {
		premise.Groups = append(premise.Groups, mirrorPremise(group))
	}
	return premise
}

func mirrorClauses(clauses []fuzzy.Clause) (mirrored []Clause) {
	for _, c := range clauses {
		mirrored = append(mirrored, Clause{c.Variable, c.Term, string(c.Hedges)})
	}
	return mirrored
}

// evaluate returns the rule base's outputs as Infer gives them against targets, the flags, and the cost.
func (m *mirror) evaluate(x, targets []float32) (y, fired []float32, cost float64) {
	evaluator, err := m.base.Evaluator()
	m.must(err)
	in, out := make([]float64, len(m.base.Inputs)), make([]float64, len(m.base.Outputs))
	for row := range slices.Chunk(x, len(in)) {
		for d := range in {
			in[d] = float64(row[d])
		}
		evaluator.Evaluate(in, out)
		for k, value := range out {
			output, target := m.base.Outputs[k], float64(targets[len(y)])
			if fired = append(fired, 0); evaluator.Fired(k) {
				fired[len(y)] = 1
			} else if !output.HasDefault {
				if value = output.Min; output.Max-target > target-output.Min {
					value = output.Max
				}
			}
			y, cost = append(y, float32(value)), cost+(value-target)*(value-target)/2/float64(len(x)/len(in))
		}
	}
	return y, fired, cost
}

// results compiles and runs some nodes.
func (s *sandbox) results(nodes ...*G.Node) (values [][]float32) {
	s.Helper()
	program, err := Compile(testdevice.Open(s.T), nodes...)
	s.must(err)
	defer program.Close()
	s.must(program.Run())
	for _, n := range nodes {
		values = append(values, s.read(program, n))
	}
	return values
}

// check compares the system with the rule base on random rows, and its gradients with central
// differences in float64. It returns the flags.
func (m *mirror) check(rows int) []float32 {
	m.Helper()
	x, targets := m.data("x", rows, len(m.base.Inputs)), m.data("t", rows, len(m.base.Outputs))
	y := G.Must(Infer(x, m.system, targets))
	cost := G.Must(SquaredError(y, targets, nil))
	gradients, err := Gradients(cost, m.node)
	m.must(err)
	got := m.results(y, G.Must(Fired(x, m.system)), gradients[0])

	inputs, wanted := m.values(x.Value(), x), m.values(targets.Value(), targets)
	wantY, wantFired, _ := m.evaluate(inputs, wanted)
	m.near("y", got[0], wantY, 2e-5)
	m.near("fired", got[1], wantFired, 0)
	slopes := make([]float32, len(got[2]))
	for i, number := range m.numbers {
		const h = 1e-7
		middle := *number
		*number = middle + h
		_, _, above := m.evaluate(inputs, wanted)
		*number = middle - h
		_, _, below := m.evaluate(inputs, wanted)
		*number, slopes[i] = middle, float32((above-below)/(2*h))
	}
	m.near(fmt.Sprint("gradient of ", len(m.numbers), " numbers"), got[2], slopes, 1e-4)
	return got[1]
}
