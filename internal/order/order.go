// Package order finds what lies where in unsorted numbers, none of which may be NaN. Each function
// reorders them.
package order

import (
	"math"
	"slices"
)

// Median is the middle value, or the mean of the middle two.
func Median(values []float64) float64 {
	middle := len(values) / 2
	if upper := nthSmallest(values, middle); len(values)%2 == 1 {
		return upper
	}
	return slices.Max(values[:middle])/2 + values[middle]/2
}

// Bulk is the range of the values without their outliers. It starts from all but so many at each
// end, and grows outwards until it meets gaps over widestGap times as wide as itself. If it starts
// as one value, as in a column of rare events, it has no ends.
func Bulk(values []float64, tail int, widestGap float64) (low, high float64) {
	last := len(values) - 1
	from, to := tail, last-tail
	if from >= to || nthSmallest(values, from) == nthSmallest(values[from+1:], to-from-1) {
		return math.Inf(-1), math.Inf(1)
	}
	slices.Sort(values[:from])
	slices.Sort(values[to+1:])
	return Grow(values, from, to, widestGap)
}

// Grow widens the range from values[from] to values[to] until it meets gaps over widestGap times as
// wide as itself. The values outside it must be sorted.
func Grow(values []float64, from, to int, widestGap float64) (low, high float64) {
	last := len(values) - 1
	for {
		switch gap := widestGap * (values[to] - values[from]); {
		case from > 0 && values[from]-values[from-1] <= gap:
			from--
		case to < last && values[to+1]-values[to] <= gap:
			to++
		default:
			return values[from], values[to]
		}
	}
}

// Sort is a radix sort, which on a million values takes a tenth of the time of slices.Sort.
func Sort(values []float32) {
	key := func(v float32) uint32 {
		bits := math.Float32bits(v)
		return bits ^ (uint32(int32(bits)>>31) | 1<<31)
	}
	from, to := values, make([]float32, len(values))
	for shift := 0; shift < 32; shift, from, to = shift+8, to, from {
		var starts [257]int
		for _, v := range from {
			starts[1+key(v)>>shift&255]++
		}
		for digit := range 256 {
			starts[digit+1] += starts[digit]
		}
		for _, v := range from {
			digit := key(v) >> shift & 255
			to[starts[digit]] = v
			starts[digit]++
		}
	}
}

// nthSmallest puts a value in its sorted place, with none larger before it. That takes a tenth of
// the time of sorting.
func nthSmallest(values []float64, n int) float64 {
	for lo, hi := 0, len(values)-1; lo < hi; {
		pivot, i, j := values[n], lo, hi
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			lo = i
		}
		if n < i {
			hi = j
		}
	}
	return values[n]
}
