package parallel

import (
	"fmt"
	"slices"
	"testing"
)

func TestSpansVisitEachRowOnce(t *testing.T) {
	for _, size := range [][2]int{{0, 3}, {1, 0}, {100_001, 3}, {5, 1 << 20}} {
		visits := make([]int, size[0])
		Spans(size[0], size[1], func(from, to int) {
			for row := from; row < to; row++ {
				visits[row]++
			}
		})
		if !slices.Equal(visits, slices.Repeat([]int{1}, size[0])) {
			t.Errorf("%d rows of %d values were not each visited once", size[0], size[1])
		}
	}
}

func TestTryGivesTheEarliestError(t *testing.T) {
	err := Try(100, func(i int) error {
		if i < 40 {
			return nil
		}
		return fmt.Errorf("job %d", i)
	})
	if err == nil || err.Error() != "job 40" {
		t.Errorf("got %v", err)
	}
}
