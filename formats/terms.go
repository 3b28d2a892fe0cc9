package formats

import (
	"math"
	"slices"
	"strconv"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// These translate the terms that a format spells otherwise than package fuzzy.

func emptyTerm(name string) fuzzy.Term {
	return fuzzy.Term{Name: name, Shape: fuzzy.ShapeConstant, Parameters: []float64{0}}
}

// openShoulders reads a trapezoid's far corners as the infinities that they stand for.
func openShoulders(term fuzzy.Term) fuzzy.Term {
	if p := term.Parameters; term.Shape == fuzzy.ShapeTrapezoid && len(p) == 4 {
		if p[0] == -farCorner && p[1] == -farCorner {
			p[0], p[1] = math.Inf(-1), math.Inf(-1)
		}
		if p[2] == farCorner && p[3] == farCorner {
			p[2], p[3] = math.Inf(1), math.Inf(1)
		}
	}
	return term
}

// uncross turns MATLAB's trapezoid with b > c, whose flanks cross below 1, into the triangle under them.
func uncross(term fuzzy.Term) fuzzy.Term {
	if term.Shape != fuzzy.ShapeTrapezoid || len(term.Parameters) != 4 {
		return term
	}
	a, b, c, d := term.Parameters[0], term.Parameters[1], term.Parameters[2], term.Parameters[3]
	flanks := (b - a) + (d - c)
	switch crossed := a <= b && c <= d && b > c; {
	case !crossed || math.IsInf(flanks, 0):
		return term
	case d <= a:
		return emptyTerm(term.Name)
	}
	height := (d - a) / flanks
	peak := min(a+height*(b-a), d)
	if c == d {
		peak = d // exactly, for the edge is upright
	}
	return fuzzy.Term{Name: term.Name, Shape: fuzzy.ShapeTriangle, Parameters: []float64{a, peak, d}, Height: height}
}

// cross undoes uncross. It leaves any other term as it is.
func cross(term fuzzy.Term) fuzzy.Term {
	p := term.Parameters
	low := term.Shape == fuzzy.ShapeTriangle && term.Height > 0 && term.Height < 1
	if !low || p[0] == p[2] || math.IsInf(p[2]-p[0], 0) {
		return term
	}
	top := func(foot float64) float64 {
		if foot == p[1] {
			return foot
		}
		// Fewer digits give back the corner as it was typed.
		corner, _ := strconv.ParseFloat(strconv.FormatFloat(foot+(p[1]-foot)/term.Height, 'g', 15, 64), 64)
		return corner
	}
	corners := []float64{p[0], top(p[0]), top(p[2]), p[2]}
	return fuzzy.Term{Name: term.Name, Shape: fuzzy.ShapeTrapezoid, Parameters: corners}
}

// closeSplines gives a spline whose ends are in falling order, which makes it a step, both ends at
// the step. MATLAB has it half-way, and fuzzylite at the first end.
func closeSplines(term *fuzzy.Term, step func(first, second float64) float64) {
	if term.Shape != fuzzy.ShapeS && term.Shape != fuzzy.ShapeZ && term.Shape != fuzzy.ShapePi {
		return
	}
	for ends := range slices.Chunk(term.Parameters, 2) {
		if len(ends) == 2 && ends[0] > ends[1] {
			at := step(ends[0], ends[1])
			ends[0], ends[1] = at, at
		}
	}
}
