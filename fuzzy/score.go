package fuzzy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Score says how well a model predicts some rows. A figure that those rows cannot define, such as
// the recall of a class that they lack, is NaN, and null in JSON.
type Score struct {
	Rows int

	// For regression, one of each for each output. RMSE is in the output's units.
	Outputs  []string
	RMSE, R2 []float64

	// For a classifier. With more than two classes, AUC is the mean of each against the rest.
	Classes       []string
	Accuracy, AUC float64
	Recall        []float64

	// These count the rows with each status. A row on which no rule fired counts as a miss: the
	// wrong class, or the end of the training range that is farther from its target.
	OutOfRange, Defaulted, NoRuleFired int

	// Baseline scores the training mean, or the commonest training class, on the same rows.
	Baseline *Score
}

// Score compares the predictions for rows, as in PredictBatch, with one raw target for each row
// and output. A row of an Unseen class counts as wrong. Weights is nil or has one for each row.
func (m *Model) Score(rows, targets, weights []float64) (Score, error) {
	predictions, statuses, err := m.PredictBatch(rows)
	if err != nil {
		return Score{}, err
	}
	return m.ScorePredictions(predictions, statuses, targets, weights)
}

// ScorePredictions is Score for what PredictBatch has already given.
func (m *Model) ScorePredictions(predictions []float64, statuses []Status, targets, weights []float64) (Score, error) {
	if n := len(statuses); n == 0 || len(predictions) != n*m.predictor.width || len(targets) != n*len(m.Schema().Outputs) || weights != nil && len(weights) != n {
		return Score{}, fmt.Errorf("cannot score %d rows with %d targets and %d weights", n, len(targets), len(weights))
	}
	for r, outputs := 0, m.Schema().Outputs; r < len(statuses); r++ {
		if err := checkGrades("target", outputs, targets[r*len(outputs):][:len(outputs)]); err != nil {
			return Score{}, &RowError{r, err}
		}
	}
	if !finite(targets...) || !finite(weights...) || weights != nil && slices.Min(weights) < 0 {
		return Score{}, errors.New("cannot score rows whose targets or weights are NaN or infinite, or whose weights are negative")
	}
	return m.score(predictions, statuses, truth{targets, weights}), nil
}

// ScoreScaled is Score for rows in the form that training uses: Schema.Features values in x and
// Schema.Width in y for each. It still reports in the user's units.
func (m *Model) ScoreScaled(x, y, weights []float32) Score {
	return m.score(m.predictScaled(x, y, weights))
}

// HeldOut is a model with rows that it was not trained on, in the form that ScoreScaled takes.
type HeldOut struct {
	Model         *Model
	X, Y, Weights []float32
}

// ScoreFolds is one score for the folds of a cross-validation, whose models share a schema.
func ScoreFolds(folds []HeldOut) Score {
	var predictions []float64
	var statuses []Status
	var all truth
	for _, fold := range folds {
		predicted, status, want := fold.Model.predictScaled(fold.X, fold.Y, fold.Weights)
		predictions, statuses = append(predictions, predicted...), append(statuses, status...)
		all = truth{append(all.targets, want.targets...), append(all.weights, want.weights...)}
	}
	return folds[0].Model.score(predictions, statuses, all)
}

func (m *Model) predictScaled(x, y, weights []float32) ([]float64, []Status, truth) {
	schema := m.Schema()
	inputs, outputs, width := schema.Features(), len(schema.Outputs), schema.Width()
	statuses := make([]Status, len(y)/width)
	predictions := make([]float64, len(y))
	want := truth{targets: make([]float64, len(statuses)*outputs)}
	for _, weight := range weights {
		want.weights = append(want.weights, float64(weight))
	}
	inParallel(len(statuses), func(from, to int) {
		features := make([]float64, inputs)
		for r := from; r < to; r++ {
			for d, value := range x[r*inputs:][:inputs] {
				features[d] = float64(value)
			}
			if _, raw := m.system.(rawTaker); raw {
				schema.decodeInputs(features)
			}
			statuses[r] = m.predictor.infer(features, predictions[r*width:][:width])
			if schema.Classifies() {
				want.targets[r] = float64(slices.Index(y[r*width:][:width], 1))
				continue
			}
			for k := range outputs {
				want.targets[r*outputs+k] = schema.Outputs[k].decode(float64(y[r*width+k]))
			}
		}
	})
	return predictions, statuses, want
}

