package datasets

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"

	"github.com/xuri/excelize/v2"
)

// openWorkbook reads the visible sheet of an .xlsx file that holds a table: the first with the
// expected names or, if none are expected, with several columns.
func openWorkbook(file *io.SectionReader, name string, expected []string) (*source, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, cannotRead(name, err)
	}
	unpacked := 0.0
	for _, member := range archive.File {
		unpacked += float64(member.UncompressedSize64)
	}
	if err := checkUnpacking(file.Size(), unpacked); err != nil {
		return nil, cannotRead(name, err)
	}
	book, err := excelize.OpenReader(file)
	if err != nil || book.SheetCount == 0 {
		return nil, fmt.Errorf("%s is a zip archive, but no .xlsx workbook; unpack it, or save it as .xlsx or CSV", name)
	}
	var chosen *source
	var sheets []string
	var chosenSheet string
	var firstError error
	fits := func(s *source) bool { return hasAll(s.names, expected) || len(expected) == 0 && len(s.names) > 1 }
	for _, sheet := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(sheet); !visible {
			continue
		}
		s, err := openSheet(book, sheet, file.Size(), name, expected)
		if empty := new(emptyError); errors.As(err, &empty) {
			continue
		}
		if sheets = append(sheets, sheet); err != nil {
			if chosen == nil || !fits(chosen) { // this may be the table that was meant
				firstError = err
				break
			}
		} else if chosen == nil || !fits(chosen) && fits(s) {
			chosen, chosenSheet, s = s, sheet, chosen
		}
		if s != nil {
			s.close()
		}
	}
	if chosen == nil || firstError != nil {
		if chosen != nil {
			chosen.close()
		}
		return nil, errors.Join(cmp.Or(firstError, error(&emptyError{name})), book.Close())
	}
	if len(sheets) > 1 {
		chosen.notes = append(chosen.notes, fmt.Sprintf("%s: read only the sheet %q, of %s", name, chosenSheet, list(sheets)))
	}
	chosen.closers = append([]io.Closer{book}, chosen.closers...)
	return chosen, nil
}

// openSheet reads the values of the cells, whatever their formats show, as if they were CSV.
func openSheet(book *excelize.File, sheet string, packed int64, name string, expected []string) (*source, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	var text bytes.Buffer
	out, written, widest := csv.NewWriter(&text), 0.0, 0
	read := func(into []byte) (int, error) {
		for text.Len() < len(into) && rows.Next() {
			cells, err := rows.Columns(excelize.Options{RawCellValue: true})
			if widest = max(widest, len(cells)); len(cells) > 0 {
				cells = append(cells, make([]string, widest-len(cells))...)
			}
			for _, cell := range cells { // which may all repeat one long shared string
				written += float64(len(cell) + 1)
			}
			if err := cmp.Or(err, checkUnpacking(packed, written)); err != nil {
				return 0, err
			}
			if err := out.WriteAll([][]string{cells}); err != nil {
				return 0, err
			}
		}
		n, err := text.Read(into)
		return n, cmp.Or(rows.Error(), err)
	}
	s, err := openText(readerFunc(read), name, expected, true)
	if err != nil {
		return nil, errors.Join(err, rows.Close())
	}
	s.closers = append(s.closers, rows)
	return s, nil
}
