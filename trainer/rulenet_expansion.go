package trainer

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// expansion finds the combinations that meet one premise.
type expansion struct {
	*rulePairs
	premise fuzzy.Premise
	// order has the stage's inputs, first those that the premise names. The rest have an entry for
	// each input: the phrases that it may take, and the one that it has or else -1.
	order   []int
	choices [][]int32
	chosen  []int32
	// tries is how many more partial combinations the search may look at.
	tries int
}

func (p *rulePairs) expand(rule numberedRule) *expansion {
	e := &expansion{rulePairs: p, premise: rule.If, chosen: slices.Repeat([]int32{-1}, len(p.phrases)), tries: mostPairValues / 8}
	for _, phrases := range p.phrases {
		e.choices = append(e.choices, nil)
		for i, phrase := range phrases {
			if phrase.Hedges == "" {
				e.choices[len(e.choices)-1] = append(e.choices[len(e.choices)-1], int32(i))
			}
		}
	}
	for c := range rule.If.Conditions() {
		i := slices.Index(p.stage.Inputs, c.Variable)
		if e.order = appendNew(e.order, i); c.Term != fuzzy.AnyTerm && c.Hedges != "" {
			p.phrases[i] = appendNew(p.phrases[i], c)
			e.choices[i] = appendNew(e.choices[i], int32(slices.Index(p.phrases[i], c)))
		}
	}
	for i := range p.phrases {
		e.order = appendNew(e.order, i)
	}
	return e
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// walk calls found whenever the inputs decided so far meet the premise, whatever the others are.
// It returns false if found does, or if the search takes too long.
func (e *expansion) walk(decided int, found func(decided int) bool) bool {
	if e.tries--; e.meets(false) {
		return found(decided)
	}
	if !e.meets(true) {
		return e.tries > 0
	}
	i := e.order[decided]
	defer func() { e.chosen[i] = -1 }()
	for _, e.chosen[i] = range e.choices[i] {
		if !e.walk(decided+1, found) {
			return false
		}
	}
	return true
}

// meets takes each condition on an undecided input as the assumption. A phrase meets a condition
// that names it; a label also meets the negation of another label.
func (e *expansion) meets(assumption bool) bool {
	return holds(e.premise, func(c fuzzy.Clause) bool {
		i := slices.Index(e.stage.Inputs, c.Variable)
		if c.Term == fuzzy.AnyTerm {
			return c.Hedges.Func()(1) == 1
		} else if e.chosen[i] < 0 {
			return assumption
		}
		phrase := e.phrases[i][e.chosen[i]]
		return phrase == c || c.Hedges != "" && phrase.Hedges == "" && phrase.Term != c.Term && c.Hedges.Func()(0) == 1
	})
}

func (e *expansion) completions(decided int) float64 {
	ways := 1.0
	for _, i := range e.order[decided:] {
		ways *= float64(len(e.choices[i]))
	}
	return ways
}

// complete visits each way of deciding the other inputs.
func (e *expansion) complete(decided int, visit func()) {
	if decided == len(e.order) {
		visit()
		return
	}
	i := e.order[decided]
	for _, e.chosen[i] = range e.choices[i] {
		e.complete(decided+1, visit)
	}
	e.chosen[i] = -1
}
