package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachRow runs body with the address of each row of the named tiles.
func eachRow(count string, tiles []string, body func(rows []reg.Register)) {
	var rows, pitches []reg.Register
	for _, tile := range tiles {
		rows, pitches = append(rows, load(argument(tile+".Data"))), append(pitches, loadBytes(tile+".Pitch", 4))
	}
	repeat(argument(count), func() {
		body(rows)
		for i := range rows {
			ADDQ(pitches[i], rows[i])
		}
	})
}

// softmax sweeps the tile once for each of its stages, so that no row waits on its own sums.
func (m *machine) softmax() {
	m.function("softmax", "func(f Tile, rows, cols int)")
	end, power := loadBytes("cols", 4), m.powers("softmaxFloor")
	whole, v := m.vector(), m.vector()
	stage := func(body func(row reg.Register)) {
		eachRow("rows", []string{"f"}, func(rows []reg.Register) { body(rows[0]) })
	}
	update := func(row reg.Register, change func()) {
		m.across(end, func(offset reg.Register) {
			VMOVUPS(indexed(row, offset), v)
			change()
			VMOVUPS(v, indexed(row, offset))
		})
	}
	gather := func(row reg.Register, combine func(...Op)) {
		m.across(end, func(offset reg.Register) { combine(indexed(row, offset), whole, whole) })
		m.fold(whole, combine)
	}

	stage(func(row reg.Register) {
		VMOVUPS(Mem{Base: row}, whole)
		gather(row, VMAXPS)
		update(row, func() { VSUBPS(whole, v, v) })
	})
	stage(func(row reg.Register) { update(row, func() { power(v) }) })
	one := m.broadcast(literal(1))
	stage(func(row reg.Register) {
		m.zero(whole)
		gather(row, VADDPS)
		VDIVSS(whole.AsX(), one.AsX(), whole.AsX())
		VBROADCASTSS(whole.AsX(), whole)
		update(row, func() { VMULPS(whole, v, v) })
	})
}

func (m *machine) mix() {
	m.function("mix", "func(y []float32, f, g Tile, size Size)")
	y, end := load(argument("y")), loadBytes("size.Cols", 4)
	total, share := m.vector(), m.vector()
	eachRow("size.Rows", []string{"f", "g"}, func(rows []reg.Register) {
		f, g := rows[0], load(rows[1])
		repeat(argument("size.Depth"), func() {
			m.zero(total)
			m.across(end, func(offset reg.Register) {
				VMOVUPS(indexed(f, offset), share)
				VFMADD231PS(indexed(g, offset), share, total)
			})
			m.fold(total, VADDPS)
			VMOVSS(total.AsX(), Mem{Base: y})
			ADDQ(U8(4), y)
			ADDQ(end, g)
		})
	})
}

func (m *machine) unmix() {
	m.function("unmix", "func(f, g Tile, y, dy []float32, size Size)")
	y, dy, end, outputs := load(argument("y")), load(argument("dy")), loadBytes("size.Cols", 4), loadBytes("size.Depth", 4)
	share, pull, gradient, excess, output := m.vector(), m.vector(), m.vector(), m.vector(), m.vector()
	eachRow("size.Rows", []string{"f", "g"}, func(rows []reg.Register) {
		m.across(end, func(offset reg.Register) {
			VMOVUPS(indexed(rows[0], offset), share)
			m.zero(pull)
			g, k, top := GP64(), GP64(), newLabel("outputs")
			LEAQ(indexed(rows[1], offset), g)
			XORQ(k, k)
			place(top)
			VBROADCASTSS(indexed(dy, k), gradient)
			VBROADCASTSS(indexed(y, k), output)
			VSUBPS(Mem{Base: g}, output, excess)
			VFNMADD231PS(excess, gradient, pull)
			VMULPS(share, gradient, gradient)
			VMOVUPS(gradient, Mem{Base: g})
			ADDQ(end, g)
			ADDQ(U8(4), k)
			CMPQ(k, outputs)
			JLT(top)
			VMULPS(share, pull, pull)
			VMOVUPS(pull, indexed(rows[0], offset))
		})
		ADDQ(outputs, y)
		ADDQ(outputs, dy)
	})
}
