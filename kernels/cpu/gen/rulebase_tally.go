package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rank counts the earlier grades that are no higher, and the later ones that are lower.
func (m *machine) rank() {
	m.function("rank", "func(ranks []int32, grades []float32, terms int)")
	const together = 4
	ranks, grades, end := load(argument("ranks")), load(argument("grades")), load(argument("terms"))
	SHLQ(U8(8), end)
	one, own, counts, mask := m.broadcast(word(1)), m.vectors(together), m.vectors(together), m.vector()
	for column := 0; column < slotBytes; column += together * m.bytes {
		term, other, terms := GP64(), GP64(), newLabel("terms")
		at := func(base, offset reg.Register, i int) Mem { return indexed(base, offset).Offset(column + i*m.bytes) }
		countLower := func(until reg.Register) {
			top, test := newLabel("others"), newLabel("test")
			JMP(test)
			place(top)
			for i, count := range counts {
				if m.wide() {
					VPCMPGTD(at(grades, other, i), own[i], reg.K1)
					VPADDD(one, count, reg.K1, count)
				} else {
					VPCMPGTD(at(grades, other, i), own[i], mask)
					VPSUBD(mask, count, count)
				}
			}
			ADDQ(U32(slotBytes), other)
			place(test)
			CMPQ(other, until)
			JLT(top)
		}
		XORQ(term, term)
		place(terms)
		XORQ(other, other)
		for i, grade := range own {
			m.zero(counts[i])
			VMOVUPS(at(grades, term, i), grade)
			VPADDD(one, grade, grade)
		}
		countLower(term)
		for _, grade := range own {
			VPSUBD(one, grade, grade)
		}
		countLower(end)
		for i, count := range counts {
			VMOVUPS(count, at(ranks, term, i))
		}
		ADDQ(U32(slotBytes), term)
		CMPQ(term, end)
		JLT(terms)
	}
}

// bitCounter loads its constants, and returns an emitter that sets count to the number of bits in
// each lane of some words, as a float. Fetch puts a word in a register.
func (m *machine) bitCounter() func(count reg.VecPhysical, words int, fetch func(word int, v reg.VecPhysical)) {
	var table, nibble, bytes, halves reg.VecPhysical
	if !m.wide() { // look up each half of each byte
		table, nibble, bytes, halves = m.vector(), m.broadcast(word(0x0f0f0f0f)), m.broadcast(word(0x01010101)), m.broadcast(word(0x00010001))
		VBROADCASTF128(nibbleCounts(), table)
	}
	return func(count reg.VecPhysical, words int, fetch func(int, reg.VecPhysical)) {
		m.scope(func() {
			low, high := m.vector(), m.vector()
			for w := range words {
				first := low
				if w == 0 {
					first = count
				}
				if fetch(w, first); m.wide() {
					if VPOPCNTD(first, first); w > 0 {
						VPADDD(first, count, count)
					}
					continue
				}
				VPSRLD(U8(4), first, high)
				for _, v := range []reg.VecPhysical{first, high} {
					VPAND(nibble, v, v)
					if VPSHUFB(v, table, v); v != count {
						VPADDB(v, count, count)
					}
				}
			}
			if !m.wide() {
				VPMADDUBSW(bytes, count, count)
				VPMADDWD(halves, count, count)
			}
			VCVTDQ2PS(count, count)
		})
	}
}

var nibbleTable *Mem

func nibbleCounts() Mem {
	if nibbleTable == nil {
		nibbleTable = new(ConstData("nibbleCounts", String("\x00\x01\x01\x02\x01\x02\x02\x03\x01\x02\x02\x03\x02\x03\x03\x04")))
	}
	return *nibbleTable
}

// tally has a loop for each number of words, which keeps the rules that are gone in registers.
// AVX2 takes the lanes in two halves.
func (m *machine) tally(backwards bool) {
	const shape = "lanes []float32, steps []int32, masks []uint32, words, first int, limit int32)"
	if backwards {
		m.function("tallyBack", "func(bySteps, "+shape)
	} else {
		m.function("tally", "func("+shape)
	}
	const wordBytes = 64
	count, done := m.bitCounter(), newLabel("done")
	for words := 1; words <= 8; words++ {
		next := newLabel("words")
		CMPQ(argument("words"), U8(words))
		JNE(next)
		for half := 0; half < wordBytes; half += m.bytes {
			m.scope(func() {
				w := tallyWalk{m, load(argument("masks")), load(argument("steps")), GP32(), half, m.vectors(words), count}
				MOVL(argument("limit"), w.limit)
				for _, v := range w.gone {
					m.zero(v)
				}
				first := GP64()
				LEAQ(Mem{Base: w.step, Index: load(argument("first")), Scale: 8}, first)
				w.decideUpTo(first)
				if lanes := (Mem{Base: load(argument("lanes")), Disp: half}); backwards {
					w.backwards(lanes)
				} else {
					w.forwards(lanes)
				}
			})
		}
		JMP(done)
		place(next)
	}
	place(done)
}

