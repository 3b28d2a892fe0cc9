package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var slotBytes = 4 * count("SlotRows")

// interpreter emits the gates. Each holds a whole slot in y, and walks code over its From up to end.
type interpreter struct {
	*machine
	slots, table, sums, code, end reg.Register
	y                             []reg.VecPhysical
}

func (m *machine) gates() {
	m.function("gates", "func(slots []float32, code []int32, table, sums []float32, turns, stride int)")
	in := interpreter{m, load(argument("slots")), load(argument("table")), load(argument("sums")), GP64(), GP64(), m.vectors(slotBytes / m.bytes)}
	stride := loadBytes("stride", 4)
	withoutDenormals(true, func() {
		repeat(argument("turns"), func() {
			MOVQ(argument("code"), in.code)
			in.banks()
			ADDQ(stride, in.table)
			ADDQ(stride, in.sums)
		})
	})
}

func (in *interpreter) banks() {
	// In the order of kernels.GateKind. Each loads its constants, and returns the emitter of a gate.
	kinds := []func() func(){
		in.scale, in.weigh, in.multiply, in.multiply, in.route, in.extreme(VMINPS), in.extreme(VMAXPS),
		in.choose, in.divide, in.exp2, in.log2,
	}
	const total = 3
	next, done, kind, starts := newLabel("bank"), newLabel("done"), GP32(), make([]LabelRef, len(kinds))
	place(next)
	MOVL(Mem{Base: in.code}, kind)
	for i := range kinds {
		starts[i] = newLabel("kind")
		CMPL(kind, U8(i))
		JEQ(starts[i])
	}
	JMP(done)
	for i, prepare := range kinds {
		place(starts[i])
		in.scope(func() {
			gate, count := prepare(), in.number(1)
			ADDQ(U8(8), in.code)
			repeat(count, func() {
				to := in.number(0)
				LEAQ(Mem{Base: in.code, Index: in.number(1), Scale: 4, Disp: 8}, in.end)
				ADDQ(U8(8), in.code)
				gate()
				MOVQ(in.end, in.code)
				if i == total {
					in.addUp(Mem{Base: in.sums, Index: to, Scale: 4})
				} else {
					in.each(func(y reg.VecPhysical, at int) { VMOVUPS(y, Mem{Base: in.slots, Index: to, Scale: 4, Disp: at}) })
				}
			})
		})
		JMP(next)
	}
	place(done)
}

func (in *interpreter) entry(i int) Mem { return Mem{Base: in.code, Disp: 4 * i} }

func (in *interpreter) number(i int) reg.GPVirtual {
	r := GP64()
	MOVL(in.entry(i), r.As32())
	return r
}

func (in *interpreter) slot(i int) Mem { return Mem{Base: in.slots, Index: in.number(i), Scale: 4} }

func (in *interpreter) each(emit func(y reg.VecPhysical, at int)) {
	for i, y := range in.y {
		in.scope(func() { emit(y, i*in.bytes) })
	}
}

func (in *interpreter) loaded(src Mem) reg.VecPhysical {
	v := in.vector()
	VMOVUPS(src, v)
	return v
}

// terms emits one term of width numbers to start y, and a loop over the rest.
func (in *interpreter) terms(width int, term func(first bool)) {
	top, test := newLabel("term"), newLabel("test")
	in.scope(func() { term(true) })
	JMP(test)
	place(top)
	in.scope(func() { term(false) })
	place(test)
	ADDQ(U8(4*width), in.code)
	CMPQ(in.code, in.end)
	JLT(top)
}

func multiplyAdd(first bool, a Mem, b, y reg.VecPhysical) {
	if first {
		VMULPS(a, b, y)
	} else {
		VFMADD231PS(a, b, y)
	}
}

func (in *interpreter) linear(factor func() Mem) func() {
	return func() {
		in.terms(2, func(first bool) {
			a, f := in.slot(0), in.broadcast(factor())
			in.each(func(y reg.VecPhysical, at int) { multiplyAdd(first, a.Offset(at), f, y) })
		})
	}
}

func (in *interpreter) scale() func() { return in.linear(func() Mem { return in.entry(1) }) }

func (in *interpreter) weigh() func() {
	return in.linear(func() Mem { return Mem{Base: in.table, Index: in.number(1), Scale: 4} })
}

func (in *interpreter) multiply() func() {
	return func() {
		in.terms(2, func(first bool) {
			a, b := in.slot(0), in.slot(1)
			in.each(func(y reg.VecPhysical, at int) { multiplyAdd(first, a.Offset(at), in.loaded(b.Offset(at)), y) })
		})
	}
}

func (in *interpreter) addUp(sum Mem) {
	for half := len(in.y) / 2; half > 0; half /= 2 {
		for i := range half {
			VADDPS(in.y[i+half], in.y[i], in.y[i])
		}
	}
	in.addLanes(in.y[0], sum)
}

