package main

import (
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

type ruleBaseFlags struct {
	From string `placeholder:"MODEL" help:"Start from a .fis or .fll system, or carry on from a trained model."`
}

func (f ruleBaseFlags) apply(o *trainer.Options) (err error) {
	if f.From != "" {
		o.From, err = fuzzy.Load(f.From)
	}
	return err
}

// needsData says whether the call is incomplete without a data file or an example.
func (f ruleBaseFlags) needsData() bool { return f.From == "" }
