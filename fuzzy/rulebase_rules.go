package fuzzy

import (
	"iter"
	"slices"
)

// IfThen is one rule of a [RuleBlock].
type IfThen struct {
	If   Premise
	Then []Clause
	// Weight is 1 for an ordinary rule. A rule with the weight 0 never fires.
	Weight float64
}

// Premise joins conditions, and bracketed groups of them, by AND or by OR. An empty one is fully true.
type Premise struct {
	Clauses []Clause
	Groups  []Premise
	Or      bool
}

// Conditions yields every clause of the premise and of its groups.
func (p Premise) Conditions() iter.Seq[Clause] {
	return func(yield func(Clause) bool) { p.visit(yield) }
}

func (p Premise) visit(yield func(Clause) bool) bool {
	return !slices.ContainsFunc(p.Clauses, func(c Clause) bool { return !yield(c) }) &&
		!slices.ContainsFunc(p.Groups, func(group Premise) bool { return !group.visit(yield) })
}

// Add appends a rule. It keeps none of the rule's slices, so they can be filled again.
func (b *RuleBlock) Add(rule IfThen) {
	b.addPremise(rule.If)
	b.addClauses(rule.Then)
	if b.Weights == nil && rule.Weight != 1 {
		b.Weights = slices.Repeat([]float64{1}, b.Len())
	}
	if b.Weights != nil {
		b.Weights = append(b.Weights, rule.Weight)
	}
	b.Ends = append(b.Ends, int32(len(b.Codes)))
}

func (b *RuleBlock) addPremise(premise Premise) {
	head := 2 * int32(len(premise.Clauses)+len(premise.Groups))
	if premise.Or && head > 2 {
		head++
	}
	b.Codes = append(b.Codes, ^head)
	b.addClauses(premise.Clauses)
	for _, group := range premise.Groups {
		b.addPremise(group)
	}
}

func (b *RuleBlock) addClauses(clauses []Clause) {
	if b.indices == nil {
		b.indices = map[Clause]int32{}
		for i, clause := range b.Clauses {
			b.indices[clause] = int32(i)
		}
	}
	for _, clause := range clauses {
		index, known := b.indices[clause]
		if !known || int(index) >= len(b.Clauses) || b.Clauses[index] != clause {
			index = int32(len(b.Clauses))
			b.indices[clause], b.Clauses = index, append(b.Clauses, clause)
		}
		b.Codes = append(b.Codes, index)
	}
}

// Rule returns a copy of one rule.
func (b *RuleBlock) Rule(index int) IfThen {
	codes := b.codes(index)
	room := make([]Clause, 0, len(codes))
	premise, codes := b.premise(codes, room)
	then := room[len(premise.Clauses):len(premise.Clauses)]
	for _, code := range codes {
		then = append(then, b.Clauses[code])
	}
	return IfThen{premise, then, b.Weight(index)}
}

// premise decodes the premise that opens codes, appending its own clauses to room.
func (b *RuleBlock) premise(codes []int32, room []Clause) (premise Premise, rest []int32) {
	parts, or := premiseHead(codes[0])
	premise, rest = Premise{Clauses: room, Or: or}, codes[1:]
	for range parts {
		if rest[0] >= 0 {
			premise.Clauses, rest = append(premise.Clauses, b.Clauses[rest[0]]), rest[1:]
			continue
		}
		var group Premise
		group, rest = b.premise(rest, nil)
		premise.Groups = append(premise.Groups, group)
	}
	premise.Clauses = slices.Clip(premise.Clauses)
	return premise, rest
}

// All yields a copy of each rule with its index.
func (b *RuleBlock) All() iter.Seq2[int, IfThen] {
	return func(yield func(int, IfThen) bool) {
		for r := range b.Len() {
			if !yield(r, b.Rule(r)) {
				return
			}
		}
	}
}

// WithoutRules returns a block with the same name and operators, to add other rules to.
func (b *RuleBlock) WithoutRules() RuleBlock {
	empty := *b
	empty.Clauses, empty.Codes, empty.Ends, empty.Weights, empty.indices = nil, nil, nil, nil, nil
	return empty
}

// Len is the number of rules in all blocks.
func (b *RuleBase) Len() int {
	rules := 0
	for i := range b.Blocks {
		rules += b.Blocks[i].Len()
	}
	return rules
}

// Clone returns a copy that shares nothing with the rule base.
func (b *RuleBase) Clone() *RuleBase {
	clone := &RuleBase{b.Name, slices.Clone(b.Inputs), slices.Clone(b.Outputs), slices.Clone(b.Blocks), b.Fuzzylite}
	for i := range len(b.Inputs) + len(b.Outputs) {
		v := clone.Variable(i)
		v.Terms = slices.Clone(v.Terms)
		for t := range v.Terms {
			v.Terms[t].Parameters = slices.Clone(v.Terms[t].Parameters)
		}
	}
	for i := range clone.Blocks {
		block := &clone.Blocks[i]
		block.Clauses, block.Codes, block.Ends = slices.Clone(block.Clauses), slices.Clone(block.Codes), slices.Clone(block.Ends)
		block.Weights, block.indices = slices.Clone(block.Weights), nil
	}
	return clone
}
