package graph

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

// averagesGaussians reports whether only the ratios of the firings matter, and each is a minimum or
// a product of Gaussians. Such rules soon underflow in float32, on rows that they still decide.
func (s System) averagesGaussians() bool {
	isSpecial := func(c Clause) bool {
		if c.Variable >= len(s.Inputs) || c.Hedges != "" || c.Term < 0 {
			return true
		}
		input := s.Inputs[c.Variable]
		return input.Disabled || input.Terms[c.Term].Shape != "gaussian" || input.Terms[c.Term].Height != 0 && input.Terms[c.Term].Height != 1
	}
	for _, block := range s.Blocks {
		for _, rule := range block.Rules {
			joined := len(rule.If.Clauses) < 2 || !rule.If.Or && (block.And == "min" || block.And == "product")
			if !joined || rule.If.Groups != nil || slices.ContainsFunc(rule.If.Clauses, isSpecial) ||
				slices.ContainsFunc(rule.Then, func(c Clause) bool { return c.Hedges != "" }) {
				return false
			}
		}
		if block.Table != nil {
			return false
		}
	}
	return !s.Fuzzylite && !slices.ContainsFunc(s.Outputs, func(o OutputVariable) bool { return o.Disabled || o.Defuzzifier != "weighted average" })
}

// fireRelatively gives each output the firings of its rules as shares of the largest.
func (s *inference) fireRelatively() {
	logs := map[Clause]circuit.Value{}
	logGrade := func(c Clause) circuit.Value {
		if logs[c] == nil {
			p := s.parameters(s.Inputs[c.Variable].Terms[c.Term])
			logs[c] = s.Line(s.square(s.standard(s.inputs[c.Variable], p[0], p[1])), gaussianGain, 0)
		}
		return logs[c]
	}
	exponents := make([][]circuit.Value, len(s.Outputs))
	for _, block := range s.Blocks {
		for _, rule := range block.Rules {
			var parts []circuit.Value
			for _, c := range rule.If.Clauses {
				parts = append(parts, logGrade(c))
			}
			exponent := s.Add(parts...)
			if block.And == "min" && parts != nil {
				exponent = weakest(s.formula, parts...)
			}
			for _, c := range rule.Then {
				if k := c.Variable - len(s.Inputs); rule.Weight.Value != 0 || rule.Weight.Node != nil {
					exponents[k] = append(exponents[k], exponent)
					s.recalls[k] = append(s.recalls[k], recall{term: c.Term, weight: s.number(rule.Weight)})
				}
			}
		}
	}
	for k, list := range exponents {
		if list == nil {
			continue
		}
		// The divisor has a floor, so that the shares fall silent where float64 underflows.
		top := s.Held(s.Max(s.Max(list...), s.Constant(math.Log2(math.SmallestNonzeroFloat64)-math.Log2(leastActivity))))
		for i, exponent := range list {
			s.recalls[k][i].strength = s.Exp2(s.Sub(exponent, top), 1)
		}
	}
}
