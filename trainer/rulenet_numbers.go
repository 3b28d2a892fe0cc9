package trainer

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// teacher is the rule base on the network's points. A value is the index of a point, and past the
// points come the labels, each of which meets its own term fully and no other.
type teacher struct {
	net *fuzzy.RuleNet
	*fuzzy.Evaluator
	labels [][]fuzzy.Clause // of each variable
}

func newTeacher(net *fuzzy.RuleNet, rules []numberedRule) (*teacher, error) {
	base, t := net.Rules.Clone(), &teacher{net: net}
	base.Fuzzylite, base.Blocks = false, nil
	for v, points := range net.Points {
		variable := base.Variable(v)
		variable.Min, variable.Max, variable.Clamp = 0, float64(max(len(points)-1, 0)), false
		if t.labels = append(t.labels, nil); len(points) == 0 {
			continue
		}
		t.labels[v] = sampledLabels(net, v)
		for term := range variable.Terms {
			label := fuzzy.Clause{Variable: v, Term: term}
			grades, indexed := append(net.Sample(label), make([]float64, len(t.labels[v]))...), fuzzy.Term{Shape: fuzzy.ShapeDiscrete}
			if own := slices.Index(t.labels[v], label); own >= 0 {
				grades[len(points)+own] = 1
			}
			for i, grade := range grades {
				indexed.Parameters = append(indexed.Parameters, float64(i), grade)
			}
			variable.Terms[term] = indexed
		}
		if k := v - len(base.Inputs); k >= 0 {
			base.Outputs[k].Defuzzifier, base.Outputs[k].Resolution = fuzzy.ByCentroid, len(points)
		}
	}
	for _, stage := range net.Stages { // in this order, so that a rule runs after those that feed it
		last := -1
		for _, rule := range about(rules, stage.Outputs) {
			if rule.block != last {
				block := net.Rules.Blocks[rule.block].WithoutRules()
				block.Implication = cmp.Or(block.Implication, fuzzy.AndMin)
				base.Blocks, last = append(base.Blocks, block), rule.block
			}
			base.Blocks[len(base.Blocks)-1].Add(rule.IfThen)
		}
	}
	var err error
	t.Evaluator, err = base.Evaluator()
	return t, err
}

// sources lists the inputs of the rule base on which some variables depend.
func sources(net *fuzzy.RuleNet, variables []int) (inputs []int) {
	variables = slices.Clone(variables)
	for _, stage := range slices.Backward(net.Stages) {
		if slices.ContainsFunc(stage.Outputs, func(v int) bool { return slices.Contains(variables, v) }) {
			variables = append(variables, stage.Inputs...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(variables, func(v int) bool { return v >= len(net.Rules.Inputs) }))))
}

// numberRows has the rules infer a stage's sets from numbers, and from numbers beside labels: every
// such combination, or a sample of them. It leaves out those on which no rule fires, and those
// that skip names. It also returns the share that skip left.
func (t *teacher) numberRows(stage fuzzy.Stage, random *rand.Rand, skip func(values []float64) bool) (rows datasets.Rows, kept float64) {
	const mostRows, triesForEach = 1 << 14, 8
	inputs, combinations := sources(t.net, stage.Inputs), 1.0
	for _, v := range inputs {
		combinations *= float64(t.net.Width(v) + len(t.labels[v]))
	}
	values, outputs, fired := make([]float64, len(t.net.Rules.Inputs)), make([]float64, len(t.net.Rules.Outputs)), 0
	for try := 0; fired < mostRows && try < int(min(combinations, triesForEach*mostRows)); try++ {
		rest, numbers := try, false
		for _, v := range inputs {
			choices := t.net.Width(v) + len(t.labels[v])
			if values[v], rest = float64(rest%choices), rest/choices; combinations > mostRows {
				values[v] = float64(random.IntN(choices))
			}
			numbers = numbers || int(values[v]) < t.net.Width(v)
		}
		t.Evaluate(values, outputs)
		if !numbers || !slices.ContainsFunc(stage.Outputs, func(v int) bool { return t.Fired(v - len(values)) }) {
			continue
		}
		if fired++; !skip(values) {
			rows.N, rows.X, rows.Y = rows.N+1, t.appendSets(rows.X, stage.Inputs, values), t.appendSets(rows.Y, stage.Outputs, values)
		}
	}
	return rows, float64(rows.N) / float64(max(fired, 1))
}

// appendSets appends the set of each variable in the row just evaluated. A sum of sets that
// exceeds 1 is scaled down, which keeps its centroid.
func (t *teacher) appendSets(to []float32, variables []int, values []float64) []float32 {
	for _, v := range variables {
		switch width := t.net.Width(v); {
		case v >= len(values):
			grades := t.Set(v - len(values)).Grades
			highest := max(slices.Max(grades), 1)
			for _, grade := range grades {
				to = append(to, float32(grade/highest))
			}
		case int(values[v]) < width:
			to = appendPoint(to, width, int(values[v]))
		default:
			to = append(to, narrow(t.net.Sample(t.labels[v][int(values[v])-width]))...)
		}
	}
	return to
}

// appendPoint appends the set that is 1 at one of its points.
func appendPoint(to []float32, points, at int) []float32 {
	to = append(to, make([]float32, points)...)
	to[len(to)-points+at] = 1
	return to
}
