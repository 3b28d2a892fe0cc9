package trainer

import (
	"errors"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

func init() {
	recipes["tune"] = recipe{takes: "--from --freeze --epochs --batch", check: checkTune, prepare: prepareFrom, plan: planTune}
}

func checkTune(o Options) error {
	if o.From == nil {
		return errors.New("--model tune needs --from, the system to tune")
	}
	if err := checkFrom(o); err != nil {
		return err
	}
	if o.fromRules().Len() == 0 {
		return errors.New("the system of --from has no rules to tune: learn some on its terms with --model nnflc or --model fam")
	}
	const heaviest = 1e15 // whose square a float32 still holds
	for b := range o.fromRules().Blocks {
		for _, rule := range o.fromRules().Blocks[b].All() {
			if rule.Weight > heaviest {
				return fmt.Errorf("the system of --from has a rule of weight %g, which is too large to tune; "+
					"if it is an exported nnflc model, give its .json file instead", rule.Weight)
			}
		}
	}
	return nil
}

func planTune(j *job) (plan, error) {
	if err := j.checkColumns(); err != nil {
		return plan{}, err
	}
	origin := j.fromRules()
	f, err := j.freedomOf(tabulate(origin))
	if err != nil {
		return plan{}, err
	}
	why := standIn(origin)
	if why != "" {
		j.note(why + ", for want of a gradient. The system keeps its own, and is scored with it.")
	}
	fit := func(r run) (*fuzzy.Model, int, error) {
		best, steps, err := j.tune(f, f.starts(), r, j.tuningBudget(origin), tuningRate)
		if err != nil {
			return nil, 0, err
		}
		base, sample := best.bank().whole(), j.sample(r.rows, reportedRows)
		before, err := j.scoreOf(origin, sample)
		if err != nil {
			return nil, 0, err
		}
		after, err := j.scoreOf(base, sample)
		if err != nil {
			return nil, 0, err
		}
		j.findings = append([]string{fmt.Sprintf("On %d training rows: %s before tuning, %s after.", sample.N, brief(before), brief(after))}, j.movements(origin, base)...)
		model, err := fuzzy.New(j.data.Schema, base)
		return model, steps, err
	}
	size := "the given system of " + english.Plural(origin.Len(), "rule", "")
	return plan{fit: fit, withoutRefit: why != "", size: size, summary: func() string { return size + ", by tuning" }}, nil
}

// freedomOf frees all that the options do not freeze. A controller's rules have no weights to tune.
func (j *job) freedomOf(b bank) (*freedom, error) {
	frozen, err := chooseVariables("--freeze", j.Freeze, b.RuleBase, "weights")
	if err != nil {
		return nil, err
	}
	f, err := newFreedom(b, axesOf(j.data.Schema), frozen, b.table == nil && !slices.Contains(j.Freeze, "weights"))
	if err != nil {
		return nil, err
	}
	return f, f.keepFiring(j.sample(j.data.Rows, 1000))
}

// tuningBudget is smaller than the default one, because few numbers are trained. Its batches are
// smaller still if a row costs many rules at every point of an output.
func (j *job) tuningBudget(base *fuzzy.RuleBase) budget {
	const leastSteps, leastPasses, manyRules, smallBatch = 1500, 5, 100, 128
	b := defaultBudget(j.rowCount())
	if base.Len() > manyRules && base.Outputs[0].Defuzzifier.Samples() {
		b.batch = max(min(b.batch, smallBatch), b.batch/4)
	}
	b.steps = max(leastSteps, ceilDiv(leastPasses*j.rowCount(), b.batch))
	return j.adjust(b)
}

// tuningRate is in halves of a knot's box.
const tuningRate = 0.03

// tuning is the learner for a rule base. The optimiser can only bound each number by itself, so it
// works in rounds: in each, every knot has a box within which the order of the knots is safe.
type tuning struct {
	*job
	freedom     *freedom
	rows, valid datasets.Rows
	budget      budget
	rate        func(step int) float64
	// done and round count steps. This round began at the step begun, with the knots at anchors.
	done, round, begun int
	anchors            []float64
	descent            *descent
}

// tuned is the values of the knots.
type tuned struct {
	freedom *freedom
	values  []float64
}

func (t tuned) bank() bank {
	b := t.freedom.with(t.values)
	for i := range b.Blocks {
		if !slices.ContainsFunc(b.Blocks[i].Weights, func(weight float64) bool { return weight != 1 }) {
			b.Blocks[i].Weights = nil
		}
	}
	return b
}

func (t tuned) system() fuzzy.System { return t.bank().whole() }

// tune trains the knots from some values, and returns the best with the steps behind it.
func (j *job) tune(f *freedom, values []float64, r run, b budget, rate float64) (tuned, int, error) {
	const leastRound, manyRules = 50, 50_000
	rounds := 10
	if f.origin.learnt() > manyRules { // each round lays the rules out anew
		rounds = 3
	}
	t := &tuning{job: j, freedom: f, rows: r.rows, valid: r.valid, budget: b, rate: cosine(rate, b.steps), round: max(leastRound, ceilDiv(b.steps, rounds))}
	if err := t.begin(values); err != nil {
		return tuned{}, 0, err
	}
	best, steps, err := j.descend(t, r, b)
	if err != nil {
		return tuned{}, 0, err
	}
	return best.(tuned), steps, nil
}

// begin starts a round, with batches of its own and a rate that rises while Adam finds its scales.
func (t *tuning) begin(values []float64) (err error) {
	const rise = 10
	t.close()
	t.anchors, t.begun = values, t.done
	t.Seed += uint64(t.begun)
	t.descent, err = t.newDescent(t.freedom.network(values), t.rows, t.valid, t.budget, graph.Adam{
		Rate: func(step int) float64 { return t.rate(t.begun+step) * min(1, float64(step)/rise) },
	})
	t.Seed -= uint64(t.begun)
	return err
}

func (t *tuning) advance(steps int) (loss float64, err error) {
	for steps > 0 {
		if t.done == t.begun+t.round {
			now, err := t.snapshot()
			if err != nil {
				return 0, err
			}
			if err := t.begin(now.(tuned).values); err != nil {
				return 0, err
			}
		}
		next := min(steps, t.begun+t.round-t.done)
		if loss, err = t.descent.advance(next); err != nil {
			return 0, err
		}
		t.done, steps = t.done+next, steps-next
	}
	return loss, nil
}

// validate runs the system itself if the graph only stands in for it.
func (t *tuning) validate() (loss float64, err error) {
	if standIn(t.freedom.origin.RuleBase) == "" {
		return t.descent.validate()
	}
	now, err := t.snapshot()
	if err != nil {
		return 0, err
	}
	score, err := t.scoreOf(now.(tuned).bank().whole(), t.sample(t.valid, reportedRows))
	for k, rmse := range score.RMSE {
		rmse /= t.data.Schema.Outputs[k].Scale
		loss += rmse * rmse / 2
	}
	return loss, err
}

func (t *tuning) snapshot() (snapshot, error) {
	now, err := t.descent.snapshot()
	if err == nil && slices.ContainsFunc(now.(tuned).values, math.IsNaN) {
		return nil, fmt.Errorf("%w by step %d: look for extreme values in the data and the terms", ErrDiverged, t.done)
	}
	return now, err
}

func (t *tuning) close() {
	if t.descent != nil {
		t.descent.close()
		t.descent = nil
	}
}

// network has one parameter, which holds each knot's place in its box, from -1 to 1.
func (f *freedom) network(values []float64) network {
	g, system := G.NewGraph(), f.with(values).scaledSystem(f.axes)
	low, high := f.boxes(values)
	starts := make([]float32, len(values))
	for i, value := range values {
		if low[i] < high[i] {
			starts[i] = float32((2*value - low[i] - high[i]) / (high[i] - low[i]))
		}
	}
	node := graph.Input(g, "knots", slices.Clone(starts))
	for i, k := range f.knots {
		for _, at := range k.places {
			n, shift, half := at.in(system), (low[i]+high[i])/2-values[i], (high[i]-low[i])/2
			if half > 0 && k.log {
				*n = graph.Number{Value: n.Value * math.Exp(shift), Node: node, Index: i, Scale: half, Log: true}
			} else if half > 0 {
				*n = graph.Number{Value: n.Value + shift/k.unit, Node: node, Index: i, Scale: half / k.unit}
			}
		}
	}
	rules := 0
	for _, block := range system.Blocks {
		rules += len(block.Rules)
		if block.Table != nil {
			rules += len(block.Table.Conclusions) / len(system.Outputs)
		}
	}
	return network{
		graph: g, encode: asTheyAre, parameters: []graph.Parameter{{Node: node, Min: -1, Max: 1}},
		fixedRules: rules,
		cost: func(rows rowNodes, training bool) (*G.Node, error) {
			const closePoints = 50 // with fewer, the system's own centroid is too far from the integral
			for k, output := range system.Outputs {
				system.Outputs[k].Integrated = training && len(output.Points) >= closePoints
			}
			y, err := graph.Infer(rows.x, system, rows.y)
			if err != nil {
				return nil, err
			}
			return graph.SquaredError(y, rows.y, rows.weights)
		},
		restore: func(trained [][]float32) snapshot {
			moved := slices.Clone(values)
			for i, p := range trained[0] {
				if p != starts[i] {
					moved[i] = min(max(values[i]+float64(p-starts[i])*(high[i]-low[i])/2, low[i]), high[i])
				}
			}
			f.keepCovered(values, moved)
			f.keepSampled(values, moved)
			for i, k := range f.knots {
				inwards := math.Copysign(1e-4*k.stride, values[i]-moved[i]) // at least a step of the rounding
				for _, rounded := range []float64{tidy(moved[i], 10*k.stride), tidy(moved[i]+inwards, 10*k.stride)} {
					if moved[i] != values[i] && rounded >= low[i] && rounded <= high[i] {
						moved[i] = rounded
						break
					}
				}
			}
			return tuned{f, moved}
		},
	}
}

func (p place) in(s graph.System) *graph.Number {
	switch {
	case p.variable == ruleWeight:
		return &s.Blocks[p.term].Rules[p.index].Weight
	case p.variable < len(s.Inputs):
		return &s.Inputs[p.variable].Terms[p.term].Parameters[p.index]
	}
	return &s.Outputs[p.variable-len(s.Inputs)].Terms[p.term].Parameters[p.index]
}
