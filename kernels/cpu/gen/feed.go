package main

import (
	"math"
	"sync"

	"github.com/mmcloughlin/avo/attr"
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// quad is the number of values in 128 bits, within which shuffles are cheapest.
const quad = 4

const cacheLine = 64

// quadRows returns the addresses of four rows, given the pitch and three times the pitch.
func quadRows(base, pitch, pitch3 reg.Register) []Mem {
	return []Mem{{Base: base}, indexed(base, pitch), {Base: base, Index: pitch, Scale: 2}, indexed(base, pitch3)}
}

func loadPitches(path string) (pitch, pitch3 reg.Register) {
	pitch, pitch3 = loadBytes(path, 4), GP64()
	LEAQ(Mem{Base: pitch, Index: pitch, Scale: 2}, pitch3)
	return pitch, pitch3
}

// rowStart returns the address of the row of src whose number is at row.
func rowStart(row Mem, pitch reg.Register) reg.Register {
	start := GP64()
	MOVL(row, start.As32())
	IMULQ(pitch, start)
	ADDQ(argument("src.Data"), start)
	return start
}

func (m *machine) transpose()       { m.emitTranspose("transpose", m.bytes/4) }
func (m *machine) transposeNarrow() { m.emitTranspose("transposeNarrow", quad) }

// emitTranspose turns some rows, four columns at a time. The loads put each row in its own 128
// bits, and the last four columns overlap those before.
func (m *machine) emitTranspose(name string, lanes int) {
	m.function(name, "func(dst, src Tile, rows []uint32, cols int)")
	starts, in, mixed := AllocLocal(8*lanes), m.vectors(quad), m.vectors(quad)
	for i := 0; i < quad && lanes == quad; i++ {
		in[i], mixed[i] = in[i].AsX().(reg.VecPhysical), mixed[i].AsX().(reg.VecPhysical)
	}
	pitch, pitch3 := loadPitches("dst.Pitch")
	rows, dst, srcPitch, last := load(argument("rows")), load(argument("dst.Data")), loadBytes("src.Pitch", 4), load(argument("cols"))
	SUBQ(U8(quad), last)
	end := load(must(Param("rows").Len().Resolve()).Addr)
	SHLQ(U8(2), end)

	(&machine{bytes: 4 * lanes}).across(end, func(offset reg.Register) {
		for i := range lanes {
			MOVQ(rowStart(indexed(rows, offset).Offset(4*i), srcPitch), starts.Offset(8*i))
		}
		column, top, done := GP64(), newLabel("columns"), newLabel("done")
		XORQ(column, column)
		place(top)
		for i := range lanes {
			from, v := Mem{Base: load(starts.Offset(8 * i)), Index: column, Scale: 4}, in[i%quad]
			switch {
			case i < quad:
				VMOVUPS(from, v.AsX())
			case m.wide():
				VINSERTF32X4(U8(i/quad), from, v, v)
			default:
				VINSERTF128(U8(1), from, v, v)
			}
		}
		for i := 0; i < quad; i += 2 {
			VUNPCKLPS(in[i+1], in[i], mixed[i])
			VUNPCKHPS(in[i+1], in[i], mixed[i+1])
		}
		out := load(column)
		IMULQ(pitch, out)
		ADDQ(dst, out)
		for j, to := range quadRows(out, pitch, pitch3) {
			VSHUFPS([]U8{0x44, 0xee}[j%2], mixed[2+j/2], mixed[j/2], in[j])
			VMOVUPS(in[j], to)
		}
		CMPQ(column, last)
		JEQ(done)
		ADDQ(U8(quad), column)
		CMPQ(column, last)
		CMOVQGT(last, column)
		JMP(top)
		place(done)
		ADDQ(U8(4*lanes), dst)
	})
}

func (m *machine) prefetch() {
	m.function("prefetch", "func(src Tile, rows []uint32)")
	rows, pitch := load(argument("rows")), loadBytes("src.Pitch", 4)
	repeat(must(Param("rows").Len().Resolve()).Addr, func() {
		start, offset, top := rowStart(Mem{Base: rows}, pitch), GP64(), newLabel("lines")
		XORQ(offset, offset)
		place(top)
		PREFETCHT1(indexed(start, offset))
		ADDQ(U8(cacheLine), offset)
		CMPQ(offset, pitch)
		JLT(top)
		PREFETCHT1(indexed(start, pitch).Offset(-1))
		ADDQ(U8(4), rows)
	})
}

// permute is the Feistel network of kernels.Shuffle, on consecutive cells.
func (m *machine) permute() {
	m.function("permute", "func(dst []uint32, first, key, height, width uint32)")
	key, height, width := m.broadcast(argument("key")), m.broadcast(argument("height")), m.broadcast(argument("width"))
	golden, first, second := m.broadcast(word(0x9e3779b9)), m.broadcast(word(0x85ebca6b)), m.broadcast(word(0xc2b2ae35))
	cells, high, low, hash, spare := m.broadcast(argument("first")), m.vector(), m.vector(), m.vector(), m.vector()
	VPADDD(laneNumbers(), cells, cells)

	MOVL(U32(math.MaxUint32), reg.EAX)
	XORL(reg.EDX, reg.EDX)
	DIVL(argument("width"))
	reciprocal, one, lanes := m.broadcast(spill(reg.RAX)), m.broadcast(word(1)), m.broadcast(word(uint32(m.bytes/4)))

	// upperProduct leaves the upper half of a·b in a. All the lanes of b are equal.
	upperProduct := func(a, b reg.VecPhysical) {
		VPSRLQ(U8(32), a, spare)
		VPMULUDQ(b, a, a)
		VPMULUDQ(b, spare, spare)
		VSHUFPS(U8(0xdd), spare, a, a)
		VPERMILPS(U8(0xd8), a, a)
	}
	fold := func(bits U8) {
		VPSRLD(bits, hash, spare)
		VXORPS(spare, hash, hash)
	}
	shift := func(value, size reg.VecPhysical) {
		fold(16)
		VPMULLD(first, hash, hash)
		fold(13)
		VPMULLD(second, hash, hash)
		fold(16)
		upperProduct(hash, size)
		VPADDD(hash, value, value)
		VPSUBD(size, value, spare)
		VPMINUD(spare, value, value)
	}
	m.eachElement(dstLength(), []string{"dst"}, func(at []Mem) {
		// The reciprocal gives the quotient, or one less.
		VMOVAPS(cells, high)
		upperProduct(high, reciprocal)
		VPMULLD(width, high, low)
		VPSUBD(low, cells, low)
		VPSUBD(width, low, spare)
		VPMINUD(spare, low, low)
		VPSRAD(U8(31), spare, spare)
		VPADDD(one, high, high)
		VPADDD(spare, high, high)

		VPADDD(key, low, hash)
		shift(high, height)
		VPADDD(key, high, hash)
		VPADDD(golden, hash, hash)
		shift(low, width)
		VPSUBD(key, low, hash)
		shift(high, height)
		VPMULLD(width, high, high)
		VPADDD(low, high, high)
		VMOVUPS(high, at[0])
		VPADDD(lanes, cells, cells)
	})
}

var laneNumbers = sync.OnceValue(func() Mem {
	numbers := GLOBL("laneNumbers", attr.RODATA|attr.NOPTR)
	for lane := range count("Lanes") {
		DATA(4*lane, U32(lane))
	}
	return numbers
})
