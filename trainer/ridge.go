package trainer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// ridgeProblem gives the conclusions that minimise the summed squared error plus ridge · Σ θ².
type ridgeProblem struct {
	solve func(ridge float64) ([]float32, error)
	close func()
}

// newRidgeProblem factors small problems, and iterates on large ones. A single line is factored
// for longer, because its ridge is too small for iteration to do well.
func (j *job) newRidgeProblem(t tables, rows datasets.Rows) (ridgeProblem, error) {
	t.shared, t.conclusions = nil, nil
	if t.unknowns() > 700 && (t.rules > 1 || t.unknowns() > 2000) {
		return j.newConjugateGradients(t, rows)
	}
	equations, err := newNormalEquations(j.device, rows)
	if err != nil {
		return ridgeProblem{}, err
	}
	defer equations.close()
	gram, err := equations.gram(t, conclusionsOnly)
	return ridgeProblem{close: func() {}, solve: func(ridge float64) ([]float32, error) {
		s, err := t.solve(gram, ridge)
		if err != nil {
			return nil, err
		}
		return t.table(s), nil
	}}, err
}

// conjugateGradients solves without forming ΦᵀΦ: with targets of zero, the training kernel's
// gradient by the conclusions is ΦᵀΦ times them.
type conjugateGradients struct {
	*job
	program               *graph.Program
	conclusions, gradient *G.Node
	rows                  float64
	// moments is Φᵀ times the targets. Each solve starts from the estimate that the last one left.
	moments, estimate []float64
}

func (j *job) newConjugateGradients(t tables, rows datasets.Rows) (ridgeProblem, error) {
	t.conclusions, rows.Y = make([]float32, t.unknowns()*t.outputs), slices.Clone(rows.Y)
	n := t.network(graph.SquaredError, training{})
	nodes := newRowNodes(n.graph, "sample", rows)
	cost, err := n.cost(nodes, false)
	if err != nil {
		return ridgeProblem{}, err
	}
	c := &conjugateGradients{job: j, conclusions: n.parameters[2].Node, rows: float64(rows.N), estimate: make([]float64, len(t.conclusions))}
	gradients, err := graph.Gradients(cost, c.conclusions)
	if err != nil {
		return ridgeProblem{}, err
	}
	c.gradient = gradients[0]
	if c.program, err = graph.Compile(j.device, c.gradient); err != nil {
		return ridgeProblem{}, err
	}
	if c.moments, err = c.apply(c.estimate, 0); err == nil {
		floats.Scale(-1, c.moments)
		err = c.program.Set(nodes.y, make([]float32, len(rows.Y)))
	}
	if err != nil {
		c.program.Close()
	}
	return ridgeProblem{solve: c.solve, close: c.program.Close}, err
}

// apply returns the gradient of the summed cost at some conclusions.
func (c *conjugateGradients) apply(conclusions []float64, ridge float64) ([]float64, error) {
	if err := c.ctx.Err(); err != nil {
		return nil, err
	}
	if err := c.program.Set(c.conclusions, narrow(conclusions)); err != nil {
		return nil, err
	}
	gradient, err := evaluate(c.program, c.gradient)
	if err != nil {
		return nil, err
	}
	product := make([]float64, len(gradient))
	for i, g := range gradient {
		product[i] = c.rows*float64(g) + ridge*conclusions[i]
	}
	return product, nil
}

func (c *conjugateGradients) solve(ridge float64) ([]float32, error) {
	const mostIterations, tolerance = 150, 1e-3
	residual, err := c.apply(c.estimate, ridge)
	if err != nil {
		return nil, err
	}
	floats.SubTo(residual, c.moments, residual)
	direction, left := slices.Clone(residual), floats.Dot(residual, residual)
	enough := tolerance * tolerance * floats.Dot(c.moments, c.moments)
	for i := 0; i < mostIterations && left > enough; i++ {
		c.reportIfDue(percentDone(Starting, 100*i/mostIterations, left/c.rows, math.NaN()))
		product, err := c.apply(direction, ridge)
		if err != nil {
			return nil, err
		}
		curvature := floats.Dot(direction, product)
		if !(curvature > 0) { // rounding has taken over
			break
		}
		floats.AddScaled(c.estimate, left/curvature, direction)
		floats.AddScaled(residual, -left/curvature, product)
		before := left
		left = floats.Dot(residual, residual)
		floats.AddScaledTo(direction, residual, left/before, direction)
	}
	return narrow(c.estimate), nil
}

func narrow(values []float64) []float32 {
	narrowed := make([]float32, len(values))
	for i, v := range values {
		narrowed[i] = float32(v)
	}
	return narrowed
}
