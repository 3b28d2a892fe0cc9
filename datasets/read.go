package datasets

import (
	"cmp"
	"errors"
	"io"
	"slices"
)

// ReadFile is ReadFiles for one path or glob, with no limit on memory.
func ReadFile(path string) (*Table, error) { return ReadFiles([]string{path}, 0) }

// ReadFiles reads files as Read does, and joins their rows in one table. Each pattern is a path, a
// glob, or "-" for the standard input. The files need the same columns, in any order.
//
// All but the first few megabytes of a table lie in a temporary file, which Close frees. If that
// file cannot be written they stay in memory, up to a third of memory: the job's whole budget in
// bytes, or 0 for no limit.
func ReadFiles(patterns []string, memory int64) (*Table, error) {
	return Dialect{}.ReadFiles(patterns, memory)
}

// ReadFiles is the function of that name, for files in the dialect.
func (d Dialect) ReadFiles(patterns []string, memory int64) (*Table, error) {
	s, err := scanFiles(patterns, hints{Dialect: d})
	if err != nil {
		return nil, err
	}
	return s.readAll(memory)
}

// Read reads CSV as people and spreadsheets save it, Parquet, NumPy's .npy or Excel's .xlsx, each
// perhaps in gzip. Messages call the table by the name. Without a header, its columns are column1,
// column2 and so on.
func Read(r io.Reader, name string) (*Table, error) { return Dialect{}.Read(r, name) }

// Read is the function of that name, for a file in the dialect.
func (d Dialect) Read(r io.Reader, name string) (*Table, error) {
	s, err := newScanner(r, name, hints{Dialect: d})
	if err != nil {
		return nil, err
	}
	return s.readAll(0)
}

func (s *scanner) readAll(memory int64) (*Table, error) {
	t := s.emptyTable()
	t.store = &store{memory: memory}
	var sums totals // of the current file so far
	endFile := func() error {
		notes, err := sums.judge()
		s.notes, sums = append(s.notes, notes...), totals{}
		return err
	}
	err := s.run(nil, func(next *task) {
		if next.rows > 0 {
			p := next.pack(next.buffer)
			next.buffer, next.totals = p.data, next.Table.totals()
			next.packed, next.err = t.store.keep(p)
		}
	}, func(next *task) error {
		if next.rows == 0 {
			return nil
		}
		if t.rows > 0 && next.name != t.store.parts[len(t.store.parts)-1].file {
			if err := endFile(); err != nil {
				return err
			}
		}
		sums.add(next.totals)
		for i, c := range next.columns {
			whole := t.columns[i]
			whole.dated = whole.dated || c.hasTypedDates()
			whole.long = whole.long || c.hasLongIntegers()
			whole.blanked = whole.blanked || len(c.words) > 0
			whole.worded = whole.worded || slices.ContainsFunc(c.words, isRealWord)
		}
		t.rows, t.store.parts = t.rows+next.rows, append(t.store.parts, next.packed)
		return nil
	})
	if err = cmp.Or(err, endFile()); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	t.notes = s.remarks()
	return t, nil
}
