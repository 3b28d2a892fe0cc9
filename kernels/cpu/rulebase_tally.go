package cpu

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// tally counts rules for one row at a time: here the lanes run across rules. A block's masks stay
// in cache for all the rows of a tile.
type tally struct {
	*kernels.Tally
	*kernels.TallyPlan
	loops *simd.RuleSet
	floor float32
}

// tallyScratch keeps a tile's order of terms from the forward pass for the backward one.
type tallyScratch struct {
	grades  []float32 // terms × rows
	ranks   []int32   // likewise
	steps   []int32   // for each row, a pair for each term and one more
	bySteps []float32 // rows × terms
	labels  []float32 // labels × rows: the sums
	lanes   []float32 // for each row that a block visits: the sums of its lanes, or the gradients by them
	// A row counts its steps from first on: those that reach its floor. Both are as bits.
	floors, first, limits [simd.SlotRows]int32
	visited               [simd.SlotRows]int
}

func (t *tally) newScratch() *tallyScratch {
	cells := t.Terms * simd.SlotRows
	s := &tallyScratch{
		grades: aligned[float32](cells), ranks: make([]int32, cells), steps: make([]int32, 2*(cells+simd.SlotRows)),
		bySteps: aligned[float32](cells), labels: aligned[float32](t.Labels * simd.SlotRows), lanes: aligned[float32](simd.Lanes * simd.SlotRows),
	}
	for i := range s.steps {
		s.steps[i] = simd.LastStep
	}
	return s
}

func gradeBits(grade float32) int32 { return int32(math.Float32bits(grade)) }

func (t *tally) stepsOf(s *tallyScratch, row int) []int32 { return s.steps[2*row*(t.Terms+1):] }

func (t *tally) sort(s *tallyScratch, rows int) {
	t.loops.Rank(s.ranks, s.grades, t.Terms)
	pitch := 2 * (t.Terms + 1)
	for term := range t.Terms {
		mask, grades := int32(term*t.Words*simd.Lanes), s.grades[term*simd.SlotRows:][:rows]
		for row, rank := range s.ranks[term*simd.SlotRows:][:rows] {
			step := s.steps[row*pitch+2*int(rank):][:2]
			step[0], step[1] = min(gradeBits(grades[row]), simd.LastStep-1), mask
		}
	}
}

// setFloor leaves out the grades that cannot change sums with the given total.
func (t *tally) setFloor(s *tallyScratch, row int, total float32) {
	floor, first := max(1, gradeBits(t.floor*total)), int32(0)
	for i := row; i < len(s.grades); i += simd.SlotRows {
		first -= (max(0, gradeBits(s.grades[i])) - floor) >> 31
	}
	s.floors[row], s.first[row] = floor, first
}

// visit lists the rows on which a block's shared terms reach the floor, and sets their limits.
func (t *tally) visit(s *tallyScratch, block, rows int) (visited []int, masks []uint32) {
	limits, count := s.limits[:rows], 0
	for row := range limits {
		limits[row] = simd.LastStep - 1
	}
	for _, term := range t.Blocks[block].Shared {
		for row, grade := range s.grades[int(term)*simd.SlotRows:][:rows] {
			limits[row] = min(limits[row], gradeBits(grade))
		}
	}
	for row, limit := range limits {
		s.visited[count] = row
		count += int((s.floors[row]-1-max(limit, 0))>>31) & 1 // a branch here could not be predicted
	}
	return s.visited[:count], t.Masks[block*t.Terms*t.Words*simd.Lanes:]
}

func (t *tally) count(s *tallyScratch, rows int) {
	for b, block := range t.Blocks {
		visited, masks := t.visit(s, b, rows)
		for i, row := range visited {
			t.loops.Tally(s.lanes[i*simd.Lanes:], t.stepsOf(s, row), masks, t.Words, int(s.first[row]), s.limits[row])
		}
		for lane, label := range block.Labels {
			sums, lanes := s.labels[int(label)*simd.SlotRows:][:simd.SlotRows], s.lanes[lane:]
			for i, row := range visited {
				sums[row] += lanes[i*simd.Lanes]
			}
		}
	}
}

func (t *tally) forward(c *circuitScratch, s *tallyScratch, slots []int32, rows int) {
	for term, slot := range slots[:t.Terms] {
		copy(s.grades[term*simd.SlotRows:], c.slot(slot)[:])
	}
	t.sort(s, rows)
	for row := range rows {
		t.setFloor(s, row, kernels.UsualTotal)
	}
	clear(s.labels)
	t.count(s, rows)

	floors, again := s.floors, false
	for row := range rows {
		var total float32
		for i := row; i < len(s.labels); i += simd.SlotRows {
			total += s.labels[i]
		}
		if s.floors[row] = simd.LastStep; total < kernels.UsualTotal {
			t.setFloor(s, row, total)
			floors[row], again = s.floors[row], true
			for i := row; i < len(s.labels); i += simd.SlotRows {
				s.labels[i] = 0
			}
		}
	}
	if again {
		t.count(s, rows)
	}
	s.floors = floors
	for label, slot := range slots[t.Terms:] {
		copy(c.slot(slot)[:], s.labels[label*simd.SlotRows:])
	}
}

// backward takes the slots from the gradients by the sums on.
func (t *tally) backward(c *circuitScratch, s *tallyScratch, slots []int32, rows int) {
	clear(s.bySteps)
	for b, block := range t.Blocks {
		visited, masks := t.visit(s, b, rows)
		for lane, label := range block.Labels {
			pulls, lanes := c.slot(slots[label]), s.lanes[lane:]
			for i, row := range visited {
				lanes[i*simd.Lanes] = pulls[row]
			}
		}
		for i, row := range visited {
			t.loops.TallyBack(s.bySteps[row*t.Terms:], s.lanes[i*simd.Lanes:], t.stepsOf(s, row), masks, t.Words, int(s.first[row]), s.limits[row])
		}
	}
	for term, slot := range slots[len(slots)-t.Terms:] {
		out := c.slot(slot)
		for row, rank := range (*[simd.SlotRows]int32)(s.ranks[term*simd.SlotRows:]) {
			out[row] = s.bySteps[row*t.Terms+int(rank)]
		}
	}
}
