package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var chunk, stripBytes = count("Chunk"), 4 * count("StripPitch")

func (m *machine) composeLoops() []func() {
	emitters := []func(){
		m.copyTile, m.line, m.mirror, m.silence,
		func() { m.ofEachRow("tops", VMAXPS) }, func() { m.ofEachRow("floors", VMINPS) },
	}
	for _, n := range m.norms() {
		emitters = append(emitters, func() { m.live(n) }, func() { m.join(n) })
	}
	for _, r := range m.reaches() {
		emitters = append(emitters, func() { m.reach(r) })
	}
	for _, p := range m.pulls() {
		emitters = append(emitters, func() { m.pull(p) })
	}
	return emitters
}

func liveLength() Mem { return must(Param("live").Len().Resolve()).Addr }

// masks sets each row's mask from a test of its scalars, a vector at a time, and their offset.
func (m *machine) masks(startRow func(), test func(scalars reg.VecPhysical, offset int) reg.Register) {
	live, scalars := load(argument("live")), load(argument("scalars"))
	repeat(liveLength(), func() {
		startRow()
		for offset := 0; offset < 4*chunk; offset += m.bytes {
			m.scope(func() {
				v := m.vector()
				VMOVUPS(Mem{Base: scalars, Disp: offset}, v)
				k, at := test(v, offset), Mem{Base: live, Disp: offset / 32}
				if m.wide() {
					KMOVW(k, at)
					return
				}
				signs := GP32()
				VMOVMSKPS(k, signs)
				MOVB(signs.As8(), at)
			})
		}
		ADDQ(U8(8), live)
		ADDQ(U32(4*chunk), scalars)
	})
}

// rowWork is what a walk does for some vectors of one row of the sums.
type rowWork struct {
	// visit takes a scalar, and the offset of its row in the panel.
	visit  func(scalar reg.VecPhysical, panel reg.Register)
	finish func()
}

// walk covers the columns in groups of at most widest vectors, which stay in registers while a
// row's live places are visited. Start gets the group's offset in the sums.
func (m *machine) walk(widest int, start func(width int, sums reg.Register) rowWork) {
	column, left := spill(load(U32(0))), spill(loadBytes("cols", 4))
	for width := widest; width*m.bytes >= 64; width /= 2 {
		top, done := newLabel("columns"), newLabel("done")
		place(top)
		CMPQ(left, U32(width*m.bytes))
		JLT(done)
		m.scope(func() { m.walkRows(column, func(sums reg.Register) rowWork { return start(width, sums) }) })
		ADDQ(U32(width*m.bytes), column)
		SUBQ(U32(width*m.bytes), left)
		JMP(top)
		place(done)
	}
}

func (m *machine) walkRows(column Mem, start func(sums reg.Register) rowWork) {
	live, scalars, sums, first := load(argument("live")), load(argument("scalars")), load(column), load(column)
	repeat(liveLength(), func() {
		mask, visit, next := load(Mem{Base: live}), newLabel("visit"), newLabel("next")
		TESTQ(mask, mask)
		JZ(next)
		work, at := start(sums), GP64()
		place(visit)
		TZCNTQ(mask, at)
		scalar := m.broadcast(Mem{Base: scalars, Index: at, Scale: 4})
		IMUL3Q(U32(stripBytes), at, at)
		ADDQ(first, at)
		work.visit(scalar, at)
		LEAQ(Mem{Base: mask, Disp: -1}, at)
		ANDQ(at, mask)
		JNZ(visit)
		work.finish()
		place(next)
		ADDQ(U8(8), live)
		ADDQ(U32(4*chunk), scalars)
		ADDQ(U32(stripBytes), sums)
	})
}

// eachVector visits some registers with their places in a row.
func (m *machine) eachVector(vectors []reg.VecPhysical, row Mem, visit func(i int, v reg.VecPhysical, at Mem)) {
	for i, v := range vectors {
		m.scope(func() { visit(i, v, row.Offset(i*m.bytes)) })
	}
}

func (m *machine) loadRow(width int, row Mem) []reg.VecPhysical {
	vectors := m.vectors(width)
	m.eachVector(vectors, row, func(_ int, v reg.VecPhysical, at Mem) { VMOVUPS(at, v) })
	return vectors
}

func (m *machine) storeRow(vectors []reg.VecPhysical, row Mem) {
	m.eachVector(vectors, row, func(_ int, v reg.VecPhysical, at Mem) { VMOVUPS(v, at) })
}
