package datasets

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	blockSize          = 128 << 10
	blockSizePerColumn = 1 << 10 // so that a block of a wide table still has many rows
)

// textFile cuts CSV into blocks of whole records.
type textFile struct {
	dialect
	source   io.Reader
	rest     []byte // read, but not yet in a block
	nextLine int
	ended    bool
	spare    [][]byte // buffers of blocks that have been used
}

// block is whole records, the first of which is on the given line.
type block struct {
	text []byte
	line int
}

// openText reads CSV, or the rows of a sheet that have been written as CSV.
func openText(r io.Reader, name string, expected []string, sheet bool) (*source, error) {
	f := &textFile{source: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nextLine: 1}
	f.file, f.sheet = name, sheet
	const fewestLines, longestStart = 20, 8 << 20
	first := block{line: 1}
	for !f.ended && f.nextLine <= fewestLines && len(first.text) < longestStart {
		b, err := f.nextBlock()
		if err != nil {
			return nil, err
		}
		first.text = append(first.text, b.text...)
	}
	if err := f.examine(first.text, expected); err != nil {
		return nil, err
	}
	return &source{layout: f.layout, next: func() (_ job, err error) {
		b := first
		if first = (block{}); b.line == 0 && f.ended {
			return nil, nil
		} else if b.line == 0 {
			b, err = f.nextBlock()
		}
		return func(into *chunk) error {
			into.release = func() { f.spare = append(f.spare, b.text) }
			return f.parse(b, into)
		}, err
	}}, nil
}

func (f *textFile) nextBlock() (block, error) {
	length := min(max(blockSize, len(f.names)*blockSizePerColumn), longestRecord/8)
	var text []byte
	if last := len(f.spare) - 1; last >= 0 {
		text, f.spare = f.spare[last][:0], f.spare[:last]
	}
	text, end := append(text, f.rest...), 0
	for end == 0 && !f.ended {
		if len(text) > longestRecord {
			return block{}, fmt.Errorf("%s, line %d: the row is over %d MB long, which is the limit; look for a stray quotation mark", f.file, f.nextLine, longestRecord>>20)
		}
		// Splitting a row takes memory for each cell, so far too many are refused before that.
		for _, separator := range separators {
			if err := checkColumns(f.file, bytes.Count(text[:endOfContent(text)], []byte{separator})/20); err != nil {
				return block{}, err
			}
		}
		have := len(text)
		wanted := max(length, min(2*have, longestRecord+1))
		for text = slices.Grow(text, wanted-have); len(text) < wanted && !f.ended; {
			n, err := f.source.Read(text[len(text):wanted])
			if text, f.ended = text[:len(text)+n], errors.Is(err, io.EOF); err != nil && !f.ended {
				return block{}, cannotRead(f.file, err)
			}
		}
		if end = len(text); !f.ended {
			end = endOfRecords(text)
		}
		end = endOfContent(text[:end])
	}
	b := block{text[:end], f.nextLine}
	f.rest = append(f.rest[:0], text[end:]...)
	replaceLoneReturns(b.text)
	f.nextLine += bytes.Count(b.text, []byte{'\n'})
	return b, nil
}

func (d *dialect) parse(b block, into *chunk) (err error) {
	into.reserve(min(bytes.Count(b.text, []byte{'\n'}), len(b.text)/len(d.names)) + 1)
	previous := -1
	addRow := func(line int) {
		if line != previous+1 {
			into.lines = append(into.lines, lineMark{into.rows, line})
		}
		previous = line
		into.rows++
	}
	misses := 0
	quick := func(record string, line int) bool {
		if line += b.line - 1; line <= d.firstLine || len(into.keep) > 0 || misses > 4+into.rows/4 {
			return false
		}
		if added := d.addNumerals(record, into.columns); added < len(into.columns) {
			for _, c := range into.columns[:added] {
				c.truncate(into.rows)
			}
			misses++
			return false
		}
		addRow(line)
		return true
	}
	badLine := eachRecord(b.text, d.separator, quick, func(cells []string, line int) bool {
		if line += b.line - 1; line < d.firstLine || line == d.firstLine && !d.headerless {
			return true
		}
		if d.header != nil && d.repeatsHeader(cells) {
			into.headers++
			return true
		}
		n := filled(cells)
		fits := len(cells) == len(d.names) || slices.Contains(d.widths[:], len(cells))
		if n == 0 && (!fits || d.sheet) {
			return true
		} else if n == 0 && len(cells) > 1 {
			into.emptyRows++
		}
		for d.sheet && len(cells) < len(d.names) {
			cells = append(cells, "")
		}
		if n > len(d.names) || !fits && !d.sheet {
			err = d.raggedError(line, cells)
			return false
		}
		for i, c := range into.columns {
			if !c.add(cells[i], d.points[i]) {
				err = d.encodingError(line)
				return false
			}
		}
		for _, i := range into.keep {
			if d.points[i] == ',' && !into.columns[i].isWord(into.rows) { // beside decimal points, 6,683 would read as thousands
				cells[i] = strings.Replace(cells[i], ",", ".", 1)
			}
			into.kept = append(into.kept, cells[i])
		}
		addRow(line)
		return true
	})
	if badLine > 0 {
		return d.quoteError(b.line - 1 + badLine)
	}
	return err
}

// addNumerals adds the cells of a line for as long as they are plain numerals, and counts them.
func (d *dialect) addNumerals(record string, columns []*column) int {
	for i, c := range columns {
		for len(record) > 0 && record[0] == ' ' {
			record = record[1:]
		}
		point := d.points[i]
		if point == d.separator {
			return i
		}
		number, format, length := scanNumeral(record, point)
		if length == 0 {
			return i
		}
		rest := record[length:]
		if last := i == len(columns)-1; last && rest != "\n" && rest != "\r\n" || !last && (rest == "" || rest[0] != d.separator) {
			return i
		}
		if format == irregularFormat || c.codes != nil {
			c.addNumeral(number, format, record[:length])
		} else { // the same, without a call
			c.numbers, c.formats = append(c.numbers, number), append(c.formats, format)
		}
		record = rest[1:]
	}
	return len(columns)
}

func (d *dialect) quoteError(line int) error {
	return fmt.Errorf(`%s, line %d: a quotation mark is stray or never closed; put the whole cell in quotes, and write "" for a quote inside it`, d.file, line)
}

func (d *dialect) encodingError(line int) error {
	return fmt.Errorf("%s, line %d: the text is not UTF-8; save the file as CSV UTF-8", d.file, line)
}

func (d *dialect) raggedError(line int, record []string) error {
	cells := len(record)
	if err := checkColumns(d.file, cells); err != nil {
		return err
	}
	if isComment(record) {
		return fmt.Errorf("%s, line %d is a comment among the rows; delete it, or move it to the top", d.file, line)
	}
	advice := "quote any that holds the separator"
	if d.separator == blanks {
		advice = "with blanks between them, write NA for a missing one and quote any that holds a space"
	}
	return fmt.Errorf("%s, line %d has %s, but line %d has %d; give every line the same cells, and %s",
		d.file, line, english.Plural(cells, "cell", ""), d.firstLine, len(d.names), advice)
}
