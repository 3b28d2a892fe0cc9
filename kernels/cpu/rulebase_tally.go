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
}

// tallyScratch keeps a tile's order of terms from the forward pass for the backward one.
type tallyScratch struct {
	grades  []float32 // terms × rows
	ranks   []int32   // likewise
	steps   []int32   // for each row, a pair for each term and one more
	bySteps []float32 // rows × terms
	labels  []float32 // rows × labels: the sums, or the gradients by them
	lanes   []float32
	// A row counts its steps from first on: those that reach its floor. Both are as bits.
	floors, first, limits [simd.SlotRows]int32
}

func (t *tally) newScratch() *tallyScratch {
	cells := t.Terms * simd.SlotRows
	s := &tallyScratch{
		grades: aligned[float32](cells), ranks: make([]int32, cells), steps: make([]int32, 2*(cells+simd.SlotRows)),
		bySteps: aligned[float32](cells), labels: aligned[float32](t.Labels * simd.SlotRows), lanes: aligned[float32](simd.Lanes),
	}
	for i := range s.steps {
		s.steps[i] = simd.LastStep
	}
	return s
}

func gradeBits(grade float32) int32 { return int32(math.Float32bits(grade)) }

func (t *tally) stepsOf(s *tallyScratch, row int) []int32 { return s.steps[2*row*(t.Terms+1):] }
func (t *tally) labelsOf(s *tallyScratch, row int) []float32 {
	return s.labels[row*t.Labels:][:t.Labels]
}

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
	floor, steps, first := max(1, gradeBits(t.Floor()*total)), t.stepsOf(s, row), int32(0)
	for steps[2*first] < floor {
		first++
	}
	s.floors[row], s.first[row] = floor, first
}

// eachBlock visits the rows on which a block's shared terms reach the floor.
func (t *tally) eachBlock(s *tallyScratch, rows int, visit func(row int, labels *[simd.Lanes]int32, masks []uint32)) {
	limits := s.limits[:rows]
	for i, block := range t.Blocks {
		for row := range limits {
			limits[row] = simd.LastStep - 1
		}
		for _, term := range block.Shared {
			for row, grade := range s.grades[int(term)*simd.SlotRows:][:rows] {
				limits[row] = min(limits[row], gradeBits(grade))
			}
		}
		var live [simd.SlotRows]uint8
		count := 0
		for row, limit := range limits {
			if live[count%simd.SlotRows] = uint8(row); limit >= s.floors[row] {
				count++
			}
		}
		for _, row := range live[:count] {
			visit(int(row), (*[simd.Lanes]int32)(block.Labels), t.Masks[i*t.Terms*t.Words*simd.Lanes:])
		}
	}
}

func (t *tally) count(s *tallyScratch, rows int) {
	t.eachBlock(s, rows, func(row int, labels *[simd.Lanes]int32, masks []uint32) {
		t.loops.Tally(s.lanes, t.stepsOf(s, row), masks, t.Words, int(s.first[row]), s.limits[row])
		sums, lanes := t.labelsOf(s, row), (*[simd.Lanes]float32)(s.lanes)
		for lane, label := range labels {
			sums[label] += lanes[lane]
		}
	})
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
		if sums := t.labelsOf(s, row); total(sums) < kernels.UsualTotal {
			t.setFloor(s, row, total(sums))
			floors[row], again = s.floors[row], true
			clear(sums)
		} else {
			s.floors[row] = simd.LastStep
		}
	}
	if again {
		t.count(s, rows)
	}
	s.floors = floors
	for label, slot := range slots[t.Terms:] {
		for row, sums := 0, c.slot(slot); row < simd.SlotRows; row++ {
			sums[row] = s.labels[row*t.Labels+label]
		}
	}
}

// backward takes the slots of the gradients by the sums, then of those by the grades.
func (t *tally) backward(c *circuitScratch, s *tallyScratch, slots []int32, rows int) {
	for label, slot := range slots[:t.Labels] {
		for row, pull := range c.slot(slot) {
			s.labels[row*t.Labels+label] = pull
		}
	}
	clear(s.bySteps)
	t.eachBlock(s, rows, func(row int, labels *[simd.Lanes]int32, masks []uint32) {
		pulls, lanes := t.labelsOf(s, row), (*[simd.Lanes]float32)(s.lanes)
		for lane, label := range labels {
			lanes[lane] = pulls[label]
		}
		t.loops.TallyBack(s.bySteps[row*t.Terms:], s.lanes, t.stepsOf(s, row), masks, t.Words, int(s.first[row]), s.limits[row])
	})
	for term, slot := range slots[t.Labels:] {
		out := c.slot(slot)
		for row, rank := range (*[simd.SlotRows]int32)(s.ranks[term*simd.SlotRows:]) {
			out[row] = s.bySteps[row*t.Terms+int(rank)]
		}
	}
}
