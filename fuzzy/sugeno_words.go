package fuzzy

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// sugenoWords puts a Sugeno system into the user's words and units.
type sugenoWords struct {
	*Sugeno
	inputs, outputs []feature
	ordered         [][]string // for a grid, the name of each of Sets by its place among them
}

func (s *Sugeno) words(schema Schema) sugenoWords {
	w := sugenoWords{Sugeno: s, inputs: featuresOf(schema.Inputs), outputs: featuresOf(schema.Outputs)}
	for d := 0; s.Grid && d < len(s.Sets); d++ {
		names, labels := orderedLabels(len(s.Sets[d])), make([]string, len(s.Sets[d]))
		for place, i := range sortedIndices(len(labels), func(i int) float64 { return s.Sets[d][i].Centre }) {
			labels[i] = names[place]
		}
		w.ordered = append(w.ordered, labels)
	}
	return w
}

var levels = []string{"very low", "low", "medium", "high", "very high"}

// label names a set by where it lies: a grid's by their order, so that the names differ, and others
// by their distance from the training mean.
func (w sugenoWords) label(d, i int) string {
	switch f, centre := &w.inputs[d], w.Sets[d][i].Centre; {
	case f.category != "" && centre >= 0.5:
		return f.category
	case f.category != "":
		return "not " + f.category
	case w.Grid:
		return w.ordered[d][i]
	default:
		return f.level(centre)
	}
}

func (w sugenoWords) condition(d, i int) Condition {
	return w.inputs[d].condition(w.label(d, i), w.set(d, i))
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

// set returns a set as it acts: widened, if grades are averaged.
func (w sugenoWords) set(d, i int) Gaussian {
	set := w.Sets[d][i]
	set.Width *= math.Sqrt(0.5 / w.sharpness())
	return set
}

// setsOf gives the index of a rule's set for each feature.
func (s *Sugeno) setsOf(rule int) []int {
	indices := make([]int, len(s.Sets))
	for d := len(indices) - 1; d >= 0; d-- {
		indices[d] = rule
		if s.Grid {
			indices[d], rule = rule%len(s.Sets[d]), rule/len(s.Sets[d])
		}
	}
	return indices
}

func (w sugenoWords) rule(r int) Rule {
	rule := Rule{Number: r + 1}
	for d, i := range w.setsOf(r) {
		rule.Conditions = append(rule.Conditions, w.condition(d, i))
	}
	for k, output := range w.outputs {
		rule.Conclusions = append(rule.Conclusions, output.conclusion(w.conclusion(r, k), w.inputs))
	}
	return rule
}

func (s *Sugeno) survey(m *Model) Survey {
	schema, runner := m.Schema(), m.predictor.system.(*sugenoRunner)
	words, space := s.words(schema), runner.spaces.New().(*sugenoSpace)
	const exponential = 10 // operations
	survey := Survey{Rules: s.Rules(), Cost: s.Rules()*(len(s.Sets)+exponential) + len(s.Conclusions), rule: words.rule}
	survey.fire = func(features []float64, fired func(int, float64)) float64 {
		nearest, _ := runner.fire(features, space)
		for r, firing := range space.firings {
			if firing > 1e-6 { // of the strongest
				fired(r, firing)
			}
		}
		return math.Exp(-s.sharpness() * nearest)
	}
	survey.sets = func(column int) (sets []LabelledSet) {
		if d := schema.firstFeature(column); s.Grid && d < len(s.Sets) {
			for i := range s.Sets[d] {
				sets = append(sets, LabelledSet{words.label(d, i), words.condition(d, i).Set})
			}
		}
		return sets
	}
	return survey
}

func (s *Sugeno) reason(m *Model, features []float64, limit int, into *Explanation) {
	schema, words := m.Schema(), s.words(m.Schema())
	for i, input := range schema.Inputs {
		if d := schema.firstFeature(i); !input.IsText() {
			into.Inputs[i].Grades = words.grades(d, features[d])
		}
	}
	distances := s.distances(features)
	shares := converted(distances, func(distance float64) float64 { return -s.sharpness() * distance })
	s.confidences(shares) // normalised firing is the softmax of log firing
	for _, r := range sortedIndices(len(shares), func(r int) float64 { return distances[r] }) {
		conclusion := make([]float64, s.Outputs)
		for k := range conclusion {
			conclusion[k] = words.outputs[k].decode(conclude(s.conclusion(r, k), features))
		}
		into.addRule(limit, blended(shares[r], conclusion), func() Step {
			step, sets := Step{Rule: words.rule(r), Firing: math.Exp(-s.sharpness() * distances[r]), Conclusion: conclusion}, words.setsOf(r)
			weakest := sortedIndices(len(sets), func(d int) float64 { return -s.Sets[d][sets[d]].distance(features[d]) })[0]
			step.Weakest, step.WeakestGrade = step.Rule.Conditions[weakest], words.set(weakest, sets[weakest]).Grade(features[weakest])
			return step
		})
	}
}

// grades lists a feature's labels in rising order, each with the best grade of the sets so named.
func (w sugenoWords) grades(d int, x float64) []LabelGrade {
	best := map[string]Gaussian{}
	for i := range w.Sets[d] {
		label, set := w.label(d, i), w.set(d, i)
		if other, seen := best[label]; !seen || set.distance(x) < other.distance(x) {
			best[label] = set
		}
	}
	labels := slices.SortedFunc(maps.Keys(best), func(a, b string) int {
		return cmp.Or(cmp.Compare(best[a].Centre, best[b].Centre), cmp.Compare(a, b))
	})
	return converted(labels, func(label string) LabelGrade { return LabelGrade{label, best[label].Grade(x)} })
}
