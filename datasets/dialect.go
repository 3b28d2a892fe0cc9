package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// Dialect says how a table is written. A field that is left zero is sniffed from the start of each file.
type Dialect struct {
	// Charset is an encoding by its name on the web, such as "windows-1252". It is never sniffed:
	// the default is UTF-8, and a byte-order mark always decides.
	Charset string
	// Delimiter separates the cells of text. A space stands for any run of spaces and tabs.
	Delimiter byte
	// Decimal is the decimal mark, '.' or ','.
	Decimal byte
	// Header is the line of the column names, counting from 1, or NoHeader. Lines above it are skipped.
	Header int
	// Names name the columns in order, in place of any names that the file has.
	Names []string
	// Missing are values that count as empty cells in every column. Numerals match by value.
	Missing []string
}

// NoHeader is the Header of a file whose first line is a row.
const NoHeader = -1

// Check says what is wrong with a dialect, whatever the file.
func (d Dialect) Check() error {
	mark := rune(d.Delimiter)
	switch {
	case mark >= utf8.RuneSelf || unicode.In(mark, unicode.L, unicode.N) || strings.ContainsRune("\"\r\n", mark):
		return fmt.Errorf("--delimiter: %q cannot separate cells", mark)
	case d.Decimal != 0 && d.Decimal != '.' && d.Decimal != ',':
		return fmt.Errorf("--decimal: %q is neither a point nor a comma", d.Decimal)
	case d.Header < NoHeader:
		return fmt.Errorf("--header: there is no line %d", d.Header)
	case slices.Contains(d.Names, ""):
		return errors.New("--names: a name is empty")
	}
	_, err := d.encoding()
	return err
}

func (d Dialect) encoding() (encoding.Encoding, error) {
	if d.Charset == "" {
		return encoding.Nop, nil
	}
	charset, err := htmlindex.Get(d.Charset)
	if err != nil {
		return nil, fmt.Errorf("--charset: %q is not known; give a name such as windows-1252, latin1, shift_jis, "+
			"gbk or utf-16le", d.Charset)
	}
	return charset, nil
}

func (d Dialect) encodingError(file string, line int) error {
	return fmt.Errorf("%s, line %d: the text is not %s; name its encoding, as in --charset windows-1252",
		file, line, cmp.Or(d.Charset, "UTF-8"))
}

// hints are what is known of a file before it is opened.
type hints struct {
	Dialect
	expected []string // names that help to find the header
}

// rename gives a file's columns the names of the dialect, if it has any.
func (l *layout) rename(d Dialect) error {
	if len(d.Names) == 0 {
		return nil
	}
	if len(d.Names) != len(l.names) {
		return fmt.Errorf("--names gives %s, but %s has %s: %s",
			english.Plural(len(d.Names), "name", ""), l.file, english.Plural(len(l.names), "column", ""), list(l.names))
	}
	if !l.headerless && d.Header == 0 && !slices.Equal(l.names, d.Names) {
		l.notes = append(l.notes, fmt.Sprintf("%s: --names replaces the names %s; if they are a row, add --header none", l.file, list(l.names)))
	}
	l.names, l.positions = d.Names, positionsOf(d.Names)
	l.headerless, l.unnamedFirst = false, false
	return nil
}
