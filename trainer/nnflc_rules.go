package trainer

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// listRules makes a table of the rules of a full matrix that conclude something.
func listRules(grid kernels.Grid, conclusions []int32) *graph.RuleTable {
	table, terms := new(graph.RuleTable), make([]int32, len(grid))
	for labels := range slices.Chunk(conclusions, len(conclusions)/grid.Rules()) {
		if slices.Max(labels) != none {
			table.Conditions, table.Conclusions = append(table.Conditions, terms...), append(table.Conclusions, labels...)
		}
		nextCell(terms, grid)
	}
	return table
}

// fullMatrix undoes listRules and combination.
func (b bank) fullMatrix() []int32 {
	grid := gridOf(b)
	matrix := slices.Repeat([]int32{none}, grid.Rules()*len(b.Outputs))
	var fill func(cell int, conditions, conclusions []int32)
	fill = func(cell int, conditions, conclusions []int32) {
		if len(conditions) == 0 {
			copy(matrix[cell*len(conclusions):], conclusions)
			return
		}
		count := grid[len(grid)-len(conditions)]
		for term := range count {
			if conditions[0] == none || int(conditions[0]) == term {
				fill(cell*count+term, conditions[1:], conclusions)
			}
		}
	}
	for r := range b.learnt() {
		conditions, conclusions := b.row(r)
		fill(0, conditions, conclusions)
	}
	return matrix
}

// combine merges rules with the same conclusions that differ in one input and cover all its terms,
// until none are left to merge. It never drops an input that is marked as kept.
func (b bank) combine(kept []bool) *graph.RuleTable {
	b.table = &graph.RuleTable{Conditions: slices.Clone(b.table.Conditions), Conclusions: b.table.Conclusions}
	// A rule's key has a digit for each input that has a choice of terms, with 0 for none.
	grid, strides, stride := gridOf(b), make([]int, len(b.Inputs)), 1
	for d, count := range grid {
		if count > 1 {
			strides[d], stride = stride, stride*(count+1)
		}
	}
	keys, byKey, merged := make([]int, b.learnt()), make(map[int]int32, b.learnt()), make([]bool, b.learnt())
	for r := range keys {
		conditions, _ := b.row(r)
		for d, term := range conditions {
			keys[r] += strides[d] * int(term+1)
		}
		byKey[keys[r]] = int32(r)
	}
	merge := func(r, d int) bool {
		conditions, conclusions := b.row(r)
		if merged[r] || conditions[d] != 0 {
			return false
		}
		for term := 1; term < grid[d]; term++ {
			other, found := byKey[keys[r]+term*strides[d]]
			if _, theirs := b.row(int(other)); !found || !slices.Equal(conclusions, theirs) {
				return false
			}
		}
		for term := range grid[d] {
			key := keys[r] + term*strides[d]
			merged[byKey[key]] = term > 0
			delete(byKey, key)
		}
		conditions[d], keys[r] = none, keys[r]-strides[d]
		byKey[keys[r]] = int32(r)
		return true
	}
	for changed := true; changed; {
		changed = false
		for d := len(grid) - 1; d >= 0; d-- {
			for r := 0; r < len(keys) && !kept[d] && grid[d] > 1; r++ {
				changed = merge(r, d) || changed
			}
		}
	}
	table := new(graph.RuleTable)
	for r := range keys {
		if conditions, conclusions := b.row(r); !merged[r] {
			table.Conditions, table.Conclusions = append(table.Conditions, conditions...), append(table.Conclusions, conclusions...)
		}
	}
	return table
}
