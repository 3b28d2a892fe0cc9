package trainer

import (
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// bank is a rule base in training. With a table, that holds the rules of the first block, which is empty.
type bank struct {
	*fuzzy.RuleBase
	table *graph.RuleTable
}

// tabulate moves a controller's learnt rules into a table. It leaves any other rule base as it is.
func tabulate(base *fuzzy.RuleBase) bank {
	adds := func(v fuzzy.OutputVariable) bool {
		return v.Defuzzifier == fuzzy.ByWidths && (v.Aggregation == fuzzy.OrBounded || v.Aggregation == fuzzy.OrSum)
	}
	if base.Fuzzylite || len(base.Blocks) == 0 || slices.ContainsFunc(base.Outputs, func(v fuzzy.OutputVariable) bool { return !adds(v) }) {
		return bank{RuleBase: base}
	}
	block, table, inputs := &base.Blocks[0], new(graph.RuleTable), len(base.Inputs)
	plain := !block.Disabled && block.Activation.Method == "" && (block.And == fuzzy.AndMin || block.And == fuzzy.AndProduct)
	terms := make([]int32, inputs+len(base.Outputs))
	for _, rule := range block.All() {
		for i := range terms {
			terms[i] = none
		}
		for i, c := range slices.Concat(rule.If.Clauses, rule.Then) {
			plain = plain && c.Hedges == "" && terms[c.Variable] == none && (c.Variable < inputs) == (i < len(rule.If.Clauses))
			terms[c.Variable] = int32(c.Term)
		}
		plain = plain && !rule.If.Or && rule.If.Groups == nil && rule.Weight == 1
		table.Conditions, table.Conclusions = append(table.Conditions, terms[:inputs]...), append(table.Conclusions, terms[inputs:]...)
	}
	if !plain {
		return bank{RuleBase: base}
	}
	b := bank{base, table}.copy()
	b.Blocks[0] = block.WithoutRules()
	return b
}

// none stands in a table for a variable that a rule leaves out.
const none = -1

// copy shares only the rules, so its terms and weights can be changed.
func (b bank) copy() bank {
	base := (&fuzzy.RuleBase{Name: b.Name, Inputs: b.Inputs, Outputs: b.Outputs, Fuzzylite: b.Fuzzylite}).Clone()
	base.Blocks = slices.Clone(b.Blocks)
	for i := range base.Blocks {
		base.Blocks[i].Weights = slices.Clone(base.Blocks[i].Weights)
	}
	return bank{base, b.table}
}

// learnt is the number of rules in the table.
func (b bank) learnt() int {
	if b.table == nil {
		return 0
	}
	return len(b.table.Conclusions) / len(b.Outputs)
}

// row returns the conditions and conclusions of a rule in the table.
func (b bank) row(rule int) (conditions, conclusions []int32) {
	return b.table.Conditions[rule*len(b.Inputs):][:len(b.Inputs)], b.table.Conclusions[rule*len(b.Outputs):][:len(b.Outputs)]
}

// whole is the rule base with all its rules.
func (b bank) whole() *fuzzy.RuleBase {
	base, rule := b.copy().RuleBase, fuzzy.IfThen{Weight: 1}
	clauses := func(into []fuzzy.Clause, terms []int32, first int) []fuzzy.Clause {
		for i, term := range terms {
			if term != none {
				into = append(into, fuzzy.Clause{Variable: first + i, Term: int(term)})
			}
		}
		return into
	}
	if b.table != nil {
		base.Blocks[0] = base.Blocks[0].WithoutRules()
	}
	for r := range b.learnt() {
		conditions, conclusions := b.row(r)
		rule.If.Clauses, rule.Then = clauses(rule.If.Clauses[:0], conditions, 0), clauses(rule.Then[:0], conclusions, len(b.Inputs))
		base.Blocks[0].Add(rule)
	}
	return base
}

// scaledSystem is the bank in the units of the rows, with constants for numbers.
func (b bank) scaledSystem(axes []axis) graph.System {
	s := graph.System{Fuzzylite: b.Fuzzylite}
	for d := range b.Inputs {
		s.Inputs = append(s.Inputs, b.scaledVariable(d, axes))
	}
	for k, output := range b.Outputs {
		i := len(b.Inputs) + k
		scaled := graph.OutputVariable{
			Variable: b.scaledVariable(i, axes), Aggregation: string(output.Aggregation), Defuzzifier: string(output.Defuzzifier),
			Default: axes[i].scaled(output.Default), HasDefault: output.HasDefault, Fuzzylite7: output.Fuzzylite7,
		}
		if output.Defuzzifier.Samples() {
			scaled.Defuzzifier, scaled.Points = string(fuzzy.ByCentroid), b.Points(k)
			for p, point := range scaled.Points {
				scaled.Points[p] = axes[i].scaled(point)
			}
		}
		s.Outputs = append(s.Outputs, scaled)
	}
	for i := range b.Blocks {
		block := &b.Blocks[i]
		scaled := graph.RuleBlock{And: string(block.And), Or: string(block.Or), Implication: string(block.Implication), WeighSets: block.WeighSets}
		if i == 0 && b.learnt() > 0 {
			scaled.Table = b.table
		}
		for r := 0; r < block.Len() && !block.Disabled; r++ {
			rule := block.Rule(r)
			scaled.Rules = append(scaled.Rules, graph.IfThen{If: graphPremise(rule.If), Then: graphClauses(rule.Then), Weight: graph.Number{Value: rule.Weight}})
		}
		s.Blocks = append(s.Blocks, scaled)
	}
	return s
}

func (b bank) scaledVariable(index int, axes []axis) graph.Variable {
	v, a := b.Variable(index), axes[index]
	low, high := a.extent(v)
	if v.Clamp {
		low, high = max(v.Min, a.low-1e6*a.scale), min(v.Max, a.high+1e6*a.scale)
	} else if isSugeno(b.RuleBase, index) { // its range bounds nothing, and is often left at [0, 1]
		low, high = min(low, a.low), max(high, a.high)
	}
	scaled := graph.Variable{Min: a.scaled(low), Max: a.scaled(high), Clamp: v.Clamp, Disabled: v.Disabled}
	for t := range v.Terms {
		term := &v.Terms[t]
		numbers, atMean := make([]graph.Number, len(term.Parameters)), 0.0
		for i, role := range rolesOf(b.RuleBase, index, term) {
			switch value := term.Parameters[i]; role {
			case width:
				numbers[i].Value = value / a.scale
			case steepness:
				numbers[i].Value = value * a.scale
			case exponent, fixedNumber:
				numbers[i].Value = value
			case slope:
				numbers[i].Value, atMean = value*axes[i].scale/a.scale, atMean+value*axes[i].mean
			default:
				numbers[i].Value = a.scaled(value + atMean)
			}
		}
		scaled.Terms = append(scaled.Terms, graph.Term{Shape: string(term.Shape), Parameters: numbers, Height: term.Height})
	}
	return scaled
}

func graphPremise(premise fuzzy.Premise) graph.Premise {
	converted := graph.Premise{Clauses: graphClauses(premise.Clauses), Or: premise.Or}
	for _, group := range premise.Groups {
		converted.Groups = append(converted.Groups, graphPremise(group))
	}
	return converted
}

func graphClauses(clauses []fuzzy.Clause) (converted []graph.Clause) {
	for _, c := range clauses {
		converted = append(converted, graph.Clause{Variable: c.Variable, Term: c.Term, Hedges: string(c.Hedges)})
	}
	return converted
}

// standIn says what has no gradient in a rule base, and so is trained as something else, or is "".
func standIn(base *fuzzy.RuleBase) string {
	for _, output := range base.Outputs {
		if output.Defuzzifier.Samples() && output.Defuzzifier != fuzzy.ByCentroid {
			return fmt.Sprintf("The %s is tuned as a plain centroid", output.Defuzzifier)
		}
	}
	for _, block := range base.Blocks {
		if block.Activation.Method != "" {
			return fmt.Sprintf("The activation %q is tuned as if every rule fired", block.Activation.Method)
		}
	}
	return ""
}
