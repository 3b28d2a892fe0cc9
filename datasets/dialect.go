package datasets

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// dialect is what the start of a text file says about the rest.
type dialect struct {
	layout
	sheet     bool // the separator is a comma, and lines lack their last cells if those are empty
	separator byte
	points    []byte // the decimal mark of each column
	widths    [2]int // that a line may have if the cells beyond the columns are empty
	firstLine int    // of the header or, without one, of the first row
}

type emptyError struct{ file string }

func (e *emptyError) Error() string {
	return e.file + " is empty; it needs a line of column names, then a line for each row"
}

type record struct {
	cells []string
	line  int
}

// sampleRecords returns the first records that have any content.
func sampleRecords(text []byte, separator byte, most int) (records []record, badLine int) {
	badLine = eachRecord(text, separator, nil, func(cells []string, line int) bool {
		if filled(cells) > 0 {
			records = append(records, record{slices.Clone(cells), line})
		}
		return len(records) < most && len(cells) <= mostColumns
	})
	return records, badLine
}

// usualWidth is the commonest number of cells, and how many records have it.
func usualWidth(records []record) (width, fitting int) {
	counts := map[int]int{}
	for _, r := range records {
		if counts[len(r.cells)]++; counts[len(r.cells)] >= fitting {
			width, fitting = len(r.cells), counts[len(r.cells)]
		}
	}
	return width, fitting
}

// chooseSeparator takes the one that splits the records most evenly, and into the most numbers.
func chooseSeparator(text []byte) byte {
	best, bestScore := byte(','), 0.0
	for _, separator := range []byte{'\t', ';', ',', '|', blanks} {
		records, badLine := sampleRecords(text, separator, 100)
		records = slices.DeleteFunc(records, func(r record) bool { return isComment(r.cells) })
		width, fitting := usualWidth(records)
		if width < 2 && (len(records) == 0 || len(records[0].cells) < 2 || len(records) > 2) {
			continue
		}
		numbers, cells := 0, 0
		for _, r := range records[max(len(records)-10, 0):] {
			for _, cell := range r.cells[:min(len(r.cells), 100)] {
				if cell != "" {
					cells++
				}
				if isNumber(cell) {
					numbers++
				}
			}
		}
		score := float64(fitting)/float64(len(records)) + float64(numbers)/float64(max(cells, 1))
		if width < 2 {
			score = 0.01 // enough to report a short line as one
		} else if fitting == len(records) && badLine == 0 {
			score++
		}
		if score > bestScore && (separator != blanks || numbers > 0 && width > 1) {
			best, bestScore = separator, score
		}
	}
	return best
}

// examine finds the dialect. A record with all the expected names is the header, even if they look
// like numbers.
func (d *dialect) examine(text []byte, expected []string) error {
	if bytes.IndexByte(text[:min(len(text), 1024)], 0) >= 0 {
		return fmt.Errorf("%s is not a text table, nor gzip, Parquet, .npy or .xlsx; unpack it, or save it as CSV in UTF-8", d.file)
	}
	if firstLine, _, _ := bytes.Cut(text, []byte{'\n'}); d.sheet {
		d.separator = ','
	} else if len(expected) == 1 && gist(string(bytes.TrimSpace(firstLine))) == gist(expected[0]) {
		d.separator = '\t' // one column, in which a comma or a space separates nothing
	} else {
		d.separator = chooseSeparator(text)
	}
	records, badLine := sampleRecords(text, d.separator, 2000)
	if len(records) == 0 && badLine > 0 {
		return d.quoteError(badLine)
	} else if len(records) == 0 {
		return &emptyError{d.file}
	}
	widest := len(slices.MaxFunc(records, func(a, b record) int { return len(a.cells) - len(b.cells) }).cells)
	if err := checkColumns(d.file, widest); err != nil {
		return err
	}
	for i := 0; d.sheet && i < len(records); i++ {
		records[i].cells = append(records[i].cells, make([]string, widest-len(records[i].cells))...)
	}
	records, err := d.findStart(records, expected)
	if err != nil {
		return err
	}
	if err := d.nameColumns(records, expected); err != nil {
		return err
	}
	if !d.headerless {
		records = records[1:]
	}
	d.findPoints(records)
	return nil
}

