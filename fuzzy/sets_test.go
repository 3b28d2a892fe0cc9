package fuzzy

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func grades(set interface{ Grade(float64) float64 }, points ...float64) []float64 {
	var all []float64
	for _, x := range points {
		all = append(all, set.Grade(x))
	}
	return all
}

func TestShapes(t *testing.T) {
	wantNear(t, "Gaussian", grades(Gaussian{3, 2}, 3, 5), 1, 0.606531)
	wantNear(t, "trapezoid", grades(Trapezoid{0, 2, 3, 7}, -1, 0, 1, 2, 3, 6, 7, 8), 0, 0, 0.5, 1, 1, 0.25, 0, 0)
	wantNear(t, "upright edges", grades(Trapezoid{1, 1, 2, 2}, 0.999, 1, 2, 2.001), 0, 1, 1, 0)
	wantNear(t, "triangle", grades(Triangle(0, 0, 100), -1, 0, 50), 0, 1, 0.5)
	wantNear(t, "bell", grades(Bell{2, 2, 0}, 0, 1, -2), 1, 0.941176, 0.5)
	wantNear(t, "sigmoid", grades(Sigmoid{2, 1}, 1, 2, -1000), 0.5, 0.880797, 0)
	if !math.IsNaN(Triangle(0, 1, 2).Grade(math.NaN())) {
		t.Error("NaN has a grade")
	}
}

func TestEvenPartitions(t *testing.T) {
	var atHalf []float64
	for _, set := range EvenTriangles(-1, 1, 7) {
		atHalf = append(atHalf, set.Grade(0.5))
	}
	wantNear(t, "seven triangles", atHalf, 0, 0, 0, 0, 0.5, 0.5, 0)
	sets := EvenGaussians(1, 3, 3)
	wantNear(t, "Gaussians", []float64{sets[0].Centre, sets[2].Centre, sets[1].Width, sets[0].Grade(1.5), sets[1].Grade(1.5)}, 1, 3, 0.424661, 0.5, 0.5)
	wantNear(t, "a lone Gaussian", grades(EvenGaussians(1, 3, 1)[0], 1, 2, 3), 0.5, 1, 0.5)
	rapid.Check(t, func(t *rapid.T) {
		x, sum := rapid.Float64Range(-10, 10).Draw(t, "x"), 0.0
		for _, set := range EvenTriangles(-2, 5, rapid.IntRange(1, 12).Draw(t, "sets")) {
			sum += set.Grade(x)
		}
		wantNear(t, "sum of grades", []float64{sum}, 1)
	})
}

func TestLabelNames(t *testing.T) {
	for _, want := range []string{"N P", "N ZE P", "L0 L1 L2 L3", "NB NS ZE PS PB", "NB NM NS ZE PS PM PB", "NVB NB NM NS ZE PS PM PB PVB"} {
		if got := strings.Join(LabelNames(len(strings.Fields(want))), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDefuzzifiers(t *testing.T) {
	points, set := []float64{0, 1, 2, 3, 4}, []float64{0.1, 0.8, 0.8, 0.5, 0.3}
	var values []float64
	for i, defuzzify := range []Defuzzifier{Centroid, FirstOfMaxima, LastOfMaxima, MeanOfMaxima, Bisector} {
		value, fired := defuzzify(points, set)
		if _, empty := defuzzify(points, make([]float64, 5)); !fired || empty {
			t.Errorf("defuzzifier %d: fired is %v for a set, and %v for zeros", i, fired, empty)
		}
		values = append(values, value)
	}
	wantNear(t, "values", values, 2.04, 1, 2, 1.5, 2)

	const step = 1e-7
	var slopes []float64
	for j := range set {
		set[j] += step
		moved, _ := Centroid(points, set)
		set[j] -= step
		slopes = append(slopes, (moved-values[0])/step)
	}
	wantNear(t, "the centroid's gradient", slopes, -0.816, -0.416, -0.016, 0.384, 0.784)
}

func TestBellFollowsItsFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bell, x := Bell{Width: 3, Slope: rapid.Float64Range(-5, 30).Draw(t, "slope")}, rapid.Float64().Draw(t, "x")
		got, want := bell.Grade(x), 1/(1+math.Pow(math.Abs(x/3), 2*bell.Slope))
		// A small grade is exp(-p) for p = 2 slope ln|x/3|, so its relative error is the absolute error of p:
		// a few roundings of p, and 2 slope times that of the logarithm. A subnormal grade may be 0.
		const epsilon, smallest = 0x1p-52, 0x1p-1022
		p := -math.Log(max(want, smallest))
		tolerance := 4*epsilon*(1+p+2*math.Abs(bell.Slope))*want + smallest
		if !(math.Abs(got-want) <= tolerance) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
