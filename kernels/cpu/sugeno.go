package cpu

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// ruleBlock is a copy of some neighbouring rules, whose tables have a column for each and no gaps.
type ruleBlock struct {
	first, rules                int
	centres, gains, conclusions []float32
}

// table reads one of the block's tables, with a row for each rule.
func (b *ruleBlock) table(values []float32) simd.Scalars {
	return simd.Scalars{Data: values, Row: 1, Step: b.rules}
}

// ruleBase is a kernels.SugenoRules in blocks. One that fits in cache is a single block.
type ruleBase struct {
	kernels.SugenoRules
	loops  *simd.Set
	blocks []ruleBlock
}

// parameters is the number of one rule's.
func parameters(r kernels.SugenoRules) int { return 2*r.Inputs + r.Coefficients()*r.Outputs }

// newRuleBase records the copy, since the parameters change between steps.
func (p *program) newRuleBase(r kernels.SugenoRules, blockRules int) *ruleBase {
	base := &ruleBase{SugenoRules: r, loops: p.loops}
	centres, logWidths, conclusions := values(r.Centres), values(r.LogWidths), values(r.Conclusions)
	for first := 0; first < r.Rules; first += blockRules {
		n := min(blockRules, r.Rules-first)
		base.blocks = append(base.blocks, ruleBlock{first, n, aligned[float32](r.Inputs*n + simd.Panel), aligned[float32](r.Inputs * n), conclusions})
	}
	base.eachRun(p, r.Inputs, 4, func(b, own, whole, n int) {
		copy(base.blocks[b].centres[own:][:n], centres[whole:])
		setGains(p.loops, base.blocks[b].gains[own:][:n], logWidths[whole:], r.Sharpness)
	})
	if rows := r.Coefficients() * r.Outputs; len(base.blocks) > 1 {
		for i := range base.blocks {
			base.blocks[i].conclusions = aligned[float32](rows * base.blocks[i].rules)
		}
		base.eachRun(p, rows, 1, func(b, own, whole, n int) { copy(base.blocks[b].conclusions[own:][:n], conclusions[whole:]) })
	}
	return base
}

// eachRun records a visit to each run of n values that lie together both in a block's own table
// and in the whole one, which has some rows. Cost is as in spans.
func (r *ruleBase) eachRun(p *program, rows, cost int, visit func(block, own, whole, n int)) {
	if len(r.blocks) == 1 {
		p.spans(rows*r.Rules, cost, func(from, to int) { visit(0, from, from, to-from) })
		return
	}
	p.spans(rows*len(r.blocks), cost*r.blocks[0].rules, func(from, to int) {
		for run := from; run < to; run++ {
			row, b := run/len(r.blocks), run%len(r.blocks)
			visit(b, row*r.blocks[b].rules, row*r.Rules+r.blocks[b].first, r.blocks[b].rules)
		}
	})
}

// cost is that of a row's forward pass through a block.
func (r *ruleBase) cost() rowCost {
	const exponential, loading = 16, 4
	rules := r.blocks[0].rules
	sums := rules * parameters(r.SugenoRules)
	cost := rowCost{scratch: r.Inputs + rules*(1+r.Outputs), sums: sums}
	if len(r.blocks) == 1 { // several share the work out themselves
		cost.work = sums + rules*exponential + loading*(r.Inputs+r.Outputs)
	}
	return cost
}

// sugenoScratch holds one tile on its way through a block.
type sugenoScratch struct {
	feed
	x       simd.Tile // the inputs, then a 1
	phi     simd.Tile // the end of x that the conclusions multiply
	powers  simd.Tile // each rule's firing, over the strongest one's
	notes   simd.Tile // on the powers
	answers simd.Tile // each rule's conclusion for each output
	y       simd.Tile

	// For DropRule: each row's key, its bits for some rules, and all ones if it would keep none.
	keys         [mostTileRows]kernels.Drops
	kept, spared [mostTileRows]uint32
}

