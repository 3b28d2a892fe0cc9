package fuzzy

import (
	"math"
	"slices"
	"sync"
)

// Infer is Evaluate for a single row, with a status. It prepares the rule base anew, so for more
// rows use an [Evaluator] or a [Model].
func (b *RuleBase) Infer(features, outputs []float64) Status {
	return b.prepared().Infer(features, outputs)
}

func (*RuleBase) takesRawValues() {}

// confidences scales the outputs of the classes to sum to 1.
func (*RuleBase) confidences(scores []float64) {
	total := 0.0
	for k, score := range scores {
		scores[k] = max(score, math.SmallestNonzeroFloat64)
		total += scores[k]
	}
	for k := range scores {
		scores[k] /= total
	}
}

// ruleRunner predicts through a rule base, with an evaluator for each goroutine.
type ruleRunner struct {
	plan       *rulePlan
	evaluators *sync.Pool
	// ordered, if set, is the one evaluator of rows that come in order.
	ordered *Evaluator
	sets    []SampledSet // nil, or what EvaluateSets takes
}

func (b *RuleBase) prepared() inferrer {
	plan := newRulePlan(b)
	return &ruleRunner{plan: plan, evaluators: &sync.Pool{New: func() any { return newEvaluator(plan) }}}
}

// Infer implements inferrer.
func (r *ruleRunner) Infer(features, outputs []float64) Status {
	if r.ordered != nil {
		return r.ordered.infer(features, r.sets, outputs)
	}
	e := r.evaluators.Get().(*Evaluator)
	e.Reset()
	status := e.infer(features, r.sets, outputs)
	r.evaluators.Put(e)
	return status
}

func (e *Evaluator) infer(features []float64, sets []SampledSet, outputs []float64) Status {
	switch fired := e.EvaluateSets(features, sets, outputs); {
	case fired && e.far:
		return OutOfRange
	case fired:
		return InRange
	case slices.ContainsFunc(outputs, math.IsNaN):
		return NoRuleFired
	}
	return Defaulted
}
