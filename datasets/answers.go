package datasets

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// answerNames are the columns that follow the centroids, for a network that was trained on rules.
func answerNames(model *fuzzy.Model) []string {
	if net, ok := model.System().(*fuzzy.RuleNet); ok {
		return slices.Concat(net.AnswerNames()...)
	}
	return nil
}

// appendAnswers appends the centroid of each output, and then for each its label and its set.
func (r *results) appendAnswers(record []string, model *fuzzy.Model) ([]string, fuzzy.Status, error) {
	answers, status, err := model.Answers(r.row)
	if err != nil {
		return nil, status, err
	}
	if slices.ContainsFunc(answers, func(a fuzzy.Answer) bool { return a.Doubt == fuzzy.Undecided }) {
		r.undecided++
	}
	for k, a := range answers {
		r.prediction[k] = a.Centroid
		record = append(record, numberCell(a.Centroid))
	}
	for _, a := range answers {
		record = append(record, inert(a.Label))
		for _, grade := range a.Set.Grades {
			record = append(record, fuzzy.FormatNumber(math.Round(grade*1e4)/1e4))
		}
		record = append(record, make([]string, len(a.Set.Points)-len(a.Set.Grades))...)
	}
	return record, status, nil
}

// WithCentroids returns a view of the table in which words, such as "approve", in the column of an
// output of the rule base stand for the centroid of the set that they name.
func (t *Table) WithCentroids(base *fuzzy.RuleBase) *Table {
	if t == nil {
		return nil
	}
	view := *t
	view.columns = slices.Clone(t.columns)
	for k := range base.Outputs {
		if c, err := t.find(base.Outputs[k].Name); err == nil && c.worded {
			numeric := *c
			numeric.worded, numeric.meaning = false, base.Outputs[k].Set
			view.columns[slices.Index(t.columns, c)] = &numeric
		}
	}
	return &view
}

// replaceWords turns the words of a part into centroids, in the columns that have a meaning for them.
func (p *part) replaceWords(whole []*column) error {
	for i, c := range p.columns {
		if meaning := whole[i].meaning; meaning != nil {
			if _, err := p.readSets(c, meaning); err != nil {
				return err
			}
			c.codes, c.words = nil, nil
		}
	}
	return nil
}
