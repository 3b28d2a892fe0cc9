package trainer

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/order"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// axis is a feature or a target in the user's units. A rule base has a variable for each.
type axis struct {
	name                   string
	mean, scale, low, high float64
	// binary marks a category or an indicator, which is 0 or 1.
	binary, indicator bool
	// clipped marks an input with outliers beyond low or high.
	clipped bool
}

// axesOf lists the features, and then the targets.
func axesOf(schema fuzzy.Schema) (axes []axis) {
	names := slices.Concat(schema.FeatureNames(), schema.PredictionNames())
	for _, c := range slices.Concat(schema.Inputs, schema.Outputs) {
		if !c.IsText() {
			axes = append(axes, axis{
				name: names[len(axes)], mean: c.Mean, scale: c.Scale, low: c.Min, high: c.Max, clipped: c.Clip != nil,
			})
		}
		for i := range len(c.Categories) + len(c.Indicators) {
			indicator := i >= len(c.Categories)
			axes = append(axes, axis{name: names[len(axes)], scale: 1, high: 1, binary: true, indicator: indicator})
		}
	}
	return axes
}

func (a axis) scaled(raw float64) float64 { return (raw - a.mean) / a.scale }

// raw undoes the scaling, and with it the rounding of values that were typed with few digits.
func (a axis) raw(scaled []float32) []float64 {
	places, values := tidyPlaces(a.scale), make([]float64, len(scaled))
	parallel.Spans(len(values), 1, func(from, to int) {
		for i := from; i < to; i++ {
			values[i] = min(max(roundTo(a.mean+a.scale*float64(scaled[i]), places), a.low), a.high)
		}
	})
	return values
}

// extent is the range of a variable or, if it states none, that of the rows.
func (a axis) extent(v *fuzzy.Variable) (low, high float64) {
	const widest = 1e29 // beyond it, a range only says "no limit"
	switch {
	case v.Min < v.Max && v.Max-v.Min < widest:
		return v.Min, v.Max
	case a.low < a.high:
		return a.low, a.high
	}
	return a.low - a.scale, a.high + a.scale
}

// tidy rounds to the decimal place of the unit's sixth digit.
func tidy(value, unit float64) float64 { return roundTo(value, tidyPlaces(unit)) }

func tidyPlaces(unit float64) int { return 5 - int(math.Floor(math.Log10(unit))) }

func roundTo(value float64, places int) float64 {
	if math.Abs(value) < math.Pow10(-places)/2 {
		return 0 // and not -0
	} else if places < 0 {
		return math.Round(value/math.Pow10(-places)) * math.Pow10(-places)
	}
	return math.Round(value*math.Pow10(places)) / math.Pow10(places)
}

// columnOf is the rows' scaled values on an axis.
func columnOf(rows datasets.Rows, axis int) []float32 {
	values, column := rows.X, make([]float32, rows.N)
	if features := len(rows.X) / rows.N; axis >= features {
		values, axis = rows.Y, axis-features
	}
	for row, width := 0, len(values)/rows.N; row < rows.N; row++ {
		column[row] = values[row*width+axis]
	}
	return column
}

func sortedColumn(rows datasets.Rows, axis int) []float32 {
	column := columnOf(rows, axis)
	order.Sort(column)
	return column
}

// evenPoints go from low to high. One alone lies in the middle.
func evenPoints(low, high float64, count int) []float64 {
	points := make([]float64, count)
	for i, set := range fuzzy.EvenGaussians(low, high, count) {
		points[i] = set.Centre
	}
	return points
}
