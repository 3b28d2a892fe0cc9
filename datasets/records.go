package datasets

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unsafe"
)

// blanks stands for any run of spaces and tabs between cells.
const blanks = ' '

// eachRecord passes the cells of each record, with any spaces around them, and its line from 1, until use
// returns false.
// The slice is reused, and the cells share the text, which must not change. If the quotation marks
// are wrong, it returns the line of that record, and otherwise 0.
// If quick is not nil, it may take a line that has no quotes before that is split.
func eachRecord(text []byte, separator byte, quick func(record string, line int) bool, use func(cells []string, line int) bool) (badLine int) {
	if bytes.IndexByte(text, '"') >= 0 {
		return eachQuotedRecord(text, separator, use)
	}
	var cells []string
	line := 0
	for record := range strings.Lines(unsafe.String(unsafe.SliceData(text), len(text))) {
		if line++; record == "\n" || record == "\r\n" || quick != nil && quick(record, line) {
			continue
		}
		if cells = split(cells[:0], strings.TrimRight(record, "\r\n"), separator); !use(cells, line) {
			break
		}
	}
	return 0
}

// split stops one cell past the limit of columns, however many more the record has.
func split(cells []string, record string, separator byte) []string {
	start := 0
	for i := 0; i <= len(record) && len(cells) <= mostColumns; i++ {
		if separator == blanks {
			for i < len(record) && record[i] > ' ' {
				i++
			}
		} else if length := strings.IndexByte(record[i:], separator); length >= 0 {
			i += length
		} else {
			i = len(record)
		}
		if i > start || separator != blanks {
			cells = append(cells, record[start:i])
		}
		start = i + 1
	}
	return cells
}

func trimAll(cells []string) {
	for i, cell := range cells {
		cells[i] = trim(cell)
	}
}

func trim(cell string) string {
	if cell != "" && cell[0]-'!' <= '~'-'!' && cell[len(cell)-1]-'!' <= '~'-'!' {
		return cell
	}
	return strings.TrimSpace(cell)
}

func eachQuotedRecord(text []byte, separator byte, use func(cells []string, line int) bool) (badLine int) {
	if separator == blanks {
		text = bytes.ReplaceAll(text, []byte{'\t'}, []byte{' '})
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = rune(separator), -1, true
	reader.TrimLeadingSpace = separator != '\t' // or it would swallow empty cells
	padded := separator != blanks && reader.TrimLeadingSpace &&
		(bytes.Contains(text, []byte{separator, ' '}) || bytes.Contains(text, []byte("\n ")) || text[0] == ' ')
	line, lineStart := 1, 0
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return 0
		} else if quoting := new(csv.ParseError); errors.As(err, &quoting) {
			return quoting.StartLine
		}
		for i := 0; padded && i < len(cells); i++ { // the reader drops the spaces before a cell without quotes too
			cellLine, column := reader.FieldPos(i)
			for ; line < cellLine; line++ {
				lineStart += bytes.IndexByte(text[lineStart:], '\n') + 1
			}
			if at := min(lineStart+column-1, len(text)); !bytes.HasPrefix(text[at:], []byte{'"'}) {
				cells[i] = string(text[len(bytes.TrimRight(text[:at], " ")):at]) + cells[i]
			}
		}
		before := bytes.TrimRight(text[:reader.InputOffset()], "\r\n")
		if separator == blanks && bytes.HasSuffix(before, []byte{' '}) {
			cells = cells[:len(cells)-1]
		}
		if line, _ := reader.FieldPos(0); !use(cells, line) {
			return 0
		}
	}
}

// filled counts the cells up to the last that has any content.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// endOfRecords returns the offset after the last line break that is outside quotes, or 0.
func endOfRecords(text []byte) int {
	text = bytes.TrimSuffix(text, []byte{'\r'}) // its line feed may be still to come
	quotes := bytes.Count(text, []byte{'"'})
	for i := len(text) - 1; i >= 0; i-- {
		if text[i] == '"' {
			quotes--
		} else if (text[i] == '\n' || text[i] == '\r') && quotes%2 == 0 {
			return i + 1
		}
	}
	return 0
}

// endOfContent returns the offset after the last line that has more than separators. Spreadsheets
// end their files with the other kind, and loggers with Ctrl-Z or unwritten zeros.
func endOfContent(text []byte) int {
	end := len(bytes.TrimRight(text, ",;| \t\r\n\x1a\x00"))
	length := bytes.IndexAny(text[end:], "\r\n")
	switch {
	case end == 0:
		return 0
	case length < 0:
		return len(text)
	case bytes.HasPrefix(text[end+length:], []byte("\r\n")):
		length++
	}
	return end + length + 1
}

// replaceLoneReturns mends the line endings of old Macs.
func replaceLoneReturns(text []byte) {
	for i := bytes.IndexByte(text, '\r'); i >= 0; i = bytes.IndexByte(text, '\r') {
		if i+1 == len(text) || text[i+1] != '\n' {
			text[i] = '\n'
		}
		text = text[i+1:]
	}
}
