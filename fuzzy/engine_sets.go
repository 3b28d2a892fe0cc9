package fuzzy

import (
	"math"
	"sort"
	"strconv"
)

// Trapezoid is the fuzzy set that rises from 0 at A to 1 at B, and falls from 1 at C to 0 at D.
// An upright edge (A = B or C = D) has the grade 1 on it. Infinite A and B, or C and D, make a
// shoulder.
type Trapezoid struct{ A, B, C, D float64 }

// Triangle is the trapezoid with its peak at b.
func Triangle(a, b, c float64) Trapezoid { return Trapezoid{a, b, b, c} }

// Grade is the membership of x.
func (t Trapezoid) Grade(x float64) float64 {
	switch {
	case x < t.A || x > t.D:
		return 0
	case x < t.B:
		return (x - t.A) / (t.B - t.A)
	case x <= t.C:
		return 1
	}
	return (t.D - x) / (t.D - t.C)
}

// Bell is the fuzzy set with the grade 1 / (1 + |(x - Centre) / Width|^(2 Slope)).
type Bell struct{ Width, Slope, Centre float64 }

// Grade is the membership of x.
func (b Bell) Grade(x float64) float64 {
	z := math.Abs((x - b.Centre) / b.Width)
	switch power := 2 * b.Slope * logarithm(z); {
	case !(z > 1e-300 && z < 1e300):
		return 1 / (1 + math.Pow(z, 2*b.Slope))
	case !(math.Abs(power) < faintest):
		return 1 / (1 + math.Exp(power))
	case power > 0:
		ratio := decay(power)
		return ratio / (1 + ratio)
	default:
		return 1 / (1 + decay(-power))
	}
}

// Sigmoid is the open-ended fuzzy set with the grade 1 / (1 + exp(-Slope (x - Centre))).
type Sigmoid struct{ Slope, Centre float64 }

// Grade is the membership of x.
func (s Sigmoid) Grade(x float64) float64 { return 1 / (1 + math.Exp(-s.Slope*(x-s.Centre))) }

// EvenGaussians spreads m sets from lo to hi so that neighbours cross at the grade 0.5.
// A lone set sits in the middle, with the grade 0.5 at both ends.
func EvenGaussians(lo, hi float64, m int) []Gaussian {
	width := (hi - lo) / float64(max(m-1, 1)) / math.Sqrt(8*math.Ln2)
	sets := make([]Gaussian, m)
	for i := range sets {
		sets[i] = Gaussian{evenPoint(lo, hi, i, m), width}
	}
	return sets
}

// EvenTriangles spreads m sets from lo to hi so that their grades sum to 1 everywhere: the first
// and the last stay at 1 beyond the range.
func EvenTriangles(lo, hi float64, m int) []Trapezoid {
	sets := make([]Trapezoid, m)
	for i := range sets {
		sets[i] = Triangle(evenPoint(lo, hi, i-1, m), evenPoint(lo, hi, i, m), evenPoint(lo, hi, i+1, m))
		if i == 0 {
			sets[i].A, sets[i].B = math.Inf(-1), math.Inf(-1)
		}
		if i == m-1 {
			sets[i].C, sets[i].D = math.Inf(1), math.Inf(1)
		}
	}
	return sets
}

func evenPoint(lo, hi float64, i, m int) float64 {
	if m == 1 {
		return (lo + hi) / 2
	}
	return lo + (hi-lo)*float64(i)/float64(m-1)
}

// nearestPoint is an index in some rising points.
func nearestPoint(points []float64, x float64) int {
	return sort.Search(len(points)-1, func(i int) bool { return x <= points[i]/2+points[i+1]/2 })
}

// LabelNames returns the usual names of m sets in rising order. Seven are NB, NM, NS, ZE, PS, PM
// and PB: negative big, medium and small, about zero, and positive small, medium and big.
// A count with no usual names gets L0, L1 and so on.
func LabelNames(m int) []string {
	switch m {
	case 2:
		return []string{"N", "P"}
	case 3:
		return []string{"N", "ZE", "P"}
	case 5:
		return []string{"NB", "NS", "ZE", "PS", "PB"}
	case 7:
		return []string{"NB", "NM", "NS", "ZE", "PS", "PM", "PB"}
	case 9:
		return []string{"NVB", "NB", "NM", "NS", "ZE", "PS", "PM", "PB", "PVB"}
	}
	names := make([]string, m)
	for i := range names {
		names[i] = "L" + strconv.Itoa(i)
	}
	return names
}
