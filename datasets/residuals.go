package datasets

import (
	"cmp"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// residual is by how much a pilot that never saw a row misses its target.
type residual struct {
	row              int
	predicted, value float64
	// size is the absolute value, as a multiple of what is usual for such a prediction.
	size float64
}

// screen tells the residuals that are too large to be noise.
type screen struct {
	pilots [2]*pilot
	// low and high are the ends of the predictions.
	low, high float64
	// The noise has scales[i] for predictions up to edges[i], and the last scale for higher ones.
	edges, scales []float64
	fence         float64
	// noise is the mean square of the other residuals.
	noise float64
}

// rangeMargin makes sure that a residual is no mere misfit, such as at the edge of a step.
const rangeMargin = 1.25

// half says which pilot is not fitted to a row.
func half(row int) int { return int(uint64(row) * 0x9e3779b97f4a7c15 >> 63) }

// newScreen is fitted to a sample of so many rows. It is nil if the sample is too small to tell.
func newScreen(inputs []fuzzy.Column, sample []observation, rows int) *screen {
	const fewestInHalf = 8
	var halves [2][]observation
	for _, o := range sample {
		halves[half(o.row)] = append(halves[half(o.row)], o)
	}
	if min(len(halves[0]), len(halves[1])) < fewestInHalf {
		return nil
	}
	s := &screen{pilots: [2]*pilot{fitPilot(inputs, halves[1]), fitPilot(inputs, halves[0])}, scales: []float64{1}}
	residuals := make([]residual, len(sample))
	for i, o := range sample {
		residuals[i] = s.residual(o)
	}
	s.learnScales(residuals)
	sizes := make([]float64, len(sample))
	for i := range residuals {
		residuals[i].size /= s.scale(residuals[i].predicted)
		sizes[i] = residuals[i].size
	}
	s.fence = tailFence(sizes, rows)
	for _, r := range residuals {
		if !s.suspects(r) {
			s.noise += r.value * r.value / float64(len(sample))
		}
	}
	return s
}

func (s *screen) residual(o observation) residual {
	predicted := s.pilots[half(o.row)].predict(o.x)
	return residual{o.row, predicted, o.y - predicted, math.Abs(o.y-predicted) / s.scale(predicted)}
}

func (s *screen) scale(predicted float64) float64 {
	bin, _ := slices.BinarySearch(s.edges, predicted)
	return s.scales[bin]
}

func (s *screen) learnScales(residuals []residual) {
	const mostBins, leastInBin, usual = 8, 60, 0.75
	slices.SortStableFunc(residuals, func(a, b residual) int { return cmp.Compare(a.predicted, b.predicted) })
	n := len(residuals)
	s.low, s.high = residuals[0].predicted, residuals[n-1].predicted
	values := make([]float64, n)
	for i, r := range residuals {
		values[i] = r.value
	}
	// Residuals that are small beside the predictions may be the misfit of the pilot, and say nothing of a tail.
	least := max(sizeQuantile(values, usual)/2, (s.high-s.low)/10, math.SmallestNonzeroFloat32)
	bins := min(max(n/leastInBin, 1), mostBins)
	s.scales = nil
	for bin := range bins {
		from, to := bin*n/bins, (bin+1)*n/bins
		s.scales = append(s.scales, max(least, sizeQuantile(values[from:to], usual)))
		if to < n {
			s.edges = append(s.edges, residuals[to-1].predicted)
		}
	}
}

// mayBeSuspect is a test that needs no inputs.
func (s *screen) mayBeSuspect(target float64) bool {
	return max(target-s.low, s.high-target) > rangeMargin*(s.high-s.low)
}

func (s *screen) suspects(r residual) bool {
	return r.size > s.fence && math.Abs(r.value) > rangeMargin*(s.high-s.low)
}

// tailFence is the size that no row of so many is likely to pass, even if the tail of the sampled
// sizes is a power law. Hill's estimator finds that law, below as many outliers as stand clear of it.
func tailFence(sizes []float64, rows int) (fence float64) {
	const chance, leastTail, mostTail, mostShare = 0.02, 10, 100, 0.1
	const leastSize = 0.5 // so that exact fits have a logarithm
	n := len(sizes)
	slices.Sort(sizes)
	slices.Reverse(sizes)
	tail := min(max(n/10, leastTail), mostTail)
	reach := float64(tail) * (math.Pow(float64(tail)*float64(rows)/float64(n)/chance, 1/float64(tail)) - 1)
	for outliers := int(math.Ceil(mostShare * float64(n))); ; outliers-- {
		start, index := max(sizes[outliers+tail], leastSize), 0.0
		for _, size := range sizes[outliers:][:tail] {
			index += math.Log(max(size, leastSize)/start) / float64(tail)
		}
		fence = start * math.Exp(reach*index)
		if outliers == 0 || sizes[outliers-1] > fence {
			return fence
		}
	}
}

// beyondTail drops residuals that are many and of all sizes, unless a wide gap sets some apart. They
// are the long tail of a mixture, such as occasional claims on top of a steady cost.
func beyondTail(residuals []residual) []residual {
	const fewest, decileRatio, wideGap = 8, 5, 5
	slices.SortStableFunc(residuals, func(a, b residual) int { return cmp.Compare(a.size, b.size) })
	n := len(residuals)
	if n < fewest || residuals[n-1-n/10].size <= decileRatio*residuals[n/10].size {
		return residuals
	}
	for i := n / 4; i < n; i++ {
		if residuals[i].size > wideGap*residuals[i-1].size {
			return residuals[i:]
		}
	}
	return nil
}
