package trainer

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// numberedRule is a rule with its number in the rule base, and the index of its block.
type numberedRule struct {
	fuzzy.IfThen
	number, block int
}

// activeRules lists the rules that can fire and that conclude something.
func activeRules(base *fuzzy.RuleBase) (rules []numberedRule) {
	number := 0
	for b := range base.Blocks {
		for _, rule := range base.Blocks[b].All() {
			if number++; !base.Blocks[b].Disabled && rule.Weight > 0 && len(rule.Then) > 0 {
				rules = append(rules, numberedRule{rule, number, b})
			}
		}
	}
	return rules
}

func (r numberedRule) clauses() []fuzzy.Clause {
	return append(slices.Collect(r.If.Conditions()), r.Then...)
}

// about keeps the rules that conclude some of the outputs, and only those conclusions.
func about(rules []numberedRule, outputs []int) (kept []numberedRule) {
	for _, rule := range rules {
		rule.Then = slices.DeleteFunc(slices.Clone(rule.Then), func(c fuzzy.Clause) bool { return !slices.Contains(outputs, c.Variable) })
		if len(rule.Then) > 0 {
			kept = append(kept, rule)
		}
	}
	return kept
}

// orderStages puts outputs whose rules read the same variables in one stage, and each stage after
// those that feed it.
func orderStages(base *fuzzy.RuleBase, rules []numberedRule) ([]fuzzy.Stage, error) {
	o := stageOrder{base: base, rules: rules, placed: map[int]bool{}}
	for k := range base.Outputs {
		if err := o.place(len(base.Inputs) + k); err != nil {
			return nil, err
		}
	}
	return o.stages, nil
}

type stageOrder struct {
	base   *fuzzy.RuleBase
	rules  []numberedRule
	stages []fuzzy.Stage
	placed map[int]bool
	// waiting are the outputs on the way to the one being placed, each of which needs the next.
	waiting []need
}

type need struct{ rule, output, condition int }

func (o *stageOrder) place(output int) error {
	if output < len(o.base.Inputs) || o.placed[output] {
		return nil
	}
	if first := slices.IndexFunc(o.waiting, func(n need) bool { return n.output == output }); first >= 0 {
		var links []string
		for _, n := range o.waiting[first:] {
			links = append(links, fmt.Sprintf("rule %d concludes %q from %q", n.rule, o.base.Variable(n.output).Name, o.base.Variable(n.condition).Name))
		}
		return fmt.Errorf("the rules form a cycle, which no chain of networks can follow: %s", strings.Join(links, ", and "))
	}
	var inputs []int
	for _, rule := range about(o.rules, []int{output}) {
		for c := range rule.If.Conditions() {
			o.waiting = append(o.waiting, need{rule.number, output, c.Variable})
			if err := o.place(c.Variable); err != nil {
				return err
			}
			o.waiting, inputs = o.waiting[:len(o.waiting)-1], append(inputs, c.Variable)
		}
	}
	if inputs = slices.Compact(slices.Sorted(slices.Values(inputs))); len(inputs) == 0 {
		return fmt.Errorf("no rule with a condition concludes %q, so there is nothing to learn of it", o.base.Variable(output).Name)
	}
	at := slices.IndexFunc(o.stages, func(s fuzzy.Stage) bool { return slices.Equal(s.Inputs, inputs) })
	if at < 0 {
		at, o.stages = len(o.stages), append(o.stages, fuzzy.Stage{Inputs: inputs})
	}
	o.stages[at].Outputs, o.placed[output] = append(o.stages[at].Outputs, output), true
	return nil
}

const defaultPoints, mostPoints = 21, 1001

// samplePoints gives points to each variable that a rule names: as many as are asked for, or with 0
// those that suit its terms.
func samplePoints(net *fuzzy.RuleNet, rules []numberedRule, asked int) (notes []string, err error) {
	base := net.Rules
	net.Points = make([][]float64, len(base.Inputs)+len(base.Outputs))
	for _, rule := range rules {
		for _, c := range rule.clauses() {
			v := base.Variable(c.Variable)
			if net.Points[c.Variable] == nil {
				if net.Points[c.Variable], err = pointsOf(base, c.Variable, asked); err != nil {
					return nil, fmt.Errorf("rule %d: variable %q: %w", rule.number, v.Name, err)
				}
				if sampledLabels(net, c.Variable) == nil {
					return nil, fmt.Errorf("rule %d: no term of %q holds at any of its points: check its range, or raise --points", rule.number, v.Name)
				}
			}
			if points := net.Points[c.Variable]; c.Term != fuzzy.AnyTerm && height(v.Terms[c.Term], points) == 0 {
				notes = appendNew(notes, fmt.Sprintf("The term %q of %q is 0 at all %d points, so the rules that name it say nothing: check its range, or raise --points.",
					v.Terms[c.Term].Name, v.Name, len(points)))
			}
		}
	}
	return notes, nil
}

func pointsOf(base *fuzzy.RuleBase, variable, asked int) ([]float64, error) {
	v := base.Variable(variable)
	if isSugeno(base, variable) {
		return nil, errors.New("its terms are Sugeno formulas, and a network of rules needs fuzzy sets, as in a Mamdani system")
	}
	switch {
	case v.Disabled || len(v.Terms) == 0:
		return nil, errors.New("it is disabled, or has no terms")
	case asked == 0 && statedPoints(v) != nil:
		return statedPoints(v), nil
	case !(v.Min < v.Max) || math.IsInf(v.Max-v.Min, 0):
		return nil, errors.New("sampling its sets needs a finite range")
	case asked > 0:
		return evenPoints(v.Min, v.Max, asked), nil
	}
	// Narrow terms get a finer grid, so that each nearly reaches its height.
	const finest, enough = 161, 0.75
	points, fine := evenPoints(v.Min, v.Max, defaultPoints), evenPoints(v.Min, v.Max, mostPoints)
	for len(points) < finest && slices.ContainsFunc(v.Terms, func(t fuzzy.Term) bool { return height(t, points) < enough*height(t, fine) }) {
		points = evenPoints(v.Min, v.Max, 2*len(points)-1)
	}
	return points, nil
}

func height(t fuzzy.Term, points []float64) (highest float64) {
	for _, x := range points {
		highest = max(highest, t.Grade(x))
	}
	return highest
}

// statedPoints are those of a variable whose terms are all lists of grades at the same points, if
// they are enough to stand for its numbers.
func statedPoints(v *fuzzy.Variable) (points []float64) {
	const fewest = 5
	for i, t := range v.Terms {
		var own []float64
		for p := 0; t.Shape == fuzzy.ShapeDiscrete && p < len(t.Parameters); p += 2 {
			own = append(own, t.Parameters[p])
		}
		if own = slices.Compact(own); len(own) < fewest || len(own) > mostPoints || i > 0 && !slices.Equal(own, points) {
			return nil
		}
		points = own
	}
	return points
}
