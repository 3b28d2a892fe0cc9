package fuzzy

import (
	"fmt"
	"slices"
)

// VanishingShare is the share of its height under which the samples of a term have as good as lost it.
const VanishingShare = 0.1

// MissedTerm is a term of an output that is too narrow for the output's sample points.
type MissedTerm struct {
	Output, Term int
	// peak is where in the range the term is highest.
	peak float64
}

// MissedTerms lists the terms that reach a share of their height at none of their output's points.
func (b *RuleBase) MissedTerms(share float64) (missed []MissedTerm) {
	for k := range b.Outputs {
		output := &b.Outputs[k]
		if !output.Defuzzifier.Samples() || output.Disabled {
			continue
		}
		points := b.Points(k)
		for t := range output.Terms {
			term := &output.Terms[t]
			peak := term.peak(output.Min, output.Max)
			least := share * term.Grade(peak)
			if !slices.ContainsFunc(points, func(x float64) bool { return b.sampleGrade(term, points, x) >= least }) {
				missed = append(missed, MissedTerm{k, t, peak})
			}
		}
	}
	return missed
}

// peak is the place in a range at which a narrow term is highest. For every shape, that is at a
// parameter or half-way between two.
func (t *Term) peak(low, high float64) float64 {
	candidates := slices.Clone(t.Parameters)
	for i := 0; t.Shape != ShapeDiscrete && i < len(t.Parameters); i++ {
		for _, other := range t.Parameters[:i] {
			candidates = append(candidates, t.Parameters[i]/2+other/2)
		}
	}
	peak := low
	for _, x := range candidates {
		if x = min(max(x, low), high); t.Grade(x) > t.Grade(peak) {
			peak = x
		}
	}
	return peak
}

// FinePoints is a number of points, over 1,000, for [RuleBase.Resample]. If it can, it is one at
// which every term all but reaches its height.
func (b *RuleBase) FinePoints() int {
	const fewest, most, stride, share = 1001, 10_001, 100, 0.9
	trial := RuleBase{Outputs: slices.Clone(b.Outputs), Fuzzylite: b.Fuzzylite}
	for points := fewest; points < most; points += stride {
		for k := range trial.Outputs {
			trial.Outputs[k].Resolution = points
		}
		if trial.MissedTerms(share) == nil {
			return points
		}
	}
	return most
}

// Resample returns a copy whose outputs are sampled at so many points. A term that would vanish
// even then becomes a singleton on the nearest point; moved lists those.
func (b *RuleBase) Resample(points int) (resampled *RuleBase, moved []MissedTerm, err error) {
	if points < 2 {
		return nil, nil, fmt.Errorf("an output needs at least 2 sample points, not %d", points)
	}
	resampled = b.Clone()
	for k := range resampled.Outputs {
		if resampled.Outputs[k].Defuzzifier.Samples() {
			resampled.Outputs[k].Resolution = points
		}
	}
	if err := resampled.Check(); err != nil {
		return nil, nil, err
	}
	moved = resampled.MissedTerms(VanishingShare)
	for _, missed := range moved {
		term := &resampled.Outputs[missed.Output].Terms[missed.Term]
		sampled := resampled.Points(missed.Output)
		x := sampled[nearestPoint(sampled, missed.peak)]
		height := term.Grade(missed.peak)
		if height == 1 {
			height = 0
		}
		*term = Term{Name: term.Name, Shape: ShapeTriangle, Parameters: []float64{x, x, x}, Height: height}
	}
	return resampled, moved, nil
}
