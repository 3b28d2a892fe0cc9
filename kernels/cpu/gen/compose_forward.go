package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// term emits dst = the term of a scalar and the vector at b.
type term func(dst reg.VecPhysical, b Mem)

// norm describes the forward pass of a composition.
type norm struct {
	name             string
	selects, flushes bool
	// setUp loads constants, and returns what turns a scalar into its terms.
	setUp func() func(a reg.VecPhysical) term
	// join adds a term to a sum. The product, whose sums are pairs, has none.
	join func(...Op)
}

// Keys that are not negative are ordered like integers, which more execution units can compare.
func (m *machine) norms() []norm {
	plain := func(combine func(...Op)) func() func(reg.VecPhysical) term {
		return func() func(reg.VecPhysical) term {
			return func(a reg.VecPhysical) term { return func(dst reg.VecPhysical, b Mem) { combine(b, a, dst) } }
		}
	}
	return []norm{
		{name: "MinMax", selects: true, setUp: plain(VPMINSD), join: VPMAXSD},
		{name: "MaxProduct", selects: true, flushes: true, setUp: plain(VMULPS), join: VPMAXSD},
		{name: "Product", flushes: true, setUp: plain(VMULPS)},
		{name: "Lukasiewicz", setUp: m.boundedSum, join: VADDPS},
		{name: "Godel", selects: true, setUp: func() func(reg.VecPhysical) term { return m.implication(false) }, join: VMAXPS},
		{name: "Goguen", selects: true, flushes: true, setUp: func() func(reg.VecPhysical) term { return m.implication(true) }, join: VMAXPS},
	}
}

func (m *machine) boundedSum() func(reg.VecPhysical) term {
	zero := m.broadcast(literal(0))
	return func(a reg.VecPhysical) term {
		return func(dst reg.VecPhysical, b Mem) {
			VADDPS(b, a, dst)
			VPMAXSD(zero, dst, dst)
		}
	}
}

func (m *machine) implication(divides bool) func(reg.VecPhysical) term {
	none, tiny := m.broadcast(literal(-1)), m.broadcast(literal(-0x1p-126))
	return func(a reg.VecPhysical) term {
		scale := m.vector()
		if divides {
			VMINPS(tiny, a, scale)
			VDIVPS(scale, none, scale)
		}
		return func(dst reg.VecPhysical, b Mem) {
			VMOVUPS(b, dst)
			holds := m.where(reg.K1, a, isAtLeast, dst)
			if divides {
				VMULPS(scale, dst, dst)
			}
			m.replace(dst, none, holds)
		}
	}
}

func (m *machine) live(n norm) {
	m.function("live"+n.name, "func(live []uint64, scalars, tops, floors []float32)")
	termsOf, floor := n.setUp(), m.broadcast(literal(0))
	tops, floors := load(argument("tops")), load(argument("floors"))
	withoutDenormals(n.flushes, func() {
		m.masks(func() {
			if n.selects {
				VBROADCASTSS(Mem{Base: floors}, floor)
				ADDQ(U8(4), floors)
			}
		}, func(scalars reg.VecPhysical, offset int) reg.Register {
			bound := m.vector()
			termsOf(scalars)(bound, Mem{Base: tops, Disp: offset})
			return m.where(reg.K1, bound, isGreater, floor)
		})
	})
}

func (m *machine) join(n norm) {
	m.function("join"+n.name, "func(sums, scalars, panel []float32, live []uint64, cols int)")
	termsOf, allSums, panel := n.setUp(), load(argument("sums")), load(argument("panel"))
	withoutDenormals(n.flushes, func() {
		if n.join == nil {
			m.joinFactors(allSums, panel)
			return
		}
		m.walk(8, func(width int, offset reg.Register) rowWork {
			sums := m.loadRow(width, indexed(allSums, offset))
			return rowWork{
				visit: func(a reg.VecPhysical, row reg.Register) {
					ADDQ(panel, row)
					emitTerm := termsOf(a)
					m.eachVector(sums, Mem{Base: row}, func(_ int, sum reg.VecPhysical, b Mem) {
						v := m.vector()
						emitTerm(v, b)
						n.join(v, sum, sum)
					})
				},
				finish: func() { m.storeRow(sums, indexed(allSums, offset)) },
			}
		})
	})
}

// joinFactors carries, beside each product, the sum of the products that leave one factor out.
// Once a factor is 0, that is the product of the others, and no branch has been needed.
func (m *machine) joinFactors(allSums, panel reg.Register) {
	zero, one := m.broadcast(literal(0)), m.broadcast(literal(1))
	m.walk(m.pick(4, 8), func(width int, offset reg.Register) rowWork {
		whole, allButOne := m.loadRow(width, indexed(allSums, offset)), m.vectors(width)
		for i, trace := range whole {
			VSUBPS(trace, zero, allButOne[i])
			VMAXPS(zero, allButOne[i], allButOne[i])
			VMAXPS(zero, trace, trace)
		}
		return rowWork{
			visit: func(a reg.VecPhysical, row reg.Register) {
				ADDQ(panel, row)
				m.eachVector(whole, Mem{Base: row}, func(i int, product reg.VecPhysical, b Mem) {
					factor := m.vector()
					VMOVUPS(b, factor)
					VFNMADD213PS(one, a, factor)
					VFMADD213PS(product, factor, allButOne[i])
					VMULPS(factor, product, product)
				})
			},
			finish: func() {
				m.eachVector(whole, indexed(allSums, offset), func(i int, trace reg.VecPhysical, at Mem) {
					VSUBPS(allButOne[i], zero, allButOne[i])
					m.replace(trace, allButOne[i], m.where(reg.K1, trace, isEqual, zero))
					VMOVUPS(trace, at)
				})
			},
		}
	})
}
