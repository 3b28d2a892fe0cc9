package fuzzy

import (
	"math"
	"slices"
)

// tangents returns, for each output, the linear conclusion that has the whole system's value and
// slopes at the features. The system must be of order 1.
func (s *Sugeno) tangents(features []float64) [][]float64 {
	outputs, distances := make([]float64, s.Outputs), s.distances(features)
	s.Infer(features, outputs)
	nearest, total := slices.Min(distances), 0.0
	lines := make([][]float64, s.Outputs)
	for k := range lines {
		lines[k] = make([]float64, len(features)+1)
	}
	for r, distance := range distances {
		firing, sets := math.Exp(s.sharpness()*(nearest-distance)), s.setsOf(r)
		total += firing
		for k, line := range lines {
			conclusion := s.conclusion(r, k)
			pull := 2 * s.sharpness() * (conclude(conclusion, features) - outputs[k])
			for d, x := range features {
				set := s.Sets[d][sets[d]]
				line[d] += firing * (conclusion[d] + pull*(set.Centre-x)/set.Width/set.Width)
			}
		}
	}
	for k, line := range lines {
		line[len(features)] = outputs[k]
		for d, x := range features {
			line[d] /= total
			line[len(features)] -= line[d] * x
		}
	}
	return lines
}
