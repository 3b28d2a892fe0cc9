package trainer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// expert is the rules that were written by hand, which learning works around.
type expert struct {
	inputs int
	rules  []fuzzy.IfThen
}

// expertOf reads every block but the first.
func expertOf(b bank) expert {
	e := expert{inputs: len(b.Inputs)}
	for _, block := range b.Blocks[1:] {
		for r := 0; r < block.Len() && !block.Disabled; r++ {
			e.rules = append(e.rules, block.Rule(r))
		}
	}
	return e
}

// allows reports whether a learnt rule on some terms may conclude a label: not if the expert has
// a rule of their own for that output there, or forbids the label with a rule of weight 0.
func (e expert) allows(terms []int32, output, label int) bool {
	for i := range e.rules {
		rule := &e.rules[i]
		if slices.ContainsFunc(rule.Then, func(c fuzzy.Clause) bool {
			return c.Variable == e.inputs+output && (rule.Weight > 0 || (c.Term == label || c.Term == fuzzy.AnyTerm) != negates(c.Hedges))
		}) && mayHold(rule.If, terms, e.inputs) {
			return false
		}
	}
	return true
}

// counts gives the number of rules that are kept as written, and of those that are forbidden.
func (e expert) counts() (kept, forbidden int) {
	for _, rule := range e.rules {
		if rule.Weight > 0 {
			kept++
		}
	}
	return kept, len(e.rules) - kept
}

func (e expert) String() string {
	kept, forbidden := e.counts()
	return fmt.Sprintf("%s kept as written, and %d forbidden", english.Plural(kept, "rule", ""), forbidden)
}

// mayHold reports whether a premise is true of inputs that are each exactly one of their terms. The
// terms of the later inputs may be left open. A condition on an output is false.
func mayHold(p fuzzy.Premise, terms []int32, inputs int) bool {
	return holds(p, func(c fuzzy.Clause) bool {
		return c.Variable < inputs && (c.Variable >= len(terms) || (c.Term == fuzzy.AnyTerm || int(terms[c.Variable]) == c.Term) != negates(c.Hedges))
	})
}

// holds is the truth of a premise whose conditions are each true or false.
func holds(p fuzzy.Premise, met func(fuzzy.Clause) bool) bool {
	decided := slices.ContainsFunc(p.Clauses, func(c fuzzy.Clause) bool { return met(c) == p.Or }) ||
		slices.ContainsFunc(p.Groups, func(group fuzzy.Premise) bool { return holds(group, met) == p.Or })
	return decided == p.Or
}

func negates(hedges fuzzy.Hedges) bool {
	return hedges != "" && strings.Count(string(hedges), "not")%2 == 1
}
