package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/order"
)

// Checkpoints of formats 1 and 2 hold only a digest of the prepared rows. This file rebuilds their
// layouts, bit for bit. It checks little, since a wrong layout fails to match the digest.

// oldJob is such a checkpoint, with what its release may have found: that the table was a log, or
// that it was sorted by a target.
type oldJob struct {
	format      int
	log, sorted bool
}

// OldLayouts stands for the layouts that a checkpoint of format 1 or 2 may have had, the likeliest
// first. Prepare rebuilds each from the table.
func OldLayouts(format int) []*Layout {
	return []*Layout{
		{old: &oldJob{format: format}},
		{old: &oldJob{format: format, log: true}},
		{old: &oldJob{format: format, sorted: true}},
	}
}

func (o oldJob) rebuild(t *Table, r roles, spec Spec) (layout Layout, err error) {
	r = o.roles(r, spec)
	var d Data
	var skipped rowSet
	switch {
	case spec.Grades:
		err = d.takeGrades(t, r, spec)
	case spec.Schema != nil:
		d.Schema, skipped, err = o.adopt(t, spec)
	default:
		d.Schema, skipped, err = o.learn(t, r, spec)
	}
	if err == nil && spec.GradeTargets && !d.Schema.Classifies() {
		err = d.gradeTargets(t, r)
	}
	if err != nil {
		return layout, err
	}
	layout = Layout{Schema: d.Schema, Skipped: skipped.list()}
	l, err := t.without(layout.Skipped).label(d.Schema, spec.Weight)
	if err != nil {
		return layout, err
	}
	held, generator := newRowSet(t.rows), rand.NewPCG(spec.Seed, 0)
	by := unsplit
	if !spec.Grades {
		by, err = o.split(l, held, r.group, spec, rand.New(generator))
	}
	return layout, cmp.Or(err, layout.keep(held, by, generator))
}

// roles takes a date as any other column, and in format 1 a row label too.
func (o oldJob) roles(r roles, spec Spec) roles {
	columns := slices.Concat(r.inputs, r.dates)
	if o.format == 1 {
		columns = append(columns, r.rowLabels...)
	}
	if len(spec.Targets) == 0 {
		columns = append(columns, r.targets...)
	}
	columns = slices.DeleteFunc(columns, func(c *column) bool { return slices.Contains(r.ignored, c) })
	slices.SortFunc(columns, func(a, b *column) int { return a.at - b.at })
	for i, c := range columns {
		if !slices.Contains(r.text, c) {
			columns[i] = c.withSerialDates()
		}
	}
	r.inputs = columns
	if last := len(columns) - 1; len(spec.Targets) == 0 {
		r.inputs, r.targets = columns[:last], columns[last:]
	}
	return r
}

func (o oldJob) learn(t *Table, r roles, spec Spec) (schema fuzzy.Schema, skipped rowSet, err error) {
	if err := r.keepBlankWordsInText(t); err != nil {
		return schema, nil, err
	}
	rows, _, err := t.usableRows(r.targets, r.weight)
	if err != nil {
		return schema, nil, err
	}
	declared, inputs := setOf(r.text), len(r.inputs)
	mayBeText := setOf(append(r.text, r.targets[0]))
	surveys, skipped, err := o.survey(t, slices.Concat(r.inputs, r.targets), rows, mayBeText, func(i int, s *survey) bool {
		return !declared[s.column] && (i < inputs || spec.Task != Classify)
	})
	for i, s := range surveys {
		binary := i == inputs && len(r.targets) == 1 && spec.Task == Auto && s.isBinary()
		column := oldNumbers(s, i >= inputs)
		if declared[s.column] || s.holdsText() || binary || i >= inputs && spec.Task == Classify {
			column = oldCategories(t, s)
		}
		if i >= inputs {
			schema.Outputs = append(schema.Outputs, column)
		} else if column.IsText() || column.Min < column.Max {
			schema.Inputs = append(schema.Inputs, column)
		}
	}
	if err == nil && len(schema.Inputs) == 0 {
		err = fmt.Errorf("%s has no input to learn from", t.name)
	}
	return schema, skipped, err
}

func (o oldJob) adopt(t *Table, spec Spec) (schema fuzzy.Schema, skipped rowSet, err error) {
	l, err := t.label(*spec.Schema, spec.Weight)
	if err != nil {
		return schema, nil, err
	}
	columns, inputs := l.models, len(spec.Schema.Inputs)
	isNumeric := func(i int, _ *survey) bool { return !columns[i].IsText() }
	surveys, skipped, err := o.survey(t, l.columns[:len(columns)], l.rows, nil, isNumeric)
	for i, s := range surveys {
		c, learnt := &columns[i], oldNumbers(s, i >= inputs)
		if c.IsText() || s.numerals == 0 {
			continue
		}
		if c.Scale == 0 {
			c.Mean, c.Scale, c.Fill = learnt.Mean, learnt.Scale, learnt.Fill
			if learnt.Max-learnt.Min <= 1e-9*(c.Max-c.Min) {
				c.Scale = cmp.Or(c.Max-c.Min, 1)
			}
		}
		if c.Min == 0 && c.Max == 0 {
			c.Min, c.Max = learnt.Min, learnt.Max
		}
		c.Min, c.Max = min(c.Min, learnt.Min), max(c.Max, learnt.Max)
	}
	return fuzzy.Schema{Inputs: columns[:inputs:inputs], Outputs: columns[inputs:]}, skipped, err
}