// findStart drops the titles and comments above the header, and says whether there is one. It drops
// nothing that could be a row or the only line of names.
func (d *dialect) findStart(records []record, expected []string) ([]record, error) {
	const mostTitles = 50
	width, _ := usualWidth(records)
	used := make([]bool, width)
	for _, r := range records[len(records)/2:] {
		for i := 0; len(r.cells) == width && i < width; i++ {
			used[i] = used[i] || r.cells[i] != ""
		}
	}
	// The first column may lack a name: that is how pandas and R write their row labels.
	complete := func(cells []string) bool {
		for i, isUsed := range used {
			if isUsed && (i >= len(cells) || cells[i] == "" && i > 0) {
				return false
			}
		}
		return filled(cells) <= width || !slices.Contains(used, true)
	}
	below := func(i int) []record { return records[i+1 : min(i+51, len(records))] }
	start := 0 // after the comments
	for ; start+1 < len(records) && isComment(records[start].cells); start++ {
		names := records[start].cells
		if len(names[0]) == 1 && d.separator == blanks {
			names = names[1:] // as NumPy writes a header
		}
		if next := records[start+1].cells; complete(names) && !isComment(next) && headerEvidence(next, below(start+1)) != strong {
			records[start].cells = names
			return records[start:], nil
		}
	}
	short := true // each title fills at most half of the columns
	for i := start; i < min(len(records), start+mostTitles); i++ {
		if hasAll(records[i].cells, expected) && (i == start || !slices.ContainsFunc(expected, isNumber)) {
			return d.skipTitles(records, i), nil
		}
	}
	for i := start; i < min(len(records), start+mostTitles); i++ {
		cells := records[i].cells
		if complete(cells) {
			evidence := headerEvidence(cells, below(i))
			if next := i + 1; evidence != none && next+1 < len(records) && records[next].line > records[i].line+1 && records[next+1].line == records[next].line+1 &&
				complete(records[next].cells) && headerEvidence(records[next].cells, below(next)) == strong {
				short = false // a title as wide as the table, with a blank line under it
				continue
			}
			if i > start && (evidence == strong || evidence == weak && short) {
				return d.skipTitles(records, i), nil
			}
			break
		}
		short = short && 2*(len(cells)-countOf(cells, "")) <= width
	}
	first := records[start]
	if len(first.cells) < filled(records[(start+len(records))/2].cells) {
		return nil, fmt.Errorf("%s, line %d has %s, but the lines below have %d; name every column, and with commas between cells, write decimals with a point",
			d.file, first.line, count(len(first.cells), "cell"), len(records[(start+len(records))/2].cells))
	}
	d.headerless = headerEvidence(first.cells, below(start)) == none
	return records[start:], nil
}

func (d *dialect) skipTitles(records []record, titles int) []record {
	if titles > 0 {
		d.notes = append(d.notes, fmt.Sprintf("%s: the column names are on line %d; skipped what is above them", d.file, records[titles].line))
	}
	return records[titles:]
}

func (d *dialect) nameColumns(records []record, expected []string) error {
	first := records[0]
	columns := 1
	for _, r := range records {
		columns = max(columns, min(filled(r.cells), len(first.cells)))
	}
	if d.headerless && len(first.cells) == len(expected) {
		columns = len(expected)
	}
	usual, _ := usualWidth(records)
	d.firstLine, d.widths = first.line, [2]int{len(first.cells), max(usual, columns)}
	names := make([]string, columns)
	for i, name := range first.cells[:columns] {
		if !utf8.ValidString(name) {
			return d.encodingError(first.line)
		}
		if name == "" && i > 0 && !d.headerless && filled(cellsOf(records, i)) > 0 {
			return fmt.Errorf("%s, line %d: column %d has no name; name it or, if this line is a title, delete the lines above the column names", d.file, first.line, i+1)
		}
		if names[i] = strings.Clone(name); name == "" || d.headerless {
			names[i] = numberedName(i)
		}
	}
	d.names, d.positions = names, positionsOf(names)
	return nil
}