// tallyWalk goes up a row's steps. Step points at the first that is not yet decided.
type tallyWalk struct {
	*machine
	masks, step, limit reg.Register
	half               int
	gone               []reg.VecPhysical
	count              func(reg.VecPhysical, int, func(int, reg.VecPhysical))
}

func (w *tallyWalk) mask(step reg.Register) func(word int) Mem {
	offset := GP64()
	MOVL(Mem{Base: step, Disp: 4}, offset.As32())
	return func(word int) Mem { return Mem{Base: w.masks, Index: offset, Scale: 4, Disp: w.half + 64*word} }
}

func (w *tallyWalk) decideUpTo(end reg.Register) {
	top, test := newLabel("decide"), newLabel("test")
	JMP(test)
	place(top)
	mask := w.mask(w.step)
	for i, gone := range w.gone {
		VORPS(mask(i), gone, gone)
	}
	ADDQ(U8(8), w.step)
	place(test)
	CMPQ(w.step, end)
	JLT(top)
}

// whileCounted runs body as long as the grade at step is within the limit.
func (w *tallyWalk) whileCounted(step reg.Register, body func()) {
	top, test := newLabel("count"), newLabel("test")
	JMP(test)
	place(top)
	body()
	place(test)
	CMPL(Mem{Base: step}, w.limit)
	JLE(top)
}

func (w *tallyWalk) forwards(lanes Mem) {
	sum, count := w.vector(), w.vector()
	w.zero(sum)
	w.whileCounted(w.step, func() {
		mask := w.mask(w.step)
		w.count(count, len(w.gone), func(i int, v reg.VecPhysical) {
			VANDNPS(mask(i), w.gone[i], v)
			VORPS(v, w.gone[i], w.gone[i])
		})
		VFMADD231PS(w.broadcast(Mem{Base: w.step}), count, sum)
		ADDQ(U8(8), w.step)
	})
	VMOVUPS(sum, lanes)
}

// backwards counts all the steps of one grade before it decides any.
func (w *tallyWalk) backwards(lanes Mem) {
	pulls, count, ahead, out := w.vector(), w.vector(), load(w.step), GP64()
	LEAQ(Mem{Base: load(argument("bySteps")), Index: load(argument("first")), Scale: 4}, out)
	VMOVUPS(lanes, pulls)
	w.whileCounted(ahead, func() {
		mask, grade, tied := w.mask(ahead), GP32(), newLabel("tied")
		w.count(count, len(w.gone), func(i int, v reg.VecPhysical) { VANDNPS(mask(i), w.gone[i], v) })
		VMULPS(pulls, count, count)
		w.addLanes(count, Mem{Base: out})
		MOVL(Mem{Base: ahead}, grade)
		ADDQ(U8(4), out)
		ADDQ(U8(8), ahead)
		CMPL(Mem{Base: ahead}, grade)
		JEQ(tied)
		w.decideUpTo(ahead)
		place(tied)
	})
}

func (m *machine) meet() {
	m.function("meet", "func(dst, src Tile, rows []uint32, caps, peaks []float32, cols int, floor float32, product bool)")
	dst, rows, caps, peaks := load(argument("dst.Data")), load(argument("rows")), load(argument("caps")), load(argument("peaks"))
	dstPitch, end, floor := loadBytes("dst.Pitch", 4), loadBytes("cols", 4), m.broadcast(argument("floor"))
	product, done := newLabel("product"), newLabel("done")
	sweep := func(combine func(...Op)) {
		repeat(must(Param("rows").Len().Resolve()).Addr, func() {
			m.scope(func() {
				src, limit, v := GP64(), m.broadcast(Mem{Base: caps}), m.vector()
				MOVL(Mem{Base: rows}, src.As32())
				IMULQ(argument("src.Pitch"), src)
				LEAQ(Mem{Base: load(argument("src.Data")), Index: src, Scale: 4}, src)
				m.across(end, func(offset reg.Register) {
					combine(indexed(src, offset), limit, v)
					m.keep(v, m.where(reg.K1, v, isAtLeast, floor))
					VMOVUPS(v, indexed(dst, offset))
					VMAXPS(indexed(peaks, offset), v, v)
					VMOVUPS(v, indexed(peaks, offset))
				})
			})
			ADDQ(dstPitch, dst)
			ADDQ(U8(4), rows)
			ADDQ(U8(4), caps)
		})
	}
	CMPB(argument("product"), U8(0))
	JNE(product)
	sweep(VMINPS)
	JMP(done)
	place(product)
	sweep(VMULPS)
	place(done)
}
