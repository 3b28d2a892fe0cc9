package cpu

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

type backwardScratch struct {
	*networkScratch
	// delta is the gradient by one layer's z, and below receives the gradient by its inputs.
	delta, below simd.Tile
	weights      []float32
}

// DenseGradient does both passes on each tile while its units are in cache.
func (p *program) DenseGradient(out kernels.DenseGradients, job kernels.DenseJob) {
	n, byX, lowest := p.newNetwork(job.X, job.Layers), values(out.X), out.Lowest()
	cut := n.partition(job.Rows(), true)
	goal := p.newObjective(job.Objective, n.last().outputs, cut.parts)
	rows := p.newFeed(job.X, job.Objective.Targets, job.Batch > 0, (forwardFetches+1)*len(n.layers))

	written, widest := 0, 0
	if byX != nil {
		written = job.X.Cols
	}
	// A layer's sums have a row for each input, and one for the biases.
	sums := make([][]simd.Tile, len(n.layers))
	for i, l := range n.layers {
		if widest = max(widest, written, padToPanel(l.outputs)); out.Wants(i) {
			sums[i] = newTiles(cut.parts, l.inputs+1, l.outputs)
		}
	}
	newScratch := func() *backwardScratch {
		return &backwardScratch{n.newScratch(rows.withLists(written), cut.tileRows), newTile(widest, cut.tileRows), newTile(widest, cut.tileRows), aligned[float32](cut.tileRows)}
	}
	eachTile(p, cut, perWorker(p, newScratch), func(s *backwardScratch, t tile) {
		n.compare(s, goal, n.forward(s.networkScratch, t), t)
		delta, below := s.delta, s.below
		for i := len(n.layers) - 1; i >= lowest; i-- {
			l := &n.layers[i]
			s.fetchAhead()
			if sums[i] != nil {
				if !t.later {
					clear(sums[i][t.part].Data)
				}
				p.loops.Dots(sums[i][t.part], s.units[i], delta, simd.Size{Rows: l.inputs + 1, Cols: l.outputs, Depth: s.lanes()})
			}
			if i > lowest || byX != nil {
				multiply(p.loops, below, l.weights.Rows(), delta, simd.Size{Rows: l.inputs, Cols: s.lanes(), Depth: l.outputs}, false)
			}
			if delta, below = below, delta; i > lowest {
				p.loops.Dense.Damp(delta, s.units[i], l.inputs, s.lanes())
			}
		}
		if byX != nil {
			s.store(byX, written, delta, t)
		}
	})

	for i, l := range n.layers {
		if sums[i] != nil {
			l.finish(p, values(out.Weights[i]), values(out.Biases[i]), sums[i])
		}
	}
	goal.finish(p, out.Loss)
}

// compare adds the loss of a tile to its part's, and sets s.delta.
func (n *network) compare(s *backwardScratch, goal *objective, z simd.Tile, t tile) {
	goal.load(s.delta, s.weights, &s.feed, t)
	dense := &n.loops.Dense
	loop := [...]simd.Compare{kernels.SquaredError: dense.SquaredError, kernels.CrossEntropy: dense.CrossEntropy, kernels.Linear: dense.Linear}[goal.kind]
	goal.add(float64(loop(s.delta, z, n.last().biases, s.weights, goal.gain(), goal.outputs, s.lanes())), t)
}

// finish records the sum of the parts.
func (l denseLayer) finish(p *program, weights, biases []float32, parts []simd.Tile) {
	p.spans(l.inputs+1, len(parts)*parts[0].Pitch, func(from, to int) {
		sums := addParts(p.loops, parts, from, to)
		for i := from; i < to; i++ {
			if row := sums.Row(i-from, l.outputs); i == l.inputs {
				copy(biases, row)
			} else if weights != nil {
				copy(weights[i*l.outputs:], row)
			}
		}
	})
}
