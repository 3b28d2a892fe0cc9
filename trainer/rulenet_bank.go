package trainer

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// mostMaps bounds the maps of one stage, each of which is a layer of its graph.
const mostMaps = 2048

// newBank gives each conclusion of each rule a map for each of its conditions, trained on its own.
func (r *ruleNetRecipe) newBank(s *stagePlan) (bank []fuzzy.DecomposedRule, err error) {
	maps := 0
	for _, rule := range s.rules {
		if maps += len(rule.Then) * max(1, len(rule.clauses())-len(rule.Then)); maps > mostMaps {
			return nil, fmt.Errorf("by rule %d the bank needs more than %d maps, one for each condition and conclusion: leave out --decompose", rule.number, mostMaps)
		}
	}
	if err := r.checkLayers(r.mapSizes(s.Inputs, s.Outputs), maps, "--hidden"); err != nil {
		return nil, err
	}
	trained := map[[2]fuzzy.Clause]fuzzy.SetMap{}
	var decompose func(premise fuzzy.Premise, conclusion fuzzy.Clause) fuzzy.SetMap
	decompose = func(premise fuzzy.Premise, conclusion fuzzy.Clause) fuzzy.SetMap {
		joined := fuzzy.SetMap{Or: premise.Or}
		if len(premise.Clauses)+len(premise.Groups) == 0 {
			premise.Clauses = []fuzzy.Clause{{Variable: s.Inputs[0], Term: fuzzy.AnyTerm}}
		}
		for _, condition := range premise.Clauses {
			pair := [2]fuzzy.Clause{condition, conclusion}
			if _, known := trained[pair]; !known && err == nil {
				trained[pair], err = r.newMap(condition, conclusion)
			}
			joined.Parts = append(joined.Parts, trained[pair])
		}
		for _, group := range premise.Groups {
			joined.Parts = append(joined.Parts, decompose(group, conclusion))
		}
		return joined
	}
	for _, rule := range s.rules {
		for _, conclusion := range rule.Then {
			bank = append(bank, fuzzy.DecomposedRule{Output: conclusion.Variable, Weight: rule.Weight, SetMap: decompose(rule.If, conclusion)})
		}
	}
	return bank, err
}

// mapSizes are the layers of a map between the variables that have the most points.
func (r *ruleNetRecipe) mapSizes(inputs, outputs []int) []int {
	widest := func(variables []int) int {
		return r.net.Width(slices.MaxFunc(variables, func(a, b int) int { return r.net.Width(a) - r.net.Width(b) }))
	}
	hidden := r.Hidden
	if len(hidden) == 0 && r.Decompose == PerceptronMaps {
		hidden = []int{11}
	}
	return slices.Concat([]int{widest(inputs)}, hidden, []int{widest(outputs)})
}

func (r *ruleNetRecipe) mapNorms() fuzzy.Norms {
	return *cmp.Or(r.Norms, new(fuzzy.MinMax))
}

// newMap makes the map that takes a condition to a conclusion, and any other set to the conclusion
// as far as that set matches the condition. For a relation the correlation matrix does so exactly.
func (r *ruleNetRecipe) newMap(condition, conclusion fuzzy.Clause) (fuzzy.SetMap, error) {
	a, c := r.net.Sample(condition), r.net.Sample(conclusion)
	if r.Decompose == RelationMaps {
		relation := &fuzzy.Relation{Rows: len(a), Cols: len(c), Norms: r.mapNorms()}
		for _, grade := range a {
			relation.Matrix = appendRecalled(relation.Matrix, relation.Norms, grade, c)
		}
		return fuzzy.SetMap{Input: condition.Variable, Relation: relation}, nil
	}
	rows, quiet := r.mapRows(condition, a, c), *r.job
	quiet.Progress = nil
	start := fuzzy.Stage{Network: newPerceptron(r.mapSizes([]int{condition.Variable}, []int{conclusion.Variable}), r.random)}
	own := run{phase: Fitting, rows: rows, variant: fmt.Sprint("map from ", condition.Variable, " to ", conclusion.Variable)}
	trained, err := quiet.trainStage(stageNetwork(start), rows, budget{steps: 1500, batch: rows.N}, 0.1, own)
	return fuzzy.SetMap{Input: condition.Variable, Network: trained.Network}, err
}

func appendRecalled(to []float32, norms fuzzy.Norms, match float64, conclusion []float64) []float32 {
	for _, grade := range conclusion {
		to = append(to, float32(norms.And(match, grade)))
	}
	return to
}

// mapRows pairs a with c, and the variable's other labels and its points with as much of c as they
// match a. Without those a perceptron would answer c to everything.
func (r *ruleNetRecipe) mapRows(condition fuzzy.Clause, a, c []float64) datasets.Rows {
	sets := datasets.Rows{N: 1, X: narrow(a), Y: narrow(c)}
	for _, label := range sampledLabels(r.net, condition.Variable) {
		if grades := r.net.Sample(label); label.Term != condition.Term {
			sets.N, sets.X, sets.Y = sets.N+1, append(sets.X, narrow(grades)...), appendRecalled(sets.Y, fuzzy.MinMax, fuzzy.Match(grades, a), c)
		}
	}
	points := datasets.Rows{N: len(a)}
	for i, grade := range a {
		points.X, points.Y = appendPoint(points.X, len(a), i), appendRecalled(points.Y, fuzzy.MinMax, grade, c)
	}
	portions := []portion{{rows: points, share: 1}, {rows: sets, share: 1}}
	for _, hedge := range hedgePowers {
		if !r.NoHedges {
			portions = append(portions, portion{share: 1, rows: datasets.Rows{N: sets.N, X: appendPowers(nil, sets.X, hedge.power), Y: appendPowers(nil, sets.Y, hedge.power)}})
		}
	}
	return mix(math.MaxInt, len(a), len(c), portions...)
}

