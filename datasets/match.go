package datasets

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// field is a table's column read as a model's: it gives raw values.
type field struct {
	*column
	model *fuzzy.Column
	ofRow []float64 // for text, the category of each row
}

func (t *Table) newField(c *column, model *fuzzy.Column) (field, error) {
	f := field{column: c, model: model}
	if model.Grade {
		return f, t.requireGrades(c)
	}
	if !model.IsText() && t.takesWords {
		return f, t.requireFinite(c)
	}
	if !model.IsText() {
		return f, t.requireNumbers(c, "")
	}
	f.ofRow = c.categories(model)
	return f, nil
}

// categories gives what model.Category does for each cell as it was written.
func (c *column) categories(model *fuzzy.Column) []float64 {
	ofText, isValue := make(map[string]float64, len(model.Categories)), map[float64]bool{0: true, 1: true}
	for i, category := range slices.Backward(model.Categories) {
		ofText[norm.NFC.String(category)] = float64(i)
		if number, ok := fuzzy.ParseNumber(category); ok && isPresent(number) {
			isValue[number] = true
		}
	}
	// Only truth values, missing ones and numerals can match another spelling, which takes a search.
	find := func(value cell) float64 {
		text := value.String()
		if category, known := ofText[text]; known {
			return category
		}
		truth := strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
		if truth || value.missing || value.word == "" && isValue[value.number] {
			return model.Category(text)
		}
		return fuzzy.Unseen
	}
	ofCode, ofCell := make([]float64, len(c.words)), map[cell]float64{}
	for code, word := range c.words {
		ofCode[code] = find(cell{word: word})
	}
	values := make([]float64, len(c.numbers))
	for r := range values {
		if c.isWord(r) {
			values[r] = ofCode[c.codes[r]-1]
			if values[r] != fuzzy.Unseen || c.storedDate(r) == "" {
				continue
			}
		}
		value := c.storedCell(r)
		category, known := ofCell[value]
		if !known {
			category = find(value)
			ofCell[value] = category
		}
		values[r] = category
	}
	return values
}

func (f *field) value(row int) float64 {
	if f.ofRow != nil {
		return f.ofRow[row]
	}
	return f.numbers[row]
}

// fields are a table's columns in the order of a model's inputs, or of its outputs.
type fields []field

func (fs fields) read(row int, into []float64) {
	for i := range fs {
		into[i] = fs[i].value(row)
	}
}

// gather lays the raw values of some rows end to end.
func (fs fields) gather(rows []int) []float64 {
	values := make([]float64, len(rows)*len(fs))
	for i, r := range rows {
		fs.read(r, values[i*len(fs):])
	}
	return values
}

// match finds a model's inputs in a table whose cells are in memory.
func (t *Table) match(schema fuzzy.Schema) (fields, error) {
	columns, err := t.columnsFor(schema, len(schema.Inputs))
	if err != nil {
		return nil, err
	}
	return t.fieldsOf(columns, schema.Inputs)
}

func (t *Table) fieldsOf(columns []*column, models []fuzzy.Column) (matched fields, err error) {
	matched = make(fields, len(models))
	for i := 0; err == nil && i < len(models); i++ {
		matched[i], err = t.newField(columns[i], &models[i])
	}
	return matched, err
}

// columnsFor finds the first n of a model's inputs and outputs.
func (t *Table) columnsFor(schema fuzzy.Schema, n int) ([]*column, error) {
	all := slices.Concat(schema.Inputs, schema.Outputs)
	columns, err := t.findColumns(all, n)
	for i, c := range columns {
		if !all[i].IsText() {
			columns[i] = c.withSerialDates()
		}
	}
	return columns, err
}

func (t *Table) findColumns(all []fuzzy.Column, n int) ([]*column, error) {
	if t.matchesByPosition(all[:n]) {
		if len(t.columns) != n && len(t.columns) != len(all) {
			return nil, fmt.Errorf("%s has no header, and has %s where the model needs %d (%s); "+
				"add a line of column names, or give them in --names, or their line in --header",
				t.name, english.Plural(len(t.columns), "column", ""), n, list(namesOf(all[:n])))
		}
		return slices.Clone(t.columns[:n]), nil
	}
	columns := make([]*column, n)
	var names map[string][]int
	for i := range columns {
		c, err := t.find(all[i].Name)
		if err != nil {
			return nil, err
		}
		if columns[i] = c; c.name == all[i].Name {
			continue
		}
		if names == nil {
			names = positionsOf(namesOf(all))
		}
		if alike := names[gistKey(c.name)]; len(alike) > 1 {
			return nil, fmt.Errorf("%s has no column %q, and %q will not do, as the model has both %q and %q; name them exactly",
				t.name, all[i].Name, c.name, all[alike[0]].Name, all[alike[1]].Name)
		}
	}
	return columns, nil
}

