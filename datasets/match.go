package datasets

import (
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// field is a table's column read as a model's: it gives raw values.
type field struct {
	*column
	model *fuzzy.Column
	// For text, the category of each word's code and of each numeral.
	ofCode    []float64
	ofNumeral map[float64]float64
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
	f.ofCode, f.ofNumeral = []float64{math.NaN()}, map[float64]float64{}
	for _, word := range c.words {
		f.ofCode = append(f.ofCode, model.Category(word))
	}
	for r, number := range c.numbers {
		if _, known := f.ofNumeral[number]; !known && isPresent(number) {
			f.ofNumeral[number] = model.Category(c.text(r))
		}
	}
	return f, nil
}

func (f *field) value(row int) float64 {
	switch number := f.numbers[row]; {
	case f.ofCode == nil || f.missing(row):
		return number
	case f.isWord(row):
		return f.ofCode[f.codes[row]]
	default:
		return f.ofNumeral[number]
	}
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

// match finds a model's inputs in the table, and its outputs if they are wanted.
func (t *Table) match(schema fuzzy.Schema, withTargets bool) (inputs, targets fields, err error) {
	wanted := slices.Clone(schema.Inputs)
	if withTargets {
		wanted = append(wanted, schema.Outputs...)
	}
	byPosition := t.matchesByPosition(wanted)
	if all := len(schema.Inputs) + len(schema.Outputs); byPosition && len(t.columns) != len(wanted) && len(t.columns) != all {
		return nil, nil, fmt.Errorf("%s has no header, and has %s where the model needs %d (%s); add a line of column names",
			t.name, count(len(t.columns), "column"), len(wanted), list(namesOf(wanted)))
	}
	matched := make(fields, len(wanted))
	err = forEach(len(wanted), func(i int) (err error) {
		var c *column
		if byPosition {
			c = t.columns[i]
		} else if c, err = t.find(wanted[i].Name); err != nil {
			return err
		}
		matched[i], err = t.newField(c, &wanted[i])
		return err
	})
	return matched[:len(schema.Inputs)], matched[len(schema.Inputs):], err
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

func (g *gaps) count(fs fields, rows []int) {
	if g.columns == nil {
		g.missing, g.unseen, g.example = make([]int, len(fs)), make([]int, len(fs)), make([]string, len(fs))
		for _, f := range fs {
			g.columns = append(g.columns, f.model)
		}
	}
	inParallel(len(fs), func(i int) {
		f := &fs[i]
		for _, r := range rows {
			if value := f.value(r); !isPresent(value) {
				g.missing[i]++
			} else if value == fuzzy.Unseen && f.model.IsText() {
				if g.unseen[i]++; g.unseen[i] == 1 {
					g.example[i] = f.text(r)
				}
			}
		}
	})
}

func (g *gaps) notes(file string) []string {
	var missing, unseen []string
	for i, c := range g.columns {
		if g.missing[i] > 0 {
			fill := "the training median, " + fuzzy.FormatNumber(c.Fill)
			if c.Stated {
				fill = "the middle of its range, " + fuzzy.FormatNumber(c.Fill)
			} else if c.IsText() {
				fill = "the commonest category, " + fuzzy.Printable(c.Categories[int(c.Fill)])
			}
			missing = append(missing, fmt.Sprintf("%s: filled %s of %q with %s", file, count(g.missing[i], "missing value"), c.Name, fill))
		}
		if g.unseen[i] > 0 {
			unseen = append(unseen, fmt.Sprintf("%s: %q has a category unseen in training, such as %.40q, in %s; it matches none of the known ones",
				file, c.Name, g.example[i], count(g.unseen[i], "row")))
		}
	}
	return append(fewOf(missing, file+": filled missing values in"), fewOf(unseen, file+": found unseen categories in")...)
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
	var names []string
	byPosition := false
	for _, f := range fs {
		names, byPosition = append(names, f.model.Name), byPosition || f.name != f.model.Name
	}
	if !byPosition {
		return nil
	}
	return []string{fmt.Sprintf("%s has no header; its columns are taken in order as %s", file, list(names))}
}
