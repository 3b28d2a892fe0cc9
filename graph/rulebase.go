package graph

import (
	"cmp"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

// System is a Mamdani or Sugeno system, or a five-layer controller, whose numbers may be trained.
// It has the structure and the arithmetic of fuzzy.RuleBase, and takes that package's names for
// shapes, operators, hedges and defuzzifiers. It works in float32, so scale variables that lie far
// from 0.
type System struct {
	Inputs  []Variable
	Outputs []OutputVariable
	Blocks  []RuleBlock
	// Fuzzylite silences rules with a strength under 1e-6, and applies a conclusion's hedges to the
	// rule's strength instead of the term.
	Fuzzylite bool
}

// Number is a parameter of a term, or a rule's weight. Without a node it is the constant Value.
// With one, and p for the node's value at Index, it is
//
//	Value + Scale·p,  or with Log,  Value·exp(Scale·p)
//
// So nodes of zeros start from the system as it stands, and bounds on a [Parameter] say how many
// Scales a number may move. Numbers that name the same p move together, which keeps an edge upright
// or a partition closed. An infinite Value is a shoulder, and is not trained.
type Number struct {
	Value float64
	Node  *G.Node // an input node of any shape
	Index int
	Scale float64
	Log   bool
}

// Term is a fuzzy set or, for a Sugeno output, a "constant" or a "linear" formula.
type Term struct {
	Shape      string
	Parameters []Number
	// Height multiplies the grade; 0 stands for 1.
	Height float64
}

// Variable is an input, or the part of an output that is like one.
type Variable struct {
	Terms []Term
	// Min and Max are the range, and Clamp moves values into it.
	Min, Max float64
	Clamp    bool
	// Disabled makes every condition on the variable false, and silences an output.
	Disabled bool
}

// OutputVariable is a variable that rules conclude.
type OutputVariable struct {
	Variable
	Aggregation string
	// Defuzzifier is "centroid", "weighted average", "weighted sum" or "width-weighted average".
	// The others have no gradient: train them through the centroid.
	Defuzzifier string
	// Points is where the centroid samples the terms.
	Points []float64
	// Integrated lets a sum of clipped triangles and trapezoids be integrated instead. That is what
	// ever closer points tend to, and costs a rule about as much as five of them. No foot may move
	// by more than its Scale.
	Integrated bool
	// Default is the value when no rule fires. HasDefault says that the system itself states it.
	Default    float64
	HasDefault bool
	// Fuzzylite7 makes a weighted average or sum, in a Fuzzylite system, join the rules of each term
	// by the Aggregation.
	Fuzzylite7 bool
}

// RuleBlock is rules with the operators that they use. An operator that no rule needs may be empty.
type RuleBlock struct {
	And, Or, Implication string
	// WeighSets makes a rule's weight multiply the set that it recalls instead of its firing.
	WeighSets bool
	Rules     []IfThen
	// Table, if set, holds more rules.
	Table *RuleTable
}

// IfThen is a rule. Its weight must be set: Number{Value: 1} for an ordinary rule.
type IfThen struct {
	If     Premise
	Then   []Clause
	Weight Number
}

// Premise joins conditions, and groups of them, by AND or by OR. An empty one is fully true.
type Premise struct {
	Clauses []Clause
	Groups  []Premise
	Or      bool
}

// Clause is "variable is hedges term". Variables count through the inputs and then the outputs.
// A condition with the term -1 is met by any value, and one on an output has the aggregated
// strength of the earlier rules that conclude its term. On a conclusion that is not sampled, a
// hedge raises the rule's strength to the inverse of its power.
type Clause struct {
	Variable, Term int
	Hedges         string
}

// RuleTable holds plain AND rules of weight 1, up to millions of them: a controller's rule matrix,
// whole or after deletion and combination. Under "min" they are counted as bits, hundreds at a
// time; under "product" each costs a row one addition.
//
// The strengths of its rules are added up for each term, so its outputs must be Sugeno ones, or have
// the aggregation "sum" or "bounded sum", with the implication "product" if they take the centroid.
type RuleTable struct {
	// Conditions is rules × inputs: a term of the input, or -1 to leave it out. Nil stands for every
	// combination of terms, the last input counting fastest.
	Conditions []int32
	// Conclusions is rules × outputs: a term of the output, or -1 for none.
	Conclusions []int32
}

// Infer returns a system's outputs for each row of x. No array of rows × rules is ever stored, and
// a cost applied straight to the result is fused with it. Gradients reach x and the nodes of the
// system's numbers. A rule's tied smallest grades each get the whole gradient; other ties share it.
//
// An output for which no rule fires passes no gradient, and takes its Default. So that going silent
// never lowers a cost, give the cost's targets too: unless the output HasDefault, it then takes the
// end of its range that is farther from the target. That range must be finite.
//
// Strengths that total under 1e-25 count as none. A Sugeno system of plain Gaussian rules and
// weighted averages is worked in logarithms instead, and fires as far out as in float64.
func Infer(x *G.Node, system System, targets *G.Node) (*G.Node, error) {
	s, err := newInference(x, system)
	if err == nil && targets != nil {
		err = cmp.Or(expect("the targets", targets, x.Shape()[0], len(system.Outputs)), system.checkRanges())
	}
	if err != nil {
		return nil, err
	}
	var outputs []circuit.Value
	for k, output := range system.Outputs {
		silent := s.Constant(output.Default)
		if targets != nil && !output.HasDefault {
			target := s.Read(s.rows(targets), k)
			silent = s.IfLess(target, s.Constant((output.Min+output.Max)/2), s.Constant(output.Max), s.Constant(output.Min))
		}
		result := s.defuzzify(k)
		outputs = append(outputs, s.Local(s.clamp(output.Variable, s.IfLess(result.activity, result.least, silent, result.value))))
	}
	return s.layer("infer", x.Shape()[0], outputs)
}

// Fired returns, for each row of x and each output, 1 if a rule fires and 0 if none does.
func Fired(x *G.Node, system System) (*G.Node, error) {
	s, err := newInference(x, system)
	if err != nil {
		return nil, err
	}
	var flags []circuit.Value
	for k := range system.Outputs {
		result := s.defuzzify(k)
		flags = append(flags, s.Local(s.atLeast(result.activity, result.least)))
	}
	return s.layer("fired", x.Shape()[0], flags)
}
