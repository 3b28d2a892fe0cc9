package trainer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// mostPairValues bounds the numbers in the pairs of one stage, with their hedged copies.
const mostPairValues = 1 << 26

// rulePairs turns the rules of a stage into training pairs: one for every combination of labels that
// meets a rule's premise.
type rulePairs struct {
	net   *fuzzy.RuleNet
	stage fuzzy.Stage
	// phrases has, for each input of the stage, its labels and then the hedged ones that rules name.
	phrases [][]fuzzy.Clause
	sampled map[fuzzy.Clause][]float32

	rows pairRows
	// rowOf finds a row by its combination.
	rowOf        map[string]int
	combinations [][]int32
	notes        []string
}

// pairRows are pairs of sets, with the number of the first rule that made each.
type pairRows struct {
	datasets.Rows
	rules []int
}

// byRule divides a share among the rules by the square roots of their pairs, so that one with few
// is not lost beside the expansion of an OR.
func (p pairRows) byRule(share float64) (portions []portion) {
	total := 0.0
	for from, to := 0, 1; to <= p.N; to++ {
		if to == p.N || p.rules[to] != p.rules[from] {
			size := math.Sqrt(float64(to - from))
			portions, total, from = append(portions, portion{rows: p.Slice(from, to), share: size}), total+size, to
		}
	}
	for i := range portions {
		portions[i].share *= share / total
	}
	return portions
}

func newPairs(net *fuzzy.RuleNet, stage fuzzy.Stage) *rulePairs {
	p := &rulePairs{net: net, stage: stage, sampled: map[fuzzy.Clause][]float32{}, rowOf: map[string]int{}}
	for _, v := range stage.Inputs {
		p.phrases = append(p.phrases, sampledLabels(net, v))
	}
	return p
}

// sampledLabels lists the terms of a variable that hold at some of its points.
func sampledLabels(net *fuzzy.RuleNet, variable int) (labels []fuzzy.Clause) {
	for t := range net.Rules.Variable(variable).Terms {
		if label := (fuzzy.Clause{Variable: variable, Term: t}); slices.ContainsFunc(net.Sample(label), func(grade float64) bool { return grade > 0 }) {
			labels = append(labels, label)
		}
	}
	return labels
}

func (p *rulePairs) sample(c fuzzy.Clause) []float32 {
	if p.sampled[c] == nil {
		p.sampled[c] = narrow(p.net.Sample(c))
	}
	return p.sampled[c]
}

// add counts the rules' combinations before it makes any, and refuses more than limit numbers.
func (p *rulePairs) add(rules []numberedRule, limit float64) error {
	rowsLeft := math.Floor(limit / float64((1+len(hedgePowers))*p.net.Width(slices.Concat(p.stage.Inputs, p.stage.Outputs)...)))
	allowed := rowsLeft
	for _, rule := range rules {
		e, rows := p.expand(rule), 0.0
		finished := e.walk(0, func(decided int) bool {
			rows += e.completions(decided)
			return rows <= rowsLeft
		})
		if rowsLeft -= rows; !finished {
			return fmt.Errorf("rule %d: with its ORs, and the variables that it leaves out, the rules expand to more than %s pairs of sets, which is too many for memory; "+
				"use --decompose, or chain smaller groups of rules", rule.number, count(allowed))
		} else if rows == 0 {
			p.notes = append(p.notes, fmt.Sprintf("No combination of labels meets rule %d, so it is learnt from numbers alone.", rule.number))
		}
	}
	clashes, example := 0, ""
	for _, rule := range rules {
		e := p.expand(rule)
		e.walk(0, func(decided int) bool {
			e.complete(decided, func() {
				if row, clash := p.put(e.chosen, rule); clash {
					if clashes++; clashes == 1 {
						example = fmt.Sprintf("Rules %d and %d conclude differently where %s", p.rows.rules[row], rule.number, p.words(e.chosen))
					}
				}
			})
			return true
		})
	}
	if clashes > 0 {
		p.notes = append(p.notes, fmt.Sprintf("%s (such clashes: %d). The network learns the union of the conclusions.", example, clashes))
	}
	return nil
}

func (p *rulePairs) words(combination []int32) (text string) {
	for i, phrase := range combination {
		if i > 0 {
			text += " and "
		}
		text += fuzzy.Printable(p.net.Rules.Words(p.phrases[i][phrase]))
	}
	return text
}

// put joins a rule's conclusions, cut off at its weight, to the row of a combination. It reports
// whether another rule had concluded something else there.
func (p *rulePairs) put(combination []int32, rule numberedRule) (row int, clash bool) {
	key, width := string(combination), p.net.Width(p.stage.Outputs...)
	row, known := p.rowOf[key]
	if !known {
		row, p.rowOf[key] = p.rows.N, p.rows.N
		for i, phrase := range combination {
			p.rows.X = append(p.rows.X, p.sample(p.phrases[i][phrase])...)
		}
		p.rows.N, p.rows.Y = row+1, append(p.rows.Y, make([]float32, width)...)
		p.combinations, p.rows.rules = append(p.combinations, slices.Clone(combination)), append(p.rows.rules, rule.number)
	}
	imply := p.net.Rules.Blocks[rule.block].Implication.Func()
	if imply == nil {
		imply = fuzzy.AndMin.Func()
	}
	for _, c := range rule.Then {
		set := p.rows.Y[row*width+p.net.Width(p.stage.Outputs[:slices.Index(p.stage.Outputs, c.Variable)]...):][:p.net.Width(c.Variable)]
		concluded := known && slices.Max(set) > 0
		for i, grade := range p.sample(c) {
			grade = float32(imply(float64(grade), min(rule.Weight, 1)))
			clash = clash || concluded && grade != set[i]
			set[i] = max(set[i], grade)
		}
	}
	return row, clash
}

// hedgePowers are those of "very" and "somewhat".
var hedgePowers = []struct {
	word  fuzzy.Hedges
	power float64
}{{"very", 2}, {"somewhat", 0.5}}

// hedged copies the rows with a hedge on every condition and conclusion. It leaves out a copy
// whose conditions the hedge does not change, or of which a rule speaks itself.
func (p *rulePairs) hedged(word fuzzy.Hedges, power float64) (copies pairRows) {
	for r, combination := range p.combinations {
		row, named := p.rows.Slice(r, r+1), make([]int32, len(combination))
		for i, phrase := range combination {
			c := p.phrases[i][phrase]
			named[i] = int32(slices.Index(p.phrases[i], fuzzy.Clause{Variable: c.Variable, Term: c.Term, Hedges: fuzzy.Hedges(strings.TrimSpace(string(word + " " + c.Hedges)))}))
		}
		if _, spoken := p.rowOf[string(named)]; !spoken && slices.ContainsFunc(row.X, isPartial) {
			copies.N, copies.X, copies.Y = copies.N+1, appendPowers(copies.X, row.X, power), appendPowers(copies.Y, row.Y, power)
			copies.rules = append(copies.rules, p.rows.rules[r])
		}
	}
	return copies
}

func isPartial(grade float32) bool { return grade > 0.01 && grade < 0.99 }

func appendPowers(to, grades []float32, power float64) []float32 {
	for _, grade := range grades {
		to = append(to, float32(math.Pow(float64(grade), power)))
	}
	return to
}
