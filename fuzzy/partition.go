package fuzzy

import "math"

// EvenVariable is a variable with one of [EvenTriangles] for each name. Its outer terms are
// trapezoids that stay at 1 beyond the range.
func EvenVariable(name string, lo, hi float64, termNames ...string) Variable {
	v := Variable{Name: name, Min: lo, Max: hi}
	for i, set := range EvenTriangles(lo, hi, len(termNames)) {
		term := Term{Name: termNames[i], Shape: ShapeTriangle, Parameters: []float64{set.A, set.B, set.D}}
		if math.IsInf(set.D-set.A, 0) {
			term.Shape, term.Parameters = ShapeTrapezoid, []float64{set.A, set.B, set.C, set.D}
		}
		v.Terms = append(v.Terms, term)
	}
	return v
}
