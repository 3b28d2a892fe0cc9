package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// strip is some vectors side by side, which go down the rows of tiles of one pitch.
type strip struct {
	*machine
	width         int
	offset, pitch reg.Register
}

// eachStrip covers the columns with the widest strips that fit, from widest vectors down.
func (m *machine) eachStrip(pitch, cols string, widest int, body func(strip)) {
	s, left := strip{m, widest, GP64(), loadBytes(pitch, 4)}, spill(loadBytes(cols, 4))
	XORQ(s.offset, s.offset)
	for ; s.width*m.bytes >= 4*count("Lanes"); s.width /= 2 {
		top, done, span := newLabel("strips"), newLabel("done"), U32(s.width*m.bytes)
		place(top)
		CMPQ(left, span)
		JLT(done)
		m.scope(func() { body(s) })
		ADDQ(span, s.offset)
		SUBQ(span, left)
		JMP(top)
		place(done)
	}
}

// start returns the address of the strip in the first row of a tile.
func (s strip) start(path string) reg.Register {
	row := load(argument(path))
	ADDQ(s.offset, row)
	return row
}

// take visits the strip's vectors in a row, and moves on to the next row.
func (s strip) take(row reg.Register, visit func(i int, at Mem)) {
	for i := range s.width {
		visit(i, Mem{Base: row, Disp: i * s.bytes})
	}
	ADDQ(s.pitch, row)
}

func (s strip) zeros() []reg.VecPhysical {
	vectors := s.vectors(s.width)
	for _, v := range vectors {
		s.zero(v)
	}
	return vectors
}

func (m *machine) powers() {
	m.function("powers", "func(f, notes Tile, rows, cols int, topsKnown bool)")
	power, v := m.exponentials("softmaxFloor"), m.vector()
	m.eachStrip("f.Pitch", "cols", m.pick(2, 4), func(s strip) {
		tops, totals, known := s.vectors(s.width), s.zeros(), newLabel("known")
		s.take(s.start("notes.Data"), func(i int, at Mem) { VMOVUPS(at, tops[i]) })
		CMPB(argument("topsKnown"), U8(0))
		JNE(known)
		for _, top := range tops {
			VBROADCASTSS(literal(-math.MaxFloat32), top)
		}
		f := s.start("f.Data")
		repeat(argument("rows"), func() { s.take(f, func(i int, at Mem) { VMAXPS(at, tops[i], tops[i]) }) })
		place(known)

		f = s.start("f.Data")
		repeat(argument("rows"), func() {
			s.take(f, func(i int, at Mem) {
				VMOVUPS(at, v)
				VSUBPS(tops[i], v, v)
				power(v)
				VMOVUPS(v, at)
				VADDPS(v, totals[i], totals[i])
			})
		})
		notes := s.start("notes.Data")
		s.take(notes, func(i int, at Mem) { VMOVUPS(tops[i], at) })
		s.take(notes, func(i int, at Mem) { VMOVUPS(totals[i], at) })
		s.take(notes, func(i int, at Mem) {
			VBROADCASTSS(literal(1), v)
			VDIVPS(totals[i], v, v)
			VMOVUPS(v, at)
		})
	})
}

func (m *machine) mix() {
	m.function("mix", "func(y, f, g Tile, size Size)")
	share := m.vector()
	m.eachStrip("f.Pitch", "size.Cols", 4, func(s strip) {
		y, g := s.start("y.Data"), s.start("g.Data")
		repeat(argument("size.Rows"), func() {
			f, totals := s.start("f.Data"), s.zeros()
			repeat(argument("size.Depth"), func() {
				s.take(f, func(i int, at Mem) {
					VMOVUPS(at, share)
					VFMADD231PS(Mem{Base: g, Disp: at.Disp}, share, totals[i])
				})
				ADDQ(s.pitch, g)
			})
			s.take(y, func(i int, at Mem) { VMOVUPS(totals[i], at) })
		})
	})
}

