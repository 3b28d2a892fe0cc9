package trainer

import (
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// CompositionOptions are the options for relations and logic networks.
type CompositionOptions struct {
	// Norms is MinMax by default for a relation, and Product for a logic network.
	Norms *fuzzy.Norms `flag:"--norms"`
	// Encoding is how a relation stores its pairs: Learn by default.
	Encoding Encoding `flag:"--encoding"`

	// Hidden is the size of each hidden layer. For a logic network it replaces Rules, and the layers
	// alternate between AND and OR.
	Hidden []int `flag:"--hidden"`
	// OrFirst starts a logic network with OR neurons.
	OrFirst bool `flag:"--or-first"`
	// NoComplements leaves NOT out of a logic network's conditions.
	NoComplements bool `flag:"--no-complements"`
	// Radial gives a logic network's hidden neurons a trained radial-basis activation.
	Radial bool `flag:"--radial"`
}

// Encoding is a way to store pairs of fuzzy sets in a relation.
type Encoding string

// The encodings.
const (
	// CorrelationMinimum and CorrelationProduct take the largest, over the pairs, of min(a, b) or a·b.
	CorrelationMinimum Encoding = "min"
	CorrelationProduct Encoding = "product"
	// Godel is the greatest matrix that never recalls too much. If any matrix recalls every pair, it does.
	Godel Encoding = "godel"
	// Learn is Godel if that is exact, and otherwise goes on from it by gradient descent.
	Learn Encoding = "learn"
)
