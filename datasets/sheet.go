package datasets

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// sheet reads the rows of a sheet as records.
type sheet struct {
	parser
	markup
	book     *workbook
	rows     *excelize.Rows
	open     []merge    // that reach the line
	waiting  []sheetRow // read, but not yet in a chunk
	line     int        // the last that was read
	given    int        // the last line in a chunk
	unpacked float64
}

// sheetRow is a line with some content, and the merged ranges that cross it.
type sheetRow struct {
	record
	merges []merge
}

func (w *workbook) openSheet(title string, given hints) (*source, error) {
	s := &sheet{book: w}
	s.file, s.hints, s.sheet = w.name, given, true
	s.Delimiter = ',' // so that decimal commas in text cells need the same evidence as in CSV
	var err error
	if s.rows, err = w.Rows(title); err != nil {
		return nil, cannotRead(w.name, err)
	}
	opened := &source{next: s.next, closers: []io.Closer{s.rows}}
	if s.markup, err = w.readMarkup(title); err != nil {
		err = cannotRead(w.name, err)
	} else {
		err = s.sniffRows()
	}
	if err != nil {
		opened.close()
		return nil, err
	}
	opened.layout = s.layout
	return opened, nil
}

func (s *sheet) sniffRows() error {
	const sampled = 200
	if err := s.fill(sampled); err != nil {
		return err
	}
	records := make([]record, len(s.waiting))
	for i, row := range s.waiting {
		records[i] = record{cells: slices.Clone(row.cells), line: row.line}
		trimAll(records[i].cells)
	}
	return s.sniff(records)
}

// fill reads on until so many rows are waiting, or the sheet ends.
func (s *sheet) fill(rows int) error {
	for len(s.waiting) < rows && s.rows.Next() {
		s.line++
		cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return cannotRead(s.file, err)
		}
		row := s.mergeDown(s.typed(cells))
		s.unpacked += float64(len(row.merges))
		for _, cell := range row.cells { // which may all repeat one long shared string
			s.unpacked += float64(len(cell) + 1)
		}
		if err := checkUnpacking(s.book.size, s.unpacked); err != nil {
			return cannotRead(s.file, err)
		}
		if s.line >= s.Header && slices.ContainsFunc(row.cells, func(cell string) bool { return trim(cell) != "" }) {
			s.waiting = append(s.waiting, row)
		}
	}
	if err := s.rows.Error(); err != nil {
		return cannotRead(s.file, err)
	}
	return nil
}

// next gives an empty line among the rows a row too, so that predictions stay in line with the sheet.
func (s *sheet) next([]int) (job, error) {
	most := rowsPerChunk(len(s.names))
	if err := s.fill(most); err != nil || len(s.waiting) == 0 {
		return nil, err
	}
	var rows []sheetRow
	s.given = max(s.given, s.firstLine-1)
	for len(rows) < most && len(s.waiting) > 0 {
		if s.waiting[0].line > s.given+1 {
			rows = append(rows, sheetRow{line: s.given + 1})
		} else {
			rows, s.waiting = append(rows, s.waiting[0]), s.waiting[1:]
		}
		s.given = max(s.given, rows[len(rows)-1].line)
		s.unpacked += float64(len(s.names))
	}
	if err := checkUnpacking(s.book.size, s.unpacked); err != nil {
		return nil, cannotRead(s.file, err)
	}
	return func(into *chunk) error {
		for _, row := range rows {
			if err := s.addRecord(row.mergeAcross(len(s.names)), into); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// typed spells the numbers, truth values, dates and times of the line as CSV would.
func (s *sheet) typed(cells []string) record {
	r := record{cells: cells, line: s.line, stored: make([]string, len(cells))}
	for i, cell := range cells {
		kind := s.kind(s.line, i)
		if kind == textCell {
			continue
		}
		number, ok := parseNumber(cell, '.')
		if !ok || !isPresent(number) {
			continue
		}
		if kind == truthCell {
			r.cells[i], r.stored[i] = strings.ToUpper(strconv.FormatBool(number != 0)), cell
			continue
		}
		if strings.ContainsAny(cell, ".eE") { // Excel stores 250.1 as 250.09999999999999
			cell = fuzzy.FormatNumber(number)
		}
		r.cells[i], r.stored[i] = cmp.Or(s.book.spellTime(number, kind), cell), cell
	}
	return r
}

// spellTime gives a serial number as a date or a time of day, or "" if it is neither.
func (w *workbook) spellTime(serial float64, kind cellKind) string {
	const lastDay, leapDayThatNeverWas, millisecondsPerDay = 2958466, 60, 86_400_000
	if kind == numericCell || serial < 0 || serial >= lastDay {
		return ""
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if w.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < leapDayThatNeverWas {
		epoch = epoch.AddDate(0, 0, 1)
	}
	milliseconds := int64(math.Round(serial * millisecondsPerDay))
	moment := time.UnixMilli(epoch.UnixMilli() + milliseconds)
	switch {
	case kind == clockCell && serial < 1:
		return formatClock(moment)
	case kind == dateCell && milliseconds%millisecondsPerDay == 0:
		return formatDate(moment)
	}
	return formatTime(moment)
}

// addStored adds a sheet's number. A time of day stays one, as a part of a day, and so does a truth value.
func (c *column) addStored(text, stored string) {
	if text != stored && strings.Contains(text, "-") {
		c.addDate(text, stored)
	} else {
		c.add(stored, '.')
	}
}

// mergeDown gives the value of each merged range to its first column.
func (s *sheet) mergeDown(r record) sheetRow {
	s.open = slices.DeleteFunc(s.open, func(m merge) bool { return m.bottom < r.line })
	for ; len(s.merges) > 0 && s.merges[0].top <= r.line; s.merges = s.merges[1:] {
		if m := s.merges[0]; m.left < len(r.cells) {
			m.text, m.stored = r.cells[m.left], r.stored[m.left]
			s.open = append(s.open, m)
		}
	}
	for _, m := range s.open {
		r.set(m.left, m)
	}
	return sheetRow{r, slices.Clone(s.open)}
}

// mergeAcross gives it to the other columns too, except for text alone on its line: a heading or a footnote.
func (r sheetRow) mergeAcross(columns int) record {
	alone := len(r.cells)-countOf(r.cells, "") == 1
	for _, m := range r.merges {
		for i := m.left + 1; i <= min(m.right, columns-1) && (!alone || m.stored != ""); i++ {
			r.set(i, m)
		}
	}
	return r.record
}

func (r *record) set(column int, m merge) {
	for len(r.cells) <= column {
		r.cells, r.stored = append(r.cells, ""), append(r.stored, "")
	}
	r.cells[column], r.stored[column] = m.text, m.stored
}
