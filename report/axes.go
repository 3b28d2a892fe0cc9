package report

import (
	"math"

	"gonum.org/v1/plot"
)

// span is a range of numbers with a finite length above 0.
type span struct{ lo, hi float64 }

// spanOf holds the values that are not NaN.
func spanOf(values ...float64) span {
	const widest = 1e300
	s := span{widest, -widest}
	for _, value := range values {
		if value = min(max(value, -widest), widest); !math.IsNaN(value) {
			s = span{min(s.lo, value), max(s.hi, value)}
		}
	}
	if s.lo > s.hi {
		return span{0, 1}
	}
	if size := max(math.Abs(s.lo), math.Abs(s.hi)); s.hi-s.lo <= max(1e-12*size, 1/widest) {
		margin := size / 10
		if size < 1e10/widest {
			margin = 0.5
		}
		return span{s.lo - margin, s.hi + margin}
	}
	return s
}

// at is the number so far through the span, and place is the reverse.
func (s span) at(share float64) float64    { return (1-share)*s.lo + share*s.hi }
func (s span) place(value float64) float64 { return (value - s.lo) / (s.hi - s.lo) }
func (s span) holds(value float64) bool    { return value >= s.lo && value <= s.hi }

func (s span) padded() span { return span{s.at(-0.03), s.at(1.03)} }

// step is the least of 1, 2 or 5 times a power of ten that cuts the span into at most so many parts.
func (s span) step(parts float64) float64 {
	least := (s.hi - s.lo) / parts
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least*(1-1e-9) {
			return factor * power
		}
	}
	return 10 * power
}

// ticks are at round numbers, and fewer if those are long.
func (s span) ticks() (ticks []plot.Tick) {
	const longLabel = 7
	parts := 7.0
	if len(digits(s.hi, 3)) > longLabel || len(digits(s.step(parts), 3)) > longLabel {
		parts = 4
	}
	step := s.step(parts)
	for i := range int(parts) + 1 {
		if value := (math.Ceil(s.lo/step) + float64(i)) * step; s.place(value) <= 1+1e-9 {
			ticks = append(ticks, plot.Tick{Value: min(max(value, s.lo), s.hi), Label: digits(value, 14)})
		}
	}
	return ticks
}

// axis is one side of a plot: a span of numbers, or names at 0, 1, 2 and so on.
type axis struct {
	title string
	span
	names []string
}

func namedAxis(title string, names []string) axis {
	return axis{title, span{-0.5, float64(len(names)) - 0.5}, names}
}

// inputAxis spans an input's range, or its first categories.
func (r *Report) inputAxis(input int) axis {
	const mostCategories = 12
	c := r.column(input)
	if c.IsText() {
		return namedAxis(label(c.Name), c.Categories[:min(len(c.Categories), mostCategories)])
	}
	return axis{title: label(c.Name), span: r.span(input)}
}

// points are the axis's names, or n even numbers from end to end.
func (a axis) points(n int) []float64 {
	if a.names != nil {
		n = len(a.names)
	}
	points := make([]float64, n)
	for i := range points {
		if points[i] = float64(i); a.names == nil {
			points[i] = a.at(float64(i) / float64(max(n-1, 1)))
		}
	}
	return points
}

func (a axis) ticks() (ticks []plot.Tick) {
	if a.names == nil {
		return a.span.ticks()
	}
	for i, name := range a.names {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: clipped(label(name), 16)})
	}
	return ticks
}