// bankGraph builds the sets that a bank recalls from one node of rows.
type bankGraph struct {
	net   *fuzzy.RuleNet
	stage fuzzy.Stage
	x     *G.Node
	// maps has the layers or the matrix of each map that is still to come, in the bank's order.
	maps []mapNodes
	err  error
}

type mapNodes struct {
	layers []graph.Dense
	matrix *G.Node
}

// eachMap returns a copy of a bank in which change has been applied to the map of each condition.
func eachMap(bank []fuzzy.DecomposedRule, change func(*fuzzy.SetMap)) []fuzzy.DecomposedRule {
	var visit func(m *fuzzy.SetMap)
	visit = func(m *fuzzy.SetMap) {
		if m.Parts = slices.Clone(m.Parts); len(m.Parts) == 0 {
			change(m)
		}
		for i := range m.Parts {
			visit(&m.Parts[i])
		}
	}
	bank = slices.Clone(bank)
	for i := range bank {
		visit(&bank[i].SetMap)
	}
	return bank
}

// bankNetwork trains the maps of a stage together. Where maps are joined, the gradient goes to the one that decides.
func (r *ruleNetRecipe) bankNetwork(start fuzzy.Stage) network {
	n := network{graph: G.NewGraph()}
	var maps []mapNodes
	eachMap(start.Bank, func(m *fuzzy.SetMap) {
		nodes := mapNodes{layers: n.addPerceptron(m.Network, 0)}
		if m.Relation != nil {
			nodes.matrix = graph.Input(n.graph, fmt.Sprint("relation ", len(maps)), m.Relation.Matrix, m.Relation.Rows, m.Relation.Cols)
			n.parameters = append(n.parameters, graph.Parameter{Node: nodes.matrix, Max: 1})
		}
		maps = append(maps, nodes)
	})
	n.cost = func(rows rowNodes, _ bool) (*G.Node, error) {
		b := bankGraph{net: r.net, stage: start, x: rows.x, maps: maps}
		return b.cost(rows)
	}
	n.restore = func(values [][]float32) snapshot {
		trained := start
		trained.Bank = eachMap(start.Bank, func(m *fuzzy.SetMap) {
			if m.Network, values = takePerceptron(values, len(m.Network)); m.Relation != nil {
				relation := *m.Relation
				m.Relation, relation.Matrix, values = &relation, values[0], values[1:]
			}
		})
		return stageSnapshot(trained)
	}
	return n
}

// keep remembers the first error. After one, the layers get nil nodes and refuse them.
func (b *bankGraph) keep(node *G.Node, err error) *G.Node {
	b.err = cmp.Or(b.err, err)
	return node
}

func (b *bankGraph) add(sum, term *G.Node) *G.Node {
	if sum == nil || b.err != nil {
		return term
	}
	return b.keep(G.Add(sum, term))
}

// part is the columns of one variable, in rows that hold the sets of several.
func (b *bankGraph) part(rows *G.Node, variables []int, v int) *G.Node {
	if len(variables) == 1 {
		return rows
	}
	from := b.net.Width(variables[:slices.Index(variables, v)]...)
	return b.keep(graph.Columns(rows, from, from+b.net.Width(v)))
}

func (b *bankGraph) cost(rows rowNodes) (cost *G.Node, err error) {
	sums := map[int]*G.Node{}
	for _, rule := range b.stage.Bank {
		recalled := b.recall(rule.SetMap)
		if rule.Weight != 1 {
			recalled = b.keep(graph.Scale(recalled, graph.Input(b.x.Graph(), fmt.Sprint("weight ", rule.Weight), []float32{float32(rule.Weight)}, 1, 1)))
		}
		sums[rule.Output] = b.add(sums[rule.Output], recalled)
	}
	for _, v := range b.stage.Outputs {
		cost = b.add(cost, b.keep(graph.SquaredError(sums[v], b.part(rows.y, b.stage.Outputs, v), rows.weights)))
	}
	return cost, b.err
}

func (b *bankGraph) recall(m fuzzy.SetMap) *G.Node {
	if len(m.Parts) == 0 {
		nodes, set := b.maps[0], b.part(b.x, b.stage.Inputs, m.Input)
		if b.maps = b.maps[1:]; m.Relation == nil {
			return b.keep(graph.Perceptron(set, nodes.layers...))
		}
		return b.keep(graph.Compose(set, nodes.matrix, graph.Composition{Norms: kernelNorms[m.Relation.Norms]}))
	}
	joined, join := b.recall(m.Parts[0]), graph.Minimum
	if m.Or {
		join = graph.Maximum
	}
	for _, part := range m.Parts[1:] {
		joined = b.keep(join(joined, b.recall(part)))
	}
	return joined
}
