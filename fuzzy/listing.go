package fuzzy

import (
	"bufio"
	"fmt"
	"io"
)

// ruleWriter is a system that lays out its own rules. Errors of writing are the caller's to find.
type ruleWriter interface {
	writeRules(out io.Writer, schema Schema)
}

// WriteRules prints the rules for a reader, in the layout that suits the model's kind.
func (m *Model) WriteRules(w io.Writer) error {
	out := bufio.NewWriter(w)
	if system, ok := m.system.(ruleWriter); ok {
		system.writeRules(out, m.Schema())
		m.Schema().writeInputNotes(out)
		return out.Flush()
	}
	gap := ""
	for rule := range m.Rules() {
		if _, err := fmt.Fprintf(out, "%sRule %d\n%s", gap, rule.Number, rule.Lines("  ")); err != nil {
			return err
		}
		gap = "\n"
	}
	m.Schema().writeInputNotes(out)
	return out.Flush()
}

// approximated is a system whose printed rules only approximate it.
type approximated interface {
	listed() (System, *ListScores)
}

// RuleList returns the model that is exactly what Rules yields, and any scores that training
// recorded for it. That is the model itself, unless its rules are read off weights.
func (m *Model) RuleList() (*Model, *ListScores) {
	system, ok := m.system.(approximated)
	if !ok {
		return m, nil
	}
	list, scores := system.listed()
	twin := *m
	twin.system, twin.predictor = list, newPredictor(m.Schema(), list)
	return &twin, scores
}

// abridgeable is a system whose exact rules are too long to take in.
type abridgeable interface{ abridger(Schema) abridger }

type abridger interface {
	// abridge shortens one of the system's exact rules. It gives the conclusion at the features or,
	// if they are nil, at the rule's centre.
	abridge(exact Rule, features []float64) Rule
	// reading shortens what an explanation says of an input's raw value.
	reading(exact Reading, input int, value float64) Reading
	// writeRules lays out all the short rules. Errors of writing are the caller's to find.
	writeRules(out io.Writer)
}

func (m *Model) abridger() (abridger, bool) {
	if system, ok := m.system.(abridgeable); ok {
		return system.abridger(m.Schema()), true
	}
	return nil, false
}

// Abridges reports whether the model's rules have a short form beside the exact one. Those of a
// Sugeno model do: it leads with the conditions that set a rule apart from the others, counts the
// rest, and gives the model's answer at the rule's centre, with the inputs that move it most.
func (m *Model) Abridges() bool {
	_, ok := m.system.(abridgeable)
	return ok
}

// WriteAbridgedRules is WriteRules in the short form, if the model Abridges.
func (m *Model) WriteAbridgedRules(w io.Writer) error {
	short, ok := m.abridger()
	if !ok {
		return m.WriteRules(w)
	}
	out := bufio.NewWriter(w)
	short.writeRules(out)
	fmt.Fprintln(out, "These rules are abridged; --exact prints them in full.")
	m.Schema().writeInputNotes(out)
	return out.Flush()
}

// ExplainAbridged is Explain with its rules in the short form, if the model Abridges. The figures
// are still those of the exact rules.
func (m *Model) ExplainAbridged(row []float64, limit int) (*Explanation, error) {
	e, err := m.Explain(row, limit)
	short, ok := m.abridger()
	if err != nil || !ok {
		return e, err
	}
	for i, reading := range e.Inputs {
		e.Inputs[i] = short.reading(reading, i, row[i])
	}
	for i, step := range e.Steps {
		e.Steps[i].Rule = short.abridge(step.Rule, nil)
	}
	if len(e.Steps) > 0 {
		e.Notes = append(e.Notes, "These rules are abridged; the figures come from their full form, which --exact prints.")
	}
	return e, nil
}
