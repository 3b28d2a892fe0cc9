package graph

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

func (s System) variable(index int) Variable {
	if index < len(s.Inputs) {
		return s.Inputs[index]
	}
	return s.Outputs[index-len(s.Inputs)].Variable
}

// check finds the first fault. Like the indices in a system, its messages count from 0.
func (s System) check(g *G.ExprGraph) error {
	if len(s.Outputs) == 0 {
		return errors.New("the system has no output")
	}
	for d, input := range s.Inputs {
		for t, term := range input.Terms {
			if err := term.check(g, termShapes); err != nil {
				return fmt.Errorf("input %d, term %d: %w", d, t, err)
			}
		}
	}
	for k, output := range s.Outputs {
		if err := output.check(g, len(s.Inputs)); err != nil {
			return fmt.Errorf("output %d: %w", k, err)
		}
	}
	for b, block := range s.Blocks {
		for r, rule := range block.Rules {
			if err := errors.Join(s.checkPremise(block, rule.If), s.checkConclusions(block, rule.Then), rule.Weight.check(g)); err != nil {
				return fmt.Errorf("block %d, rule %d: %w", b, r, err)
			}
		}
		if block.Table != nil {
			if err := s.checkTable(block); err != nil {
				return fmt.Errorf("the table of block %d: %w", b, err)
			}
		}
	}
	return nil
}

func (v Variable) hasRange() bool { return v.Min < v.Max && !math.IsInf(v.Max-v.Min, 0) }

func (s System) checkRanges() error {
	for k, output := range s.Outputs {
		if !output.HasDefault && !output.hasRange() {
			return fmt.Errorf("graph: output %d needs a finite range or a default, to score rows on which no rule fires, but has the range %g to %g", k, output.Min, output.Max)
		}
	}
	return nil
}

func (n Number) check(g *G.ExprGraph) error {
	switch {
	case math.IsNaN(n.Value + 0*n.Scale):
		return fmt.Errorf("a number has the value %g and the scale %g", n.Value, n.Scale)
	case n.Node == nil:
	case n.Node.Graph() != g || n.Node.Dtype() != tensor.Float32:
		return fmt.Errorf("%s must be a float32 node in the graph of the inputs", n.Node.Name())
	case n.Index < 0 || n.Index >= size(n.Node.Shape()):
		return fmt.Errorf("%s has no value at index %d", n.Node.Name(), n.Index)
	}
	return nil
}

func (t Term) check(g *G.ExprGraph, allowed map[string]termShape) error {
	shape, known := allowed[t.Shape]
	switch count := len(t.Parameters); {
	case !known:
		return fmt.Errorf("the shape %q cannot be used here", t.Shape)
	case shape.parameters == 0 && (count == 0 || count%2 == 1):
		return fmt.Errorf("the shape %q takes pairs of parameters, not %d", t.Shape, count)
	case shape.parameters != 0 && count != shape.parameters:
		return fmt.Errorf("the shape %q takes %d parameters, not %d", t.Shape, shape.parameters, count)
	}
	for _, number := range t.Parameters {
		if err := number.check(g); err != nil {
			return err
		}
	}
	return nil
}

func (o OutputVariable) isSugeno() bool {
	return o.Defuzzifier == "weighted average" || o.Defuzzifier == "weighted sum"
}

func (o OutputVariable) check(g *G.ExprGraph, inputs int) error {
	allowed := termShapes
	switch {
	case o.isSugeno():
		allowed = map[string]termShape{"constant": {parameters: 1}, "linear": {parameters: inputs + 1}}
	case o.Defuzzifier != "centroid" && o.Defuzzifier != "width-weighted average":
		return fmt.Errorf("the defuzzifier %q has no gradient: use the centroid", o.Defuzzifier)
	case orJoins[o.Aggregation] == nil:
		return fmt.Errorf("there is no aggregation %q", o.Aggregation)
	case o.Defuzzifier != "centroid":
		allowed = map[string]termShape{"gaussian": termShapes["gaussian"]}
		if !o.hasRange() {
			return fmt.Errorf("the range must be finite, not %g to %g", o.Min, o.Max)
		}
	case len(o.Points) == 0:
		return errors.New("the centroid needs points")
	}
	for t, term := range o.Terms {
		if err := term.check(g, allowed); err != nil {
			return fmt.Errorf("term %d: %w", t, err)
		}
	}
	return nil
}

