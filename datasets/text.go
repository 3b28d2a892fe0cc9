package datasets

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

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
	parser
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

func openText(r io.Reader, name string, given hints) (*source, error) {
	charset, err := given.encoding()
	if err != nil {
		return nil, err
	}
	decoded := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(charset.NewDecoder())))
	f := &textFile{source: decoded, nextLine: max(given.Header, 1)}
	f.file, f.hints = name, given
	if err := skipLines(decoded, f.nextLine-1); err != nil && !errors.Is(err, io.EOF) {
		return nil, cannotRead(name, err)
	}
	const fewestLines, longestStart = 20, 8 << 20
	first := block{line: f.nextLine}
	for !f.ended && f.nextLine < first.line+fewestLines && len(first.text) < longestStart {
		b, err := f.nextBlock()
		if err != nil {
			return nil, err
		}
		first.text = append(first.text, b.text...)
	}
	if err := f.sniffText(first); err != nil {
		return nil, err
	}
	return &source{layout: f.layout, next: func([]int) (_ job, err error) {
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

// skipLines takes no heed of quotation marks, which a title may have anywhere.
func skipLines(r *bufio.Reader, lines int) error {
	for lines > 0 {
		b, err := r.ReadByte()
		if err != nil {
			return err
		}
		if next, _ := r.Peek(1); b == '\n' || b == '\r' && string(next) != "\n" {
			lines--
		}
	}
	return nil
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
	if f.Charset != "" { // whose decoder puts a mark for what it cannot read
		if at := bytes.Index(b.text, []byte(string(utf8.RuneError))); at >= 0 {
			return block{}, f.encodingError(f.file, b.line+bytes.Count(b.text[:at], []byte{'\n'}))
		}
	}
	f.nextLine += bytes.Count(b.text, []byte{'\n'})
	return b, nil
}

func (p *parser) parse(b block, into *chunk) (err error) {
	into.reserve(min(bytes.Count(b.text, []byte{'\n'}), len(b.text)/len(p.names)) + 1)
	misses := 0
	quick := func(record string, line int) bool {
		if line += b.line - 1; line <= p.firstLine || len(into.keep) > 0 || misses > 4+into.rows/4 {
			return false
		}
		if added := p.addNumerals(record, into.columns); added < len(into.columns) {
			for _, c := range into.columns[:added] {
				c.truncate(into.rows)
			}
			misses++
			return false
		}
		into.addRow(line)
		return true
	}
	badLine := eachRecord(b.text, p.Delimiter, quick, func(cells []string, line int) bool {
		err = p.addRecord(record{cells: cells, line: b.line - 1 + line}, into)
		return err == nil
	})
	if badLine > 0 {
		return p.quoteError(b.line - 1 + badLine)
	}
	return err
}

// addRecord adds the row that a record holds, if it holds one. It changes the record's cells.
func (p *parser) addRecord(r record, into *chunk) error {
	if r.line < p.firstLine || r.line == p.firstLine && !p.headerless {
		return nil
	}
	cells, kept := r.cells, len(into.kept)
	for p.sheet && len(cells) < len(p.names) {
		cells = append(cells, "")
	}
	for i := 0; i < len(into.keep) && len(cells) >= len(p.names); i++ {
		into.kept = append(into.kept, cells[into.keep[i]])
	}
	trimAll(cells)
	n := filled(cells)
	fits := p.sheet || len(cells) == len(p.names) || slices.Contains(p.widths[:], len(cells))
	switch {
	case p.header != nil && p.repeatsHeader(cells):
		into.headers++
		into.kept = into.kept[:kept]
		return nil
	case n == 0 && !fits:
		into.kept = into.kept[:kept]
		return nil
	case n > len(p.names) || !fits:
		return p.raggedError(r.line, cells)
	case n == 0 && len(cells) > 1:
		into.emptyRows++
	}
	for i, c := range into.columns {
		if i < len(r.stored) && r.stored[i] != "" {
			c.addStored(cells[i], r.stored[i])
		} else if !c.add(cells[i], p.points[i]) {
			return p.encodingError(p.file, r.line)
		}
	}
	into.addRow(r.line)
	return nil
}

// addRow counts a row whose cells have been added.
func (c *chunk) addRow(line int) {
	if last := len(c.lines) - 1; last < 0 || c.lines[last].line-c.lines[last].row != line-c.rows {
		c.lines = append(c.lines, lineMark{c.rows, line})
	}
	c.rows++
}

// addNumerals adds the cells of a line for as long as they are plain numerals, and counts them.
func (p *parser) addNumerals(record string, columns []*column) int {
	for i, c := range columns {
		for len(record) > 0 && record[0] == ' ' {
			record = record[1:]
		}
		point := p.points[i]
		if point == p.Delimiter {
			return i
		}
		number, format, length := scanNumeral(record, point)
		if length == 0 {
			return i
		}
		rest := record[length:]
		last := i == len(columns)-1
		if last && rest != "\n" && rest != "\r\n" || !last && (rest == "" || rest[0] != p.Delimiter) {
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

func (p *parser) quoteError(line int) error {
	return fmt.Errorf(`%s, line %d: a quotation mark is stray or never closed; put the whole cell in quotes, and write "" for a quote inside it`, p.file, line)
}

func (p *parser) raggedError(line int, record []string) error {
	cells := len(record)
	if err := checkColumns(p.file, cells); err != nil {
		return err
	}
	if isComment(record) {
		return fmt.Errorf("%s, line %d is a comment among the rows; delete it, or move it to the top", p.file, line)
	}
	advice := "quote any that holds the separator"
	if p.Delimiter == blanks {
		advice = "with blanks between them, write NA for a missing one and quote any that holds a space"
	}
	return fmt.Errorf("%s, line %d has %s, but line %d has %d; give every line the same cells, and %s; "+
		"if %s is not the separator, give --delimiter, and if the names are on another line, --header",
		p.file, line, english.Plural(cells, "cell", ""), p.firstLine, len(p.names), advice, strconv.Quote(string(p.Delimiter)))
}
