package datasets

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// layout is what the start of a file says about the rest.
type layout struct {
	file       string
	separator  rune
	names      []string
	positions  map[string][]int
	headerless bool
	firstLine  int // of the header or, without one, of the first row
}

func newReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // or it would swallow empty cells
	return reader
}

// sampleRecords returns the first records that have any content, and the line of the first.
func sampleRecords(text []byte, separator rune) (records [][]string, firstLine int, err error) {
	const enough = 50
	reader := newReader(text, separator)
	for len(records) < enough {
		record, err := reader.Read()
		if err != nil {
			return records, firstLine, err
		}
		for i := range record {
			record[i] = strings.TrimSpace(record[i])
		}
		if strings.Join(record, "") == "" {
			continue
		}
		if records = append(records, record); len(records) == 1 {
			firstLine, _ = reader.FieldPos(0)
		}
	}
	return records, firstLine, nil
}

// chooseSeparator takes the one that splits the most records as it splits the first.
func chooseSeparator(text []byte) rune {
	best, bestScore := ',', 0
	for _, separator := range "\t;," {
		records, _, _ := sampleRecords(text, separator)
		score := 0
		for _, record := range records {
			if len(record) > 1 && len(record) == len(records[0]) {
				score += 100
			} else if len(record) > 1 {
				score++ // enough to report a title as a title
			}
		}
		if score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

// readLayout examines the start of a file. A first record with all the expected names is a header,
// even if they look like numbers.
func readLayout(file string, text []byte, expected []string) (layout, error) {
	l := layout{file: file, separator: chooseSeparator(text)}
	if bytes.IndexByte(text[:min(len(text), 1024)], 0) >= 0 {
		return l, fmt.Errorf("%s is not a text table; unpack it, or save it as CSV in UTF-8", file)
	}
	records, firstLine, err := sampleRecords(text, l.separator)
	if len(records) == 0 {
		if quoting := new(csv.ParseError); errors.As(err, &quoting) {
			return l, l.quoteError(quoting.StartLine)
		}
		return l, fmt.Errorf("%s is empty; it needs a line of column names, then a line for each row", file)
	}
	l.names, l.firstLine = records[0], firstLine
	if typical := len(records[len(records)/2]); typical > len(l.names) {
		return l, fmt.Errorf("%s, line %d has %s, but the lines below have %d; delete any title above the column names, name every column, and write decimals with a point",
			file, firstLine, count(len(l.names), "cell"), typical)
	}
	named := len(expected) > 0 && !slices.ContainsFunc(expected, func(name string) bool { return !slices.Contains(l.names, name) })
	l.headerless = !named && !isHeader(records[0], records[1:])
	for i, name := range l.names {
		if !utf8.ValidString(name) {
			return l, l.encodingError(firstLine)
		}
		// The first column may lack a name: that is how pandas and R write their row labels.
		if name == "" && i > 0 && !l.headerless && slices.ContainsFunc(cellsOf(records[1:], i), func(cell string) bool { return cell != "" }) {
			return l, fmt.Errorf("%s, line %d: column %d has no name; name it or, if this line is a title, delete the lines above the column names", file, firstLine, i+1)
		}
		if name == "" || l.headerless {
			l.names[i] = numberedName(i)
		}
	}
	l.positions = positionsOf(l.names)
	return l, nil
}

func numberedName(i int) string { return "column" + strconv.Itoa(i+1) }

func cellsOf(records [][]string, column int) []string {
	var cells []string
	for _, record := range records {
		if column < len(record) {
			cells = append(cells, record[column])
		}
	}
	return cells
}

func isNumber(cell string) bool {
	number, ok := fuzzy.ParseNumber(cell)
	return ok && !math.IsNaN(number) || dressedNumber.MatchString(cell)
}

// isHeader tells a line of names from a row like those below it.
func isHeader(first []string, below [][]string) bool {
	numbers, recurring, counting := 0, 0, 0
	for i, name := range first {
		cells := cellsOf(below, i)
		if name == strconv.Itoa(i) {
			counting++
		}
		if _, missing := fuzzy.ParseNumber(name); isNumber(name) {
			numbers++
		} else if missing || slices.Contains(cells, name) {
			recurring++
		} else if slices.ContainsFunc(cells, isNumber) || len(cells) >= 10 && len(slices.Compact(slices.Sorted(slices.Values(cells)))) <= len(cells)/10 {
			return true // a word above numbers, or above a few categories that it is not one of
		}
	}
	if counting == len(first) && counting > 2 {
		return true // 0,1,2,... is the header that pandas gives to an array
	}
	return numbers == 0 && recurring < len(first)
}

func (l layout) quoteError(line int) error {
	return fmt.Errorf(`%s, line %d: a quotation mark is stray or never closed; put the whole cell in quotes, and write "" for a quote inside it`, l.file, line)
}

func (l layout) encodingError(line int) error {
	return fmt.Errorf("%s, line %d: the text is not UTF-8; save the file as CSV UTF-8", l.file, line)
}

func (l layout) raggedError(line, cells int) error {
	return fmt.Errorf("%s, line %d has %s, but line %d has %d; give every line the same cells, and quote any that holds the separator",
		l.file, line, count(cells, "cell"), l.firstLine, len(l.names))
}
