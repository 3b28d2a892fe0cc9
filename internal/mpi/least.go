package mpi

import "slices"

// Group is processes that can add values up, as a World can.
type Group interface {
	Rank() int
	Size() int
	Sum(values []float32) error
}

// Least returns the least of the processes' counts, which are not negative. All must call it together.
func Least(group Group, count int64) (int64, error) {
	const digits, bits = 3, 21 // each digit is exact in a float32
	all := make([]float32, digits*group.Size())
	for i := range digits {
		all[digits*group.Rank()+i] = float32(count >> (bits * i) & (1<<bits - 1))
	}
	if err := group.Sum(all); err != nil {
		return 0, err
	}
	for other := range slices.Chunk(all, digits) {
		count = min(count, int64(other[0])|int64(other[1])<<bits|int64(other[2])<<(2*bits))
	}
	return count, nil
}