func (r *ruleBase) newScratch(rows feed, tileRows int) *sugenoScratch {
	rules := r.blocks[0].rules
	s := &sugenoScratch{
		feed: rows.withLists(max(r.Inputs, r.Outputs)), x: newTile(r.Inputs+1, tileRows), y: newTile(r.Outputs, tileRows),
		powers: newTile(padToPanel(rules), tileRows), notes: newTile(simd.Notes, tileRows), answers: newTile(padToPanel(r.Outputs*rules), tileRows),
	}
	fill(s.x.Row(r.Inputs, tileRows), 1)
	s.phi = s.x.From(r.Inputs + 1 - r.Coefficients())
	return s
}

// sugenoFetches is the number of times that fire and conclude fetch ahead.
const sugenoFetches = 4

// fire loads a tile's rows, and leaves the base-2 logarithm of each firing in s.powers. It subtracts
// before it squares, so a narrow rule far from zero loses no digits.
func (r *ruleBase) fire(s *sugenoScratch, b *ruleBlock, x []float32, t tile) {
	s.pick(t)
	s.load(s.x, x, r.Inputs)
	s.fetchAhead()
	r.loops.Distances(s.powers, b.table(b.centres), b.gains, s.x, simd.Size{Rows: b.rules, Cols: s.lanes(), Depth: r.Inputs})
	s.fetchAhead()
}

// conclude turns the logarithms into powers, and works out the answers.
func (r *ruleBase) conclude(s *sugenoScratch, b *ruleBlock, topsKnown bool) {
	r.loops.Powers(s.powers, s.notes, b.rules, s.lanes(), topsKnown)
	s.fetchAhead()
	conclusions := simd.Scalars{Data: b.conclusions, Row: 1, Step: r.Outputs * b.rules}
	multiply(r.loops, s.answers, conclusions, s.phi, simd.Size{Rows: r.Outputs * b.rules, Cols: s.lanes(), Depth: r.Coefficients()}, false)
	s.fetchAhead()
}

// mixing is the size of the sum of a block's answers.
func (r *ruleBase) mixing(s *sugenoScratch, b *ruleBlock) simd.Size {
	return simd.Size{Rows: r.Outputs, Cols: s.lanes(), Depth: b.rules}
}

// normalise divides the outputs, or their gradients, by the sum of the powers.
func (r *ruleBase) normalise(dst, src, notes simd.Tile, lanes int) {
	r.loops.Weigh(dst, src, notes.Row(simd.Reciprocals, lanes), 1, r.Outputs, lanes)
}

// answer takes a single block from log firings to outputs.
func (r *ruleBase) answer(s *sugenoScratch) {
	r.conclude(s, &r.blocks[0], false)
	r.loops.Mix(s.y, s.powers, s.answers, r.mixing(s, &r.blocks[0]))
	r.normalise(s.y, s.y, s.notes, s.lanes())
}

func (p *program) Sugeno(y kernels.Buffer, x kernels.Matrix, rules kernels.SugenoRules) {
	r, inputs, outputs := p.newRuleBase(rules, blockRules(rules, x.Rows, false)), values(x.Data), values(y)
	cut, rows := newPartition(x.Rows, r.cost()), p.newFeed(x, nil, false, sugenoFetches)
	scratch := perWorker(p, func() *sugenoScratch { return r.newScratch(rows, cut.tileRows) })
	if len(r.blocks) == 1 {
		eachTile(p, cut, scratch, func(s *sugenoScratch, t tile) {
			r.fire(s, &r.blocks[0], inputs, t)
			r.answer(s)
			s.store(outputs, r.Outputs, s.y, t)
		})
		return
	}
	relay := r.newRelay(cut)
	for _, chunk := range relay.chunks {
		relay.forward(p, chunk, scratch, func(s *sugenoScratch, b *ruleBlock, t tile) { r.fire(s, b, inputs, t) })
		eachTile(p, chunk.byTile(), scratch, func(s *sugenoScratch, t tile) { s.store(outputs, r.Outputs, relay.join(t).y, t) })
	}
}
