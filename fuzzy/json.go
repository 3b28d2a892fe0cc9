package fuzzy

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
)

// setJSON is a fuzzy set as a Term names it. An unbounded parameter is null.
type setJSON struct {
	Shape      Shape   `json:"shape"`
	Parameters []any   `json:"parameters"`
	Height     float64 `json:"height,omitempty"`
	Hedges     Hedges  `json:"hedges,omitempty"`
}

// shaped is a Grader that can be written as JSON.
type shaped interface{ shape() *setJSON }

func (g Gaussian) shape() *setJSON {
	return &setJSON{Shape: ShapeGaussian, Parameters: nullable(g.Centre, g.Width)}
}

func (t Trapezoid) shape() *setJSON {
	return &setJSON{Shape: ShapeTrapezoid, Parameters: nullable(t.A, t.B, t.C, t.D)}
}

func (n negatedSet) shape() *setJSON {
	set := n.set.shape()
	set.Hedges = "not"
	return set
}

func (h hedgedTerm) shape() *setJSON {
	return &setJSON{h.term.Shape, nullable(h.term.Parameters...), h.term.Height, h.hedges}
}

func shapeOf(set Grader) *setJSON {
	if set, ok := set.(shaped); ok {
		return set.shape()
	}
	return nil
}

type conditionJSON struct {
	Text      string          `json:"text"`
	Input     string          `json:"input,omitempty"`
	Label     string          `json:"label,omitempty"`
	Set       *setJSON        `json:"set,omitempty"`
	Indicator bool            `json:"indicator,omitempty"`
	All       []conditionJSON `json:"all,omitempty"`
	Any       []conditionJSON `json:"any,omitempty"`
}

func conditionsJSON(conditions ...Condition) []conditionJSON {
	list := make([]conditionJSON, len(conditions))
	for i, c := range conditions {
		list[i] = conditionJSON{Text: c.text, Input: c.Input, Label: c.Label, Set: shapeOf(c.Set), Indicator: c.Indicator}
		if c.Or {
			list[i].Any = conditionsJSON(c.Parts...)
		} else {
			list[i].All = conditionsJSON(c.Parts...)
		}
	}
	return list
}

type conclusionJSON struct {
	Text     string `json:"text"`
	Output   string `json:"output"`
	Label    string `json:"label,omitempty"`
	Constant any    `json:"constant,omitempty"`
	Slopes   []any  `json:"slopes,omitempty"`
}

type ruleJSON struct {
	Number      int              `json:"number"`
	Text        string           `json:"text"`
	Abridged    string           `json:"abridged,omitempty"`
	Conditions  []conditionJSON  `json:"conditions"`
	Conclusions []conclusionJSON `json:"conclusions"`
	Confidence  float64          `json:"confidence,omitempty"`
	Weight      *float64         `json:"weight,omitempty"`
	Otherwise   bool             `json:"otherwise,omitempty"`
}

func (r Rule) asJSON() ruleJSON {
	rule := ruleJSON{
		Number: r.Number, Text: r.String(), Conditions: conditionsJSON(r.Conditions...),
		Conclusions: make([]conclusionJSON, len(r.Conclusions)), Confidence: r.Confidence, Otherwise: r.Otherwise,
	}
	if r.weighted || r.Weight != 0 {
		rule.Weight = &r.Weight
	}
	for k, c := range r.Conclusions {
		rule.Conclusions[k] = conclusionJSON{Text: c.text, Output: c.Output, Label: c.Label, Slopes: nullable(c.Slopes...)}
		if c.Constant != 0 || c.Slopes != nil || c.Label == "" && r.Confidence == 0 {
			rule.Conclusions[k].Constant = nullable(c.Constant)[0]
		}
	}
	return rule
}

// MarshalJSON writes "number", "text", "conditions" and "conclusions" and, where the kind has them,
// "confidence", "weight" and "otherwise".
func (r Rule) MarshalJSON() ([]byte, error) { return json.Marshal(r.asJSON()) }

// mostJSONEntries bounds the relations that are written as rules, at some 250 bytes for each entry.
const mostJSONEntries = 1 << 20

// WriteRulesJSON writes one JSON object: the "kind", the "features" that slopes multiply, the named
// "sets" of the columns, any "notes" on the inputs, the "scores" unless they are nil, and the exact
// "rules", one to a line.
func (m *Model) WriteRulesJSON(w io.Writer, scores *ListScores) error {
	type namedSet struct {
		Column string   `json:"column"`
		Label  string   `json:"label"`
		Set    *setJSON `json:"set"`
	}
	schema, survey, sets := m.Schema(), m.Survey(), []namedSet{}
	if survey.Relation != nil && survey.Rules > mostJSONEntries {
		return fmt.Errorf("the relation holds %d rules, too many to write as JSON; 'fuzzy matrix' writes it as CSV", survey.Rules)
	}
	for i := range len(schema.Inputs) + len(schema.Outputs) {
		for _, set := range survey.Sets(i) {
			sets = append(sets, namedSet{schema.column(i).Name, set.Label, shapeOf(set.Set)})
		}
	}
	head, err := json.Marshal(struct {
		Kind     string      `json:"kind"`
		Features []string    `json:"features"`
		Sets     []namedSet  `json:"sets"`
		Notes    []string    `json:"notes,omitempty"`
		Scores   *ListScores `json:"scores,omitempty"`
	}{m.Kind(), schema.FeatureNames(), sets, schema.InputNotes(), scores})
	if err != nil {
		return err
	}
	out, separator := bufio.NewWriter(w), "\n"
	fmt.Fprintf(out, `%s,"rules":[`, head[:len(head)-1])
	short, abridges := m.abridger()
	for exact := range m.Rules() {
		rule := exact.asJSON()
		if abridges {
			rule.Abridged = short.abridge(exact, nil).String()
		}
		line, err := json.Marshal(rule)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%s%s", separator, line); err != nil {
			return err
		}
		separator = ",\n"
	}
	fmt.Fprintln(out, "\n]}")
	return out.Flush()
}
