package datasets

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Spool holds training rows, scaled and in the table's order, in a temporary file.
//
// The file has every row's inputs, then every row's targets, then any weights. A text column takes
// one value there, the index of its category, however many features it becomes.
type Spool struct {
	file     *scratch
	rows     int
	schema   fuzzy.Schema
	weighted bool
}

// Len is the number of rows.
func (s *Spool) Len() int { return s.rows }

// Read fills the slices of into with into.N consecutive rows, from the row first. Weights are read
// if the rows have them and into has room for them. It is safe from several goroutines.
func (s *Spool) Read(into Rows, first int) error {
	if first < 0 || into.N < 0 || first+into.N > s.rows {
		return fmt.Errorf("datasets: rows %d to %d are not among the %d spooled", first, first+into.N, s.rows)
	}
	if len(into.X) < into.N*s.schema.Features() || len(into.Y) < into.N*s.schema.Width() || len(into.Weights) > 0 && len(into.Weights) < into.N {
		return fmt.Errorf("datasets: the slices are too short for %s", english.Plural(into.N, "row", ""))
	}
	if err := s.transfer(s.file.get, into, first); err != nil {
		return err
	}
	into.expand(s.schema)
	return nil
}

// transfer reads or writes rows that are under the indexed schema.
func (s *Spool) transfer(move func([]byte, int64) error, r Rows, first int) error {
	inputs, outputs := indexedWidth(s.schema.Inputs), len(s.schema.Outputs)
	section := func(values []float32, width, before int) error {
		return move(bytesOf(values[:r.N*width]), 4*(int64(s.rows)*int64(before)+int64(first)*int64(width)))
	}
	err := cmp.Or(section(r.X, inputs, 0), section(r.Y, outputs, inputs))
	if err == nil && s.weighted && len(r.Weights) > 0 {
		return section(r.Weights, 1, inputs+outputs)
	}
	return err
}

// bytesOf views numbers as they lie in memory.
func bytesOf[T int32 | float32 | float64](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// viewOf views aligned bytes as n numbers.
func viewOf[T int32 | float32](data []byte, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data[:4*n]))), n)
}

// Close frees the spool, if there is one. The rows in memory stay usable.
func (d *Data) Close() error {
	if d == nil || d.Spool == nil {
		return nil
	}
	return d.Spool.file.Close()
}
