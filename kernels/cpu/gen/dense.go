package main

import (
	"math"
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var signBit = sync.OnceValue(func() Mem { return ConstData("signBit", U32(1<<31)) })

// sigmoids loads the constants, and returns an emitter that sets tail = exp(−|z|) and y to the
// sigmoid of z.
func (m *machine) sigmoids() func(y, tail, z reg.VecPhysical) {
	power := m.exponentials("softmaxFloor")
	return func(y, tail, z reg.VecPhysical) {
		VBROADCASTSS(signBit(), y)
		VORPS(z, y, tail)
		VANDPS(z, y, y)
		m.scope(func() { VMULPS(m.broadcast(literal(math.Log2E)), tail, tail) })
		power(tail)
		m.scope(func() {
			one := m.broadcast(literal(1))
			VORPS(one, y, y)
			VMAXPS(tail, y, y)
			VADDPS(tail, one, one)
			VDIVPS(one, y, y)
		})
	}
}

// eachBiased runs body on each vector of the named tiles, with z set to the first's plus its row's bias.
func (m *machine) eachBiased(z reg.VecPhysical, tiles []string, body func(rows []reg.Register, offset reg.Register)) {
	end, bias := loadBytes("cols", 4), load(argument("biases"))
	eachRow(tiles, func(rows []reg.Register) {
		m.across(end, func(offset reg.Register) {
			VBROADCASTSS(Mem{Base: bias}, z)
			VADDPS(indexed(rows[0], offset), z, z)
			body(rows, offset)
		})
		ADDQ(U8(4), bias)
	})
}

func (m *machine) denseSigmoid() {
	m.function("denseSigmoid", "func(z Tile, biases []float32, rows, cols int)")
	sigmoid, y, tail, z := m.sigmoids(), m.vector(), m.vector(), m.vector()
	m.eachBiased(z, []string{"z"}, func(rows []reg.Register, offset reg.Register) {
		sigmoid(y, tail, z)
		VMOVUPS(y, indexed(rows[0], offset))
	})
}

// damp multiplies delta by y·(1 − y), and overwrites y.
func damp(delta, y reg.VecPhysical) {
	VFNMADD231PS(y, y, y)
	VMULPS(y, delta, delta)
}

func (m *machine) denseDamp() {
	m.function("denseDamp", "func(delta, h Tile, rows, cols int)")
	delta, h := m.vector(), m.vector()
	m.eachOfTiles([]string{"delta", "h"}, func(at []Mem) {
		VMOVUPS(at[0], delta)
		VMOVUPS(at[1], h)
		damp(delta, h)
		VMOVUPS(delta, at[0])
	})
}

// denseCompare emits a loss, which is scale times what term leaves in z. Term leaves the gradient
// by z in t, and may overwrite the others.
func (m *machine) denseCompare(name string, scale float32, term func(z, t, y, tail reg.VecPhysical)) {
	m.function(name, "func(targets, z Tile, biases, weights []float32, gain float32, rows, cols int) float32")
	sigmoid, y, tail, z, total := m.sigmoids(), m.vector(), m.vector(), m.vector(), m.vector()
	weights := load(argument("weights"))
	m.zero(total)
	m.eachBiased(z, []string{"z", "targets"}, func(rows []reg.Register, offset reg.Register) {
		sigmoid(y, tail, z)
		t := m.vector()
		VMOVUPS(indexed(rows[1], offset), t)
		m.scope(func() { term(z, t, y, tail) })
		VMOVUPS(indexed(weights, offset), y)
		VFMADD231PS(y, z, total)
		VMULPS(m.broadcast(argument("gain")), y, y)
		VMULPS(y, t, t)
		VMOVUPS(t, indexed(rows[1], offset))
	})
	m.fold(total, VADDPS)
	VMULSS(literal(scale), total.AsX(), total.AsX())
	VMOVSS(total.AsX(), must(ReturnIndex(0).Resolve()).Addr)
}

func (m *machine) denseSquaredError() {
	m.denseCompare("denseSquaredError", 0.5, func(z, t, y, _ reg.VecPhysical) {
		VSUBPS(t, y, t)
		VMULPS(t, t, z)
		damp(t, y)
	})
}

func (m *machine) denseLinear() {
	m.denseCompare("denseLinear", 1, func(z, t, y, _ reg.VecPhysical) {
		VMULPS(t, y, z)
		damp(t, y)
	})
}

// denseCrossEntropy takes ln(1 + tail) from the series of 2·artanh(s), where s = tail/(2 + tail) ≤ ⅓.
func (m *machine) denseCrossEntropy() {
	m.denseCompare("denseCrossEntropy", 1, func(z, t, y, tail reg.VecPhysical) {
		const lastPower = 13
		v, series := m.vector(), m.vector()
		m.zero(v)
		VMAXPS(z, v, v)
		VFNMADD213PS(v, t, z)
		VSUBPS(t, y, t)
		VBROADCASTSS(literal(2), v)
		VADDPS(tail, v, v)
		VDIVPS(v, tail, tail)
		VMULPS(tail, tail, y)
		VBROADCASTSS(literal(2.0/lastPower), series)
		for n := lastPower - 2; n > 0; n -= 2 {
			VBROADCASTSS(literal(2/float32(n)), v)
			VFMADD213PS(v, y, series)
		}
		VFMADD231PS(tail, series, z)
	})
}

func (m *machine) denseChoose() {
	m.function("denseChoose", "func(dst, a, b, first, second []float32)")
	a, first, v := m.vector(), m.vector(), m.vector()
	m.eachElement(dstLength(), []string{"dst", "a", "b", "first", "second"}, func(at []Mem) {
		VMOVUPS(at[1], a)
		VMOVUPS(at[4], v)
		VMOVUPS(at[3], first)
		m.replace(v, first, m.where(reg.K1, a, isAtMost, at[2]))
		VMOVUPS(v, at[0])
	})
}
