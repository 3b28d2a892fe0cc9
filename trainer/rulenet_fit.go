package trainer

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// measureFit runs each stage on its own pairs. It returns nil if there are none.
func (r *ruleNetRecipe) measureFit(net *fuzzy.RuleNet) *fuzzy.RuleFit {
	fit := new(fuzzy.RuleFit)
	for i, s := range r.stages {
		stage, outputs, nearest := net.StageFunc(i), make([]float64, net.Width(s.Outputs...)), nearestLabels(net, s.Outputs)
		for h, worst := range []*float64{&fit.ModusPonens, &fit.Very, &fit.Somewhat} {
			for row := range s.pairs[h].N {
				pair := s.pairs[h].Slice(row, row+1)
				targets := widen(pair.Y)
				stage(widen(pair.X), outputs)
				if *worst = max(*worst, floats.Distance(outputs, targets, math.Inf(1))); h == 0 && nearest(outputs, targets) {
					fit.Nearest++
				}
			}
		}
		fit.Pairs += s.pairs[0].N
	}
	if fit.Nearest /= float64(fit.Pairs); fit.Pairs == 0 {
		return nil
	}
	return fit
}

// nearestLabels returns a test of whether, for each variable, the label nearest to a row's set is
// one that its target holds fully, or else is the nearest to its target.
func nearestLabels(net *fuzzy.RuleNet, variables []int) func(row, targets []float64) bool {
	labels := make([][][]float64, len(variables))
	for i, v := range variables {
		for _, label := range sampledLabels(net, v) {
			labels[i] = append(labels[i], net.Sample(label))
		}
	}
	return func(row, targets []float64) bool {
		for _, sets := range labels {
			width := len(sets[0])
			nearest := func(to []float64) []float64 {
				return slices.MinFunc(sets, func(a, b []float64) int { return cmp.Compare(floats.Distance(a, to, 2), floats.Distance(b, to, 2)) })
			}
			got, target := nearest(row[:width]), targets[:width]
			within := slices.EqualFunc(got, target, func(label, grade float64) bool { return float32(label) <= float32(grade) })
			if slices.Max(target) > 0 && !within && !slices.Equal(got, nearest(target)) {
				return false
			}
			row, targets = row[width:], targets[width:]
		}
		return true
	}
}

// uncoveredShare is the share of random rows of numbers on which some output has no value of its own.
func uncoveredShare(model *fuzzy.Model, random *rand.Rand) (share float64, err error) {
	const rows = 1000
	var values []float64
	for range rows {
		for _, input := range model.Schema().Inputs {
			values = append(values, input.Min+(input.Max-input.Min)*random.Float64())
		}
	}
	_, statuses, err := model.PredictBatch(values)
	for _, status := range statuses {
		if status == fuzzy.NoRuleFired || status == fuzzy.Defaulted {
			share++
		}
	}
	return share / rows, err
}
