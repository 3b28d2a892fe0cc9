package formats

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Fuzzylite's sample points are those of the original only to a rounding error. On an upright edge
// that decides the grade in version 8, while 6 and 7 take any point within 1e-6 as on the edge.

// clearEdges moves each upright edge of an output a quarter of a step off the point that it stands
// on, to the side that keeps the point's grade. A term that this cannot mend is written as its samples.
func (w *fllWriter) clearEdges(k int) {
	output, points := &w.Outputs[k], w.Points(k)
	for t := range output.Terms {
		term := &output.Terms[t]
		if !slices.ContainsFunc(term.Parameters, func(x float64) bool { return standsOnPoint(term, x, points) }) {
			continue
		}
		w.comment("An upright edge that stood on a sample point is moved off it, so that rounding changes no sample.")
		if corners, ok := movedCorners(term, points); ok {
			term.Shape, term.Parameters = fuzzy.ShapeTrapezoid, corners
		} else {
			*term = sampledTerm(term.Name, points, term.Grade)
		}
	}
}

// pointAt finds the one of some even points that a version of fuzzylite may take for x.
func pointAt(x float64, points []float64) (point float64, found bool) {
	step := points[1] - points[0]
	tolerance := min(2e-6+1e-14*math.Abs(x), step/4)
	i, _ := slices.BinarySearch(points, x-tolerance)
	if i == len(points) || !(points[i] <= x+tolerance) {
		return 0, false
	}
	return points[i], true
}

// standsOnPoint reports whether a term jumps at x, and x is at one of the points.
func standsOnPoint(term *fuzzy.Term, x float64, points []float64) bool {
	const leastJump = 1e-3
	_, found := pointAt(x, points)
	before := term.Grade(math.Nextafter(x, math.Inf(-1)))
	after := term.Grade(math.Nextafter(x, math.Inf(1)))
	return found && max(math.Abs(before-term.Grade(x)), math.Abs(after-term.Grade(x))) > leastJump
}

// movedCorners returns false unless the term is straight-sided, and its top is wide enough for the move.
func movedCorners(term *fuzzy.Term, points []float64) ([]float64, bool) {
	original, _ := trapezoidOf(term)
	if original == nil {
		return nil, false
	}
	corners, quarter := slices.Clone(original), (points[1]-points[0])/4
	for side, outwards := range []float64{-quarter, quarter} {
		edge := corners[2*side:][:2]
		point, found := pointAt(edge[0], points)
		if !found || edge[0] != edge[1] {
			continue
		}
		if term.Grade(point) == 0 {
			outwards = -outwards
		}
		edge[0], edge[1] = point+outwards, point+outwards
	}
	return corners, slices.IsSorted(corners)
}

func sampledTerm(name string, points []float64, grade func(x float64) float64) fuzzy.Term {
	term := fuzzy.Term{Name: name, Shape: fuzzy.ShapeDiscrete}
	for _, point := range points {
		term.Parameters = append(term.Parameters, point, grade(point))
	}
	return term
}
