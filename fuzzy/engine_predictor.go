package fuzzy

import (
	"errors"
	"fmt"
	"math"
	"sync"
)

// Status says how far a prediction can be trusted.
type Status uint8

const (
	// InRange marks a row like those that the model was trained on.
	InRange Status = iota
	// OutOfRange marks an extrapolation: the row is far from every rule, an input or the prediction
	// is far outside its training range, or a category is unseen. The value is still given.
	OutOfRange
	// Defaulted marks a row on which no rule fired, and which took a default that the system or
	// the caller states.
	Defaulted
	// NoRuleFired marks a row on which no rule fired, with no default. The outputs that have no
	// value are NaN.
	NoRuleFired
)

// ErrNoRuleFired is the error of a row whose status is NoRuleFired.
var ErrNoRuleFired = errors.New("no rule fired")

// inferrer is the part of a system that prediction needs.
type inferrer interface {
	// Infer writes the scaled outputs, or the scores of the classes, for scaled features.
	// With the status NoRuleFired, the outputs that have no value are NaN.
	Infer(features, outputs []float64) Status
}

// classifier is a system that turns its scores of the classes, in place, into what a prediction reports.
type classifier interface{ confidences(scores []float64) }

// preparer is a system that infers faster with tables that are made once.
type preparer interface{ prepared() inferrer }

// rawTaker is a system that works in the user's units, whatever scaling the schema has.
type rawTaker interface{ takesRawValues() }

// predictor takes raw values through a system to raw predictions.
type predictor struct {
	schema     Schema
	coding     Schema // the schema with the scaling that the system wants
	system     inferrer
	classifier classifier // or nil
	width      int
	fallback   []float64  // nil, or the prediction for a row on which no rule fires
	buffers    *sync.Pool // of *[]float64, each with room for the features
}

func newPredictor(schema Schema, system inferrer) *predictor {
	coding := schema
	if _, ok := system.(rawTaker); ok {
		coding = Schema{withoutScaling(schema.Inputs), withoutScaling(schema.Outputs)}
	}
	p := &predictor{schema: schema, coding: coding, system: system, width: schema.Width(), buffers: new(sync.Pool)}
	p.classifier, _ = system.(classifier)
	if slow, ok := system.(preparer); ok {
		p.system = slow.prepared()
	}
	p.buffers.New = func() any {
		features := make([]float64, schema.Features())
		return &features
	}
	return p
}

func withoutScaling(columns []Column) []Column {
	raw := make([]Column, len(columns))
	for i, column := range columns {
		column.Mean, column.Scale = 0, 1
		raw[i] = column
	}
	return raw
}

func (p *predictor) predict(row, prediction []float64) (Status, error) {
	status, err := p.evaluate(row, prediction)
	if status != InRange {
		return status, err
	}
	for k := range p.schema.Outputs {
		if p.schema.Outputs[k].isFarPrediction(prediction[k]) {
			return OutOfRange, nil
		}
	}
	return InRange, nil
}

// isFarPrediction reports a value over a tenth of the training range outside it. A stated range
// says nothing of the kind, since a Sugeno system need not keep to it.
func (c *Column) isFarPrediction(value float64) bool {
	margin := (c.Max - c.Min) / 10
	return (value < c.Min-margin || value > c.Max+margin) && margin > 0 && !c.Stated && !c.IsText()
}

// evaluate is predict with a status that depends only on the inputs.
func (p *predictor) evaluate(row, prediction []float64) (Status, error) {
	inputs := p.schema.Inputs
	if err := p.check(row, prediction); err != nil {
		return OutOfRange, err
	}
	features := p.buffers.Get().(*[]float64)
	encodeColumns(p.coding.Inputs, row, *features)
	status := p.infer(*features, prediction)
	p.buffers.Put(features)
	if status == NoRuleFired {
		return status, ErrNoRuleFired
	}

	farthest, excess := 0, 0.0
	for i, value := range row {
		if e := inputs[i].excess(value); e > excess {
			farthest, excess = i, e
		} else if inputs[i].isUnseen(value) {
			status = max(status, OutOfRange)
		}
	}
	if !finite(prediction...) {
		return OutOfRange, fmt.Errorf("input %q: %g is too far from the training range (%g to %g) to give a result",
			inputs[farthest].Name, row[farthest], inputs[farthest].Min, inputs[farthest].Max)
	}
	if excess > farDeviations {
		status = max(status, OutOfRange)
	}
	return status, nil
}

func (p *predictor) check(row, prediction []float64) error {
	if len(row) != len(p.schema.Inputs) || len(prediction) != p.width {
		return fmt.Errorf("the model takes %d inputs and gives %d values, not %d and %d", len(p.schema.Inputs), p.width, len(row), len(prediction))
	}
	return checkGrades("input", p.schema.Inputs, row)
}

// checkGrades refuses a value that is not a grade in a column of grades.
func checkGrades(role string, columns []Column, row []float64) error {
	for i, value := range row {
		if columns[i].Grade && notGrade(value) {
			return fmt.Errorf("%s %q: %w", role, columns[i].Name, CheckGrade(value))
		}
	}
	return nil
}

// infer takes scaled features to a prediction in the user's units.
func (p *predictor) infer(features, prediction []float64) Status {
	status := p.system.Infer(features, prediction)
	if !p.coding.Outputs[0].IsText() {
		for k := range prediction {
			prediction[k] = p.coding.Outputs[k].decode(prediction[k])
		}
	} else if p.classifier != nil {
		p.classifier.confidences(prediction)
	}
	if status != NoRuleFired || p.fallback == nil {
		return status
	}
	for k, value := range prediction {
		if math.IsNaN(value) {
			prediction[k] = p.fallback[k]
		}
	}
	return Defaulted
}

// decode takes a scaled number back to the user's units.
func (c *Column) decode(scaled float64) float64 {
	if c.Grade {
		return asTyped(scaled)
	}
	return c.Mean + c.Scale*scaled
}

func finite(values ...float64) bool {
	for _, value := range values {
		if !(math.Abs(value) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}