// decodeInputs undoes, in place, the scaling of features that have been through float32. A value that
// was typed with few digits comes back exactly, so it stays on its side of a term's upright edge.
func (s Schema) decodeInputs(features []float64) {
	for i := range s.Inputs {
		c := &s.Inputs[i]
		if scaled := features[0]; !c.IsText() {
			features[0] = c.decode(scaled)
			places := math.Pow10(5 - int(math.Floor(math.Log10(c.Scale))))
			for _, typed := range [...]float64{math.Round(features[0]*places) / places, c.Min, c.Max} {
				if float32((typed-c.Mean)/c.Scale) == float32(scaled) {
					features[0] = typed
				}
			}
		}
		features = features[c.features():]
	}
}

// truth is the raw targets of some rows, and their weights or nil.
type truth struct{ targets, weights []float64 }

func (t truth) weight(row int) float64 {
	if t.weights == nil {
		return 1
	}
	return t.weights[row]
}

func (m *Model) score(predictions []float64, statuses []Status, want truth) Score {
	schema, width := m.Schema(), m.predictor.width
	measure := want.regression
	plain := make([]float64, width)
	if schema.Classifies() {
		measure = want.classification
		schema.Outputs[0].encode(math.NaN(), plain)
	} else {
		for k, output := range schema.Outputs {
			plain[k] = output.Fill
		}
	}
	score := measure(schema.Outputs, func(r int) []float64 { return predictions[r*width:][:width] })
	baseline := measure(schema.Outputs, func(int) []float64 { return plain })
	score.Baseline = &baseline
	var counts [NoRuleFired + 1]int
	for _, status := range statuses {
		counts[status]++
	}
	score.OutOfRange, score.Defaulted, score.NoRuleFired = counts[OutOfRange], counts[Defaulted], counts[NoRuleFired]
	return score
}

// miss is the error of a prediction. If there is none (NaN) it is the largest within the training
// range, so that a model cannot score better by staying silent.
func (c *Column) miss(predicted, target float64) float64 {
	switch {
	case math.IsNaN(predicted) && c.Min < c.Max:
		return max(c.Max-target, target-c.Min)
	case math.IsNaN(predicted):
		return math.Abs(c.Fill-target) + c.Scale
	case c.Grade && float32(predicted) == float32(target):
		return 0
	}
	return predicted - target
}

func (t truth) regression(outputs []Column, prediction func(row int) []float64) Score {
	score := Score{Rows: len(t.targets) / len(outputs), Outputs: featureNames(outputs)}
	// Sums are in units of the output's scale and about its first target, so that they neither
	// overflow nor lose their digits.
	sums := make([]struct{ errors, targets, squares float64 }, len(outputs))
	total := 0.0
	for r := range score.Rows {
		weight := t.weight(r)
		total += weight
		for k, predicted := range prediction(r) {
			target := t.targets[r*len(outputs)+k]
			miss, offset := outputs[k].miss(predicted, target)/outputs[k].Scale, (target-t.targets[k])/outputs[k].Scale
			sums[k].errors += weight * miss * miss
			sums[k].targets += weight * offset
			sums[k].squares += weight * offset * offset
		}
	}
	for k, sum := range sums {
		r2 := math.NaN()
		if spread := sum.squares - sum.targets*sum.targets/total; spread > 0 {
			r2 = 1 - sum.errors/spread
		}
		score.RMSE = append(score.RMSE, outputs[k].Scale*math.Sqrt(sum.errors/total))
		score.R2 = append(score.R2, r2)
	}
	return score
}

