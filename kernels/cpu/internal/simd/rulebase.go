package simd

import (
	"math"
	"math/bits"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

const (
	// EndOfGates follows the last bank of some code.
	EndOfGates = -1
	// LastStep is the grade that follows a row's steps.
	LastStep = math.MaxInt32
)

// TallyWords lists the numbers of words that a lane of a tally may have.
var TallyWords = []int{1, 2, 3, 4, 5, 6, 7, 8}

// RuleSet holds the loops of rule bases.
type RuleSet struct {
	// Gates runs code some times, moving on by stride in the table and the sums. Code is a list of
	// banks: a kind up to kernels.GateLog2, the number of gates, then each gate's To, the length of
	// its From, and that. A slot is given as the offset of its first value.
	Gates func(slots []float32, code []int32, table, sums []float32, turns, stride int)

	// Rank numbers the grades in each column of some slots, in the order of their bits, from 0 up.
	Rank func(ranks []int32, grades []float32, terms int)
	// Tally sets lanes to one block's sums for a row. A step is the bits of a grade and the offset
	// of its term's mask. It counts the steps from first on, as far as they are no higher than limit.
	Tally func(lanes []float32, steps []int32, masks []uint32, words, first int, limit int32)
	// TallyBack adds to the gradient of each step that Tally counts, given those by the lanes.
	TallyBack func(bySteps, lanes []float32, steps []int32, masks []uint32, words, first int, limit int32)

	// Meet sets dst[i][j] to the minimum or the product of caps[i] and src[rows[i]][j], or to 0 if
	// that is under floor. It raises peaks[j] to the largest.
	Meet func(dst, src Tile, rows []uint32, caps, peaks []float32, cols int, floor float32, product bool)
}

var portableRules = RuleSet{Gates: gates, Rank: rank, Tally: tally, TallyBack: tallyBack, Meet: meet}

func gates(slots []float32, code []int32, table, sums []float32, turns, stride int) {
	for turn := range turns {
		for rest := code; rest[0] != EndOfGates; {
			kind, count := kernels.GateKind(rest[0]), rest[1]
			rest = rest[2:]
			for range count {
				to, from := int(rest[0]), rest[2:][:rest[1]]
				rest = rest[2+len(from):]
				result := gate(kind, slots, from, table, turn*stride)
				if kind != kernels.GateTotal {
					copy(slots[to:], result[:])
					continue
				}
				var total float32
				for _, v := range result {
					total += v
				}
				sums[to+turn*stride] += total
			}
		}
	}
}

func gate(kind kernels.GateKind, slots []float32, from []int32, table []float32, shift int) (y [SlotRows]float32) {
	slot := func(i int) *[SlotRows]float32 { return (*[SlotRows]float32)(slots[from[i]:]) }
	factor := func(i int) float32 { return math.Float32frombits(uint32(from[i])) }
	switch a := slot(0); kind {
	case kernels.GateScale:
		for i := 0; i < len(from); i += 2 {
			sum(y[:], y[:], slot(i)[:], factor(i+1))
		}
	case kernels.GateWeigh:
		for i := 0; i < len(from); i += 2 {
			sum(y[:], y[:], slot(i)[:], table[int(from[i+1])+shift])
		}
	case kernels.GateMultiply, kernels.GateTotal:
		for i := 0; i < len(from); i += 2 {
			b := slot(i + 1)
			for n, v := range slot(i) {
				y[n] += v * b[n]
			}
		}
	case kernels.GateRoute:
		for i := 1; i < len(from); i += 2 {
			c := slot(i + 1)
			for n, v := range slot(i) {
				if v == a[n] {
					y[n] += c[n]
				}
			}
		}
	case kernels.GateMin, kernels.GateMax:
		y = *a
		for i := 1; i < len(from); i++ {
			for n, v := range slot(i) {
				if kind == kernels.GateMin {
					y[n] = min(y[n], v)
				} else {
					y[n] = max(y[n], v)
				}
			}
		}
	case kernels.GateSelect:
		y = *slot(3)
		for n, b := range slot(1) {
			if a[n] < b {
				y[n] = slot(2)[n]
			}
		}
	case kernels.GateDivide:
		for n, b := range slot(1) {
			if !(b < leastNormal && b > -leastNormal) {
				y[n] = a[n] / b
			}
		}
	case kernels.GateExp2:
		exp2(y[:], a[:], factor(1), 1)
	case kernels.GateLog2:
		for n, v := range a {
			y[n] = float32(math.Log2(float64(max(v, leastNormal))))
		}
	}
	return y
}

const leastNormal = 0x1p-126

func rank(ranks []int32, grades []float32, terms int) {
	clear(ranks[:terms*SlotRows])
	for t := SlotRows; t < terms*SlotRows; t++ {
		for s := t % SlotRows; s < t; s += SlotRows {
			if int32(math.Float32bits(grades[s])) > int32(math.Float32bits(grades[t])) {
				ranks[s]++
			} else {
				ranks[t]++
			}
		}
	}
}

// decide marks the rules of a mask as gone.
func decide(gone, mask []uint32) {
	for i := range gone {
		gone[i] |= mask[i]
	}
}

// undecided counts the rules of a mask that are not gone.
func undecided(gone, mask []uint32) (counts [Lanes]int) {
	for i := range gone {
		counts[i%Lanes] += bits.OnesCount32(mask[i] &^ gone[i])
	}
	return counts
}

const mostTallyWords = 8

func tally(lanes []float32, steps []int32, masks []uint32, words, first int, limit int32) {
	gone := make([]uint32, mostTallyWords*Lanes)[:words*Lanes]
	clear(lanes[:Lanes])
	for s := 0; s < first || steps[2*s] <= limit; s++ {
		mask := masks[steps[2*s+1]:]
		if s >= first {
			for lane, count := range undecided(gone, mask) {
				lanes[lane] += math.Float32frombits(uint32(steps[2*s])) * float32(count)
			}
		}
		decide(gone, mask)
	}
}

func tallyBack(bySteps, lanes []float32, steps []int32, masks []uint32, words, first int, limit int32) {
	gone := make([]uint32, mostTallyWords*Lanes)[:words*Lanes]
	for s, decided := first, 0; steps[2*s] <= limit; s++ {
		for ; steps[2*decided] < steps[2*s]; decided++ {
			decide(gone, masks[steps[2*decided+1]:])
		}
		for lane, count := range undecided(gone, masks[steps[2*s+1]:]) {
			bySteps[s] += lanes[lane] * float32(count)
		}
	}
}

func meet(dst, src Tile, rows []uint32, caps, peaks []float32, cols int, floor float32, product bool) {
	for i, row := range rows {
		out := dst.Row(i, cols)
		for j, grade := range src.Row(int(row), cols) {
			if out[j] = min(caps[i], grade); product {
				out[j] = caps[i] * grade
			}
			if out[j] < floor {
				out[j] = 0
			}
			peaks[j] = max(peaks[j], out[j])
		}
	}
}
