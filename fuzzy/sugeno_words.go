package fuzzy

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// sugenoWords puts a Sugeno system into the user's words and units.
type sugenoWords struct {
	*Sugeno
	inputs, outputs []feature
	labels          [][]string // one for each of Sets
}

func (s *Sugeno) words(schema Schema) sugenoWords {
	w := sugenoWords{Sugeno: s, inputs: featuresOf(schema.Inputs), outputs: featuresOf(schema.Outputs)}
	for d, sets := range s.Sets {
		w.labels = append(w.labels, w.inputs[d].labels(sets, s.Grid))
	}
	return w
}

var levels = []string{"very low", "low", "medium", "high", "very high"}

// labels names sets by where they lie: shared ones by their order, so that the names differ, and
// others by their distance from the training mean.
func (f feature) labels(sets []Gaussian, shared bool) []string {
	labels := make([]string, len(sets))
	byOrder := orderedLabels(len(sets))
	for i, place := range ranks(sets) {
		switch centre := sets[i].Centre; {
		case f.category != "" && centre >= 0.5:
			labels[i] = f.category
		case f.category != "":
			labels[i] = "not " + f.category
		case shared:
			labels[i] = byOrder[place]
		default:
			labels[i] = f.level(centre)
		}
	}
	return labels
}

// level names a scaled value. The ends of the range are never medium, even if most rows lie there.
func (f feature) level(scaled float64) string {
	const step = 0.8 // standard deviations from one level to the next
	scaled = f.within(scaled)
	steps, place := min(max(math.Round(scaled/step), -2), 2), (f.Mean+f.Scale*scaled-f.Min)/(f.Max-f.Min)
	const end = 0.002 // of the range
	if f.Min < f.Max && place <= end {
		steps = min(steps, -1)
	} else if f.Min < f.Max && place >= 1-end {
		steps = max(steps, 1)
	}
	return levels[2+int(steps)]
}

// within moves a scaled value into the training range. Training can take a centre beyond it, and
// the set then peaks, among real values, at the range's end.
func (f feature) within(scaled float64) float64 {
	if f.Min == f.Max {
		return scaled
	}
	return min(max(scaled, (f.Min-f.Mean)/f.Scale), (f.Max-f.Mean)/f.Scale)
}

func orderedLabels(count int) []string {
	switch count {
	case 1:
		return []string{"anything"}
	case 2:
		return []string{"low", "high"}
	case 3:
		return levels[1:4]
	case 4:
		return slices.Concat(levels[:2], levels[3:])
	case 5:
		return levels
	}
	return LabelNames(count)
}

// ranks gives each set's place in the order of their centres.
func ranks(sets []Gaussian) []int {
	places := make([]int, len(sets))
	for place, i := range sortedIndices(len(sets), func(i int) float64 { return sets[i].Centre }) {
		places[i] = place
	}
	return places
}

func sortedIndices(n int, key func(int) float64) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
	return indices
}

// set returns a set as it acts: widened, if grades are averaged.
func (w sugenoWords) set(d, i int) Gaussian {
	set := w.Sets[d][i]
	set.Width *= math.Sqrt(0.5 / w.sharpness())
	return set
}

// setsOf gives the index of a rule's set for each feature.
func (w sugenoWords) setsOf(rule int) []int {
	indices := make([]int, len(w.Sets))
	for d := len(indices) - 1; d >= 0; d-- {
		indices[d] = rule
		if w.Grid {
			indices[d], rule = rule%len(w.Sets[d]), rule/len(w.Sets[d])
		}
	}
	return indices
}

func (w sugenoWords) rule(r int) Rule {
	rule := Rule{Number: r + 1}
	for d, i := range w.setsOf(r) {
		rule.Conditions = append(rule.Conditions, w.inputs[d].condition(w.labels[d][i], w.set(d, i)))
	}
	for k, output := range w.outputs {
		rule.Conclusions = append(rule.Conclusions, output.conclusion(w.conclusion(r, k), w.inputs))
	}
	return rule
}

func (s *Sugeno) describe(schema Schema) iter.Seq[Rule] {
	return func(yield func(Rule) bool) {
		words := s.words(schema)
		for r := range s.Rules() {
			if !yield(words.rule(r)) {
				return
			}
		}
	}
}

func (s *Sugeno) reason(schema Schema, features []float64, limit int, into *Explanation) {
	words := s.words(schema)
	d := 0
	for i, input := range schema.Inputs {
		if !input.IsText() {
			into.Inputs[i].Grades = words.grades(d, features[d])
		}
		d += input.features()
	}

	distances := make([]float64, s.Rules())
	s.distances(features, 0, distances)
	shares := make([]float64, len(distances))
	for r, distance := range distances {
		shares[r] = -s.sharpness() * distance
	}
	s.confidences(shares) // normalised firing is the softmax of log firing
	for place, r := range sortedIndices(len(shares), func(r int) float64 { return distances[r] }) {
		conclusion := make([]float64, s.Outputs)
		for k, output := range words.outputs {
			conclusion[k] = output.decode(conclude(s.conclusion(r, k), features))
		}
		if place >= limit {
			into.Others.add(shares[r], conclusion)
			continue
		}
		step := Step{Rule: words.rule(r), Firing: math.Exp(-s.sharpness() * distances[r]), Conclusion: conclusion}
		step.add(shares[r], conclusion)
		sets := words.setsOf(r)
		weakest := sortedIndices(len(sets), func(d int) float64 { return -s.Sets[d][sets[d]].distance(features[d]) })[0]
		step.Weakest, step.WeakestGrade = step.Rule.Conditions[weakest], words.set(weakest, sets[weakest]).Grade(features[weakest])
		into.Steps = append(into.Steps, step)
	}
}

// grades lists a feature's labels in rising order, each with the best grade of the sets so named.
func (w sugenoWords) grades(d int, x float64) []LabelGrade {
	var grades []LabelGrade
	for _, i := range sortedIndices(len(w.Sets[d]), func(i int) float64 { return w.Sets[d][i].Centre }) {
		if label := w.labels[d][i]; len(grades) == 0 || grades[len(grades)-1].Label != label {
			grades = append(grades, LabelGrade{Label: label})
		}
		last := &grades[len(grades)-1]
		last.Grade = max(last.Grade, w.set(d, i).Grade(x))
	}
	return grades
}
