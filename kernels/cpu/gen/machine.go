package main

import (
	"fmt"
	"log"
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// machine is an instruction set. It hands out vector registers itself, because avo would let
// AVX2 code use the 16 that only AVX-512 has.
type machine struct {
	name             string
	bytes, registers int
	used             int
}

func (m *machine) wide() bool { return m.bytes == 64 }

// pick returns the value that suits the machine.
func (m *machine) pick(avx2, avx512 int) int {
	if m.wide() {
		return avx512
	}
	return avx2
}

func (m *machine) vector() reg.VecPhysical {
	if m.used == m.registers {
		log.Fatalf("%s is out of vector registers", m.name)
	}
	spec := reg.S256
	if m.wide() {
		spec = reg.S512
	}
	m.used++
	return reg.Vector.Lookup(reg.Index(m.used-1), spec).(reg.VecPhysical)
}

func (m *machine) vectors(n int) []reg.VecPhysical {
	vectors := make([]reg.VecPhysical, n)
	for i := range vectors {
		vectors[i] = m.vector()
	}
	return vectors
}

// scope frees the vector registers that emit takes.
func (m *machine) scope(emit func()) {
	defer func(used int) { m.used = used }(m.used)
	emit()
}

func (m *machine) zero(v reg.VecPhysical) { VXORPS(v, v, v) }

func (m *machine) broadcast(src Op) reg.VecPhysical {
	v := m.vector()
	VBROADCASTSS(src, v)
	return v
}

// fold combines the lanes of v, and leaves the result in each.
func (m *machine) fold(v reg.VecPhysical, combine func(...Op)) {
	m.scope(func() {
		other := m.vector()
		if m.wide() {
			for _, order := range []U8{0x4e, 0xb1} {
				VSHUFF32X4(order, v, v, other)
				combine(other, v, v)
			}
		} else {
			VPERM2F128(U8(1), v, v, other)
			combine(other, v, v)
		}
		for _, order := range []U8{0x4e, 0xb1} {
			VPERMILPS(order, v, other)
			combine(other, v, v)
		}
	})
}

var literals = map[float32]Mem{}

// literal is a constant in memory.
func literal(value float32) Mem {
	if _, ok := literals[value]; !ok {
		literals[value] = ConstData(fmt.Sprintf("float%08x", math.Float32bits(value)), U32(math.Float32bits(value)))
	}
	return literals[value]
}

// word is a constant in memory with the given bits.
func word(bits uint32) Mem { return literal(math.Float32frombits(bits)) }

// withoutDenormals runs body with tiny numbers read and written as 0, if flush is set. Long
// products pass through them, and many processors are then a hundred times slower.
func withoutDenormals(flush bool, body func()) {
	if !flush {
		body()
		return
	}
	const flushAndTreatAsZero = 0x8040
	saved, changed, control := AllocLocal(8), AllocLocal(8), GP32()
	VSTMXCSR(saved)
	MOVL(saved, control)
	ORL(U32(flushAndTreatAsZero), control)
	MOVL(control, changed)
	VLDMXCSR(changed)
	body()
	VLDMXCSR(saved)
}

var labels int

func newLabel(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprint(name, labels))
}

func place(label LabelRef) { Label(string(label)) }

// component finds an argument by a path such as "size.Rows". A slice gives its address.
func component(path string) gotypes.Component {
	names := strings.Split(path, ".")
	c := Param(names[0])
	for _, name := range names[1:] {
		c = c.Field(name)
	}
	if _, err := c.Resolve(); err != nil {
		return c.Base()
	}
	return c
}

func argument(path string) Mem { return must(component(path).Resolve()).Addr }

// load returns a new register that holds src.
func load(src Op) reg.GPVirtual {
	r := GP64()
	MOVQ(src, r)
	return r
}

// loadBytes loads a count of values, as a count of bytes.
func loadBytes(path string, valueBytes int) reg.GPVirtual {
	r := load(argument(path))
	IMUL3Q(U8(valueBytes), r, r)
	return r
}

// spill moves a register to the stack.
func spill(r reg.Register) Mem {
	slot := AllocLocal(8)
	MOVQ(r, slot)
	return slot
}

func indexed(base, index reg.Register) Mem { return Mem{Base: base, Index: index, Scale: 1} }

// repeat runs body count times, at least once.
func repeat(count Op, body func()) {
	left, top := load(count), newLabel("repeat")
	place(top)
	body()
	DECQ(left)
	JNZ(top)
}

// across runs body for each vector of the first end bytes, at least once.
func (m *machine) across(end Op, body func(offset reg.Register)) {
	offset, top := GP64(), newLabel("across")
	XORQ(offset, offset)
	place(top)
	body(offset)
	ADDQ(U8(m.bytes), offset)
	CMPQ(offset, end)
	JLT(top)
}
