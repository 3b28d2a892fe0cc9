package datasets

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// parquetFile reads the columns of a Parquet file side by side, a row group at a time.
type parquetFile struct {
	name       string
	columns    []parquetColumn
	groups     []parquet.RowGroup
	left, done int // rows in the current group, and before them
}

type parquetColumn struct {
	parquetType
	name  string
	index int // among the file's leaves
	// made is nil, or gives the values of a column that is not read.
	made   func(row int) parquet.Value
	reader parquet.ColumnChunkValueReader
	values []parquet.Value
}

// A column of lists, maps or structures has the index nested, and nestedCell in every row.
const nested, nestedCell = -1, "a list or structure"

func openParquet(section *io.SectionReader, name string, _ hints) (*source, error) {
	file, err := openCheckedParquet(section)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	f, s := &parquetFile{name: name, groups: file.RowGroups()}, &source{file: name}
	for _, c := range file.Root().Columns() {
		read := parquetColumn{name: c.Name(), index: c.Index()}
		if c.Leaf() && !c.Repeated() {
			read.parquetType = parquetTypeOf(c.Type())
		} else {
			read.parquetType, read.index = parquetPhysicalType(parquet.ByteArray), nested
			cell := parquet.ValueOf(nestedCell)
			read.made = func(int) parquet.Value { return cell }
		}
		f.columns = append(f.columns, read)
	}
	index, others := splitIndex(file, f.columns)
	f.columns, s.unnamedFirst = slices.Concat(index, others), len(index) == 1
	if len(f.columns) == 0 {
		return nil, fmt.Errorf("%s has no columns", name)
	}
	for _, c := range f.columns {
		s.names = append(s.names, strings.TrimSpace(c.name))
	}
	started := false
	s.positions, s.closers = positionsOf(s.names), []io.Closer{f}
	s.next = func(keep []int) (work job, err error) {
		err = guard(name, func() (err error) { work, err = f.next(keep, !started); return err })
		started = true
		return work, err
	}
	return s, checkColumns(name, len(s.names))
}

// splitIndex finds the index that pandas saves after the columns, or only describes if it is a range,
// and that it would write first in CSV. One with no name is dropped, unless it is a date.
func splitIndex(file *parquet.File, columns []parquetColumn) (index, others []parquetColumn) {
	var pandas struct {
		Levels []json.RawMessage `json:"index_columns"`
	}
	metadata, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(metadata), &pandas) // other programs write none
	var names []string
	for _, level := range pandas.Levels {
		var span struct {
			Name        string
			Start, Step int64
		}
		var name string
		if json.Unmarshal(level, &name) == nil {
			names = append(names, name)
		} else if json.Unmarshal(level, &span) == nil && span.Name != "" &&
			!slices.ContainsFunc(columns, func(c parquetColumn) bool { return c.name == span.Name }) {
			made := func(row int) parquet.Value { return parquet.Int64Value(span.Start + int64(row)*span.Step) }
			index = append(index, parquetColumn{parquetType: parquetPhysicalType(parquet.Int64), name: span.Name,
				made: made})
		}
	}
	for _, c := range columns {
		switch unnamed := strings.HasPrefix(c.name, "__index_level_"); {
		case unnamed && c.isDate:
			c.name = numberedName(len(index))
			index = append(index, c)
		case unnamed:
		case slices.Contains(names, c.name):
			index = append(index, c)
		default:
			others = append(others, c)
		}
	}
	return index, others
}

func (f *parquetFile) Close() (err error) {
	for i := range f.columns {
		if c := &f.columns[i]; c.reader != nil {
			err, c.reader = errors.Join(err, c.reader.Close()), nil
		}
	}
	return err
}

// next decodes the columns on every core, which leaves its job little to do.
func (f *parquetFile) next(keep []int, evenIfEmpty bool) (job, error) {
	for f.left <= 0 && len(f.groups) > 0 {
		if err := f.Close(); err != nil {
			return nil, cannotRead(f.name, err)
		}
		chunks := f.groups[0].ColumnChunks()
		for i := range f.columns {
			if c := &f.columns[i]; c.made == nil {
				c.reader = parquet.NewColumnChunkValueReader(chunks[c.index])
			}
		}
		f.left, f.groups = int(f.groups[0].NumRows()), f.groups[1:]
	}
	first, n := f.done, min(max(f.left, 0), 4*rowsPerChunk(len(f.columns))) // the cores meet after each
	if n == 0 && !evenIfEmpty {
		return nil, nil
	}
	f.left, f.done = f.left-n, f.done+n
	columns, spelt := make([]column, len(f.columns)), make([][]string, len(f.columns))
	for _, i := range keep {
		if f.columns[i].index == nested {
			return nil, fmt.Errorf("--keep: column %q of %s holds lists or structures, which cannot be copied",
				f.columns[i].name, f.name)
		}
		spelt[i] = make([]string, n)
	}
	err := parallel.Try(len(columns), func(i int) error {
		return guard(f.name, func() error { return f.read(&f.columns[i], &columns[i], spelt[i], first, n) })
	})
	return func(into *chunk) error {
		for i, c := range into.columns {
			columns[i].name, columns[i].at = c.name, c.at
			*c = columns[i]
		}
		into.finishRows(first, n, func(row, column int) string { return spelt[column][row] })
		return nil
	}, err
}

// read adds n values to a column and, unless spelt is nil, writes their text there.
func (f *parquetFile) read(from *parquetColumn, to *column, spelt []string, first, n int) error {
	to.numbers, to.formats, from.values = make([]float64, 0, n), make([]numberFormat, 0, n), resized(from.values, n)
	for len(to.numbers) < n {
		values := from.values[len(to.numbers):]
		got, err := from.readValues(values, first+len(to.numbers))
		for _, value := range values[:got] {
			if spelt != nil && !value.IsNull() {
				spelt[len(to.numbers)] = from.spell(value)
			}
			switch {
			case value.IsNull():
				to.addNumber(math.NaN())
			case from.add != nil:
				from.add(to, value)
			case !to.add(trim(from.spell(value)), '.'):
				return fmt.Errorf("%s, row %d: column %q holds bytes that are not UTF-8 text; leave it out of the file", f.name, first+len(to.numbers), from.name)
			}
		}
		if errors.Is(err, io.EOF) || got == 0 && err == nil {
			err = io.ErrUnexpectedEOF
		}
		if err != nil && len(to.numbers) < n {
			return cannotRead(f.name, err)
		}
	}
	return nil
}

func (c *parquetColumn) readValues(into []parquet.Value, first int) (int, error) {
	if c.made == nil {
		return c.reader.ReadValues(into)
	}
	for i := range into {
		into[i] = c.made(first + i)
	}
	return len(into), nil
}
