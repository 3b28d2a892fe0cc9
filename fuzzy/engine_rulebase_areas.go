package fuzzy

import (
	"math"
	"slices"
	"sort"
)

// A centroid needs only two sums over the aggregated set, its area and its moment. For the usual
// operators they can be looked up, so that a row does not visit the points.

// clippedSums gives the area and the moment of a sampled set that is clipped at any level.
type clippedSums struct {
	steps []clipStep // one for each grade in rising order, then one at infinity
	// starts[i] is the first step at or above the level i / clipBuckets.
	starts [clipBuckets + 1]int32
}

const clipBuckets = 256

// clipStep has the sums of the lower grades, and the number and the sum of the other points.
type clipStep struct{ grade, area, moment, count, points float64 }

func newClippedSums(points, grades []float64) *clippedSums {
	c := new(clippedSums)
	for i, grade := range grades {
		if grade > 0 {
			c.steps = append(c.steps, clipStep{grade: grade, count: 1, points: points[i]})
		}
	}
	sort.SliceStable(c.steps, func(i, j int) bool { return c.steps[i].grade < c.steps[j].grade })
	c.steps = append(c.steps, clipStep{grade: math.Inf(1)})
	for i, step := range c.steps[:len(c.steps)-1] {
		c.steps[i+1].area, c.steps[i+1].moment = c.steps[i].area+step.grade, c.steps[i].moment+step.grade*step.points
	}
	for i := len(c.steps) - 2; i >= 0; i-- {
		c.steps[i].count += c.steps[i+1].count
		c.steps[i].points += c.steps[i+1].points
	}
	for i := range c.starts {
		c.starts[i] = int32(sort.Search(len(c.steps), func(s int) bool { return c.steps[s].grade >= float64(i)/clipBuckets }))
	}
	return c
}

func (c *clippedSums) at(level float64) (area, moment float64) {
	i, last := c.starts[clipBuckets], int32(len(c.steps)-1)
	if level < 1 {
		bucket := int(level * clipBuckets)
		i, last = c.starts[bucket], c.starts[bucket+1]
	}
	for i < last {
		if middle := (i + last) / 2; c.steps[middle].grade < level {
			i = middle + 1
		} else {
			last = middle
		}
	}
	step := &c.steps[i]
	return step.area + level*step.count, step.moment + level*step.points
}

// overlap is a term of the inclusion-exclusion formula for the maximum of clipped sets: their
// common part, clipped at the least of their strengths. Each is followed by those that add a set.
type overlap struct {
	sums   *clippedSums
	clause int32 // the set that it adds
	depth  int   // the number of sets before that one
	next   int   // the first overlap that does not extend this one
	sign   float64
}

// deepestOverlap bounds the sets that meet at a point: beyond it, visiting the points is quicker.
const deepestOverlap = 5

// tabulate prepares to look up an output's centroid, if its operators allow.
func (p *rulePlan) tabulate(k int) {
	const mostTabulated = 1 << 16 // of all the conclusions; the tables are several times as large
	output := &p.outputs[k]
	var block *blockPlan
	var clauses []int32
	for b := range p.blocks {
		for i := range p.blocks[b].clauses {
			if c := &p.blocks[b].clauses[i]; c.output == k && len(c.samples) > 0 {
				if block != nil && block != &p.blocks[b] {
					return
				}
				block, clauses = &p.blocks[b], append(clauses, int32(i))
			}
		}
	}
	if block == nil || output.Defuzzifier != ByCentroid || len(clauses)*len(output.points) > mostTabulated {
		return
	}
	switch {
	case output.Aggregation == OrSum && (block.Implication == AndMin || block.Implication == AndProduct):
		for _, i := range clauses {
			c := &block.clauses[i]
			c.sums = newClippedSums(output.points[c.first:], c.samples)
		}
		output.tabulated = true
	case output.Aggregation == OrMax && block.Implication == AndMin && !block.WeighSets:
		whole := make([]float64, len(output.points))
		for i := range whole {
			whole[i] = math.Inf(1)
		}
		if output.tabulated = output.addOverlaps(block, clauses, whole, 0, 8*len(clauses)); output.tabulated {
			block.overlapped = append(block.overlapped, k)
		} else {
			output.overlaps = nil
		}
	}
}

// addOverlaps lists what each of the clauses has in common with a set, unless that makes too many.
func (o *outputPlan) addOverlaps(block *blockPlan, clauses []int32, set []float64, depth, most int) bool {
	for n, i := range clauses {
		c, common := &block.clauses[i], make([]float64, len(set))
		for j, grade := range c.samples {
			common[c.first+j] = min(set[c.first+j], grade)
		}
		if slices.Max(common) == 0 {
			continue
		}
		at := len(o.overlaps)
		if depth == deepestOverlap || at == most {
			return false
		}
		o.overlaps = append(o.overlaps, overlap{newClippedSums(o.points, common), i, depth, 0, float64(1 - depth%2*2)})
		if !o.addOverlaps(block, clauses[n+1:], common, depth+1, most) {
			return false
		}
		o.overlaps[at].next = len(o.overlaps)
	}
	return true
}

// union gives the area and the moment of the maximum of the conclusions, each clipped at its strength.
func (o *outputPlan) union(strengths []float64) (area, moment float64) {
	levels := [deepestOverlap + 1]float64{math.Inf(1)}
	// A conclusion far enough below the highest one is lost in the rounding of the sums.
	const negligible = 0x1p-60
	highest := 0.0
	for i := 0; i < len(o.overlaps); i = o.overlaps[i].next {
		steps := o.overlaps[i].sums.steps
		highest = greater(highest, lesser(strengths[o.overlaps[i].clause], steps[len(steps)-2].grade))
	}
	for i := 0; i < len(o.overlaps); {
		part := &o.overlaps[i]
		if strengths[part.clause] <= negligible*highest {
			i = part.next
			continue
		}
		level := lesser(levels[part.depth], strengths[part.clause])
		a, m := part.sums.at(level)
		levels[part.depth+1], area, moment, i = level, area+part.sign*a, moment+part.sign*m, i+1
	}
	return area, moment
}

// lesser and greater compare grades by their bits, which are in the same order and quicker.
func lesser(a, b float64) float64 {
	return math.Float64frombits(uint64(min(int64(math.Float64bits(a)), int64(math.Float64bits(b)))))
}

func greater(a, b float64) float64 {
	return math.Float64frombits(uint64(max(int64(math.Float64bits(a)), int64(math.Float64bits(b)))))
}
