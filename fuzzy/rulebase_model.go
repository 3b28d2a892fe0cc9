package fuzzy

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Schema describes the variables as columns, for [New]. A missing input takes the middle of its range.
//
// A schema learnt from data serves as well, if the rule base has an input for each of its Features
// and an output for each value of its Width. Its scaling is not applied: the terms take raw values.
func (b *RuleBase) Schema() Schema {
	const widest = 1e29 // beyond it, a range only says "no limit"
	columns := make([]Column, len(b.Inputs)+len(b.Outputs))
	for i := range columns {
		v := b.Variable(i)
		columns[i] = Column{Name: v.Name, Scale: 1, Stated: true}
		if deviation := (v.Max - v.Min) / math.Sqrt(12); deviation > 0 && deviation < widest {
			middle := v.Min/2 + v.Max/2
			columns[i] = Column{Name: v.Name, Mean: middle, Scale: deviation, Min: v.Min, Max: v.Max, Fill: middle, Stated: true}
		}
	}
	return Schema{Inputs: slices.Clip(columns[:len(b.Inputs)]), Outputs: columns[len(b.Inputs):]}
}

func (b *RuleBase) check(schema Schema) error {
	if len(b.Inputs) != schema.Features() || len(b.Outputs) != schema.Width() {
		return fmt.Errorf("the rule base has %d inputs and %d outputs, but the columns need %d and %d",
			len(b.Inputs), len(b.Outputs), schema.Features(), schema.Width())
	}
	return b.Check()
}

// convertible is a system that can be written as a RuleBase, with an input for each unscaled feature.
type convertible interface{ ruleBase(Schema) *RuleBase }

// RuleBase returns a new rule base that takes the model's raw inputs to its predictions. There is
// one for a Sugeno model and for a rule base, if every column is a number and the only indicators are of
// missing values. It takes no missing values.
func (m *Model) RuleBase() (*RuleBase, error) {
	system, ok := m.system.(convertible)
	if !ok {
		return nil, fmt.Errorf("a model of the kind %q is not a Mamdani or Sugeno system", m.Kind())
	}
	schema := m.Schema()
	if schema.Classifies() {
		return nil, fmt.Errorf("the output %q is a class, and a Mamdani or Sugeno system gives only numbers", schema.Outputs[0].Name)
	}
	for _, input := range schema.Inputs {
		if input.IsText() {
			return nil, fmt.Errorf("the input %q is text, and a Mamdani or Sugeno system takes only numbers; train on columns of 0 and 1 instead", input.Name)
		}
	}
	base := system.ruleBase(schema)
	if err := base.takeRawInputs(schema); err != nil {
		return nil, err
	}
	return base, nil
}

func (b *RuleBase) ruleBase(schema Schema) *RuleBase {
	clone := b.Clone()
	for i, name := range slices.Concat(schema.FeatureNames(), schema.PredictionNames()) {
		clone.Variable(i).Name = name
	}
	return clone
}

// ruleBase folds the scaling, and the averaging of grades, into the terms.
func (s *Sugeno) ruleBase(schema Schema) *RuleBase {
	words, base := s.words(schema), new(RuleBase)
	for d, input := range words.inputs {
		v := input.variable()
		for i := range s.Sets[d] {
			set, name := words.set(d, i), words.label(d, i)
			if !s.Grid {
				name = fmt.Sprintf("%s %d", name, i+1)
			}
			name = strings.ReplaceAll(name, " ", "_") // Octave cannot read a blank in a name
			v.Terms = append(v.Terms, Term{Name: name, Shape: ShapeGaussian, Parameters: []float64{input.decode(set.Centre), set.Width * input.Scale}})
		}
		base.Inputs = append(base.Inputs, v)
	}
	for _, output := range words.outputs {
		base.Outputs = append(base.Outputs, OutputVariable{
			Variable: output.variable(), Aggregation: OrSum, Defuzzifier: ByAverage, Extrapolate: true,
		})
	}
	block := RuleBlock{And: AndProduct}
	for r := range s.Rules() {
		rule := IfThen{Weight: 1}
		for d, i := range words.setsOf(r) {
			rule.If.Clauses = append(rule.If.Clauses, Clause{Variable: d, Term: i})
		}
		for k, output := range words.outputs {
			equation := output.conclusion(s.conclusion(r, k), words.inputs)
			term := Term{Name: fmt.Sprint("rule", r+1), Shape: ShapeLinear, Parameters: append(equation.Slopes, equation.Constant)}
			if s.Order == 0 {
				term.Shape = ShapeConstant
			}
			base.Outputs[k].Terms = append(base.Outputs[k].Terms, term)
			rule.Then = append(rule.Then, Clause{Variable: len(base.Inputs) + k, Term: r})
		}
		block.Add(rule)
	}
	base.Blocks = []RuleBlock{block}
	return base
}

