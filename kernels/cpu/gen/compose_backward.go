package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// reach describes the largest trace to which a scalar can pass a gradient.
type reach struct {
	name string
	// test compares scalars with floors.
	test func(scalars, zero, one reg.VecPhysical, floors Mem) reg.Register
}

func (m *machine) reaches() []reach {
	return []reach{
		{"Key", func(scalars, _, _ reg.VecPhysical, floors Mem) reg.Register {
			return m.where(reg.K1, scalars, isAtLeast, floors)
		}},
		{"Product", func(scalars, zero, one reg.VecPhysical, floors Mem) reg.Register {
			k := m.where(reg.K1, one, isAtLeast, floors)
			m.andWhere(k, scalars, isGreater, zero)
			return k
		}},
		{"Lukasiewicz", func(_, _, one reg.VecPhysical, floors Mem) reg.Register {
			return m.where(reg.K1, one, isAtLeast, floors)
		}},
	}
}

func (m *machine) reach(r reach) {
	m.function("reach"+r.name, "func(live []uint64, scalars, floors []float32)")
	zero, one, floors := m.broadcast(literal(0)), m.broadcast(literal(1)), load(argument("floors"))
	m.masks(func() {}, func(scalars reg.VecPhysical, offset int) reg.Register {
		return r.test(scalars, zero, one, Mem{Base: floors, Disp: offset})
	})
}

// pull describes how one term adds to a gradient.
type pull struct {
	name    string
	flushes bool
	// setUp loads constants, and returns the emitter.
	setUp func() func(pullTerm)
}

// pullTerm is the operands of one vector of terms. The emitter may overwrite the trace.
type pullTerm struct {
	*machine
	sum, own, other, trace reg.VecPhysical
	gain                   Mem
}

// add adds the gain, or if scaled the gain times the other side, in the lanes of k.
func (t pullTerm) add(k reg.Register, scaled bool) {
	switch {
	case t.wide() && scaled:
		VFMADD231PS(t.gain, t.other, k, t.sum)
	case t.wide():
		VADDPS(t.gain, t.sum, k, t.sum)
	case scaled:
		VANDPS(t.gain, k, k)
		VFMADD231PS(k, t.other, t.sum)
	default:
		VANDPS(t.gain, k, k)
		VADDPS(k, t.sum, t.sum)
	}
}

// wins finds the terms that equal the trace.
func (t pullTerm) wins(combine func(...Op)) reg.Register {
	term := t.vector()
	combine(t.other, t.own, term)
	return t.where(reg.K1, term, isEqual, t.trace)
}

func (m *machine) pulls() []pull {
	return []pull{
		{"pullMinMaxInputs", false, func() func(pullTerm) { return pullMinMax(isGreater) }},
		{"pullMinMaxMatrix", false, func() func(pullTerm) { return pullMinMax(isAtLeast) }},
		{"pullMaxProduct", true, func() func(pullTerm) { return func(t pullTerm) { t.add(t.wins(VMULPS), true) } }},
		{"pullProduct", true, m.pullProduct},
		{"pullLukasiewicz", false, m.pullLukasiewicz},
		{"directMinMax", false, func() func(pullTerm) { return m.direct(VPMINSD, false) }},
		{"directMaxProduct", true, func() func(pullTerm) { return m.direct(VMULPS, true) }},
	}
}

func pullMinMax(otherAgainstTrace U8) func(pullTerm) {
	return func(t pullTerm) {
		k := t.where(reg.K1, t.own, isEqual, t.trace)
		t.andWhere(k, t.other, otherAgainstTrace, t.trace)
		t.add(k, false)
	}
}

// pullProduct divides by −1 in place of a factor of 0. The quotient is then positive just where it
// is the product of the other factors.
func (m *machine) pullProduct() func(pullTerm) {
	zero, one, minusOne := m.broadcast(literal(0)), m.broadcast(literal(1)), m.broadcast(literal(-1))
	return func(t pullTerm) {
		factor := m.vector()
		VMOVAPS(t.own, factor)
		VFNMADD213PS(one, t.other, factor)
		m.replace(factor, minusOne, m.where(reg.K1, factor, isEqual, zero))
		VDIVPS(factor, t.trace, t.trace)
		VMAXPS(zero, t.trace, t.trace)
		VMULPS(t.gain, t.other, factor)
		VFMADD231PS(factor, t.trace, t.sum)
	}
}

func (m *machine) pullLukasiewicz() func(pullTerm) {
	zero, one := m.broadcast(literal(0)), m.broadcast(literal(1))
	return func(t pullTerm) {
		k := m.where(reg.K1, t.trace, isAtMost, one)
		VADDPS(t.own, t.other, t.trace)
		m.andWhere(k, t.trace, isAtLeast, zero)
		t.add(k, false)
	}
}

func (m *machine) direct(combine func(...Op), scaled bool) func(pullTerm) {
	sign := m.broadcast(argument("sign"))
	return func(t pullTerm) {
		k, helps := t.wins(combine), m.where(reg.K2, t.other, isGreater, t.trace)
		tooLow := t.trace // in its sign bits
		VXORPS(t.gain, sign, tooLow)
		if m.wide() {
			VPMOVD2M(tooLow, reg.K3)
			KANDW(helps, reg.K3, helps)
			KANDNW(k, reg.K3, k)
			KORW(helps, k, k)
		} else {
			VBLENDVPS(tooLow, helps, k, k)
		}
		t.add(k, scaled)
	}
}

func (m *machine) pull(p pull) {
	m.function(p.name, "func(sums, own, scalars, panel, gains []float32, live []uint64, cols int, sign float32)")
	emit := p.setUp()
	allSums, allOwn, panel, gains := load(argument("sums")), load(argument("own")), load(argument("panel")), load(argument("gains"))
	withoutDenormals(p.flushes, func() {
		m.walk(4, func(width int, offset reg.Register) rowWork {
			sums, own := m.loadRow(width, indexed(allSums, offset)), m.loadRow(width, indexed(allOwn, offset))
			return rowWork{
				visit: func(other reg.VecPhysical, row reg.Register) {
					m.eachVector(sums, indexed(panel, row), func(i int, sum reg.VecPhysical, at Mem) {
						trace := m.vector()
						VMOVUPS(at, trace)
						emit(pullTerm{m, sum, own[i], other, trace, indexed(gains, row).Offset(i * m.bytes)})
					})
				},
				finish: func() { m.storeRow(sums, indexed(allSums, offset)) },
			}
		})
	})
}
