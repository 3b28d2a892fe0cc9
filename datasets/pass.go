package datasets

import (
	"errors"
	"runtime"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// part is consecutive rows of some columns of a table, with their cells in memory.
type part struct {
	*Table
	index, first int   // of the part, and of its first row, in the whole table
	chosen       []int // the rows that the pass is about, counting from first
	buffer       []byte
}

// pass goes through a table in order, holding only a few parts at a time.
type pass struct {
	columns []*column
	rows    rowSet
	sparse  bool // parts with none of the rows are passed over
}

// errEnough ends a pass early, without an error.
var errEnough = errors.New("enough")

// partRows is the length of a part.
func (t *Table) partRows(index, first int) int {
	if t.store == nil {
		return min(max(1<<15/len(t.columns), 128), t.rows-first)
	}
	return t.store.parts[index].rows
}

// scan gives use one batch of parts after another. Their memory is reused for the next.
func (t *Table) scan(p pass, use func(batch []*part) error) error {
	mostCells := min(runtime.GOMAXPROCS(0)<<17, 1<<22)
	if t.store != nil {
		if err := t.store.failure.Load(); err != nil {
			return *err
		}
		if t.store.memory > 0 {
			mostCells = int(min(int64(mostCells), t.store.memory/128))
		}
	}
	var slots []*part
	for index, first := 0, 0; first < t.rows; {
		n := 0
		// Batches start small, since some passes end early.
		for most, cells := index+1, 0; n < most && first < t.rows && (n == 0 || cells < mostCells); n++ {
			if n == len(slots) {
				slots = append(slots, t.newPart(p.columns))
			}
			slot := slots[n]
			slot.index, slot.first, slot.rows = index, first, t.partRows(index, first)
			index, first, cells = index+1, first+slot.rows, cells+slot.rows*len(t.columns)
		}
		err := parallel.Try(n, func(i int) error { return t.load(slots[i], p) })
		if err == nil {
			err = use(slices.DeleteFunc(slices.Clone(slots[:n]), func(next *part) bool { return p.sparse && len(next.chosen) == 0 }))
		}
		if errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) newPart(columns []*column) *part {
	p := &part{Table: &Table{name: t.name}}
	for _, c := range columns {
		p.columns = append(p.columns, &column{name: c.name, at: c.at})
	}
	return p
}

func (t *Table) load(into *part, p pass) error {
	if into.chosen = p.rows.within(into.chosen, into.first, into.rows); p.sparse && len(into.chosen) == 0 {
		return nil
	}
	if t.store != nil {
		if err := t.store.load(into); err != nil {
			return err
		}
		for i, c := range into.columns {
			whole := p.columns[i]
			if whole.serialDates {
				*c = *c.withSerialDates()
			}
			if !whole.worded && whole.meaning == nil {
				c.codes, c.words = nil, c.words[:0]
			}
		}
		return into.replaceWords(p.columns)
	}
	into.rowsBefore = into.first
	for i, c := range p.columns {
		into.columns[i].numbers = c.numbers[into.first:][:into.rows]
	}
	return nil
}

// each is scan for work that takes one part at a time.
func (t *Table) each(p pass, use func(*part) error) error {
	return t.scan(p, func(batch []*part) error {
		for _, next := range batch {
			if err := use(next); err != nil {
				return err
			}
		}
		return nil
	})
}

// reduce is each for work that can be shared among the cores. It merges the results in order.
func reduce[T any](t *Table, p pass, work func(*part) (T, error), merge func(*part, T)) error {
	var results []T
	return t.scan(p, func(batch []*part) error {
		results = resized(results, len(batch))
		err := parallel.Try(len(batch), func(i int) (err error) {
			results[i], err = work(batch[i])
			return err
		})
		for i := 0; err == nil && i < len(batch); i++ {
			merge(batch[i], results[i])
		}
		return err
	})
}

// eachColumn visits the parts of each column in order, and the columns side by side.
func (t *Table) eachColumn(p pass, visit func(i int, c *column, rows []int)) error {
	return t.scan(p, func(batch []*part) error {
		parallel.For(len(p.columns), func(i int) {
			for _, next := range batch {
				visit(i, next.columns[i], next.chosen)
			}
		})
		return nil
	})
}

// check returns the first error that a test finds in the parts of some columns. Parts are tested side by side.
func (t *Table) check(columns []*column, test func(part *Table, c *column) error) error {
	return t.scan(pass{columns: columns}, func(batch []*part) error {
		return parallel.Try(len(batch), func(i int) (err error) {
			for k := 0; err == nil && k < len(columns); k++ {
				err = test(batch[i].Table, batch[i].columns[k])
			}
			return err
		})
	})
}

// inOrder visits the parts of one column, for as long as visit returns true. If the temporary file
// fails they end early, and the next pass reports it.
func (t *Table) inOrder(c *column, visit func(numbers []float64) bool) {
	_ = t.each(pass{columns: []*column{c}}, func(p *part) error {
		if !visit(p.columns[0].numbers) {
			return errEnough
		}
		return nil
	})
}

// checkNumbers is requireNumbers for a column of a whole table.
func (t *Table) checkNumbers(c *column, advice string) error {
	return t.check([]*column{c}, func(part *Table, c *column) error { return part.requireNumbers(c, advice) })
}
