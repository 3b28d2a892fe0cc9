package cpu

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// objective is a kernels.Objective in host memory, with the loss of each part of the rows.
type objective struct {
	loops                      *simd.Set
	kind                       kernels.LossKind
	outputs                    int
	targets, weights, upstream []float32
	scale                      float32
	partLosses                 []paddedSum
}

type paddedSum struct {
	sum float64
	_   [cacheLine - 8]byte
}

func (p *program) newObjective(o kernels.Objective, outputs, parts int) *objective {
	return &objective{
		loops: p.loops, kind: o.Kind, outputs: outputs, scale: o.Scale,
		targets: values(o.Targets), weights: values(o.Weights), upstream: values(o.Upstream),
		partLosses: make([]paddedSum, parts),
	}
}

// lossScratch holds a tile's targets and weights, and the gradient by its outputs.
type lossScratch struct {
	targets, dy, notes, losses simd.Tile
	weights                    []float32
}

func (o *objective) newScratch(tileRows int) lossScratch {
	return lossScratch{newTile(o.outputs, tileRows), newTile(o.outputs, tileRows), newTile(simd.Notes, tileRows), newTile(1, tileRows), aligned[float32](tileRows)}
}

// load fetches a tile's targets and weights. Rows that only pad weigh nothing.
func (o *objective) load(targets simd.Tile, weights []float32, rows *feed, t tile) {
	rows.load(targets, o.targets, o.outputs)
	if o.weights != nil {
		rows.load(simd.Tile{Data: weights}, o.weights, 1)
	} else if weights[t.rows-1] == 0 {
		fill(weights, 1)
	}
	clear(weights[t.rows:])
}

// compare adds the loss of a tile's outputs to its part's, and sets s.dy.
func (o *objective) compare(s *lossScratch, y simd.Tile, rows *feed, t tile) {
	o.load(s.targets, s.weights, rows, t)
	lanes, all := rows.lanes(), o.outputs*y.Pitch
	columns, slopes, scale, extra := simd.Size{Rows: 1, Cols: lanes, Depth: o.outputs}, s.dy, float32(1), 0.0
	losses := s.losses.Data[:lanes]
	switch o.kind {
	case kernels.SquaredError:
		o.loops.Sum(s.dy.Data[:all], y.Data, s.targets.Data, -1)
		o.loops.Mix(s.losses, s.dy, s.dy, columns)
		scale = 0.5
	case kernels.Linear:
		o.loops.Mix(s.losses, y, s.targets, columns)
		slopes = s.targets
	case kernels.CrossEntropy:
		clear(s.dy.Data)
		o.loops.Sum(s.dy.Data[:all], s.dy.Data, y.Data, math.Log2E)
		o.loops.Mix(s.losses, s.dy, s.targets, columns)
		o.loops.Powers(s.dy, s.notes, o.outputs, lanes, false)
		o.loops.Sum(losses, s.notes.Row(simd.Tops, lanes), losses, -1)
		o.loops.Weigh(s.dy, s.dy, s.notes.Row(simd.Reciprocals, lanes), 1, o.outputs, lanes)
		o.loops.Sum(s.dy.Data[:all], s.dy.Data, s.targets.Data, -1)
		scale, extra = math.Ln2, weightedLogs(s.notes.Row(simd.Totals, t.rows), s.weights)
	}
	o.loops.Weigh(s.dy, slopes, s.weights, o.gain(), o.outputs, lanes)
	o.loops.Product(losses, losses, s.weights, scale)
	o.add(float64(total(losses))+extra, t)
}

// weightedLogs is Σ weight · ln value, for values from 1 up. Neighbours of one weight share a
// logarithm, for as long as their product is safe.
func weightedLogs(values, weights []float32) (sum float64) {
	product := 1.0
	for i, value := range values {
		product *= float64(value)
		if i+1 == len(values) || weights[i+1] != weights[i] || product > 1e200 {
			sum, product = sum+float64(weights[i])*math.Log(product), 1
		}
	}
	return sum
}

// gain is the factor on every row's gradient.
func (o *objective) gain() float32 {
	if o.upstream != nil {
		return o.scale * o.upstream[0]
	}
	return o.scale
}

// add adds the loss of a tile to its part's.
func (o *objective) add(loss float64, t tile) { o.partLosses[t.part].sum += loss }

// finish records the sum of the parts' losses, which then start again from 0.
func (o *objective) finish(p *program, value kernels.Buffer) {
	if out := values(value); out != nil {
		p.serial(func() {
			var loss float64
			for i := range o.partLosses {
				loss, o.partLosses[i].sum = loss+o.partLosses[i].sum, 0
			}
			out[0] = float32(loss * float64(o.scale))
		})
	}
}

func (p *program) Loss(value, gradient kernels.Buffer, y kernels.Matrix, goal kernels.Objective) {
	type scratch struct {
		feed
		loss lossScratch
		y    simd.Tile
	}
	cut := newPartition(y.Rows, rowCost{work: 32 * y.Cols, scratch: 3 * y.Cols})
	o, outputs, dy := p.newObjective(goal, y.Cols, cut.parts), values(y.Data), values(gradient)
	newScratch := func() *scratch {
		return &scratch{feed{loops: p.loops}.withLists(y.Cols), o.newScratch(cut.tileRows), newTile(y.Cols, cut.tileRows)}
	}
	eachTile(p, cut, perWorker(p, newScratch), func(s *scratch, t tile) {
		s.pick(t)
		s.load(s.y, outputs, y.Cols)
		o.compare(&s.loss, s.y, &s.feed, t)
		if dy != nil {
			s.store(dy, y.Cols, s.loss.dy, t)
		}
	})
	o.finish(p, value)
}
