package graph

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

const (
	// Total activity under leastActivity is silence: its reciprocal would leave float32 no room.
	leastActivity = 1e-25
	// leastWidthSum is the same for a controller, in ranges of the output.
	leastWidthSum      = 1e-12
	leastFuzzyliteRule = 1e-6
)

// inference is a system as a formula, with its rules fired.
type inference struct {
	*formula
	System
	inputs  []circuit.Value
	grades  map[Clause]circuit.Value
	recalls [][]recall // for each output
}

// recall is a conclusion with the strength that reaches it. Weight multiplies the implied set.
type recall struct {
	conclusion
	strength, weight circuit.Value
}

type conclusion struct {
	term                int
	hedges, implication string
}

func newInference(x *G.Node, system System) (*inference, error) {
	if err := expect("the inputs", x, anyLength, len(system.Inputs)); err != nil {
		return nil, err
	}
	if rows := x.Shape()[0]; rows > math.MaxInt32 {
		return nil, fmt.Errorf("graph: %d rows are too many for one pass through a system", rows)
	}
	if err := system.check(x.Graph()); err != nil {
		return nil, fmt.Errorf("graph: %w", err)
	}
	s := &inference{formula: newFormula(x.Graph()), System: system, grades: map[Clause]circuit.Value{}, recalls: make([][]recall, len(system.Outputs))}
	for d, input := range system.Inputs {
		s.inputs = append(s.inputs, s.clamp(input, s.Read(s.rows(x), d)))
	}
	if system.averagesGaussians() {
		s.fireRelatively()
		return s, nil
	}
	for _, block := range system.Blocks {
		if block.Table != nil {
			s.fireTable(block)
		}
		for _, rule := range block.Rules {
			s.fire(block, rule)
		}
	}
	return s, nil
}

func (f *formula) clamp(v Variable, x circuit.Value) circuit.Value {
	if !v.Clamp {
		return x
	}
	low, high := f.Constant(v.Min), f.Constant(v.Max)
	return f.IfLess(x, low, low, f.IfLess(high, x, high, x))
}

func (s *inference) isOnOutput(c Clause) bool { return c.Variable >= len(s.Inputs) }

func (s *inference) condition(c Clause) circuit.Value {
	if grade := s.grades[c]; grade != nil {
		return grade
	}
	var grade circuit.Value
	switch variable := s.variable(c.Variable); {
	case variable.Disabled:
		grade = s.Constant(0)
	case c.Hedges != "":
		grade = s.hedged(c.Hedges, s.condition(Clause{Variable: c.Variable, Term: c.Term}), 1)
	case c.Term < 0:
		grade = s.Constant(1)
	case !s.isOnOutput(c):
		grade = s.grade(variable.Terms[c.Term], s.inputs[c.Variable])
	default:
		k := c.Variable - len(s.Inputs)
		grade = s.strengths(k, s.Outputs[k].Aggregation)[c.Term]
	}
	if !s.isOnOutput(c) { // an output's changes from rule to rule
		s.grades[c] = grade
	}
	return grade
}

func (s *inference) truth(block RuleBlock, premise Premise) circuit.Value {
	var parts []circuit.Value
	for _, clause := range premise.Clauses {
		parts = append(parts, s.condition(clause))
	}
	for _, group := range premise.Groups {
		parts = append(parts, s.truth(block, group))
	}
	switch {
	case len(parts) == 0:
		return s.Constant(1)
	case len(parts) == 1:
		return parts[0]
	case premise.Or:
		return orJoins[block.Or](s.formula, parts...)
	case block.And == "min" && premise.Groups == nil && !slices.ContainsFunc(premise.Clauses, s.isOnOutput):
		return weakest(s.formula, parts...)
	}
	return andJoins[block.And](s.formula, parts...)
}

func (s *inference) fire(block RuleBlock, rule IfThen) {
	firing, weight := s.truth(block, rule.If), s.number(rule.Weight)
	strength := s.Mul(firing, weight)
	if !block.WeighSets {
		firing, weight = strength, s.Constant(1)
	}
	for _, c := range rule.Then {
		k := c.Variable - len(s.Inputs)
		if s.Outputs[k].Disabled {
			continue
		}
		r := recall{conclusion{c.Term, c.Hedges, block.Implication}, firing, weight}
		if s.Fuzzylite {
			firing = s.hedged(c.Hedges, firing, 1) // which the later conclusions inherit
			r.hedges, r.strength = "", s.IfLess(strength, s.Constant(leastFuzzyliteRule), s.Constant(0), firing)
		} else if c.Hedges != "" && s.Outputs[k].Defuzzifier != "centroid" {
			r.strength = s.IfLess(s.Constant(0), strength, s.hedged(c.Hedges, firing, -1), s.Constant(0))
		}
		s.recalls[k] = append(s.recalls[k], r)
	}
}

