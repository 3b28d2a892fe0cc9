package fuzzy

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

func (n *RuleNet) check(schema Schema) error {
	if n.Rules == nil || schema.Classifies() || schema.Features() != len(schema.Inputs) {
		return errors.New("a network of rules needs its rule base, and columns of numbers")
	}
	if err := n.Rules.check(schema); err != nil {
		return err
	}
	inputs := len(n.Rules.Inputs)
	if len(n.Points) != inputs+len(n.Rules.Outputs) || notGrade(n.LeastFiring) {
		return errors.New("it needs a list of points for each variable, and a least firing from 0 to 1")
	}
	ready := make([]bool, len(n.Points))
	for v, points := range n.Points {
		if ready[v] = v < inputs; !finite(points...) || !slices.IsSorted(points) {
			return fmt.Errorf("the points of %q must be finite, and rise", n.Rules.Variable(v).Name)
		}
	}
	for i := range n.Stages {
		if err := n.checkStage(&n.Stages[i], ready); err != nil {
			return fmt.Errorf("stage %d: %w", i+1, err)
		}
	}
	for k, output := range n.Rules.Outputs {
		if !ready[inputs+k] || len(output.Terms) == 0 || output.Defuzzifier == ByAverage || output.Defuzzifier == BySum {
			return fmt.Errorf("the output %q needs fuzzy sets as its terms, and a stage that concludes it", output.Name)
		}
	}
	if f := n.Fit; f != nil && !finite(f.ModusPonens, f.Very, f.Somewhat, f.Nearest) {
		return errors.New("a figure of the fit is NaN or infinite")
	}
	return nil
}

// checkStage marks the stage's outputs as ready for later ones.
func (n *RuleNet) checkStage(s *Stage, ready []bool) error {
	for i, v := range slices.Concat(s.Inputs, s.Outputs) {
		if v < 0 || v >= len(ready) || len(n.Points[v]) == 0 || ready[v] != (i < len(s.Inputs)) || slices.Contains(s.Inputs[:min(i, len(s.Inputs))], v) {
			return fmt.Errorf("variable %d has no points, or is not concluded once, and before it is taken", v)
		}
		ready[v] = true
	}
	switch {
	case len(s.Inputs) == 0 || len(s.Outputs) == 0 || len(s.Bank) > 0 && len(s.Network) > 0:
		return errors.New("it needs inputs, outputs, and either a network or a bank")
	case len(s.Bank) == 0:
		return s.Network.check(n.Width(s.Inputs...), n.Width(s.Outputs...))
	}
	for i, rule := range s.Bank {
		if !slices.Contains(s.Outputs, rule.Output) || !finite(rule.Weight) || rule.Weight < 0 {
			return fmt.Errorf("rule %d of the bank needs an output of the stage, and a weight of 0 or more", i+1)
		}
		if err := n.checkMap(rule.SetMap, s, n.Width(rule.Output)); err != nil {
			return fmt.Errorf("rule %d of the bank: %w", i+1, err)
		}
	}
	return nil
}

func (n *RuleNet) checkMap(m SetMap, s *Stage, outputs int) error {
	switch {
	case crisp(m.Relation != nil)+crisp(len(m.Network) > 0)+crisp(len(m.Parts) > 0) != 1:
		return errors.New("a map is one of a relation, a network and a list of parts")
	case len(m.Parts) == 0 && !slices.Contains(s.Inputs, m.Input):
		return fmt.Errorf("variable %d is not an input of the stage", m.Input)
	case m.Relation != nil:
		grades := func(count int) []Column { return GradeColumns(make([]string, count)...) }
		return m.Relation.check(Schema{grades(n.Width(m.Input)), grades(outputs)})
	case len(m.Network) > 0:
		return m.Network.check(n.Width(m.Input), outputs)
	}
	for _, part := range m.Parts {
		if err := n.checkMap(part, s, outputs); err != nil {
			return err
		}
	}
	return nil
}

// ruleNetFile is the "system" of a model file of the kind "rulenet". R is its rule base.
type ruleNetFile[R any] struct {
	Rules       R           `json:"rules"`
	Points      [][]float64 `json:"points"`
	LeastFiring float64     `json:"least_firing"`
	Fit         *RuleFit    `json:"fit,omitempty"`
	Stages      []Stage     `json:"stages"`
}

func (n *RuleNet) stored() any {
	return ruleNetFile[any]{n.Rules.stored(), n.Points, n.LeastFiring, n.Fit, n.Stages}
}

func (n *RuleNet) restore(data []byte) error {
	var file ruleNetFile[json.RawMessage]
	if err := decodeStrictly(data, &file); err != nil {
		return err
	}
	*n = RuleNet{new(RuleBase), file.Points, file.Stages, file.LeastFiring, file.Fit}
	return n.Rules.restore(file.Rules)
}

// MarshalJSON writes the relation as a part of a larger system.
func (r *Relation) MarshalJSON() ([]byte, error) { return json.Marshal(r.spelt()) }

// UnmarshalJSON reads what MarshalJSON writes.
func (r *Relation) UnmarshalJSON(data []byte) error { return r.restore(data) }
