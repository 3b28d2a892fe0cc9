package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachRow runs body with the address of each row of the named tiles.
func eachRow(tiles []string, body func(rows []reg.Register)) {
	var rows, pitches []reg.Register
	for _, tile := range tiles {
		rows, pitches = append(rows, load(argument(tile+".Data"))), append(pitches, loadBytes(tile+".Pitch", 4))
	}
	repeat(argument("rows"), func() {
		body(rows)
		for i := range rows {
			ADDQ(pitches[i], rows[i])
		}
	})
}

// eachOfTiles runs body on every vector of the named tiles.
func (m *machine) eachOfTiles(tiles []string, body func(at []Mem)) {
	end := loadBytes("cols", 4)
	eachRow(tiles, func(rows []reg.Register) {
		m.across(end, func(offset reg.Register) {
			var at []Mem
			for _, row := range rows {
				at = append(at, indexed(row, offset))
			}
			body(at)
		})
	})
}

func (m *machine) copyTile() {
	m.function("copyTile", "func(dst, src Tile, rows, cols int)")
	v := m.vector()
	m.eachOfTiles([]string{"dst", "src"}, func(at []Mem) {
		VMOVUPS(at[1], v)
		VMOVUPS(v, at[0])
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
	zero, silent, v := m.broadcast(literal(0)), m.broadcast(literal(shared("Silent"))), m.vector()
	m.eachOfTiles([]string{"traces", "gains"}, func(at []Mem) {
		VMOVUPS(at[0], v)
		m.replace(v, silent, m.where(reg.K1, zero, isEqual, at[1]))
		VMOVUPS(v, at[0])
	})
}

func (m *machine) ofEachRow(name string, combine func(...Op)) {
	m.function(name, "func(dst []float32, t Tile, rows, cols int)")
	dst, end, v := load(argument("dst")), loadBytes("cols", 4), m.vector()
	eachRow([]string{"t"}, func(rows []reg.Register) {
		VMOVUPS(Mem{Base: rows[0]}, v)
		m.across(end, func(offset reg.Register) { combine(indexed(rows[0], offset), v, v) })
		m.fold(v, combine)
		VMOVSS(v.AsX(), Mem{Base: dst})
		ADDQ(U8(4), dst)
	})
}
