package fuzzy

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// ruleList is a logic network read as rules. Its layers alternate between AND and OR, their
// weights are all or nothing, and the last is AND: each rule is one neuron of it.
type ruleList struct {
	network *Logic
	layers  []crispLayer
	rules   []listedRule
	// otherwise is the network's Otherwise, with the digits that are printed.
	otherwise []float64
}

type crispLayer struct {
	and     bool
	inputs  int
	neurons []crispNeuron
}

type crispNeuron struct {
	members []int // the inputs that count, in rising order
	// void marks an AND that never holds, or an OR that always does. The next layer ignores it.
	void bool
}

// listedRule concludes a neuron of the network's last layer from one of the list's.
type listedRule struct {
	premise, conclusion int
	confidence          float64
}

// passThrough is a layer that changes nothing.
func passThrough(and bool, size int) LogicLayer {
	layer := crispLayer{and: and, inputs: size}
	for i := range size {
		layer.neurons = append(layer.neurons, crispNeuron{members: []int{i}})
	}
	return layer.weighted()
}

// alternating is an equal stack whose layers alternate, and end with AND and OR.
func alternating(layers []LogicLayer) []LogicLayer {
	var stack []LogicLayer
	for i, layer := range layers {
		if i > 0 && layers[i-1].And == layer.And || len(layers) == 1 && !layer.And {
			stack = append(stack, passThrough(!layer.And, layer.Inputs))
		}
		stack = append(stack, layer)
	}
	if last := stack[len(stack)-1]; last.And {
		stack = append(stack, passThrough(false, last.Neurons))
	}
	return stack
}

func (l *Logic) list() ruleList {
	list := ruleList{network: l}
	stack := alternating(l.Layers)
	var below []crispNeuron
	for depth, layer := range stack[:len(stack)-1] {
		crisp := crispLayer{layer.And, layer.Inputs, make([]crispNeuron, layer.Neurons)}
		for h := range crisp.neurons {
			if members := layer.members(h); depth == 0 {
				crisp.neurons[h] = crispNeuron{members, l.contradicts(members, layer.And)}
			} else {
				members = needed(members, below, func(int) float64 { return 1 })
				crisp.neurons[h] = crispNeuron{members, len(members) == 1 && len(below[members[0]].members) == 0}
			}
		}
		list.layers, below = append(list.layers, crisp), crisp.neurons
	}
	last := stack[len(stack)-1]
	for k := range last.Neurons {
		confidence := func(h int) float64 { return math.Round(100*last.Weights[h*last.Neurons+k]) / 100 }
		premises := needed(last.members(k), below, confidence)
		slices.SortStableFunc(premises, func(a, b int) int { return cmp.Compare(confidence(b), confidence(a)) })
		for _, h := range premises {
			list.rules = append(list.rules, listedRule{h, k, confidence(h)})
		}
	}
	for _, confidence := range l.Otherwise {
		confidence, _ = strconv.ParseFloat(strconv.FormatFloat(confidence, 'g', 2, 64), 64)
		list.otherwise = append(list.otherwise, confidence)
	}
	return list
}

// members lists the inputs that count for a neuron.
func (layer *LogicLayer) members(neuron int) []int {
	var members []int
	for i := range layer.Inputs {
		if (layer.Weights[i*layer.Neurons+neuron] < 0.5) == layer.And {
			members = append(members, i)
		}
	}
	return members
}

// needed drops the candidates that are void, or that hold all the members of another which is at
// least as confident. Of equals it keeps the first.
func needed(candidates []int, neurons []crispNeuron, confidence func(int) float64) []int {
	candidates = slices.DeleteFunc(candidates, func(h int) bool { return neurons[h].void })
	covers := func(a, b int) bool {
		return confidence(a) >= confidence(b) && !slices.ContainsFunc(neurons[a].members, func(member int) bool {
			_, shared := slices.BinarySearch(neurons[b].members, member)
			return !shared
		})
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(b int) bool {
		return slices.ContainsFunc(candidates, func(a int) bool { return a != b && covers(a, b) && (a < b || !covers(b, a)) })
	})
}

// literal finds the label behind an input of the first layer.
func (l *Logic) literal(input int) (feature, label int, negated bool) {
	if half := l.GradeCount() / 2; l.Complement && input >= half {
		input, negated = input-half, true
	}
	for input >= len(l.Labels[feature]) {
		input, feature = input-len(l.Labels[feature]), feature+1
	}
	return feature, input, negated
}

// contradicts reports inputs that hold a label and its complement or, joined by AND, two labels of
// a feature that do not overlap.
func (l *Logic) contradicts(inputs []int, and bool) bool {
	type use struct {
		label   int
		negated bool
	}
	uses := map[int][]use{}
	for _, input := range inputs {
		d, label, negated := l.literal(input)
		for _, other := range uses[d] {
			a, b := l.Labels[d][label].Set, l.Labels[d][other.label].Set
			if other.label == label || and && !negated && !other.negated && (a.endsBefore(b) || b.endsBefore(a)) {
				return true
			}
		}
		uses[d] = append(uses[d], use{label, negated})
	}
	return false
}

func (t Trapezoid) endsBefore(next Trapezoid) bool { return t.D <= next.A && t.C < next.B }

func (c crispLayer) weighted() LogicLayer {
	layer := LogicLayer{And: c.and, Inputs: c.inputs, Neurons: len(c.neurons)}
	layer.Weights = slices.Repeat([]float64{layer.ignored()}, layer.Inputs*layer.Neurons)
	for h, neuron := range c.neurons {
		for _, i := range neuron.members {
			layer.Weights[i*layer.Neurons+h] = 1 - layer.ignored()
		}
	}
	return layer
}

// Rounded is the network that is exactly the printed list of rules. An input counts fully for an
// AND neuron if its weight is below 0.5, for an OR neuron if it is 0.5 or more, and otherwise not
// at all; the weights of a last OR layer that count stay, to two places, as confidences. Rules that
// contradict themselves or that another covers are dropped, and so are radial activations.
func (l *Logic) Rounded() *Logic { return l.list().rounded() }

func (list ruleList) rounded() *Logic {
	rounded := *list.network
	rounded.Layers, rounded.Otherwise, rounded.Scores = nil, list.otherwise, nil
	for _, layer := range list.layers {
		rounded.Layers = append(rounded.Layers, layer.weighted())
	}
	last := LogicLayer{Inputs: rounded.lastLayer().Neurons, Neurons: list.network.lastLayer().Neurons}
	last.Weights = make([]float64, last.Inputs*last.Neurons)
	for _, rule := range list.rules {
		last.Weights[rule.premise*last.Neurons+rule.conclusion] = rule.confidence
	}
	rounded.Layers = append(rounded.Layers, last)
	return &rounded
}

func (l *Logic) lastLayer() *LogicLayer { return &l.Layers[len(l.Layers)-1] }

// RuleCount is the number of printed rules, among them one for each confidence above 0 in Otherwise.
func (l *Logic) RuleCount() int {
	list := l.list()
	return len(list.rules) + len(slices.DeleteFunc(list.otherwise, func(confidence float64) bool { return confidence == 0 }))
}

// NewListScores records the scores of a network and of its Rounded twin on the same rows.
func NewListScores(on string, network, list Score) *ListScores {
	if network.Classes != nil {
		return &ListScores{on, network.Rows, []float64{network.Accuracy}, []float64{list.Accuracy}}
	}
	return &ListScores{on, network.Rows, network.RMSE, list.RMSE}
}