// InputNamed returns the name of the one input that a column of the given name would serve as,
// whatever its letter case and spaces. If there is none, it returns the given name.
func InputNamed(schema fuzzy.Schema, name string) string {
	if slices.ContainsFunc(schema.Inputs, func(c fuzzy.Column) bool { return c.Name == name }) {
		return name
	}
	if at := lookUp(positionsOf(namesOf(schema.Inputs)), name); len(at) == 1 {
		return schema.Inputs[at[0]].Name
	}
	return name
}

// matchesByPosition is true of a table with no header, unless the model has its numbered names.
func (t *Table) matchesByPosition(wanted []fuzzy.Column) bool {
	return t.headerless && slices.ContainsFunc(wanted, func(c fuzzy.Column) bool { return !t.has(c.Name) })
}

func namesOf(columns []fuzzy.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// gaps counts, for each of a model's columns, the values that were missing or never seen before.
type gaps struct {
	columns         []*fuzzy.Column
	missing, unseen []int
	example         []string // of an unseen category
}

// merge adds the counts of later rows.
func (g *gaps) merge(later gaps) {
	if g.columns == nil {
		*g = later
		return
	}
	for i := range later.columns {
		g.missing[i], g.unseen[i], g.example[i] = g.missing[i]+later.missing[i], g.unseen[i]+later.unseen[i], cmp.Or(g.example[i], later.example[i])
	}
}

func (g *gaps) count(fs fields, rows []int) {
	if g.columns == nil {
		g.missing, g.unseen, g.example = make([]int, len(fs)), make([]int, len(fs)), make([]string, len(fs))
		for _, f := range fs {
			g.columns = append(g.columns, f.model)
		}
	}
	for i := range fs {
		f := &fs[i]
		if !f.model.IsText() && !slices.ContainsFunc(f.numbers, math.IsNaN) {
			continue
		}
		for _, r := range rows {
			if value := f.value(r); !isPresent(value) {
				g.missing[i]++
			} else if value == fuzzy.Unseen && f.model.IsText() {
				if g.unseen[i]++; g.unseen[i] == 1 {
					g.example[i] = strings.Clone(f.text(r))
				}
			}
		}
	}
}

func (g *gaps) notes(file string) []string {
	var missing, unseen []string
	for i, c := range g.columns {
		if g.missing[i] > 0 {
			missing = append(missing, file+": "+missingTreatment(c, g.missing[i]).Text)
		}
		if g.unseen[i] > 0 {
			unseen = append(unseen, fmt.Sprintf("%s: %q has a category unseen in training, such as %.40q, in %s; it matches none of the known ones",
				file, c.Name, g.example[i], english.Plural(g.unseen[i], "row", "")))
		}
	}
	return append(fewOf(missing, file+": found missing values in"),
		fewOf(unseen, file+": found unseen categories in")...)
}

// fewOf keeps a wide table from burying the other notes under one for each column.
func fewOf(notes []string, summary string) []string {
	const most = 8
	if len(notes) <= most+1 {
		return notes
	}
	return append(notes[:most], fmt.Sprintf("%s %d more columns", summary, len(notes)-most))
}

func positionNote(file string, fs fields) []string {
	columns, models := make([]*column, len(fs)), make([]fuzzy.Column, len(fs))
	for i, f := range fs {
		columns[i], models[i] = f.column, *f.model
	}
	return matchNotes(file, columns, models)
}

// matchNotes says how columns were found that do not have the model's exact names.
func matchNotes(file string, columns []*column, models []fuzzy.Column) []string {
	var respelt []string
	for i, c := range columns {
		if name := models[i].Name; c.name != name && gist(c.name) != gist(name) {
			return []string{fmt.Sprintf("%s has no header; its columns are taken in order as %s "+
				"(--names overrides this)", file, list(namesOf(models)))}
		} else if c.name != name {
			respelt = append(respelt, fmt.Sprintf("%q as %q", c.name, name))
		}
	}
	if respelt == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s: took %s", file, list(respelt))}
}
