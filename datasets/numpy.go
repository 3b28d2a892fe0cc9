package datasets

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// numPyFile is an array with one or two dimensions, or with one and a column for each field.
type numPyFile struct {
	name      string
	data      *io.SectionReader
	types     []numPyType // of each field, or one for all the columns
	size      int         // of an element
	rows      int
	byColumns bool
}

func openNumPy(file *io.SectionReader, name string, _ hints) (*source, error) {
	var start [12]byte
	if _, err := file.ReadAt(start[:], 0); err != nil || start[6] > 1 && int64(binary.LittleEndian.Uint32(start[8:])) > file.Size() {
		return nil, cannotRead(name, io.ErrUnexpectedEOF)
	}
	reader, err := npy.NewReader(file)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	array := reader.Header.Descr
	names, types, known := numPyFields(array.Type)
	if !known || len(array.Shape) == 0 || len(array.Shape) > 2 || names != nil && len(array.Shape) > 1 {
		return nil, fmt.Errorf("%s holds an array of %.40s with the shape %v; save one of integers, float32, "+
			"float64 or dates, with a row for each case",
			name, strings.Trim(array.Type, `'"`), array.Shape)
	}
	offset, _ := file.Seek(0, io.SeekCurrent)
	f := &numPyFile{name: name, data: io.NewSectionReader(file, offset, file.Size()-offset), types: types,
		rows: array.Shape[0], byColumns: array.Fortran}
	for _, t := range types {
		f.size += t.size
	}
	elements := append(array.Shape, 1)[1] // in a row
	if f.rows < 0 || elements < 1 || float64(f.rows)*float64(elements)*float64(f.size) != float64(f.data.Size()) {
		return nil, fmt.Errorf("%s is damaged or cut short: its %d bytes of data are not %d rows of %d values",
			name, f.data.Size(), f.rows, elements)
	}
	if err := checkColumns(name, max(elements, len(names))); err != nil {
		return nil, err
	}
	s, done := &source{file: name, names: names, headerless: names == nil}, -1
	for i := 0; s.headerless && i < elements; i++ {
		s.names = append(s.names, numberedName(i))
	}
	s.positions = positionsOf(s.names)
	s.next = func([]int) (job, error) {
		if done == f.rows {
			return nil, nil
		}
		first := max(done, 0)
		n := min(rowsPerChunk(len(s.names)), f.rows-first)
		done = first + n
		return func(into *chunk) error { return f.fill(into, first, n) }, nil
	}
	return s, nil
}

func (f *numPyFile) fill(into *chunk, first, n int) (err error) {
	into.reserve(n)
	switch columns := into.columns; {
	case len(f.types) > 1:
		err = f.addRecords(columns, first, n)
	case f.byColumns:
		for i := 0; err == nil && i < len(columns); i++ {
			err = f.addElements(columns[i:i+1], i*f.rows+first, n)
		}
	default:
		err = f.addElements(columns, first*len(columns), n*len(columns))
	}
	if err != nil {
		return cannotRead(f.name, err)
	}
	into.finishRows(first, n, func(row, column int) string {
		c := into.columns[column]
		if f.types[min(column, len(f.types)-1)].isFloat32 && !c.missing(row) {
			return spellFloat32(float32(c.numbers[row]))
		}
		return c.text(row)
	})
	return nil
}

func (f *numPyFile) read(first, n int) ([]byte, error) {
	data := make([]byte, n*f.size)
	if _, err := f.data.ReadAt(data, int64(first)*int64(f.size)); err != nil && n > 0 {
		return nil, err
	}
	return data, nil
}

// addElements deals n elements out to the columns in turn.
func (f *numPyFile) addElements(columns []*column, first, n int) error {
	data, err := f.read(first, n)
	if err != nil {
		return err
	}
	add, err := f.types[0].decode(data, f.types[0].order)
	for i, c := range columns {
		add(c, i, len(columns))
	}
	return err
}

func (f *numPyFile) addRecords(columns []*column, first, n int) error {
	data, err := f.read(first, n)
	if err != nil {
		return err
	}
	offset := 0
	for i, t := range f.types {
		field := make([]byte, 0, n*t.size)
		for at := offset; at < len(data); at += f.size {
			field = append(field, data[at:at+t.size]...)
		}
		add, err := t.decode(field, t.order)
		if err != nil {
			return err
		}
		add(columns[i], 0, 1)
		offset += t.size
	}
	return nil
}