// addLanes adds all the lanes of v to a number in memory.
func (m *machine) addLanes(v reg.VecPhysical, sum Mem) {
	m.fold(v, VADDPS)
	VADDSS(sum, v.AsX(), v.AsX())
	VMOVSS(v.AsX(), sum)
}

func (in *interpreter) route() func() {
	return func() {
		self := in.slot(0)
		var held []reg.VecPhysical
		for i, y := range in.y {
			if in.zero(y); in.wide() {
				held = append(held, in.loaded(self.Offset(i*in.bytes)))
			}
		}
		ADDQ(U8(4), in.code)
		in.terms(2, func(bool) {
			b, c := in.slot(0), in.slot(1)
			in.each(func(y reg.VecPhysical, at int) {
				if in.wide() {
					VADDPS(c.Offset(at), y, in.where(reg.K1, held[at/in.bytes], isEqual, b.Offset(at)), y)
					return
				}
				mask := in.where(reg.K1, in.loaded(self.Offset(at)), isEqual, b.Offset(at))
				VANDPS(c.Offset(at), mask, mask)
				VADDPS(mask, y, y)
			})
		})
	}
}

func (in *interpreter) extreme(combine func(...Op)) func() func() {
	return func() func() {
		return func() {
			in.terms(1, func(first bool) {
				a := in.slot(0)
				in.each(func(y reg.VecPhysical, at int) {
					if first {
						VMOVUPS(a.Offset(at), y)
					} else {
						combine(a.Offset(at), y, y)
					}
				})
			})
		}
	}
}

func (in *interpreter) choose() func() {
	return func() {
		a, b, c, d := in.slot(0), in.slot(1), in.slot(2), in.slot(3)
		in.each(func(y reg.VecPhysical, at int) {
			mask := in.where(reg.K1, in.loaded(a.Offset(at)), isLess, b.Offset(at))
			VMOVUPS(d.Offset(at), y)
			in.replace(y, in.loaded(c.Offset(at)), mask)
		})
	}
}

func (in *interpreter) divide() func() {
	zero := in.broadcast(literal(0))
	return func() {
		a, b := in.slot(0), in.slot(1)
		in.each(func(y reg.VecPhysical, at int) {
			VDIVPS(b.Offset(at), in.loaded(a.Offset(at)), y)
			in.keep(y, in.where(reg.K1, zero, isUnequal, b.Offset(at)))
		})
	}
}

// unary applies a function that needs most of the registers: AVX2 passes y through memory.
func (in *interpreter) unary(prepare func() func(v reg.VecPhysical)) func() {
	return func() {
		if in.wide() {
			apply, a := prepare(), in.slot(0)
			in.each(func(y reg.VecPhysical, at int) {
				VMOVUPS(a.Offset(at), y)
				apply(y)
			})
			return
		}
		parked := AllocLocal(slotBytes)
		in.scope(func() {
			in.used = 0
			apply, a, v := prepare(), in.slot(0), in.vector()
			in.each(func(_ reg.VecPhysical, at int) {
				VMOVUPS(a.Offset(at), v)
				apply(v)
				VMOVUPS(v, parked.Offset(at))
			})
		})
		in.each(func(y reg.VecPhysical, at int) { VMOVUPS(parked.Offset(at), y) })
	}
}

func (in *interpreter) exp2() func() {
	return in.unary(func() func(reg.VecPhysical) {
		power, ceiling, factor := in.exponentials("exp2Floor"), in.broadcast(literal(shared("exp2Ceiling"))), in.broadcast(in.entry(1))
		return func(v reg.VecPhysical) {
			VMULPS(factor, v, v)
			VMINPS(v, ceiling, v)
			power(v)
		}
	})
}

// log2 splits x into 2^e·m with m within √2 of 1, and sums the series of 2·atanh((m − 1)/(m + 1)).
func (in *interpreter) log2() func() {
	return in.unary(func() func(reg.VecPhysical) {
		least, root, one := in.broadcast(literal(0x1p-126)), in.broadcast(literal(math.Sqrt2/2)), in.broadcast(literal(1))
		var series []reg.VecPhysical
		for power := 9; power > 0; power -= 2 {
			series = append(series, in.broadcast(literal(2*math.Log2E/float32(power))))
		}
		return func(v reg.VecPhysical) {
			exponent, s, squared := in.vector(), in.vector(), in.vector()
			VMAXPS(v, least, v)
			VPSUBD(root, v, exponent)
			VPSRAD(U8(23), exponent, exponent)
			VPSLLD(U8(23), exponent, s)
			VPSUBD(s, v, v)
			VSUBPS(one, v, s)
			VADDPS(one, v, v)
			VDIVPS(v, s, s)
			VMULPS(s, s, squared)
			VMOVAPS(series[0], v)
			for _, term := range series[1:] {
				VFMADD213PS(term, squared, v)
			}
			VCVTDQ2PS(exponent, exponent)
			VFMADD213PS(exponent, s, v)
		}
	})
}
