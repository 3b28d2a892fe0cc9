package kernels

import "slices"

// Tally sums, for each label, the smallest grades of the rules that conclude it. Backwards, each
// rule gives its label's gradient to every grade that equals its smallest. A circuit that runs a
// tally backwards has run it forwards, on the same grades: the gate reads a sum, so that it comes later.
//
// No rule is visited. A row's terms are taken from the smallest grade up: each decides the rules
// that use it and are still left, and these are counted as bits. Grades under
// [Tally.Floor] × min(1, the total of the sums) may count as 0, with no gradient.
type Tally struct {
	Terms, Labels, Inputs int
	// Conditions is rules × Inputs: one of the Terms, or -1. A rule has at least one condition.
	Conditions []int32
	// Conclusions has a label for each rule, or -1 to leave the rule out.
	Conclusions []int32
}

// Floor is so small that, if every rule lost as much, a float32 sum of 1 would not change.
func (t *Tally) Floor() float32 { return 0x1p-24 / float32(len(t.Conclusions)) }

// UsualTotal is the total that a first attempt at a row assumes. A row that falls short is done again.
const UsualTotal = 0.125

// TallyPlan holds the rules of a tally as bits, in blocks. A block has some lanes of Words 32-bit
// words each, and the rules of a lane have one label.
type TallyPlan struct {
	Words  int
	Blocks []TallyBlock
	// Masks is blocks × terms × Words × lanes, and marks the rules that use the term.
	Masks []uint32
}

// TallyBlock describes one block.
type TallyBlock struct {
	// Shared is the terms that all its rules use. None fires above the smallest of their grades.
	Shared []int32
	// Labels has one for each lane that is in use, in rising order.
	Labels []int32
}

// Plan lays the rules out, with the first of the rising counts of words that is enough.
func (t *Tally) Plan(lanes int, words ...int) *TallyPlan {
	// With at most half as many labels as lanes, a block can always be half full. Labels that have
	// few rules each may do better with a lane apiece.
	p := t.divide(lanes, lanes/2, words)
	if t.Labels > lanes/2 {
		if other := t.divide(lanes, lanes, words); len(other.blocks)*other.words <= len(p.blocks)*p.words {
			p = other
		}
	}
	size := t.Terms * p.words * lanes
	plan := &TallyPlan{Words: p.words, Masks: make([]uint32, len(p.blocks)*size)}
	for i, rules := range p.blocks {
		plan.Blocks = append(plan.Blocks, p.pack(plan.Masks[i*size:], rules))
	}
	return plan
}

// divide cuts the rules into blocks, each of which has at most some labels.
func (t *Tally) divide(lanes, labels int, words []int) *planner {
	p := &planner{Tally: t, lanes: lanes, words: words[len(words)-1], counts: make([]int, t.Labels)}
	groups := make([][]int32, (t.Labels+labels-1)/labels)
	for rule, label := range t.Conclusions {
		if label >= 0 {
			group := int(label) * len(groups) / t.Labels
			groups[group] = append(groups[group], int32(rule))
		}
	}
	for _, rules := range groups {
		slices.SortFunc(rules, func(a, b int32) int { return slices.Compare(t.conditions(a), t.conditions(b)) })
		p.cut(rules, 0)
	}
	for _, p.words = range words {
		if !slices.ContainsFunc(p.blocks, func(rules []int32) bool { return !p.fits(rules) }) {
			break
		}
	}
	return p
}

func (t *Tally) conditions(rule int32) []int32 { return t.Conditions[int(rule)*t.Inputs:][:t.Inputs] }

type planner struct {
	*Tally
	lanes, words int
	blocks       [][]int32
	counts       []int // of each label, from the last call of fits
}

const wordBits = 32

func (p *planner) lanesFor(rules int) int {
	return (rules + p.words*wordBits - 1) / (p.words * wordBits)
}

func (p *planner) fits(rules []int32) bool {
	if p.lanesFor(len(rules)) > p.lanes {
		return false
	}
	clear(p.counts)
	for _, rule := range rules {
		p.counts[p.Conclusions[rule]]++
	}
	lanes := 0
	for _, count := range p.counts {
		lanes += p.lanesFor(count)
	}
	return lanes <= p.lanes
}

// cut makes blocks of sorted rules that agree on the inputs before the given one. It cuts only
// where that input changes, if it can, so that blocks share terms.
func (p *planner) cut(rules []int32, input int) {
	runEnd := func(from int) int {
		end := from + 1
		for input < p.Inputs && end < len(rules) && p.conditions(rules[end])[input] == p.conditions(rules[from])[input] {
			end++
		}
		return end
	}
	for len(rules) > 0 {
		end := runEnd(0)
		if p.fits(rules[:end]) {
			for end < len(rules) && p.fits(rules[:runEnd(end)]) {
				end = runEnd(end)
			}
			p.blocks = append(p.blocks, rules[:end])
		} else {
			p.cut(rules[:end], input+1)
		}
		rules = rules[end:]
	}
}

func (p *planner) pack(masks []uint32, rules []int32) (block TallyBlock) {
	p.fits(rules)
	next, laneBits := make([]int, p.Labels), p.words*wordBits
	for label, count := range p.counts {
		next[label] = len(block.Labels) * laneBits
		block.Labels = append(block.Labels, slices.Repeat([]int32{int32(label)}, p.lanesFor(count))...)
	}
	users := make([]int, p.Terms)
	for _, rule := range rules {
		at := &next[p.Conclusions[rule]]
		lane, word, bit := *at/laneBits, *at%laneBits/wordBits, *at%wordBits
		*at++
		for _, term := range p.conditions(rule) {
			if term >= 0 {
				masks[(int(term)*p.words+word)*p.lanes+lane] |= 1 << bit
				if users[term]++; users[term] == len(rules) {
					block.Shared = append(block.Shared, term)
				}
			}
		}
	}
	return block
}
