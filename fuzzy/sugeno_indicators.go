package fuzzy

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// indicators yields, for each indicator of a numeric input, the feature of that number and its own.
func (a sugenoAbridger) indicators() iter.Seq2[int, int] {
	return func(yield func(number, indicator int) bool) {
		first := 0
		for i := range a.schema.Inputs {
			input := &a.schema.Inputs[i]
			for k := range input.Indicators {
				if !input.IsText() && !yield(first, first+1+k) {
					return
				}
			}
			first += input.features()
		}
	}
}

// settleIndicators makes features a row that can occur near a rule's centre: an indicator holds or
// does not, and while one holds its number is the fill value.
func (a sugenoAbridger) settleIndicators(features, centre []float64) {
	for number, indicator := range a.indicators() {
		features[indicator] = math.Round(centre[indicator])
		if input := &a.inputs[number]; features[indicator] == 1 {
			features[number] = (input.Fill - input.Mean) / input.Scale
		}
	}
}

// exception is what a short rule gives if an indicator holds. Equations can act on one without any
// rule having it as a condition.
type exception struct {
	condition string
	outputs   []float64 // scaled, or the scores of the classes
}

// exceptions has one for each indicator that does not hold at the features.
func (a sugenoAbridger) exceptions(r int, features []float64) (exceptions []exception) {
	if a.Order == 0 || a.Grid {
		return nil
	}
	for number, indicator := range a.indicators() {
		if features[indicator] == 1 {
			continue
		}
		input, f, changed := &a.inputs[number], &a.inputs[indicator], slices.Clone(features)
		input.encode(input.Indicators[indicator-number-1].Example(), changed[number:])
		outputs := make([]float64, a.Outputs)
		if a.blends() {
			a.Infer(changed, outputs)
		} else {
			for k := range outputs {
				outputs[k] = conclude(a.conclusion(r, k), changed)
			}
		}
		exceptions = append(exceptions, exception{Printable(f.Name) + " is " + f.category, outputs})
	}
	return exceptions
}

// otherValues words the exceptions that move a scaled output far from its value.
func (a sugenoAbridger) otherValues(exceptions []exception, k int, value float64) string {
	const far = 0.5 // deviations of the output
	return strongestExceptions(exceptions, far, func(outputs []float64) (float64, string) {
		return math.Abs(outputs[k] - value), a.outputs[k].approximately(outputs[k])
	})
}

// otherClasses words the exceptions under which another class wins.
func (a sugenoAbridger) otherClasses(exceptions []exception, class int) string {
	return strongestExceptions(exceptions, 0, func(scores []float64) (float64, string) {
		best := largest(scores)
		a.confidences(scores)
		return scores[best] - scores[class], a.classInWords(scores, best)
	})
}

// strongestExceptions words the few whose change is largest, of those where it is above the least.
func strongestExceptions(all []exception, least float64, measure func([]float64) (float64, string)) (text string) {
	const most = 2
	type measured struct {
		change float64
		text   string
	}
	var strong []measured
	for _, e := range all {
		if change, result := measure(e.outputs); change > least {
			strong = append(strong, measured{change, "; but " + result + " if " + e.condition})
		}
	}
	slices.SortStableFunc(strong, func(x, y measured) int { return cmp.Compare(y.change, x.change) })
	for _, m := range strong[:min(len(strong), most)] {
		text += m.text
	}
	return text
}
