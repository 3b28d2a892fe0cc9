package fuzzy

// fuzzyliteTolerance is the least difference between two numbers that fuzzylite sees.
const fuzzyliteTolerance = 1e-6

// rulePlan is what every evaluation of a rule base shares: its names resolved to functions, and its
// conclusions sampled.
type rulePlan struct {
	base    *RuleBase
	blocks  []blockPlan
	outputs []outputPlan
	// extrapolated are the outputs that Extrapolate. A row is far if the total strength of one is
	// under farTotal: that of a rule which is farDeviations widths away on every input.
	extrapolated []int
	farTotal     float64
}

type outputPlan struct {
	*OutputVariable
	aggregate func(a, b float64) float64
	points    []float64 // nil unless the output is sampled
	// tabulated is set if the centroid comes from the overlaps, or from the clauses' sums.
	tabulated bool
	overlaps  []overlap
	// byLabel is set if the defuzzifier or a premise needs the strength of each term.
	byLabel bool
	// byTerm is set if a weighted average or sum weighs the terms by those strengths, not the rules.
	byTerm bool
}

type blockPlan struct {
	*RuleBlock
	and, or, imply func(a, b float64) float64
	// least and clips say that AND, and the implication, are the minimum.
	least, clips bool
	// chained is set if a premise reads an output.
	chained bool
	clauses []clausePlan
	// These hold indices in clauses. The conditions on inputs are quick, or costly and graded only for
	// rules that the quick ones let fire. The rules of a pooled conclusion are joined before the set is touched.
	quick, costly, pooled []int32
	// plain are the conditions that are a bare triangle or trapezoid, which are quicker still.
	plain []plainCondition
	// needs has, for each rule, the clauseBit of every condition without which it cannot fire.
	needs []uint64
	// overlapped are the outputs whose overlaps take the pooled strengths.
	overlapped []int
	tree       *ruleTree // or nil
}

type clausePlan struct {
	Variable, Term int                   // as in the Clause
	term           *Term                 // nil for AnyTerm
	hedge          func(float64) float64 // nil without hedges
	power          float64               // that the hedges raise the grade to, or 0 if they do more
	// onStrength, if set, is what a conclusion's hedges do to the rule's strength.
	onStrength func(float64) float64
	output     int // negative for an input
	pooled     bool
	// samples are a conclusion's grades from the point first on. The rest are 0.
	samples []float64
	first   int
	sums    *clippedSums // for a tabulated sum
}

type plainCondition struct {
	corners       Trapezoid
	clause, input int32
}

// clauseBit is shared by several clauses if there are many.
func clauseBit(clause int32) uint64 { return 1 << (clause & 63) }

func newRulePlan(base *RuleBase) *rulePlan {
	p := &rulePlan{base: base}
	for k := range base.Outputs {
		output := outputPlan{&base.Outputs[k], OrSum.Func(), nil, false, nil, base.Outputs[k].Defuzzifier == ByWidths, false}
		weighted := output.Defuzzifier == ByAverage || output.Defuzzifier == BySum
		if weighted && base.Fuzzylite && output.Fuzzylite7 {
			output.byLabel, output.byTerm = true, true
		}
		if output.Aggregation != "" {
			output.aggregate = p.operator(output.Aggregation)
		}
		if output.Defuzzifier.Samples() {
			output.points = base.Points(k)
		}
		p.outputs = append(p.outputs, output)
	}
	for i := range base.Blocks {
		p.blocks = append(p.blocks, p.planBlock(&base.Blocks[i]))
		p.blocks[i].tree = p.growTree(&p.blocks[i])
	}
	for k := range p.outputs {
		p.tabulate(k)
	}
	p.planExtrapolation()
	return p
}

// operator gives those that jump fuzzylite's tolerance, if the rule base has its arithmetic.
func (p *rulePlan) operator(o Operator) func(a, b float64) float64 {
	if p.base.Fuzzylite {
		return o.within(fuzzyliteTolerance)
	}
	return o.Func()
}

