package fuzzy

import (
	"math"
	"slices"
	"sync"
)

// Logic is a network of AND and OR neurons over the grades of labels.
//
// For a classifier the last layer has a neuron for each class, and a prediction is their grades
// scaled to sum to 1. For a regression it has one for each of Centres, and an output is the mean of
// its centres weighted by their grades.
type Logic struct {
	// Labels holds the labels of each feature. A 0/1 feature has one, with no name.
	Labels [][]Label
	// Complement follows the grades of all the labels with 1 - grade for each.
	Complement bool
	Norms      Norms
	Layers     []LogicLayer
	// Otherwise is nil, or for each neuron of the last layer the confidence of an "otherwise" rule.
	// That fires as far as no other does: 1 - the highest grade of the output's classes or labels.
	Otherwise []float64
	// Centres, for a regression, holds the scaled centres of each output's labels, and
	// OutputLabels their names.
	Centres      [][]float64
	OutputLabels [][]string
	// Scores is optional, and does not affect predictions.
	Scores *ListScores
}

// Label is a named fuzzy set of a feature, in scaled units.
type Label struct {
	Name string
	Set  Trapezoid
}

// LogicLayer is a layer of neurons of one type, with weights w and inputs x from 0 to 1:
//
//	AND neuron: AND over i of (w_i OR x_i), so the weight 0 makes an input count fully
//	OR neuron:  OR over i of (w_i AND x_i), so the weight 1 does
type LogicLayer struct {
	And             bool
	Inputs, Neurons int
	// Weights has a row for each input, and a column for each neuron.
	Weights []float64
	// Radial is nil, or an activation for each neuron.
	Radial []Gaussian
}

// ListScores compares a network with the list of rules that is read off it.
type ListScores struct {
	// On names the rows, such as "validation rows", and Rows counts them.
	On   string `json:"on"`
	Rows int    `json:"rows"`
	// Network and List each hold the accuracy, or the RMSE of each output.
	Network []float64 `json:"network"`
	List    []float64 `json:"list"`
}

// GradeCount is the number of values that Grades writes, which are the inputs of the first layer.
func (l *Logic) GradeCount() int {
	count := 0
	for _, labels := range l.Labels {
		count += len(labels)
	}
	if l.Complement {
		return 2 * count
	}
	return count
}

// Grades writes the grades of each scaled feature in its labels, and then any complements.
// It uses only Labels and Complement.
func (l *Logic) Grades(features, grades []float64) {
	count := 0
	for d, labels := range l.Labels {
		for i := range labels {
			grades[count] = labels[i].Set.Grade(features[d])
			count++
		}
	}
	for i := 0; l.Complement && i < count; i++ {
		grades[count+i] = 1 - grades[i]
	}
}

// Infer writes the scaled outputs, or the grades of the classes, for a single row. It prepares the
// network anew, so for more rows use a [Model].
func (l *Logic) Infer(features, outputs []float64) Status { return l.runner().Infer(features, outputs) }

// logicRunner visits only the weights that count, of which a trained network has few.
// A row's signals are the grades of the labels, followed by those of each layer.
type logicRunner struct {
	*Logic
	synapses [][]synapse // of each neuron, layer after layer
	signals  *sync.Pool  // of *[]float64
}

type synapse struct {
	input  int
	weight float64
}

func (l *Logic) prepared() inferrer { return l.runner() }

func (l *Logic) runner() *logicRunner {
	r := &logicRunner{l, nil, new(sync.Pool)}
	for _, layer := range l.Layers {
		neurons := make([][]synapse, layer.Neurons)
		for at, weight := range layer.Weights {
			if weight != layer.ignored() {
				neurons[at%layer.Neurons] = append(neurons[at%layer.Neurons], synapse{at / layer.Neurons, weight})
			}
		}
		r.synapses = append(r.synapses, neurons...)
	}
	r.signals.New = func() any {
		signals := make([]float64, l.Layers[0].Inputs+len(r.synapses))
		return &signals
	}
	return r
}

// forward fills in the signals, and returns those of the last layer.
func (r *logicRunner) forward(features, signals []float64) []float64 {
	r.Grades(features, signals)
	synapses := r.synapses
	for i := range r.Layers {
		layer := &r.Layers[i]
		neurons := signals[layer.Inputs:][:layer.Neurons]
		for h := range neurons {
			neurons[h] = layer.fire(r.Norms, synapses[h], signals)
		}
		for h, activation := range layer.Radial {
			neurons[h] = activation.Grade(neurons[h])
		}
		signals, synapses = signals[layer.Inputs:], synapses[len(neurons):]
	}
	return signals
}

func (layer *LogicLayer) fire(norms Norms, synapses []synapse, inputs []float64) float64 {
	ignored := layer.ignored()
	grade := ignored
	for _, s := range synapses {
		switch x := inputs[s.input]; {
		case x == ignored:
		case layer.And:
			grade = norms.And(grade, norms.Or(s.weight, x))
		default:
			grade = norms.Or(grade, norms.And(s.weight, x))
		}
	}
	return grade
}

// ignored is the weight, and the grade, with which an input has no effect.
func (layer *LogicLayer) ignored() float64 {
	if layer.And {
		return 1
	}
	return 0
}

// Infer implements inferrer.
func (r *logicRunner) Infer(features, outputs []float64) Status {
	signals := r.signals.Get().(*[]float64)
	defer r.signals.Put(signals)
	grades := r.forward(features, *signals)
	if len(r.Centres) == 0 {
		status := r.applyOtherwise(grades, 0)
		copy(outputs, grades)
		return status
	}
	status, first := InRange, 0
	for k, centres := range r.Centres {
		own := grades[first:][:len(centres)]
		status = max(status, r.applyOtherwise(own, first))
		var fired bool
		if outputs[k], fired = Centroid(centres, own); !fired {
			outputs[k] = math.NaN()
		}
		first += len(centres)
	}
	return status
}

// applyOtherwise applies Otherwise to the grades of one output, whose neurons start at first.
func (l *Logic) applyOtherwise(grades []float64, first int) Status {
	highest := slices.Max(grades)
	for h := 0; len(l.Otherwise) > 0 && h < len(grades); h++ {
		grades[h] = max(grades[h], l.Otherwise[first+h]*(1-highest))
	}
	switch {
	case highest > 0:
		return InRange
	case slices.Max(grades) > 0:
		return Defaulted
	}
	return NoRuleFired
}

// confidences scales the grades to sum to 1. If all are 0 they become NaN.
func (*Logic) confidences(grades []float64) {
	total := 0.0
	for _, grade := range grades {
		total += grade
	}
	for k := range grades {
		grades[k] /= total
	}
}
