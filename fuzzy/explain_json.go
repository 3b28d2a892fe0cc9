package fuzzy

import "encoding/json"

type partJSON struct {
	Share        any   `json:"share,omitempty"`
	Contribution []any `json:"contribution,omitempty"`
	Support      any   `json:"support,omitempty"`
}

func (p Part) asJSON() partJSON {
	if p.Contribution == nil {
		return partJSON{Support: nullable(p.Support)[0]}
	}
	return partJSON{Share: nullable(p.Share)[0], Contribution: nullable(p.Contribution...)}
}

type stepJSON struct {
	Rule   Rule    `json:"rule"`
	Firing float64 `json:"firing"`
	partJSON
	Deciding   *gradedJSON `json:"deciding,omitempty"`
	Conclusion []any       `json:"conclusion,omitempty"`
}

type gradedJSON struct {
	conditionJSON
	Grade float64 `json:"grade"`
}

type othersJSON struct {
	Rules int `json:"rules"`
	partJSON
}

type answerJSON struct {
	Output   string       `json:"output"`
	Label    string       `json:"label"`
	Why      string       `json:"why,omitempty"`
	Centroid any          `json:"centroid"`
	Points   []float64    `json:"points"`
	Grades   []float64    `json:"grades,omitempty"`
	Matches  []LabelGrade `json:"matches,omitempty"`
}

// MarshalJSON writes the explanation under its fields' names, in lower case. "outputs" names the
// entries of "prediction", "totals", "contribution" and "conclusion", in which NaN is null.
func (e *Explanation) MarshalJSON() ([]byte, error) {
	file := struct {
		Outputs    []string     `json:"outputs"`
		Prediction []any        `json:"prediction"`
		Class      string       `json:"class,omitempty"`
		Status     string       `json:"status"`
		Totals     []any        `json:"totals"`
		Inputs     []Reading    `json:"inputs"`
		Steps      []stepJSON   `json:"steps"`
		Others     *othersJSON  `json:"others,omitempty"`
		Winners    []Winner     `json:"winners,omitempty"`
		Influences []Influence  `json:"influences,omitempty"`
		Answers    []answerJSON `json:"answers,omitempty"`
		Notes      []string     `json:"notes,omitempty"`
	}{
		Outputs: e.schema.PredictionNames(), Prediction: nullable(e.Prediction...), Status: e.Status.String(),
		Totals: nullable(e.Totals...), Steps: []stepJSON{}, Inputs: e.Inputs, Winners: e.Winners, Influences: e.Influences, Notes: e.Notes,
		Answers: converted(e.Answers, func(a ReasonedAnswer) answerJSON {
			return answerJSON{a.Output, a.Label, a.Why, nullable(a.Centroid)[0], a.Set.Points, a.Set.Grades, a.Matches}
		}),
	}
	if e.schema.Classifies() {
		file.Class = e.schema.Class(e.Prediction)
	}
	for _, step := range e.Steps {
		entry := stepJSON{Rule: step.Rule, Firing: step.Firing, partJSON: step.asJSON(), Conclusion: nullable(step.Conclusion...)}
		if step.Weakest.text != "" {
			entry.Deciding = &gradedJSON{conditionsJSON(step.Weakest)[0], step.WeakestGrade}
		}
		file.Steps = append(file.Steps, entry)
	}
	if e.Others.Rules > 0 {
		file.Others = &othersJSON{e.Others.Rules, e.Others.asJSON()}
	}
	return json.Marshal(file)
}
