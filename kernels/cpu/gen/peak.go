package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// spin emits a loop that takes enough independent sums a step further to hide their latency.
func (m *machine) spin(name string, step func(a, b, spare, sum reg.VecPhysical)) {
	m.function(name, "func(turns int) int")
	a, b, spare, sums := m.broadcast(literal(0.5)), m.broadcast(literal(1)), m.vector(), m.vectors(12)
	for _, sum := range sums {
		m.zero(sum)
	}
	repeat(argument("turns"), func() {
		for _, sum := range sums {
			step(a, b, spare, sum)
		}
	})
	done := load(argument("turns"))
	IMUL3Q(U32(len(sums)*m.bytes/4), done, done)
	Store(done, ReturnIndex(0))
}

func (m *machine) multiplyAdds() {
	m.spin("multiplyAdds", func(a, b, _, sum reg.VecPhysical) { VFMADD231PS(a, b, sum) })
}

// pairs compares as integers, which is never slower.
func (m *machine) pairs() {
	m.spin("pairs", func(a, b, spare, sum reg.VecPhysical) {
		VPMINSD(a, b, spare)
		VPMAXSD(spare, sum, sum)
	})
}
