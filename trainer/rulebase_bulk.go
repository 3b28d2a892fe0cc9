package trainer

import (
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// labelAxes are the axes over which labels are spread. An input's ends at the bulk of its values,
// for one wild reading would otherwise crowd all the others into a single label.
func (j *job) labelAxes() []axis {
	axes, rows, expert := axesOf(j.data.Schema), j.sample(j.data.Rows, 10_000), j.fromRules()
	for i, a := range axes[:j.data.Schema.Features()] {
		if a.binary || expert != nil && len(expert.Inputs[i].Terms) > 0 {
			continue
		}
		low, high := bulkOf(slices.Concat([]float64{a.low}, sortedAxis(rows, i, a), []float64{a.high}))
		if low > a.low || high < a.high {
			axes[i].low, axes[i].high, axes[i].trimmed = low, high, true
			j.note(fmt.Sprintf("A few values of %q lie far from the rest, which are from %s to %s. They count as the nearer end.",
				a.name, fuzzy.FormatNumber(tidy(low, high-low)), fuzzy.FormatNumber(tidy(high, high-low))))
		}
	}
	return axes
}

// bulkOf grows the middle of some sorted values outwards, until it meets gaps far wider than itself.
func bulkOf(sorted []float64) (low, high float64) {
	const fewest, tailShare, widestGap = 20, 0.02, 3
	last := len(sorted) - 1
	tail := 2 + int(tailShare*float64(last)) // the ends are there twice
	if len(sorted) < fewest || sorted[tail] == sorted[last-tail] {
		return sorted[0], sorted[last]
	}
	for from, to := tail, last-tail; ; {
		switch gap := widestGap * (sorted[to] - sorted[from]); {
		case from > 0 && sorted[from]-sorted[from-1] <= gap:
			from--
		case to < last && sorted[to+1]-sorted[to] <= gap:
			to++
		default:
			return sorted[from], sorted[to]
		}
	}
}
