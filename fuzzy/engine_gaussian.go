package fuzzy

import "math"

// Gaussian is the fuzzy set with the grade exp(-(x - Centre)² / (2 Width²)).
type Gaussian struct{ Centre, Width float64 }

// Grade is the membership of x.
func (g Gaussian) Grade(x float64) float64 { return math.Exp(-g.distance(x) / 2) }

// distance is the squared distance from the centre, in widths.
func (g Gaussian) distance(x float64) float64 {
	z := (x - g.Centre) / g.Width
	return z * z
}
