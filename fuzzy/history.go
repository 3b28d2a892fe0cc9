package fuzzy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// History is what a model's file remembers of its training. It does not affect predictions.
type History struct {
	// Summary says what was trained, and on what, in a sentence or two.
	Summary string `json:"summary,omitempty"`
	// Treatments is what was done to the training data.
	Treatments []Treatment `json:"treatments,omitempty"`
	// Verdicts warn that the model's scores were poor.
	Verdicts []Verdict `json:"verdicts,omitempty"`
	// Curve is the learning curve, in the order of the steps.
	Curve []CurvePoint `json:"curve,omitempty"`
}

// Verdict says in what way a model is of little use, and what is likely to help.
type Verdict struct {
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
}

// Treatment is one thing that was done to the training data, such as leaving a column out.
type Treatment struct {
	Action Action `json:"action"`
	// Column is the column that it concerns, if any, and Rows the number of rows, if they were counted.
	Column string `json:"column,omitempty"`
	Rows   int    `json:"rows,omitempty"`
	// Text says it all in words. It names no file, so that equal data give equal models.
	Text string `json:"text"`
}

// Action is a kind of Treatment. Later releases may add more.
type Action string

const (
	// LeftOut is of a column that is not an input.
	LeftOut Action = "left_out"
	// Skipped is of rows that did not train, for want of a target or a weight.
	Skipped Action = "skipped"
	// Imputed is of missing cells that took a column's fill value.
	Imputed Action = "imputed"
	// Indicated is of missing cells, or of a code such as -9999, that became a condition of their own.
	Indicated Action = "indicated"
	// Clipped is of outliers that count as the nearer end of a column's other values.
	Clipped Action = "clipped"
	// ZeroWeighted is of rows whose target is an outlier that the inputs do not explain.
	ZeroWeighted Action = "zero_weighted"
	// Split says how the validation rows were chosen.
	Split Action = "split"
)

// CurvePoint is the loss after a step of training. Either loss is NaN if it was not measured.
type CurvePoint struct {
	Step             int
	Loss, Validation float64
}

// mostCurvePoints keeps a model file short enough to read.
const mostCurvePoints = 200

// WithHistory returns a twin whose file holds the history. A curve of over 200 points is thinned
// evenly, keeping both ends, and losses keep five digits.
func (m *Model) WithHistory(history History) *Model {
	curve := make([]CurvePoint, min(len(history.Curve), mostCurvePoints))
	for i := range curve {
		point := history.Curve[i*(len(history.Curve)-1)/max(len(curve)-1, 1)]
		curve[i] = CurvePoint{point.Step, fiveDigits(point.Loss), fiveDigits(point.Validation)}
	}
	twin := *m
	twin.history = History{Summary: strings.ToValidUTF8(history.Summary, "?"), Curve: curve}
	for _, treatment := range history.Treatments {
		treatment.Column = strings.ToValidUTF8(treatment.Column, "?")
		treatment.Text = strings.ToValidUTF8(treatment.Text, "?")
		twin.history.Treatments = append(twin.history.Treatments, treatment)
	}
	for _, verdict := range history.Verdicts {
		verdict = Verdict{strings.ToValidUTF8(verdict.Problem, "?"), strings.ToValidUTF8(verdict.Remedy, "?")}
		twin.history.Verdicts = append(twin.history.Verdicts, verdict)
	}
	if len(curve) == 0 {
		twin.history.Curve = nil
	}
	return &twin
}

// History is the record of the model's training, or empty if it has none.
func (m *Model) History() History {
	history := m.history
	history.Treatments, history.Curve = slices.Clone(history.Treatments), slices.Clone(history.Curve)
	history.Verdicts = slices.Clone(history.Verdicts)
	return history
}

func fiveDigits(loss float64) float64 {
	if loss, _ = strconv.ParseFloat(strconv.FormatFloat(loss, 'g', 5, 64), 64); !finite(loss) {
		return math.NaN()
	}
	return loss
}

// MarshalJSON writes [step, loss, validation], with null for NaN.
func (p CurvePoint) MarshalJSON() ([]byte, error) {
	return json.Marshal(append([]any{p.Step}, nullable(p.Loss, p.Validation)...))
}

// UnmarshalJSON reads what MarshalJSON writes.
func (p *CurvePoint) UnmarshalJSON(data []byte) error {
	var values []*float64
	if err := json.Unmarshal(data, &values); err != nil || len(values) != 3 || values[0] == nil || *values[0] != math.Abs(float64(int(*values[0]))) {
		return fmt.Errorf("a point of the learning curve is %.40s, not [step, loss, validation]", data)
	}
	missing := new(math.NaN())
	*p = CurvePoint{int(*values[0]), *cmp.Or(values[1], missing), *cmp.Or(values[2], missing)}
	return nil
}
