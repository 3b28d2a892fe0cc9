package formats

import (
	"fmt"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// recordedAnswer is a row of the generated test of Answers, as Go source.
type recordedAnswer struct{ Words, Labels string }

// recordAnswers answers the first few labels of the inputs, and 0 for an input that has none.
func recordAnswers(model *fuzzy.Model, net *fuzzy.RuleNet) (recorded []recordedAnswer, err error) {
	const rows = 3
	for r := range rows {
		values, words := map[string]any{}, []string(nil)
		for i, input := range model.Schema().Inputs {
			values[input.Name] = 0
			if terms := net.Rules.Inputs[i].Terms; len(terms) > 0 {
				label := terms[r%len(terms)].Name
				if _, numeral := fuzzy.ParseNumber(label); numeral {
					continue
				}
				if _, err := model.Set(i, label); err == nil {
					values[input.Name], words = label, append(words, fmt.Sprintf("%q: %q", input.Name, label))
				}
			}
		}
		given, row, err := model.Read(values)
		if err != nil {
			return nil, err
		}
		answers, _, err := given.Answers(row)
		if err != nil {
			return nil, err
		}
		var labels []string
		for _, answer := range answers {
			labels = append(labels, answer.Label)
		}
		recorded = append(recorded, recordedAnswer{strings.Join(words, ", "), goLiteral(labels)})
	}
	return recorded, nil
}
