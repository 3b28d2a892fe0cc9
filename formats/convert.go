package formats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// conversion rewrites a copy of a rule base in the terms of one format, and keeps what its user
// should be told.
type conversion struct {
	*fuzzy.RuleBase
	original *fuzzy.RuleBase
	notes    []string
}

func newConversion(base *fuzzy.RuleBase) (*conversion, error) {
	if err := base.Check(); err != nil {
		return nil, err
	}
	c := &conversion{RuleBase: base.Clone(), original: base}
	return c, c.eachRule(func(block *fuzzy.RuleBlock, rule fuzzy.IfThen) error {
		if block.WeighSets && block.Implication != fuzzy.AndProduct && rule.Weight != 1 && rule.Weight != 0 {
			return fmt.Errorf("its weight %g multiplies the clipped set, and in this format a weight multiplies the firing", rule.Weight)
		}
		return nil
	})
}

func (c *conversion) notef(format string, arguments ...any) {
	if note := fmt.Sprintf(format, arguments...); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

// eachRule visits every rule, and puts its number in front of an error.
func (c *conversion) eachRule(visit func(block *fuzzy.RuleBlock, rule fuzzy.IfThen) error) error {
	number := 0
	for b := range c.Blocks {
		for _, rule := range c.Blocks[b].All() {
			number++
			if err := visit(&c.Blocks[b], rule); err != nil {
				return inRule(number, err)
			}
		}
	}
	return nil
}

// eachTerm visits every term, and puts its name in front of an error.
func (c *conversion) eachTerm(visit func(v *fuzzy.Variable, term *fuzzy.Term) error) error {
	for i := range len(c.Inputs) + len(c.Outputs) {
		v := c.Variable(i)
		for t := range v.Terms {
			if err := visit(v, &v.Terms[t]); err != nil {
				return fmt.Errorf("term %q of %q: %w", v.Terms[t].Name, v.Name, err)
			}
		}
	}
	return nil
}

func (c *conversion) outputOf(clause fuzzy.Clause) *fuzzy.OutputVariable {
	return &c.Outputs[clause.Variable-len(c.Inputs)]
}

// hasTails reports whether a grade can be tiny over a wide stretch of some input.
func (c *conversion) hasTails() bool {
	bounded := []fuzzy.Shape{fuzzy.ShapeTriangle, fuzzy.ShapeTrapezoid, fuzzy.ShapeRamp, fuzzy.ShapeRectangle, fuzzy.ShapeBinary, fuzzy.ShapeDiscrete}
	return slices.ContainsFunc(c.Inputs, func(v fuzzy.Variable) bool {
		return slices.ContainsFunc(v.Terms, func(t fuzzy.Term) bool { return !slices.Contains(bounded, t.Shape) })
	})
}

// onlyAverages reports whether every output is a weighted average of the rules' plain strengths, so
// that one factor on all the weights changes nothing.
func onlyAverages(base *fuzzy.RuleBase) bool {
	for b := range base.Blocks {
		block := &base.Blocks[b]
		for _, rule := range block.All() {
			if readsOutput(base, rule) || slices.ContainsFunc(rule.Then, func(c fuzzy.Clause) bool { return c.Hedges != "" }) {
				return false
			}
		}
		if block.Activation.Method != "" {
			return false
		}
	}
	return !slices.ContainsFunc(base.Outputs, func(v fuzzy.OutputVariable) bool { return v.Defuzzifier != fuzzy.ByAverage })
}

// outputsRead says of each output whether some rule has a condition on it.
func outputsRead(base *fuzzy.RuleBase) []bool {
	read := make([]bool, len(base.Outputs))
	for b := range base.Blocks {
		for _, rule := range base.Blocks[b].All() {
			for condition := range rule.If.Conditions() {
				if k := condition.Variable - len(base.Inputs); k >= 0 {
					read[k] = true
				}
			}
		}
	}
	return read
}

func readsOutput(base *fuzzy.RuleBase, rule fuzzy.IfThen) bool {
	for condition := range rule.If.Conditions() {
		if condition.Variable >= len(base.Inputs) {
			return true
		}
	}
	return false
}

func weightRange(base *fuzzy.RuleBase) (leastPositive, largest float64) {
	leastPositive = math.Inf(1)
	for b := range base.Blocks {
		for r := range base.Blocks[b].Len() {
			if weight := base.Blocks[b].Weight(r); weight > 0 {
				leastPositive, largest = min(leastPositive, weight), max(largest, weight)
			}
		}
	}
	return leastPositive, largest
}

func reweigh(base *fuzzy.RuleBase, change func(weight float64) float64) {
	for b := range base.Blocks {
		block := &base.Blocks[b]
		weights := make([]float64, block.Len())
		for r := range weights {
			weights[r] = change(block.Weight(r))
		}
		if block.Weights = nil; slices.ContainsFunc(weights, func(w float64) bool { return w != 1 }) {
			block.Weights = weights
		}
	}
}

// unclipSigmoids turns a difference of sigmoids that stops at 0 into the size of the difference,
// which both formats have, if the two agree over the range.
func unclipSigmoids(v *fuzzy.Variable, term *fuzzy.Term) error {
	if term.Shape != fuzzy.ShapeSigmoidDifference {
		return nil
	}
	if x, found := negativeSigmoids(v, *term); found {
		return fmt.Errorf("it is 0 at %.4g, where the second sigmoid is above the first; "+
			"MATLAB and fuzzylite take the size of the difference", x)
	}
	term.Shape = fuzzy.ShapeSigmoidDistance
	return nil
}

// negativeSigmoids finds a place in the range where a term's second sigmoid is above its first.
func negativeSigmoids(v *fuzzy.Variable, term fuzzy.Term) (x float64, found bool) {
	const steps, tolerance = 1000, 1e-6
	clipped, size := term, term
	clipped.Shape, size.Shape = fuzzy.ShapeSigmoidDifference, fuzzy.ShapeSigmoidDistance
	for i := range steps + 1 {
		x := v.Min + (v.Max-v.Min)*float64(i)/steps
		if !(size.Grade(x)-clipped.Grade(x) <= tolerance) {
			return x, true
		}
	}
	return 0, false
}

// extrapolateGaussians lets the weighted averages of a system with Gaussian inputs answer far rows,
// unless the file says what to give when no rule fires.
func extrapolateGaussians(base *fuzzy.RuleBase) {
	gaussian := slices.ContainsFunc(base.Inputs, func(v fuzzy.Variable) bool {
		return slices.ContainsFunc(v.Terms, func(t fuzzy.Term) bool {
			return t.Shape == fuzzy.ShapeGaussian || t.Shape == fuzzy.ShapeTwoGaussians
		})
	})
	for k := range base.Outputs {
		v := &base.Outputs[k]
		v.Extrapolate = gaussian && v.Defuzzifier == fuzzy.ByAverage && !v.HasDefault && !v.HoldPrevious
	}
}

// averageByWidths turns the width-weighted outputs into Sugeno averages of the labels' centres,
// with the widths in the rules' weights. That is exact while the labels' strengths simply add up.
func (c *conversion) averageByWidths() {
	for b := range c.Blocks {
		block := c.Blocks[b].WithoutRules()
		for _, rule := range c.Blocks[b].All() {
			for i, conclusion := range rule.Then {
				weight := rule.Weight
				if output := c.outputOf(conclusion); output.Defuzzifier == fuzzy.ByWidths {
					weight *= relativeWidth(output, conclusion.Term)
				}
				block.Add(fuzzy.IfThen{If: rule.If, Then: rule.Then[i : i+1], Weight: weight})
			}
		}
		c.Blocks[b] = block
	}
	c.centresAsConstants()
}

// relativeWidth is the width of a label over that of the output's widest.
func relativeWidth(output *fuzzy.OutputVariable, label int) float64 {
	widest := 0.0
	for _, term := range output.Terms {
		widest = max(widest, math.Abs(term.Parameters[1]))
	}
	return math.Abs(output.Terms[label].Parameters[1]) / widest
}

func (c *conversion) centresAsConstants() {
	for k := range c.Outputs {
		if output := &c.Outputs[k]; output.Defuzzifier == fuzzy.ByWidths {
			output.Defuzzifier, output.Aggregation = fuzzy.ByAverage, fuzzy.OrSum
			for t, term := range output.Terms {
				output.Terms[t] = fuzzy.Term{Name: term.Name, Shape: fuzzy.ShapeConstant, Parameters: term.Parameters[:1]}
			}
		}
	}
}

// controllerLabels looks at the width-weighted outputs. It reports whether there are any, and names
// a label whose rules are joined by more than a plain sum.
func (c *conversion) controllerLabels() (found bool, joined string, err error) {
	found = slices.ContainsFunc(c.Outputs, func(v fuzzy.OutputVariable) bool { return v.Defuzzifier == fuzzy.ByWidths })
	if !found {
		return false, "", nil
	}
	concluded := map[fuzzy.Clause]bool{}
	err = c.eachRule(func(_ *fuzzy.RuleBlock, rule fuzzy.IfThen) error {
		for _, conclusion := range rule.Then {
			output := c.outputOf(conclusion)
			if output.Defuzzifier != fuzzy.ByWidths || conclusion.Hedges != "" || readsOutput(c.RuleBase, rule) {
				return fmt.Errorf("chains, hedged conclusions and other kinds of output cannot go with a %s", fuzzy.ByWidths)
			}
			if output.Aggregation != fuzzy.OrSum && (concluded[conclusion] || rule.Weight > 1) && joined == "" {
				joined = fmt.Sprintf("the %s of the rules that conclude %q is %q", output.Aggregation, output.Name, output.Terms[conclusion.Term].Name)
			}
			concluded[conclusion] = true
		}
		return nil
	})
	return true, joined, err
}

// noteDifference says why the rewritten rule base is not exact, and by how much on random rows, if
// that is more than rounding.
func (c *conversion) noteDifference(why string) error {
	const work = 2_000_000 // rules to fire
	ours, err := c.original.Evaluator()
	if err != nil {
		return err
	}
	theirs, err := c.Evaluator()
	if err != nil {
		return err
	}
	random, rows, worst := rand.New(rand.NewPCG(1, 2)), min(max(work/(c.Len()+1), 10), 1000), 0.0
	row, want, got := make([]float64, len(c.Inputs)), make([]float64, len(c.Outputs)), make([]float64, len(c.Outputs))
	columns := c.original.Schema().Inputs
	for range rows {
		for i, column := range columns {
			row[i] = column.Min + (column.Max-column.Min)*random.Float64()
		}
		ours.Evaluate(row, want)
		theirs.Evaluate(row, got)
		for k := range want {
			if difference := math.Abs(got[k] - want[k]); difference > max(worst, 1e-12*math.Abs(want[k])) {
				worst = difference
			}
		}
	}
	if worst > 0 {
		c.notef("%s; on %d random rows the results differ by up to %.2g", why, rows, worst)
	}
	return nil
}

// refuseMeanOfMaxima stops a conversion between MATLAB's arithmetic and that of fuzzylite 6.0.
func refuseMeanOfMaxima(output *fuzzy.OutputVariable) error {
	if output.Defuzzifier == fuzzy.ByMeanOfMaxima && !output.Fuzzylite7 {
		return fmt.Errorf("output %q: the mean of maxima takes all the highest points in MATLAB, "+
			"but only the first plateau in fuzzylite 6.0", output.Name)
	}
	return nil
}