func (f feature) variable() Variable {
	if f.Min < f.Max {
		return Variable{Name: f.Name, Min: f.Min, Max: f.Max}
	}
	return Variable{Name: f.Name, Min: f.decode(-farDeviations), Max: f.decode(farDeviations)}
}

// setPoints is the number of even points at which the set that words name is sampled.
const setPoints = 1001

// Set samples the fuzzy set that words name: a term of the variable, after any hedges, as in
// "very good". The points span the range, and include the term's corners.
func (v *Variable) Set(words string) (SampledSet, error) {
	term, hedges, err := v.Find(words)
	if err != nil {
		return SampledSet{}, err
	}
	if !finite(v.Max - v.Min) {
		return SampledSet{}, errors.New("words need a finite range")
	}
	set, hedge := SampledSet{Points: make([]float64, setPoints)}, hedges.Func()
	for i := range set.Points {
		set.Points[i] = evenPoint(v.Min, v.Max, i, setPoints)
	}
	for _, corner := range v.Terms[term].Parameters { // in place of the nearest point, so that a narrow peak is not missed
		if place := (corner - v.Min) / (v.Max - v.Min); place >= 0 && place <= 1 {
			set.Points[int(math.Round(place*(setPoints-1)))] = corner
		}
	}
	for _, point := range set.Points {
		set.Grades = append(set.Grades, hedge(v.Terms[term].Grade(point)))
	}
	if !(slices.Max(set.Grades) > 0) {
		return SampledSet{}, fmt.Errorf("nothing in the range is %q", words)
	}
	return set, nil
}

func (r *ruleRunner) set(feature int, words string) (SampledSet, error) {
	return r.plan.base.Inputs[feature].Set(words)
}

func (r *ruleRunner) given(sets []SampledSet) inferrer {
	twin := *r
	twin.sets = sets
	return &twin
}

// EvenVariable is a variable with one of [EvenTriangles] for each name. Its outer terms are
// trapezoids that stay at 1 beyond the range.
func EvenVariable(name string, lo, hi float64, termNames ...string) Variable {
	v := Variable{Name: name, Min: lo, Max: hi}
	for i, set := range EvenTriangles(lo, hi, len(termNames)) {
		term := Term{Name: termNames[i], Shape: ShapeTriangle, Parameters: []float64{set.A, set.B, set.D}}
		if math.IsInf(set.D-set.A, 0) {
			term.Shape, term.Parameters = ShapeTrapezoid, []float64{set.A, set.B, set.C, set.D}
		}
		v.Terms = append(v.Terms, term)
	}
	return v
}

func (r *ruleRunner) holdsPrevious() bool {
	return slices.ContainsFunc(r.plan.base.Outputs, func(v OutputVariable) bool { return v.HoldPrevious })
}

func (r *ruleRunner) inOrder() inferrer {
	twin := *r
	if twin.ordered == nil {
		twin.ordered = newEvaluator(r.plan)
	}
	return &twin
}