// A mark is surely decimal unless it could stand between thousands, as in 1,234.
var (
	withMark      = regexp.MustCompile(`^[-+]?\d*[.,]\d+([eE][-+]?\d+)?$`)
	likeThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// findPoints chooses each column's decimal mark, by its own sure cells or else by those of the file.
// A cell with the other mark is then refused, so nothing is guessed.
func (d *dialect) findPoints(rows []record) {
	d.points = bytes.Repeat([]byte{'.'}, len(d.names))
	sure := func(mark string) (columns []bool) {
		columns = make([]bool, len(d.names))
		for _, r := range rows {
			for i, cell := range r.cells[:min(len(r.cells), len(columns))] {
				columns[i] = columns[i] || strings.Contains(cell, mark) && withMark.MatchString(cell) && !likeThousands.MatchString(cell)
			}
		}
		return columns
	}
	commas := sure(",")
	if !slices.Contains(commas, true) {
		return
	}
	points := sure(".")
	mixed := slices.Contains(points, true)
	for i := range d.points {
		// Among commas that separate cells and points in numbers, "1,2" is more likely a list.
		if !mixed || commas[i] && !points[i] && d.separator != ',' {
			d.points[i] = ','
		}
	}
	if slices.Contains(d.points, ',') {
		d.notes = append(d.notes, d.file+" has decimal commas")
	}
}

func numberedName(i int) string { return "column" + strconv.Itoa(i+1) }

func cellsOf(records []record, column int) []string {
	var cells []string
	for _, r := range records {
		if column < len(r.cells) {
			cells = append(cells, r.cells[column])
		}
	}
	return cells
}

func countOf(cells []string, cell string) (n int) {
	for _, other := range cells {
		if other == cell {
			n++
		}
	}
	return n
}

func hasAll(cells, names []string) bool {
	if len(names) == 0 || len(cells) < len(names) {
		return false
	}
	positions := positionsOf(cells)
	return !slices.ContainsFunc(names, func(name string) bool { return lookUp(positions, name) == nil })
}

// isComment reports a line that begins as comments do in MATLAB's, NumPy's and gnuplot's data.
func isComment(cells []string) bool {
	return slices.ContainsFunc([]string{"#", "%", "//"}, func(mark string) bool {
		return cells[0] == mark || strings.HasPrefix(cells[0], mark+" ") ||
			strings.HasPrefix(cells[0], mark) && len(cells) == 1 && mark != "#"
	})
}

func isNumber(cell string) bool {
	number, ok := fuzzy.ParseNumber(cell)
	return ok && !math.IsNaN(number) || !ok && dressedNumber.MatchString(cell)
}

// evidence is how sure it is that a line holds names, and is not a row like those below it.
type evidence int

const (
	none evidence = iota
	weak
	strong // it has no numbers, and a word stands above some
)

func headerEvidence(first []string, below []record) evidence {
	numbers, recurring, counting, unlike, aboveNumbers := 0, 0, 0, false, false
	for i, name := range first {
		if name == strconv.Itoa(i) || name == strconv.Itoa(i-1) && first[0] == "" || i == 0 && name == "" {
			counting++
		}
		if isNumber(name) {
			numbers++
			continue
		}
		cells := cellsOf(below, i)
		if _, missing := fuzzy.ParseNumber(name); missing || slices.Contains(cells, name) {
			recurring++
		} else if !aboveNumbers {
			aboveNumbers = slices.ContainsFunc(cells, isNumber)
			// A word above a few categories that it is not one of.
			unlike = unlike || len(cells) >= 10 && len(slices.Compact(slices.Sorted(slices.Values(cells)))) <= len(cells)/10
		}
	}
	switch {
	case aboveNumbers && numbers == 0:
		return strong
	case aboveNumbers || unlike || numbers == 0 && recurring < len(first):
		return weak
	case counting == len(first) && counting > 2: // 0,1,2,... is the header that pandas gives to an array
		return weak
	}
	return none
}
