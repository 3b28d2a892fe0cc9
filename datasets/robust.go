package datasets

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/order"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// This file is the policy for far values in numeric inputs. No row is left out for one.
//
//   - A code gets an indicator.
//   - Outliers whose size predicts a target stay as they are.
//   - Other outliers get an indicator if their rows' targets stand out, and are clipped if not.
//
// Whatever becomes of them, the column is scaled by its other values.

// The regions of an input's values.
const (
	central = iota
	lowTail
	highTail
	lowOutliers
	highOutliers
	notQuantities // codes, and missing values
	regions
)

// mostSlices is how many groups, by size, the values of a region may make.
const mostSlices = 8

// bulk is an input's values without those that would spoil its scaling.
type bulk struct {
	// scaling is what learnNumbers would give for them, but its range holds the outliers that stay.
	scaling fuzzy.Column
	// indicators describe the far values that mean something. Far has the ends of all that do not stay.
	indicators []fuzzy.Indicator
	far        []float64
}

// treatInputs applies the policies for far and for missing values to the inputs that have a survey.
func (r trainingRows) treatInputs(inputs []fuzzy.Column, surveys []*survey, bounded bool) error {
	bulks, err := r.findBulks(surveys, bounded)
	if err != nil {
		return err
	}
	for i, b := range bulks {
		if b != nil {
			inputs[i] = b.scaling
			inputs[i].Indicators = b.indicators
			b.clip(&inputs[i])
		}
	}
	return r.indicateMissing(inputs, surveys)
}

// findBulks has a bulk for each survey that has far values, and nil for the rest. A survey may be nil.
// If the inputs must be bounded, no outlier stays as it is.
func (r trainingRows) findBulks(surveys []*survey, bounded bool) ([]*bulk, error) {
	distributions := make([]distribution, len(surveys))
	parallel.For(len(surveys), func(i int) {
		if surveys[i] != nil {
			distributions[i] = surveys[i].distribution()
		}
	})
	var groupings []*grouping
	var examined []int
	for i, d := range distributions {
		if d.sorted != nil {
			groupings = append(groupings, d.grouping(surveys[i].column))
			examined = append(examined, i)
		}
	}
	if err := r.sum(groupings, regions*mostSlices); err != nil {
		return nil, err
	}
	bulks := make([]*bulk, len(surveys))
	for k, i := range examined {
		bulks[i] = distributions[i].bulk(groupings[k], bounded)
	}
	return bulks, nil
}

func (d distribution) regionOf(value float64) int {
	switch {
	case !isPresent(value) || slices.Contains(d.codes, value):
		return notQuantities
	case value < d.gaps.low:
		return lowOutliers
	case value > d.gaps.high:
		return highOutliers
	case value < d.fences.low:
		return lowTail
	case value > d.fences.high:
		return highTail
	}
	return central
}

// grouping has mostSlices groups for each region, and shares its far values evenly among the first few.
func (d distribution) grouping(c *column) *grouping {
	const fewestInSlice = 8
	var samples, edges [regions][]float64
	for _, value := range d.sorted {
		region := d.regionOf(value)
		samples[region] = append(samples[region], value)
	}
	for region := lowTail; region < notQuantities; region++ {
		sample := samples[region]
		count := min(len(sample)/fewestInSlice, mostSlices)
		for i := 1; i < count; i++ {
			edges[region] = append(edges[region], sample[i*len(sample)/count])
		}
	}
	centre := samples[central]
	g := &grouping{column: c, centre: centre[len(centre)/2], unit: centre[len(centre)-1] - centre[0]}
	g.groupOf = func(value float64) int {
		region := d.regionOf(value)
		slice, _ := slices.BinarySearch(edges[region], value)
		return region*mostSlices + slice
	}
	return g
}

// slicesOf is the groups of a region.
func (g *grouping) slicesOf(region int) []moments { return g.groups[region*mostSlices:][:mostSlices] }

// total is the moments of some regions together.
func (g *grouping) total(regions ...int) moments {
	sum := newMoments(len(g.groups[0].targets))
	for _, region := range regions {
		for _, slice := range g.slicesOf(region) {
			sum = sum.with(slice)
		}
	}
	return sum
}

