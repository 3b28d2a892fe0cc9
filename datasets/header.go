package datasets

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// findStart drops the titles and comments above the header, and says whether there is one. It drops
// nothing that could be a row or the only line of names.
func (d *dialect) findStart(records []record, expected []string) ([]record, error) {
	const mostTitles = 50
	width, _ := usualWidth(records)
	used := make([]bool, width)
	for _, r := range records[len(records)/2:] {
		for i := 0; len(r.cells) == width && i < width; i++ {
			used[i] = used[i] || r.cells[i] != ""
		}
	}
	// The first column may lack a name: that is how pandas and R write their row labels.
	complete := func(cells []string) bool {
		for i, isUsed := range used {
			if isUsed && (i >= len(cells) || cells[i] == "" && i > 0) {
				return false
			}
		}
		return filled(cells) <= width || !slices.Contains(used, true)
	}
	records, named := d.skipComments(records, complete)
	if named {
		return records, nil
	}
	above := records[:min(len(records), mostTitles)]
	for i, r := range above {
		if hasAll(r.cells, expected) && (i == 0 || !slices.ContainsFunc(expected, isNumber)) {
			return d.skipTitles(records, i), nil
		}
	}
	short := true // each title fills at most half of the columns
	for i, r := range above {
		if !complete(r.cells) {
			short = short && 2*(len(r.cells)-countOf(r.cells, "")) <= width
			continue
		}
		evidence := headerEvidence(records[i:])
		if rest := records[i+1:]; evidence != none && len(rest) > 1 && rest[0].line > r.line+1 && rest[1].line == rest[0].line+1 &&
			complete(rest[0].cells) && headerEvidence(rest) == strong {
			short = false // a title as wide as the table, with a blank line under it
			continue
		}
		if i > 0 && (evidence == strong || evidence != none && short) {
			return d.skipTitles(records, i), nil
		}
		break
	}
	if first, usual := records[0], records[len(records)/2]; len(first.cells) < filled(usual.cells) {
		return nil, fmt.Errorf("%s, line %d has %s, but the lines below have %d; name every column below any title, and with commas between cells, write decimals with a point",
			d.file, first.line, english.Plural(len(first.cells), "cell", ""), len(usual.cells))
	}
	d.headerless = headerEvidence(records) == none
	return records, nil
}

// holdNumbers reports records of which most have a number.
func holdNumbers(records []record) bool {
	n := 0
	for _, r := range records {
		if slices.ContainsFunc(r.cells, isNumber) {
			n++
		}
	}
	return 2*n > len(records)
}

// nameRowNumbers adds the empty name that R's write.table leaves out above its row numbers.
func nameRowNumbers(records []record) []record {
	names, rows := records[0].cells, records[1:]
	for i, r := range rows {
		if len(r.cells) != len(names)+1 || r.cells[0] != strconv.Itoa(i+1) || filled(rows[0].cells) <= len(names) {
			return records
		}
	}
	if len(rows) > 2 && len(names) > 1 && !isComment(names) && !slices.ContainsFunc(names, isNumber) {
		records[0].cells = slices.Insert(names, 0, "")
	}
	return records
}

// repeatsHeader reports the line of names that each of several joined files brings along.
func (d *dialect) repeatsHeader(cells []string) bool {
	return len(cells) == len(d.header) && slices.Equal(cells[1:], d.header[1:]) && strings.TrimPrefix(cells[0], "\ufeff") == d.header[0]
}

func (d *dialect) skipTitles(records []record, titles int) []record {
	if titles > 0 {
		d.notes = append(d.notes, fmt.Sprintf("%s: the column names are on line %d; skipped what is above them", d.file, records[titles].line))
	}
	return records[titles:]
}

func (d *dialect) nameColumns(records []record, expected []string) error {
	first := records[0]
	columns := 1
	for _, r := range records {
		columns = max(columns, min(filled(r.cells), len(first.cells)))
	}
	if d.headerless && len(first.cells) == len(expected) {
		columns = len(expected)
	}
	usual, _ := usualWidth(records)
	d.firstLine, d.widths = first.line, [2]int{len(first.cells), max(usual, columns)}
	names := make([]string, columns)
	for i, name := range first.cells[:columns] {
		if !utf8.ValidString(name) {
			return d.encodingError(first.line)
		}
		if name == "" && i > 0 && !d.headerless && filled(cellsOf(records, i)) > 0 {
			return fmt.Errorf("%s, line %d: column %d has no name; name it or, if this line is a title, delete the lines above the column names", d.file, first.line, i+1)
		}
		if names[i] = strings.Clone(name); name == "" || d.headerless {
			names[i] = numberedName(i)
		}
	}
	if !d.headerless && columns > 1 && !slices.ContainsFunc(first.cells, isNumber) {
		for _, cell := range first.cells {
			d.header = append(d.header, strings.Clone(cell))
		}
	}
	d.names, d.positions, d.unnamedFirst = names, positionsOf(names), !d.headerless && first.cells[0] == ""
	return nil
}

func countOf(cells []string, cell string) (n int) {
	for _, other := range cells {
		if other == cell {
			n++
		}
	}
	return n
}

func hasAll(cells, names []string) bool {
	if len(names) == 0 || len(cells) < len(names) {
		return false
	}
	positions := positionsOf(cells)
	return !slices.ContainsFunc(names, func(name string) bool { return lookUp(positions, name) == nil })
}

func isNumber(cell string) bool {
	number, ok := fuzzy.ParseNumber(cell)
	return ok && !math.IsNaN(number) || !ok && dressedNumber.MatchString(cell)
}

// evidence is how sure it is that a line holds names, and is not a row like those below it.
type evidence int

const (
	none evidence = iota
	weak
	fair   // a word stands above some numbers
	strong // and the line has no numbers
)

// headerEvidence judges the first record by the next fifty.
func headerEvidence(records []record) evidence {
	first, below := records[0].cells, records[1:min(51, len(records))]
	if holdNumbers(below) && !slices.ContainsFunc(first, isNumber) { // joined files repeat their header
		below = slices.DeleteFunc(slices.Clone(below), func(r record) bool { return slices.Equal(r.cells, first) })
	}
	numbers, recurring, counting, unlike, aboveNumbers := 0, 0, 0, false, false
	for i, name := range first {
		if name == strconv.Itoa(i) || name == strconv.Itoa(i-1) && first[0] == "" || i == 0 && name == "" {
			counting++
		}
		if isNumber(name) {
			numbers++
			continue
		}
		cells := cellsOf(below, i)
		if _, missing := parseNumber(name, '.'); missing || !isRealWord(name) || slices.Contains(cells, name) {
			recurring++
		} else if !aboveNumbers {
			aboveNumbers = slices.ContainsFunc(cells, isNumber)
			// A word above a few categories that it is not one of.
			unlike = unlike || len(cells) >= 10 && len(slices.Compact(slices.Sorted(slices.Values(cells)))) <= len(cells)/10
		}
	}
	switch {
	case aboveNumbers && numbers == 0:
		return strong
	case aboveNumbers:
		return fair
	case unlike || numbers == 0 && recurring < len(first):
		return weak
	case counting == len(first) && counting > 2: // 0,1,2,... is the header that pandas gives to an array
		return weak
	}
	return none
}
