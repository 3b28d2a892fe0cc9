package datasets

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// indicateMissing gives an input an indicator for its missing values where imputation would mislead:
// their rows have other targets than those whose value really is near the fill value.
func (r trainingRows) indicateMissing(inputs []fuzzy.Column, surveys []*survey) error {
	const missing, near, elsewhere, groups = 0, 1, 2, 3
	const fewestMissing, nearDeviations = 3, 0.25
	var groupings []*grouping
	var examined []*fuzzy.Column
	for i, s := range surveys {
		if s == nil || s.rows-s.numerals < fewestMissing {
			continue
		}
		c := &inputs[i]
		groupOf := func(value float64) int {
			if !isPresent(value) {
				return missing
			} else if math.Abs(value-c.Fill) <= nearDeviations*c.Scale {
				return near
			}
			return elsewhere
		}
		groupings = append(groupings, &grouping{column: s.column, centre: c.Mean, unit: c.Scale, groupOf: groupOf})
		examined = append(examined, c)
	}
	if err := r.sum(groupings, groups); err != nil {
		return err
	}
	for k, g := range groupings {
		like := g.groups[near]
		present := like.with(g.groups[elsewhere])
		if like.n < min(g.groups[missing].n, present.n/10) { // the median lies between clusters
			like = present
		}
		if differ(g.groups[missing], like, present.with(g.groups[missing]), suggestive) {
			examined[k].Indicators = append(examined[k].Indicators, fuzzy.Indicator{When: fuzzy.WhenMissing})
		}
	}
	return nil
}
