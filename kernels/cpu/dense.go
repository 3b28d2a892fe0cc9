package cpu

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// network is a perceptron whose weights are read where they lie.
type network struct {
	loops  *simd.Set
	x      []float32
	layers []denseLayer
}

type denseLayer struct {
	inputs, outputs int
	weights         simd.Tile
	biases          []float32
}

func (p *program) newNetwork(x kernels.Matrix, layers []kernels.DenseLayer) *network {
	n := &network{loops: p.loops, x: values(x.Data)}
	for _, layer := range layers {
		w, biases := layer.Weights, values(layer.Biases)
		if biases == nil {
			biases = make([]float32, w.Cols)
		}
		n.layers = append(n.layers, denseLayer{w.Rows, w.Cols, simd.Tile{Data: values(w.Data), Pitch: w.Cols}, biases})
	}
	return n
}

func (n *network) last() *denseLayer { return &n.layers[len(n.layers)-1] }

func (n *network) partition(rows int, training bool) partition {
	const sigmoidWork = 16
	cost := rowCost{scratch: n.layers[0].inputs}
	for _, l := range n.layers {
		cost.work += (l.inputs + sigmoidWork) * l.outputs
		cost.scratch += l.outputs
	}
	if training {
		cost.work, cost.sums = 2*cost.work, cost.work
	}
	return newPartition(rows, cost)
}

// networkScratch holds one tile on its way through the layers.
type networkScratch struct {
	feed
	// units[i] is the inputs of layer i and then a row of ones, for the biases' gradient. The last
	// is for the outputs.
	units []simd.Tile
}

func (n *network) newScratch(rows feed, tileRows int) *networkScratch {
	s := &networkScratch{feed: rows}
	for _, l := range n.layers {
		units := newTile(l.inputs+1, tileRows)
		fill(units.Row(l.inputs, tileRows), 1)
		s.units = append(s.units, units)
	}
	s.units = append(s.units, newTile(n.last().outputs, tileRows))
	return s
}

// forwardFetches is the number of times that forward fetches ahead in each layer.
const forwardFetches = 2

// forward takes a tile as far as the last layer's product, which it returns.
func (n *network) forward(s *networkScratch, t tile) simd.Tile {
	s.pick(t)
	s.load(s.units[0], n.x, n.layers[0].inputs)
	for i, l := range n.layers {
		s.fetchAhead()
		multiply(n.loops, s.units[i+1], l.weights.Transposed(), s.units[i], simd.Size{Rows: l.outputs, Cols: s.lanes(), Depth: l.inputs}, false)
		s.fetchAhead()
		if i+1 < len(n.layers) {
			n.loops.Dense.Sigmoid(s.units[i+1], l.biases, l.outputs, s.lanes())
		}
	}
	return s.units[len(n.layers)]
}

func (p *program) Dense(y kernels.Buffer, x kernels.Matrix, layers []kernels.DenseLayer) {
	n, outputs := p.newNetwork(x, layers), values(y)
	cut, last := n.partition(x.Rows, false), n.last()
	rows := p.newFeed(x, nil, false, forwardFetches*len(layers))
	scratch := perWorker(p, func() *networkScratch { return n.newScratch(rows.withLists(last.outputs), cut.tileRows) })
	eachTile(p, cut, scratch, func(s *networkScratch, t tile) {
		z := n.forward(s, t)
		n.loops.Dense.Sigmoid(z, last.biases, last.outputs, s.lanes())
		s.store(outputs, last.outputs, z, t)
	})
}
