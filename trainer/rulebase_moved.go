package trainer

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// movements says, for each variable and for the weights, how many moved in tuning and which most.
func (j *job) movements(before, after *fuzzy.RuleBase) []string {
	axes, lines, still := axesOf(j.data.Schema), []string{"What moved:"}, []string(nil)
	for i := range axes {
		was, is := before.Variable(i), after.Variable(i)
		moved, most := mostMoved(len(was.Terms), func(t int) float64 { return termShift(before, axes, i, &was.Terms[t], &is.Terms[t]) })
		if moved == 0 {
			still = append(still, fuzzy.Printable(was.Name))
			continue
		}
		lines = append(lines, fmt.Sprintf("  %s: %d of %s, most of all %s (%s) from %.4g to %.4g", fuzzy.Printable(was.Name), moved, english.Plural(len(was.Terms), "term", ""),
			fuzzy.Printable(was.Terms[most].Name), was.Terms[most].Shape, was.Terms[most].Parameters, is.Terms[most].Parameters))
	}
	was, is := allWeights(before), allWeights(after)
	if moved, most := mostMoved(min(len(was), len(is)), func(r int) float64 { return math.Abs(is[r] - was[r]) }); moved > 0 {
		lines = append(lines, fmt.Sprintf("  weights: %d of %d, most of all rule %d from %.3g to %.3g", moved, len(was), most+1, was[most], is[most]))
	} else if len(lines) == 1 {
		return []string{"Nothing moved: no step did better than the system as it was."}
	} else {
		still = append(still, "the rule weights")
	}
	if still != nil {
		lines = append(lines, "  unchanged: "+strings.Join(still, ", "))
	}
	return lines
}

func mostMoved(count int, shift func(int) float64) (moved, most int) {
	largest := 0.0
	for i := range count {
		s := shift(i)
		if s > 0 {
			moved++
		}
		if s > largest {
			largest, most = s, i
		}
	}
	return moved, most
}

// termShift is the largest change of a term's parameters, in the rows' scale or as a ratio.
func termShift(base *fuzzy.RuleBase, axes []axis, variable int, was, is *fuzzy.Term) (largest float64) {
	for i, role := range rolesOf(base, variable, was) {
		switch a, b := was.Parameters[i], is.Parameters[i]; {
		case a == b:
		case role == steepness || role == exponent:
			largest = max(largest, math.Abs(math.Log(b/a)))
		case role == slope:
			largest = max(largest, math.Abs(b-a)*axes[i].scale/axes[variable].scale)
		default:
			largest = max(largest, math.Abs(b-a)/axes[variable].scale)
		}
	}
	return largest
}

func allWeights(base *fuzzy.RuleBase) (weights []float64) {
	for b := range base.Blocks {
		for r := range base.Blocks[b].Len() {
			weights = append(weights, base.Blocks[b].Weight(r))
		}
	}
	return weights
}
