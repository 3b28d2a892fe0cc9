package fuzzy

import (
	"fmt"
	"math"
	"slices"
	"sync"
)

// NotKnown stands in place of the label of an output that a [RuleNet] cannot decide.
const NotKnown = "not known"

// leastLead is how much better than the next a label must match an output's set.
const leastLead = 0.2

// Answer is what a [RuleNet] concludes of one output.
type Answer struct {
	Output string
	// Label is the one that best matches the set or, with a Doubt, NotKnown.
	Label string
	Doubt Doubt
	// Centroid is the output's prediction. If no rule fires far enough it is NaN, unless there is a
	// default or a fallback, and Set has no grades.
	Centroid float64
	Set      SampledSet
}

// Doubt says why an output is not known. The zero value is none.
type Doubt uint8

const (
	// Undecided marks a set whose two best labels match it within 0.2 of each other, or that
	// follows from such a set. It still has a centroid.
	Undecided Doubt = iota + 1
	// Uncovered marks an output for which no rule fires to LeastFiring, or that follows from such
	// an output. The network's set then means nothing.
	Uncovered
)

// Infer writes the centroids for a single row. It prepares the network anew, so for more rows use a [Model].
func (n *RuleNet) Infer(features, outputs []float64) Status {
	return n.prepared().Infer(features, outputs)
}

func (*RuleNet) takesRawValues() {}

// netRunner predicts through a RuleNet, with a netState for each goroutine.
type netRunner struct {
	*RuleNet
	// plan joins conditions by min and max, and takes their grades as given.
	plan *rulePlan
	// labels has the sampled terms of each variable, and clauses the sampled clauses of each block.
	labels, clauses [][][]float64
	states          *sync.Pool
	sets            [][]float64 // nil, or for each input nil or the set that replaces its number
}

// netState is the reasoning on one row.
type netState struct {
	rules  *Evaluator
	stages []func(inputs, outputs []float64)
	row    []float64
	// These have one for each variable.
	sets    [][]float64
	firings []float64
	labels  []int
	doubts  []Doubt
}

func (n *RuleNet) prepared() inferrer {
	r := &netRunner{n, newRulePlan(n.Rules), make([][][]float64, len(n.Points)), nil, new(sync.Pool), nil}
	for v := range n.Points {
		for t := range n.Rules.Variable(v).Terms {
			r.labels[v] = append(r.labels[v], n.Sample(Clause{Variable: v, Term: t}))
		}
	}
	for b := range r.plan.blocks {
		block := &r.plan.blocks[b]
		block.least, block.or, block.chained = true, OrMax.Func(), false
		r.clauses = append(r.clauses, nil)
		for _, clause := range block.Clauses {
			r.clauses[b] = append(r.clauses[b], n.Sample(clause))
		}
	}
	r.states.New = func() any { return r.newState() }
	return r
}

func (r *netRunner) newState() *netState {
	variables := len(r.Points)
	s := &netState{
		rules: newEvaluator(r.plan), sets: make([][]float64, variables),
		firings: make([]float64, variables), labels: make([]int, variables), doubts: make([]Doubt, variables),
	}
	for v, points := range r.Points {
		s.sets[v], s.row = make([]float64, len(points)), append(s.row, points...)
	}
	for i := range r.Stages {
		s.stages = append(s.stages, r.StageFunc(i))
	}
	return s
}

// Infer implements inferrer.
func (r *netRunner) Infer(features, outputs []float64) Status {
	s := r.states.Get().(*netState)
	defer r.states.Put(s)
	return r.infer(s, features, outputs)
}

func (r *netRunner) infer(s *netState, features, outputs []float64) Status {
	r.run(s, features)
	status := InRange
	for k := range outputs {
		v, output := len(features)+k, &r.Rules.Outputs[k]
		centroid, some := Centroid(r.Points[v], s.sets[v])
		switch {
		case some && s.doubts[v] != Uncovered:
			outputs[k] = centroid
		case s.firings[v] == 0 && output.HasDefault:
			outputs[k], status = output.Default, max(status, Defaulted)
		default:
			outputs[k], status = math.NaN(), NoRuleFired
		}
	}
	return status
}

func (r *netRunner) isNumber(variable int) bool {
	return variable < len(r.Rules.Inputs) && (r.sets == nil || r.sets[variable] == nil)
}

func (r *netRunner) run(s *netState, features []float64) {
	for v, x := range features {
		if clear(s.sets[v]); !r.isNumber(v) {
			copy(s.sets[v], r.sets[v])
		} else if len(s.sets[v]) > 0 {
			s.sets[v][r.NearestPoint(v, x)] = 1
		}
	}
	for i, stage := range r.Stages {
		inputs := s.row[:0]
		for _, v := range stage.Inputs {
			inputs = append(inputs, s.sets[v]...)
		}
		outputs := s.row[len(inputs):][:r.Width(stage.Outputs...)]
		s.stages[i](inputs, outputs)
		for _, v := range stage.Outputs {
			set := outputs[:len(s.sets[v])]
			height := max(slices.Max(set), 1)
			for j, grade := range set {
				s.sets[v][j] = grade / height
			}
			outputs = outputs[len(set):]
		}
	}
	r.fire(s, features, nil)
	for _, stage := range r.Stages {
		var inherited Doubt
		for _, v := range stage.Inputs {
			inherited = max(inherited, s.doubts[v])
		}
		for _, v := range stage.Outputs {
			s.labels[v], s.doubts[v] = r.decide(s, v)
			s.doubts[v] = max(s.doubts[v], inherited)
		}
	}
}

