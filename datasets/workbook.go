package datasets

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/xuri/excelize/v2"
)

// workbook is an open .xlsx file.
type workbook struct {
	*excelize.File
	archive    *zip.Reader
	name       string
	size       int64
	from1904   bool // dates count from then, and not from 1900
	styleKinds map[int]cellKind
}

// openWorkbook reads the visible sheet of an .xlsx file that holds a table: the first with the
// expected names or, if none are expected, with several columns.
func openWorkbook(file *io.SectionReader, name string, given hints) (*source, error) {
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
	opened, err := excelize.OpenReader(file)
	if err != nil || opened.SheetCount == 0 {
		return nil, fmt.Errorf("%s is a zip archive, but no .xlsx workbook; unpack it, or save it as .xlsx or CSV", name)
	}
	book := &workbook{File: opened, archive: archive, name: name, size: file.Size(), styleKinds: map[int]cellKind{}}
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		book.from1904 = *properties.Date1904
	}
	var chosen *source
	var sheets []string
	var chosenSheet string
	var firstError error
	fits := func(s *source) bool {
		if len(given.Names) > 0 {
			return len(s.names) == len(given.Names)
		}
		return hasAll(s.names, given.expected) || len(given.expected) == 0 && len(s.names) > 1
	}
	for _, sheet := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(sheet); !visible {
			continue
		}
		s, err := book.openSheet(sheet, given)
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