func (p *rulePlan) planBlock(block *RuleBlock) blockPlan {
	b := blockPlan{
		block, p.operator(block.And), p.operator(block.Or), p.operator(block.Implication),
		block.And == AndMin, block.Implication == AndMin, false, nil, nil, nil, nil, nil, nil, nil, nil,
	}
	isCondition, isConclusion := block.uses()
	b.clauses = make([]clausePlan, len(block.Clauses))
	for i, clause := range block.Clauses {
		c := &b.clauses[i]
		c.Variable, c.Term, c.output = clause.Variable, clause.Term, clause.Variable-len(p.base.Inputs)
		if clause.Term != AnyTerm {
			c.term = &p.base.Variable(clause.Variable).Terms[clause.Term]
		}
		if clause.Hedges != "" {
			c.hedge = clause.Hedges.Func()
		}
		if power, negated, _ := clause.Hedges.Power(); !negated {
			c.power = power
		}
		if isCondition[i] && c.output < 0 {
			if corners, ok := c.corners(); ok && !p.base.Inputs[c.Variable].Disabled {
				b.plain = append(b.plain, plainCondition{corners, int32(i), int32(c.Variable)})
			} else {
				b.quick = append(b.quick, int32(i))
			}
		}
		if isCondition[i] && c.output >= 0 {
			b.chained, p.outputs[c.output].byLabel = true, true
		}
		if !isConclusion[i] {
			continue
		}
		if p.base.Fuzzylite {
			c.onStrength = c.hedge
		} else if c.hedge != nil && p.outputs[c.output].points == nil {
			c.onStrength = clause.Hedges.inverse()
		}
		if p.outputs[c.output].points == nil {
			continue
		}
		p.sample(c)
		aggregation := p.outputs[c.output].Aggregation
		linear := block.Implication == AndProduct
		if c.pooled = aggregation == OrSum && linear || aggregation == OrMax && (linear || !block.WeighSets); c.pooled {
			b.pooled = append(b.pooled, int32(i))
		}
	}
	b.findNeeds()
	return b
}

// findNeeds also sets aside the costly conditions: curved ones that every rule with them needs.
func (b *blockPlan) findNeeds() {
	b.needs = make([]uint64, b.Len())
	optional := make([]bool, len(b.clauses))
	for r := range b.needs {
		codes := b.codes(r)
		parts, or := premiseHead(codes[0])
		i := 1
		for ; !or && i <= parts && codes[i] >= 0; i++ {
			if b.clauses[codes[i]].output < 0 {
				b.needs[r] |= clauseBit(codes[i])
			}
		}
		for _, code := range codes[i:] {
			if code >= 0 {
				optional[code] = true
			}
		}
	}
	conditions := b.quick
	if b.plain == nil {
		return
	}
	b.quick = nil
	for _, i := range conditions {
		if optional[i] {
			b.quick = append(b.quick, i)
		} else {
			b.costly = append(b.costly, i)
		}
	}
}

// corners returns false unless they are the whole of the condition.
func (c *clausePlan) corners() (Trapezoid, bool) {
	if c.term == nil || c.hedge != nil || c.term.Height != 0 || !finite(c.term.Parameters...) {
		return Trapezoid{}, false
	}
	switch p := c.term.Parameters; c.term.Shape {
	case ShapeTriangle:
		return Triangle(p[0], p[1], p[2]), true
	case ShapeTrapezoid:
		return Trapezoid{p[0], p[1], p[2], p[3]}, true
	}
	return Trapezoid{}, false
}

func (p *rulePlan) sample(c *clausePlan) {
	points := p.outputs[c.output].points
	c.samples = make([]float64, len(points))
	for i, point := range points {
		c.samples[i] = p.base.sampleGrade(c.term, points, point)
		if c.hedge != nil && c.onStrength == nil {
			c.samples[i] = c.hedge(c.samples[i])
		}
	}
	for len(c.samples) > 0 && c.samples[0] == 0 {
		c.samples, c.first = c.samples[1:], c.first+1
	}
	for len(c.samples) > 0 && c.samples[len(c.samples)-1] == 0 {
		c.samples = c.samples[:len(c.samples)-1]
	}
}

// uses says of each clause whether some rule has it as a condition, and as a conclusion.
func (b *RuleBlock) uses() (isCondition, isConclusion []bool) {
	isCondition, isConclusion = make([]bool, len(b.Clauses)), make([]bool, len(b.Clauses))
	for r := range b.Ends {
		open := 1 // the parts of the premise still to come
		for _, code := range b.codes(r) {
			switch {
			case code < 0:
				parts, _ := premiseHead(code)
				open += parts - 1
			case open > 0:
				isCondition[code], open = true, open-1
			default:
				isConclusion[code] = true
			}
		}
	}
	return isCondition, isConclusion
}
