package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachOfTiles runs body on every vector of the named tiles.
func (m *machine) eachOfTiles(tiles []string, body func(at []Mem)) {
	end := loadBytes("cols", 4)
	eachRow("rows", tiles, func(rows []reg.Register) {
		m.across(end, func(offset reg.Register) {
			var at []Mem
			for _, row := range rows {
				at = append(at, indexed(row, offset))
			}
			body(at)
		})
	})
}

func (m *machine) line() {
	m.function("line", "func(dst, src Tile, rows, cols int, scale, offset, low, high float32)")
	scale, offset := m.broadcast(argument("scale")), m.broadcast(argument("offset"))
	low, high, v := m.broadcast(argument("low")), m.broadcast(argument("high")), m.vector()
	m.eachOfTiles([]string{"dst", "src"}, func(at []Mem) {
		VMOVUPS(at[1], v)
		VFMADD213PS(offset, scale, v)
		VMAXPS(low, v, v)
		VMINPS(high, v, v)
		VMOVUPS(v, at[0])
	})
}

func (m *machine) mirror() {
	m.function("mirror", "func(t Tile, rows, cols int)")
	two, v := m.broadcast(literal(2)), m.vector()
	m.eachOfTiles([]string{"t"}, func(at []Mem) {
		VPSUBD(at[0], two, v)
		VMOVUPS(v, at[0])
	})
}

func (m *machine) silence() {
	m.function("silence", "func(traces, gains Tile, rows, cols int)")
	zero, silent, v := m.broadcast(literal(0)), m.broadcast(literal(silentTrace)), m.vector()
	m.eachOfTiles([]string{"traces", "gains"}, func(at []Mem) {
		VMOVUPS(at[0], v)
		m.replace(v, silent, m.where(reg.K1, zero, isEqual, at[1]))
		VMOVUPS(v, at[0])
	})
}

func (m *machine) ofEachRow(name string, combine func(...Op)) {
	m.function(name, "func(dst []float32, t Tile, rows, cols int)")
	dst, end, v := load(argument("dst")), loadBytes("cols", 4), m.vector()
	eachRow("rows", []string{"t"}, func(rows []reg.Register) {
		VMOVUPS(Mem{Base: rows[0]}, v)
		m.across(end, func(offset reg.Register) { combine(indexed(rows[0], offset), v, v) })
		m.fold(v, combine)
		VMOVSS(v.AsX(), Mem{Base: dst})
		ADDQ(U8(4), dst)
	})
}

// transpose works in squares of 8 on either machine, each as two halves of 8 rows and 4 columns.
func (m *machine) transpose() {
	m.function("transpose", "func(dst, src Tile, rows, cols int)")
	dst, src, dstPitch, srcPitch := load(argument("dst.Data")), load(argument("src.Data")), loadBytes("dst.Pitch", 4), loadBytes("src.Pitch", 4)
	dstPitch3, srcPitch3 := loadBytes("dst.Pitch", 12), loadBytes("src.Pitch", 12)
	fourRows := func(base, pitch, pitch3 reg.Register) [4]Mem {
		return [4]Mem{{Base: base}, indexed(base, pitch), {Base: base, Index: pitch, Scale: 2}, indexed(base, pitch3)}
	}
	count := func(path string, shift U8) Mem {
		n := load(argument(path))
		SHRQ(shift, n)
		return spill(n)
	}
	bands, halves := count("rows", 3), count("cols", 2)
	var v [8]reg.Register
	for i := range v {
		v[i] = m.vector().AsY()
	}
	repeat(bands, func() {
		out, upper, lower := load(dst), load(src), GP64()
		LEAQ(Mem{Base: src, Index: srcPitch, Scale: 4}, lower)
		repeat(halves, func() {
			for i, at := range fourRows(upper, srcPitch, srcPitch3) {
				VMOVUPS(at, v[i].(reg.Vec).AsX())
				VINSERTF128(U8(1), fourRows(lower, srcPitch, srcPitch3)[i], v[i], v[i])
			}
			for pair := 0; pair < 4; pair += 2 {
				VUNPCKLPS(v[pair+1], v[pair], v[4+pair])
				VUNPCKHPS(v[pair+1], v[pair], v[5+pair])
			}
			for i, at := range fourRows(out, dstPitch, dstPitch3) {
				VSHUFPS([]U8{0x44, 0xee}[i%2], v[6+i/2], v[4+i/2], v[i])
				VMOVUPS(v[i], at)
			}
			ADDQ(U8(16), upper)
			ADDQ(U8(16), lower)
			LEAQ(Mem{Base: out, Index: dstPitch, Scale: 4}, out)
		})
		ADDQ(U8(32), dst)
		LEAQ(Mem{Base: src, Index: srcPitch, Scale: 8}, src)
	})
}
