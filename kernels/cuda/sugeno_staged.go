//go:build gpu

package cuda

// The path for a Sugeno job of any shape: a launch for each stage, on a chunk of rows at a time.

// #include "arguments.h"
import "C"

import (
	"iter"
	"math"
)

const (
	slab          = C.SLAB
	mostChunkRows = 1 << 16
	// Tensor cores round towards zero, so their sums leave them after some hundreds of rows.
	productPartRows, mostProductPartRows = 512, 1024
)

func (t tuning) suitsProducts(c sugenoCall) bool {
	const leastInputs, leastColumns = 32, 64
	fitsInt := max(c.parameters(), rowGroup*c.rowFloats()) <= math.MaxInt32/2
	return t.tensorCores && c.Order == 1 && c.Inputs >= leastInputs && c.columns() >= leastColumns &&
		c.rows*c.Inputs*c.columns() >= t.productWork && fitsInt
}

func productKernel(name string) kernel { return kernel{"sugeno_products_sm80", name} }

// stages records the launches of one call.
type stages struct {
	sugenoCall
	r         *recorder
	products  bool
	chunkRows int
}

// newStages cuts the rows into even chunks. Each row brings extraFloats that the caller allocates.
func (r *recorder) newStages(c sugenoCall, extraFloats int) *stages {
	s := &stages{sugenoCall: c, r: r, products: r.tuning.suitsProducts(c)}
	if s.products {
		s.args.squares = s.args.inputPitch
		s.args.inputPitch *= 2
		s.args.expansion = out(r.allocate((int(s.args.inputPitch) + 1) * c.Rules))
		emit(r, productKernel("sugenoExpand"), threadEach(c.Rules*warp), s.args)
	}
	most := clamp(max(r.tuning.workspaceFloats, c.parameters())/(s.rowFloats()+extraFloats), rowGroup, mostChunkRows)
	if s.products {
		most = min(most, r.tuning.mostParts(c.parameters())*mostProductPartRows)
	}
	unit := rowGroup
	if most >= slab && c.rows > most {
		unit = slab
	}
	s.chunkRows = roundUp(ceilDiv(c.rows, ceilDiv(c.rows, most/unit*unit)), unit)
	s.args.tileRows, s.args.lanes = C.int32_t(s.chunkRows), C.int32_t(clamp(ceilPower(c.Inputs/4), 4, warp))
	s.args.workspace = out(r.borrow(s.chunkRows * s.rowFloats()))
	return s
}

// chunks points the arguments at each chunk in turn, and yields its rows.
func (s *stages) chunks() iter.Seq[int] {
	return func(yield func(int) bool) {
		for first := 0; first < s.rows; first += s.chunkRows {
			rows := min(s.chunkRows, s.rows-first)
			s.args.first, s.args.rows = C.int64_t(first), C.int64_t(rows)
			if !yield(rows) {
				return
			}
		}
	}
}

func (r *recorder) sugenoStaged(c sugenoCall) {
	s := r.newStages(c, 0)
	rows := min(s.chunkRows, c.rows)
	partRows := s.partRows(rows)
	_, weighing := s.weighing(rows)
	sums := s.split(r, ceilDiv(rows, partRows), weighing.x)
	s.args.partRows = C.int64_t(partRows)
	for rows := range s.chunks() {
		s.forward(rows)
		if k, g := s.backward(); g.x > 0 {
			g.y = ceilDiv(rows, partRows)
			emit(r, k, g, s.args)
		}
		if c.by.X != nil {
			emit(r, kernel{"sugeno", "sugenoInputGradient"}, threadEach(rows*c.Inputs*warp), s.args)
		}
	}
	r.pending = sums
}

// forward takes a chunk as far as y and, with targets, the gradients by each row's firings.
func (s *stages) forward(rows int) {
	padded := roundUp(rows, rowGroup)
	emit(s.r, kernel{"sugeno", "sugenoLoad"}, threadEach(padded*int(s.args.lanes)), s.args)

	groups := min(padded, slab) / rowGroup
	k, g := kernel{"sugeno", "sugenoForward"}, threadEach(groups*(s.Rules+s.Order*s.columns()))
	if s.products {
		k, g.x = productKernel("sugenoForwardProduct"), ceilDiv(s.Rules, slab)+ceilDiv(s.columns(), slab)
	}
	g.y = ceilDiv(rows, slab)
	emit(s.r, k, g, s.args)

	k, g = s.weighing(rows)
	emit(s.r, k, g, s.args)
}

// weighing gives a row a warp or, when it has many rules or the rows are too few to fill the GPU, a block.
func (s *stages) weighing(rows int) (kernel, geometry) {
	const rulesEach = 4
	padded, threads := roundUp(rows, rowGroup), floorPower(min(s.Rules/rulesEach, s.r.tuning.fullThreads()/s.chunkRows, largeBlock))
	if s.Rules >= s.r.tuning.longSum {
		threads = largeBlock
	}
	if threads > warp {
		return kernel{"sugeno", "sugenoWeighLong"}, geometry{x: padded, threads: threads}
	}
	return kernel{"sugeno", "sugenoWeigh"}, threadEach(padded * warp)
}

// backward returns the launch for one part, which has no blocks if no parameter wants a gradient.
func (s *stages) backward() (kernel, geometry) {
	if s.products {
		premises := ceilDiv(2*s.Inputs, slab) * ceilDiv(s.Rules, slab)
		conclusions := ceilDiv(s.Inputs, slab) * ceilDiv(s.Outputs*int(s.args.secondTable), slab)
		return productKernel("sugenoBackwardProduct"), geometry{x: s.wanted(premises, conclusions), threads: block}
	}
	items := s.wanted(ceilDiv(s.Inputs, premiseGroup)*s.Rules, max(s.Order*ceilDiv(s.Inputs, slopeGroup), 1)*s.columns())
	return kernel{"sugeno", "sugenoBackward"}, threadEach(items)
}

// partRows splits a chunk into enough parts to fill the GPU, as far as their memory allows.
func (s *stages) partRows(rows int) int {
	const unit, productResident = 32, 2
	_, g := s.backward()
	parts := s.r.tuning.fullThreads() / block / max(g.x, 1)
	if s.products {
		parts = max(productResident*s.r.tuning.wave/max(g.x, 1), ceilDiv(rows, productPartRows))
	}
	return roundUp(ceilDiv(rows, clamp(parts, 1, s.r.tuning.mostParts(s.parameters()))), unit)
}
