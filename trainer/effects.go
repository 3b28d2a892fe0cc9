package trainer

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// categoricalRows has some text inputs as the indices of their categories, and the rest as they were.
type categoricalRows struct {
	datasets.Rows
	// categories has a list for each such input, and sizes its number of categories. That number is
	// also the index of an unseen one.
	categories [][]int32
	sizes      []int
}

// effect is a number for each category of an input: its slope on a feature, or its intercept.
type effect struct{ input, feature int }

// noFeature makes an effect an intercept.
const noFeature = -1

func (r categoricalRows) feature(row, feature int) float64 {
	if feature == noFeature {
		return 1
	}
	return float64(r.X[row*(len(r.X)/r.N)+feature])
}

// sums gives each category's weighted sums of an effect's feature times the residuals, and times itself.
func (r categoricalRows) sums(e effect, residuals, weights []float64) (products, squares []float64) {
	size := r.sizes[e.input]
	products, squares = make([]float64, size+1), make([]float64, size+1)
	for i, category := range r.categories[e.input] {
		x := r.feature(i, e.feature)
		products[category] += weights[i] * x * residuals[i]
		squares[category] += weights[i] * x * x
	}
	products[size], squares[size] = 0, 0
	return products, squares
}

// fit is a linear mixed model: a linear function of the features plus the effects, by backfitting.
// Each effect's ridge follows its variance (Schall's algorithm). Rows of weight 0 have no part.
func (r categoricalRows) fit(effects []effect, target, weights []float64) (values [][]float64, residuals []float64) {
	const sweeps, leastRidge, mostRidge = 20, 1e-3, 1e6
	residuals = slices.Clone(target)
	ridges, total := slices.Repeat([]float64{1}, len(effects)), floats.Sum(weights)
	for _, e := range effects {
		values = append(values, make([]float64, r.sizes[e.input]+1))
	}
	for range sweeps {
		for feature := noFeature; feature < len(r.X)/r.N; feature++ {
			r.removeSlope(feature, residuals, weights)
		}
		variances, freedom := make([]float64, len(effects)), total
		for at, e := range effects {
			changes, squares := r.sums(e, residuals, weights)
			var used float64
			for category, square := range squares {
				changes[category] = (changes[category] - ridges[at]*values[at][category]) / (square + ridges[at])
				used += square / (square + ridges[at])
			}
			floats.Add(values[at], changes)
			for i, category := range r.categories[e.input] {
				residuals[i] -= changes[category] * r.feature(i, e.feature)
			}
			variances[at], freedom = floats.Dot(values[at], values[at])/used, freedom-used
		}
		noise := weightedSquares(residuals, weights) / max(freedom, total/5)
		for at, variance := range variances {
			if variance > 0 {
				ridges[at] = min(max(noise/variance, leastRidge), mostRidge)
			}
		}
	}
	return values, residuals
}

func weightedSquares(values, weights []float64) (sum float64) {
	for i, value := range values {
		sum += weights[i] * value * value
	}
	return sum
}

// removeSlope takes from the residuals their regression on a feature.
func (r categoricalRows) removeSlope(feature int, residuals, weights []float64) {
	var products, squares float64
	for i, residual := range residuals {
		x := r.feature(i, feature)
		products += weights[i] * x * residual
		squares += weights[i] * x * x
	}
	for i := 0; squares > 0 && i < len(residuals); i++ {
		residuals[i] -= products / squares * r.feature(i, feature)
	}
}

// fRatio is the variance of the residuals that an effect would explain, over what chance would.
func (r categoricalRows) fRatio(e effect, residuals, weights []float64) float64 {
	products, squares := r.sums(e, residuals, weights)
	var explained, categories float64
	for category, square := range squares {
		if square > 0 {
			explained += products[category] * products[category] / square
			categories++
		}
	}
	return explained / categories / (weightedSquares(residuals, weights) / float64(r.N))
}
