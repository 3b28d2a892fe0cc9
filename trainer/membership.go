package trainer

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

func init() {
	recipes["membership"] = recipe{
		takes: "--hidden --loss --plain --rate --error-limit --epochs --batch",
		check: checkPerceptron, prepare: prepareMembership, plan: planMembership,
	}
}

func prepareMembership(table *datasets.Table, spec datasets.Spec, options Options) (*datasets.Data, error) {
	spec.GradeTargets = true
	return prepareTable(table, spec, options)
}

// membershipRecipe is the state that the two runs of a membership job share.
type membershipRecipe struct {
	*job
	start  fuzzy.Perceptron
	budget budget
}

func planMembership(j *job) (plan, error) {
	schema, hidden := j.data.Schema, j.Hidden
	if len(hidden) == 0 {
		hidden = []int{64}
	}
	for _, output := range schema.Outputs {
		if !output.IsText() && !output.Grade {
			return plan{}, fmt.Errorf("the target %q is neither a class nor a grade: make the data with trainer.Prepare", output.Name)
		}
	}
	sizes := slices.Concat([]int{schema.Features()}, hidden, []int{schema.Width()})
	if err := j.checkLayers(sizes, 1, "--hidden"); err != nil {
		return plan{}, err
	}
	r := membershipRecipe{j, newPerceptron(sizes, rand.New(rand.NewPCG(j.Seed, 1))), defaultBudget(j.rowCount())}
	method := "Adam"
	if j.Plain {
		const slower = 20
		method, r.budget.steps = "plain gradient descent", slower*r.budget.steps
	}
	r.budget = j.adjust(r.budget)
	size := fmt.Sprintf("a membership network, %s, by %s", r.start.Shape(), method)
	return plan{fit: r.fit, size: size, summary: func() string { return size }}, nil
}

func (r membershipRecipe) fit(run run) (*fuzzy.Model, int, error) {
	// The penalty fades as rows are added. It is capped, or a few rows could not reach grades of 0 and 1.
	adam, penalty := graph.Adam{Rate: warmCosine(cmp.Or(r.Rate, 0.05), r.budget.steps)}, min(0.01/float64(r.runRows(run.rows)), 1e-5)
	if r.Plain {
		adam, penalty = graph.Adam{Rate: constantRate(cmp.Or(r.Rate, 0.3)), Plain: true}, 0
	}
	watched := run.valid
	if r.ErrorLimit > 0 {
		const enoughRows = 1 << 17
		watched, penalty = r.sample(run.rows, enoughRows), 0
	}
	n := perceptronNetwork(r.start, cmp.Or(r.Loss, SquaredError), penalty, func(p fuzzy.Perceptron) snapshot { return finished{&fuzzy.Membership{Layers: p}} })
	n.encode = asTheyAre
	d, err := r.newDescent(n, run.rows, watched, r.budget, adam)
	if err != nil {
		return nil, 0, err
	}
	if r.ErrorLimit == 0 {
		model, steps, err := r.loop(d, run, r.budget)
		if r.findings = nil; steps == 0 {
			r.findings = []string{"The network is untrained: no step did better on the validation rows than its random start. Try a lower --rate."}
		}
		return model, steps, err
	}
	l := &limited{descent: d, stride: ceilDiv(watched.N, r.budget.batch), limit: r.ErrorLimit, reached: math.Inf(1)}
	run.valid, run.steps = datasets.Rows{}, r.budget.steps
	model, _, err := r.loop(l, run, r.budget)
	r.findings = []string{fmt.Sprintf("The error on the training rows is %.3g, within the limit of %g.", l.reached, l.limit)}
	if l.reached > l.limit {
		r.findings[0] = fmt.Sprintf("The error on the training rows is %.3g, and did not reach the limit of %g: raise --epochs, or try another --rate.", l.reached, l.limit)
	}
	return model, d.done, err
}

// limited is a learner that validates on its own training rows, every stride steps, and rests once
// their error is within a limit.
type limited struct {
	*descent
	stride         int
	limit, reached float64
}

func (l *limited) advance(steps int) (_ float64, err error) {
	for ; steps > 0 && l.reached > l.limit && err == nil; steps -= l.stride {
		if _, err = l.descent.advance(min(l.stride, steps)); err == nil {
			l.reached, err = l.validate()
		}
	}
	return l.reached, err
}

func (l *limited) writeState(w io.Writer) error {
	return cmp.Or(binary.Write(w, binary.LittleEndian, l.reached), l.descent.writeState(w))
}

func (l *limited) readState(r io.Reader) error {
	return cmp.Or(binary.Read(r, binary.LittleEndian, &l.reached), l.descent.readState(r))
}
