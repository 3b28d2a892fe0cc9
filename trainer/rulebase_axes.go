package trainer

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// axis is a feature or a target in the user's units. A rule base has a variable for each.
type axis struct {
	name                   string
	mean, scale, low, high float64
	// binary marks a category, which is 0 or 1.
	binary bool
	// trimmed marks an axis whose low or high leaves out some wild values.
	trimmed bool
}

// axesOf lists the features, and then the targets.
func axesOf(schema fuzzy.Schema) (axes []axis) {
	names := slices.Concat(schema.FeatureNames(), schema.PredictionNames())
	for _, c := range slices.Concat(schema.Inputs, schema.Outputs) {
		if !c.IsText() {
			axes = append(axes, axis{name: names[len(axes)], mean: c.Mean, scale: c.Scale, low: c.Min, high: c.Max})
		}
		for range c.Categories {
			axes = append(axes, axis{name: names[len(axes)], scale: 1, high: 1, binary: true})
		}
	}
	return axes
}

func (a axis) scaled(raw float64) float64 { return (raw - a.mean) / a.scale }

// raw undoes the scaling, and with it the rounding of a value that was typed with few digits.
func (a axis) raw(scaled float32) float64 {
	return min(max(tidy(a.mean+a.scale*float64(scaled), a.scale), a.low), a.high)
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
func tidy(value, unit float64) float64 {
	places := 5 - int(math.Floor(math.Log10(unit)))
	if math.Abs(value) < math.Pow10(-places)/2 {
		return 0 // and not -0
	} else if places < 0 {
		return math.Round(value/math.Pow10(-places)) * math.Pow10(-places)
	}
	return math.Round(value*math.Pow10(places)) / math.Pow10(places)
}

// valueAt is a row's scaled value on an axis.
func valueAt(rows datasets.Rows, row, axis int) float32 {
	features := len(rows.X) / rows.N
	if axis < features {
		return rows.X[row*features+axis]
	}
	return rows.Y[row*(len(rows.Y)/rows.N)+axis-features]
}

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
}

// rolesOf gives a role for each parameter of a term.
func rolesOf(base *fuzzy.RuleBase, variable int, term *fuzzy.Term) []byte {
	p := term.Parameters
	switch {
	case isSugeno(base, variable):
		return append(slices.Repeat([]byte{slope}, len(p)-1), intercept)
	case term.Shape == fuzzy.ShapeRamp && p[0] > p[1]:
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
	points, grades := make([]float64, steps+1), make([]float64, steps+1)
	for i := range points {
		points[i] = low + (high-low)*float64(i)/steps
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
