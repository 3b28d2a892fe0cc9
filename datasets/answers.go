package datasets

import (
	"bytes"
	"encoding/csv"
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

// writeAnswers writes the centroid of each output, and then for each its label and its set.
func (p *predictions) writeAnswers(next chunk, inputs fields, setsOf func(row int) []fuzzy.SampledSet) error {
	run := rowsPerRun(len(inputs) + len(answerNames(p.model)))
	statuses, undecided := make([]fuzzy.Status, next.rows), make([]bool, next.rows)
	if err := writeHeader(p.out, &p.header); err != nil {
		return err
	}
	err := writeInOrder(p.out, (next.rows+run-1)/run, func(part int, text *bytes.Buffer) (err error) {
		out, row := csv.NewWriter(text), make([]float64, len(inputs))
		var record []string
		for r := part * run; r < min((part+1)*run, next.rows); r++ {
			var answers []fuzzy.Answer
			inputs.read(r, row)
			if answers, statuses[r], err = answer(p.model, row, r, setsOf); err != nil {
				return next.locate(&fuzzy.RowError{Err: err}, []int{r})
			}
			undecided[r] = slices.ContainsFunc(answers, func(a fuzzy.Answer) bool { return a.Doubt == fuzzy.Undecided })
			record = appendAnswers(next.keptCells(record[:0], r), answers)
			if err := out.Write(record); err != nil {
				return err
			}
		}
		out.Flush()
		return out.Error()
	})
	for r, status := range statuses {
		if p.add(status); undecided[r] {
			p.undecided++
		}
	}
	return err
}

func answer(model *fuzzy.Model, row []float64, r int, setsOf func(row int) []fuzzy.SampledSet) (_ []fuzzy.Answer, _ fuzzy.Status, err error) {
	if setsOf != nil {
		if sets := setsOf(r); sets != nil {
			if model, err = model.Given(sets); err != nil {
				return nil, 0, err
			}
		}
	}
	return model.Answers(row)
}

func appendAnswers(record []string, answers []fuzzy.Answer) []string {
	for _, a := range answers {
		record = append(record, numberCell(a.Centroid))
	}
	for _, a := range answers {
		record = append(record, inert(a.Label))
		for _, grade := range a.Set.Grades {
			record = append(record, fuzzy.FormatNumber(math.Round(grade*1e4)/1e4))
		}
		record = append(record, make([]string, len(a.Set.Points)-len(a.Set.Grades))...)
	}
	return record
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
