package datasets

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// cellKind is what a cell of a sheet holds, going by its type and its number format.
type cellKind byte

const (
	textCell cellKind = iota
	truthCell
	numericCell
	dateCell
	dateTimeCell
	clockCell
)

// markup is the kinds of a sheet's cells and its merged ranges. Excelize gives them only by loading
// the whole sheet, at hundreds of bytes a cell, so they are read from its tags.
type markup struct {
	kinds  [][]kindRun // for each column
	merges []merge     // from the top
}

// kindRun says that a column's cells are of a kind from a line on.
type kindRun struct {
	line int32
	kind cellKind
}

// merge is a range of cells that show one value. Lines count from 1 and columns from 0, ends included.
type merge struct {
	top, bottom, left, right int
	text, stored             string
}

func (m *markup) kind(line, column int) cellKind {
	if column >= len(m.kinds) {
		return textCell
	}
	runs := m.kinds[column]
	after := sort.Search(len(runs), func(i int) bool { return int(runs[i].line) > line })
	if after == 0 {
		return textCell
	}
	return runs[after-1].kind
}

func (m *markup) setKind(line, column int, kind cellKind) {
	for len(m.kinds) <= column {
		m.kinds = append(m.kinds, nil)
	}
	if runs := m.kinds[column]; len(runs) == 0 || runs[len(runs)-1].kind != kind {
		m.kinds[column] = append(runs, kindRun{int32(line), kind})
	}
}

func (w *workbook) readMarkup(sheet string) (m markup, err error) {
	member, err := w.openMember(sheet)
	if err != nil {
		return m, err
	}
	defer member.Close()
	line, column := 0, 0
	err = eachTag(member, func(name, tag []byte) {
		switch string(name) {
		case "row":
			stated, _ := strconv.Atoi(string(attribute(tag, "r")))
			line, column = cmp.Or(stated, line+1), 0
		case "c":
			letters := bytes.TrimRight(attribute(tag, "r"), "0123456789")
			stated, _ := excelize.ColumnNameToNumber(string(letters))
			column = min(cmp.Or(max(stated, 0), column+1), excelize.MaxColumns)
			kind := textCell
			switch string(attribute(tag, "t")) {
			case "b":
				kind = truthCell
			case "", "n":
				style, _ := strconv.Atoi(string(attribute(tag, "s")))
				kind = w.kindOfStyle(style)
			}
			m.setKind(line, column-1, kind)
		case "mergeCell":
			first, last, _ := strings.Cut(string(attribute(tag, "ref")), ":")
			left, top, firstErr := excelize.CellNameToCoordinates(first)
			right, bottom, lastErr := excelize.CellNameToCoordinates(last)
			if firstErr == nil && lastErr == nil {
				m.merges = append(m.merges, merge{top: top, bottom: bottom, left: left - 1, right: right - 1})
			}
		}
	})
	slices.SortFunc(m.merges, func(a, b merge) int { return a.top - b.top })
	return m, err
}

// openMember opens the part of the archive that holds a sheet.
func (w *workbook) openMember(sheet string) (io.ReadCloser, error) {
	open := func(name string) (io.ReadCloser, error) {
		at := slices.IndexFunc(w.archive.File, func(f *zip.File) bool {
			return strings.HasSuffix(strings.ToLower("/"+strings.ReplaceAll(f.Name, `\`, "/")), strings.ToLower(name))
		})
		if at < 0 {
			return nil, errDamaged
		}
		return w.archive.File[at].Open()
	}
	member, err := open("/workbook.xml.rels")
	if err != nil {
		return nil, err
	}
	defer member.Close()
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.NewDecoder(member).Decode(&links); err != nil {
		return nil, err
	}
	for _, s := range w.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if s.Name == sheet && link.ID == s.ID {
				return open(path.Join("/", strings.ReplaceAll(link.Target, `\`, "/")))
			}
		}
	}
	return nil, errDamaged
}

// eachTag visits the tags of XML, with the name of each less any prefix. It is many times faster than
// a decoder, and relies on text never holding a "<".
func eachTag(r io.Reader, visit func(name, tag []byte)) error {
	buffered := bufio.NewReaderSize(r, 1<<16)
	for atTag := false; ; {
		tag, err := buffered.ReadSlice('<')
		if end := bytes.IndexByte(tag, '>'); atTag && end > 0 && tag[0] != '/' {
			name := tag[:bytes.IndexAny(tag, " \t\r\n/>")]
			visit(name[bytes.IndexByte(name, ':')+1:], tag[len(name):end])
		}
		switch atTag = err == nil; {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

func attribute(tag []byte, name string) []byte {
	for {
		key, rest, _ := bytes.Cut(tag, []byte{'='})
		rest = bytes.TrimSpace(rest)
		if len(rest) == 0 {
			return nil
		}
		value, after, _ := bytes.Cut(rest[1:], rest[:1])
		if string(bytes.TrimSpace(key)) == name {
			return value
		}
		tag = after
	}
}

// kindOfStyle is the kind of a number that has the style.
func (w *workbook) kindOfStyle(index int) cellKind {
	kind, known := w.styleKinds[index]
	if !known {
		kind = numericCell
		if style, err := w.GetStyle(index); err == nil {
			kind = kindOfFormat(style)
		}
		w.styleKinds[index] = kind
	}
	return kind
}

// kindOfFormat leaves a duration, such as mm:ss or [h]:mm, a number.
func kindOfFormat(style *excelize.Style) cellKind {
	if style.CustomNumFmt == nil {
		switch id := style.NumFmt; { // the built-in formats of ECMA-376
		case id == 22 || id == 77:
			return dateTimeCell
		case id >= 18 && id <= 21 || id >= 32 && id <= 35 || id == 55 || id == 56 || id == 75 || id == 76:
			return clockCell
		case id >= 14 && id <= 17 || id >= 27 && id <= 36 || id >= 50 && id <= 58 || id >= 71 && id <= 74 || id == 81:
			return dateCell
		}
		return numericCell
	}
	parser, fields := nfp.NumberFormatParser(), ""
	for _, section := range parser.Parse(*style.CustomNumFmt) {
		for _, token := range section.Items {
			switch token.TType {
			case nfp.TokenTypeElapsedDateTimes:
				return numericCell
			case nfp.TokenTypeDateTimes:
				fields += strings.ToLower(token.TValue) + " "
			}
		}
	}
	day, hour := strings.ContainsAny(fields, "dy") || strings.Contains(fields, "mmm"), strings.Contains(fields, "h")
	switch {
	case day && hour:
		return dateTimeCell
	case day:
		return dateCell
	case hour:
		return clockCell
	}
	return numericCell
}
