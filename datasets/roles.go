package datasets

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// roles are the columns of a table by their use.
type roles struct {
	inputs, targets, text []*column
	weight, group, time   *column
	// dates are never inputs, but they and the ignored columns may decide the split.
	dates, ignored []*column
	// rowLabels have no use.
	rowLabels []*column
}

func (t *Table) assignRoles(spec Spec) (r roles, err error) {
	if spec.Valid != nil && (spec.Group != "" || spec.Time != "" || spec.Split != SplitAuto) {
		return r, errors.New("--valid gives the validation rows, so --split and --group have none to choose, " +
			"nor has --time; use one or the other")
	}
	if spec.Time != "" && spec.Split == SplitRandom {
		return r, errors.New("--time sets the latest rows aside, and --split random any; use one or the other")
	}
	if len(t.columns) == 1 {
		return r, fmt.Errorf("%s has only one column; it needs inputs and a target, separated by "+
			"commas, tabs, semicolons or blanks, or by what --delimiter gives", t.name)
	}
	ignored, err := t.selectColumns("--ignore", spec.Ignore)
	if err != nil {
		return r, err
	}
	if r.targets, err = t.selectColumns("--target", spec.Targets); err != nil {
		return r, err
	}
	if r.text, err = t.selectColumns("--text", spec.Text); err != nil {
		return r, err
	}
	if r.weight, err = t.weightColumn(spec.Weight); err != nil {
		return r, err
	}
	if spec.Group != "" {
		if r.group, err = t.find(spec.Group); err != nil {
			return r, fmt.Errorf("--group: %w", err)
		}
	}
	if spec.Time != "" {
		if r.time, err = t.find(spec.Time); err != nil {
			return r, fmt.Errorf("--time: %w", err)
		}
	}
	// Where --target and --ignore both match a column, the one that names it exactly wins.
	isIgnored := setOf(ignored)
	r.targets = slices.DeleteFunc(r.targets, func(c *column) bool {
		isNamed := func(pattern string) bool { return gist(pattern) == gist(c.name) }
		return isIgnored[c] && (slices.ContainsFunc(spec.Ignore, isNamed) || !slices.ContainsFunc(spec.Targets, isNamed))
	})
	isTarget := setOf(r.targets)
	for _, c := range t.columns {
		if c != r.weight && c != r.group && !isIgnored[c] && !isTarget[c] {
			r.inputs = append(r.inputs, c)
		} else if isIgnored[c] && !isTarget[c] && c != r.weight {
			r.ignored = append(r.ignored, c)
		}
	}
	r.setLabelsAside(t, spec)
	if !spec.Grades {
		r.setDatesAside(t)
	}
	if last := len(r.inputs) - 1; len(spec.Targets) == 0 && last >= 0 {
		r.inputs, r.targets = r.inputs[:last], r.inputs[last:]
	}
	if len(r.inputs) == 0 && len(r.dates) > 0 && spec.Schema == nil {
		return r, fmt.Errorf("%s has no input to learn from: %q is a date, which only orders the rows; "+
			"add inputs such as the month or earlier values of the target", t.name, r.dates[0].name)
	}
	if len(r.targets) == 0 || len(r.inputs)+len(r.dates) == 0 {
		return r, fmt.Errorf("%s: --target and --ignore must leave at least one target and one input", t.name)
	}
	used := slices.Concat(r.inputs, r.targets)
	return r, parallel.Try(len(used), func(i int) error {
		_, err := t.find(used[i].name)
		return err
	})
}

// Reading a file with row labels and saving it again gives them these names, in pandas and in readr.
var rowLabelName = regexp.MustCompile(`^(Unnamed: 0(\.\d+)?|\.\.\.1)$`)

// setLabelsAside takes from the inputs the row labels that pandas and R write: whole numbers, in any
// order, under no name. Words there are left to the test for identifiers, which grades do not get.
func (r *roles) setLabelsAside(t *Table, spec Spec) {
	var others, labels []*column
	for _, c := range r.inputs {
		unnamed := c.at == 0 && t.unnamedFirst || rowLabelName.MatchString(c.name)
		if unnamed && !slices.Contains(r.text, c) && (c.worded && spec.Grades || t.holdsWholeNumbers(c)) {
			labels = append(labels, c)
		} else {
			others = append(others, c)
		}
	}
	if len(others)+min(len(r.targets), 1) >= 2 { // or they are a series' only input
		r.inputs, r.rowLabels = others, labels
	}
}

func (t *Table) holdsWholeNumbers(c *column) bool {
	whole := true
	t.inOrder(c, func(numbers []float64) bool {
		whole = !slices.ContainsFunc(numbers, func(v float64) bool { return v != math.Trunc(v) })
		return whole
	})
	return whole
}

// keepBlankWordsInText makes a word such as None a category among numerals, where the column is
// declared as text or mostly holds such words.
func (r *roles) keepBlankWordsInText(t *Table) error {
	var places []**column
	var worded []*column
	for _, list := range [][]*column{r.inputs, r.targets} {
		for i, c := range list {
			if c.blanked && !c.worded {
				places, worded = append(places, &list[i]), append(worded, c.withBlankWords())
			}
		}
	}
	if worded == nil {
		return nil
	}
	surveys, err := t.survey(worded, nil, nil)
	for i := 0; err == nil && i < len(worded); i++ {
		if declared := slices.Index(r.text, *places[i]); declared >= 0 {
			r.text[declared], *places[i] = worded[i], worded[i]
		} else if surveys[i].holdsText() {
			*places[i] = worded[i]
		}
	}
	return err
}

func setOf(columns []*column) map[*column]bool {
	set := make(map[*column]bool, len(columns))
	for _, c := range columns {
		set[c] = true
	}
	return set
}
