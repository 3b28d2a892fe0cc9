package cpu

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// Nearest implements kernels.Fitter.
func (d *Device) Nearest(index []int32, distance []float32, x kernels.Matrix, centres []float32) error {
	p, count := d.newProgram(), len(centres)/x.Cols
	table, rows := p.newPremises(x.Cols, count), simd.Tile{Data: values(x.Data), Pitch: x.Cols}
	for i := range x.Cols {
		copy(table.centres.Row(i, count), centres[i*count:])
		fill(table.gains.Row(i, count), 1)
	}
	cut := newPartition(x.Rows, rowCost{work: table.cols * (2*x.Cols + 16), scratch: table.cols})
	eachTile(p, cut, func() *simd.Tile { return new(newTile(cut.tileRows, count)) }, func(distances *simd.Tile, t tile) {
		table.logFirings(*distances, rows.From(t.first), t.rows)
		for i := range t.rows {
			// Distances are not negative, so they order as their bits do.
			best := uint64(math.MaxUint64)
			for r, to := range distances.Row(i, count) {
				best = min(best, uint64(math.Float32bits(to))<<32|uint64(r))
			}
			index[t.first+i], distance[t.first+i] = int32(uint32(best)), math.Float32frombits(uint32(best>>32))
		}
	})
	p.runOnce()
	return nil
}

// Gram implements kernels.Fitter. It writes a block of rows of the design matrix, then adds the
// block's products to the lower triangle, each strip of which belongs to one task.
func (d *Device) Gram(design kernels.Design) ([]float64, error) {
	const blockValues, tileRows, stripRows = 1 << 16, 32, simd.Lanes
	p, columns := d.newProgram(), design.Columns()
	if !design.Premises {
		design.Rules.Conclusions = nil
	}
	b := p.newRuleBase(design.Rules)
	p.runOnce()

	pitch := pitchFor(columns)
	blockRows := min(design.X.Rows, max(4, blockValues/pitch/tileRows)*tileRows)
	block, sums := aligned[float64](blockRows*pitch), aligned[float64](simd.Pad(columns)*pitch)
	var first, rows int
	var scratch []*sugenoScratch
	write := newStage(ceilDiv(blockRows, tileRows), func(task, worker int) {
		if at := task * tileRows; at < rows {
			b.writeDesign(block[at*pitch:], pitch, design, scratch[worker], tile{first: first + at, rows: min(tileRows, rows-at)})
		}
	})
	for range write.workers {
		scratch = append(scratch, b.newScratch(tileRows))
	}
	strips := ceilDiv(columns, stripRows)
	multiply := newStage(strips, func(task, _ int) {
		top := (strips - 1 - task) * stripRows // the longest first
		p.loops.Gram(sums[top*pitch:], block[top:], block, pitch, simd.Size{Rows: min(stripRows, columns-top), Cols: top + stripRows, Depth: rows})
	})
	for ; first < design.X.Rows; first += rows {
		rows = min(blockRows, design.X.Rows-first)
		write.run()
		multiply.run()
	}

	whole := make([]float64, columns*columns)
	for i := range columns {
		for j, sum := range sums[i*pitch:][:i+1] {
			whole[i*columns+j], whole[j*columns+i] = sum, sum
		}
	}
	return whole, nil
}

// writeDesign writes a tile's rows of the design matrix.
func (b *ruleBase) writeDesign(dst []float64, pitch int, design kernels.Design, s *sugenoScratch, t tile) {
	b.fire(s, values(design.X.Data), picker{}, t)
	if design.Premises {
		b.conclude(s.y, s, t.rows)
	} else {
		b.loops.Softmax(s.shares, t.rows, b.cols)
	}
	targets, weights := values(design.Targets), values(design.Weights)
	for i := range t.rows {
		row, shares, root := dst[i*pitch:][:pitch], s.shares.Row(i, b.rules), 1.0
		if weights != nil {
			root = math.Sqrt(float64(weights[t.first+i]))
		}
		for _, phi := range s.phi.Row(i, b.coefficients) {
			row = appendScaled(row, shares, root*float64(phi))
		}
		if design.Premises {
			answers := s.answers.Row(i, b.outputs*b.cols)[design.Output*b.cols:]
			for r := range shares {
				shares[r] *= gainToPrecision * (answers[r] - s.y[i*b.outputs+design.Output])
			}
			for d, x := range s.x.Row(i, b.inputs) {
				centres, gains := b.centres.Row(d, b.rules), b.gains.Row(d, b.rules)
				for r, pull := range shares {
					byCentre := root * float64(pull*gains[r]*(centres[r]-x))
					row[d*b.rules+r], row[(b.inputs+d)*b.rules+r] = byCentre, byCentre*float64(x-centres[r])
				}
			}
			row = row[2*b.inputs*b.rules:]
		}
		appendScaled(row, targets[(t.first+i)*b.outputs:][:b.outputs], root)
	}
}

// appendScaled writes scale·src at the start of dst, and returns the rest of dst.
func appendScaled(dst []float64, src []float32, scale float64) []float64 {
	for i, v := range src {
		dst[i] = scale * float64(v)
	}
	return dst[len(src):]
}
