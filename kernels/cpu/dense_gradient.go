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
	rows := p.newFeed(cut, job, (forwardFetches+1)*len(n.layers))

	written, widest := 0, 0
	if byX != nil {
		written = job.X.Cols
	}
	// A layer's sums have a row for each panel of its outputs.
	sums := make([][]simd.Tile, len(n.layers))
	for i, l := range n.layers {
		if widest = max(widest, written, padToPanel(l.outputs)); out.Wants(i) {
			sums[i] = newPanels(cut.parts, l)
		}
	}
	newScratch := func() *backwardScratch {
		return &backwardScratch{n.newScratch(rows, written), newTile(widest, cut.tileRows), newTile(widest, cut.tileRows), aligned[float32](cut.tileRows)}
	}
	eachTile(p, cut, newScratch, func(s *backwardScratch, t tile) {
		n.compare(s, goal, n.forward(s.networkScratch, t), t)
		delta, below := s.delta, s.below
		for i := len(n.layers) - 1; i >= lowest; i-- {
			l := &n.layers[i]
			s.fetchAhead()
			if sums[i] != nil {
				size := simd.Size{Rows: padToPanel(l.inputs + 1), Cols: padToPanel(l.outputs), Depth: len(s.rows)}
				n.dense.Dots(sums[i][t.part].Data, s.units[i], delta, size, t.later)
			}
			if i > lowest || byX != nil {
				n.multiply(below, l.weights.Rows(), delta, simd.Size{Rows: l.inputs, Cols: len(s.rows), Depth: l.outputs})
			}
			if delta, below = below, delta; i > lowest {
				n.dense.Damp(delta, s.units[i], l.inputs, len(s.rows))
			}
		}
		if byX != nil {
			n.write(byX, written, s.networkScratch, delta, t)
		}
	})

	for i, l := range n.layers {
		if sums[i] != nil {
			l.finish(p, values(out.Weights[i]), values(out.Biases[i]), sums[i])
		}
	}
	goal.finish(p, out.Loss)
}

func newPanels(parts int, l denseLayer) []simd.Tile {
	panels, pitch := make([]simd.Tile, parts), padToPanel(l.inputs+1)*simd.Panel
	for i := range panels {
		panels[i] = simd.Tile{Data: aligned[float32](ceilDiv(l.outputs, simd.Panel) * pitch), Pitch: pitch}
	}
	return panels
}

// compare adds the loss of a tile to its part's, and sets s.delta. Rows that only pad weigh nothing.
func (n *network) compare(s *backwardScratch, goal *objective, z simd.Tile, t tile) {
	n.dense.Transpose(s.delta, simd.Tile{Data: goal.targets, Pitch: goal.outputs}, s.rows, goal.outputs)
	if goal.weights != nil {
		gatherRows(simd.Tile{Data: s.weights, Pitch: 1}, goal.weights, 1, s.rows)
	} else if s.weights[t.rows-1] == 0 {
		fill(s.weights, 1)
	}
	clear(s.weights[t.rows:])
	loop := [...]simd.Compare{kernels.SquaredError: n.dense.SquaredError, kernels.CrossEntropy: n.dense.CrossEntropy, kernels.Linear: n.dense.Linear}[goal.kind]
	goal.add(float64(loop(s.delta, z, n.last().biases, s.weights, goal.gain(), goal.outputs, len(s.rows))), t)
}

// finish records the sum of the parts, and its way from panels to the layer's own layout.
func (l denseLayer) finish(p *program, weights, biases []float32, parts []simd.Tile) {
	p.spans(ceilDiv(l.outputs, simd.Panel), ceilDiv(len(parts)*parts[0].Pitch, simd.Panel), func(from, to int) {
		sums := addParts(p.loops, parts, from, to)
		for panel := from; panel < to; panel++ {
			first, row := panel*simd.Panel, sums.From(panel-from).Data
			width := min(simd.Panel, l.outputs-first)
			for i := 0; i < l.inputs && weights != nil; i++ {
				copy(weights[i*l.outputs+first:][:width], row[i*simd.Panel:])
			}
			if biases != nil {
				copy(biases[first:][:width], row[l.inputs*simd.Panel:])
			}
		}
	})
}