func (s System) checkClause(c Clause, firstVariable, firstTerm int) error {
	if c.Variable < firstVariable || c.Variable >= len(s.Inputs)+len(s.Outputs) {
		return fmt.Errorf("variable %d cannot be used here", c.Variable)
	}
	if c.Term < firstTerm || c.Term >= len(s.variable(c.Variable).Terms) {
		return fmt.Errorf("variable %d has no term %d", c.Variable, c.Term)
	}
	for word := range strings.FieldsSeq(c.Hedges) {
		if hedgePower(word) == 0 && otherHedges[word] == nil {
			return fmt.Errorf("there is no hedge %q", word)
		}
	}
	return nil
}

func (s System) checkPremise(block RuleBlock, premise Premise) (err error) {
	if several := len(premise.Clauses)+len(premise.Groups) > 1; several && premise.Or && orJoins[block.Or] == nil {
		return fmt.Errorf("there is no OR operator %q", block.Or)
	} else if several && !premise.Or && andJoins[block.And] == nil {
		return fmt.Errorf("there is no AND operator %q", block.And)
	}
	for _, c := range premise.Clauses {
		err = errors.Join(err, s.checkClause(c, 0, -1))
	}
	for _, group := range premise.Groups {
		err = errors.Join(err, s.checkPremise(block, group))
	}
	return err
}

func (s System) checkConclusions(block RuleBlock, conclusions []Clause) error {
	for _, c := range conclusions {
		if err := s.checkClause(c, len(s.Inputs), 0); err != nil {
			return err
		}
		if s.Outputs[c.Variable-len(s.Inputs)].Defuzzifier == "centroid" && andJoins[block.Implication] == nil {
			return fmt.Errorf("there is no implication %q", block.Implication)
		}
	}
	return nil
}

func (s System) checkTable(block RuleBlock) error {
	if block.And != "min" && block.And != "product" || s.Fuzzylite {
		return fmt.Errorf("it takes min or product for AND, not %q, and no fuzzylite arithmetic", block.And)
	}
	table, inputs, outputs := block.Table, len(s.Inputs), len(s.Outputs)
	rules := float64(len(table.Conditions)) / float64(inputs)
	if table.Conditions == nil {
		rules = combinations(s.grid())
	}
	if rules != math.Floor(rules) || rules*float64(outputs) != float64(len(table.Conclusions)) {
		return fmt.Errorf("%g rules on %d outputs cannot have %d conclusions", rules, outputs, len(table.Conclusions))
	}
	for i, term := range table.Conditions {
		if term < -1 || int(term) >= len(s.Inputs[i%inputs].Terms) {
			return fmt.Errorf("rule %d: input %d has no term %d", i/inputs, i%inputs, term)
		}
	}
	for i, term := range table.Conclusions {
		if term < -1 || int(term) >= len(s.Outputs[i%outputs].Terms) {
			return fmt.Errorf("rule %d: output %d has no term %d", i/outputs, i%outputs, term)
		}
	}
	for k, output := range s.Outputs {
		adds := slices.Contains([]string{"sum", "bounded sum"}, output.Aggregation) && (output.Defuzzifier != "centroid" || block.Implication == "product")
		if !adds && !output.isSugeno() {
			return fmt.Errorf("output %d does not add up the strengths of its rules: list them instead", k)
		}
	}
	return nil
}

// combinations is the number of rules in a full matrix, which may be too many for an int.
func combinations(terms []int) float64 {
	product := 1.0
	for _, count := range terms {
		product *= float64(count)
	}
	return product
}
