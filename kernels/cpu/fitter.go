package cpu

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// Nearest implements kernels.Fitter.
func (d *Device) Nearest(index []int32, distance []float32, x kernels.Matrix, centres []float32) error {
	const run = 32 // centres at a time
	type scratch struct {
		feed
		x, distances simd.Tile
		least        [mostTileRows]float32
		places       [mostTileRows]int32
	}
	p, count, ones := d.newProgram(), len(centres)/x.Cols, make([]float32, len(centres))
	fill(ones, 1)
	cut := newPartition(x.Rows, rowCost{work: count * (2*x.Cols + 4), scratch: x.Cols + min(count, run)})
	newScratch := func() *scratch {
		return &scratch{feed: feed{loops: p.loops}.withLists(0), x: newTile(x.Cols, cut.tileRows), distances: newTile(min(count, run), cut.tileRows)}
	}
	eachTile(p, cut, perWorker(p, newScratch), func(s *scratch, t tile) {
		s.pick(t)
		s.load(s.x, values(x.Data), x.Cols)
		fill(s.least[:], float32(math.Inf(1)))
		clear(s.places[:])
		for first := 0; first < count; first += run {
			size := simd.Size{Rows: min(run, count-first), Cols: s.lanes(), Depth: x.Cols}
			p.loops.Distances(s.distances, simd.Scalars{Data: centres[first:], Row: 1, Step: count}, ones, s.x, size)
			p.loops.Lowest(s.least[:], s.places[:], s.distances, int32(first), size.Rows, size.Cols)
		}
		copy(index[t.first:], s.places[:t.rows])
		copy(distance[t.first:], s.least[:t.rows])
	})
	p.runOnce()
	return nil
}

// Gram implements kernels.Fitter. It writes a block of rows of the design matrix, then adds the
// block's products to the lower triangle, each strip of which belongs to one task.
func (d *Device) Gram(design kernels.Design) ([]float64, error) {
	const blockValues, tileRows, stripRows = 1 << 16, 32, simd.Lanes
	p, columns := d.newProgram(), design.Columns()
	r := p.newRuleBase(design.Rules, design.Rules.Rules)
	p.runOnce()

	pitch := pitchFor(columns)
	blockRows := min(design.X.Rows, max(4, blockValues/pitch/tileRows)*tileRows)
	block, sums := aligned[float64](blockRows*pitch), aligned[float64](simd.Pad(columns)*pitch)
	var first, rows int
	p = d.newProgram()
	scratch := perWorker(p, func() *designScratch {
		return &designScratch{r.newScratch(feed{loops: p.loops}, tileRows), make([]float32, r.Rules)}
	})
	p.tasks(ceilDiv(blockRows, tileRows), func(task, worker int) {
		if at := task * tileRows; at < rows {
			r.writeDesign(block[at*pitch:], pitch, design, scratch(worker), tile{first: first + at, rows: min(tileRows, rows-at)})
		}
	})
	strips := ceilDiv(columns, stripRows)
	p.tasks(strips, func(task, _ int) {
		top := (strips - 1 - task) * stripRows // the longest first
		p.loops.Gram(sums[top*pitch:], block[top:], block, pitch, simd.Size{Rows: min(stripRows, columns-top), Cols: top + stripRows, Depth: rows})
	})
	for ; first < design.X.Rows; first += rows {
		rows = min(blockRows, design.X.Rows-first)
		p.runOnce()
	}

	whole := make([]float64, columns*columns)
	for i := range columns {
		for j, sum := range sums[i*pitch:][:i+1] {
			whole[i*columns+j], whole[j*columns+i] = sum, sum
		}
	}
	return whole, nil
}

type designScratch struct {
	*sugenoScratch
	shares []float32 // of one row
}

// writeDesign writes a tile's rows of the design matrix.
func (r *ruleBase) writeDesign(dst []float64, pitch int, design kernels.Design, s *designScratch, t tile) {
	b, x, targets, weights := &r.blocks[0], values(design.X.Data), values(design.Targets), values(design.Weights)
	if r.fire(s.sugenoScratch, b, x, t); design.Premises {
		r.answer(s.sugenoScratch)
	} else {
		r.loops.Powers(s.powers, s.notes, r.Rules, s.lanes(), false)
	}
	for i := range t.rows {
		at := func(t simd.Tile, row int) float32 { return t.Data[row*t.Pitch+i] }
		row, root := dst[i*pitch:][:pitch], 1.0
		if weights != nil {
			root = math.Sqrt(float64(weights[t.first+i]))
		}
		for rule := range s.shares {
			s.shares[rule] = at(s.powers, rule) * at(s.notes, simd.Reciprocals)
		}
		for j := range r.Coefficients() {
			row = appendScaled(row, s.shares, root*float64(at(s.phi, j)))
		}
		if design.Premises {
			for rule := range s.shares {
				s.shares[rule] *= gainToPrecision * (at(s.answers, design.Output*r.Rules+rule) - at(s.y, design.Output))
			}
			for d := range r.Inputs {
				x, centres, gains := at(s.x, d), b.centres[d*r.Rules:], b.gains[d*r.Rules:]
				for rule, pull := range s.shares {
					byCentre := root * float64(pull*gains[rule]*(centres[rule]-x))
					row[d*r.Rules+rule], row[(r.Inputs+d)*r.Rules+rule] = byCentre, byCentre*float64(x-centres[rule])
				}
			}
			row = row[2*r.Inputs*r.Rules:]
		}
		appendScaled(row, targets[(t.first+i)*r.Outputs:][:r.Outputs], root)
	}
}

// appendScaled writes scale·src at the start of dst, and returns the rest of dst.
func appendScaled(dst []float64, src []float32, scale float64) []float64 {
	for i, v := range src {
		dst[i] = scale * float64(v)
	}
	return dst[len(src):]
}
