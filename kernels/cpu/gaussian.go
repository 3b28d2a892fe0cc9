package cpu

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// setGains sets the gain of each Gaussian: its grade is 2^(gain·(x − c)²).
func setGains(loops *simd.Set, gains, logWidths []float32, sharpness float32) {
	loops.Exp2(gains, logWidths, -2*math.Log2E, -sharpness*math.Log2E/2)
}

// gainToPrecision turns a gain into −sharpness/σ².
const gainToPrecision = 2 * math.Ln2

// gaussians is a layer of sets, with its centres and gains repeated for each row of a tile, so
// that a whole tile is one run for the element-wise loops.
type gaussians struct {
	loops          *simd.Set
	x              []float32
	grid           kernels.Grid
	terms          int
	cut            partition
	centres, gains simd.Tile
}

type gaussianScratch struct {
	offsets, grades simd.Tile // c − x, and the grades
}

func (p *program) newGaussians(sets kernels.GaussianSets) *gaussians {
	terms := sets.Grid.Terms()
	const tileValues = 1 << 11 // the lanes run across terms, so tiles may be short
	cut := newPartition(sets.X.Rows, rowCost{work: 32 * terms, scratch: terms, sums: 2 * terms})
	cut = cut.withTiles(min(cut.tileRows, ceilDiv(tileValues, terms)))
	g := &gaussians{
		loops: p.loops, x: values(sets.X.Data), grid: sets.Grid, terms: terms, cut: cut,
		centres: newTile(cut.tileRows, terms), gains: newTile(cut.tileRows, terms),
	}
	centres, logWidths := values(sets.Centres), values(sets.LogWidths)
	p.serial(func() {
		setGains(p.loops, g.gains.Row(0, terms), logWidths, 1)
		for i := range cut.tileRows {
			copy(g.centres.Row(i, terms), centres)
			copy(g.gains.Row(i, terms), g.gains.Data)
		}
	})
	return g
}

func (g *gaussians) newScratch() *gaussianScratch {
	return &gaussianScratch{newTile(g.cut.tileRows, g.terms), newTile(g.cut.tileRows, g.terms)}
}

// forward returns the tile's offsets and grades as runs.
func (g *gaussians) forward(s *gaussianScratch, t tile) (offsets, grades []float32) {
	for i := range t.rows {
		row := s.offsets.Row(i, g.terms)
		for d, x := range g.x[(t.first+i)*len(g.grid):][:len(g.grid)] {
			fill(row[:g.grid[d]], x)
			row = row[g.grid[d]:]
		}
	}
	offsets, grades = s.offsets.Data[:t.rows*s.offsets.Pitch], s.grades.Data[:t.rows*s.grades.Pitch]
	g.loops.Sum(offsets, g.centres.Data, offsets, -1)
	g.loops.Product(grades, offsets, g.gains.Data, 1)
	g.loops.Product(grades, grades, offsets, 1)
	g.loops.Exp2(grades, grades, 1, 1)
	return offsets, grades
}

func (p *program) Gaussian(grades kernels.Buffer, sets kernels.GaussianSets) {
	g, out := p.newGaussians(sets), values(grades)
	eachTile(p, g.cut, perWorker(p, g.newScratch), func(s *gaussianScratch, t tile) {
		g.forward(s, t)
		for i := range t.rows {
			copy(out[(t.first+i)*g.terms:], s.grades.Row(i, g.terms))
		}
	})
}

func (p *program) GaussianGradient(out kernels.GaussianGradients, byGrades kernels.Buffer, sets kernels.GaussianSets) {
	g, upstream, dx := p.newGaussians(sets), values(byGrades), values(out.X)
	sums, one := newTiles(g.cut.parts, 2, g.terms), simd.Scalars{Data: []float32{1}}
	eachTile(p, g.cut, perWorker(p, g.newScratch), func(s *gaussianScratch, t tile) {
		offsets, pulls := g.forward(s, t)
		for i := range t.rows {
			row := s.grades.Row(i, g.terms)
			p.loops.Product(row, row, upstream[(t.first+i)*g.terms:], 1)
		}
		// Each term's gradient by its centre, which is minus its gradient by x.
		p.loops.Product(pulls, pulls, offsets, 1)
		p.loops.Product(pulls, pulls, g.gains.Data, gainToPrecision)
		if dx != nil {
			g.collectInputs(dx, s.grades, t)
		}
		columnSums := simd.Size{Rows: 1, Cols: simd.Pad(g.terms), Depth: t.rows}
		p.loops.Multiply(sums[t.part], one, s.grades, columnSums, t.later)
		p.loops.Product(pulls, pulls, offsets, -1)
		p.loops.Multiply(sums[t.part].From(1), one, s.grades, columnSums, t.later)
	})
	for row, gradient := range []kernels.Buffer{out.Centres, out.LogWidths} {
		if dst := values(gradient); dst != nil {
			p.serial(func() { copy(dst, addParts(p.loops, sums, row, row+1).Data) })
		}
	}
}

func (g *gaussians) collectInputs(dx []float32, byCentres simd.Tile, t tile) {
	for i := range t.rows {
		row := byCentres.Row(i, g.terms)
		for d, count := range g.grid {
			dx[(t.first+i)*len(g.grid)+d] = -total(row[:count])
			row = row[count:]
		}
	}
}
