package datasets

import (
	"fmt"
	"testing"
)

func TestNumbersWithUnitsAreRefused(t *testing.T) {
	for _, layout := range []string{"%d.5 kg", "%dkg", `"%d,5 m/s"`, "%d °C", "%d m²"} {
		for _, values := range []int{30, 200} {
			table := generated("w,x,y", 200, func(r int) string { return fmt.Sprintf(layout+",%d,%d", r%values, r%7, r) })
			_, err := Prepare(table, Spec{})
			wantError(t, err, "is not a plain number")
		}
	}
}

func TestCategoriesMayBeginWithANumber(t *testing.T) {
	for _, c := range []struct {
		layout string
		values int
	}{{"%d months", 3}, {"%d.5L", 6}, {"%dth", 15}} {
		table := generated("w,y", 200, func(r int) string { return fmt.Sprintf(c.layout+",%d", 4+r%c.values, r) })
		wantEqual(t, len(must(Prepare(table, Spec{})).Schema.Inputs[0].Categories), c.values)
	}
}
