package trainer

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// teacher is the rule base on the network's points. A value is the index of a point, and past the
// points come the labels, each of which meets its own term fully and no other.
type teacher struct {
	net *fuzzy.RuleNet
	*fuzzy.Evaluator
	labels [][]fuzzy.Clause // of each variable
	// running has the running sums of the grades of some clauses.
	running map[fuzzy.Clause][]float64
}

func newTeacher(net *fuzzy.RuleNet, rules []numberedRule) (*teacher, error) {
	base, t := net.Rules.Clone(), &teacher{net: net, running: map[fuzzy.Clause][]float64{}}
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
func (t *teacher) numberRows(stage *stagePlan, random *rand.Rand, skip func(values []float64) bool) (rows datasets.Rows, kept float64) {
	const mostRows, triesForEach = 1 << 14, 8
	inputs, combinations := sources(t.net, stage.Inputs), 1.0
	for _, v := range inputs {
		combinations *= float64(t.net.Width(v) + len(t.labels[v]))
	}
	values, outputs, fired := make([]float64, len(t.net.Rules.Inputs)), make([]float64, len(t.net.Rules.Outputs)), 0
	for try := 0; fired < mostRows && try < int(min(combinations, triesForEach*mostRows)); try++ {
		rest := try
		for _, v := range inputs {
			choices := t.net.Width(v) + len(t.labels[v])
			if values[v], rest = float64(rest%choices), rest/choices; combinations > mostRows {
				values[v] = float64(random.IntN(choices))
			}
		}
		if combinations > mostRows && try%2 == 0 { // chance alone seldom meets a rule with many conditions
			t.lean(values, stage.rules[try/2%len(stage.rules)].If, random)
		}
		t.Evaluate(values, outputs)
		numbers := slices.ContainsFunc(inputs, func(v int) bool { return int(values[v]) < t.net.Width(v) })
		if !numbers || !slices.ContainsFunc(stage.Outputs, func(v int) bool { return t.Fired(v - len(values)) }) {
			continue
		}
		if fired++; !skip(values) {
			rows.N, rows.X, rows.Y = rows.N+1, t.appendSets(rows.X, stage.Inputs, values), t.appendSets(rows.Y, stage.Outputs, values)
		}
	}
	return rows, float64(rows.N) / float64(max(fired, 1))
}

// lean redraws the values that a premise names, or for OR one of its parts, at points that meet it.
func (t *teacher) lean(values []float64, premise fuzzy.Premise, random *rand.Rand) {
	if premise.Or {
		if i := random.IntN(len(premise.Clauses) + len(premise.Groups)); i < len(premise.Clauses) {
			premise = fuzzy.Premise{Clauses: premise.Clauses[i : i+1]}
		} else {
			premise = fuzzy.Premise{Groups: premise.Groups[i-len(premise.Clauses):][:1]}
		}
	}
	for _, c := range premise.Clauses {
		if t.running[c] == nil {
			t.running[c] = floats.CumSum(make([]float64, t.net.Width(c.Variable)), t.net.Sample(c))
		}
		if sums := t.running[c]; c.Variable < len(values) {
			values[c.Variable] = float64(sort.SearchFloat64s(sums, sums[len(sums)-1]*random.Float64()))
		}
	}
	for _, group := range premise.Groups {
		t.lean(values, group, random)
	}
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
