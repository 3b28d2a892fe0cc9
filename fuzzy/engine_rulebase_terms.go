package fuzzy

import (
	"math"
	"sort"
)

// Term is a named fuzzy set of a variable or, for a Sugeno output, a named formula.
type Term struct {
	Name       string
	Shape      Shape
	Parameters []float64
	// Height multiplies the grade; 0 stands for 1.
	Height float64
}

// Shape names a family of terms.
type Shape string

// The shapes, with their parameters in order. The sign of a Gaussian's width does not matter.
const (
	ShapeTriangle  Shape = "triangle"  // a, b, c: see [Triangle]
	ShapeTrapezoid Shape = "trapezoid" // a, b, c, d: see [Trapezoid]
	ShapeGaussian  Shape = "gaussian"  // centre, width
	ShapeBell      Shape = "bell"      // width, slope, centre: see [Bell]
	ShapeSigmoid   Shape = "sigmoid"   // slope, centre

	ShapeTwoGaussians      Shape = "two gaussians"      // centre and width of the left flank, then of the right
	ShapeSigmoidProduct    Shape = "sigmoid product"    // slope and centre of each sigmoid
	ShapeSigmoidDifference Shape = "sigmoid difference" // likewise: the first less the second, or 0
	ShapeSigmoidDistance   Shape = "sigmoid distance"   // likewise: the size of the difference

	ShapeS  Shape = "s"  // a, b: two parabolas that rise from 0 at a to 1 at b
	ShapeZ  Shape = "z"  // a, b: two parabolas that fall from 1 at a to 0 at b
	ShapePi Shape = "pi" // a, b, c, d: S(a, b) times Z(c, d)

	ShapeRamp      Shape = "ramp"      // a, b: 0 at a and 1 at b, whichever is larger
	ShapeRectangle Shape = "rectangle" // a, b
	ShapeBinary    Shape = "binary"    // a, b: 1 from a onwards in the direction of b
	ShapeConcave   Shape = "concave"   // a, b: a hyperbola through 0.5 at a, and 1 from b on
	ShapeCosine    Shape = "cosine"    // centre, width of the base
	ShapeSpike     Shape = "spike"     // centre, width: exp(-|10 (x - centre) / width|)
	ShapeDiscrete  Shape = "discrete"  // x, grade, x, grade, ...: joined by lines, and level beyond the ends

	ShapeArc         Shape = "arc"          // a, b: a quarter of an ellipse from 0 at a to 1 at b, and 1 beyond
	ShapeSemiEllipse Shape = "semi-ellipse" // a, b: half an ellipse that stands on them

	ShapeConstant Shape = "constant" // the value
	ShapeLinear   Shape = "linear"   // a slope for each input, then the constant
)

// Grade is the membership of x. It is NaN for a linear term, which needs every input.
func (t *Term) Grade(x float64) float64 {
	if t.Height != 0 {
		return t.Height * t.Shape.grade(t.Parameters, x)
	}
	return t.Shape.grade(t.Parameters, x)
}

func (s Shape) grade(p []float64, x float64) float64 {
	switch s {
	case ShapeTriangle:
		return openTrapezoid(Triangle(p[0], p[1], p[2]), x)
	case ShapeTrapezoid:
		return openTrapezoid(Trapezoid{p[0], p[1], p[2], p[3]}, x)
	case ShapeGaussian:
		return Gaussian{p[0], p[1]}.Grade(x)
	case ShapeBell:
		return Bell{p[0], p[1], p[2]}.Grade(x)
	case ShapeSigmoid:
		return Sigmoid{p[0], p[1]}.Grade(x)
	case ShapeTwoGaussians:
		return Gaussian{p[0], p[1]}.Grade(min(x, p[0])) * Gaussian{p[2], p[3]}.Grade(max(x, p[2]))
	case ShapeSigmoidProduct:
		return Sigmoid{p[0], p[1]}.Grade(x) * Sigmoid{p[2], p[3]}.Grade(x)
	case ShapeSigmoidDifference:
		return max(0, Sigmoid{p[0], p[1]}.Grade(x)-Sigmoid{p[2], p[3]}.Grade(x))
	case ShapeSigmoidDistance:
		return math.Abs(Sigmoid{p[0], p[1]}.Grade(x) - Sigmoid{p[2], p[3]}.Grade(x))
	case ShapeS:
		return risingSpline(p[0], p[1], x)
	case ShapeZ:
		return risingSpline(-p[1], -p[0], -x)
	case ShapePi:
		return risingSpline(p[0], p[1], x) * risingSpline(-p[3], -p[2], -x)
	case ShapeRamp:
		if p[0] == p[1] {
			return 0
		}
		return min(max((x-p[0])/(p[1]-p[0]), 0), 1)
	case ShapeRectangle:
		return crisp(p[0] <= x && x <= p[1])
	case ShapeBinary:
		return crisp(p[1] > p[0] && x >= p[0] || p[1] < p[0] && x <= p[0])
	case ShapeConcave:
		if p[0] <= p[1] && x < p[1] || p[0] > p[1] && x > p[1] {
			return (p[1] - p[0]) / (2*p[1] - p[0] - x)
		}
		return 1
	case ShapeCosine:
		if math.Abs(x-p[0]) > p[1]/2 {
			return 0
		}
		return (1 + math.Cos(2*math.Pi*(x-p[0])/p[1])) / 2
	case ShapeSpike:
		return math.Exp(-math.Abs(10 / p[1] * (x - p[0])))
	case ShapeArc:
		along := ShapeRamp.grade(p, x)
		return math.Sqrt(along * (2 - along))
	case ShapeSemiEllipse:
		along := ShapeRamp.grade(p, x)
		return 2 * math.Sqrt(along*(1-along))
	case ShapeDiscrete:
		return interpolate(p, x)
	case ShapeConstant:
		return p[0]
	}
	return math.NaN()
}

// openTrapezoid takes a foot at infinity as a shoulder.
func openTrapezoid(t Trapezoid, x float64) float64 {
	if grade := t.Grade(x); !math.IsNaN(grade) {
		return grade
	}
	return 1
}

// risingSpline is a step half-way between a and b if a is not below b.
func risingSpline(a, b, x float64) float64 {
	if a >= b {
		return crisp(x >= (a+b)/2)
	}
	return intensify(min(max((x-a)/(b-a), 0), 1))
}

// intensify moves a grade away from 0.5.
func intensify(grade float64) float64 {
	if grade <= 0.5 {
		return 2 * grade * grade
	}
	return 1 - 2*(1-grade)*(1-grade)
}

func crisp(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// interpolate reads a broken line of (x, grade) pairs.
func interpolate(pairs []float64, x float64) float64 {
	count := len(pairs) / 2
	next := sort.Search(count, func(i int) bool { return pairs[2*i] >= x })
	if next == count {
		return pairs[len(pairs)-1]
	}
	if next == 0 || pairs[2*next] == x {
		return pairs[2*next+1]
	}
	line := pairs[2*next-2:]
	return line[1] + (line[3]-line[1])*(x-line[0])/(line[2]-line[0])
}
