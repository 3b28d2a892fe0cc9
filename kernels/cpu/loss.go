package cpu

import (
	"math"
	"slices"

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
	targets, weights, dy []float32
}

func (o *objective) newScratch(tileRows int) lossScratch {
	s := lossScratch{aligned[float32](tileRows * o.outputs), aligned[float32](tileRows), aligned[float32](simd.Pad(tileRows * o.outputs))}
	fill(s.weights, 1)
	return s
}

// load fetches the targets and weights of the listed rows.
func (o *objective) load(s *lossScratch, rows []uint32) {
	gatherRows(simd.Tile{Data: s.targets, Pitch: o.outputs}, o.targets, o.outputs, rows)
	if o.weights != nil {
		gatherRows(simd.Tile{Data: s.weights, Pitch: 1}, o.weights, 1, rows)
	}
}

// compare adds the loss of a loaded tile to its part's, and sets s.dy.
func (o *objective) compare(s *lossScratch, y []float32, t tile) {
	var loss float64
	switch weights, gain := s.weights[:t.rows], o.gain(); o.kind {
	case kernels.SquaredError:
		loss = o.squaredError(s.dy, y, s.targets, weights, gain)
	case kernels.CrossEntropy:
		loss = o.crossEntropy(s.dy, y, s.targets, weights, gain)
	case kernels.Linear:
		loss = o.linear(s.dy, y, s.targets, weights, gain)
	}
	o.add(loss, t)
}

// gain is the factor on every row's gradient.
func (o *objective) gain() float32 {
	if o.upstream != nil {
		return o.scale * o.upstream[0]
	}
	return o.scale
}

// add adds the loss of a tile to its part's.
func (o *objective) add(loss float64, t tile) {
	if t.later {
		loss += o.partLosses[t.part].sum
	}
	o.partLosses[t.part].sum = loss
}

func (o *objective) squaredError(dy, y, targets, weights []float32, gain float32) float64 {
	var loss float32
	for i, weight := range weights {
		for k := i * o.outputs; k < (i+1)*o.outputs; k++ {
			miss := y[k] - targets[k]
			loss += weight * miss * miss
			dy[k] = gain * weight * miss
		}
	}
	return float64(loss) / 2
}

func (o *objective) linear(dy, y, targets, weights []float32, gain float32) float64 {
	var loss float32
	for i, weight := range weights {
		for k := i * o.outputs; k < (i+1)*o.outputs; k++ {
			loss += weight * targets[k] * y[k]
			dy[k] = gain * weight * targets[k]
		}
	}
	return float64(loss)
}

func (o *objective) crossEntropy(dy, y, targets, weights []float32, gain float32) float64 {
	var loss float64
	for i, weight := range weights {
		scores := y[i*o.outputs:][:o.outputs]
		top, margin := slices.Max(scores), float32(0)
		for k, score := range scores {
			dy[i*o.outputs+k] = score - top
			margin += targets[i*o.outputs+k] * (top - score)
		}
		loss += float64(weight * margin)
	}
	powers := dy[:simd.Pad(len(weights)*o.outputs)]
	o.loops.Exp2(powers, powers, math.Log2E, 1)

	// Rows of one weight share a logarithm, for as long as their product is safe.
	product := 1.0
	for i, weight := range weights {
		row := dy[i*o.outputs:][:o.outputs]
		sum := total(row)
		for k, power := range row {
			row[k] = gain * weight * (power/sum - targets[i*o.outputs+k])
		}
		product *= float64(sum)
		if i+1 == len(weights) || weights[i+1] != weight || product > 1e200 {
			loss += float64(weight) * math.Log(product)
			product = 1
		}
	}
	return loss
}

// finish records the sum of the parts' losses, if it is wanted.
func (o *objective) finish(p *program, value kernels.Buffer) {
	if out := values(value); out != nil {
		p.serial(func() {
			var loss float64
			for i := range o.partLosses {
				loss += o.partLosses[i].sum
			}
			out[0] = float32(loss * float64(o.scale))
		})
	}
}

func (p *program) Loss(value, gradient kernels.Buffer, y kernels.Matrix, goal kernels.Objective) {
	type scratch struct {
		lossScratch
		rows []uint32
	}
	cut := newPartition(y.Rows, rowCost{work: 32 * y.Cols, scratch: 2 * y.Cols})
	o, outputs, dy := p.newObjective(goal, y.Cols, cut.parts), values(y.Data), values(gradient)
	eachTile(p, cut, func() *scratch { return &scratch{o.newScratch(cut.tileRows), make([]uint32, cut.tileRows)} },
		func(s *scratch, t tile) {
			picker{}.pick(s.rows[:t.rows], t.first)
			o.load(&s.lossScratch, s.rows[:t.rows])
			o.compare(&s.lossScratch, outputs[t.first*y.Cols:], t)
			if dy != nil {
				copy(dy[t.first*y.Cols:], s.dy[:t.rows*y.Cols])
			}
		})
	o.finish(p, value)
}
