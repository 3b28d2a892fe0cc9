package trainer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func init() {
	recipes["membership"] = recipe{
		takes: "--hidden --loss --plain --rate --error-limit --epochs --batch",
		check: checkPerceptron, prepare: prepareMembership, plan: planMembership,
	}
	recipes["rulenet"] = recipe{
		takes: "--from --hidden --points --no-hedges --data-share --least-firing --decompose --separately --norms --rate --epochs --batch",
		check: checkRuleNet, prepare: prepareRuleNet, plan: planRuleNet, rulesSuffice: true,
	}
}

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

func checkRuleNet(o Options) error {
	switch {
	case o.From == nil:
		return errors.New("--model rulenet learns from rules: name a .fll or .fis file with --from")
	case o.Points == 1 || o.Points > mostPoints:
		return fmt.Errorf("--points must be from 2 to %d", mostPoints)
	case o.DataShare >= 1 || o.LeastFiring > 1:
		return errors.New("--data-share must be under 1, and --least-firing at most 1")
	case o.Decompose != "" && o.Decompose != RelationMaps && o.Decompose != PerceptronMaps:
		return fmt.Errorf("--decompose %s is not a kind of map: choose from relation and perceptron", o.Decompose)
	case o.Separately && (o.Decompose == "" || o.Epochs > 0 || o.Batch > 0 || o.Rate > 0):
		return errors.New("--separately needs --decompose, and leaves out the training that --epochs, --batch and --rate are for")
	case o.Decompose == RelationMaps && len(o.Hidden) > 0:
		return errors.New("a relation has no --hidden layers: use --decompose perceptron")
	case o.Norms != nil && (o.Decompose != RelationMaps || *o.Norms != fuzzy.MinMax && *o.Norms != fuzzy.MaxProduct):
		return errors.New("here --norms is for --decompose relation, and is min-max or max-product")
	}
	return checkPerceptron(o)
}
