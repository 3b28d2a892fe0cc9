package main

import (
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

type compositionFlags struct {
	Norms         *fuzzy.Norms `placeholder:"NAME" help:"min-max or max-product; for logic also product (its default) or lukasiewicz."`
	Encoding      string       `placeholder:"NAME" help:"How a relation stores its pairs: learn (the default), godel, min or product."`
	OrFirst       bool         `help:"Start a logic network with OR neurons."`
	NoComplements bool         `help:"Leave NOT out of a logic network's conditions."`
	Radial        bool         `help:"Give a logic network's hidden neurons a radial-basis activation."`
}

func (f compositionFlags) apply(o *trainer.Options) error {
	o.Norms, o.Encoding, o.OrFirst, o.NoComplements, o.Radial = f.Norms, trainer.Encoding(f.Encoding), f.OrFirst, f.NoComplements, f.Radial
	return nil
}
