package datasets

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"
)

// layout is the columns of a file.
type layout struct {
	file         string
	names        []string
	positions    map[string][]int
	headerless   bool
	unnamedFirst bool // the header leaves its first cell empty
	notes        []string
}

// source is an open file of any format.
type source struct {
	layout
	// next reads on, and returns the work that makes the next chunk, or nil at the end.
	// The chunk will keep the cells of the given columns.
	next    func(keep []int) (job, error)
	closers []io.Closer
}

// job fills an empty chunk. Several run at once.
type job func(into *chunk) error

// chunk is consecutive rows of a file, with each row's kept cells as they were written.
type chunk struct {
	*Table
	keep      []int
	kept      []string
	emptyRows int    // of separators only
	headers   int    // lines that repeat the names
	release   func() // nil, or gives back the text that the cells share
}

func (s *source) close() {
	for _, c := range slices.Backward(s.closers) {
		_ = c.Close() // only read
	}
	s.closers = nil
}

// scanner reads files one after another as a series of chunks, with the columns of the first.
type scanner struct {
	layout
	current   *source
	order     []int // of the first file's columns in the current one
	paths     []string
	given     hints
	emptyRows int
	headers   int
}

func newScanner(r io.Reader, name string, given hints) (*scanner, error) {
	s := &scanner{given: given}
	first, err := openSource(r, name, given)
	if err != nil {
		return nil, err
	}
	s.layout, s.current = first.layout, first
	return s, nil
}

// scanFiles is newScanner for paths and globs.
func scanFiles(patterns []string, given hints) (*scanner, error) {
	paths, err := expandPatterns(patterns)
	if err != nil {
		return nil, err
	}
	first, err := openPath(paths[0], given)
	if err != nil {
		return nil, err
	}
	s := &scanner{layout: first.layout, current: first, paths: paths[1:], given: given}
	if len(paths) > 1 {
		s.file = fmt.Sprintf("%s with %s", first.file, english.Plural(len(paths)-1, "more file", ""))
	}
	return s, nil
}

func (s *scanner) close() { s.current.close() }

// nextFile opens a file, which must have the columns of the first, in any order.
func (s *scanner) nextFile() error {
	given := s.given
	if !s.headerless {
		given.expected = s.names
	}
	next, err := openPath(s.paths[0], given)
	if err != nil {
		return err
	}
	previous := s.current.file
	s.current.close()
	s.current, s.paths, s.order = next, s.paths[1:], nil
	if s.notes = append(s.notes, next.notes...); slices.Equal(next.names, s.names) {
		return nil
	}
	for _, name := range s.names {
		if at := lookUp(next.positions, name); len(at) == 1 && !slices.Contains(s.order, at[0]) {
			s.order = append(s.order, at[0])
		}
	}
	if len(s.order) != len(s.names) || len(next.names) != len(s.names) {
		return fmt.Errorf("%s has the columns %s, but %s has %s; the files of one data set need the same columns, and each its own header",
			next.file, list(next.names), previous, list(s.names))
	}
	return nil
}

// emptyTable has the file's columns, and no rows.
func (l layout) emptyTable() *Table {
	t := &Table{name: l.file, positions: l.positions, headerless: l.headerless, unnamedFirst: l.unnamedFirst}
	for i, name := range l.names {
		t.columns = append(t.columns, &column{name: name, at: i})
	}
	return t
}

func (t *Table) reserve(rows int) {
	for _, c := range t.columns {
		c.numbers, c.formats = slices.Grow(c.numbers, rows), slices.Grow(c.formats, rows)
	}
}

// task is a chunk in the making.
type task struct {
	chunk
	// For a table: the rows, the buffer that packed them, and their sums.
	packed packed
	buffer []byte
	totals totals

	results *predictions // for Predict
	err     error
	done    sync.WaitGroup
}

// each passes the chunks to use in order, keeping the cells of the given columns, and closes the
// files. The next chunk but a few reuses the memory of each.
func (s *scanner) each(keep []int, use func(chunk) error) error {
	return s.run(keep, func(*task) {}, func(t *task) error { return use(t.chunk) })
}

// run makes chunks and calls finish for each on every core, while it reads on and calls use in order.
func (s *scanner) run(keep []int, finish func(*task), use func(*task) error) error {
	const mostInFlight = 16 << 20 // bytes of text
	ahead := min(2*runtime.GOMAXPROCS(0), max(mostInFlight/max(blockSize, len(s.names)*blockSizePerColumn), 2))
	var queue []*task
	defer func() {
		for _, t := range queue {
			t.done.Wait()
		}
		s.close()
	}()
	var spare *task
	for ended := false; ; {
		for !ended && len(queue) < ahead {
			kept := s.inCurrentFile(keep)
			work, err := s.current.next(kept)
			if work == nil && err == nil && len(s.paths) > 0 {
				if err = s.nextFile(); err == nil {
					continue
				}
			}
			if ended = work == nil || err != nil; err != nil {
				queue = append(queue, &task{err: err})
			} else if !ended {
				queue, spare = append(queue, s.start(work, spare, kept, finish)), nil
			}
		}
		if len(queue) == 0 {
			return nil
		}
		t := queue[0]
		if t.done.Wait(); t.err == nil {
			t.err = use(t)
		}
		if t.err != nil {
			return t.err
		}
		s.headers += t.headers
		if s.emptyRows += t.emptyRows; t.release != nil {
			t.release()
		}
		queue, spare = queue[1:], t
	}
}

// inCurrentFile gives the positions that some of the first file's columns have in the current one.
func (s *scanner) inCurrentFile(columns []int) []int {
	if s.order == nil {
		return columns
	}
	positions := make([]int, len(columns))
	for k, i := range columns {
		positions[k] = s.order[i]
	}
	return positions
}

// start runs a job, which sees the columns in the order of its own file.
func (s *scanner) start(work job, spare *task, keep []int, finish func(*task)) *task {
	if spare == nil {
		spare = &task{Table: s.emptyTable()}
	}
	table := spare.Table
	columns := table.columns
	*table = Table{name: s.current.file, columns: columns, positions: s.positions, headerless: s.headerless}
	for i, c := range columns {
		clear(c.codeOf)
		*c = column{
			name: c.name, at: i, codeOf: c.codeOf,
			numbers: c.numbers[:0], formats: c.formats[:0], literals: c.literals[:0], words: c.words[:0],
		}
	}
	if s.order != nil {
		table.columns = make([]*column, len(columns))
		for i, at := range s.order {
			table.columns[at] = columns[i]
		}
	}
	t := &task{Table: table, keep: keep, buffer: spare.buffer}
	t.done.Go(func() {
		t.err = work(&t.chunk)
		table.columns = columns
		if t.err != nil {
			return
		}
		missing := newMissingValues(s.given.Missing)
		for _, c := range columns {
			missing.erase(c)
		}
		finish(t)
	})
	return t
}

// remarks are the notes on how the files were read.
func (s *scanner) remarks() []string {
	const most = 4
	notes := slices.Clip(s.notes)
	if len(notes) > most+1 {
		notes = append(notes[:most:most], fmt.Sprintf("%d more notes on the other files are left out", len(notes)-most))
	}
	if s.headers > 0 {
		notes = append(notes, fmt.Sprintf("%s: skipped %s with the column names again, as in files that were joined", s.file, english.Plural(s.headers, "line", "")))
	}
	if s.emptyRows > 0 {
		notes = append(notes, fmt.Sprintf("%s: among the rows, %s with only empty cells counted as a row "+
			"with every value missing; delete any that is not one", s.file, english.Plural(s.emptyRows, "line", "")))
	}
	return notes
}
