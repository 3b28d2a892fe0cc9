package fuzzy

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

func (l *Logic) check(schema Schema) error {
	switch {
	case len(l.Labels) != schema.Features():
		return fmt.Errorf("there are labels for %d features, but the inputs make %d", len(l.Labels), schema.Features())
	case l.Norms > Lukasiewicz:
		return fmt.Errorf("%v are not known", l.Norms)
	case len(l.Layers) == 0:
		return errors.New("the network has no layers")
	}
	for d, name := range schema.FeatureNames() {
		for _, label := range l.Labels[d] {
			if !label.Set.isSound() {
				return fmt.Errorf("the label %q of %q has the corners %v; they must rise, and only a shoulder's may be infinite", label.Name, name, label.Set)
			}
		}
	}
	width := l.GradeCount()
	for i, layer := range l.Layers {
		if err := layer.check(width); err != nil {
			return fmt.Errorf("layer %d: %w", i+1, err)
		}
		width = layer.Neurons
	}
	if len(l.Otherwise) != 0 && len(l.Otherwise) != width || slices.ContainsFunc(l.Otherwise, notGrade) {
		return fmt.Errorf(`"otherwise" needs a grade from 0 to 1 for each of the last layer's %d neurons`, width)
	}
	return l.checkOutputs(schema)
}

func (t Trapezoid) isSound() bool {
	edge := func(from, to, shoulder float64) bool { return finite(from, to) || from == shoulder && to == shoulder }
	return t.A <= t.B && t.B <= t.C && t.C <= t.D && edge(t.A, t.B, math.Inf(-1)) && edge(t.C, t.D, math.Inf(1))
}

func (layer *LogicLayer) check(inputs int) error {
	switch {
	case layer.Inputs != inputs || inputs == 0:
		return fmt.Errorf("it takes %d inputs, but is given %d", layer.Inputs, inputs)
	case layer.Neurons < 1 || len(layer.Weights)%inputs != 0 || len(layer.Weights)/inputs != layer.Neurons:
		return fmt.Errorf("%d weights do not fit %d inputs and %d neurons", len(layer.Weights), inputs, layer.Neurons)
	case len(layer.Radial) != 0 && len(layer.Radial) != layer.Neurons:
		return fmt.Errorf("there are %d radial activations for %d neurons", len(layer.Radial), layer.Neurons)
	case slices.ContainsFunc(layer.Radial, func(g Gaussian) bool { return !finite(g.Centre, g.Width) || g.Width <= 0 }):
		return errors.New("a radial activation needs a finite centre and a positive width")
	}
	if at := slices.IndexFunc(layer.Weights, notGrade); at >= 0 {
		return fmt.Errorf("the weight of input %d in neuron %d is %g; it must be from 0 to 1", at/layer.Neurons+1, at%layer.Neurons+1, layer.Weights[at])
	}
	return nil
}

func (l *Logic) checkOutputs(schema Schema) error {
	outputs, neurons, figures := len(schema.Outputs), 0, len(schema.Outputs)
	if schema.Classifies() {
		outputs, neurons = 0, schema.Width()
	}
	if len(l.Centres) != outputs || len(l.OutputLabels) != outputs {
		return fmt.Errorf("%d numeric outputs have %d lists of centres and %d of labels", outputs, len(l.Centres), len(l.OutputLabels))
	}
	for k, centres := range l.Centres {
		if len(centres) == 0 || len(centres) != len(l.OutputLabels[k]) || !finite(centres...) {
			return fmt.Errorf("output %q needs a finite centre for each of its labels", schema.Outputs[k].Name)
		}
		neurons += len(centres)
	}
	if l.lastLayer().Neurons != neurons {
		return fmt.Errorf("the last layer has %d neurons, but the outputs need %d", l.lastLayer().Neurons, neurons)
	}
	if s := l.Scores; s != nil && (len(s.Network) != figures || len(s.List) != figures || !finite(s.Network...) || !finite(s.List...)) {
		return errors.New("the scores need a finite figure for each output")
	}
	return nil
}

