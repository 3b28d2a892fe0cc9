package cpu

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// sugenoGradient is one recorded call of SugenoGradient.
type sugenoGradient struct {
	*ruleBase
	x, byX   []float32
	goal     *objective
	dropping *kernels.Step // nil without DropRule
	// sums has, for each block and each part, the first moments, the second, and the gradient by
	// the conclusions.
	sums                  [][][]float32
	added                 int  // neighbouring parts that a task adds up itself
	premises, conclusions bool // say which are wanted
}

type gradientScratch struct {
	*sugenoScratch
	loss lossScratch
}

// SugenoGradient does both passes on each tile while its firings are in cache.
func (p *program) SugenoGradient(out kernels.SugenoGradients, job kernels.SugenoJob) {
	length := job.Rules.Rules
	if out.X == nil { // that is a sum over all the rules
		length = blockRules(job.Rules, job.Rows(), true)
	}
	g := &sugenoGradient{
		ruleBase: p.newRuleBase(job.Rules, length), x: values(job.X.Data), byX: values(out.X), added: 1,
		premises: out.Centres != nil || out.LogWidths != nil, conclusions: out.Conclusions != nil,
	}
	if job.DropRule {
		g.dropping = &p.step
	}
	cost := g.cost()
	cost.work *= 2
	cut, rows := newPartition(job.Rows(), cost), p.newFeed(job.X, job.Objective.Targets, job.Batch > 0, sugenoFetches+2)
	scratch := perWorker(p, func() *gradientScratch {
		return &gradientScratch{g.newScratch(rows, cut.tileRows), g.goal.newScratch(cut.tileRows)}
	})
	if len(g.blocks) == 1 {
		g.whole(p, job.Objective, cut, scratch)
	} else {
		g.inBlocks(p, job.Objective, g.newRelay(cut), scratch)
	}
	g.finish(p, out)
}

func (g *sugenoGradient) start(p *program, goal kernels.Objective, parts, lossParts int) {
	g.goal, g.sums = p.newObjective(goal, g.Outputs, lossParts), make([][][]float32, len(g.blocks))
	for i, b := range g.blocks {
		for range parts {
			g.sums[i] = append(g.sums[i], aligned[float32](b.rules*parameters(g.SugenoRules)+simd.Panel))
		}
	}
}

// whole gives a task several parts if the step is short, because moving their sums between cores
// would be much of it. They are added up in one fixed tree, however many a task has.
func (g *sugenoGradient) whole(p *program, goal kernels.Objective, cut partition, scratch func(int) *gradientScratch) {
	const longRows = 1 << 13
	g.start(p, goal, cut.parts, cut.parts)
	for cut.rows < longRows && cut.parts%(2*g.added*p.workers) == 0 {
		g.added *= 2
	}
	p.tasks(cut.parts/g.added, func(task, worker int) {
		s, first := scratch(worker), task*g.added
		for part := first; part < first+g.added; part++ {
			cut.visit(part, func(t tile) {
				g.fireKept(s.sugenoScratch, &g.blocks[0], t)
				g.answer(s.sugenoScratch)
				g.goal.compare(&s.loss, s.y, &s.feed, t)
				g.normalise(s.loss.dy, s.loss.dy, s.notes, s.lanes())
				g.backward(s.sugenoScratch, 0, s.y, s.loss.dy, t, !t.later)
			})
		}
		g.addUp(g.sums[0][first:][:g.added], 1, 0, len(g.sums[0][0]))
	})
}

// addUp adds n values of every part, in pairs and then pairs of pairs, onto the first part's. It
// starts from runs of some parts that are added up already.
func (g *sugenoGradient) addUp(parts [][]float32, added, at, n int) []float32 {
	for gap := added; gap < len(parts); gap *= 2 {
		for i := 0; i+gap < len(parts); i += 2 * gap {
			g.loops.Sum(parts[i][at:][:n], parts[i][at:], parts[i+gap][at:], 1)
		}
	}
	return parts[0][at:][:n]
}

func (g *sugenoGradient) inBlocks(p *program, goal kernels.Objective, relay *relay, scratch func(int) *gradientScratch) {
	g.start(p, goal, relay.chunks[0].parts, len(relay.legs))
	for _, chunk := range relay.chunks {
		relay.forward(p, chunk, func(worker int) *sugenoScratch { return scratch(worker).sugenoScratch }, g.fireKept)
		eachTile(p, chunk.byTile(), scratch, func(s *gradientScratch, t tile) {
			leg := relay.join(t)
			s.pick(t)
			g.goal.compare(&s.loss, leg.y, &s.feed, t)
			g.normalise(leg.dy, s.loss.dy, leg.notes, s.lanes())
		})
		relay.eachBlock(p, chunk, func(worker, block int, t tile) {
			s, leg := scratch(worker).sugenoScratch, relay.leg(t)
			g.fireKept(s, &g.blocks[block], t)
			copy(s.notes.Row(simd.Tops, s.lanes()), leg.notes.From(simd.Tops).Data)
			g.conclude(s, &g.blocks[block], true)
			g.backward(s, block, leg.y, leg.dy, t, chunk.first == 0 && !t.later)
		})
	}
}

