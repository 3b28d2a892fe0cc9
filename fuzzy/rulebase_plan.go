package fuzzy

// fuzzyliteTolerance is the least difference between two numbers that fuzzylite sees.
const fuzzyliteTolerance = 1e-6

// rulePlan is what every evaluation of a rule base shares: its names resolved to functions, and its
// conclusions sampled.
type rulePlan struct {
	base    *RuleBase
	blocks  []blockPlan
	outputs []outputPlan
}

type outputPlan struct {
	*OutputVariable
	aggregate func(a, b float64) float64
	points    []float64 // nil unless the output is sampled
}

type blockPlan struct {
	*RuleBlock
	and, or, imply func(a, b float64) float64
	clauses        []clausePlan
	// conditions are the clauses on inputs that premises use, and pooled the conclusions whose
	// rules can be joined before the set is touched. Both hold indices in clauses.
	conditions, pooled []int32
	// chained is set if a premise reads an output.
	chained bool
}

type clausePlan struct {
	Clause
	term   *Term                 // nil for AnyTerm
	hedge  func(float64) float64 // nil without hedges
	output int                   // negative for an input
	pooled bool
	// samples are a conclusion's grades from the point first on. The rest are 0.
	samples []float64
	first   int
}

func newRulePlan(base *RuleBase) *rulePlan {
	p := &rulePlan{base: base}
	for k := range base.Outputs {
		output := outputPlan{OutputVariable: &base.Outputs[k], aggregate: OrSum.Func()}
		if output.Aggregation != "" {
			output.aggregate = output.Aggregation.Func()
		}
		if output.Defuzzifier.Samples() {
			output.points = base.Points(k)
		}
		p.outputs = append(p.outputs, output)
	}
	for i := range base.Blocks {
		p.blocks = append(p.blocks, p.planBlock(&base.Blocks[i]))
	}
	return p
}

func (p *rulePlan) planBlock(block *RuleBlock) blockPlan {
	b := blockPlan{RuleBlock: block, and: block.And.Func(), or: block.Or.Func(), imply: block.Implication.Func()}
	isCondition, isConclusion := block.uses()
	b.clauses = make([]clausePlan, len(block.Clauses))
	for i, clause := range block.Clauses {
		c := &b.clauses[i]
		*c = clausePlan{Clause: clause, output: clause.Variable - len(p.base.Inputs)}
		if clause.Term != AnyTerm {
			c.term = &p.base.Variable(clause.Variable).Terms[clause.Term]
		}
		if clause.Hedges != "" {
			c.hedge = clause.Hedges.Func()
		}
		if isCondition[i] && c.output < 0 {
			b.conditions = append(b.conditions, int32(i))
		}
		b.chained = b.chained || isCondition[i] && c.output >= 0
		if !isConclusion[i] || p.outputs[c.output].points == nil {
			continue
		}
		p.sample(c)
		aggregation := p.outputs[c.output].Aggregation
		linear := block.Implication == AndProduct
		if c.pooled = aggregation == OrSum && linear || aggregation == OrMax && (linear || !block.WeighSets); c.pooled {
			b.pooled = append(b.pooled, int32(i))
		}
	}
	return b
}

func (p *rulePlan) sample(c *clausePlan) {
	points := p.outputs[c.output].points
	c.samples = make([]float64, len(points))
	for i, point := range points {
		c.samples[i] = c.term.Grade(point)
		if c.hedge != nil && !p.base.Fuzzylite {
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
