package datasets

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"path"
	"slices"
	"sort"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Table is named columns of numbers and text, as they were read.
type Table struct {
	name                     string // of the file, for messages
	columns                  []*column
	positions                map[string][]int // of the columns that have each name, and each gistKey
	rows                     int
	headerless, unnamedFirst bool
	notes                    []string // on how it was read
	// store holds the cells of a whole table that was read; only its parts have them in their columns.
	store *store
	// excluded is nil, or rows that have no weight.
	excluded rowSet

	lines      []lineMark // or nil, for rows that are not on lines
	rowsBefore int        // in the same file, for such rows
	takesWords bool       // in the columns of numbers, for readWords to read
}

// lineMark says that a row is on a line of the file, and that the next rows follow line by line.
type lineMark struct{ row, line int }

// NewTable makes a table of numeric columns, which it keeps without copying. NaN is a missing
// value. Messages call the table by its name.
func NewTable(name string, names []string, columns [][]float64) (*Table, error) {
	if len(columns) == 0 || len(columns) != len(names) {
		return nil, fmt.Errorf("%s: there are %d names for %d columns", name, len(names), len(columns))
	}
	for i, values := range columns {
		if len(values) != len(columns[0]) {
			return nil, fmt.Errorf("%s: column %q has %d values, but %q has %d", name, names[i], len(values), names[0], len(columns[0]))
		}
	}
	return numericTable(name, names, columns), nil
}

func numericTable(name string, names []string, columns [][]float64) *Table {
	t := &Table{name: name, positions: positionsOf(names), rows: len(columns[0])}
	for i, values := range columns {
		t.columns = append(t.columns, &column{name: names[i], at: i, numbers: values})
	}
	return t
}

// Name is what messages call the table: the path of its file, if it has one.
func (t *Table) Name() string { return t.name }

// Len is the number of rows.
func (t *Table) Len() int { return t.rows }

// Columns lists the names of the columns.
func (t *Table) Columns() []string { return columnNames(t.columns) }

func columnNames(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

// Numbers returns the values of a numeric column, with NaN for missing ones. Do not change them.
func (t *Table) Numbers(name string) ([]float64, error) {
	c, err := t.find(name)
	if err != nil {
		return nil, err
	}
	if t.store == nil {
		return c.numbers, t.requireNumbers(c, "")
	}
	numbers := make([]float64, 0, t.rows)
	err = t.each(pass{columns: []*column{c}}, func(p *part) error {
		numbers = append(numbers, p.columns[0].numbers...)
		return p.requireNumbers(p.columns[0], "")
	})
	return numbers, err
}

// WriteCSV writes the table so that Read gives the same values.
func (t *Table) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	record := t.Columns()
	if err := out.Write(record); err != nil {
		return err
	}
	err := t.each(pass{columns: t.columns}, func(p *part) (err error) {
		for r := 0; err == nil && r < p.rows; r++ {
			for i, c := range p.columns {
				record[i] = cmp.Or(c.text(r), "NA") // an empty cell alone on its line would not be a row
			}
			err = out.Write(record)
		}
		return err
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}

// find returns the one column that has the name or, failing that, its gist.
func (t *Table) find(name string) (*column, error) {
	switch at := lookUp(t.positions, name); {
	case len(at) == 0:
		return nil, t.noColumn(name)
	case len(at) == 1:
		return t.columns[at[0]], nil
	case t.columns[at[0]].name != name:
		return nil, fmt.Errorf("%s: %q could be the column %q or %q; name it exactly", t.name, name, t.columns[at[0]].name, t.columns[at[1]].name)
	default:
		return nil, fmt.Errorf("%s: columns %d and %d are both named %q; rename one", t.name, at[0]+1, at[1]+1, name)
	}
}

func (t *Table) has(name string) bool { return lookUp(t.positions, name) != nil }

func lookUp(positions map[string][]int, name string) []int {
	if at := positions[name]; at != nil {
		return at
	}
	return positions[gistKey(name)]
}

func gistKey(name string) string { return "\xff" + gist(name) }

func positionsOf(names []string) map[string][]int {
	positions := make(map[string][]int, 2*len(names))
	for i, name := range names {
		key := gistKey(name)
		positions[name], positions[key] = append(positions[name], i), append(positions[key], i)
	}
	return positions
}

func (t *Table) noColumn(name string) error {
	return fmt.Errorf("%s has no column %q; its columns are %s", t.name, name, list(t.Columns()))
}

// gist is what is left of a text without the differences that a reader overlooks: letter case,
// spaces and underscores, a final full stop, the mark of a comment, and the several codes for one letter.
func gist(text string) string {
	return strings.TrimSuffix(withoutGaps.Replace(strings.ToLower(norm.NFKC.String(strings.TrimPrefix(text, "# ")))), ".")
}

var withoutGaps = strings.NewReplacer(" ", "", "_", "", "\t", "", "\n", "", "\u200b", "", "\ufeff", "")

// selectColumns returns the columns that the patterns of a flag name, in the patterns' order.
// A pattern that is a column's name means only that column.
func (t *Table) selectColumns(flag string, patterns []string) ([]*column, error) {
	var selected []*column
	taken := map[*column]bool{}
	for _, pattern := range patterns {
		matched, err := t.named(strings.TrimSpace(pattern))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		for _, c := range matched {
			if !taken[c] {
				selected, taken[c] = append(selected, c), true
			}
		}
	}
	return selected, nil
}

// named returns the columns that a pattern fits in the strictest way that any does.
func (t *Table) named(pattern string) ([]*column, error) {
	those := func(fits func(name string) bool) []*column {
		return slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return !fits(c.name) })
	}
	if t.positions[pattern] != nil {
		return those(func(name string) bool { return name == pattern }), nil
	}
	if matched := those(func(name string) bool { return matchesGlob(pattern, name) }); len(matched) > 0 {
		return matched, nil
	}
	if !t.has(pattern) {
		lower := strings.ToLower(pattern)
		if matched := those(func(name string) bool { return matchesGlob(lower, strings.ToLower(name)) }); len(matched) > 0 {
			return matched, nil
		}
	}
	c, err := t.find(pattern)
	return []*column{c}, err
}

// matchesGlob is path.Match in which a slash, as in "flow m3/h", is an ordinary character.
func matchesGlob(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matched
}

// place names a row for a message: by its line if it came from a file.
func (t *Table) place(row int) string {
	if t.store != nil {
		place, only := t.name, newRowSet(t.rows)
		only.add(row)
		_ = t.each(pass{rows: only, sparse: true}, func(p *part) error { // failing that, the name will do
			place = p.place(p.chosen[0])
			return errEnough
		})
		return place
	}
	if t.lines == nil {
		return fmt.Sprintf("%s, row %d", t.name, t.line(row))
	}
	return fmt.Sprintf("%s, line %d", t.name, t.line(row))
}

// line is the number by which place names a row.
func (t *Table) line(row int) int {
	if t.lines == nil {
		return t.rowsBefore + row + 1
	}
	mark := t.lines[sort.Search(len(t.lines), func(i int) bool { return t.lines[i].row > row })-1]
	return mark.line + row - mark.row
}

func (t *Table) cellError(row int, c *column, format string, args ...any) error {
	return fmt.Errorf("%s, column %q: %s", t.place(row), c.name, fmt.Sprintf(format, args...))
}

// list joins the first few names.
func list(names []string) string {
	const most = 12
	shown := make([]string, min(len(names), most))
	for i := range shown {
		shown[i] = fuzzy.Printable(names[i])
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}
