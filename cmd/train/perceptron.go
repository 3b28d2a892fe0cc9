package main

import "github.com/fuzzygrad/fuzzygrad/trainer"

type perceptronFlags struct{}

func (perceptronFlags) apply(*trainer.Options) error { return nil }