// fire finds how far the best rule for each output fires. A number is graded as it is, not at its
// nearest point. Observe, if set, is told of every rule.
func (r *netRunner) fire(s *netState, features []float64, observe func(block, rule int, firing float64)) {
	clear(s.firings)
	for b := range r.plan.blocks {
		block, grades, met := &r.plan.blocks[b], s.rules.blocks[b].grades, uint64(0)
		for i, clause := range block.Clauses {
			if v := clause.Variable; r.isNumber(v) {
				grades[i] = block.clauses[i].grade(r.Rules.Inputs[v].clamp(features[v]))
			} else {
				grades[i] = Match(s.sets[v], r.clauses[b][i])
			}
			if grades[i] > 0 {
				met |= clauseBit(int32(i))
			}
		}
		for rule, needs := range block.needs {
			if needs&^met != 0 && observe == nil || block.Disabled || block.Weight(rule) == 0 {
				continue
			}
			firing, conclusions := s.rules.truth(block, grades, block.codes(rule))
			for _, i := range conclusions {
				v := block.Clauses[i].Variable
				s.firings[v] = max(s.firings[v], firing)
			}
			if observe != nil {
				observe(b, rule, firing)
			}
		}
	}
}

// decide finds the label that best matches an output's set.
func (r *netRunner) decide(s *netState, v int) (label int, doubt Doubt) {
	var best, second float64
	for t, grades := range r.labels[v] {
		if match := Match(s.sets[v], grades); match > best {
			label, best, second = t, match, best
		} else {
			second = max(second, match)
		}
	}
	switch {
	case s.firings[v] < r.LeastFiring || slices.Max(s.sets[v]) == 0:
		return label, Uncovered
	case best-second < leastLead:
		return label, Undecided
	}
	return label, 0
}

// answer takes a row of raw values through a predictor whose system this is.
func (r *netRunner) answer(p predictor, row []float64) ([]Answer, Status, error) {
	held, prediction := heldRunner{r, r.states.Get().(*netState)}, make([]float64, p.width)
	defer r.states.Put(held.state)
	p.system = held
	status, err := p.predict(row, prediction)
	if err != nil && status != NoRuleFired {
		return nil, status, err
	}
	return r.answers(held.state, prediction), status, nil
}

// heldRunner leaves its reasoning in a state that the caller holds.
type heldRunner struct {
	*netRunner
	state *netState
}

// Infer implements inferrer.
func (h heldRunner) Infer(features, outputs []float64) Status {
	return h.infer(h.state, features, outputs)
}

// answers takes the reasoning on a row, and the prediction that was made of it.
func (r *netRunner) answers(s *netState, prediction []float64) []Answer {
	answers := make([]Answer, len(prediction))
	for k, centroid := range prediction {
		v, output := len(r.Rules.Inputs)+k, &r.Rules.Outputs[k]
		answers[k] = Answer{output.Name, NotKnown, s.doubts[v], centroid, SampledSet{Points: r.Points[v]}}
		if s.doubts[v] == 0 {
			answers[k].Label = output.Terms[s.labels[v]].Name
		}
		if s.doubts[v] != Uncovered {
			answers[k].Set.Grades = slices.Clone(s.sets[v])
		}
	}
	return answers
}

func (r *netRunner) set(feature int, words string) (SampledSet, error) {
	term, hedges, err := r.Rules.Inputs[feature].Find(words)
	switch {
	case err != nil:
		return SampledSet{}, err
	case len(r.Points[feature]) == 0: // no stage takes the input, so any set will do
		return SampledSet{[]float64{0}, []float64{1}}, nil
	}
	grades := r.Sample(Clause{feature, term, hedges})
	if slices.Max(grades) == 0 {
		return SampledSet{}, fmt.Errorf("none of the network's points is %q", words)
	}
	return SampledSet{r.Points[feature], grades}, nil
}

// given reads each set at the network's points: as straight between its own, and as 0 beyond them.
// A peak so narrow that they miss it moves to the nearest.
func (r *netRunner) given(sets []SampledSet) inferrer {
	twin := *r
	twin.sets = make([][]float64, len(sets))
	for v, set := range sets {
		if len(set.Points) == 0 || len(r.Points[v]) == 0 {
			continue
		}
		pairs := set.pairs()
		twin.sets[v] = make([]float64, len(r.Points[v]))
		for i, point := range r.Points[v] {
			if point >= set.Points[0] && point <= set.Points[len(set.Points)-1] {
				twin.sets[v][i] = interpolate(pairs, point)
			}
		}
		peak := largest(set.Grades)
		if slices.Max(twin.sets[v]) < set.Grades[peak]/2 {
			twin.sets[v][r.NearestPoint(v, set.Points[peak])] = set.Grades[peak]
		}
	}
	return &twin
}
