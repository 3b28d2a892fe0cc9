package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPS.
const (
	isEqual   = U8(0x00)
	isUnequal = U8(0x04)
	isLess    = U8(0x11)
	isAtMost  = U8(0x12)
	isAtLeast = U8(0x1d)
	isGreater = U8(0x1e)
)

// where compares a with b. The result is mask register k, or on AVX2 a new vector.
func (m *machine) where(k reg.Register, a reg.VecPhysical, predicate U8, b Op) reg.Register {
	if !m.wide() {
		k = m.vector()
	}
	VCMPPS(predicate, b, a, k)
	return k
}

// andWhere narrows a result of where.
func (m *machine) andWhere(k reg.Register, a reg.VecPhysical, predicate U8, b Op) {
	if m.wide() {
		VCMPPS(predicate, b, a, k, k)
		return
	}
	m.scope(func() { VANDPS(m.where(nil, a, predicate, b), k, k) })
}

// replace sets dst to src in the lanes of k.
func (m *machine) replace(dst, src reg.VecPhysical, k reg.Register) {
	if m.wide() {
		VMOVAPS(src, k, dst)
		return
	}
	VBLENDVPS(k, src, dst, dst)
}

// keep sets the lanes of v outside the mask to 0.
func (m *machine) keep(v reg.VecPhysical, mask reg.Register) {
	if m.wide() {
		VMOVAPS_Z(v, mask, v)
	} else {
		VANDPS(mask, v, v)
	}
}
