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

// findHeader drops the titles and comments above the header, and fills in its line. It drops
// nothing that could be a row or the only line of names.
func (p *parser) findHeader(records []record) ([]record, error) {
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
	records, named := p.skipComments(records, complete)
	if named {
		return p.skipTitles(records, 0), nil
	}
	above := records[:min(len(records), mostTitles)]
	for i, r := range above {
		if hasAll(r.cells, p.expected) && (i == 0 || !slices.ContainsFunc(p.expected, isNumber)) {
			return p.skipTitles(records, i), nil
		}
	}
	short := true // each title fills at most half of the columns
	for i, r := range above {
		if !complete(r.cells) {
			short = short && 2*(len(r.cells)-countOf(r.cells, "")) <= width
			continue
		}
		evidence := p.headerEvidence(records[i:])
		if rest := records[i+1:]; evidence != none && len(rest) > 1 && rest[0].line > r.line+1 && rest[1].line == rest[0].line+1 &&
			complete(rest[0].cells) && p.headerEvidence(rest) == strong {
			short = false // a title as wide as the table, with a blank line under it
			continue
		}
		if i > 0 && (evidence == strong || evidence != none && short) {
			return p.skipTitles(records, i), nil
		}
		break
	}
	if first, usual := records[0], records[len(records)/2]; len(first.cells) < filled(usual.cells) {
		return nil, fmt.Errorf("%s, line %d has %s, but the lines below have %d; "+
			"give the line of the names with --header, and --names if it is only a title, "+
			"or the separator with --delimiter; with commas between cells, write decimals with a point",
			p.file, first.line, english.Plural(len(first.cells), "cell", ""), len(usual.cells))
	}
	p.Header = records[0].line
	if p.headerEvidence(records) == none {
		p.Header = NoHeader
	}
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
func (p *parser) repeatsHeader(cells []string) bool {
	return len(cells) == len(p.header) && slices.Equal(cells[1:], p.header[1:]) &&
		strings.TrimPrefix(cells[0], "\ufeff") == p.header[0]
}

func (p *parser) skipTitles(records []record, titles int) []record {
	if titles > 0 {
		p.notes = append(p.notes, fmt.Sprintf("%s: the column names are on line %d; "+
			"skipped what is above them (--header overrides this)", p.file, records[titles].line))
	}
	p.Header = records[titles].line
	return records[titles:]
}

func (p *parser) nameColumns(records []record) error {
	first := records[0]
	p.headerless = p.Header == NoHeader
	if short := len(p.Names) - len(first.cells); short > 0 && !p.headerless && len(records) > 1 &&
		len(records[1].cells) == len(p.Names) {
		first.cells = append(first.cells, make([]string, short)...) // a title, which the names replace
	}
	columns := 1
	for _, r := range records {
		columns = max(columns, min(filled(r.cells), len(first.cells)))
	}
	if p.headerless && len(first.cells) == len(p.expected) || len(first.cells) == len(p.Names) {
		columns = len(first.cells)
	}
	usual, _ := usualWidth(records)
	p.firstLine, p.widths = first.line, [2]int{len(first.cells), max(usual, columns)}
	names := make([]string, columns)
	var unnamed []string
	for i, name := range first.cells[:columns] {
		if !utf8.ValidString(name) {
			return p.encodingError(p.file, first.line)
		}
		if name == "" && i > 0 && !p.headerless && len(p.Names) == 0 && filled(cellsOf(records, i)) > 0 {
			unnamed = append(unnamed, numberedName(i))
		}
		if names[i] = strings.Clone(name); name == "" || p.headerless {
			names[i] = numberedName(i)
		}
	}
	if unnamed != nil {
		p.notes = append(p.notes, fmt.Sprintf("%s, line %d gives no name for %s; --names gives names, "+
			"and --header another line for them",
			p.file, first.line, list(unnamed)))
	}
	if !p.headerless && columns > 1 && !slices.ContainsFunc(first.cells, isNumber) {
		for _, cell := range first.cells {
			p.header = append(p.header, strings.Clone(cell))
		}
	}
	p.names, p.positions, p.unnamedFirst = names, positionsOf(names), !p.headerless && first.cells[0] == ""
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
func (p *parser) headerEvidence(records []record) evidence {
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
		if _, missing := parseNumber(name, '.'); missing || !isRealWord(name) || slices.Contains(p.Missing, name) ||
			slices.Contains(cells, name) {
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
