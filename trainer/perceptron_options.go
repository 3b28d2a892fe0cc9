package trainer

import (
	"errors"
	"fmt"
	"slices"
)

// PerceptronOptions are the options for membership networks, and for networks trained on rules.
type PerceptronOptions struct {
	Loss Loss `flag:"--loss"`
	// Plain takes plain gradient steps at a constant rate, in place of Adam's at a falling one.
	Plain bool `flag:"--plain"`
	// Rate is the learning rate, or for Adam its peak.
	Rate float64 `flag:"--rate"`
	// ErrorLimit ends training once ½ Σ (y − t)², as a mean over the training rows, is within it.
	ErrorLimit float64 `flag:"--error-limit"`

	// Points is the number of even points at which each variable is sampled. By default it is 21,
	// or more for narrow terms, or else the points that all of a variable's discrete terms share.
	Points int `flag:"--points"`
	// NoHedges leaves out the copies of each rule with "very" and with "more or less".
	NoHedges bool `flag:"--no-hedges"`
	// DataShare is the part of the loss that the data carry, beside the rules: 0.5 by default.
	DataShare float64 `flag:"--data-share"`
	// LeastFiring is how far some rule must fire for an output to be known: by default 0.5, or
	// with data 0.
	LeastFiring float64 `flag:"--least-firing"`
	// Decompose gives each condition of each rule a map of its own, in place of one network. The
	// maps are trained each on its own, and then together unless Separately is set.
	Decompose  Maps `flag:"--decompose"`
	Separately bool `flag:"--separately"`
}

// Maps is a kind of trainable map from the sets of a condition to those of a conclusion.
type Maps string

// The kinds of map. Relations compose by Options.Norms.
const (
	RelationMaps   Maps = "relation"
	PerceptronMaps Maps = "perceptron"
)

// Loss is what a perceptron's training lowers.
type Loss string

// The losses. Each output is a sigmoid of its own, so the cross-entropy is that of each grade.
const (
	SquaredError Loss = "squared"
	CrossEntropy Loss = "cross-entropy"
)

func checkPerceptron(o Options) error {
	switch {
	case o.Loss != "" && o.Loss != SquaredError && o.Loss != CrossEntropy:
		return fmt.Errorf("--loss %s is not a loss: choose from squared and cross-entropy", o.Loss)
	case len(o.Hidden) > 0 && slices.Min(o.Hidden) < 1:
		return errors.New("--hidden needs at least 1 unit in each layer")
	}
	return nil
}
