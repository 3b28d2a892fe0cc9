package datasets

import (
	"encoding/csv"
	"fmt"
	"io"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Table is named columns of numbers and text, as they were read.
type Table struct {
	name       string // of the file, for messages
	columns    []*column
	rows       int
	headerless bool
	lines      []lineMark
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
	t := &Table{name: name, rows: len(columns[0])}
	for i, values := range columns {
		t.columns = append(t.columns, &column{name: names[i], numbers: values})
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
	return c.numbers, t.requireNumbers(c, "")
}

// WriteCSV writes the table so that Read gives the same values.
func (t *Table) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	record := t.Columns()
	for r := 0; ; r++ {
		if err := out.Write(record); err != nil {
			return err
		}
		if r == t.rows {
			out.Flush()
			return out.Error()
		}
		for i, c := range t.columns {
			if record[i] = c.text(r); record[i] == "" {
				record[i] = "NA" // an empty cell alone on its line would not be a row
			}
		}
	}
}

// find returns the one column that has the name.
func (t *Table) find(name string) (*column, error) {
	names := t.Columns()
	i := slices.Index(names, name)
	if i < 0 {
		return nil, t.noColumn(name)
	}
	if again := slices.Index(names[i+1:], name); again >= 0 {
		return nil, fmt.Errorf("%s: columns %d and %d are both named %q; rename one", t.name, i+1, i+again+2, name)
	}
	return t.columns[i], nil
}

func (t *Table) noColumn(name string) error {
	for _, c := range t.columns {
		if strings.EqualFold(c.name, name) {
			return fmt.Errorf("%s has no column %q, but it has %q; names must match exactly", t.name, name, c.name)
		}
	}
	return fmt.Errorf("%s has no column %q; its columns are %s", t.name, name, list(t.Columns()))
}

// selectColumns returns the columns that the patterns of a flag name, in the patterns' order.
// A pattern that is a column's name means only that column.
func (t *Table) selectColumns(flag string, patterns []string) ([]*column, error) {
	var selected []*column
	for _, pattern := range patterns {
		pattern = strings.TrimSpace(pattern)
		exact, found := slices.Contains(t.Columns(), pattern), false
		for _, c := range t.columns {
			if c.name == pattern || !exact && matchesGlob(pattern, c.name) {
				if found = true; !slices.Contains(selected, c) {
					selected = append(selected, c)
				}
			}
		}
		if !found {
			return nil, fmt.Errorf("%s: %w", flag, t.noColumn(pattern))
		}
	}
	return selected, nil
}

// matchesGlob is path.Match in which a slash, as in "flow m3/h", is an ordinary character.
func matchesGlob(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matched
}

// place names a row for a message: by its line if it came from a file.
func (t *Table) place(row int) string {
	after := sort.Search(len(t.lines), func(i int) bool { return t.lines[i].row > row })
	if after == 0 {
		return fmt.Sprintf("%s, row %d", t.name, row+1)
	}
	mark := t.lines[after-1]
	return fmt.Sprintf("%s, line %d", t.name, mark.line+row-mark.row)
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

// count writes "1 row" or "2 rows".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
