package kerneltest

import (
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Goal is a kernels.Objective in host memory.
type Goal struct {
	Kind                       kernels.LossKind
	Targets, Weights, Upstream []float32
	Scale                      float32
}

// newGoal returns random targets, which for cross-entropy are classes.
func (b *Bench) newGoal(kind kernels.LossKind, rows, outputs int, weighted bool) Goal {
	g := Goal{Kind: kind, Targets: b.Normal(rows*outputs, 0, 1), Scale: 1 / float32(rows)}
	if kind == kernels.CrossEntropy {
		clear(g.Targets)
		for row := range rows {
			g.Targets[row*outputs+b.Random.IntN(outputs)] = 1
		}
	}
	if weighted {
		g.Upstream = []float32{-1.5}
		for range rows {
			g.Weights = append(g.Weights, float32((1+b.Random.IntN(4))%4))
		}
		g.Weights[0] = 2
	}
	return g
}

func (b *Bench) objective(g Goal) kernels.Objective {
	return kernels.Objective{Kind: g.Kind, Targets: b.Input(g.Targets), Weights: b.Input(g.Weights), Scale: g.Scale, Upstream: b.Input(g.Upstream)}
}

// compare returns a row's part of the loss, and the gradient by its outputs.
func (g Goal) compare(row int, y []float64) (loss float64, dy []float64) {
	top, partition := slices.Max(y), 0.0
	for _, score := range y {
		partition += math.Exp(score - top)
	}
	weight, upstream := float64(g.Scale), 1.0
	if g.Weights != nil {
		weight *= float64(g.Weights[row])
	}
	if g.Upstream != nil {
		upstream = float64(g.Upstream[0])
	}
	for k, t := range widen(g.Targets[row*len(y):][:len(y)]) {
		logShare := y[k] - top - math.Log(partition)
		term := [][2]float64{
			kernels.SquaredError: {(y[k] - t) * (y[k] - t) / 2, y[k] - t},
			kernels.CrossEntropy: {-t * logShare, math.Exp(logShare) - t},
			kernels.Linear:       {t * y[k], t},
		}[g.Kind]
		loss, dy = loss+weight*term[0], append(dy, upstream*weight*term[1])
	}
	return loss, dy
}

var lossKinds = []kernels.LossKind{kernels.SquaredError, kernels.CrossEntropy, kernels.Linear}

func testLoss(t *testing.T, device kernels.Device) {
	for _, kind := range lossKinds {
		for i, size := range [][3]int{{1, 2, 1}, {67, 3, 500}, {5003, 2, 2}, {90, 131, 3}, {301, 9, 1}, {9, 777, 2}} {
			b, rows, outputs := NewBench(t, device), size[0], size[1]
			y, goal := b.Normal(rows*outputs, 1, float64(size[2])), b.newGoal(kind, rows, outputs, i%2 == 1)
			matrix, objective := b.Matrix(y, outputs), b.objective(goal)
			value, gradient := b.Output(1), b.Output(len(y))
			b.Run(kernels.Step{}, func(r kernels.Recorder) {
				r.Loss(value, nil, matrix, objective)
				r.Loss(nil, gradient, matrix, objective)
			})
			var wantValue float64
			var wantGradient []float64
			for row := range rows {
				loss, dy := goal.compare(row, widen(y[row*outputs:][:outputs]))
				wantValue, wantGradient = wantValue+loss, append(wantGradient, dy...)
			}
			b.Near("loss", value, []float64{wantValue})
			b.Near("gradient", gradient, wantGradient)
		}
	}
}
