package order

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAgainstSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		narrow := rapid.SliceOfN(rapid.OneOf(rapid.Float32(), rapid.SampledFrom([]float32{-1, 0, 2})), 1, 300).Draw(t, "values")
		var wide []float64
		for _, v := range narrow {
			wide = append(wide, float64(v))
		}
		want, n := slices.Sorted(slices.Values(narrow)), len(narrow)
		if Sort(narrow); !slices.Equal(narrow, want) {
			t.Fatalf("sorted as %v", narrow)
		}
		if got := Median(wide); got != float64(want[n/2])/2+float64(want[(n-1)/2])/2 {
			t.Fatalf("the median is %v", got)
		}
	})
}

func TestBulk(t *testing.T) {
	even, doubling := make([]float64, 100), make([]float64, 100)
	for i := range even {
		even[i], doubling[i] = float64(i*37%100), math.Exp2(float64(i*37%100))
	}
	for name, c := range map[string]struct {
		values    []float64
		low, high float64
	}{
		"codes at both ends": {slices.Concat([]float64{9999, 300, -999}, even), 0, 300},
		"a long tail":        {doubling, 1, 0x1p99},
		"rare events":        {append(make([]float64, 99), 7), math.Inf(-1), math.Inf(1)},
		"a few values":       {[]float64{1e9, 1, 2}, math.Inf(-1), math.Inf(1)},
	} {
		if low, high := Bulk(c.values, 4, 3); low != c.low || high != c.high {
			t.Errorf("%s: from %v to %v", name, low, high)
		}
	}
}
