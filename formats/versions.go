package formats

import (
	"fmt"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// changedIn7 names what fuzzylite 7 and 8 compute otherwise than 6.0 does for an output, or is "".
func changedIn7(base *fuzzy.RuleBase, k int) string {
	output := &base.Outputs[k]
	switch {
	case output.Defuzzifier == fuzzy.ByCentroid:
		return ""
	case output.Defuzzifier.Samples():
		return string(output.Defuzzifier)
	case output.Aggregation == "" || output.Aggregation == fuzzy.OrSum || !sharesConclusion(base, k):
		return ""
	}
	return fmt.Sprintf("%s with the aggregation %s", output.Defuzzifier, sNorms.of(output.Aggregation).fll)
}

// sharesConclusion reports whether two rules conclude one term of an output.
func sharesConclusion(base *fuzzy.RuleBase, k int) bool {
	concluded := map[int]bool{}
	for b := range base.Blocks {
		for _, rule := range base.Blocks[b].All() {
			for _, c := range rule.Then {
				if c.Variable != len(base.Inputs)+k {
					continue
				}
				if concluded[c.Term] {
					return true
				}
				concluded[c.Term] = true
			}
		}
	}
	return false
}

// joinsRules reports whether a Sugeno output joins the rules of a term by more than their sum.
func joinsRules(base *fuzzy.RuleBase, k int) bool {
	output := &base.Outputs[k]
	return base.Fuzzylite && output.Fuzzylite7 && !output.Defuzzifier.Samples() && changedIn7(base, k) != ""
}

// noteVersions says how far the versions of fuzzylite that have not the original's arithmetic are from it.
func (w *fllWriter) noteVersions() error {
	for _, seven := range []bool{false, true} {
		inexact := ""
		for k, original := range w.original.Outputs {
			w.Outputs[k].Fuzzylite7 = seven
			same := w.original.Fuzzylite && original.Fuzzylite7 == seven
			if changed := changedIn7(w.RuleBase, k); changed != "" && !same {
				inexact = changed
			}
		}
		why := "fuzzylite 6.0 finds the %s in its own way"
		if seven {
			why = "fuzzylite 7 and 8 find the %s in their own way"
		}
		if inexact == "" {
			continue
		}
		if err := w.noteDifference(fmt.Sprintf(why, inexact)); err != nil {
			return err
		}
	}
	return nil
}
