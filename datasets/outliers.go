package datasets

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/order"
)

const (
	// Outliers lie beyond a gap of this many times the range of the values within.
	outlierGap = 3
	// A long tail is learnt well as it is, until it leaves the rest this many times too narrow.
	squeeze = 8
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
	if s.isOrdinary() {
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

// isOrdinary reports, from a histogram, values that surely have no code, no outlier and no tail that
// squeezes the rest. That spares most columns a sort.
func (s *survey) isOrdinary() bool {
	span := s.max - s.min
	if !(span > 0) || math.IsInf(span, 0) {
		return true
	}
	const bins = 256
	var counts [bins]int
	for _, value := range s.sample {
		counts[min(int((value-s.min)/span*bins), bins-1)]++
	}
	var filled []int
	var lowDecile, highDecile, below int
	for bin, n := range counts {
		if n > 0 || bin == 0 || bin == bins-1 { // the sample may lack the ends
			filled = append(filled, bin)
		}
		if 10*below <= len(s.sample) {
			lowDecile = bin
		}
		if 10*below <= 9*len(s.sample) {
			highDecile = bin
		}
		below += n
	}
	if len(filled) < manyValues || 2*slices.Max(counts[:]) > len(s.sample) {
		return false
	}
	// These are in bins, and err on the safe side.
	widestGap := 0
	for i := 1; i < len(filled); i++ {
		widestGap = max(widestGap, filled[i]-filled[i-1]+1)
	}
	deciles := highDecile - lowDecile - 1
	withoutCodes := filled[len(filled)-1-mostCodesAtEachEnd] - filled[mostCodesAtEachEnd] - 1
	deviation := math.Sqrt(s.squares/float64(s.numerals)) * bins
	// The values within the fences have a deviation of at least a fifth of the range between the deciles.
	return widestGap <= min(codeGap*withoutCodes, outlierGap*deciles) && deviation <= squeeze*float64(deciles)/5
}

// findOutliers returns the gaps and the fences of a distribution.
func findOutliers(sorted []float64) (gaps, fences limits) {
	const (
		fewestValues = 18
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
