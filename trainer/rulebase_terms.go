package trainer

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// The roles of a term's parameters.
const (
	leftFoot    = 'l'
	rightFoot   = 'r'
	core        = 'c' // where the term is highest, or else its middle
	waypoint    = 'p' // any other position
	fixedPoint  = 'x' // a position with no gradient
	width       = 'w'
	steepness   = 's' // the inverse of a width
	exponent    = 'e'
	fixedNumber = '-'
	slope       = 'a' // of a linear conclusion
	intercept   = 'b'
)

var shapeRoles = map[fuzzy.Shape]string{
	fuzzy.ShapeTriangle: "lcr", fuzzy.ShapeTrapezoid: "lccr", fuzzy.ShapePi: "lccr", fuzzy.ShapeS: "lc", fuzzy.ShapeZ: "cr",
	fuzzy.ShapeGaussian: "cw", fuzzy.ShapeCosine: "cw", fuzzy.ShapeSpike: "cw", fuzzy.ShapeTwoGaussians: "cwcw", fuzzy.ShapeBell: "wec",
	fuzzy.ShapeSigmoid: "sc", fuzzy.ShapeSigmoidProduct: "scsc", fuzzy.ShapeSigmoidDifference: "scsc", fuzzy.ShapeSigmoidDistance: "scsc",
	fuzzy.ShapeRamp: "lc", fuzzy.ShapeConcave: "pc", fuzzy.ShapeRectangle: "xx", fuzzy.ShapeBinary: "xx", fuzzy.ShapeConstant: "-",
	fuzzy.ShapeArc: "lc", fuzzy.ShapeSemiEllipse: "lr",
}

// rolesOf gives a role for each parameter of a term.
func rolesOf(base *fuzzy.RuleBase, variable int, term *fuzzy.Term) []byte {
	p := term.Parameters
	switch {
	case isSugeno(base, variable):
		return append(slices.Repeat([]byte{slope}, len(p)-1), intercept)
	case (term.Shape == fuzzy.ShapeRamp || term.Shape == fuzzy.ShapeArc) && p[0] > p[1]:
		return []byte{rightFoot, core}
	case term.Shape != fuzzy.ShapeDiscrete:
		return []byte(shapeRoles[term.Shape])
	}
	roles, highest := slices.Repeat([]byte{waypoint, fixedNumber}, len(p)/2), 0
	for i := 0; i < len(p); i += 2 {
		if p[i+1] > p[highest+1] {
			highest = i
		}
	}
	roles[highest] = core
	return roles
}

func isSugeno(base *fuzzy.RuleBase, variable int) bool {
	k := variable - len(base.Inputs)
	return k >= 0 && (base.Outputs[k].Defuzzifier == fuzzy.ByAverage || base.Outputs[k].Defuzzifier == fuzzy.BySum)
}

// peak is the value that a term stands for: the middle of its top, within a range.
func peak(term *fuzzy.Term, low, high float64) float64 {
	const steps = 1000
	if term.Shape == fuzzy.ShapeConstant {
		return term.Parameters[0]
	}
	points, grades := evenPoints(low, high, steps+1), make([]float64, steps+1)
	for i := range points {
		grades[i] = term.Grade(points[i])
	}
	sampled, found := fuzzy.MeanOfMaxima(points, grades)
	var sum, cores float64
	for i, role := range shapeRoles[term.Shape] {
		if role == core {
			sum, cores = sum+min(max(term.Parameters[i], low), high), cores+1
		}
	}
	if cores > 0 && (!found || term.Grade(sum/cores) >= term.Grade(sampled)) {
		return sum / cores
	}
	if !found {
		return (low + high) / 2
	}
	return sampled
}
