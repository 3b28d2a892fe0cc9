package trainer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// ruleExamples is a rule base as a training set: a row at the peaks of each combination of terms
// that its rules speak of.
type ruleExamples struct {
	base *fuzzy.RuleBase
	// peaks has those of each variable's terms. An input with no terms has the middle of its range.
	peaks [][]float64
	// inputs and targets are raw.
	inputs, targets [][]float64
	// chained marks the outputs that some rule concludes from another output.
	chained map[int]bool
	notes   []string
}

// vote is what one rule concludes of one output.
type vote struct {
	rule          int
	value, weight float64
}

// ballot is the votes on each output for one combination of terms.
type ballot struct {
	terms []int32
	votes [][]vote
}

// featureRules is the rule base of a model with numeric columns. An indicator is an input of its own.
func featureRules(model *fuzzy.Model) (*fuzzy.RuleBase, error) {
	schema := model.Schema()
	isText := func(c fuzzy.Column) bool { return c.IsText() }
	if schema.Features() == len(schema.Inputs) || schema.Classifies() || slices.ContainsFunc(schema.Inputs, isText) {
		return model.RuleBase()
	}
	return model.System().(*fuzzy.RuleBase), nil
}

func examplesOf(model *fuzzy.Model) (*ruleExamples, error) {
	base, err := featureRules(model)
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	e := &ruleExamples{base: base, chained: map[int]bool{}}
	for i, a := range axesOf(model.Schema()) {
		v := base.Variable(i)
		low, high := a.extent(v)
		e.peaks = append(e.peaks, nil)
		for t := 0; t < len(v.Terms) && v.Terms[t].Shape != fuzzy.ShapeLinear; t++ {
			e.peaks[i] = append(e.peaks[i], peak(&v.Terms[t], low, high))
		}
		if len(e.peaks[i]) < len(v.Terms) { // some are formulas
			e.peaks[i] = nil
		} else if len(v.Terms) == 0 && i < len(base.Inputs) {
			e.peaks[i] = []float64{(low + high) / 2}
		}
	}
	ballots, err := e.poll()
	if err != nil {
		return nil, err
	}
	if err := e.decide(ballots); err != nil {
		return nil, err
	}
	if len(e.inputs) == 0 {
		return nil, errors.New("no rule of the system of --from gives every output a value, so there is nothing to learn from")
	}
	return e, nil
}

func (e *ruleExamples) at(terms []int32) []float64 {
	row := make([]float64, len(terms))
	for d, term := range terms {
		row[d] = e.peaks[d][term]
	}
	return row
}

// poll takes each rule to every combination of terms on which it holds, so a variable that it leaves
// out takes each of its terms.
func (e *ruleExamples) poll() (ballots []ballot, err error) {
	const mostBallots = 1 << 20
	inputs, places, number := len(e.base.Inputs), map[string]int{}, 0
	var unused []int
	var visit func(rule fuzzy.IfThen, terms []int32) bool
	visit = func(rule fuzzy.IfThen, terms []int32) (voted bool) {
		if len(ballots) > mostBallots || !mayHold(rule.If, terms, inputs) {
			return false
		}
		if d := len(terms); d < inputs {
			for term := range e.peaks[d] {
				voted = visit(rule, append(terms, int32(term))) || voted
			}
			return voted
		}
		place, found := places[string(terms)]
		if !found {
			place, places[string(terms)] = len(ballots), len(ballots)
			ballots = append(ballots, ballot{slices.Clone(terms), make([][]vote, len(e.base.Outputs))})
		}
		for _, c := range rule.Then {
			if votes := &ballots[place].votes[c.Variable-inputs]; !negates(c.Hedges) {
				*votes, voted = append(*votes, vote{number, e.valueOf(c, terms), rule.Weight}), true
			}
		}
		return voted
	}
	for _, block := range e.base.Blocks {
		for _, rule := range block.All() {
			number++
			active := !block.Disabled && rule.Weight > 0
			if active && slices.ContainsFunc(slices.Collect(rule.If.Conditions()), func(c fuzzy.Clause) bool { return c.Variable >= inputs }) {
				for _, c := range rule.Then {
					e.chained[c.Variable-inputs] = true
				}
				visit(rule, nil)
			} else if !active || !visit(rule, nil) {
				unused = append(unused, number)
			}
		}
	}
	if len(ballots) > mostBallots {
		return nil, fmt.Errorf("the rules of --from cover over %d combinations of terms, which is too many to list as rows: sample the system with fuzzy predict instead", mostBallots)
	}
	if unused != nil {
		e.notes = append(e.notes, fmt.Sprintf("%s make no row, being switched off, never true of single terms, or only saying what an output is not: %v", english.Plural(len(unused), "rule", ""), unused[:min(len(unused), 20)]))
	}
	return ballots, nil
}

func (e *ruleExamples) valueOf(c fuzzy.Clause, terms []int32) float64 {
	if e.peaks[c.Variable] != nil {
		return e.peaks[c.Variable][c.Term]
	}
	p, row := e.base.Variable(c.Variable).Terms[c.Term].Parameters, e.at(terms)
	value := p[len(p)-1]
	for d, slope := range p[:len(p)-1] {
		value += slope * row[d]
	}
	return value
}

