package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

type ruleList struct {
	Lead         string
	Open, Folded []rankedRule
}

type rankedRule struct {
	bar
	Clauses []clause
	// Exact is empty unless the clauses are abridged.
	Exact string
}

type clause struct{ Keyword, Text string }

// ruleList is nil for a model without rules.
func (r *Report) ruleList() *ruleList {
	if r.survey.Rules == 0 {
		return nil
	}
	usage, carried := r.usage(), 0.0
	var rules []rankedRule
	for _, ranked := range usage.Ranked {
		rule := rankedRule{bar: newBar(fmt.Sprint("Rule ", ranked.Exact.Number), ranked.Share, usage.Ranked[0].Share), Clauses: clauses(ranked.Abridged)}
		if r.model.Abridges() {
			const longest = 4000
			rule.Exact = clipped(ranked.Exact.Lines(""), longest)
		}
		rules, carried = append(rules, rule), carried+ranked.Share
	}
	lead := "Ranked by how much each carries of " + r.rowsInWords() + "."
	if r.data == nil {
		lead = "Ranked by how much each carries of " + r.rowsInWords() + " within the inputs' ranges, as no data was given."
	}
	if len(rules) < r.survey.Rules {
		lead += fmt.Sprintf(" These %d of %s carry %s.", len(rules), grouped(r.survey.Rules), percent(carried))
	}
	if usage.Idle > 0 {
		lead += fmt.Sprintf(" Rules that carry none of these rows: %s.", grouped(usage.Idle))
	}
	if r.model.Abridges() {
		lead += " A rule leads with the conditions that set it apart, and gives its conclusion at its centre."
	}
	if list, _ := r.model.RuleList(); list != r.model {
		lead += " The rules only approximate the network that makes the predictions."
	}
	open := min(len(rules), openRules)
	return &ruleList{lead, rules[:open], rules[open:]}
}

// clauses cuts a rule at its keywords, and leaves out the middle of a very long one.
func clauses(rule fuzzy.Rule) (clauses []clause) {
	const mostConditions, mostConclusions, longest = 20, 8, 400
	for line := range strings.Lines(rule.Lines("")) {
		keyword, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		clauses = append(clauses, clause{keyword, clipped(text, longest)})
	}
	shorten := func(part []clause, most int, noun string) []clause {
		if len(part) > most+1 {
			return slices.Concat(part[:most], []clause{{"AND", count(len(part)-most, "more "+noun)}})
		}
		return part
	}
	n := len(rule.Conditions)
	return slices.Concat(shorten(clauses[:n], mostConditions, "condition"), shorten(clauses[n:], mostConclusions, "conclusion"))
}
