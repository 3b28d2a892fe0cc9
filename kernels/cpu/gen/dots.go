package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// panel is a block of sums along the rows of two tiles: some rows of a by four rows of b.
type panel struct {
	*machine
	c      reg.Register
	cPitch Mem
	a, b   []Mem
	// sweep runs a step on each vector of the depth.
	sweep func(step func())
}

// eachPanel covers the results with blocks of at most the given height. A row of c has a twin at
// each of the given distances, and a block has as many sums for each as for c itself.
func (m *machine) eachPanel(height int, twins []Mem, sum func(p panel, sums []reg.VecPhysical)) {
	pitch, pitch3 := loadPitches("a.Pitch")
	cPitch, columns, vectors := spill(loadBytes("c.Pitch", 4)), load(argument("size.Cols")), load(argument("size.Depth"))
	ADDQ(U8(quad-1), columns)
	SHRQ(U8(2), columns)
	SHRQ(U8(m.pick(3, 4)), vectors)
	panels, depth, left := spill(columns), spill(vectors), spill(load(argument("size.Rows")))
	a, corner := load(argument("a.Data")), spill(load(argument("c.Data")))

	for rows := height; rows > 0; rows /= 2 {
		top, done := newLabel("rows"), newLabel("done")
		place(top)
		CMPQ(left, U8(rows))
		JLT(done)
		b, c := load(argument("b.Data")), load(corner)
		repeat(panels, func() {
			defer func(used int) { m.used = used }(m.used)
			sums, fromA, fromB := strip{machine: m, width: rows * (1 + len(twins)) * quad}.zeros(), load(a), load(b)
			sweep := func(step func()) {
				repeat(depth, func() {
					step()
					ADDQ(U8(m.bytes), fromA)
					ADDQ(U8(m.bytes), fromB)
				})
			}
			m.scope(func() {
				sum(panel{m, c, cPitch, quadRows(fromA, pitch, pitch3)[:rows], quadRows(fromB, pitch, pitch3), sweep}, sums)
			})
			m.foldEach(sums)
			row := load(c)
			for i := range rows {
				m.addQuad(Mem{Base: row}, sums[0], i*(1+len(twins)))
				for j, twin := range twins {
					m.addQuad(indexed(row, load(twin)), sums[0], i*(1+len(twins))+1+j)
				}
				ADDQ(cPitch, row)
			}
			LEAQ(Mem{Base: b, Index: pitch, Scale: quad}, b)
			ADDQ(U8(4*quad), c)
		})
		advance := GP64()
		IMUL3Q(U8(rows), cPitch, advance)
		ADDQ(advance, corner)
		LEAQ(Mem{Base: a, Index: pitch, Scale: uint8(rows)}, a)
		SUBQ(U8(rows), left)
		JMP(top)
		place(done)
	}
}

// foldEach leaves the sum of the lanes of sums[i] in lane i of sums[0]. Each round adds the even
// values of a pair of vectors to their odd ones: first single values, then runs of four.
func (m *machine) foldEach(sums []reg.VecPhysical) {
	spare := m.vector()
	for gap := 1; gap < m.bytes/4; gap *= 2 {
		shuffle, even, odd := func(order, b, a, dst Op) { VSHUFPS(order, b, a, dst) }, U8(0x88), U8(0xdd)
		if gap >= quad && m.wide() {
			shuffle = func(order, b, a, dst Op) { VSHUFF32X4(order, b, a, dst) }
		} else if gap >= quad {
			shuffle, even, odd = VPERM2F128, 0x20, 0x31
		}
		for i := 0; i < len(sums); i += 2 * gap {
			other := sums[(i+gap)%len(sums)]
			shuffle(even, other, sums[i], spare)
			shuffle(odd, other, sums[i], sums[i])
			VADDPS(spare, sums[i], sums[i])
		}
	}
}

// addQuad adds four lanes of v to memory, and asks for the line that the next group of columns will add to.
func (m *machine) addQuad(to Mem, v reg.VecPhysical, index int) {
	m.scope(func() {
		part, from := m.vector().AsX(), v.AsX()
		if index > 0 && m.wide() {
			VEXTRACTF32X4(U8(index), v, part)
		} else if index > 0 {
			VEXTRACTF128(U8(index), v, part)
		}
		if index > 0 {
			from = part
		}
		VADDPS(to, from, part)
		VMOVUPS(part, to)
		PREFETCHT1(to.Offset(4 * count("Group")))
	})
}

// dots keeps as many sums in registers as a vector has lanes, so that they fold into one vector.
func (m *machine) dots() {
	m.function("dots", "func(c, a, b Tile, size Size)")
	m.eachPanel(m.pick(2, 4), nil, func(p panel, sums []reg.VecPhysical) {
		right, left := m.vectors(quad), m.vector()
		p.sweep(func() {
			for j, at := range p.b {
				VMOVUPS(at, right[j])
			}
			for i, at := range p.a {
				VMOVUPS(at, left)
				for j := range quad {
					VFMADD231PS(left, right[j], sums[i*quad+j])
				}
			}
		})
	})
}

func (m *machine) moments() {
	m.function("moments", "func(c Tile, second, centres []float32, a, b Tile, size Size)")
	toCentres := distance("c.Data", "centres")
	m.eachPanel(m.pick(1, 2), []Mem{distance("c.Data", "second")}, func(p panel, sums []reg.VecPhysical) {
		centres, x := m.vectors(len(p.a)*quad), m.vectors(len(p.a))
		weight, offset, weighted := m.vector(), m.vector(), m.vector()
		row := load(p.c)
		ADDQ(toCentres, row)
		for i, centre := range centres {
			if i == quad {
				ADDQ(p.cPitch, row)
			}
			VBROADCASTSS(Mem{Base: row, Disp: 4 * (i % quad)}, centre)
		}
		p.sweep(func() {
			for i, at := range p.a {
				VMOVUPS(at, x[i])
			}
			for j, at := range p.b {
				VMOVUPS(at, weight)
				for i := range x {
					first, second := sums[2*i*quad+j], sums[(2*i+1)*quad+j]
					VSUBPS(x[i], centres[i*quad+j], offset)
					VMULPS(offset, weight, weighted)
					VADDPS(weighted, first, first)
					VFMADD231PS(offset, weighted, second)
				}
			}
		})
	})
}
