package main

import (
	"cmp"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

type compositionFlags struct {
	Norms         *fuzzy.Norms `placeholder:"NAME" help:"min-max or max-product; for logic also product (its default) or lukasiewicz."`
	Encoding      string       `placeholder:"NAME" help:"How a relation stores its pairs: learn (the default), godel, min or product. For fam, min (the default) or product."`
	OrFirst       bool         `help:"Start a logic network with OR neurons."`
	NoComplements bool         `help:"Leave NOT out of a logic network's conditions."`
	Radial        bool         `help:"Give a logic network's hidden neurons a radial-basis activation."`
}

func (f compositionFlags) apply(o *trainer.Options) {
	o.Norms, o.Encoding, o.OrFirst, o.NoComplements, o.Radial = f.Norms, trainer.Encoding(f.Encoding), f.OrFirst, f.NoComplements, f.Radial
}

func init() {
	var hidden string
	examples["formula"] = example{
		leastInputs: 2,
		tables: func(f exampleFlags) (train, test *datasets.Table) {
			train, hidden = datasets.BooleanFormula(cmp.Or(f.Rows, 2000), cmp.Or(f.Inputs, 20), 1)
			return train, nil
		},
		configure: func(o *trainer.Options, _ *datasets.Spec) error {
			o.Kind = cmp.Or(o.Kind, "logic")
			return nil
		},
		remark: func(*trainer.Result) string { return "The hidden formula was y = " + hidden + "." },
	}
	examples["memory"] = example{
		leastInputs: 1,
		tables: func(f exampleFlags) (train, test *datasets.Table) {
			size := cmp.Or(f.Inputs, 8)
			return datasets.RelationPairs(cmp.Or(f.Rows, 40), size, size, 1), nil
		},
		configure: func(o *trainer.Options, spec *datasets.Spec) error {
			if o.Kind = cmp.Or(o.Kind, "relation"); spec.Targets == nil {
				spec.Targets = []string{"b*"}
			}
			return nil
		},
	}
}
