package trainer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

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

// prepareFrom prepares a table for the columns of From, if there is one.
func prepareFrom(table *datasets.Table, spec datasets.Spec, o Options) (*datasets.Data, error) {
	spec.BoundedInputs = spec.BoundedInputs || slices.Contains([]string{"logic", "nnflc", "fam"}, o.kind())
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