// fireKept is fire, without the rules that DropRule drops.
func (g *sugenoGradient) fireKept(s *sugenoScratch, b *ruleBlock, t tile) {
	if g.fire(s, b, g.x, t); g.dropping == nil {
		return
	}
	const word = 32
	drops, keys, kept, spared := g.dropping.Drops(), s.keys[:s.lanes()], s.kept[:s.lanes()], s.spared[:s.lanes()]
	for i, row := range s.rows {
		keys[i], spared[i] = drops.Row(row), math.MaxUint32
		for first := 0; first < g.Rules && spared[i] != 0; first += word {
			if keys[i].Kept(first/word)<<max(0, first+word-g.Rules) != 0 {
				spared[i] = 0
			}
		}
	}
	for rule, end := b.first, b.first+b.rules; rule < end; rule += word - rule%word {
		for i, key := range keys {
			kept[i] = key.Kept(int(uint(rule)/word))>>(uint(rule)%word) | spared[i]
		}
		g.loops.Drop(s.powers.From(rule-b.first), kept, min(word-rule%word, end-rule), len(kept))
	}
}

// backward adds a tile to its part's sums, which start afresh if it is the first. Dy is normalised.
func (g *sugenoGradient) backward(s *sugenoScratch, block int, y, dy simd.Tile, t tile, first bool) {
	b, sums := &g.blocks[block], g.sums[block][t.part]
	sets, columns, lanes := g.Inputs*b.rules, g.Outputs*b.rules, s.lanes()
	if first {
		clear(sums)
	}
	// The powers and the answers become the gradients by the log firings and by the answers.
	g.loops.Unmix(s.powers, s.answers, y, dy, g.mixing(s, b))
	clear(s.powers.Data[b.rules*s.powers.Pitch : padToPanel(b.rules)*s.powers.Pitch])
	clear(s.answers.Data[columns*s.answers.Pitch : padToPanel(columns)*s.answers.Pitch])
	if s.fetchAhead(); g.conclusions {
		g.loops.Dots(simd.Tile{Data: sums[2*sets:], Pitch: columns}, s.phi, s.answers, simd.Size{Rows: g.Coefficients(), Cols: columns, Depth: lanes})
	}
	if s.fetchAhead(); g.premises {
		g.loops.Moments(simd.Tile{Data: sums, Pitch: b.rules}, sums[sets:], b.centres, s.x, s.powers, simd.Size{Rows: g.Inputs, Cols: b.rules, Depth: lanes})
	}
	if g.byX == nil {
		return
	}
	// The inputs give way to their gradients.
	g.loops.Weigh(s.powers, s.powers, s.x.Row(g.Inputs, lanes), gainToPrecision, b.rules, lanes)
	g.loops.Slopes(s.x, simd.Tile{Data: b.centres, Pitch: b.rules}.Rows(), b.gains, s.powers, simd.Size{Rows: g.Inputs, Cols: lanes, Depth: b.rules})
	if g.Order > 0 {
		multiply(g.loops, s.x, simd.Tile{Data: b.conclusions, Pitch: columns}.Rows(), s.answers, simd.Size{Rows: g.Inputs, Cols: lanes, Depth: columns}, true)
	}
	s.store(g.byX, g.Inputs, s.x, t)
}

// finish records the sums of the parts. A moment times its gain is a gradient.
func (g *sugenoGradient) finish(p *program, out kernels.SugenoGradients) {
	parts := len(g.sums[0]) / g.added
	added := func(block, table, at, n int) []float32 {
		return g.addUp(g.sums[block], g.added, table*g.Inputs*g.blocks[block].rules+at, n)
	}
	for table, dst := range [][]float32{values(out.Centres), values(out.LogWidths)} {
		if dst != nil {
			g.eachRun(p, g.Inputs, parts, func(block, own, whole, n int) {
				p.loops.Product(dst[whole:][:n], added(block, table, own, n), g.blocks[block].gains[own:], [...]float32{gainToPrecision, -gainToPrecision}[table])
			})
		}
	}
	if dst := values(out.Conclusions); dst != nil {
		g.eachRun(p, g.Coefficients()*g.Outputs, parts, func(block, own, whole, n int) { copy(dst[whole:], added(block, 2, own, n)) })
	}
	g.goal.finish(p, out.Loss)
}
