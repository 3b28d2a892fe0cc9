package fuzzy

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	// mostSamples bounds the memory of a rule base's sampled sets, in numbers, and mostResolution
	// that of the buffers which each core needs.
	mostSamples, mostResolution = 1 << 26, 1 << 20
	// DeepestPremise is the most levels of groups within groups that a premise may have.
	DeepestPremise = 100
)

// Evaluator checks the rule base and prepares to run it. Do not change the rule base while the
// evaluator is in use.
func (b *RuleBase) Evaluator() (*Evaluator, error) {
	if err := b.Check(); err != nil {
		return nil, err
	}
	return newEvaluator(newRulePlan(b)), nil
}

// RuleBaseError is a fault in one part of a rule base. Indices that do not apply are -1.
type RuleBaseError struct {
	Variable, Term int // Variable counts as in a Clause
	Block, Rule    int
	Err            error
}

func (e *RuleBaseError) Error() string { return e.Err.Error() }
func (e *RuleBaseError) Unwrap() error { return e.Err }

// Check reports the first fault that keeps the rule base from running, as a *RuleBaseError if it
// lies in one part.
func (b *RuleBase) Check() error {
	if len(b.Inputs) == 0 || len(b.Outputs) == 0 {
		return errors.New("a rule base needs at least one input and one output")
	}
	samples := 0.0
	for i := range len(b.Inputs) + len(b.Outputs) {
		term, err := b.checkVariable(i)
		if k := i - len(b.Inputs); err == nil && k >= 0 && b.Outputs[k].Defuzzifier.Samples() {
			if samples += float64(b.Outputs[k].Resolution) * float64(2+b.clausesOn(i)); samples > mostSamples || b.Outputs[k].Resolution > mostResolution {
				err = fmt.Errorf("the resolution %d needs too much memory", b.Outputs[k].Resolution)
			}
		}
		if err != nil {
			return &RuleBaseError{i, term, -1, -1, fmt.Errorf("variable %q: %w", b.Variable(i).Name, err)}
		}
	}
	earlier := 0
	for i := range b.Blocks {
		if rule, err := b.checkBlock(&b.Blocks[i]); err != nil {
			if rule >= 0 {
				err = fmt.Errorf("rule %d: %w", earlier+rule+1, err)
			}
			return &RuleBaseError{-1, -1, i, rule, err}
		}
		earlier += b.Blocks[i].Len()
	}
	return nil
}

func (b *RuleBase) clausesOn(variable int) (count int) {
	for i := range b.Blocks {
		for _, clause := range b.Blocks[i].Clauses {
			if clause.Variable == variable {
				count++
			}
		}
	}
	return count
}

func (b *RuleBase) checkVariable(index int) (term int, err error) {
	v := b.Variable(index)
	if !(v.Min <= v.Max) || math.IsInf(v.Min, 1) || math.IsInf(v.Max, -1) {
		return -1, fmt.Errorf("the range from %g to %g is empty", v.Min, v.Max)
	}
	var method Defuzzification
	if index >= len(b.Inputs) {
		output := &b.Outputs[index-len(b.Inputs)]
		if err := output.check(); err != nil {
			return -1, err
		}
		method = output.Defuzzifier
	}
	for t := range v.Terms {
		if err := v.Terms[t].check(method, len(b.Inputs)); err != nil {
			return t, fmt.Errorf("term %q: %w", v.Terms[t].Name, err)
		}
	}
	return -1, nil
}

func (v *OutputVariable) check() error {
	methods := []Defuzzification{ByCentroid, ByBisector, ByFirstOfMaxima, ByLastOfMaxima, ByMeanOfMaxima, ByIntegral, ByAverage, BySum, ByWidths}
	needsSets := v.Defuzzifier != ByAverage && v.Defuzzifier != BySum
	switch {
	case v.Defuzzifier == "":
		return errors.New("it has no defuzzifier")
	case !slices.Contains(methods, v.Defuzzifier):
		return fmt.Errorf("there is no defuzzifier %q", v.Defuzzifier)
	case v.Aggregation == "" && needsSets:
		return errors.New("it has no aggregation")
	case v.Aggregation != "" && v.Aggregation.sNorm(0) == nil:
		return fmt.Errorf("%q cannot serve as the aggregation", v.Aggregation)
	case needsSets && !finite(v.Max-v.Min):
		return fmt.Errorf("the %s needs a finite range", v.Defuzzifier)
	case v.Defuzzifier.Samples() && v.Resolution < 1:
		return fmt.Errorf("the resolution is %d; it must be positive", v.Resolution)
	case !finite(v.Default):
		return errors.New("the default is NaN or infinite")
	}
	return nil
}

