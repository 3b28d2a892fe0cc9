package datasets

import (
	"slices"
	"time"
)

// A file's typed dates are words in ISO 8601, as they would be in CSV. Stored models may have been
// trained on what the file stores for them, such as a workbook's serial numbers. So such a word has
// that text as its literal, and a model that takes the column as an input gets it.

func formatTime(t time.Time) string { return t.UTC().Format(time.DateTime + ".999999999") }

func formatDate(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func formatClock(t time.Time) string { return t.UTC().Format(time.TimeOnly + ".999999999") }

const day = 24 * time.Hour

// sinceEpoch is the time so many units after the start of 1970.
func sinceEpoch(count int64, unit time.Duration) time.Time {
	if unit >= time.Second {
		return time.Unix(count*int64(unit/time.Second), 0)
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(count/perSecond, count%perSecond*int64(unit))
}

func (c *column) addDate(date, stored string) {
	row := len(c.numbers)
	c.addWord(date)
	c.formats[row] = irregularFormat
	c.literals = append(append(c.literals, make([]string, row-len(c.literals))...), stored)
}

// storedDate is what the file stores for a typed date, or "" for any other cell.
func (c *column) storedDate(row int) string {
	if row < len(c.literals) && c.isWord(row) {
		return c.literals[row]
	}
	return ""
}

// storedCell is cell with a typed date as its file stores it.
func (c *column) storedCell(row int) cell {
	stored := c.storedDate(row)
	if stored == "" {
		return c.cell(row)
	}
	if number, ok := parseNumber(stored, '.'); ok {
		return cell{number: number}
	}
	return cell{word: stored}
}

// withSerialDates is the column with each typed date as the number that its file stores, if it
// stores one. A column of a whole table has no cells, and passes this on to its parts.
func (c *column) withSerialDates() *column {
	if !c.hasTypedDates() {
		return c
	}
	serial := *c
	serial.dated, serial.serialDates = false, true
	serial.numbers, serial.codes = slices.Clone(c.numbers), slices.Clone(c.codes)
	serial.words, serial.codeOf = nil, nil
	for r := range c.codes {
		if !c.isWord(r) {
			continue
		}
		if stored := c.storedCell(r); stored.word == "" {
			serial.numbers[r], serial.codes[r] = stored.number, 0
		} else {
			serial.codes[r] = serial.code(c.text(r))
		}
	}
	return &serial
}

func (c *column) hasTypedDates() bool {
	for r := range c.literals {
		if c.storedDate(r) != "" {
			return true
		}
	}
	return c.dated
}
