package fuzzy

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// Under the minimum, a rule of curved terms seldom fires so faintly that a tree can pass over it. But
// its firing is one of a few grades, so rules need only be counted: from the lowest grade up, those
// that have its condition and no earlier one.

// ruleCrowd is up to crowdSize rules with the same conclusions.
type ruleCrowd struct {
	conclusions []int32
	rules       int
	// members has, for each of the block's quick conditions, a bit for each rule that has it.
	members [][]uint64
}

const crowdSize = 1 << 13

// formCrowds returns nil unless counting is quicker than the tree.
func (b *blockPlan) formCrowds(outputs int) (crowds []*ruleCrowd) {
	const mostConditions, fewestRules = 128, 64 // in a crowd, on average
	if !b.least || b.plain != nil || len(b.quick) > mostConditions {
		return nil
	}
	places := make([]int, len(b.clauses))
	for place, i := range b.quick {
		places[i] = place
	}
	open, key := map[string]*ruleCrowd{}, []byte(nil)
	for r := range b.Ends {
		codes := b.codes(r)
		conditions, conclusions := codes[1:len(codes)-outputs], codes[len(codes)-outputs:]
		key = key[:0]
		for _, i := range conclusions {
			key = binary.AppendVarint(key, int64(i))
		}
		crowd := open[string(key)]
		if crowd == nil || crowd.rules == crowdSize {
			if len(crowds) > b.Len()/fewestRules {
				return nil
			}
			crowd = &ruleCrowd{conclusions: conclusions, members: make([][]uint64, len(b.quick))}
			open[string(key)], crowds = crowd, append(crowds, crowd)
		}
		for place := 0; crowd.rules%64 == 0 && place < len(b.quick); place++ {
			crowd.members[place] = append(crowd.members[place], 0)
		}
		for _, i := range conditions {
			crowd.members[places[i]][crowd.rules/64] |= 1 << (crowd.rules % 64)
		}
		crowd.rules++
	}
	return crowds
}

// count adds the firing of each rule to the pools of its conclusions.
func (b *blockPlan) count(state *blockState) {
	order := state.order
	for place := range order {
		order[place] = place
	}
	slices.SortFunc(order, func(p, q int) int { return cmp.Compare(state.grades[b.quick[p]], state.grades[b.quick[q]]) })
	for _, crowd := range b.tree.crowds {
		var counted [crowdSize / 64]uint64
		left, sum := crowd.rules, 0.0
		for i := 0; i < len(order) && left > 0; i++ {
			found := countNew(counted[:], crowd.members[order[i]])
			left, sum = left-found, sum+float64(found)*state.grades[b.quick[order[i]]]
		}
		for _, clause := range crowd.conclusions {
			state.pools[clause] += sum + float64(left) // those left have no conditions
		}
	}
}

func countNew(counted, members []uint64) (found int) {
	counted = counted[:len(members)]
	for i, word := range members {
		found += bits.OnesCount64(word &^ counted[i])
		counted[i] |= word
	}
	return found
}
