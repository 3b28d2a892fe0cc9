package trainer

import "github.com/fuzzygrad/fuzzygrad/fuzzy"

// RuleBaseOptions are the options for rule bases over named terms.
type RuleBaseOptions struct {
	// From is a model to start from: a fuzzy system that was read from a file, or a trained model.
	From *fuzzy.Model `flag:"--from"`
}

// impliedKind is the kind to train when none is asked for, if the options imply one.
func (RuleBaseOptions) impliedKind() string { return "" }
