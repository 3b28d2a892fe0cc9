package datasets

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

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
	index  int
	add    func(to *column, value parquet.Value) bool // false if it is text that is not UTF-8
	reader parquet.ColumnChunkValueReader
	values []parquet.Value
}

func openParquet(section *io.SectionReader, name string, _ []string) (*source, error) {
	file, err := openCheckedParquet(section)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	f, s := &parquetFile{name: name, groups: file.RowGroups()}, &source{layout: layout{file: name}}
	var nested []string
	for _, c := range file.Root().Columns() {
		switch {
		case !c.Leaf() || c.Repeated():
			nested = append(nested, c.Name())
		case !strings.HasPrefix(c.Name(), "__index_level_"): // the row labels of pandas
			s.names, f.columns = append(s.names, strings.TrimSpace(c.Name())), append(f.columns, parquetColumn{index: c.Index(), add: parquetAdder(c.Type())})
		}
	}
	if len(nested) > 0 || len(s.names) == 0 {
		return nil, fmt.Errorf("%s has lists or structures (%s), or no columns; save one value in each cell", name, list(nested))
	}
	started := false
	s.positions, s.closers = positionsOf(s.names), []io.Closer{f}
	s.next = func() (work job, err error) {
		err = guard(name, func() (err error) { work, err = f.next(!started); return err })
		started = true
		return work, err
	}
	return s, checkColumns(name, len(s.names))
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
func (f *parquetFile) next(evenIfEmpty bool) (job, error) {
	for f.left <= 0 && len(f.groups) > 0 {
		if err := f.Close(); err != nil {
			return nil, cannotRead(f.name, err)
		}
		chunks := f.groups[0].ColumnChunks()
		for i := range f.columns {
			f.columns[i].reader = parquet.NewColumnChunkValueReader(chunks[f.columns[i].index])
		}
		f.left, f.groups = int(f.groups[0].NumRows()), f.groups[1:]
	}
	first, n := f.done, min(max(f.left, 0), 4*rowsPerChunk(len(f.columns))) // the cores meet after each
	if n == 0 && !evenIfEmpty {
		return nil, nil
	}
	f.left, f.done = f.left-n, f.done+n
	columns := make([]column, len(f.columns))
	err := parallel.Try(len(columns), func(i int) error {
		return guard(f.name, func() error { return f.read(&f.columns[i], &columns[i], first, n) })
	})

	return func(into *chunk) error {
		for i, c := range into.columns {
			columns[i].name, columns[i].at = c.name, c.at
			*c = columns[i]
		}
		into.finishRows(first, n)
		return nil
	}, err
}

func (f *parquetFile) read(from *parquetColumn, to *column, first, n int) error {
	to.numbers, to.formats, from.values = make([]float64, 0, n), make([]byte, 0, n), resized(from.values, n)
	for len(to.numbers) < n {
		got, err := from.reader.ReadValues(from.values[len(to.numbers):])
		for _, value := range from.values[len(to.numbers):][:got] {
			if value.IsNull() {
				to.addNumber(math.NaN())
			} else if !from.add(to, value) {
				return fmt.Errorf("%s, row %d: column %d holds bytes that are not UTF-8 text; leave it out of the file", f.name, first+len(to.numbers), from.index+1)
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

// parquetAdder reads the values of a type as CSV would show them: dates, times and truth are text.
func parquetAdder(t parquet.Type) func(*column, parquet.Value) bool {
	number := func(of func(parquet.Value) float64) func(*column, parquet.Value) bool {
		return func(c *column, v parquet.Value) bool {
			c.addNumber(of(v))
			return true
		}
	}
	text := func(of func(parquet.Value) string) func(*column, parquet.Value) bool {
		return func(c *column, v parquet.Value) bool { return c.add(of(v), '.') }
	}
	const mostScale = 400 // beyond which every float64 is 0
	var logical any
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DecimalType:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(logical.Scale, mostScale))), nil)
		return text(func(v parquet.Value) string {
			return new(big.Rat).SetFrac(wholeNumber(v), unit).FloatString(int(min(logical.Scale, mostScale)))
		})
	case *format.DateType:
		return text(func(v parquet.Value) string { return time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly) })
	case *format.TimestampType:
		perSecond := int64(time.Second / logical.Unit.Value.Duration())
		return text(func(v parquet.Value) string {
			return time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond)).UTC().Format(time.DateTime + ".999999999")
		})
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return number(func(v parquet.Value) float64 { return float64(v.Uint32()) })
		} else if !logical.IsSigned {
			return func(c *column, v parquet.Value) bool {
				addInteger(c, v.Uint64())
				return true
			}
		}
	}
	switch t.Kind() {
	case parquet.Boolean:
		return text(func(v parquet.Value) string { return map[bool]string{false: "False", true: "True"}[v.Boolean()] })
	case parquet.Int32:
		return number(func(v parquet.Value) float64 { return float64(v.Int32()) })
	case parquet.Int64:
		return func(c *column, v parquet.Value) bool {
			addInteger(c, v.Int64())
			return true
		}
	case parquet.Float:
		return number(func(v parquet.Value) float64 { return float64(v.Float()) })
	case parquet.Double:
		return number(parquet.Value.Double)
	case parquet.ByteArray:
		return text(func(v parquet.Value) string { return trim(string(v.ByteArray())) })
	}
	if _, half := logical.(*format.Float16Type); half {
		return number(func(v parquet.Value) float64 { return halfFloat(v.ByteArray()) })
	}
	return text(func(v parquet.Value) string { return fmt.Sprintf("0x%x", v.Bytes()) }) // identifiers
}

// wholeNumber is the digits of a decimal: an integer, or bytes in two's complement.
func wholeNumber(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 {
		return big.NewInt(int64(v.Int32()))
	} else if v.Kind() == parquet.Int64 {
		return big.NewInt(v.Int64())
	}
	digits := v.ByteArray()
	n := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return n
}

// halfFloat decodes an IEEE binary16 from its little-endian bytes.
func halfFloat(b []byte) float64 {
	sign, exponent, fraction := 1-2*float64(b[1]>>7), int(b[1]>>2&31), float64(int(b[1]&3)<<8|int(b[0]))
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}
