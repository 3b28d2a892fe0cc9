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

// Infer writes the scaled outputs (for classes, the scores before softmax) without allocating.
// The status is OutOfRange if even the nearest rule is on average over three widths away.
func (s *Sugeno) Infer(features, outputs []float64) Status {
	// Firings are relative to the nearest rule so far, so that their sum never underflows.
	var buffer [64]float64
	nearest, total := math.Inf(1), 0.0
	sharpness := s.sharpness()
	clear(outputs)
	for first, rules := 0, s.Rules(); first < rules; first += len(buffer) {
		distances := buffer[:min(len(buffer), rules-first)]
		s.distances(features, first, distances)
		if least := slices.Min(distances); least < nearest {
			shrink := math.Exp(sharpness * (least - nearest))
			nearest, total = least, total*shrink
			for k := range outputs {
				outputs[k] *= shrink
			}
		}
		for i, distance := range distances {
			firing := math.Exp(sharpness * (nearest - distance))
			total += firing
			for k := range outputs {
				outputs[k] += firing * conclude(s.conclusion(first+i, k), features)
			}
		}
	}
	for k := range outputs {
		outputs[k] /= total
	}
	if nearest > farDeviations*farDeviations*float64(len(s.Sets)) {
		return OutOfRange
	}
	return InRange
}

// sharpness is the factor in: firing = exp(-sharpness * distance).
func (s *Sugeno) sharpness() float64 {
	if s.Averaged {
		return 0.5 / float64(len(s.Sets))
	}
	return 0.5
}

// distances sums the squared distances to the sets of each rule from first on.
func (s *Sugeno) distances(features []float64, first int, sums []float64) {
	clear(sums)
	if !s.Grid {
		for d, sets := range s.Sets {
			x := features[d]
			for i, set := range sets[first:][:len(sums)] {
				sums[i] += set.distance(x)
			}
		}
		return
	}
	run := 1 // how many rules in a row share a set of feature d
	for d := len(s.Sets) - 1; d >= 0; d-- {
		sets := s.Sets[d]
		set, end := first/run%len(sets), run-first%run
		for i := 0; i < len(sums); end += run {
			distance := sets[set].distance(features[d])
			for ; i < min(end, len(sums)); i++ {
				sums[i] += distance
			}
			if set++; set == len(sets) {
				set = 0
			}
		}
		run *= len(sets)
	}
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
