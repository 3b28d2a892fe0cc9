package trainer

import (
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// RuleBaseOptions are the options for rule bases over named terms: the kinds "tune", "nnflc" and "fam".
type RuleBaseOptions struct {
	// From is a model to start from, and gives the columns: make the data with [Prepare]. With no
	// Kind, a fuzzy system is tuned, and a trained Sugeno or nnflc model carries on. For "nnflc" and
	// "fam" a fuzzy system is an expert's: its terms are the labels, its rules are kept as written,
	// and a rule of weight 0 is forbidden. For "sugeno" and "logic" its rules are training rows.
	From *fuzzy.Model `flag:"--from"`
	// Freeze names what tuning leaves alone: variables, or "inputs", "outputs" or "weights".
	Freeze []string `flag:"--freeze"`
	// TermsOf is the number of labels of some inputs or outputs, by name, in place of Terms.
	TermsOf map[string]int `flag:"--terms-of"`

	// And joins a controller's conditions: AndMin by default, or AndProduct.
	And fuzzy.Operator `flag:"--and"`
	// Overlap divides the gap between a label and its nearest neighbour to give its width. By default 2.
	Overlap float64 `flag:"--overlap"`
	// LeastLink deletes the rules whose largest link is smaller, instead of those that hardly fire.
	LeastLink float64 `flag:"--least-link"`
	// NoMerge names the inputs that combination may not drop from a rule, or is "inputs" for all.
	NoMerge []string `flag:"--no-merge"`
	// Sequential learns centres and links one row at a time, instead of solving for where they settle.
	Sequential bool `flag:"--sequential"`
	// Relearn, when a controller carries on, learns anew the rules that the new rows reach.
	Relearn bool `flag:"--relearn"`

	// Prototypes is how many a FAM bank clusters: by default one for each cell, and at most half the rows.
	Prototypes int `flag:"--prototypes"`
	// DCL clusters by differential competitive learning, instead of adaptive vector quantisation.
	DCL bool `flag:"--dcl"`
	// CountWeights weighs each rule by its share of the prototypes, instead of by 1.
	CountWeights bool `flag:"--count-weights"`
}

// chooseVariables marks the variables that a flag names, singly or as "inputs" or "outputs".
func chooseVariables(flag string, names []string, base *fuzzy.RuleBase, otherWords ...string) ([]bool, error) {
	var all []string
	for i := range len(base.Inputs) + len(base.Outputs) {
		all = append(all, base.Variable(i).Name)
	}
	chosen, words := make([]bool, len(all)), append([]string{"inputs", "outputs"}, otherWords...)
	for _, name := range names {
		named := slices.Contains(all, name)
		if !named && !slices.Contains(words, name) {
			return nil, fmt.Errorf("%s: there is no variable %q; choose from %q, or %q", flag, name, all, words)
		}
		for i := range all {
			chosen[i] = chosen[i] || all[i] == name || !named && (name == "inputs" && i < len(base.Inputs) || name == "outputs" && i >= len(base.Inputs))
		}
	}
	return chosen, nil
}
