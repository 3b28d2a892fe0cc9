package datasets

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	blockSize          = 256 << 10
	blockSizePerColumn = 2 << 10 // so that a block of a wide table still has many rows
	longestRecord      = 64 << 20
)

// scanner reads a file as a series of small tables, parsing several at once.
type scanner struct {
	layout
	source   io.Reader
	first    *block // read to find the layout, and not yet parsed
	rest     []byte // read, but not yet in a block
	nextLine int
	ended    bool
}

// block is whole records, the first of which is on the given line.
type block struct {
	text []byte
	line int
}

// chunk is the rows of a block, with each row's kept cells as they were written.
type chunk struct {
	*Table
	kept []string
}

func newScanner(r io.Reader, name string, expected []string) (*scanner, error) {
	s := &scanner{layout: layout{file: name}, source: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nextLine: 1}
	first, err := s.nextBlock()
	if err != nil {
		return nil, err
	}
	s.first = &first
	s.layout, err = readLayout(name, first.text, expected)
	return s, err
}

func (s *scanner) nextBlock() (block, error) {
	if first := s.first; first != nil {
		s.first = nil
		return *first, nil
	}
	size := min(max(blockSize, len(s.names)*blockSizePerColumn), longestRecord/4)
	buffer := bytes.NewBuffer(append(make([]byte, 0, len(s.rest)+size+bytes.MinRead), s.rest...))
	end := 0
	for end == 0 && !s.ended {
		if buffer.Len() > longestRecord {
			return block{}, fmt.Errorf("%s, line %d: the row is over %d MB long; look for a stray quotation mark", s.file, s.nextLine, longestRecord>>20)
		}
		_, err := io.CopyN(buffer, s.source, int64(max(size, buffer.Len())))
		if s.ended = errors.Is(err, io.EOF); s.ended {
			end = buffer.Len()
		} else if err != nil {
			return block{}, cannotRead(s.file, err)
		} else {
			end = endOfRecords(buffer.Bytes())
		}
	}
	b := block{buffer.Bytes()[:end], s.nextLine}
	s.rest = buffer.Bytes()[end:]
	replaceLoneReturns(b.text)
	s.nextLine += bytes.Count(b.text, []byte{'\n'})
	return b, nil
}

// endOfRecords returns the offset after the last line break that is outside quotes, or 0.
func endOfRecords(text []byte) int {
	text = bytes.TrimSuffix(text, []byte{'\r'}) // its line feed may be still to come
	quotes := bytes.Count(text, []byte{'"'})
	for i := len(text) - 1; i >= 0; i-- {
		if text[i] == '"' {
			quotes--
		} else if (text[i] == '\n' || text[i] == '\r') && quotes%2 == 0 {
			return i + 1
		}
	}
	return 0
}

// replaceLoneReturns mends the line endings of old Macs, which encoding/csv does not know.
func replaceLoneReturns(text []byte) {
	for i := bytes.IndexByte(text, '\r'); i >= 0; i = bytes.IndexByte(text, '\r') {
		if i+1 == len(text) || text[i+1] != '\n' {
			text[i] = '\n'
		}
		text = text[i+1:]
	}
}

// each passes the chunks to use in the file's order, keeping the cells of the given columns.
func (s *scanner) each(keep []int, use func(chunk) error) error {
	for s.first != nil || !s.ended {
		var blocks []block
		for len(blocks) < 2*runtime.GOMAXPROCS(0) && (s.first != nil || !s.ended) {
			b, err := s.nextBlock()
			if err != nil {
				return err
			}
			blocks = append(blocks, b)
		}
		chunks := make([]chunk, len(blocks))
		err := forEach(len(blocks), func(i int) (err error) {
			chunks[i], err = s.parse(blocks[i], keep)
			return err
		})
		for i := 0; err == nil && i < len(chunks); i++ {
			err = use(chunks[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// emptyTable has the file's columns, with room for some rows.
func (l layout) emptyTable(room int) *Table {
	t := &Table{name: l.file, positions: l.positions, headerless: l.headerless}
	for _, name := range l.names {
		t.columns = append(t.columns, &column{name: name, numbers: make([]float64, 0, room)})
	}
	return t
}

func (l layout) parse(b block, keep []int) (chunk, error) {
	t := chunk{Table: l.emptyTable(min(bytes.Count(b.text, []byte{'\n'}), len(b.text)/len(l.names)) + 1)}
	reader := newReader(b.text, l.separator)
	reader.ReuseRecord = true
	for previous := -1; ; {
		record, err := reader.Read()
		if err != nil {
			if quoting := new(csv.ParseError); errors.As(err, &quoting) {
				return t, l.quoteError(b.line - 1 + quoting.StartLine)
			}
			return t, nil // the end: reading from memory cannot fail in any other way
		}
		line, _ := reader.FieldPos(0)
		line += b.line - 1
		if line < l.firstLine || line == l.firstLine && !l.headerless {
			continue
		}
		if len(record) != len(l.names) {
			if strings.TrimSpace(strings.Join(record, "")) == "" {
				continue
			}
			return t, l.raggedError(line, len(record))
		}
		for i, c := range t.columns {
			if !c.add(strings.TrimSpace(record[i])) {
				return t, l.encodingError(line)
			}
		}
		for _, i := range keep {
			t.kept = append(t.kept, strings.TrimSpace(record[i]))
		}
		if line != previous+1 {
			t.lines = append(t.lines, lineMark{t.rows, line})
		}
		previous = line
		t.rows++
	}
}
