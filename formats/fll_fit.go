package formats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// lift multiplies every weight of a weighted average. It cancels in the result, and keeps fuzzylite
// from dropping rules that fire under 1e-6, as products of Gaussians often all do.
const lift = 1e280

// dropLift undoes the lift in a file that was read, so that the weights are the model's again.
func dropLift(base *fuzzy.RuleBase) {
	if least, largest := weightRange(base); largest > 0 && least > lift*1e-30 && onlyAverages(base) {
		reweigh(base, func(weight float64) float64 { return weight / lift })
		base.Fuzzylite = false
	}
}

// fitFuzzylite rewrites a rule base with MATLAB's arithmetic to give the same results in fuzzylite's.
func (w *fllWriter) fitFuzzylite() error {
	found, joined, err := w.controllerLabels()
	switch {
	case err != nil:
		return err
	case joined != "":
		err = w.chainLabels(joined)
	case found:
		w.averageByWidths()
	}
	if err != nil {
		return err
	}
	if err := cmp.Or(w.spellHedges(), w.eachTerm(w.fitTerm)); err != nil {
		return err
	}
	w.sumSugenoRules()
	if w.Fuzzylite {
		return w.noteVersions()
	}
	if _, largest := weightRange(w.RuleBase); largest < 1e10 && w.hasTails() && onlyAverages(w.RuleBase) {
		reweigh(w.RuleBase, func(weight float64) float64 { return weight * lift })
		w.comment("The factor %s in the weights cancels in the average. It keeps rules that fire under 1e-6.", numerals(lift))
	} else if w.hasTails() && !found {
		w.notef("fuzzylite 6 and 7 drop a rule that fires under 1e-6, so they give no value far from every rule")
	}
	return w.fitSampling()
}

func (w *fllWriter) fitTerm(v *fuzzy.Variable, term *fuzzy.Term) error {
	const narrowestRange = 1e-3
	if _, straight := trapezoidOf(term); !w.Fuzzylite && (straight || term.Shape == fuzzy.ShapeTriangle) && v.Max-v.Min < narrowestRange {
		return fmt.Errorf("the range is under %g wide, and fuzzylite takes any value within 1e-6 of a corner as on it; use smaller units", narrowestRange)
	}
	if term.Shape == fuzzy.ShapeArc || term.Shape == fuzzy.ShapeSemiEllipse {
		w.notef("%s terms need version 8 of fuzzylite", shapes.of(term.Shape).fll)
	}
	closeSplines(term, func(first, second float64) float64 { return (first + second) / 2 })
	return unclipSigmoids(v, term)
}

// sumSugenoRules drops an aggregation that has no part in the results, for fuzzylite 7 and 8 would
// join a Sugeno output's rules by it. A system of fuzzylite keeps one that joins nothing.
func (w *fllWriter) sumSugenoRules() {
	read := outputsRead(w.RuleBase)
	for k := range w.Outputs {
		output := &w.Outputs[k]
		if output.Defuzzifier.Samples() || output.Aggregation == "" || read[k] {
			continue
		}
		if !w.Fuzzylite || sharesConclusion(w.RuleBase, k) && !joinsRules(w.RuleBase, k) {
			output.Aggregation = fuzzy.OrSum
		}
	}
}

// chainLabels writes a width-weighted average of bounded sums as two stages on one output. The
// first sums the rules of each label. The second clips each sum and concludes the label again, with
// its width, so much more strongly that the first has no part in the average.
func (w *fllWriter) chainLabels(joined string) error {
	const stage = 1e30
	reweigh(w.RuleBase, func(weight float64) float64 { return weight * stage })
	first := &w.Inputs[0]
	limit := fuzzy.Clause{Term: len(first.Terms)}
	first.Terms = append(first.Terms, fuzzy.Term{Name: "saturated", Shape: fuzzy.ShapeConstant, Parameters: []float64{stage}})
	labels := fuzzy.RuleBlock{Name: "labels", And: fuzzy.AndMin}
	for k := range w.Outputs {
		output := &w.Outputs[k]
		if output.Defuzzifier != fuzzy.ByWidths || output.Aggregation != fuzzy.OrBounded || first.Disabled {
			return fmt.Errorf("a Sugeno system has no place for %s", joined)
		}
		for t := range output.Terms {
			label := fuzzy.Clause{Variable: len(w.Inputs) + k, Term: t}
			labels.Add(fuzzy.IfThen{If: fuzzy.Premise{Clauses: []fuzzy.Clause{label, limit}}, Then: []fuzzy.Clause{label}, Weight: stage * relativeWidth(output, t)})
		}
	}
	w.Blocks = append(w.Blocks, labels)
	w.centresAsConstants()
	w.comment("The rules are summed for each label, in units of %s. The block \"labels\" clips each sum at 1 and weighs it", numerals(stage))
	w.comment("by the label's width, times %s so that only that block counts in the average.", numerals(stage))
	return nil
}

