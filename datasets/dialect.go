package datasets

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// dialect is what the start of a text file says about the rest.
type dialect struct {
	layout
	sheet     bool // the separator is a comma, and lines lack their last cells if those are empty
	separator byte
	points    []byte   // the decimal mark of each column
	widths    [2]int   // that a line may have if the cells beyond the columns are empty
	firstLine int      // of the header or, without one, of the first row
	header    []string // its cells, if none is a number, so that no row could be mistaken for it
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

var separators = []byte{'\t', ';', ',', '|', blanks}

// chooseSeparator takes the one that splits the records most evenly, and into the most numbers.
func chooseSeparator(text []byte) byte {
	best, bestScore := byte(','), 0.0
	for _, separator := range separators {
		records, badLine := sampleRecords(text, separator, 100)
		records = slices.DeleteFunc(records, func(r record) bool { return isComment(r.cells) })
		width, fitting := usualWidth(records)
		if width < 2 && (len(records) == 0 || len(records[0].cells) < 2 || len(records) > 2) {
			continue
		}
		numbers, cells, commas, decimalCommas := 0, 0, 0, 0
		for _, r := range records[max(len(records)-10, 0):] {
			for _, cell := range r.cells[:min(len(r.cells), 100)] {
				if cell != "" {
					cells++
				}
				if commas += strings.Count(cell, ","); isNumber(cell) {
					numbers, decimalCommas = numbers+1, decimalCommas+strings.Count(cell, ",")
				}
			}
		}
		score := float64(fitting)/float64(len(records)) + float64(numbers)/float64(max(cells, 1))
		if width < 2 {
			score = 0.01 // enough to report a short line as one
		} else if fitting == len(records) && badLine == 0 {
			score++
		}
		// Splitting at decimal commas makes many numbers too, and must not win by that.
		if width > 1 && separator != ',' && separator != blanks && commas > 0 && decimalCommas == commas {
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
	most := 2000
	if d.sheet {
		most = 200 // as they are padded
	}
	records, badLine := sampleRecords(text, d.separator, most)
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
	records = nameRowNumbers(records)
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
	if d.separator == ',' && !slices.Contains(commas, true) {
		return
	}
	points := sure(".")
	mixed := slices.Contains(points, true)
	if !slices.Contains(commas, true) {
		for i := 0; !mixed && i < len(d.points); i++ {
			if d.mayGroupThousands(cellsOf(rows, i)) {
				d.points[i] = noPoint
			}
		}
		return
	}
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

// mayGroupThousands reports cells like 1.234 where decimal commas are usual, or beside ones like 750.
func (d *dialect) mayGroupThousands(cells []string) bool {
	hundreds := func(cell string) bool { return len(cell) == 3 && strings.Trim(cell, "0123456789") == "" }
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, ".") && likeThousands.MatchString(cell) }) &&
		(d.separator == ';' || slices.ContainsFunc(cells, hundreds))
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
