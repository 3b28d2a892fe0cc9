package datasets

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// mostResident is how much of a table stays in memory. The rest goes to a temporary file, which
// the system caches while it has room, so that the table and its prepared rows never compete.
const mostResident = 4 << 20

// store holds the cells of a table that was read, packed without loss.
type store struct {
	parts          []packed
	keeping        sync.Mutex
	memory         int64 // the job's budget, or 0
	resident, used int64 // bytes in memory, and in the file
	file           *scratch
	fileError      error                 // why no more can go to the file
	failure        atomic.Pointer[error] // the first failure to read it, which ends all later passes
}

// packed is consecutive rows of one file: a piece for each column, then any further line marks.
type packed struct {
	file                  string
	rows                  int
	firstLine, rowsBefore int      // in its file; firstLine is 0 if that has no lines
	starts                []uint32 // of the pieces, and the end of the last
	data                  []byte   // or nil, if it is in the file
	at                    int64
}

// A piece begins with eight bytes: its form, which is one of these or a number of decimal places,
// whether words follow the numbers, and whether formats come between. Each section is padded to eight bytes.
const (
	asFloat32 = 10 + iota
	asFloat64
)

const missingDigits = math.MinInt32

// pack may write over the buffer.
func (t *Table) pack(buffer []byte) packed {
	p := packed{file: t.name, rows: t.rows, rowsBefore: t.rowsBefore, data: buffer[:0], starts: make([]uint32, 0, len(t.columns)+2)}
	for _, c := range t.columns {
		p.starts = append(p.starts, uint32(len(p.data)))
		p.data = c.pack(p.data)
	}
	p.starts = append(p.starts, uint32(len(p.data)))
	for i, mark := range t.lines {
		if i == 0 {
			p.firstLine = mark.line
			continue
		}
		p.data = binary.AppendUvarint(binary.AppendUvarint(p.data, uint64(mark.row)), uint64(mark.line-p.firstLine))
	}
	p.starts = append(p.starts, uint32(len(p.data)))
	return p
}

func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&7)...) }

func (c *column) pack(data []byte) []byte {
	start, rows := len(data), len(c.numbers)
	formatted := len(c.formats) - bytes.Count(c.formats, []byte{shortestFormat})
	data = slices.Grow(padded(append(data, 0, byte(min(len(c.words), 1)), byte(min(formatted, 1)))), 4*rows)
	form := narrowExactly(viewOf[int32](data[len(data):], rows), c.numbers)
	if data[start] = form; form == asFloat64 {
		data = append(data, bytesOf(c.numbers)...)
	} else {
		data = padded(data[:len(data)+4*rows])
	}
	if formatted > 0 {
		data = packTexts(append(data, c.formats...), c.literals)
	}
	if len(c.words) > 0 {
		data = packTexts(append(data, bytesOf(c.codes)...), c.words)
	}
	return data
}