func (t truth) classification(outputs []Column, prediction func(row int) []float64) Score {
	score := Score{Rows: len(t.targets), Classes: outputs[0].Categories}
	score.Recall = make([]float64, len(score.Classes))
	present := make([]float64, len(score.Classes))
	total := 0.0
	for r, class := range t.targets {
		weight := t.weight(r)
		total += weight
		if outputs[0].isUnseen(class) {
			continue
		}
		present[int(class)] += weight
		if largest(prediction(r)) == int(class) && finite(prediction(r)...) {
			score.Recall[int(class)] += weight
			score.Accuracy += weight
		}
	}
	score.Accuracy /= total
	areas := make([]float64, len(present))
	inParallel(len(areas), func(from, to int) {
		for class := from; class < to; class++ {
			score.Recall[class] /= present[class]
			areas[class] = t.areaUnderCurve(class, prediction)
		}
	})
	areas = slices.DeleteFunc(areas, math.IsNaN)
	for _, area := range areas {
		score.AUC += area
	}
	score.AUC /= float64(len(areas))
	return score
}

// areaUnderCurve is the chance that a row of the class outranks another row, a tie counting half.
func (t truth) areaUnderCurve(class int, prediction func(row int) []float64) float64 {
	type ranked struct {
		confidence float64
		weight     float64 // negative outside the class
	}
	rows := make([]ranked, len(t.targets))
	for r := range rows {
		row, wrongEnd := ranked{prediction(r)[class], t.weight(r)}, -1.0
		if t.targets[r] != float64(class) {
			row.weight, wrongEnd = -row.weight, 2
		}
		if rows[r] = row; math.IsNaN(row.confidence) { // no rule fired
			rows[r].confidence = wrongEnd
		}
	}
	slices.SortFunc(rows, func(a, b ranked) int { return cmp.Compare(a.confidence, b.confidence) })
	var area, members, others, tiedMembers, tiedOthers float64
	for i, row := range rows {
		tiedMembers, tiedOthers = tiedMembers+max(row.weight, 0), tiedOthers+max(-row.weight, 0)
		if i+1 == len(rows) || rows[i+1].confidence != row.confidence {
			area += tiedMembers * (others + tiedOthers/2)
			members, others, tiedMembers, tiedOthers = members+tiedMembers, others+tiedOthers, 0, 0
		}
	}
	return area / (members * others)
}

// MarshalJSON writes "rows", then "outputs", "rmse" and "r2" or "accuracy", "auc", "classes" and
// "recall", then "out_of_range", "defaulted" and "no_rule_fired" (these two unless 0), and "baseline".
func (s Score) MarshalJSON() ([]byte, error) {
	file := struct {
		Rows        int      `json:"rows"`
		Outputs     []string `json:"outputs,omitempty"`
		RMSE        []any    `json:"rmse,omitempty"`
		R2          []any    `json:"r2,omitempty"`
		Accuracy    any      `json:"accuracy,omitempty"`
		AUC         any      `json:"auc,omitempty"`
		Classes     []string `json:"classes,omitempty"`
		Recall      []any    `json:"recall,omitempty"`
		OutOfRange  int      `json:"out_of_range"`
		Defaulted   int      `json:"defaulted,omitempty"`
		NoRuleFired int      `json:"no_rule_fired,omitempty"`
		Baseline    *Score   `json:"baseline,omitempty"`
	}{
		Rows: s.Rows, Outputs: s.Outputs, RMSE: nullable(s.RMSE...), R2: nullable(s.R2...),
		Classes: s.Classes, Recall: nullable(s.Recall...), Baseline: s.Baseline,
		OutOfRange: s.OutOfRange, Defaulted: s.Defaulted, NoRuleFired: s.NoRuleFired,
	}
	if s.Classes != nil {
		file.Accuracy, file.AUC = nullable(s.Accuracy)[0], nullable(s.AUC)[0]
	}
	return json.Marshal(file)
}
