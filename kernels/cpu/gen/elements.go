package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachElement runs body on the named slices, up to the first one's last multiple of Lanes.
func (m *machine) eachElement(length Mem, slices []string, body func(at []Mem)) {
	end, done := load(length), newLabel("done")
	ANDQ(I8(-shared("Lanes")), end)
	JZ(done)
	SHLQ(U8(2), end)
	var bases []reg.Register
	for _, slice := range slices {
		bases = append(bases, load(argument(slice)))
	}
	m.across(end, func(offset reg.Register) {
		var at []Mem
		for _, base := range bases {
			at = append(at, indexed(base, offset))
		}
		body(at)
	})
	place(done)
}

func dstLength() Mem { return must(Param("dst").Len().Resolve()).Addr }

func (m *machine) binary(name string, combine func(v, scale reg.VecPhysical, b Mem)) {
	m.function(name, "func(dst, a, b []float32, scale float32)")
	scale, v := m.broadcast(argument("scale")), m.vector()
	m.eachElement(dstLength(), []string{"dst", "a", "b"}, func(at []Mem) {
		VMOVUPS(at[1], v)
		combine(v, scale, at[2])
		VMOVUPS(v, at[0])
	})
}

func (m *machine) sum() {
	m.binary("sum", func(v, scale reg.VecPhysical, b Mem) { VFMADD231PS(b, scale, v) })
}

func (m *machine) product() {
	m.binary("product", func(v, scale reg.VecPhysical, b Mem) {
		VMULPS(b, v, v)
		VMULPS(scale, v, v)
	})
}

// exponentials loads the constants for 2^x, and returns an emitter that applies it to a register. The
// result is 0 below the named floor, and NaN stays NaN.
func (m *machine) exponentials(floorName string) func(x reg.VecPhysical) {
	constant := func(name string) reg.VecPhysical { return m.broadcast(literal(shared(name))) }
	floor, rounder := constant(floorName), constant("exp2Rounder")
	terms := []reg.VecPhysical{constant("exp2C5"), constant("exp2C4"), constant("exp2C3"), constant("exp2C2"), constant("exp2C1"), m.broadcast(literal(1))}
	return func(x reg.VecPhysical) {
		m.scope(func() {
			const notLess = U8(5)
			rounded, polynomial := m.vector(), m.vector()
			var kept reg.Register = reg.K1
			if !m.wide() {
				kept = m.vector()
			}
			VCMPPS(notLess, floor, x, kept)
			VADDPS(rounder, x, rounded)
			VSUBPS(rounder, rounded, polynomial)
			VSUBPS(polynomial, x, x)
			VMOVAPS(terms[0], polynomial)
			for _, term := range terms[1:] {
				VFMADD213PS(term, x, polynomial)
			}
			VPSLLD(U8(23), rounded, rounded)
			if m.wide() {
				VMULPS_Z(rounded, polynomial, kept, x)
			} else {
				VMULPS(rounded, polynomial, x)
				VANDPS(kept, x, x)
			}
		})
	}
}

func (m *machine) exp2() {
	m.function("exp2", "func(dst, a []float32, scale, gain float32)")
	power, ceiling := m.exponentials("exp2Floor"), m.broadcast(literal(shared("exp2Ceiling")))
	scale, gain, v := m.broadcast(argument("scale")), m.broadcast(argument("gain")), m.vector()
	m.eachElement(dstLength(), []string{"dst", "a"}, func(at []Mem) {
		VMULPS(at[1], scale, v)
		VMINPS(v, ceiling, v)
		power(v)
		VMULPS(gain, v, v)
		VMOVUPS(v, at[0])
	})
}

func (m *machine) adam() {
	m.function("adam", "func(b AdamBuffers, r AdamRates)")
	r := map[string]reg.VecPhysical{}
	for _, name := range []string{
		"FirstGain", "SecondGain", "Epsilon", "FirstCorrection", "SecondCorrection",
		"Rate", "MinRate", "MaxRate", "Penalty", "Min", "Max", "Averaging",
	} {
		r[name] = m.broadcast(argument("r." + name))
	}
	p, g, first, v := m.vector(), m.vector(), m.vector(), m.vector()
	// approach moves the running mean at an address towards target, and leaves it in mean.
	approach := func(mean, target, gain reg.VecPhysical, at Mem) {
		VSUBPS(at, target, mean)
		VFMADD213PS(at, gain, mean)
		VMOVUPS(mean, at)
	}
	// The operands are in the order that keeps a NaN.
	clamp := func(x, low, high reg.VecPhysical) {
		VMAXPS(x, low, x)
		VMINPS(x, high, x)
	}
	length := must(Param("b").Field("Params").Len().Resolve()).Addr
	m.eachElement(length, []string{"b.Params", "b.Gradient", "b.Anchor", "b.First", "b.Second", "b.Average"}, func(at []Mem) {
		VMOVUPS(at[0], p)
		VSUBPS(at[2], p, g)
		VFMADD213PS(at[1], r["Penalty"], g)
		approach(first, g, r["FirstGain"], at[3])
		VMULPS(g, g, g)
		approach(v, g, r["SecondGain"], at[4])
		VMULPS(r["SecondCorrection"], v, v)
		VSQRTPS(v, v)
		VADDPS(r["Epsilon"], v, v)
		VDIVPS(v, r["Rate"], v)
		clamp(v, r["MinRate"], r["MaxRate"])
		VMULPS(r["FirstCorrection"], first, first)
		VFNMADD231PS(first, v, p)
		clamp(p, r["Min"], r["Max"])
		VMOVUPS(p, at[0])
		approach(v, p, r["Averaging"], at[5])
	})
}
