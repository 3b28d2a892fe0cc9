package fuzzy

import "math"

// RuleBase is a general Mamdani or Sugeno system, as plain data in the user's units: one read from
// a .fis or .fll file, a five-layer controller, or a bank of fuzzy associative memories (FAM).
//
//	               And                    Implication            Aggregation  Defuzzifier
//	Mamdani        any                    AndMin or AndProduct   OrMax        ByCentroid, ...
//	Sugeno         any                    unused                 unused       ByAverage, BySum
//	controller     AndMin or AndProduct   unused                 OrBounded    ByWidths
//	FAM bank       AndMin                 AndMin or AndProduct   OrSum        ByCentroid (WeighSets)
//
// An [Evaluator] runs it.
type RuleBase struct {
	Name    string
	Inputs  []Variable
	Outputs []OutputVariable
	// Blocks run in order, and so do their rules. Most systems have one.
	Blocks []RuleBlock
	// Fuzzylite selects that program's arithmetic instead of MATLAB's: outputs are sampled at the
	// middles of Resolution cells, a rule with a strength under 1e-6 does not fire, the hedges of a
	// conclusion act on the rule's strength and not on the term, and the bisector and the maxima
	// are found as in its version 6.0, except in an output with Fuzzylite7.
	Fuzzylite bool
}

// Variable is an input, or the part of an output that is like one.
type Variable struct {
	Name string
	// Min and Max are the range. Terms may reach past it, and it may be infinite unless it is sampled.
	Min, Max float64
	// Terms are referred to by index: their names may repeat.
	Terms []Term
	// Clamp moves a value outside the range to the nearer end.
	Clamp bool
	// Disabled makes every condition on the variable false, and leaves an output without a value.
	Disabled bool
}

// OutputVariable is a variable that rules conclude.
type OutputVariable struct {
	Variable
	// Aggregation joins what the rules conclude.
	Aggregation Operator
	Defuzzifier Defuzzification
	// Resolution is the number of even points, both ends included, at which the range is sampled.
	Resolution int
	// Default, with HasDefault, is the value when no rule fires.
	Default    float64
	HasDefault bool
	// HoldPrevious repeats the last value when no rule fires, so the order of the rows matters.
	HoldPrevious bool
	// Extrapolate gives a weighted average a value on a row so far from every Gaussian rule that none
	// fires, in effect that of the nearest rule, and marks far rows as OutOfRange. It has no effect
	// under chained rules, an Activation or a hedged conclusion.
	Extrapolate bool
	// Fuzzylite7 selects, in fuzzylite's arithmetic, the defuzzifiers of its versions 7 and 8: the
	// maxima are MATLAB's, the bisector is the point nearest to half the area, and a weighted average
	// or sum first joins the rules of each term by the Aggregation.
	Fuzzylite7 bool
}

// Defuzzification names the way in which an output becomes a number.
type Defuzzification string

// The first six sample the aggregated set: see [Centroid] and its like.
const (
	ByCentroid      Defuzzification = "centroid"
	ByBisector      Defuzzification = "bisector"
	ByFirstOfMaxima Defuzzification = "first of maxima"
	ByLastOfMaxima  Defuzzification = "last of maxima"
	ByMeanOfMaxima  Defuzzification = "mean of maxima"
	// ByIntegral is the centroid by the trapezoid rule, in which the two end points count half.
	ByIntegral Defuzzification = "centroid integral"
	// ByAverage and BySum weigh each rule's constant or linear term by the rule's strength. As in
	// Octave, a hedge on such a conclusion raises the strength to the inverse of its power.
	ByAverage Defuzzification = "weighted average"
	BySum     Defuzzification = "weighted sum"
	// ByWidths is Σ centre·width·u / Σ width·u over Gaussian terms, where u aggregates the
	// strengths of the rules that conclude the term.
	ByWidths Defuzzification = "width-weighted average"
)

// Samples reports whether the method works on a sampled set.
func (d Defuzzification) Samples() bool { return d != ByAverage && d != BySum && d != ByWidths }