// Parameters is how many parameters the shape takes: 0 if it is discrete or linear, which take any
// number, or is no shape.
func (s Shape) Parameters() int {
	switch s {
	case ShapeConstant:
		return 1
	case ShapeGaussian, ShapeSigmoid, ShapeS, ShapeZ, ShapeRamp, ShapeRectangle, ShapeBinary, ShapeConcave,
		ShapeCosine, ShapeSpike, ShapeArc, ShapeSemiEllipse:
		return 2
	case ShapeTriangle, ShapeBell:
		return 3
	case ShapeTrapezoid, ShapeTwoGaussians, ShapeSigmoidProduct, ShapeSigmoidDifference, ShapeSigmoidDistance, ShapePi:
		return 4
	}
	return 0
}

// check takes the defuzzifier of the term's variable, which is empty for an input.
func (t *Term) check(method Defuzzification, inputs int) error {
	p, want := t.Parameters, t.Shape.Parameters()
	switch t.Shape {
	case ShapeLinear:
		want = inputs + 1
	case ShapeDiscrete:
		want = max(2, len(p)+len(p)%2)
	}
	sugeno := method == ByAverage || method == BySum
	mayBeInfinite := slices.Contains([]Shape{ShapeTriangle, ShapeTrapezoid, ShapeRectangle, ShapeBinary}, t.Shape)
	switch {
	case want == 0:
		return fmt.Errorf("there is no shape %q", t.Shape)
	case len(p) != want:
		return fmt.Errorf("the shape %s takes %d parameters, not %d", t.Shape, want, len(p))
	case slices.ContainsFunc(p, math.IsNaN) || !mayBeInfinite && !finite(p...):
		return errors.New("a parameter is NaN or infinite")
	case !finite(t.Height) || math.Signbit(t.Height) || t.Height != 0 && !method.Samples():
		return fmt.Errorf("it cannot have the height %g", t.Height)
	case sugeno && t.Shape != ShapeConstant && t.Shape != ShapeLinear:
		return fmt.Errorf("a %s takes constant and linear terms, not the shape %s; Tsukamoto systems are not supported", method, t.Shape)
	case !sugeno && t.Shape == ShapeLinear:
		return errors.New("only an output with a weighted average or sum can have a linear term")
	case method == ByWidths && t.Shape != ShapeGaussian:
		return fmt.Errorf("a %s takes Gaussian terms, not the shape %s", method, t.Shape)
	case !sugeno && t.Shape == ShapeConstant && p[0] < 0:
		return errors.New("a grade is negative")
	}
	return t.Shape.checkGeometry(p)
}

func (s Shape) checkGeometry(p []float64) error {
	width := 1.0
	switch s {
	case ShapeTriangle, ShapeTrapezoid, ShapeRectangle:
		if !slices.IsSorted(p) {
			return fmt.Errorf("the corners %v are not in rising order", p)
		}
	case ShapeDiscrete:
		for i := 0; i < len(p); i += 2 {
			if i > 0 && p[i] < p[i-2] || p[i+1] < 0 {
				return errors.New("the points must be in rising order, and no grade negative")
			}
		}
	case ShapeGaussian, ShapeSpike, ShapeCosine:
		width = p[1]
	case ShapeTwoGaussians:
		width = min(math.Abs(p[1]), math.Abs(p[3]))
	case ShapeBell:
		width = p[0]
	case ShapeArc:
		width = p[1] - p[0]
	case ShapeSemiEllipse:
		if p[0] > p[1] {
			return fmt.Errorf("the ends %v are not in rising order", p)
		}
		width = p[1] - p[0]
	}
	if width == 0 {
		return errors.New("the width is 0")
	}
	return nil
}

