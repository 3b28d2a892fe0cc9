package circuit

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Dot is the sum of the products of neighbours: v[0]·v[1] + v[2]·v[3] + …
func (b *Builder) Dot(v ...Value) Value {
	overRows := slices.ContainsFunc(v, func(v Value) bool { return v.scope == perRow })
	var scaled, weighed, multiplied []Value // pairs, of which the second varies less
	constant := 0.0
	for pair := range slices.Chunk(v, 2) {
		x, factor := pair[0], pair[1]
		if x.scope < factor.scope {
			x, factor = factor, x
		}
		switch {
		case x.scope == fixed:
			constant += x.constant * factor.constant
		case factor.scope == fixed && factor.constant == 0:
		case overRows && x.scope == shared:
			weighed = append(weighed, b.one, b.Mul(x, factor))
		case factor.scope == fixed:
			scaled = append(scaled, x, factor)
		case overRows && factor.scope == shared:
			weighed = append(weighed, x, factor)
		default:
			multiplied = append(multiplied, x, factor)
		}
	}
	if len(scaled)+len(weighed)+len(multiplied) == 0 {
		return b.Constant(constant)
	}
	if constant != 0 {
		scaled = append(scaled, b.one, b.Constant(constant))
	}
	if slices.ContainsFunc(v, func(v Value) bool { return v.loop != nil }) { // whose places move with the turn
		multiplied, weighed = append(multiplied, weighed...), nil
	}
	if multiplied != nil {
		products := b.gate(kernels.GateMultiply, multiplied...)
		if overRows {
			products = b.Local(products)
		}
		scaled = append(scaled, products, b.one)
	}
	n := node{kind: kernels.GateScale}
	if weighed != nil {
		n = node{kind: kernels.GateWeigh, port: SharedPort, scope: perRow}
	} else if len(scaled) == 2 && scaled[1] == b.one {
		return scaled[0]
	}
	for pair := range slices.Chunk(append(weighed, scaled...), 2) {
		arg := bits(pair[1].constant)
		if weighed != nil {
			arg = b.placeOf(pair[1])
		}
		n.in, n.args = append(n.in, pair[0]), append(n.args, arg)
	}
	return b.add(n)
}

// Add is the sum.
func (b *Builder) Add(values ...Value) Value {
	var pairs []Value
	for _, v := range values {
		pairs = append(pairs, v, b.one)
	}
	return b.Dot(pairs...)
}

// Sub is x − y.
func (b *Builder) Sub(x, y Value) Value { return b.Dot(x, b.one, y, b.Constant(-1)) }

// Mul is x·y.
func (b *Builder) Mul(x, y Value) Value {
	return b.once(kernels.GateMultiply, x, y, func() Value { return b.Dot(x, y) })
}

// operation is two operands and what joins them.
type operation struct {
	kind kernels.GateKind
	x, y Value
}

// once lets rules that have conditions in common share the work on them.
func (b *Builder) once(kind kernels.GateKind, x, y Value, build func() Value) Value {
	key := operation{kind, x, y}
	if b.known[key] == nil {
		b.known[key] = build()
	}
	return b.known[key]
}

// Line is slope·x + offset.
func (b *Builder) Line(x Value, slope, offset float64) Value {
	return b.Dot(x, b.Constant(slope), b.one, b.Constant(offset))
}

// Div is x/y, or 0 if y is 0.
func (b *Builder) Div(x, y Value) Value {
	if y.scope < x.scope {
		return b.Mul(x, b.gate(kernels.GateDivide, b.one, y))
	}
	return b.gate(kernels.GateDivide, x, y)
}

// Weaker is the smaller of two. On a tie each gets the whole gradient.
func (b *Builder) Weaker(x, y Value) Value {
	return b.once(kernels.GateMin, x, y, func() Value { return b.extreme(kernels.GateMin, false, []Value{x, y}) })
}

// Min is the smallest. Those that tie share the gradient, which is right where they are copies of one value.
func (b *Builder) Min(values ...Value) Value { return b.extreme(kernels.GateMin, true, values) }

// Max is the largest. Those that tie share the gradient.
func (b *Builder) Max(values ...Value) Value { return b.extreme(kernels.GateMax, true, values) }

// Held is v with no gradient.
func (b *Builder) Held(v Value) Value {
	n := b.gate(kernels.GateMax, v)
	n.held = true
	return n
}

func (b *Builder) extreme(kind kernels.GateKind, tiesShare bool, values []Value) Value {
	values = slices.Compact(slices.SortedFunc(slices.Values(values), func(a, b Value) int { return a.id - b.id }))
	if len(values) == 1 {
		return values[0]
	}
	n := b.gate(kind, values...)
	n.tiesShare = tiesShare
	return n
}

// IfLess is then if x < y, or else otherwise. The other of the two must be finite too.
func (b *Builder) IfLess(x, y, then, otherwise Value) Value {
	return b.gate(kernels.GateSelect, x, y, then, otherwise)
}

// Exp2 is 2^(factor·x).
func (b *Builder) Exp2(x Value, factor float64) Value {
	return b.add(node{kind: kernels.GateExp2, in: []Value{x}, args: []int32{bits(factor)}})
}

// Log2 is the logarithm to base 2, and −126 at 0.
func (b *Builder) Log2(x Value) Value { return b.gate(kernels.GateLog2, x) }

// IsInfinite reports whether v is an infinite constant.
func (*Builder) IsInfinite(v Value) bool { return math.IsInf(v.constant, 0) }
