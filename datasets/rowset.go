package datasets

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// rowSet is some rows of a table, as a bit for each. Where a pass takes one, nil is every row.
type rowSet []uint64

func newRowSet(rows int) rowSet { return make(rowSet, (rows+63)/64) }

func (s rowSet) add(row int)      { s[row/64] |= 1 << (row % 64) }
func (s rowSet) remove(row int)   { s[row/64] &^= 1 << (row % 64) }
func (s rowSet) has(row int) bool { return s[row/64]>>(row%64)&1 != 0 }

// addAll adds rising rows that count from first.
func (s rowSet) addAll(first int, rows []int) {
	for len(rows) > 0 {
		if row := first + rows[0]; row%64 == 0 && len(rows) >= 64 && rows[63] == rows[0]+63 {
			s[row/64], rows = math.MaxUint64, rows[64:]
		} else {
			s.add(row)
			rows = rows[1:]
		}
	}
}

func (s rowSet) len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s rowSet) with(other rowSet) rowSet {
	both := slices.Clone(s)
	for i, word := range other {
		both[i] |= word
	}
	return both
}

func (s rowSet) without(other rowSet) rowSet {
	rest := slices.Clone(s)
	for i, word := range other {
		rest[i] &^= word
	}
	return rest
}

// within lists the members among n rows from first, counting from there. It reuses the list.
func (s rowSet) within(list []int, first, n int) []int {
	list = slices.Grow(list[:0], n)
	for r := range n {
		if s == nil || s.has(first+r) {
			list = append(list, r)
		}
	}
	return list
}

// pick returns n members, given by their ranks in rising order: rank 0 is the first member.
func (s rowSet) pick(n int, rank func(i int) int) rowSet {
	picked := make(rowSet, len(s))
	at, passed := 0, 0
	for i := range n {
		wanted := rank(i)
		for ; passed+bits.OnesCount64(s[at]) <= wanted; at++ {
			passed += bits.OnesCount64(s[at])
		}
		word := s[at]
		for range wanted - passed {
			word &= word - 1
		}
		picked[at] |= word & -word
	}
	return picked
}

// sample draws one member from each of n equal stretches, or takes them all if they are so few.
func (s rowSet) sample(n int, random *rand.Rand) rowSet {
	members := s.len()
	if members <= n {
		return s
	}
	start := func(i int) int { return int(int64(i) * int64(members) / int64(n)) }
	return s.pick(n, func(i int) int { return start(i) + random.IntN(start(i+1)-start(i)) })
}

// ranks returns a function that counts the members before a row.
func (s rowSet) ranks() func(row int) int {
	before := make([]int, len(s)+1)
	for i, word := range s {
		before[i+1] = before[i] + bits.OnesCount64(word)
	}
	return func(row int) int { return before[row/64] + bits.OnesCount64(s[row/64]&(1<<(row%64)-1)) }
}
