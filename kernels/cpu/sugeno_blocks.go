package cpu

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// blockRules chooses the length of the blocks. Training in blocks fires each rule twice, so it waits
// until a tile would leave the cache, or until the rows are too few to share among the cores.
func blockRules(r kernels.SugenoRules, rows int, training bool) int {
	const blockScratch, blockParameters, leastBlocks, fewRows = 1 << 9, 1 << 15, 4, 64
	each := max(simd.Lanes, min(blockScratch/(1+r.Outputs), blockParameters/parameters(r))/simd.Lanes*simd.Lanes)
	blocks := ceilDiv(r.Rules, each)
	if blocks < leastBlocks || training && rows > fewRows && blocks < 4*leastBlocks {
		return r.Rules
	}
	return simd.Pad(ceilDiv(r.Rules, blocks))
}

// relay takes a rule base of several blocks through one chunk of rows at a time. Each block leaves
// its own largest firing and its own sums, which are then joined as the rules of a block are.
type relay struct {
	*ruleBase
	chunks []partition
	legs   []leg // for each tile of a chunk
}

// leg is what the blocks leave for one tile.
type leg struct {
	tops simd.Tile // a row for each block
	sums simd.Tile // likewise for each output, and then for the powers
	// After join, y has the outputs and notes is on all the powers. The gradient by y may follow.
	y, notes, dy simd.Tile
}

func (r *ruleBase) newRelay(cut partition) *relay {
	const mostValues, mostTiles, enoughTasks, leastPartTiles = 1 << 20, 64, 64, 4
	blocks, length := len(r.blocks), cut.tileRows
	tiles := min(max(1, mostValues/(blocks*(r.Outputs+2)*length)), mostTiles, cut.tiles())
	l := &relay{ruleBase: r, legs: make([]leg, tiles)}
	for i := range l.legs {
		l.legs[i] = leg{
			tops: newTile(blocks, length), sums: newTile((r.Outputs+1)*blocks, length),
			y: newTile(r.Outputs+1, length), notes: newTile(simd.Notes, length), dy: newTile(r.Outputs, length),
		}
	}
	parts := min(ceilDiv(enoughTasks, blocks), ceilDiv(tiles, leastPartTiles))
	for first := 0; first < cut.rows; first += tiles * length {
		l.chunks = append(l.chunks, partition{first: first, rows: min(tiles*length, cut.rows-first), parts: parts}.withTiles(length))
	}
	return l
}

// byTile makes each tile a part.
func (c partition) byTile() partition {
	c.parts = c.tiles()
	return c
}

func (l *relay) leg(t tile) *leg { return &l.legs[t.first/l.chunks[0].tileRows%len(l.legs)] }

// eachBlock records work on every block and every tile of a chunk.
func (l *relay) eachBlock(p *program, chunk partition, do func(worker, block int, t tile)) {
	p.tasks(len(l.blocks)*chunk.parts, func(task, worker int) {
		chunk.visit(task%chunk.parts, func(t tile) { do(worker, task/chunk.parts, t) })
	})
}

func (l *relay) forward(p *program, chunk partition, scratch func(int) *sugenoScratch, fire func(*sugenoScratch, *ruleBlock, tile)) {
	l.eachBlock(p, chunk, func(worker, block int, t tile) {
		s, b, leg := scratch(worker), &l.blocks[block], l.leg(t)
		fire(s, b, t)
		l.conclude(s, b, false)
		l.loops.Mix(s.y, s.powers, s.answers, l.mixing(s, b))
		for k := range l.Outputs {
			copy(leg.sums.Row(k*len(l.blocks)+block, s.lanes()), s.y.From(k).Data)
		}
		copy(leg.sums.Row(l.Outputs*len(l.blocks)+block, s.lanes()), s.notes.From(simd.Totals).Data)
		copy(leg.tops.Row(block, s.lanes()), s.notes.From(simd.Tops).Data)
	})
}

func (l *relay) join(t tile) *leg {
	leg, lanes := l.leg(t), simd.Pad(t.rows)
	l.loops.Powers(leg.tops, leg.notes, len(l.blocks), lanes, false)
	l.loops.Mix(leg.y, leg.tops, leg.sums, simd.Size{Rows: l.Outputs + 1, Cols: lanes, Depth: len(l.blocks)})
	for i, total := range leg.y.Row(l.Outputs, lanes) {
		leg.notes.Row(simd.Reciprocals, lanes)[i] = 1 / total
	}
	l.normalise(leg.y, leg.y, leg.notes, lanes)
	return leg
}