func (m *machine) unmix() {
	m.function("unmix", "func(f, g, y, dy Tile, size Size)")
	gradient, excess := m.vector(), m.vector()
	toY, toNext := load(distance("dy.Data", "y.Data")), loadBytes("f.Pitch", 4)
	IMULQ(argument("size.Depth"), toNext)
	m.eachStrip("f.Pitch", "size.Cols", 4, func(s strip) {
		f, first, shares := s.start("f.Data"), s.start("g.Data"), s.vectors(s.width)
		repeat(argument("size.Depth"), func() {
			g, dy, pulls := load(first), s.start("dy.Data"), s.zeros()
			for i, share := range shares {
				VMOVUPS(Mem{Base: f, Disp: i * m.bytes}, share)
			}
			repeat(argument("size.Rows"), func() {
				s.take(dy, func(i int, at Mem) {
					answer := Mem{Base: g, Disp: at.Disp}
					VMOVUPS(answer, excess)
					VSUBPS(indexed(dy, toY).Offset(at.Disp), excess, excess)
					VMULPS(at, shares[i], gradient)
					VFMADD231PS(excess, gradient, pulls[i])
					VMOVUPS(gradient, answer)
				})
				ADDQ(toNext, g)
			})
			s.take(f, func(i int, at Mem) { VMOVUPS(pulls[i], at) })
			ADDQ(s.pitch, first)
		})
	})
}

func (m *machine) weigh() {
	m.function("weigh", "func(dst, src Tile, weights []float32, scale float32, rows, cols int)")
	scale, v := m.broadcast(argument("scale")), m.vector()
	m.eachStrip("dst.Pitch", "cols", 4, func(s strip) {
		dst, src, factors := s.start("dst.Data"), s.start("src.Data"), s.vectors(s.width)
		s.take(s.start("weights"), func(i int, at Mem) { VMULPS(at, scale, factors[i]) })
		repeat(argument("rows"), func() {
			s.take(src, func(i int, at Mem) {
				VMULPS(at, factors[i], v)
				VMOVUPS(v, Mem{Base: dst, Disp: at.Disp})
			})
			ADDQ(s.pitch, dst)
		})
	})
}

func (m *machine) drop() {
	m.function("drop", "func(f Tile, kept []uint32, rows, cols int)")
	never, v := m.broadcast(literal(float32(math.Inf(-1)))), m.vector()
	m.eachStrip("f.Pitch", "cols", 4, func(s strip) {
		f, kept := s.start("f.Data"), s.vectors(s.width)
		s.take(s.start("kept"), func(i int, at Mem) { VMOVUPS(at, kept[i]) })
		repeat(argument("rows"), func() {
			s.take(f, func(i int, at Mem) {
				VPSLLD(U8(31), kept[i], v)
				VPSRLD(U8(1), kept[i], kept[i])
				VPSRAD(U8(31), v, v)
				VANDNPS(never, v, v)
				VADDPS(at, v, v)
				VMOVUPS(v, at)
			})
		})
	})
}

// lowest compares the values' bits, which order as they do.
func (m *machine) lowest() {
	m.function("lowest", "func(least []float32, places []int32, f Tile, first int32, rows, cols int)")
	one, value, lower := m.broadcast(word(1)), m.vector(), m.vector()
	m.eachStrip("f.Pitch", "cols", 4, func(s strip) {
		f, place, least, places := s.start("f.Data"), s.broadcast(argument("first")), s.vectors(s.width), s.vectors(s.width)
		move := func(how func(reg.VecPhysical, Mem)) {
			s.take(s.start("least"), func(i int, at Mem) { how(least[i], at) })
			s.take(s.start("places"), func(i int, at Mem) { how(places[i], at) })
		}
		move(fetch)
		repeat(argument("rows"), func() {
			s.take(f, func(i int, at Mem) {
				VMOVUPS(at, value)
				VPSUBD(least[i], value, lower)
				VPMINSD(value, least[i], least[i])
				VPSRAD(U8(31), lower, lower)
				VANDPS(place, lower, lower)
				VPMAXSD(lower, places[i], places[i])
			})
			VPADDD(one, place, place)
		})
		move(store)
	})
}
