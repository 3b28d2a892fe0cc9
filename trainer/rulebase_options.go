package trainer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func init() {
	recipes["tune"] = recipe{takes: "--from --freeze --epochs --batch", check: checkTune, prepare: prepareFrom, plan: planTune}
	recipes["nnflc"] = recipe{
		takes: "--from --terms --terms-of --and --overlap --least-link --no-merge --sequential --relearn --freeze --epochs --batch",
		check: checkController, prepare: prepareFrom, plan: planController,
	}
	recipes["fam"] = recipe{takes: "--from --terms --terms-of --encoding --prototypes --dcl --count-weights", check: checkFAM, prepare: prepareFrom, plan: planFAM}
}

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

// impliedKind is the kind to train when none is asked for, if the options imply one.
func (o RuleBaseOptions) impliedKind() string {
	switch {
	case o.From == nil:
		return ""
	case o.fromSugeno() != nil:
		return "sugeno"
	case o.fromController():
		return "nnflc"
	}
	return "tune"
}

// fromRules is the rule base of From, or nil.
func (o RuleBaseOptions) fromRules() (base *fuzzy.RuleBase) {
	if o.From != nil {
		base, _ = o.From.System().(*fuzzy.RuleBase)
	}
	return base
}

// fromSugeno is the trained Sugeno system of From, or nil.
func (o RuleBaseOptions) fromSugeno() (system *fuzzy.Sugeno) {
	if o.From != nil {
		system, _ = o.From.System().(*fuzzy.Sugeno)
	}
	return system
}

// fromController reports whether From is a trained five-layer controller.
func (o RuleBaseOptions) fromController() bool {
	base := o.fromRules()
	return base != nil && !slices.ContainsFunc(base.Outputs, func(v fuzzy.OutputVariable) bool { return v.Defuzzifier != fuzzy.ByWidths })
}

// checkFrom refuses a model that is not a rule base.
func checkFrom(o Options) error {
	switch {
	case o.From == nil || o.fromRules() != nil:
		return nil
	case o.fromSugeno() != nil:
		return fmt.Errorf("--model %s cannot start from a trained sugeno model: leave out --model to carry on from it, or export it as a .fis first", o.kind())
	}
	return fmt.Errorf("--from cannot carry on from a %s model: it takes a .fis or .fll system, or a trained sugeno, nnflc or fam model", o.From.Kind())
}

func checkTune(o Options) error {
	if o.From == nil {
		return errors.New("--model tune needs --from, the system to tune")
	}
	if err := checkFrom(o); err != nil {
		return err
	}
	if o.fromRules().Len() == 0 {
		return errors.New("the system of --from has no rules to tune: learn some on its terms with --model nnflc or --model fam")
	}
	return nil
}

func checkLabels(o Options) error {
	const most = 1000
	for name, terms := range o.TermsOf {
		if terms < 1 || terms > most {
			return fmt.Errorf("--terms-of %s=%d: a variable has from 1 to %d labels", name, terms, most)
		}
	}
	if o.Terms == 1 || o.Terms > most {
		return fmt.Errorf("--terms must be from 2 to %d", most)
	}
	return checkFrom(o)
}

func checkController(o Options) error {
	carriesOn := o.fromController()
	switch {
	case o.And != "" && o.And != fuzzy.AndMin && o.And != fuzzy.AndProduct:
		return fmt.Errorf("--and %s: a controller joins its conditions by min or product", o.And)
	case o.Relearn && !carriesOn:
		return errors.New("--relearn is for carrying on: give a trained nnflc model to --from")
	case carriesOn && (o.Terms > 0 || o.TermsOf != nil || o.And != "" || o.Overlap > 0 || o.Sequential):
		return errors.New("a trained controller keeps its labels and its AND: leave out --terms, --terms-of, --and, --overlap and --sequential")
	case carriesOn && !o.Relearn && (o.LeastLink > 0 || o.NoMerge != nil):
		return errors.New("a trained controller keeps its rules, so --least-link and --no-merge need --relearn")
	}
	return checkLabels(o)
}

func checkFAM(o Options) error {
	if encoding := cmp.Or(o.Encoding, CorrelationMinimum); encoding != CorrelationMinimum && encoding != CorrelationProduct {
		return fmt.Errorf("a FAM bank takes --encoding min or product, not %s", encoding)
	}
	return checkLabels(o)
}

// prepareFrom prepares a table for the columns of From, if there is one.
func prepareFrom(table *datasets.Table, spec datasets.Spec, o Options) (*datasets.Data, error) {
	if o.From == nil {
		return prepareTable(table, spec, o)
	}
	if table == nil {
		return nil, errors.New("give a data file to train on; only --model sugeno, logic and rulenet can learn from the rules of a system alone")
	}
	schema := fuzzy.Schema{Inputs: slices.Clone(o.From.Schema().Inputs), Outputs: slices.Clone(o.From.Schema().Outputs)}
	if base := o.fromRules(); base != nil {
		for _, columns := range [][]fuzzy.Column{schema.Inputs, schema.Outputs} {
			for i := range columns {
				if columns[i].Stated {
					columns[i].Scale, columns[i].Stated = 0, false
				}
			}
		}
		for k := range schema.Outputs {
			if base.Outputs[k].Defuzzifier == fuzzy.BySum { // a sum cannot be shifted
				schema.Outputs[k] = o.From.Schema().Outputs[k]
				schema.Outputs[k].Mean = 0
			}
		}
	}
	spec.Schema = &schema
	return datasets.Prepare(table, spec)
}

// checkColumns refuses data that was not prepared for From.
func (j *job) checkColumns() error {
	if j.From == nil {
		return nil
	}
	from, base := j.From.Schema(), j.fromRules()
	fits := slices.EqualFunc(axesOf(from), axesOf(j.data.Schema), func(a, b axis) bool {
		return a.name == b.name && (base != nil || a.mean == b.mean && a.scale == b.scale)
	})
	for k := 0; fits && base != nil && k < len(from.Outputs); k++ {
		fits = base.Outputs[k].Defuzzifier != fuzzy.BySum || j.data.Schema.Outputs[k].Mean == 0
	}
	if !fits {
		return errors.New("the data does not have the columns of the model to start from: make it with trainer.Prepare")
	}
	return nil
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
