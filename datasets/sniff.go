package datasets

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// parser turns the records of a text file, or of a sheet, into rows.
type parser struct {
	hints // with the delimiter and the header filled in
	layout
	sheet     bool     // lines lack their last cells if those are empty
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
	// stored is nil for text. For a sheet it has the number behind each cell that holds one, or "".
	stored []string
}

// sampleRecords returns the first records that have any content.
func sampleRecords(text []byte, separator byte, most int) (records []record, badLine int) {
	badLine = eachRecord(text, separator, nil, func(cells []string, line int) bool {
		if trimAll(cells); filled(cells) > 0 {
			records = append(records, record{cells: slices.Clone(cells), line: line})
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

// sniffText fills in the dialect from the first block of a text file.
func (p *parser) sniffText(first block) error {
	if bytes.IndexByte(first.text[:min(len(first.text), 1024)], 0) >= 0 {
		return fmt.Errorf("%s is not a text table, nor gzip, Parquet, .npy or .xlsx; unpack it or, if it is UTF-16, "+
			"add --charset utf-16le", p.file)
	}
	firstLine, _, _ := bytes.Cut(first.text, []byte{'\n'})
	switch {
	case p.Delimiter != 0:
	case len(p.Names) == 1 || len(p.expected) == 1 && gist(string(bytes.TrimSpace(firstLine))) == gist(p.expected[0]):
		p.Delimiter = '\t' // one column, in which a comma or a space separates nothing
	default:
		p.Delimiter = chooseSeparator(first.text)
	}
	const sampled = 2000
	records, badLine := sampleRecords(first.text, p.Delimiter, sampled)
	if len(records) == 0 && badLine > 0 {
		return p.quoteError(first.line - 1 + badLine)
	}
	for i := range records {
		records[i].line += first.line - 1
	}
	return p.sniff(records)
}

// sniff finds the header, the names and the decimal marks from the first records that have any
// content. If the dialect gives the header's line, they start there.
func (p *parser) sniff(records []record) (err error) {
	if len(records) == 0 && p.Header > 1 || len(records) > 0 && p.Header > 0 && records[0].line != p.Header {
		return fmt.Errorf("--header: %s has nothing on line %d", p.file, p.Header)
	}
	if len(records) == 0 {
		return &emptyError{p.file}
	}
	widest := len(slices.MaxFunc(records, func(a, b record) int { return len(a.cells) - len(b.cells) }).cells)
	if err := checkColumns(p.file, widest); err != nil {
		return err
	}
	for i := 0; p.sheet && i < len(records); i++ {
		records[i].cells = append(records[i].cells, make([]string, widest-len(records[i].cells))...)
	}
	switch p.Header {
	case 0:
		records, err = p.findHeader(nameRowNumbers(records))
	case NoHeader:
		records = withoutComments(records)
	default:
		records = nameRowNumbers(records)
	}
	if err != nil {
		return err
	}
	if err := p.nameColumns(records); err != nil {
		return err
	}
	if !p.headerless {
		records = records[1:]
	}
	p.findPoints(records)
	return nil
}

// A mark is surely decimal unless it could stand between thousands, as in 1,234.
var (
	withMark      = regexp.MustCompile(`^[-+]?\d*[.,]\d+([eE][-+]?\d+)?$`)
	likeThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// findPoints chooses each column's decimal mark, by its own sure cells or else by those of the file.
// A cell with the other mark is then refused, so nothing is guessed.
func (p *parser) findPoints(rows []record) {
	p.points = bytes.Repeat([]byte{cmp.Or(p.Decimal, '.')}, len(p.names))
	if p.Decimal != 0 {
		return
	}
	sure := func(mark string) (columns []bool) {
		columns = make([]bool, len(p.names))
		for _, r := range rows {
			for i, cell := range r.cells[:min(len(r.cells), len(columns))] {
				columns[i] = columns[i] || strings.Contains(cell, mark) && withMark.MatchString(cell) &&
					!likeThousands.MatchString(cell)
			}
		}
		return columns
	}
	commas := sure(",")
	if p.Delimiter == ',' && !slices.Contains(commas, true) {
		return
	}
	points := sure(".")
	mixed := slices.Contains(points, true)
	if !slices.Contains(commas, true) {
		for i := 0; !mixed && i < len(p.points); i++ {
			if mayGroupThousands(cellsOf(rows, i)) {
				p.points[i] = noPoint
			}
		}
		return
	}
	for i := range p.points {
		// Among commas that separate cells and points in numbers, "1,2" is more likely a list.
		if !mixed || commas[i] && !points[i] && p.Delimiter != ',' {
			p.points[i] = ','
		}
	}
	if slices.Contains(p.points, ',') {
		p.notes = append(p.notes, p.file+" has decimal commas (--decimal overrides this)")
	}
}

// mayGroupThousands reports cells like 1.234 beside ones like 750.
func mayGroupThousands(cells []string) bool {
	hundreds := func(cell string) bool { return len(cell) == 3 && strings.Trim(cell, "0123456789") == "" }
	thousands := func(cell string) bool { return strings.Contains(cell, ".") && likeThousands.MatchString(cell) }
	return slices.ContainsFunc(cells, thousands) && slices.ContainsFunc(cells, hundreds)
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
