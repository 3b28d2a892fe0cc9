package datasets

import (
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// numPyElements convert the elements of each type of array, and give their sizes.
var numPyElements = map[string]elements{
	"f4": elementsOf[float32](), "f8": elementsOf[float64](), "b1": elementsOf[uint8](),
	"i1": elementsOf[int8](), "i2": elementsOf[int16](), "i4": elementsOf[int32](), "i8": elementsOf[int64](),
	"u1": elementsOf[uint8](), "u2": elementsOf[uint16](), "u4": elementsOf[uint32](), "u8": elementsOf[uint64](),
}

type elements struct {
	size   int
	decode func(data []byte, order binary.ByteOrder) ([]float64, error)
}

func elementsOf[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64]() elements {
	size := int(reflect.TypeFor[T]().Size())
	return elements{size, func(data []byte, order binary.ByteOrder) ([]float64, error) {
		values, numbers := make([]T, len(data)/size), make([]float64, len(data)/size)
		_, err := binary.Decode(data, order, values)
		for i, value := range values {
			numbers[i] = float64(value)
		}
		return numbers, err
	}}
}

// openNumPy reads an array of numbers with one or two dimensions, as a table with no header.
func openNumPy(file *io.SectionReader, name string, _ []string) (*source, error) {
	var start [12]byte
	if _, err := file.ReadAt(start[:], 0); err != nil || start[6] > 1 && int64(binary.LittleEndian.Uint32(start[8:])) > file.Size() {
		return nil, cannotRead(name, io.ErrUnexpectedEOF)
	}
	reader, err := npy.NewReader(file)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	array := reader.Header.Descr
	kind := strings.Trim(array.Type, `'"`)
	element, known := numPyElements[strings.TrimLeft(kind, "<>|=")]
	if !known || len(array.Shape) == 0 || len(array.Shape) > 2 {
		return nil, fmt.Errorf("%s holds an array of %.40s with the shape %v; save a plain one of integers, float32 or float64, with a row for each case", name, kind, array.Shape)
	}
	var order binary.ByteOrder = binary.LittleEndian
	if kind[0] == '>' {
		order = binary.BigEndian
	}
	rows, columns := array.Shape[0], append(array.Shape, 1)[1]
	offset, _ := file.Seek(0, io.SeekCurrent)
	if rows < 0 || columns < 1 || float64(rows)*float64(columns)*float64(element.size) != float64(file.Size()-offset) {
		return nil, fmt.Errorf("%s is damaged or cut short: its %d bytes of data are not %d rows of %d values", name, file.Size()-offset, rows, columns)
	}
	if err := checkColumns(name, columns); err != nil {
		return nil, err
	}
	read := func(first, n int) ([]float64, error) {
		data := make([]byte, n*element.size)
		if _, err := file.ReadAt(data, offset+int64(first)*int64(element.size)); err != nil && n > 0 {
			return nil, cannotRead(name, err)
		}
		return element.decode(data, order)
	}
	fill := func(into *chunk, first, n int) (err error) {
		var values []float64
		if !array.Fortran {
			values, err = read(first*columns, n*columns)
		}
		into.reserve(n)
		for i := 0; err == nil && i < columns; i++ {
			c := into.columns[i]
			if array.Fortran {
				c.numbers, err = read(i*rows+first, n)
			}
			for at := i; at < len(values); at += columns {
				c.numbers = append(c.numbers, values[at])
			}
		}
		if err == nil {
			into.finishRows(first, n)
		}
		return err
	}
	s, done := &source{layout: layout{file: name, headerless: true}}, -1
	for i := range columns {
		s.names = append(s.names, numberedName(i))
	}
	s.positions = positionsOf(s.names)
	s.next = func() (job, error) {
		if done == rows {
			return nil, nil
		}
		first := max(done, 0)
		n := min(rowsPerChunk(columns), rows-first)
		done = first + n
		return func(into *chunk) error { return fill(into, first, n) }, nil
	}
	return s, nil
}
