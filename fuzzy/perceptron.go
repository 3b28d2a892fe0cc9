package fuzzy

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

func (p Perceptron) check(inputs, outputs int) error {
	if len(p) == 0 {
		return errors.New("the network has no layers")
	}
	for i, layer := range p {
		switch {
		case len(layer.Biases) == 0 || len(layer.Weights) != inputs*len(layer.Biases):
			return fmt.Errorf("layer %d: %d weights do not fit %d inputs and %d biases", i+1, len(layer.Weights), inputs, len(layer.Biases))
		case !finite(layer.Weights...) || !finite(layer.Biases...):
			return fmt.Errorf("layer %d: a number is NaN or infinite", i+1)
		}
		inputs = len(layer.Biases)
	}
	if inputs != outputs {
		return fmt.Errorf("the last layer has %d outputs, but %d are needed", inputs, outputs)
	}
	return nil
}

// Shape is the number of inputs and the size of each layer, such as "33-11-11".
func (p Perceptron) Shape() string {
	sizes := []string{strconv.Itoa(len(p[0].Weights) / len(p[0].Biases))}
	for _, layer := range p {
		sizes = append(sizes, strconv.Itoa(len(layer.Biases)))
	}
	return strings.Join(sizes, "-")
}

type denseLayerFile struct {
	Weights matrix `json:"weights"`
	Biases  matrix `json:"biases"`
}

// MarshalJSON writes the layer as a model file holds it.
func (l DenseLayer) MarshalJSON() ([]byte, error) {
	row := []int{len(l.Biases)}
	return json.Marshal(denseLayerFile{matrix{l.Weights, row}, matrix{l.Biases, row}})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (l *DenseLayer) UnmarshalJSON(data []byte) error {
	var file denseLayerFile
	err := decodeStrictly(data, &file)
	*l = DenseLayer{file.Weights.values, file.Biases.values}
	return err
}

func (p Perceptron) cost() (operations int) {
	const sigmoid = 10
	for _, layer := range p {
		operations += len(layer.Weights) + sigmoid*len(layer.Biases)
	}
	return operations
}
