package datasets

import (
	"encoding/csv"
	"fmt"
	"io"
	"path"
	"sort"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Table is named columns of numbers and text, as they were read.
type Table struct {
	name       string // of the file, for messages
	columns    []*column
	positions  map[string][]int // of the columns that have each name
	rows       int
	headerless bool
	lines      []lineMark
	takesWords bool // in the columns of numbers, for readWords to read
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
	switch at := t.positions[name]; len(at) {
	case 0:
		return nil, t.noColumn(name)
	case 1:
		return t.columns[at[0]], nil
	default:
		return nil, fmt.Errorf("%s: columns %d and %d are both named %q; rename one", t.name, at[0]+1, at[1]+1, name)
	}
}

func (t *Table) has(name string) bool { return t.positions[name] != nil }

func positionsOf(names []string) map[string][]int {
	positions := make(map[string][]int, len(names))
	for i, name := range names {
		positions[name] = append(positions[name], i)
	}
	return positions
}

func (t *Table) noColumn(name string) error {
	for _, c := range t.columns {
		if gist(c.name) == gist(name) {
			return fmt.Errorf("%s has no column %q, but it has %q; names must match exactly", t.name, name, c.name)
		}
	}
	return fmt.Errorf("%s has no column %q; its columns are %s", t.name, name, list(t.Columns()))
}

// gist is what is left of a text without the differences that a reader overlooks: letter case,
// spaces and underscores, a final full stop, and the several codes for one letter.
func gist(text string) string {
	return strings.TrimSuffix(withoutGaps.Replace(strings.ToLower(norm.NFKC.String(text))), ".")
}

var withoutGaps = strings.NewReplacer(" ", "", "_", "")

// selectColumns returns the columns that the patterns of a flag name, in the patterns' order.
// A pattern that is a column's name means only that column.
func (t *Table) selectColumns(flag string, patterns []string) ([]*column, error) {
	var selected []*column
	taken := map[*column]bool{}
	for _, pattern := range patterns {
		pattern = strings.TrimSpace(pattern)
		exact, found := t.has(pattern), false
		for _, c := range t.columns {
			if c.name == pattern || !exact && matchesGlob(pattern, c.name) {
				if found = true; !taken[c] {
					selected, taken[c] = append(selected, c), true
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
	if t.lines == nil {
		return fmt.Sprintf("%s, row %d", t.name, row+1)
	}
	return fmt.Sprintf("%s, line %d", t.name, t.line(row))
}

func (t *Table) line(row int) int {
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

// count writes "1 row" or "2 rows".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
