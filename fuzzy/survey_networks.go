package fuzzy

func (p Perceptron) cost() (operations int) {
	const exponential = 10
	for _, layer := range p {
		operations += len(layer.Weights) + exponential*len(layer.Biases)
	}
	return operations
}

func (m *Membership) survey(Schema) Survey { return Survey{Cost: m.Layers.cost()} }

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

// survey is that of the rules, which fire as they do to decide what is not known.
func (n *RuleNet) survey(schema Schema) Survey {
	survey, r := n.Rules.survey(schema), n.prepared().(*netRunner)
	for _, stage := range n.Stages {
		survey.Cost += stage.Network.cost()
		for _, rule := range stage.Bank {
			survey.Cost += rule.cost()
		}
	}
	s, firsts := r.newState(), []int{0}
	for b := range n.Rules.Blocks {
		firsts = append(firsts, firsts[b]+n.Rules.Blocks[b].Len())
	}
	survey.fire = func(features []float64, fired func(int, float64)) (strongest float64) {
		r.run(s, features)
		r.fire(s, features, func(block, rule int, firing float64) {
			strongest = max(strongest, firing)
			fired(firsts[block]+rule, firing)
		})
		return strongest
	}
	return survey
}
