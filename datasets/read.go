package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// ReadFile reads a CSV or TSV file; "-" is the standard input.
func ReadFile(path string) (*Table, error) {
	file, name, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file, name)
}

// Open opens a data file, or the standard input for "-", and says what to call it in messages.
func Open(path string) (io.ReadCloser, string, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), "stdin", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, "", cannotRead(path, err)
	}
	return file, path, nil
}

// Read reads a table whose cells are separated by commas, tabs or semicolons. Messages call it by
// the name. Without a header, its columns are column1, column2 and so on.
func Read(r io.Reader, name string) (*Table, error) {
	s, err := newScanner(r, name, nil)
	if err != nil {
		return nil, err
	}
	t := s.emptyTable(0)
	parts := make([][]*column, len(t.columns))
	err = s.each(nil, func(next chunk) error {
		for i, c := range next.columns {
			parts[i] = append(parts[i], c)
		}
		for _, mark := range next.lines {
			t.lines = append(t.lines, lineMark{t.rows + mark.row, mark.line})
		}
		t.rows += next.rows
		return nil
	})
	if err != nil {
		return nil, err
	}
	inParallel(len(parts), func(i int) { t.columns[i], parts[i] = joinColumns(parts[i], t.rows), nil })
	t.dropTrailingBlanks()
	return t, nil
}

// dropTrailingBlanks removes the nameless, empty columns that separators at the ends of lines make.
func (t *Table) dropTrailingBlanks() {
	for i := len(t.columns) - 1; i > 0; i-- {
		c := t.columns[i]
		if c.name != numberedName(i) || c.codes != nil || slices.ContainsFunc(c.numbers, isPresent) {
			return
		}
		t.columns = t.columns[:i]
		t.positions = positionsOf(t.Columns())
	}
}

func cannotRead(name string, err error) error {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

// inParallel does jobs 0 to n-1 on every core.
func inParallel(n int, job func(i int)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(taken.Add(1)); i <= n; i = int(taken.Add(1)) {
				job(i - 1)
			}
		})
	}
	workers.Wait()
}

// forEach is inParallel for jobs that can fail. It returns the error of the earliest.
func forEach(n int, job func(i int) error) error {
	errs := make([]error, n)
	inParallel(n, func(i int) { errs[i] = job(i) })
	return cmp.Or(errs...)
}
