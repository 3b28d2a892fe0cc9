package fuzzy

import (
	"cmp"
	"sync"
)

func (p Perceptron) cost() (operations int) {
	const sigmoid = 10
	for _, layer := range p {
		operations += len(layer.Weights) + sigmoid*len(layer.Biases)
	}
	return operations
}

// lazyTerm is a set that is sampled when it is first used.
type lazyTerm func() *Term

// Grade is the membership of x.
func (t lazyTerm) Grade(x float64) float64 { return t().Grade(x) }
func (t lazyTerm) shape() *setJSON         { return hedgedTerm{term: t()}.shape() }

// survey gives each input the network's sets along it, through the typical row.
func (m *Membership) survey(schema Schema) Survey {
	outputs := featuresOf(schema.Outputs)
	return Survey{Cost: m.Layers.cost(), sets: func(column int) (sets []LabelledSet) {
		if column >= len(schema.Inputs) {
			return nil
		}
		terms := sync.OnceValue(func() []Term { return m.along(schema, column) })
		for k, output := range outputs {
			sets = append(sets, LabelledSet{cmp.Or(output.category, output.Name), lazyTerm(func() *Term { return &terms()[k] })})
		}
		return sets
	}}
}

// along samples each grade over the range of a numeric input.
func (m *Membership) along(schema Schema, input int) []Term {
	const points = 101
	row := converted(schema.Inputs, func(c Column) float64 { return c.Fill })
	features, grades := make([]float64, schema.Features()), make([]float64, schema.Width())
	terms, v := make([]Term, len(grades)), feature{Column: schema.Inputs[input]}.variable()
	for i := range points {
		row[input] = evenPoint(v.Min, v.Max, i, points)
		schema.EncodeInputs(row, features)
		m.Infer(features, grades)
		for k, grade := range grades {
			terms[k] = Term{Shape: ShapeDiscrete, Parameters: append(terms[k].Parameters, row[input], grade)}
		}
	}
	return terms
}

// survey is that of the rules which trained the network, fired as the network fires them.
func (n *RuleNet) survey(schema Schema) Survey {
	survey, runner := n.Rules.survey(schema), n.prepared().(*netRunner)
	for _, stage := range n.Stages {
		survey.Cost += stage.Network.cost()
		for _, rule := range stage.Bank {
			survey.Cost += rule.cost()
		}
	}
	state, firsts := runner.newState(), n.Rules.firstRules()
	survey.fire = func(features []float64, fired func(int, float64)) (strongest float64) {
		runner.run(state, features)
		runner.fire(state, features, func(block, rule int, firing float64) {
			strongest = max(strongest, firing)
			fired(firsts[block]+rule, firing)
		})
		return strongest
	}
	return survey
}

func (m SetMap) cost() int {
	operations := m.Network.cost()
	if m.Relation != nil {
		operations += len(m.Relation.Matrix)
	}
	for _, part := range m.Parts {
		operations += part.cost()
	}
	return operations
}
