package cpu

import (
	"math"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// premises is the conditions of a rule base, padded with rules that never fire.
type premises struct {
	loops               *simd.Set
	inputs, rules, cols int
	centres, gains      simd.Tile
}

func (p *program) newPremises(inputs, rules int) premises {
	s := premises{loops: p.loops, inputs: inputs, rules: rules, cols: simd.Pad(rules), centres: newTile(inputs, rules), gains: newTile(inputs, rules)}
	fill(s.centres.Row(0, s.cols)[rules:], math.MaxFloat32)
	fill(s.gains.Row(0, s.cols)[rules:], -1)
	return s
}

// logFirings writes the base-2 logarithm of each rule's firing. It subtracts before it squares,
// so a narrow rule far from zero loses no digits.
func (s *premises) logFirings(dst, x simd.Tile, rows int) {
	s.loops.Distances(dst, x.Rows(), s.centres, s.gains.Data, simd.Size{Rows: rows, Cols: s.cols, Depth: s.inputs})
}

// ruleBase is a padded copy of a kernels.SugenoRules.
type ruleBase struct {
	premises
	outputs, coefficients int
	conclusions           simd.Tile // a row for each coefficient: outputs × cols
}

// newRuleBase records the copy, since the parameters change between steps.
func (p *program) newRuleBase(r kernels.SugenoRules) *ruleBase {
	b := &ruleBase{premises: p.newPremises(r.Inputs, r.Rules), outputs: r.Outputs, coefficients: r.Coefficients()}
	centres, logWidths := values(r.Centres), values(r.LogWidths)
	p.spans(r.Inputs, 4*r.Rules, func(from, to int) {
		for d := from; d < to; d++ {
			copy(b.centres.Row(d, r.Rules), centres[d*r.Rules:])
			setGains(p.loops, b.gains.Row(d, r.Rules), logWidths[d*r.Rules:], r.Sharpness)
		}
	})
	if conclusions := values(r.Conclusions); conclusions != nil {
		b.conclusions = newTile(b.coefficients, b.outputs*b.cols)
		p.spans(b.coefficients, b.outputs*r.Rules, func(from, to int) {
			for j := from; j < to; j++ {
				for k := range b.outputs {
					copy(b.conclusions.Data[j*b.conclusions.Pitch+k*b.cols:][:r.Rules], conclusions[(j*b.outputs+k)*r.Rules:])
				}
			}
		})
	}
	return b
}

// cost is that of a row's forward pass.
func (b *ruleBase) cost() rowCost {
	return rowCost{work: b.cols * (2*b.inputs + b.coefficients*b.outputs + 16), scratch: b.inputs + b.cols*(1+b.outputs)}
}

// sugenoScratch holds one tile on its way through the rules.
type sugenoScratch struct {
	rows    []uint32
	x       simd.Tile // the inputs, then a 1
	phi     simd.Tile // the end of x that the conclusions multiply
	shares  simd.Tile // f
	answers simd.Tile // each rule's conclusion for each output
	y       []float32
}

func (b *ruleBase) newScratch(tileRows int) *sugenoScratch {
	s := &sugenoScratch{
		rows:   make([]uint32, tileRows, tileRows+cacheLine),
		x:      newTile(tileRows, b.inputs+1),
		shares: newTile(tileRows, b.cols), answers: newTile(tileRows, b.outputs*b.cols),
		y: aligned[float32](tileRows * b.outputs),
	}
	fill(s.x.Data, 1)
	s.phi = simd.Tile{Data: s.x.Data[b.inputs+1-b.coefficients:], Pitch: s.x.Pitch}
	return s
}

// fire loads a tile's rows, and leaves their log firings in s.shares.
func (b *ruleBase) fire(s *sugenoScratch, x []float32, from picker, t tile) {
	from.pick(s.rows[:t.rows], t.first)
	gatherRows(s.x, x, b.inputs, s.rows[:t.rows])
	b.logFirings(s.shares, s.x, t.rows)
}

// conclude takes a tile from log firings to outputs.
func (b *ruleBase) conclude(y []float32, s *sugenoScratch, rows int) {
	b.loops.Softmax(s.shares, rows, b.cols)
	b.loops.Multiply(s.answers, s.phi.Rows(), b.conclusions, simd.Size{Rows: rows, Cols: b.outputs * b.cols, Depth: b.coefficients}, false)
	b.loops.Mix(y, s.shares, s.answers, simd.Size{Rows: rows, Cols: b.cols, Depth: b.outputs})
}

func (p *program) Sugeno(y kernels.Buffer, x kernels.Matrix, rules kernels.SugenoRules) {
	b, inputs, outputs := p.newRuleBase(rules), values(x.Data), values(y)
	cut := newPartition(x.Rows, b.cost())
	eachTile(p, cut, func() *sugenoScratch { return b.newScratch(cut.tileRows) }, func(s *sugenoScratch, t tile) {
		b.fire(s, inputs, picker{}, t)
		b.conclude(outputs[t.first*b.outputs:], s, t.rows)
	})
}
