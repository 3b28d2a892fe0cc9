package kerneltest

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// neuron works one output out in float64, from the definitions, with its gradients for a gain g.
func neuron(how kernels.Composition, x, m []float64, g float64) (y float64, dx, dm []float64) {
	if how.And {
		how.And = false
		y, dx, dm = neuron(how, complement(x), complement(m), -g)
		return 1 - y, scaled(dx, -1), scaled(dm, -1)
	}
	terms := make([]float64, len(x))
	for i := range terms {
		terms[i] = term(how.Norms, x[i], m[i])
	}
	dx, dm = make([]float64, len(x)), make([]float64, len(x))
	switch how.Norms {
	case kernels.Godel, kernels.Goguen:
		return slices.Min(terms), nil, nil
	case kernels.Product:
		before, after := 1.0, 1.0
		for i, t := range terms {
			dx[i], dm[i], before = g*before*m[i], g*before*x[i], before*(1-t)
		}
		for i, t := range slices.Backward(terms) {
			dx[i], dm[i], after = dx[i]*after, dm[i]*after, after*(1-t)
		}
		return 1 - before, dx, dm
	case kernels.Lukasiewicz:
		for _, t := range terms {
			y += t
		}
		for i := range terms {
			dx[i] = g * truth(y <= 1 && x[i]+m[i] >= 1)
		}
		return min(1, y), dx, dx
	}
	y = slices.Max(terms)
	for i, t := range terms {
		byX, byM, directed := truth(x[i] < m[i]), truth(m[i] <= x[i]), 1.0
		if how.Norms == kernels.MaxProduct {
			byX, byM, directed = m[i], x[i], x[i]
		}
		dx[i], dm[i] = g*byX*truth(t == y), g*byM*truth(t == y)
		if how.Directed {
			dm[i] = g * directed * truth(g > 0 && t == y || g < 0 && x[i] > y)
		}
	}
	return y, dx, dm
}

func term(norms kernels.Norms, x, m float64) float64 {
	switch {
	case norms == kernels.MinMax:
		return min(x, m)
	case norms == kernels.MaxProduct || norms == kernels.Product:
		return x * m
	case norms == kernels.Lukasiewicz:
		return math.Max(0, x+m-1)
	case x <= m:
		return 1
	case norms == kernels.Godel:
		return m
	}
	return m / x
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func scaled(values []float64, scale float64) []float64 {
	result := make([]float64, len(values))
	for i, v := range values {
		result[i] = scale * v
	}
	return result
}

func complement(grades []float64) []float64 {
	result := make([]float64, len(grades))
	for i, v := range grades {
		result[i] = 1 - v
	}
	return result
}

// reference returns the outputs and both gradients.
func (c ComposeCase) reference() (y, dx, dm []float64) {
	n, p := c.N, len(c.M)/c.N
	y, dx, dm = make([]float64, len(c.X)/n*p), make([]float64, len(c.X)), make([]float64, len(c.M))
	x, column := widen(c.X), make([]float64, n)
	for j := range p {
		for i := range column {
			column[i] = float64(c.M[i*p+j])
		}
		for row := range len(x) / n {
			var byX, byM []float64
			y[row*p+j], byX, byM = neuron(c.How, x[row*n:][:n], column, float64(c.ByY[row*p+j]))
			for i := range byX {
				dx[row*n+i] += byX[i]
				dm[i*p+j] += byM[i]
			}
		}
	}
	return y, dx, dm
}