// logicFile is the "system" of a model file of the kind "logic".
type logicFile struct {
	Norms        Norms            `json:"norms"`
	Complement   bool             `json:"complement"`
	Labels       [][]labelFile    `json:"labels"`
	Layers       []logicLayerFile `json:"layers"`
	Otherwise    []float64        `json:"otherwise,omitempty"`
	Centres      [][]float64      `json:"centres,omitempty"`
	OutputLabels [][]string       `json:"output_labels,omitempty"`
	Scores       *ListScores      `json:"scores,omitempty"`
}

// labelFile leaves out the edge that a shoulder lacks, since JSON has no infinity.
type labelFile struct {
	Name  string    `json:"name,omitempty"`
	Rises []float64 `json:"rises,omitempty"`
	Falls []float64 `json:"falls,omitempty"`
}

type logicLayerFile struct {
	And     bool    `json:"and"`
	Inputs  int     `json:"inputs"`
	Neurons int     `json:"neurons"`
	Weights matrix  `json:"weights"`
	Radial  *matrix `json:"radial,omitempty"`
}

func (l *Logic) stored() any {
	file := logicFile{Norms: l.Norms, Complement: l.Complement, Otherwise: l.Otherwise, Centres: l.Centres, OutputLabels: l.OutputLabels, Scores: l.Scores}
	edge := func(corners ...float64) []float64 {
		if !finite(corners...) {
			return nil
		}
		return corners
	}
	for _, labels := range l.Labels {
		stored := make([]labelFile, len(labels))
		for i, label := range labels {
			stored[i] = labelFile{label.Name, edge(label.Set.A, label.Set.B), edge(label.Set.C, label.Set.D)}
		}
		file.Labels = append(file.Labels, stored)
	}
	for _, layer := range l.Layers {
		stored := logicLayerFile{layer.And, layer.Inputs, layer.Neurons, matrix{layer.Weights, []int{layer.Neurons}}, nil}
		if len(layer.Radial) > 0 {
			stored.Radial = &matrix{rowLengths: []int{2}}
		}
		for _, activation := range layer.Radial {
			stored.Radial.values = append(stored.Radial.values, activation.Centre, activation.Width)
		}
		file.Layers = append(file.Layers, stored)
	}
	return file
}

func (l *Logic) restore(data []byte) error {
	var file logicFile
	if err := decodeStrictly(data, &file); err != nil {
		return err
	}
	*l = Logic{Norms: file.Norms, Complement: file.Complement, Otherwise: file.Otherwise, Centres: file.Centres, OutputLabels: file.OutputLabels, Scores: file.Scores}
	l.Labels = make([][]Label, len(file.Labels))
	for d, labels := range file.Labels {
		for _, stored := range labels {
			if stored.Rises == nil {
				stored.Rises = []float64{math.Inf(-1), math.Inf(-1)}
			}
			if stored.Falls == nil {
				stored.Falls = []float64{math.Inf(1), math.Inf(1)}
			}
			if len(stored.Rises) != 2 || len(stored.Falls) != 2 {
				return fmt.Errorf(`the label %q needs two numbers in "rises" and in "falls"`, stored.Name)
			}
			l.Labels[d] = append(l.Labels[d], Label{stored.Name, Trapezoid{stored.Rises[0], stored.Rises[1], stored.Falls[0], stored.Falls[1]}})
		}
	}
	for _, stored := range file.Layers {
		layer := LogicLayer{And: stored.And, Inputs: stored.Inputs, Neurons: stored.Neurons, Weights: stored.Weights.values}
		if stored.Radial != nil {
			for pair := range slices.Chunk(stored.Radial.values, 2) {
				if len(pair) != 2 {
					return errors.New("a radial activation needs a centre and a width")
				}
				layer.Radial = append(layer.Radial, Gaussian{pair[0], pair[1]})
			}
		}
		l.Layers = append(l.Layers, layer)
	}
	return nil
}
