package datasets

import (
	"math"
	"slices"
)

// A value is far from others by the gap between them, as a multiple of the range of those others.
const (
	codeGap = 1
	// sparseGap applies among fewer than manyValues different values, such as doses of 1, 10 and 100,
	// and to 0, which is mostly a real amount.
	sparseGap  = 12
	manyValues = 20
)

const mostCodesAtEachEnd = 4

// findCodes returns the values that stand for something other than a quantity, such as -9999 for
// "no reading": they repeat exactly, and lie far from the rest of the sorted values.
func findCodes(sorted []float64) (codes []float64) {
	const fewestRepeats = 3
	distinct := slices.Compact(slices.Clone(sorted))
	var far []float64
	for below := range mostCodesAtEachEnd + 1 {
		for above := range mostCodesAtEachEnd + 1 {
			if below+above > len(far) && standApart(distinct, below, above) {
				far = slices.Concat(distinct[:below], distinct[len(distinct)-above:])
			}
		}
	}
	for _, value := range far {
		if repeats(sorted, value) >= fewestRepeats {
			codes = append(codes, value)
		}
	}
	return codes
}

// standApart reports whether so many of the lowest and the highest distinct values are far from the rest.
func standApart(distinct []float64, below, above int) bool {
	rest := len(distinct) - below - above
	if rest < max(2, below+above) {
		return false
	}
	low, high := distinct[below], distinct[below+rest-1]
	isFar := func(value, end float64) bool {
		if rest < manyValues || value == 0 {
			return math.Abs(value-end) > sparseGap*(high-low)
		}
		return math.Abs(value-end) > codeGap*(high-low)
	}
	return (below == 0 || isFar(distinct[below-1], low)) && (above == 0 || isFar(distinct[below+rest], high))
}

// repeats counts a value among sorted ones.
func repeats(sorted []float64, value float64) int { return countWithin(sorted, value, value) }