// strengths aggregates the rules so far for each term of an output. No aggregation stands for the sum.
func (s *inference) strengths(k int, aggregation string) []circuit.Value {
	each := make([][]circuit.Value, len(s.Outputs[k].Terms))
	for _, r := range s.recalls[k] {
		each[r.term] = append(each[r.term], s.Mul(r.strength, r.weight))
	}
	strengths := make([]circuit.Value, len(each))
	for term, list := range each {
		strengths[term] = s.Add(list...)
		if join := orJoins[aggregation]; join != nil && list != nil {
			strengths[term] = join(s.formula, list...)
		}
	}
	return strengths
}

// defuzzified is an output's value, which counts unless the activity is under least.
type defuzzified struct{ value, activity, least circuit.Value }

func (s *inference) defuzzify(k int) defuzzified {
	output, least := s.Outputs[k], leastActivity
	var moment, activity circuit.Value
	switch output.Defuzzifier {
	case "centroid":
		moment, activity = s.centroid(k)
	case "width-weighted average":
		var moments, activities []circuit.Value
		for term, strength := range s.strengths(k, output.Aggregation) {
			p := s.parameters(output.Terms[term])
			width := s.abs(p[1])
			moments, activities = append(moments, strength, s.Mul(p[0], width)), append(activities, strength, width)
		}
		moment, activity, least = s.Dot(moments...), s.Dot(activities...), max(least, leastWidthSum*(output.Max-output.Min))
	default:
		var moments []circuit.Value
		aggregation := "sum"
		if s.Fuzzylite && output.Fuzzylite7 {
			aggregation = output.Aggregation
		}
		strengths := s.strengths(k, aggregation)
		for term, strength := range strengths {
			moments = append(moments, strength, s.linear(output.Terms[term], s.inputs))
		}
		moment, activity = s.Dot(moments...), s.Add(strengths...)
	}
	if output.Defuzzifier != "weighted sum" {
		moment = s.Div(moment, activity)
	}
	return defuzzified{moment, activity, s.Constant(least)}
}

// pooled joins the recalls of each conclusion where that gives the same set as implying each.
func (s *inference) pooled(k int) (recalls []recall) {
	aggregation := s.Outputs[k].Aggregation
	pools := map[conclusion][]circuit.Value{}
	for _, r := range s.recalls[k] {
		adds := r.implication == "product" && (aggregation == "sum" || aggregation == "bounded sum")
		if r.implication == "product" {
			r.strength, r.weight = s.Mul(r.strength, r.weight), s.Constant(1)
		}
		if !adds && (aggregation != "max" || r.weight != s.Constant(1)) {
			recalls = append(recalls, r)
			continue
		}
		if pools[r.conclusion] == nil {
			recalls = append(recalls, recall{conclusion: r.conclusion, weight: r.weight})
		}
		pools[r.conclusion] = append(pools[r.conclusion], r.strength)
	}
	for i, r := range recalls {
		if r.strength == nil && aggregation == "max" {
			recalls[i].strength = s.Max(pools[r.conclusion]...)
		} else if r.strength == nil {
			recalls[i].strength = s.Add(pools[r.conclusion]...)
		}
	}
	return recalls
}

// centroid sums over the output's points. A layer of its own, with a row for each point, samples
// the concluded terms.
func (s *inference) centroid(k int) (moment, area circuit.Value) {
	if s.integrates(k) {
		return s.integrals(k)
	}
	output, recalls := s.Outputs[k], s.pooled(k)
	if recalls == nil {
		return s.Constant(0), s.Constant(0)
	}
	points := make([]float32, len(output.Points))
	for i, point := range output.Points {
		points[i] = float32(point)
	}
	z := s.Read(s.rows(Input(s.graph, fmt.Sprint("fuzzygrad points ", formulaOps.Add(1)), points)), 0)
	columns, sampled := []circuit.Value{z}, map[Clause]circuit.Value{}
	loop := &circuit.Loop{Turns: len(points), Port: s.add(port{make: func() (*G.Node, error) { return s.layer("sample", len(points), columns) }})}
	var implied []circuit.Value
	for _, r := range recalls {
		set := Clause{Term: r.term, Hedges: r.hedges}
		if sampled[set] == nil {
			sampled[set] = s.Sample(loop, len(columns))
			columns = append(columns, s.Local(s.hedged(r.hedges, s.grade(output.Terms[r.term], z), 1)))
		}
		implied = append(implied, s.Mul(s.imply(r.implication, r.strength, sampled[set]), r.weight))
	}
	loop.Columns = len(columns)
	grade := orJoins[output.Aggregation](s.formula, implied...)
	return s.Over(loop, s.Mul(grade, s.Sample(loop, 0))), s.Over(loop, grade)
}