// decide makes a row of each ballot. Rules that contradict each other give their weighted mean, and
// an output with no vote, or at the end of a chain, takes what the system gives there.
func (e *ruleExamples) decide(ballots []ballot) error {
	system, err := e.base.Evaluator()
	if err != nil {
		return err
	}
	const mostShown = 5
	clashes, silent := 0, 0
	for _, b := range ballots {
		row, targets, whole := e.at(b.terms), make([]float64, len(b.votes)), true
		for k := range e.chained {
			b.votes[k] = nil
		}
		if slices.ContainsFunc(b.votes, func(votes []vote) bool { return votes == nil }) {
			system.Evaluate(row, targets)
		}
		for k, votes := range b.votes {
			if votes == nil {
				whole = whole && system.Fired(k)
				continue
			}
			var sum, total float64
			for _, v := range votes {
				sum, total = sum+v.weight*v.value, total+v.weight
			}
			targets[k] = sum / total
			if other := slices.IndexFunc(votes, func(v vote) bool { return v.value != votes[0].value }); other >= 0 {
				if clashes++; clashes <= mostShown {
					e.notes = append(e.notes, fmt.Sprintf("rules %d and %d contradict each other on %s where %s; the row takes the mean",
						votes[0].rule, votes[other].rule, fuzzy.Printable(e.base.Outputs[k].Name), e.words(b.terms)))
				}
			}
		}
		if whole {
			e.inputs, e.targets = append(e.inputs, row), append(e.targets, targets)
		} else {
			silent++
		}
	}
	if clashes > mostShown {
		e.notes = append(e.notes, fmt.Sprintf("rules contradict each other in %d more places", clashes-mostShown))
	}
	if silent > 0 {
		e.notes = append(e.notes, fmt.Sprintf("left out %s of terms on which some output has no rule", english.Plural(silent, "combination", "")))
	}
	return nil
}

func (e *ruleExamples) words(terms []int32) string {
	var parts []string
	for d, v := range e.base.Inputs {
		if len(v.Terms) > 0 {
			parts = append(parts, fuzzy.Printable(v.Name)+" is "+fuzzy.Printable(v.Terms[terms[d]].Name))
		}
	}
	return strings.Join(parts, " and ")
}

func (e *ruleExamples) table(name string, schema fuzzy.Schema) (*datasets.Table, error) {
	var names []string
	for _, c := range slices.Concat(schema.Inputs, schema.Outputs) {
		names = append(names, c.Name)
	}
	columns := make([][]float64, len(names))
	for r := range e.inputs {
		for i, value := range slices.Concat(rawRow(schema.Inputs, e.inputs[r]), e.targets[r]) {
			columns[i] = append(columns[i], value)
		}
	}
	return datasets.NewTable(name, names, columns)
}

// rawRow has a raw value for each numeric input, from their unscaled features.
func rawRow(inputs []fuzzy.Column, features []float64) []float64 {
	row := make([]float64, len(inputs))
	for i, input := range inputs {
		row[i] = features[0]
		for k, indicator := range input.Indicators {
			if features[1+k] > 0.5 {
				row[i] = indicator.Example()
			}
		}
		features = features[1+len(input.Indicators):]
	}
	return row
}

// prepareWithRules makes the rules of From training rows, before those of a table if there is one.
// The rows of the rules are never set aside.
func prepareWithRules(table *datasets.Table, spec datasets.Spec, o Options) (*datasets.Data, error) {
	if o.fromRules() == nil {
		return prepareFrom(table, spec, o)
	}
	e, err := examplesOf(o.From)
	if err != nil {
		return nil, err
	}
	rules, err := e.table("the rule base", o.From.Schema())
	if err != nil {
		return nil, err
	}
	alone := table == nil && spec.Valid == nil
	if alone {
		spec.Valid = rules
	}
	data, err := prepareFrom(cmp.Or(table, rules), spec, o)
	if err != nil {
		return nil, err
	}
	notes := append([]string{fmt.Sprintf("the %s make %s, at the peaks of their terms", english.Plural(e.base.Len(), "rule", ""), english.Plural(rules.Len(), "training row", ""))}, e.notes...)
	if alone {
		data.Valid, data.Notes = datasets.Rows{}, data.Notes[:1]
	}
	if data.Notes = append(data.Notes, notes...); table == nil {
		return data, nil
	}
	if data.Spool != nil {
		data.Notes = append(data.Notes, "the data is streamed, so the rows of the rules shape only the start of training")
	}
	first, _, err := datasets.Encode(rules, data.Schema, "")
	if data.Rows.Weights != nil {
		first.Weights = slices.Repeat([]float32{1}, first.N)
	}
	data.Rows = datasets.Rows{N: first.N + data.Rows.N, X: append(first.X, data.Rows.X...), Y: append(first.Y, data.Rows.Y...), Weights: append(first.Weights, data.Rows.Weights...)}
	data.Train += first.N
	return data, err
}

// ladder is the distinct peaks of a variable in rising order, scaled, with the names of their terms.
func (e *ruleExamples) ladder(variable int, a axis) (peaks []float64, names []string) {
	for _, peak := range slices.Compact(slices.Sorted(slices.Values(e.peaks[variable]))) {
		name := "anything"
		if terms := e.base.Variable(variable).Terms; len(terms) > 0 {
			name = terms[slices.Index(e.peaks[variable], peak)].Name
		}
		if name == "" || slices.Contains(names, name) {
			name = fmt.Sprintf("%s (%d)", name, len(names)+1)
		}
		peaks, names = append(peaks, float64(float32(a.scaled(peak)))), append(names, name)
	}
	return peaks, names
}

// examples is the rules of From as rows, or nil if it has none.
func (j *job) examples() (*ruleExamples, error) {
	if err := j.checkColumns(); err != nil || j.fromRules() == nil {
		return nil, err
	}
	return examplesOf(j.From)
}
