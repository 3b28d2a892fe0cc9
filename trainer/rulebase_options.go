package trainer

// RuleBaseOptions are the options for rule bases over named terms.
type RuleBaseOptions struct{}

// impliedKind is the kind to train when none is asked for, if the options imply one.
func (RuleBaseOptions) impliedKind() string { return "" }