func (b *RuleBase) checkBlock(block *RuleBlock) (rule int, err error) {
	switch {
	case block.And != "" && block.And.tNorm(0) == nil:
		return -1, fmt.Errorf("%q cannot serve as AND", block.And)
	case block.Or != "" && block.Or.sNorm(0) == nil:
		return -1, fmt.Errorf("%q cannot serve as OR", block.Or)
	case block.Implication != "" && block.Implication.tNorm(0) == nil:
		return -1, fmt.Errorf("%q cannot serve as the implication", block.Implication)
	case block.Weights != nil && len(block.Weights) != block.Len():
		return -1, fmt.Errorf("%d rules have %d weights", block.Len(), len(block.Weights))
	case !slices.IsSorted(block.Ends) || block.Len() > 0 && (block.Ends[0] < 0 || int(block.Ends[block.Len()-1]) != len(block.Codes)):
		return -1, errDamagedRule
	}
	if err := block.Activation.check(); err != nil {
		return -1, err
	}
	for _, clause := range block.Clauses {
		if err := b.checkClause(clause); err != nil {
			return -1, err
		}
	}
	for r := range block.Len() {
		if err := b.checkRule(block, r); err != nil {
			return r, err
		}
	}
	return -1, nil
}

var errDamagedRule = errors.New("the codes of the rules are damaged")

func (a *Activation) check() error {
	methods := []string{"", "first", "last", "highest", "lowest", "proportional", "<", "<=", "==", "!=", ">=", ">"}
	if !slices.Contains(methods, a.Method) || a.Rules < 0 || !finite(a.Threshold) {
		return fmt.Errorf("there is no activation %q of %d rules with the threshold %g", a.Method, a.Rules, a.Threshold)
	}
	return nil
}

func (b *RuleBase) checkClause(c Clause) error {
	switch {
	case c.Variable < 0 || c.Variable >= len(b.Inputs)+len(b.Outputs):
		return fmt.Errorf("a rule names variable %d, which does not exist", c.Variable)
	case c.Term < AnyTerm || c.Term >= len(b.Variable(c.Variable).Terms):
		return fmt.Errorf("a rule names term %d of %q, which does not exist", c.Term, b.Variable(c.Variable).Name)
	case c.Hedges != "" && c.Hedges.Func() == nil:
		return fmt.Errorf("%q are not all hedges", c.Hedges)
	}
	return nil
}

func (b *RuleBase) checkRule(block *RuleBlock, r int) error {
	if weight := block.Weight(r); !finite(weight) || weight < 0 {
		return fmt.Errorf("the weight is %g; it must be 0 or more", weight)
	}
	conclusions, err := b.checkPremise(block, block.codes(r), 0)
	if err != nil {
		return err
	}
	for _, code := range conclusions {
		if code < 0 || int(code) >= len(block.Clauses) {
			return errDamagedRule
		}
		c := block.Clauses[code]
		if c.Variable < len(b.Inputs) || c.Term == AnyTerm {
			return fmt.Errorf("the conclusion on %q is not a term of an output", b.Variable(c.Variable).Name)
		}
		switch output := &b.Outputs[c.Variable-len(b.Inputs)]; {
		case output.Defuzzifier.Samples() && block.Implication == "":
			return fmt.Errorf("concluding %q needs an implication, and there is none", output.Name)
		case c.Hedges != "" && !output.Defuzzifier.Samples() && !b.Fuzzylite && c.Hedges.inverse() == nil:
			return fmt.Errorf("%q takes a %s, so its terms cannot have the hedge %q", output.Name, output.Defuzzifier, c.Hedges)
		}
	}
	return nil
}

// checkPremise checks the premise that opens codes, and returns the codes after it.
func (b *RuleBase) checkPremise(block *RuleBlock, codes []int32, depth int) (rest []int32, err error) {
	if len(codes) == 0 || codes[0] >= 0 {
		return nil, errDamagedRule
	}
	parts, or := premiseHead(codes[0])
	switch {
	case depth > DeepestPremise:
		return nil, errors.New("the brackets are nested too deeply")
	case parts > 1 && or && block.Or == "":
		return nil, errors.New("it uses OR, and no operator is given for that")
	case parts > 1 && !or && block.And == "":
		return nil, errors.New("it uses AND, and no operator is given for that")
	}
	rest = codes[1:]
	for range parts {
		switch {
		case len(rest) == 0 || rest[0] < 0:
			if rest, err = b.checkPremise(block, rest, depth+1); err != nil {
				return nil, err
			}
		case int(rest[0]) >= len(block.Clauses):
			return nil, errDamagedRule
		case block.Activation.Method != "" && block.Clauses[rest[0]].Variable >= len(b.Inputs):
			return nil, fmt.Errorf("a condition on an output cannot go with the activation %q", block.Activation.Method)
		default:
			rest = rest[1:]
		}
	}
	return rest, nil
}
