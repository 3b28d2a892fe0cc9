package fuzzy

// ruleTree holds the premises of a large block of plain AND rules, with neighbours sharing their
// first conditions, so that a row passes over whole branches that do not fire.
type ruleTree struct {
	// branches are in the order of the rules, each before those that grow from it.
	branches []branch
	// faint is the share of the strongest firing that a rule must pass to count. It is 0 unless
	// every rule has a like say in every output, and all the outputs are averages.
	faint float64
	// If those averages simply add the firings up, conclusions has each rule's, end to end, and
	// distinct each of them once.
	conclusions, distinct []int32
	crowds                []*ruleCrowd // if not nil, these add them up instead
}

// branch is a condition, or with a negative clause the end of the rule ^clause. End is the index of
// the first branch that does not grow from it.
type branch struct{ clause, end int32 }

const (
	fewestRulesInATree = 2048
	// faintShare is as much of the strongest firing as all the rules that are passed over add up to.
	faintShare = 1e-9
)

// growTree returns nil for a block that is small, or has rules of another form.
func (p *rulePlan) growTree(b *blockPlan) *ruleTree {
	if b.Len() < fewestRulesInATree || b.chained || b.Activation.Method != "" || b.And != AndMin && b.And != AndProduct {
		return nil
	}
	t, alike := new(ruleTree), b.Weights == nil
	var open []int // the branches of the last rule
	prune := func(depth int) {
		for _, i := range open[depth:] {
			t.branches[i].end = int32(len(t.branches))
		}
		open = open[:depth]
	}
	for r := range b.Ends {
		codes := b.codes(r)
		parts, or := premiseHead(codes[0])
		for depth, code := range codes[1:][:parts] {
			if or || code < 0 || !b.clauses[code].isGrade() {
				return nil
			}
			if depth == len(open) || t.branches[open[depth]].clause != code {
				prune(depth)
				open, t.branches = append(open, len(t.branches)), append(t.branches, branch{code, 0})
			}
		}
		prune(parts)
		t.branches = append(t.branches, branch{^int32(r), int32(len(t.branches) + 1)})
		alike = alike && len(codes)-1-parts == len(p.outputs)
		for k, code := range codes[1+parts:] {
			alike = alike && b.clauses[code].output == k && b.clauses[code].hedge == nil &&
				(p.outputs[k].Defuzzifier == ByWidths || p.outputs[k].Defuzzifier == ByAverage)
		}
	}
	if prune(0); alike {
		t.faint = faintShare / float64(b.Len())
		t.listConclusions(p, b)
	}
	return t
}

func (t *ruleTree) listConclusions(p *rulePlan, b *blockPlan) {
	for _, output := range p.outputs {
		if p.base.Fuzzylite || output.Aggregation != OrSum && output.Aggregation != OrBounded {
			return
		}
	}
	for _, end := range b.Ends {
		t.conclusions = append(t.conclusions, b.Codes[int(end)-len(p.outputs):end]...)
	}
	for i := range b.clauses {
		if b.clauses[i].output >= 0 {
			t.distinct = append(t.distinct, int32(i))
		}
	}
	t.crowds = b.formCrowds(len(p.outputs))
}

// isGrade reports whether a condition is never over 1, so that more conditions only lower a firing.
func (c *clausePlan) isGrade() bool {
	return c.term == nil || c.term.Height <= 1 && c.term.Shape != ShapeDiscrete && c.term.Shape != ShapeConstant
}

func (b *blockPlan) joined(truth, grade float64) float64 {
	if b.least {
		return lesser(truth, grade)
	}
	return truth * grade
}

// runTree fires the rules of a block that has a tree.
func (e *Evaluator) runTree(b int) {
	block, floor := &e.plan.blocks[b], 0.0
	end, counts := int32(len(block.tree.branches)), block.tree.crowds != nil && e.observe == nil
	if block.tree.faint > 0 && !counts {
		floor = block.tree.faint * block.strongest(e.blocks[b].grades, 0, end, 1, 0)
	}
	if block.tree.conclusions == nil || e.observe != nil {
		e.climb(b, 0, end, 1, floor)
		return
	}
	pools := e.blocks[b].pools
	if counts {
		block.count(&e.blocks[b])
	} else {
		block.gather(pools, e.blocks[b].grades, len(e.outputs), 0, end, 1, floor)
	}
	for n, i := range block.tree.distinct {
		if pools[i] > 0 {
			e.fire(b, 0, pools[i], block.tree.distinct[n:n+1])
			pools[i] = 0
		}
	}
}

// gather is climb for rules whose firings add up: it adds each to the pools of its conclusions.
func (b *blockPlan) gather(pools, grades []float64, outputs int, from, to int32, truth, floor float64) {
	for i, branches := from, b.tree.branches; i < to; i = branches[i].end {
		next, joined := branches[i], truth
		if next.clause >= 0 {
			if joined = b.joined(truth, grades[next.clause]); joined <= floor {
				continue
			} else if next.end > i+2 {
				b.gather(pools, grades, outputs, i+1, next.end, joined, floor)
				continue
			}
			next = branches[i+1] // its one rule
		}
		for _, clause := range b.tree.conclusions[int(^next.clause)*outputs:][:outputs] {
			pools[clause] += joined
		}
	}
}

// strongest is the largest firing among some branches, if it is over the best so far.
func (b *blockPlan) strongest(grades []float64, from, to int32, truth, best float64) float64 {
	for i := from; i < to && truth > best; i = b.tree.branches[i].end {
		if next := b.tree.branches[i]; next.clause < 0 {
			return truth
		} else if joined := b.joined(truth, grades[next.clause]); joined > best {
			best = b.strongest(grades, i+1, next.end, joined, best)
		}
	}
	return best
}

// climb fires the rules of some branches that are over the floor.
func (e *Evaluator) climb(b int, from, to int32, truth, floor float64) {
	block, grades := &e.plan.blocks[b], e.blocks[b].grades
	for i, branches := from, block.tree.branches; i < to; i = branches[i].end {
		if next := branches[i]; next.clause < 0 {
			codes := block.codes(int(^next.clause))
			parts, _ := premiseHead(codes[0])
			e.fire(b, int(^next.clause), truth, codes[1+parts:])
		} else if joined := block.joined(truth, grades[next.clause]); joined > floor {
			e.climb(b, i+1, next.end, joined, floor)
		}
	}
}
