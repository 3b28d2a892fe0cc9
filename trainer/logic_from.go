package trainer

import (
	"errors"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func checkLogicFrom(o Options) error {
	if o.From != nil && o.Terms > 0 {
		return errors.New("a logic network takes its labels from the system of --from: leave out --terms")
	}
	return checkFrom(o)
}

// followRules gives the network the labels of the rule base that it learns from, as partitions on
// their peaks. Unless the options shape the network, it gets a neuron for each row of the rules.
func (r *logicRecipe) followRules() error {
	e, err := r.examples()
	if e == nil {
		return err
	}
	for i, a := range axesOf(r.data.Schema) {
		peaks, names := e.ladder(i, a)
		if k := i - len(e.base.Inputs); k < 0 {
			r.frame.Labels[i] = nil
			for t, set := range partition(peaks) {
				r.frame.Labels[i] = append(r.frame.Labels[i], fuzzy.Label{Name: names[t], Set: set})
			}
		} else if len(peaks) > 1 {
			r.frame.Centres[k], r.frame.OutputLabels[k] = peaks, names
		}
	}
	const mostCompiled = 2000
	if r.Rules == 0 && r.Hidden == nil && !r.OrFirst && !r.Radial && len(e.inputs) <= min(mostCompiled, r.data.Train) {
		r.hidden, r.compiled = []int{len(e.inputs)}, true
	}
	return nil
}

// startCompiled begins with the network that recalls the rows of the rules exactly, which come first.
// With no other rows, no step could better it, and it is only pruned.
func (r *logicRecipe) startCompiled(run run) (err error) {
	rules, b := gradeTargets(&r.frame, r.raw.Slice(0, r.hidden[0])), r.budget
	grades, err := r.grade(rules.X, labelVariables(&r.frame))
	if err != nil {
		return err
	}
	// A row between two labels concludes both. Only their ratio counts, and a rule is read from 0.5 up.
	for targets := rules.Y; len(targets) > 0; {
		for _, labels := range r.frame.Centres {
			highest := slices.Max(targets[:len(labels)])
			for range labels {
				targets[0], targets = targets[0]/highest, targets[1:]
			}
		}
	}
	a := attempt{explained: allClasses, penalty: 1, neurons: compileRows(r.frame, grades, rules.Y, rules.N)}
	if rules.N < r.data.Rows.N {
		a.complete = completion(allClasses, run.rows)
	} else if r.Epochs == 0 {
		run.rows, b.steps = rules, 0
	}
	r.best, err = r.train(a, run, b, 0.01)
	return err
}

// compileRows has an AND neuron for each row, which heeds the row's labels and concludes its targets.
func compileRows(frame fuzzy.Logic, grades, targets []float32, rows int) neurons {
	and := neuronLayer{and: true, inputs: frame.GradeCount(), size: rows, weights: make([]float32, frame.GradeCount()*rows)}
	labels := len(grades) / rows
	for at := range and.weights {
		if and.weights[at] = 1; at/rows < labels {
			and.weights[at] -= grades[at%rows*labels+at/rows]
		}
	}
	or := neuronLayer{inputs: rows, size: len(targets) / rows, weights: slices.Clone(targets)}
	return neurons{frame: frame, layers: []neuronLayer{and, or}}
}