func packTexts(data []byte, texts []string) []byte {
	data = binary.AppendUvarint(data, uint64(len(texts)))
	for _, text := range texts {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	return padded(data)
}

// unpackTexts appends copies of the texts that begin at an offset, and returns the next section too.
func unpackTexts(texts []string, piece []byte, offset int) (_ []string, rest []byte) {
	count, n := binary.Uvarint(piece[offset:])
	at := offset + n
	if count > 0 {
		all := string(piece[offset:])
		for range count {
			length, n := binary.Uvarint(piece[at:])
			texts = append(texts, all[at+n-offset:][:length])
			at += n + int(length)
		}
	}
	return texts, piece[(at+7)&^7:]
}

// narrowExactly writes the numbers in four bytes each, if some form holds them all, and returns it.
func narrowExactly(to []int32, numbers []float64) (form byte) {
places:
	for places := range asFloat32 {
		unit := powersOfTen[places]
		for i, v := range numbers {
			digits := math.RoundToEven(v * unit)
			switch {
			case digits/unit == v && math.Abs(digits) <= math.MaxInt32:
				to[i] = int32(digits)
			case math.IsNaN(v):
				to[i] = missingDigits
			default:
				continue places
			}
		}
		return byte(places)
	}
	for i, v := range numbers {
		if to[i] = int32(math.Float32bits(float32(v))); float64(float32(v)) != v && isPresent(v) {
			return asFloat64
		}
	}
	return asFloat32
}

// unpack fills the column from a piece, reusing its slices.
func (c *column) unpack(piece []byte, rows int) {
	form, worded, formatted, piece := piece[0], piece[1] != 0, piece[2] != 0, piece[8:]
	c.numbers = resized(c.numbers, rows)
	numbers, length := c.numbers, (4*rows+7)&^7
	switch form {
	case asFloat64:
		length = copy(bytesOf(numbers), piece)
	case asFloat32:
		for i, v := range viewOf[float32](piece, rows) {
			numbers[i] = float64(v)
		}
	default:
		unit := powersOfTen[form]
		for i, digits := range viewOf[int32](piece, rows) {
			if numbers[i] = float64(digits) / unit; digits == missingDigits {
				numbers[i] = math.NaN()
			}
		}
	}
	piece = piece[length:]
	c.formats, c.literals, c.codes, c.words = nil, c.literals[:0], nil, c.words[:0]
	if formatted {
		c.formats = piece[:rows]
		c.literals, piece = unpackTexts(c.literals, piece, rows)
	}
	if worded {
		c.codes = viewOf[int32](piece, rows)
		c.words, _ = unpackTexts(c.words, piece, 4*rows)
	}
}

func resized[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }

// keep returns a part whose data is a copy, or is in the temporary file. If that fails, the table
// may take a third of the budget instead. Any goroutine may call it.
func (s *store) keep(p packed) (packed, error) {
	s.keeping.Lock()
	defer s.keeping.Unlock()
	length := int64(len(p.data))
	if s.resident+length > mostResident && s.fileError == nil {
		if s.file == nil {
			s.file, s.fileError = newScratch()
		}
		if s.fileError == nil {
			s.fileError = s.file.put(p.data, s.used)
		}
		if s.fileError == nil {
			p.data, p.at, s.used = nil, s.used, s.used+length
		}
	}
	if s.resident += int64(len(p.data)); s.fileError != nil && s.memory > 0 && s.resident > s.memory/3 {
		return p, s.fileError
	}
	p.data = slices.Clone(p.data)
	return p, nil
}

// pieces returns the bytes of a part from one piece up to another, in the buffer if they are not in memory.
func (s *store) pieces(p *packed, from, to int, buffer *[]byte) ([]byte, error) {
	start, end := p.starts[from], p.starts[to]
	if p.data != nil {
		return p.data[start:end], nil
	}
	*buffer = resized(*buffer, int(end-start))
	err := s.file.get(*buffer, p.at+int64(start))
	if err != nil {
		s.failure.CompareAndSwap(nil, &err)
	}
	return *buffer, err
}

// load fills the columns of a part with the cells of the same columns of the table.
func (s *store) load(into *part) error {
	p := &s.parts[into.index]
	if into.name, into.lines = p.file, into.lines[:0]; p.firstLine == 0 {
		into.lines, into.rowsBefore = nil, p.rowsBefore
	} else {
		marks, err := s.pieces(p, len(p.starts)-2, len(p.starts)-1, &into.buffer)
		if err != nil {
			return err
		}
		for into.lines = append(into.lines, lineMark{0, p.firstLine}); len(marks) > 0; {
			row, n := binary.Uvarint(marks)
			line, m := binary.Uvarint(marks[n:])
			into.lines, marks = append(into.lines, lineMark{int(row), p.firstLine + int(line)}), marks[n+m:]
		}
	}
	if len(into.columns) == 0 {
		return nil
	}
	from, to := math.MaxInt, 0
	for _, c := range into.columns {
		from, to = min(from, c.at), max(to, c.at+1)
	}
	data, err := s.pieces(p, from, to, &into.buffer)
	for i := 0; err == nil && i < len(into.columns); i++ {
		c := into.columns[i]
		c.unpack(data[p.starts[c.at]-p.starts[from]:p.starts[c.at+1]-p.starts[from]], p.rows)
	}
	return err
}

// Close frees the temporary file of a large table, which cannot be used afterwards. Data that was
// prepared from it does not need it.
func (t *Table) Close() error {
	if t == nil || t.store == nil {
		return nil
	}
	return t.store.file.Close()
}
