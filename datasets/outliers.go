package datasets

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/order"
)

// limits are the ends of an interval.
type limits struct{ low, high float64 }

var unlimited = limits{math.Inf(-1), math.Inf(1)}

// distribution is where the values of a numeric column lie.
type distribution struct {
	codes []float64
	// Beyond gaps lie a few outliers, with nothing between them and the rest. Beyond fences, which are
	// within the gaps, lies any long tail. An end with nothing beyond it is infinite.
	gaps, fences limits
	// sorted is a sample of the values that are not codes. It is nil if there is nothing to find.
	sorted []float64
}

// distribution examines the survey's sample.
func (s *survey) distribution() distribution {
	d := distribution{gaps: unlimited, fences: unlimited}
	if s.fillsRange() {
		return d
	}
	sorted := slices.Clone(s.sample)
	if len(sorted) < s.numerals {
		sorted = append(sorted, s.min, s.max)
	}
	slices.Sort(sorted)
	d.codes = findCodes(sorted)
	sorted = slices.DeleteFunc(sorted, func(v float64) bool { return slices.Contains(d.codes, v) })
	d.gaps, d.fences = findOutliers(sorted)
	if d.codes != nil || d.fences != unlimited {
		d.sorted = sorted
	}
	return d
}

// fillsRange reports values that leave no gap and crowd nowhere. That spares most columns a sort.
func (s *survey) fillsRange() bool {
	if span := s.max - s.min; !(span > 0) || math.IsInf(span, 0) {
		return true
	}
	const bins, crowded = 16, 0.4
	var counts [bins]int
	for _, value := range s.sample {
		counts[min(int((value-s.min)/(s.max-s.min)*bins), bins-1)]++
	}
	return slices.Min(counts[:]) > 0 && float64(slices.Max(counts[:])) < crowded*float64(len(s.sample))
}

// findOutliers returns the gaps and the fences of a distribution.
func findOutliers(sorted []float64) (gaps, fences limits) {
	const (
		fewestValues = 18
		outlierGap   = 3 // times the range of the values within
		outlierShare = 0.02
		tailShare    = 0.1
	)
	// A value that most rows have, such as 0, says nothing of how far apart the others lie.
	values, median := sorted, sorted[len(sorted)/2]
	if n := repeats(sorted, median); 2*n > len(sorted) {
		first, _ := slices.BinarySearch(sorted, median)
		values = slices.Concat(sorted[:first+1], sorted[first+n:])
	}
	if len(values) < fewestValues {
		return unlimited, unlimited
	}
	gap := float64(outlierGap)
	if len(slices.Compact(slices.Clone(values))) < manyValues {
		gap = sparseGap
	}
	middle, _ := slices.BinarySearch(values, median)
	inner := func(share float64) (from, to int) {
		tail := 1 + int(share*float64(len(values)))
		return min(tail, middle), max(len(values)-1-tail, middle)
	}

	from, to := inner(outlierShare)
	if values[from] == values[to] {
		return unlimited, unlimited
	}
	low, high := order.Grow(values, from, to, gap)
	gaps = unlimited
	if at, _ := slices.BinarySearch(values, low); at > 0 {
		gaps.low = withinGap(low, values[at-1], high-low)
	}
	if at := slices.IndexFunc(values, func(v float64) bool { return v > high }); at >= 0 {
		gaps.high = withinGap(high, values[at], high-low)
	}

	from, to = inner(tailShare)
	fences = gaps
	if reach := gap * (values[to] - values[from]); reach > 0 {
		if fence := values[from] - reach; fence > low {
			fences.low = fence
		}
		if fence := values[to] + reach; fence < high {
			fences.high = fence
		}
	}
	return gaps, fences
}

// withinGap is a round number between the end of a range of some width and an outlier. Its distance
// from the end is the geometric mean of the width and the gap.
func withinGap(end, outlier, width float64) float64 {
	distance := math.Sqrt(width) * math.Sqrt(math.Abs(outlier-end))
	return roundFor(end+math.Copysign(distance, outlier-end), distance)
}

// roundFor rounds a value by less than a quarter of a distance.
func roundFor(value, distance float64) float64 {
	exponent := int(math.Floor(math.Log10(distance / 2)))
	if exponent < 0 {
		return math.Round(value*math.Pow10(-exponent))/math.Pow10(-exponent) + 0
	}
	return math.Round(value/math.Pow10(exponent))*math.Pow10(exponent) + 0
}
