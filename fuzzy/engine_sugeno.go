package fuzzy

import (
	"math"
	"slices"
)

// Sugeno is a Takagi-Sugeno rule base over scaled features x:
//
//	firing_r = product over d of the grade of x_d in rule r's set
//	output_k = sum over r of firing_r * (b_rk + a_rk·x) / sum over r of firing_r
type Sugeno struct {
	// Sets holds the fuzzy sets of each feature. Without Grid, rule r uses Sets[d][r].
	Sets [][]Gaussian
	// Grid makes a rule of every combination of sets, the last feature counting fastest.
	Grid bool
	// Averaged takes the geometric mean of the grades instead of their product (HTSK), which is
	// the same as widening every set by the square root of the number of features.
	Averaged bool
	// Order is 0 for constant conclusions and 1 for linear ones.
	Order int
	// Outputs is the number of numeric outputs, or of classes.
	Outputs int
	// Conclusions holds, for each rule and then each output, the slopes a (order 1 only) and b.
	Conclusions []float64
}

// Rules is the number of rules.
func (s *Sugeno) Rules() int {
	if !s.Grid {
		return len(s.Sets[0])
	}
	rules := 1
	for _, sets := range s.Sets {
		rules *= len(sets)
	}
	return rules
}

// Infer writes the scaled outputs (for classes, the scores before softmax). The status is OutOfRange
// if even the nearest rule is on average over three widths away. This is the formula as it stands,
// which the faster forms are tested against: for many rows, use a [Model].
func (s *Sugeno) Infer(features, outputs []float64) Status {
	distances := s.distances(features)
	nearest, total := slices.Min(distances), 0.0
	clear(outputs)
	for r, distance := range distances {
		firing := math.Exp(s.sharpness() * (nearest - distance)) // relative, so that the sum never underflows
		total += firing
		for k := range outputs {
			outputs[k] += firing * conclude(s.conclusion(r, k), features)
		}
	}
	for k := range outputs {
		outputs[k] /= total
	}
	return s.status(nearest)
}

func (s *Sugeno) status(nearest float64) Status {
	if nearest > farDeviations*farDeviations*float64(len(s.Sets)) {
		return OutOfRange
	}
	return InRange
}

// distances sums, for each rule, the squared distances to its sets.
func (s *Sugeno) distances(features []float64) []float64 {
	sums, run := make([]float64, s.Rules()), 1 // so many rules in a row share a set of feature d
	for d := len(s.Sets) - 1; d >= 0; d-- {
		for r := 0; r < len(sums); {
			for _, set := range s.Sets[d] {
				for distance, end := set.distance(features[d]), r+run; r < end; r++ {
					sums[r] += distance
				}
			}
		}
		if s.Grid {
			run *= len(s.Sets[d])
		}
	}
	return sums
}

// sharpness is the factor in: firing = exp(-sharpness * distance).
func (s *Sugeno) sharpness() float64 {
	if s.Averaged {
		return 0.5 / float64(len(s.Sets))
	}
	return 0.5
}

// conclusion returns a rule's slopes for one output, followed by its constant.
func (s *Sugeno) conclusion(rule, output int) []float64 {
	size := s.Order*len(s.Sets) + 1
	return s.Conclusions[(rule*s.Outputs+output)*size:][:size]
}

// confidences is the softmax.
func (*Sugeno) confidences(scores []float64) {
	best, total := slices.Max(scores), 0.0
	for k, score := range scores {
		scores[k] = math.Exp(score - best)
		total += scores[k]
	}
	for k := range scores {
		scores[k] /= total
	}
}
