package fuzzy

// RuleNet is a perceptron, or a chain of them, that reasons in place of a rule base. It takes fuzzy
// sets, sampled at fixed points, to fuzzy sets. A number is the set that is 1 at the nearest point.
// A prediction is the centroid of each output's set; [Model.Answers] gives the sets and their labels.
type RuleNet struct {
	// Rules are what it was trained on. They name the variables and the labels, and decide what is
	// not known, but take no part in the sets that it concludes.
	Rules *RuleBase
	// Points has the rising points of each variable, counted as in a [Clause]. An input that no
	// stage takes has none.
	Points [][]float64
	// Stages run in order. Each output is concluded by one of them.
	Stages []Stage
	// LeastFiring is how far some rule must fire for an output to have a value.
	LeastFiring float64
	// Fit is optional, and does not affect predictions.
	Fit *RuleFit
}

// Stage takes the sets of some variables to those of others, through Network or else through Bank.
type Stage struct {
	Inputs  []int `json:"inputs"`
	Outputs []int `json:"outputs"`
	// Network takes the inputs' sets laid end to end, and gives the outputs' sets likewise.
	Network Perceptron `json:"network,omitempty"`
	// Bank gives each output the sum of what its rules recall. A sum that exceeds 1 is never
	// clipped: it is scaled down, which keeps its centroid, before it is matched or passed on.
	Bank []DecomposedRule `json:"bank,omitempty"`
}

// DecomposedRule recalls a set of one output, multiplied by its weight.
type DecomposedRule struct {
	Output int     `json:"output"`
	Weight float64 `json:"weight"`
	SetMap
}

// SetMap is the map of one condition, which takes the set of the variable Input through Relation
// or Network. With Parts, it is instead their minimum, point by point, or with Or their maximum.
type SetMap struct {
	Input    int        `json:"input,omitempty"`
	Relation *Relation  `json:"relation,omitempty"`
	Network  Perceptron `json:"network,omitempty"`
	Parts    []SetMap   `json:"parts,omitempty"`
	Or       bool       `json:"or,omitempty"`
}

// RuleFit says how well a [RuleNet] recalls the pairs of sets that its rules make.
type RuleFit struct {
	Pairs int `json:"pairs"`
	// ModusPonens is the largest error at any point of any pair. Very and Somewhat are the same with
	// that hedge on every condition and conclusion.
	ModusPonens float64 `json:"modus_ponens"`
	Very        float64 `json:"very"`
	Somewhat    float64 `json:"somewhat"`
	// Nearest is the share of the pairs whose outputs lie nearest to the same labels as their conclusions.
	Nearest float64 `json:"nearest"`
}

// Sample returns the grades of a clause at the points of its variable.
func (n *RuleNet) Sample(c Clause) []float64 {
	grades, hedge := make([]float64, len(n.Points[c.Variable])), c.Hedges.Func()
	for i, point := range n.Points[c.Variable] {
		grade := 1.0
		if c.Term != AnyTerm {
			grade = min(n.Rules.Variable(c.Variable).Terms[c.Term].Grade(point), 1)
		}
		grades[i] = hedge(grade)
	}
	return grades
}

// NearestPoint is the index of the variable's point that is nearest to a number, the first of equals.
func (n *RuleNet) NearestPoint(variable int, x float64) int {
	return nearestPoint(n.Points[variable], x)
}

// Width is the number of points of the variables together.
func (n *RuleNet) Width(variables ...int) (points int) {
	for _, v := range variables {
		points += len(n.Points[v])
	}
	return points
}

// Match is how far two sets on the same points agree: the largest minimum of their grades.
func Match(a, b []float64) (best float64) {
	for i, grade := range a {
		if grade > best && b[i] > best {
			best = min(grade, b[i])
		}
	}
	return best
}

// StageFunc returns a function that runs one stage, for one goroutine. It takes the sets of the
// stage's inputs laid end to end, and writes those of its outputs likewise.
func (n *RuleNet) StageFunc(stage int) func(inputs, outputs []float64) {
	s := &n.Stages[stage]
	if len(s.Bank) == 0 {
		return s.Network.Apply
	}
	sets, depth := make([][]float64, len(n.Points)), 0
	for i := range s.Bank {
		depth = max(depth, s.Bank[i].depth())
	}
	spare := make([]float64, depth*n.Width(s.Outputs...))
	return func(inputs, outputs []float64) {
		clear(outputs)
		n.split(inputs, s.Inputs, sets)
		n.split(outputs, s.Outputs, sets)
		for i := range s.Bank {
			rule := &s.Bank[i]
			sum := sets[rule.Output]
			rule.recall(sets, spare[:len(sum)], spare[len(sum):])
			for j := range sum {
				sum[j] += rule.Weight * spare[j]
			}
		}
	}
}

// split points each variable's entry in sets at its part of a row.
func (n *RuleNet) split(row []float64, variables []int, sets [][]float64) {
	for _, v := range variables {
		sets[v], row = row[:len(n.Points[v])], row[len(n.Points[v]):]
	}
}

func (m *SetMap) depth() (levels int) {
	for i := range m.Parts {
		levels = max(levels, m.Parts[i].depth())
	}
	return levels + 1
}

// recall needs room in spare for a set at each level below its own.
func (m *SetMap) recall(sets [][]float64, recalled, spare []float64) {
	switch {
	case m.Relation != nil:
		m.Relation.Infer(sets[m.Input], recalled)
	case len(m.Network) > 0:
		m.Network.Apply(sets[m.Input], recalled)
	default:
		m.Parts[0].recall(sets, recalled, spare)
		for i := 1; i < len(m.Parts); i++ {
			m.Parts[i].recall(sets, spare[:len(recalled)], spare[len(recalled):])
			for j, grade := range recalled {
				if recalled[j] = min(grade, spare[j]); m.Or {
					recalled[j] = max(grade, spare[j])
				}
			}
		}
	}
}
