package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// quad is the number of values in 128 bits, within which shuffles are cheapest.
const quad = 4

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

// denseTranspose turns a vector's worth of rows, four columns at a time. The loads put each row
// in its own 128 bits, and the last four columns overlap those before.
func (m *machine) denseTranspose() {
	m.function("denseTranspose", "func(dst, src Tile, rows []uint32, cols int)")
	lanes := m.bytes / 4
	starts, in, mixed := AllocLocal(8*lanes), m.vectors(quad), m.vectors(quad)
	pitch, pitch3 := loadPitches("dst.Pitch")
	rows, dst, srcPitch, last := load(argument("rows")), load(argument("dst.Data")), loadBytes("src.Pitch", 4), load(argument("cols"))
	SUBQ(U8(quad), last)
	end := load(must(Param("rows").Len().Resolve()).Addr)
	SHLQ(U8(2), end)

	m.across(end, func(offset reg.Register) {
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
		ADDQ(U8(m.bytes), dst)
	})
}

func (m *machine) densePrefetch() {
	const cacheLine = 64
	m.function("densePrefetch", "func(src Tile, rows []uint32)")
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

// denseDots keeps as many sums in registers as a vector has lanes, so that they fold into one vector.
func (m *machine) denseDots() {
	m.function("denseDots", "func(c []float32, a, b Tile, size Size, add bool)")
	height := m.bytes / 4 / quad
	sums, right, left := m.vectors(height*quad), m.vectors(quad), m.vector()
	pitch, pitch3 := loadPitches("a.Pitch")
	c, b := load(argument("c")), load(argument("b.Data"))
	count := func(path string, perStep int) Mem {
		n := load(argument(path))
		for ; perStep > 1; perStep /= 2 {
			SHRQ(U8(1), n)
		}
		return spill(n)
	}
	panels, blocks, vectors := count("size.Cols", quad), count("size.Rows", height), count("size.Depth", m.bytes/4)

	repeat(panels, func() {
		a := load(argument("a.Data"))
		repeat(blocks, func() {
			for _, sum := range sums {
				m.zero(sum)
			}
			fromA, fromB := load(a), load(b)
			repeat(vectors, func() {
				for j, at := range quadRows(fromB, pitch, pitch3) {
					VMOVUPS(at, right[j])
				}
				for i, at := range quadRows(fromA, pitch, pitch3)[:height] {
					VMOVUPS(at, left)
					for j := range quad {
						VFMADD231PS(left, right[j], sums[i*quad+j])
					}
				}
				ADDQ(U8(m.bytes), fromA)
				ADDQ(U8(m.bytes), fromB)
			})
			m.foldEach(sums, left)
			ifAdding(func() { VADDPS(Mem{Base: c}, sums[0], sums[0]) })
			VMOVUPS(sums[0], Mem{Base: c})
			ADDQ(U8(m.bytes), c)
			LEAQ(Mem{Base: a, Index: pitch, Scale: uint8(height)}, a)
		})
		LEAQ(Mem{Base: b, Index: pitch, Scale: quad}, b)
	})
}

// foldEach leaves the sum of the lanes of sums[i] in lane i of sums[0]. Each round adds the even
// values of a pair of vectors to their odd ones: first single values, then runs of four.
func (m *machine) foldEach(sums []reg.VecPhysical, spare reg.VecPhysical) {
	for gap := 1; gap < len(sums); gap *= 2 {
		shuffle, even, odd := func(order, b, a, dst Op) { VSHUFPS(order, b, a, dst) }, U8(0x88), U8(0xdd)
		if gap >= quad && m.wide() {
			shuffle = func(order, b, a, dst Op) { VSHUFF32X4(order, b, a, dst) }
		} else if gap >= quad {
			shuffle, even, odd = VPERM2F128, 0x20, 0x31
		}
		for i := 0; i < len(sums); i += 2 * gap {
			shuffle(even, sums[i+gap], sums[i], spare)
			shuffle(odd, sums[i+gap], sums[i], sums[i])
			VADDPS(spare, sums[i], sums[i])
		}
	}
}
