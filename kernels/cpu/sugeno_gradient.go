package cpu

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

type gradientScratch struct {
	*sugenoScratch
	loss lossScratch
	dx   simd.Tile
}

// SugenoGradient does both passes on each tile while its firings are in cache.
func (p *program) SugenoGradient(out kernels.SugenoGradients, job kernels.SugenoJob) {
	b, x := p.newRuleBase(job.Rules), values(job.X.Data)
	cost := b.cost()
	cost.work, cost.sums = 2*cost.work, b.cols*(2*b.inputs+b.coefficients*b.outputs)
	cut := newPartition(job.Rows(), cost)
	goal, picker := p.newObjective(job.Objective, b.outputs, cut.parts), p.newPicker(job.Batch > 0, job.X.Rows)

	var moments, conclusions []simd.Tile
	if out.Centres != nil || out.LogWidths != nil {
		moments = newTiles(cut.parts, 2*b.inputs, b.cols)
	}
	if out.Conclusions != nil {
		conclusions = newTiles(cut.parts, b.coefficients, b.outputs*b.cols)
	}
	var byInputs *inputGradient
	if out.X != nil {
		byInputs = p.newInputGradient(values(out.X), b)
	}

	newScratch := func() *gradientScratch {
		s := &gradientScratch{sugenoScratch: b.newScratch(cut.tileRows), loss: goal.newScratch(cut.tileRows)}
		if byInputs != nil {
			s.dx = newTile(cut.tileRows, b.inputs)
		}
		return s
	}
	eachTile(p, cut, newScratch, func(s *gradientScratch, t tile) {
		b.fire(s.sugenoScratch, x, picker, t)
		goal.load(&s.loss, s.rows[:t.rows])
		if job.DropRule {
			b.dropRules(s.shares, &p.step, s.rows[:t.rows])
		}
		b.conclude(s.y, s.sugenoScratch, t.rows)
		goal.compare(&s.loss, s.y, t)

		// Shares and answers become the gradients by the log firings and by the answers.
		p.loops.Unmix(s.shares, s.answers, s.y, s.loss.dy, simd.Size{Rows: t.rows, Cols: b.cols, Depth: b.outputs})
		if conclusions != nil {
			p.loops.Multiply(conclusions[t.part], s.phi.Transposed(), s.answers, simd.Size{Rows: b.coefficients, Cols: b.outputs * b.cols, Depth: t.rows}, t.later)
		}
		if moments != nil {
			sums := moments[t.part]
			p.loops.Moments(sums, sums.From(b.inputs).Data, b.centres.Data, s.x.Transposed(), s.shares, simd.Size{Rows: b.inputs, Cols: b.cols, Depth: t.rows}, t.later)
		}
		if byInputs != nil {
			byInputs.write(s, t)
		}
	})

	b.finishPremises(p, values(out.Centres), moments, 0, gainToPrecision)
	b.finishPremises(p, values(out.LogWidths), moments, b.inputs, -gainToPrecision)
	b.finishConclusions(p, values(out.Conclusions), conclusions)
	goal.finish(p, out.Loss)
}

func (b *ruleBase) dropRules(logFirings simd.Tile, step *kernels.Step, rows []uint32) {
	for i, row := range rows {
		keepsAny := false
		for r := 0; r < b.rules && !keepsAny; r++ {
			keepsAny = step.KeepsRule(int(row), r)
		}
		for r := 0; r < b.rules && keepsAny; r++ {
			if !step.KeepsRule(int(row), r) {
				logFirings.Data[i*logFirings.Pitch+r] = float32(math.Inf(-1))
			}
		}
	}
}

// finishPremises records the sum of one of the two moments over the parts, scaled by the gains.
func (b *ruleBase) finishPremises(p *program, dst []float32, moments []simd.Tile, firstRow int, scale float32) {
	if dst == nil {
		return
	}
	p.spans(b.inputs, len(moments)*b.rules, func(from, to int) {
		sums := addParts(p.loops, moments, firstRow+from, firstRow+to)
		for d := from; d < to; d++ {
			p.loops.Product(dst[d*b.rules:][:b.rules], sums.Row(d-from, b.rules), b.gains.Row(d, b.rules), scale)
		}
	})
}

func (b *ruleBase) finishConclusions(p *program, dst []float32, parts []simd.Tile) {
	if dst == nil {
		return
	}
	p.spans(b.coefficients, len(parts)*b.outputs*b.rules, func(from, to int) {
		sums := addParts(p.loops, parts, from, to)
		for j := from; j < to; j++ {
			for k := range b.outputs {
				copy(dst[(j*b.outputs+k)*b.rules:][:b.rules], sums.Data[(j-from)*sums.Pitch+k*b.cols:])
			}
		}
	})
}

// inputGradient holds a rule base transposed, with a row for each rule, since the gradient by
// the inputs sums over rules.
type inputGradient struct {
	rules                       *ruleBase
	dst                         []float32
	centres, gains, conclusions simd.Tile
}

func (p *program) newInputGradient(dst []float32, b *ruleBase) *inputGradient {
	g := &inputGradient{rules: b, dst: dst, centres: newTile(b.rules, b.inputs), gains: newTile(b.rules, b.inputs), conclusions: newTile(b.outputs*b.cols, b.coefficients)}
	p.spans(b.rules, 4*b.inputs*(2+b.outputs), func(from, to int) {
		transpose(g.centres, b.centres, b.inputs, from, to, 1)
		transpose(g.gains, b.gains, b.inputs, from, to, gainToPrecision)
		for k := range b.outputs {
			transpose(g.conclusions, b.conclusions, b.coefficients-1, k*b.cols+from, k*b.cols+to, 1)
		}
	})
	return g
}

// transpose scales columns from to to-1 of src into those rows of dst.
func transpose(dst, src simd.Tile, rows, from, to int, scale float32) {
	for i := range rows {
		for j := from; j < to; j++ {
			dst.Data[j*dst.Pitch+i] = scale * src.Data[i*src.Pitch+j]
		}
	}
}

func (g *inputGradient) write(s *gradientScratch, t tile) {
	b := g.rules
	for i := range t.rows {
		copy(s.dx.Row(i, b.inputs), s.x.Row(i, b.inputs))
	}
	size := simd.Size{Rows: t.rows, Cols: simd.Pad(b.inputs), Depth: b.rules}
	b.loops.Slopes(s.dx, s.shares.Rows(), g.centres, g.gains.Data, size)
	if b.coefficients > 1 {
		size.Depth = b.outputs * b.cols
		b.loops.Multiply(s.dx, s.answers.Rows(), g.conclusions, size, true)
	}
	for i := range t.rows {
		copy(g.dst[(t.first+i)*b.inputs:], s.dx.Row(i, b.inputs))
	}
}
