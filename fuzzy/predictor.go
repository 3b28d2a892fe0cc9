package fuzzy

import (
	"fmt"
	"math"
	"sync"
)

// Status says how far a prediction can be trusted.
type Status uint8

const (
	// InRange marks a row like those that the model was trained on.
	InRange Status = iota
	// OutOfRange marks an extrapolation: the row is far from every rule, or one of its inputs is
	// far outside the training range or is an unseen category. The value is still given.
	OutOfRange
)

// inferrer is the part of a system that prediction needs.
type inferrer interface {
	// Infer writes the scaled outputs, or the scores of the classes, for scaled features.
	Infer(features, outputs []float64) Status
	// confidences turns the scores of the classes, in place, into what a prediction reports.
	confidences(scores []float64)
}

// predictor takes raw values through a system to raw predictions.
type predictor struct {
	schema  Schema
	system  inferrer
	width   int
	buffers sync.Pool // of *[]float64, each with room for the features
}

func newPredictor(schema Schema, system inferrer) *predictor {
	p := &predictor{schema: schema, system: system, width: schema.Width()}
	p.buffers.New = func() any {
		features := make([]float64, schema.Features())
		return &features
	}
	return p
}

func (p *predictor) predict(row, prediction []float64) (Status, error) {
	inputs := p.schema.Inputs
	if len(row) != len(inputs) || len(prediction) != p.width {
		return OutOfRange, fmt.Errorf("the model takes %d inputs and gives %d values, not %d and %d",
			len(inputs), p.width, len(row), len(prediction))
	}
	features := p.buffers.Get().(*[]float64)
	p.schema.EncodeInputs(row, *features)
	status := p.infer(*features, prediction)
	p.buffers.Put(features)

	farthest, excess := 0, 0.0
	for i, value := range row {
		if e := inputs[i].excess(value); e > excess {
			farthest, excess = i, e
		} else if inputs[i].isUnseen(value) {
			status = OutOfRange
		}
	}
	if !finite(prediction...) {
		return OutOfRange, fmt.Errorf("input %q: %g is too far from the training range (%g to %g) to give a result",
			inputs[farthest].Name, row[farthest], inputs[farthest].Min, inputs[farthest].Max)
	}
	if excess > farDeviations {
		status = OutOfRange
	}
	return status, nil
}

// infer takes scaled features to a prediction in the user's units.
func (p *predictor) infer(features, prediction []float64) Status {
	status := p.system.Infer(features, prediction)
	if p.schema.Classifies() {
		p.system.confidences(prediction)
		return status
	}
	for k := range prediction {
		prediction[k] = p.schema.Outputs[k].decode(prediction[k])
	}
	return status
}

// decode takes a scaled number back to the user's units.
func (c *Column) decode(scaled float64) float64 { return c.Mean + c.Scale*scaled }

func finite(values ...float64) bool {
	for _, value := range values {
		if !(math.Abs(value) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}