// spellHedges writes powers in fuzzylite's words. A hedged conclusion, which fuzzylite would read
// otherwise, becomes a term of its own.
func (w *fllWriter) spellHedges() error {
	hedgedTerms, number, chained := map[fuzzy.Clause]int{}, 0, slices.Contains(outputsRead(w.RuleBase), true)
	for b := range w.Blocks {
		block := w.Blocks[b].WithoutRules()
		for _, rule := range w.Blocks[b].All() {
			number++
			for i, c := range rule.Then {
				if c.Hedges == "" || w.Fuzzylite {
					continue
				}
				if output := w.outputOf(c); !output.Defuzzifier.Samples() || chained {
					return fmt.Errorf("rule %d: fuzzylite would give the hedge %q on %q another meaning", number, c.Hedges, output.Name)
				}
				if _, made := hedgedTerms[c]; !made {
					hedgedTerms[c] = w.addHedgedTerm(c)
				}
				rule.Then[i] = fuzzy.Clause{Variable: c.Variable, Term: hedgedTerms[c]}
			}
			if err := cmp.Or(spellPowers(rule.If), spellPowers(fuzzy.Premise{Clauses: rule.Then})); err != nil {
				return inRule(number, err)
			}
			block.Add(rule)
		}
		w.Blocks[b] = block
	}
	return nil
}

// addHedgedTerm gives an output the hedged term, sampled at the output's points, and returns its index.
func (w *fllWriter) addHedgedTerm(c fuzzy.Clause) int {
	output, hedge := w.outputOf(c), c.Hedges.Func()
	term, points := output.Terms[c.Term], w.Points(c.Variable-len(w.Inputs))
	hedged := sampledTerm(string(c.Hedges)+" "+term.Name, points, func(x float64) float64 { return hedge(term.Grade(x)) })
	output.Terms = append(output.Terms, hedged)
	return len(output.Terms) - 1
}

func spellPowers(premise fuzzy.Premise) error {
	for i, clause := range premise.Clauses {
		if !strings.Contains(string(clause.Hedges), "power") {
			continue
		}
		power, negated, ok := clause.Hedges.Power()
		fraction, exponent := math.Frexp(power)
		if !ok || fraction != 0.5 {
			return fmt.Errorf("fuzzylite has no hedge %q", clause.Hedges)
		}
		words := strings.Repeat("very ", max(exponent-1, 0)) + strings.Repeat("somewhat ", max(1-exponent, 0))
		if negated {
			words = "not " + words
		}
		premise.Clauses[i].Hedges = fuzzy.Hedges(strings.TrimSpace(words))
	}
	for _, group := range premise.Groups {
		if err := spellPowers(group); err != nil {
			return err
		}
	}
	return nil
}

// fitSampling widens each range by half a step, so that the middles of fuzzylite's cells are the
// rule base's own points.
func (w *fllWriter) fitSampling() error {
	integrates := false
	for k := range w.Outputs {
		v := &w.Outputs[k]
		if !v.Defuzzifier.Samples() {
			continue
		}
		if err := refuseMeanOfMaxima(v); err != nil {
			return err
		}
		if v.Defuzzifier == fuzzy.ByIntegral {
			v.Defuzzifier, v.Resolution = fuzzy.ByCentroid, max(v.Resolution-1, 1)
			integrates = true
		} else if v.Resolution > 1 {
			w.clearEdges(k)
			half := (v.Max - v.Min) / float64(v.Resolution-1) / 2
			v.Min, v.Max = v.Min-half, v.Max+half
			w.comment("A sampled output's range is half a step wider at each end, so that the points are those of the original.")
		}
	}
	w.Fuzzylite = true
	if integrates {
		return w.noteDifference(fmt.Sprintf("fuzzylite finds the %s in its own way", fuzzy.ByIntegral))
	}
	return w.noteVersions()
}
