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
		return out.Flush()
	}
	gap := ""
	for rule := range m.Rules() {
		if _, err := fmt.Fprintf(out, "%sRule %d\n%s", gap, rule.Number, rule.Lines("  ")); err != nil {
			return err
		}
		gap = "\n"
	}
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
