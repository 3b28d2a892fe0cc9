package graph

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

// integrates reports an output that asks for integrals, and is a sum of clipped trapezoids whose
// tops reach its points.
func (s *inference) integrates(k int) bool {
	output := s.Outputs[k]
	return output.Integrated && output.Aggregation == "sum" && len(output.Points) > 1 && !slices.ContainsFunc(s.recalls[k], func(r recall) bool {
		term := output.Terms[r.term]
		p := term.Parameters
		return r.implication != "min" || r.hedges != "" || term.Shape != "triangle" && term.Shape != "trapezoid" || term.Height != 0 && term.Height != 1 ||
			p[1].Value > output.Points[len(output.Points)-1] || p[len(p)-2].Value < output.Points[0]
	})
}

// integrals gives the moment and the area of such a sum, over the stretch that the points stand for.
// At each height a trapezoid is an interval, so one clipped at s has the area ∫ right − left and the
// moment ∫ (right² − left²)/2, from 0 to s. Both are cubics in s.
func (s *inference) integrals(k int) (moment, area circuit.Value) {
	output := s.Outputs[k]
	first, last := output.Points[0], output.Points[len(output.Points)-1]
	half := (last - first) / float64(len(output.Points)-1) / 2
	byTerm := make([][]recall, len(output.Terms))
	for _, r := range s.recalls[k] {
		byTerm[r.term] = append(byTerm[r.term], r)
	}
	var moments, areas []circuit.Value
	for t, recalls := range byTerm {
		if recalls == nil {
			continue
		}
		p, whole := output.Terms[t].Parameters, s.powerSums(recalls, s.Constant(1))
		left, leftSquared := s.flankIntegrals(recalls, whole, p[0], p[1], first-half, -1)
		right, rightSquared := s.flankIntegrals(recalls, whole, p[len(p)-1], p[len(p)-2], last+half, 1)
		moments, areas = append(moments, s.Sub(rightSquared, leftSquared)), append(areas, s.Sub(right, left))
	}
	return s.Line(s.Add(moments...), 0.5, 0), s.Add(areas...)
}

// powerSums is Σ weight·u, Σ weight·u² and Σ weight·u³, where u is a strength up to a ceiling.
func (f *formula) powerSums(recalls []recall, ceiling circuit.Value) (sums [3]circuit.Value) {
	var products [3][]circuit.Value
	for _, r := range recalls {
		u := f.Weaker(r.strength, ceiling)
		for i, power := range []circuit.Value{u, f.square(u), f.Mul(f.square(u), u)} {
			products[i] = append(products[i], power, r.weight)
		}
	}
	return [3]circuit.Value{f.Dot(products[0]...), f.Dot(products[1]...), f.Dot(products[2]...)}
}

// flankIntegrals sums ∫ x and ∫ x² over the recalls, where x goes from a foot at the height 0 to a
// top at 1, but not outwards past an end.
func (f *formula) flankIntegrals(recalls []recall, whole [3]circuit.Value, from, to Number, end, outwards float64) (plain, squared circuit.Value) {
	foot, top := f.number(from), f.number(to)
	if f.IsInfinite(foot) || f.IsInfinite(top) {
		return f.Line(whole[0], end, 0), f.Line(whole[0], end*end, 0)
	}
	limit, lean := f.Constant(end), f.Sub(top, foot)
	below := [3]circuit.Value{f.Constant(0), f.Constant(0), f.Constant(0)}
	if from.Log || outwards*from.Value+math.Abs(from.Scale) > outwards*end {
		crossing := f.IfLess(f.Line(top, outwards, 0), f.Constant(outwards*end), f.positive(f.along(limit, foot, top)), f.Constant(1))
		below = f.powerSums(recalls, f.Held(crossing)) // x is continuous there, so moving it changes nothing
	}
	var above [3]circuit.Value
	for i := range above {
		above[i] = f.Sub(whole[i], below[i])
	}
	return f.Dot(below[0], limit, above[0], foot, above[1], f.Line(lean, 0.5, 0)),
		f.Dot(below[0], f.square(limit), above[0], f.square(foot), above[1], f.Mul(foot, lean), above[2], f.Line(f.square(lean), 1.0/3, 0))
}
