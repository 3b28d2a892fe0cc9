package kernels

import "math"

// Step holds what differs between two replays of a Program. CUDA kernels read it as it lies in
// memory.
type Step struct {
	Seed   uint32
	Number uint32 // counts from 1
	// The batch starts at position Offset of shuffled pass number Pass. A batch that reaches the
	// end of a pass carries on into the next, so none is short and no row is left out.
	Pass, Offset uint32

	// See [Update].
	Rate, MinRate, MaxRate            float32
	FirstCorrection, SecondCorrection float32
}

// Shuffle maps the places in a step's batch to rows of a data set, with no stored permutation.
// It is a Feistel network on a rectangle just large enough for the rows.
type Shuffle struct {
	Rows, Height, Width uint32
}

// NewShuffle returns the shuffle of a data set with fewer than 2³¹ rows.
func NewShuffle(rows int) Shuffle {
	width := int(math.Ceil(math.Sqrt(float64(rows))))
	return Shuffle{Rows: uint32(rows), Height: uint32((rows + width - 1) / width), Width: uint32(width)}
}

// Fill sets rows[i] to the row at place first+i of the batch, which is at most one pass long.
func (s Shuffle) Fill(rows []uint32, first int, step *Step) {
	keys := [2]uint32{passKey(step.Seed, step.Pass), passKey(step.Seed, step.Pass+1)}
	for i := range rows {
		at, key := step.Offset+uint32(first+i), keys[0]
		if at >= s.Rows {
			at, key = at-s.Rows, keys[1]
		}
		for {
			high, low := at/s.Width, at%s.Width
			high = shift(high, low+key, s.Height)
			low = shift(low, high+key+golden, s.Width)
			high = shift(high, low-key, s.Height)
			if at = high*s.Width + low; at < s.Rows {
				break
			}
		}
		rows[i] = at
	}
}

// KeepsRule says whether DropRule keeps a rule for the row at a place in the step's batch.
func (s *Step) KeepsRule(place, rule int) bool {
	bits := scramble(scramble(passKey(^s.Seed, s.Number)+uint32(place)) + uint32(rule/32)*golden)
	return bits>>(rule%32)&1 == 1
}

const golden = 0x9e3779b9

func passKey(seed, pass uint32) uint32 { return scramble(scramble(seed) + pass*golden) }

// shift adds a hash of key to value, modulo size.
func shift(value, key, size uint32) uint32 {
	value += uint32(uint64(scramble(key)) * uint64(size) >> 32)
	return min(value, value-size)
}

// scramble is MurmurHash3's 32-bit finaliser.
func scramble(x uint32) uint32 {
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return x ^ x>>16
}