// RuleBlock is a list of rules with the operators that they use. An operator that no rule needs may
// be empty. Build the list with [RuleBlock.Add], and read it with [RuleBlock.All].
type RuleBlock struct {
	Name                 string
	And, Or, Implication Operator
	// WeighSets makes a rule's weight multiply the set that it recalls, as in a FAM bank. Otherwise
	// the weight multiplies the firing, before the implication.
	WeighSets  bool
	Activation Activation
	Disabled   bool

	// Clauses are the distinct conditions and conclusions of the rules.
	Clauses []Clause
	// Codes holds the rules end to end, and Ends where each ends. A rule is a premise, then the index
	// in Clauses of each conclusion. A premise of n parts is ^(2n) for AND or ^(2n+1) for OR, then
	// the parts: each is an index in Clauses, or a premise.
	Codes, Ends []int32
	// Weights has one for each rule, or is nil if all are 1.
	Weights []float64

	indices map[Clause]int32 // of Clauses, while rules are added
}

// Activation lets only some of a block's rules fire. The zero value lets all.
type Activation struct {
	// Method is "first" or "last" (so many Rules with at least the strength Threshold), "highest" or
	// "lowest" (so many Rules), "proportional" (strengths are scaled to sum to 1), or one of
	// < <= == != >= > (the rules whose strength compares so with Threshold).
	Method    string
	Rules     int
	Threshold float64
}

// Clause is "variable is hedges term", as a condition or a conclusion.
type Clause struct {
	// Variable counts through the inputs and then the outputs, so output k is len(Inputs)+k.
	// A condition on an output has the aggregated strength of the earlier rules that conclude its term.
	Variable int
	// Term is an index in the variable's terms, or AnyTerm.
	Term   int
	Hedges Hedges
}

// AnyTerm is the term of a condition that every value meets fully.
const AnyTerm = -1

// Variable returns the input or output that a clause calls by that index.
func (b *RuleBase) Variable(index int) *Variable {
	if index < len(b.Inputs) {
		return &b.Inputs[index]
	}
	return b.Outputs[index-len(b.Inputs)].itself()
}

// itself reaches an embedded variable without the field's name, which differs in generated code.
func (v *Variable) itself() *Variable { return v }

// Points returns the points at which an output is sampled.
func (b *RuleBase) Points(output int) []float64 {
	v := &b.Outputs[output]
	points := make([]float64, v.Resolution)
	for i := range points {
		if b.Fuzzylite {
			points[i] = v.Min + (float64(i)+0.5)*((v.Max-v.Min)/float64(len(points)))
		} else if points[i] = evenPoint(v.Min, v.Max, i, len(points)); i > 0 && i == len(points)-1 {
			points[i] = v.Max // exactly, for it is often an upright edge
		}
	}
	return points
}

// sampleGrade is a term's grade at x, which is one of the points. In fuzzylite, a point that misses
// an upright edge by a rounding error is on it.
func (b *RuleBase) sampleGrade(term *Term, points []float64, x float64) float64 {
	for j := 0; b.Fuzzylite && j < min(len(term.Parameters), 4); j++ {
		if corner := term.Parameters[j]; math.Abs(x-corner) < 1e-12*math.Abs(points[len(points)-1]-points[0]) {
			x = corner
		}
	}
	return term.Grade(x)
}

// Len is the number of rules.
func (b *RuleBlock) Len() int { return len(b.Ends) }

// Weight is the weight of a rule.
func (b *RuleBlock) Weight(rule int) float64 {
	if b.Weights == nil {
		return 1
	}
	return b.Weights[rule]
}

// codes returns the part of Codes that is one rule.
func (b *RuleBlock) codes(rule int) []int32 {
	if rule == 0 {
		return b.Codes[:b.Ends[0]]
	}
	return b.Codes[b.Ends[rule-1]:b.Ends[rule]]
}

// premiseHead decodes the code that opens a premise.
func premiseHead(code int32) (parts int, or bool) { return int(^code >> 1), ^code&1 == 1 }
