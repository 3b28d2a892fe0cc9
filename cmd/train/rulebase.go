package main

import "github.com/fuzzygrad/fuzzygrad/trainer"

type ruleBaseFlags struct{}

func (ruleBaseFlags) apply(*trainer.Options) error { return nil }

// needsData says whether the call is incomplete without a data file or an example.
func (ruleBaseFlags) needsData() bool { return true }