// survey skips the rows with a value far beyond the bulk of a numeric column, unless they are many.
func (o oldJob) survey(t *Table, columns []*column, rows rowSet, mayBeText map[*column]bool,
	isNumeric func(int, *survey) bool) (surveys []*survey, skipped rowSet, err error) {
	const spans, leastValues = 50, 30
	if surveys, err = t.survey(columns, rows, mayBeText); err != nil {
		return nil, nil, err
	}
	skipped = newRowSet(t.rows)
	for i, s := range surveys {
		if !isNumeric(i, s) || len(s.sample) < leastValues || s.words > 0 {
			continue
		}
		low, high := order.Bulk(s.sample, max(1, len(s.sample)/100), spans*float64(o.format-1))
		margin, row := spans*(high-low), 0
		t.inOrder(s.column, func(numbers []float64) bool {
			for _, value := range numbers {
				if (value < low-margin || value > high+margin) && rows.has(row) {
					skipped.add(row)
				}
				row++
			}
			return true
		})
	}
	if skipped.len() == 0 || 20*skipped.len() > rows.len() {
		return surveys, nil, nil
	}
	surveys, err = t.survey(columns, rows.without(skipped), mayBeText)
	return surveys, skipped, err
}

func oldNumbers(s *survey, isTarget bool) fuzzy.Column {
	c := fuzzy.Column{Name: s.name, Mean: s.min, Scale: 1, Min: s.min, Max: s.max, Fill: s.min}
	if s.min < s.max {
		span, n := s.max-s.min, float64(s.numerals)
		shift := s.sum / n
		c.Mean, c.Scale, c.Fill = s.roughMean+shift*span, span*math.Sqrt(s.squares/n-shift*shift), order.Median(s.sample)
	}
	if isTarget {
		c.Fill = c.Mean
	}
	return c
}

// oldCategories merges numerals by value, and has no category for missing cells. It gives none at
// all to a column that was left out.
func oldCategories(t *Table, s *survey) fuzzy.Column {
	counts := map[cell]int{}
	for value, count := range s.counts {
		counts[cell{word: value.word, number: value.number}] += count
	}
	c, n, present := fuzzy.Column{Name: s.name}, len(counts), s.words+s.numerals
	if len(s.counts) > mostCategories || n < 2 || n >= 5 && 10*n >= 9*present || n > 50 && 2*n > present {
		return c
	}
	commonest, spellings := 0, oldSpellings(t, s.column)
	for i, key := range slices.SortedFunc(maps.Keys(counts), func(x, y cell) int {
		return cmp.Or(cmp.Compare(x.word, y.word), cmp.Compare(x.number, y.number))
	}) {
		c.Categories = append(c.Categories, cmp.Or(spellings[key], key.String()))
		if counts[key] > commonest {
			c.Fill, commonest = float64(i), counts[key]
		}
	}
	return c
}

// oldSpellings has each number's first spelling that is not its shortest.
func oldSpellings(t *Table, c *column) map[cell]string {
	spellings := map[cell]string{}
	_ = t.eachColumn(pass{columns: []*column{c}}, func(_ int, c *column, _ []int) { // the next pass reports a failure
		for row, number := range c.numbers {
			key := cell{number: number}
			if isPresent(number) && spellings[key] == "" && c.text(row) != key.String() {
				spellings[key] = c.text(row)
			}
		}
	})
	return spellings
}

// split first draws what the tests for a leak and for a log drew from the same generator.
func (o oldJob) split(l *labelled, held rowSet, group *column, spec Spec, random *rand.Rand) (scheme, error) {
	if l.n >= 20 && len(l.schema.Inputs) > 1 {
		random.Shuffle(min(l.n, 1000), func(int, int) {})
	}
	if spec.Valid != nil || l.n < 10 {
		return unsplit, nil
	}
	plan, guessed := splitPlan{scheme: atRandom, group: group}, group == nil && spec.Split == SplitAuto
	for i := 0; guessed && l.n >= 40 && !o.sorted && i < 1000; i++ {
		lag := 1 + random.IntN(l.n/10)
		random.IntN(l.n - lag)
	}
	if spec.Split == SplitTime || guessed && o.log {
		plan.scheme = byTime
	} else if group != nil {
		plan.scheme = byGroup
	}
	_, err := l.setAside(held, plan, spec, random)
	return plan.scheme, err
}
