package cpu

//go:generate go run -C gen . -family dense -out ../internal/simd/dense_amd64.s -stubs ../internal/simd/dense_amd64.go -pkg simd

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// network is a perceptron whose weights are read where they lie. Its tiles are transposed: vector
// lanes run across the rows of the data, so a layer of any width fills them.
type network struct {
	loops  *simd.Set
	dense  *simd.DenseSet
	x      simd.Tile
	layers []denseLayer
}

type denseLayer struct {
	inputs, outputs int
	weights         simd.Tile
	biases          []float32
}

func (p *program) newNetwork(x kernels.Matrix, layers []kernels.DenseLayer) *network {
	n := &network{loops: p.loops, dense: p.loops.Dense(), x: simd.Tile{Data: values(x.Data), Pitch: x.Cols}}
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

func padToPanel(n int) int { return ceilDiv(n, simd.Panel) * simd.Panel }

// partition makes tiles twice the usual length, since each ends with its sums leaving the lanes.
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
	cut := newPartition(rows, cost)
	cut.tileRows = simd.Pad(min(2*cut.tileRows, ceilDiv(rows, cut.parts)))
	return cut
}

// networkScratch holds one tile on its way through the layers.
type networkScratch struct {
	feed
	// units[i] is the inputs of layer i and then a row of ones, for the biases' gradient. The last
	// is for the outputs.
	units []simd.Tile
	// turned and order serve results on their way back to rows.
	turned simd.Tile
	order  []uint32
}

// newScratch leaves room to write results of some width, which may be 0.
func (n *network) newScratch(rows feed, written int) *networkScratch {
	tileRows := rows.cut.tileRows
	s := &networkScratch{feed: rows.withLists(), turned: newTile(tileRows, written), order: make([]uint32, simd.Pad(written))}
	for _, l := range n.layers {
		units := newTile(padToPanel(l.inputs+1), tileRows)
		fill(units.Row(l.inputs, tileRows), 1)
		s.units = append(s.units, units)
	}
	s.units = append(s.units, newTile(n.last().outputs, tileRows))
	for i := range written {
		s.order[i] = uint32(i)
	}
	return s
}

// forwardFetches is the number of times that forward fetches ahead in each layer.
const forwardFetches = 2

// forward takes a tile as far as the last layer's product, which it returns.
func (n *network) forward(s *networkScratch, t tile) simd.Tile {
	s.pick(t)
	n.dense.Transpose(s.units[0], n.x, s.rows, n.layers[0].inputs)
	for i, l := range n.layers {
		s.fetchAhead()
		n.multiply(s.units[i+1], l.weights.Transposed(), s.units[i], simd.Size{Rows: l.outputs, Cols: len(s.rows), Depth: l.inputs})
		s.fetchAhead()
		if i+1 < len(n.layers) {
			n.dense.Sigmoid(s.units[i+1], l.biases, l.outputs, len(s.rows))
		}
	}
	return s.units[len(n.layers)]
}

// multiply cuts a long sum into runs whose operands stay in the nearest cache.
func (n *network) multiply(c simd.Tile, a simd.Scalars, b simd.Tile, size simd.Size) {
	const run = 128
	for first := 0; first < size.Depth; first += run {
		n.loops.Multiply(c, simd.Scalars{Data: a.Data[first*a.Step:], Row: a.Row, Step: a.Step}, b.From(first),
			simd.Size{Rows: size.Rows, Cols: size.Cols, Depth: min(run, size.Depth-first)}, first > 0)
	}
}

// write turns a tile of units into its rows of dst.
func (n *network) write(dst []float32, width int, s *networkScratch, units simd.Tile, t tile) {
	n.dense.Transpose(s.turned, units, s.order, len(s.rows))
	for i := range t.rows {
		copy(dst[(t.first+i)*width:], s.turned.Row(i, width))
	}
}

func (p *program) Dense(y kernels.Buffer, x kernels.Matrix, layers []kernels.DenseLayer) {
	n, outputs := p.newNetwork(x, layers), values(y)
	cut, last := n.partition(x.Rows, false), n.last()
	rows := p.newFeed(cut, kernels.DenseJob{X: x}, forwardFetches*len(layers))
	eachTile(p, cut, func() *networkScratch { return n.newScratch(rows, last.outputs) }, func(s *networkScratch, t tile) {
		z := n.forward(s, t)
		n.dense.Sigmoid(z, last.biases, last.outputs, len(s.rows))
		n.write(outputs, last.outputs, s, z, t)
	})
}