// bulk decides what becomes of each region of far values. It is nil if they spoil nothing.
func (d distribution) bulk(g *grouping, bounded bool) *bulk {
	b := &bulk{far: slices.Clone(d.codes)}
	for _, code := range d.codes {
		b.indicators = append(b.indicators, fuzzy.Indicator{When: fuzzy.WhenEqual, Value: code})
	}
	centre, inner := g.total(central), g.total(central, lowTail, highTail)
	scaled := inner
	if inner.deviation() > squeeze*centre.deviation() {
		scaled = centre
	}
	if d.codes == nil && scaled.n == inner.n+g.total(lowOutliers, highOutliers).n {
		return nil
	}

	kept := scaled
	for _, side := range []struct {
		tail, outliers int
		beyond         fuzzy.Indicator
	}{
		{lowTail, lowOutliers, fuzzy.Indicator{When: fuzzy.WhenUnder, Value: d.gaps.low}},
		{highTail, highOutliers, fuzzy.Indicator{When: fuzzy.WhenOver, Value: d.gaps.high}},
	} {
		tail, outliers := g.total(side.tail), g.total(side.outliers)
		matters := g.sizePredicts(side.outliers, inner)
		if matters && !bounded {
			kept = kept.with(tail).with(outliers)
			continue
		}
		if outliers.n > 0 {
			b.far = append(b.far, outliers.low, outliers.high)
			if matters || differ(outliers, inner, inner.with(outliers), significant) {
				b.indicators = append(b.indicators, side.beyond)
			}
		}
		if g.sizePredicts(side.tail, centre) {
			kept = kept.with(tail)
		} else if tail.n > 0 {
			b.far = append(b.far, tail.low, tail.high)
		}
	}
	isScaled := func(value float64) bool { return value >= scaled.low && value <= scaled.high }
	b.scaling = fuzzy.Column{
		Name: g.name, Mean: g.centre + float64(g.unit*scaled.x)/scaled.n, Scale: g.unit * scaled.deviation(),
		Min: kept.low, Max: kept.high,
		Fill: order.Median(slices.DeleteFunc(slices.Clone(d.sorted), func(v float64) bool { return !isScaled(v) })),
	}
	return b
}

// sizePredicts reports whether it matters to a target how far the values of a region lie: they follow
// the linear regression of the rest, or the target changes among them.
func (g *grouping) sizePredicts(region int, rest moments) bool {
	far := g.total(region)
	all := rest.with(far)
	return far.n > 0 && all.anyTarget(func(k int) bool {
		intercept, slope := rest.line(k)
		noise := max(rest.squaredError(k, intercept, slope)/rest.n, 1e-9*all.variation(k))
		end := (min(max(far.low, rest.low), rest.high) - g.centre) / g.unit
		extended, clipped := far.squaredError(k, intercept, slope), far.squaredError(k, intercept+slope*end, 0)
		if extended < clipped/2 && clipped-extended > significant*noise {
			return true
		}
		const leastShare = 0.01
		return explainedByLines(g.slicesOf(region), far, k) > leastShare*all.variation(k)
	})
}

// explainedByLines is how much of a target's variation over some rows goes when each slice of them
// has a linear regression of its own. It is 0 if chance could give as much.
func explainedByLines(parts []moments, whole moments, k int) float64 {
	left, parameters := 0.0, 0.0
	for _, part := range parts {
		if part.low < part.high {
			intercept, slope := part.line(k)
			left += part.squaredError(k, intercept, slope)
			parameters += 2
		} else if part.n > 0 {
			left += part.variation(k)
			parameters++
		}
	}
	explained, freedom := whole.variation(k)-left, whole.n-parameters
	// Each further parameter adds about 2 to what chance gives as rarely.
	if freedom < 2 || explained < (significant+2*(parameters-2))*left/freedom {
		return 0
	}
	return explained
}

// clip limits a column, if its indicators leave any of the far values. The limits lie a little
// outside its range, so that rules can still tell an outlier from the last ordinary value.
func (b *bulk) clip(c *fuzzy.Column) {
	isLeft := func(value float64) bool { return (value < c.Min || value > c.Max) && !c.IsIndicated(value) }
	if c.Clip == nil && (b == nil || !slices.ContainsFunc(b.far, isLeft)) {
		return
	}
	const mostDeviations = 4
	margin := min((c.Max-c.Min)/2, mostDeviations*c.Scale)
	c.Clip = &fuzzy.Interval{Min: roundFor(c.Min-margin, margin), Max: roundFor(c.Max+margin, margin)}
}
