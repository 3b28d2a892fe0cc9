package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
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
	usage := r.usage()
	var rules []rankedRule
	for _, ranked := range usage.Ranked {
		rule := rankedRule{bar: newBar(fmt.Sprint("Rule ", ranked.Exact.Number), ranked.Share, usage.Ranked[0].Share), Clauses: clauses(ranked.Abridged)}
		if r.model.Abridges() {
			const longest = 4000
			rule.Exact = clipped(ranked.Exact.Lines(""), longest)
		}
		rules = append(rules, rule)
	}
	open := min(len(rules), openRules)
	return &ruleList{strings.Join(r.aboutRanking(usage, r.model.Abridges()), " "), rules[:open], rules[open:]}
}

// WriteRanking prints at most so many rules: those that carry most of the rows, with their shares.
func (r *Report) WriteRanking(w io.Writer, most int, exact bool) error {
	if r.survey.Rules == 0 {
		return errors.New("the model has no rules to rank")
	}
	usage, out := r.rank(most), bufio.NewWriter(w)
	for _, ranked := range usage.Ranked {
		rule := ranked.Abridged
		if exact {
			rule = ranked.Exact
		}
		fmt.Fprintf(out, "Rule %d: share %s\n%s\n", rule.Number, percent(ranked.Share), rule.Lines("  "))
	}
	fmt.Fprintln(out, strings.Join(r.aboutRanking(usage, r.model.Abridges() && !exact), "\n"))
	for _, note := range r.schema.InputNotes() {
		fmt.Fprintln(out, note)
	}
	return out.Flush()
}

// mostRankedRows are enough to rank the rules.
const mostRankedRows = 20_000

func (r *Report) rank(most int) fuzzy.Usage {
	var rows []float64
	for _, i := range sample(r.rowCount(), mostRankedRows) {
		rows = append(rows, r.row(r.rows, i)...)
	}
	return r.survey.Usage(rows, most)
}

// aboutRanking gives the sentences that go with ranked rules.
func (r *Report) aboutRanking(usage fuzzy.Usage, abridged bool) []string {
	lead := "Ranked by how much each carries of " + r.inWords(len(usage.Strongest))
	if r.data == nil {
		lead += " within the inputs' ranges, as no data was given"
	}
	sentences, carried := []string{lead + "."}, 0.0
	for _, ranked := range usage.Ranked {
		carried += ranked.Share
	}
	if len(usage.Ranked) < r.survey.Rules {
		sentences = append(sentences, fmt.Sprintf("These %d of %s carry %s.", len(usage.Ranked), grouped(r.survey.Rules), percent(carried)))
	}
	if usage.Idle > 0 {
		sentences = append(sentences, fmt.Sprintf("Rules that carry none of these rows: %s.", grouped(usage.Idle)))
	}
	if abridged {
		sentences = append(sentences, "A rule leads with the conditions that set it apart, and gives its conclusion for the mean of the rows that it carries.")
	}
	if list, _ := r.model.RuleList(); list != r.model {
		sentences = append(sentences, "The rules only approximate the network that makes the predictions.")
	}
	return sentences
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
