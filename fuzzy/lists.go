package fuzzy

import (
	"cmp"
	"slices"
	"strings"
)

func converted[From, To any](list []From, convert func(From) To) []To {
	var result []To
	for _, item := range list {
		result = append(result, convert(item))
	}
	return result
}

func sortedIndices(n int, key func(int) float64) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
	return indices
}

func nonzero[T float32 | float64](entries []T) (count int) {
	for _, entry := range entries {
		if entry != 0 {
			count++
		}
	}
	return count
}

// enumerate writes "a, b and c".
func enumerate(names []string, conjunction string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + conjunction + names[last]
	}
	return names[0]
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}
