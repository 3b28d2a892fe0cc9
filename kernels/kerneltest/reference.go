package kerneltest

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// SugenoShape is the size of a SugenoCase.
type SugenoShape struct {
	Rows, Inputs, Rules, Outputs, Order int
}

// SugenoCase is a kernels.SugenoJob in host memory.
type SugenoCase struct {
	SugenoShape
	Averaged                           bool // sharpness 1/Inputs, or else 1
	X, Centres, LogWidths, Conclusions []float32
	Goal                               Goal
	Batch                              int
	DropRule                           bool
	Step                               kernels.Step
}

func (c SugenoCase) coefficients() int { return c.Order*c.Inputs + 1 }

func (c SugenoCase) sharpness() float64 {
	if c.Averaged {
		return 1 / float64(c.Inputs)
	}
	return 1
}

// system is the case's rule base in the form that users deploy.
func (c SugenoCase) system() *fuzzy.Sugeno {
	s := &fuzzy.Sugeno{Sets: make([][]fuzzy.Gaussian, c.Inputs), Averaged: c.Averaged, Order: c.Order, Outputs: c.Outputs}
	for i, centre := range c.Centres {
		s.Sets[i/c.Rules] = append(s.Sets[i/c.Rules], fuzzy.Gaussian{Centre: float64(centre), Width: math.Exp(float64(c.LogWidths[i]))})
	}
	for r := range c.Rules {
		for k := range c.Outputs {
			for j := range c.coefficients() {
				s.Conclusions = append(s.Conclusions, float64(c.Conclusions[(j*c.Outputs+k)*c.Rules+r]))
			}
		}
	}
	return s
}

// outputs is the forward pass of package fuzzy.
func (c SugenoCase) outputs() []float64 {
	system, y := c.system(), make([]float64, c.Rows*c.Outputs)
	for row := range c.Rows {
		system.Infer(widen(c.X[row*c.Inputs:][:c.Inputs]), y[row*c.Outputs:][:c.Outputs])
	}
	return y
}

// rowPass is one row's forward pass, with what the derivatives need.
type rowPass struct {
	phi, shares, y []float64
	answers        []float64 // outputs × rules
	// The derivatives of the log firings by the centres and the log widths, inputs × rules.
	byCentre, byLogWidth []float64
}

func (c SugenoCase) forward(row int, kept func(rule int) bool) rowPass {
	x := widen(c.X[row*c.Inputs:][:c.Inputs])
	p := rowPass{phi: append(slices.Clone(x[:c.Order*c.Inputs]), 1), shares: make([]float64, c.Rules), y: make([]float64, c.Outputs), answers: make([]float64, c.Outputs*c.Rules)}
	for i, centre := range c.Centres {
		offset, precision := x[i/c.Rules]-float64(centre), c.sharpness()*math.Exp(-2*float64(c.LogWidths[i]))
		p.byCentre, p.byLogWidth = append(p.byCentre, precision*offset), append(p.byLogWidth, precision*offset*offset)
		p.shares[i%c.Rules] -= precision * offset * offset / 2
	}
	thinned := slices.Clone(p.shares)
	for r := range thinned {
		if !kept(r) {
			thinned[r] = math.Inf(-1)
		}
	}
	if !math.IsInf(slices.Max(thinned), -1) {
		p.shares = thinned
	}
	top, total := slices.Max(p.shares), 0.0
	for r, l := range p.shares {
		p.shares[r] = math.Exp(l - top)
		total += p.shares[r]
	}
	for r := range p.shares {
		p.shares[r] /= total
	}
	for i, a := range c.Conclusions {
		p.answers[i%len(p.answers)] += float64(a) * p.phi[i/len(p.answers)]
	}
	for i, answer := range p.answers {
		p.y[i/c.Rules] += p.shares[i%c.Rules] * answer
	}
	return p
}

// sugenoGradients mirrors kernels.SugenoGradients.
type sugenoGradients struct {
	x, centres, logWidths, conclusions []float64
	loss                               float64
}

// gradients is the backward pass, which this package's test holds to finite differences of outputs.
func (c SugenoCase) gradients() sugenoGradients {
	rows := make([]uint32, c.Rows)
	for i := range rows {
		rows[i] = uint32(i)
	}
	if c.Batch > 0 {
		rows = batchRows(c.Rows, c.Batch, c.Step)
	}
	g := sugenoGradients{
		x: make([]float64, len(rows)*c.Inputs), centres: make([]float64, len(c.Centres)),
		logWidths: make([]float64, len(c.Centres)), conclusions: make([]float64, len(c.Conclusions)),
	}
	for place, row := range rows {
		p := c.forward(int(row), func(rule int) bool { return !c.DropRule || c.Step.KeepsRule(int(row), rule) })
		loss, dy := c.Goal.compare(int(row), p.y)
		g.loss += loss
		dx, byLogFiring := g.x[place*c.Inputs:], make([]float64, c.Rules)
		for i, answer := range p.answers {
			k, r := i/c.Rules, i%c.Rules
			byLogFiring[r] += p.shares[r] * dy[k] * (answer - p.y[k])
			for j, phi := range p.phi {
				g.conclusions[j*len(p.answers)+i] += p.shares[r] * dy[k] * phi
				if j+1 < len(p.phi) {
					dx[j] += p.shares[r] * dy[k] * float64(c.Conclusions[j*len(p.answers)+i])
				}
			}
		}
		for i := range c.Centres {
			e := byLogFiring[i%c.Rules]
			g.centres[i] += e * p.byCentre[i]
			g.logWidths[i] += e * p.byLogWidth[i]
			dx[i/c.Rules] -= e * p.byCentre[i]
		}
	}
	return g
}
