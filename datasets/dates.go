package datasets

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// DateOrder says what a date such as 03/04/2024 begins with.
type DateOrder int

const (
	// DatesAuto goes by the column's other dates.
	DatesAuto DateOrder = iota
	// DayFirst reads it as the 3rd of April.
	DayFirst
	// MonthFirst reads it as the 4th of March.
	MonthFirst
)

var dateOrderNames = []string{"auto", "dmy", "mdy"}

// String is "auto", "dmy" or "mdy".
func (o DateOrder) String() string { return dateOrderNames[o] }

// UnmarshalText reads what String writes, so that a DateOrder can be a flag.
func (o *DateOrder) UnmarshalText(text []byte) error { return setByName(o, dateOrderNames, text) }

// The layouts are for a day's fields with one space between them, and a time of day with none.
var (
	namedDayLayouts = []string{
		"2006 1 2", "20060102", "2 Jan 2006", "Jan 2 2006", "2006 Jan 2", "2 Jan 06", "Jan 2 06",
		"2006 01", "01 2006", "Jan 2006", "2006 Jan", "Jan 06",
	}
	numberedDayLayouts = map[DateOrder][]string{DayFirst: {"2 1 2006", "2 1 06"}, MonthFirst: {"1 2 2006", "1 2 06"}}
	clockLayouts       = []string{
		"15:04:05", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04:05MST", "3:04:05PM", "3:04:05PMMST",
		"15:04", "15:04Z07:00", "15:04Z0700", "15:04MST", "3:04PM", "3:04PMMST",
	}

	dayField = regexp.MustCompile(`(?i)(\d+)(?:st|nd|rd|th)?|[a-z]+`)
	period   = regexp.MustCompile(`(?i)^(?:(\d{4})[- ]?([QW])(\d\d?)|(Q)([1-4])[-/ ](\d{4}))$`)
	version  = regexp.MustCompile(`^(\d\.\d+|\d\d\.\d)\.\d\d$`)
)

// nameStem returns the first three letters of the English name that a word abbreviates.
func nameStem(word, names string) (stem string, found bool) {
	word = strings.ToLower(word)
	if len(word) < 3 || !strings.Contains(names, " "+word) {
		return "", false
	}
	return word[:3], true
}

const (
	monthNames   = " january february march april may june july august september october november december"
	weekdayNames = " monday tuesday wednesday thursday friday saturday sunday"
)

// dateParser reads dates and timestamps. It remembers the latest day and the latest layout of a clock.
type dateParser struct {
	order       DateOrder
	dayText     string
	day         float64
	clockLayout string
}

// parse returns seconds since 1970, or NaN if the text is no date. A time without a zone is in UTC.
func (p *dateParser) parse(text string) float64 {
	dayText, clockText := text, ""
	if before, _, ok := strings.Cut(text, ":"); ok {
		dayText = strings.TrimRight(before, "0123456789")
		clockText = text[len(dayText):]
	}
	if dayText != p.dayText || dayText == "" {
		p.dayText, p.day = dayText, parseDay(dayText, p.order)
	}
	if clockText == "" || math.IsNaN(p.day) {
		return p.day
	}
	return p.day + p.parseClock(strings.ToUpper(strings.Join(strings.Fields(clockText), "")))
}

func (p *dateParser) parseClock(text string) float64 {
	clock, err := time.Parse(p.clockLayout, text)
	for i := 0; err != nil && i < len(clockLayouts); i++ {
		p.clockLayout = clockLayouts[i]
		clock, err = time.Parse(p.clockLayout, text)
	}
	if err != nil {
		return math.NaN()
	}
	// time.Parse looks an abbreviation up in this machine's zone, which must not change the split.
	if strings.HasSuffix(p.clockLayout, "MST") {
		clock = time.Date(0, 1, 1, clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), time.UTC)
	}
	return clock.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)).Seconds()
}

func parseDay(text string, order DateOrder) float64 {
	const longest = 40
	if len(text) > longest || version.MatchString(text) {
		return math.NaN()
	}
	if parts := period.FindStringSubmatch(text); parts != nil {
		return startOfPeriod(parts[1]+parts[6], parts[2]+parts[4], parts[3]+parts[5])
	}
	var fields []string
	for _, field := range dayField.FindAllStringSubmatch(text, -1) {
		month, isMonth := nameStem(field[0], monthNames)
		_, isWeekday := nameStem(field[0], weekdayNames)
		switch {
		case field[1] != "":
			fields = append(fields, field[1])
		case isMonth:
			fields = append(fields, month)
		case !isWeekday && !slices.Contains([]string{"T", "at", "of"}, field[0]):
			return math.NaN()
		}
	}
	if strings.ContainsAny(text, "$€£%<>=+()#") || len(fields) == 2 && strings.Contains(text, ".") && text[0] <= '9' {
		return math.NaN()
	}
	for _, layout := range slices.Concat(namedDayLayouts, numberedDayLayouts[order]) {
		day, err := time.Parse(layout, strings.Join(fields, " "))
		if err == nil && isLikelyYear(day.Year()) {
			return float64(day.Unix())
		}
	}
	return math.NaN()
}

// isLikelyYear tells a date from a part number of the same shape.
func isLikelyYear(year int) bool { return year >= 1700 && year <= 2200 }

// startOfPeriod is about the start of a quarter (Q) or a week (W).
func startOfPeriod(year, unit, number string) float64 {
	var y, n int
	if _, err := fmt.Sscanf(year+" "+number, "%d %d", &y, &n); err != nil || !isLikelyYear(y) {
		return math.NaN()
	}
	if strings.EqualFold(unit, "Q") {
		return float64(time.Date(y, time.Month(3*n-2), 1, 0, 0, 0, 0, time.UTC).Unix())
	}
	return float64(time.Date(y, 1, 7*n-6, 0, 0, 0, 0, time.UTC).Unix())
}

// shortNumbers matches what may be a date, or a grade such as 10-10-10.
var shortNumbers = regexp.MustCompile(`^\d\d?\D\d\d?\D\d\d?$`)

// holdsDates says whether most of a column's first different values are dates written as text. A few
// values of short numbers alone are categories.
func (t *Table) holdsDates(c *column) bool {
	if !c.worded {
		return false
	}
	const manyValues = 12
	values, dates := t.firstValues(c), 0
	for _, value := range values {
		if len(values) < manyValues && shortNumbers.MatchString(value.word) {
			continue
		}
		if value.word != "" && (isPresent(parseDate(value.word, DayFirst)) || isPresent(parseDate(value.word, MonthFirst))) {
			dates++
		}
	}
	return 2*dates > len(values)
}

func parseDate(text string, order DateOrder) float64 { return (&dateParser{order: order}).parse(text) }

var (
	timeName  = regexp.MustCompile(`(?i)time|date|month|period|yyyymm|epoch|created|updated|(^|[^a-z])(ts|t|dt|at)$`)
	birthName = regexp.MustCompile(`(?i)birth|born|(^|[^a-z])dob([^a-z]|$)`)
)

// holdsDateNumbers says whether a column's first different values are all numbers such as 20240131 or,
// if its name speaks of time, months such as 202401, or seconds or milliseconds since 1970.
func (t *Table) holdsDateNumbers(c *column) bool {
	const firstSecond, lastSecond = 5e8, 4e9 // 1985 and 2096
	named := timeName.MatchString(c.name)
	isDate := func(number float64) bool {
		if named && number > 1e5 && number < 1e6 {
			number = 100*number + 1
		}
		if number > 1e7 && number < 1e8 && number == math.Trunc(number) {
			return isPresent(parseDate(fmt.Sprint(int(number)), DayFirst))
		}
		isSecond := func(n float64) bool { return n > firstSecond && n < lastSecond }
		return named && (isSecond(number) || isSecond(number/1000))
	}
	first := math.NaN()
	t.inOrder(c, func(numbers []float64) bool {
		first = numbers[max(0, slices.IndexFunc(numbers, isPresent))]
		return false
	})
	return isDate(first) && !slices.ContainsFunc(t.firstValues(c), func(value cell) bool { return !isDate(value.number) })
}

// firstValues lists the different values at the top of a column. A failure is reported as for inOrder.
func (t *Table) firstValues(c *column) (values []cell) {
	const mostValues, mostCells = 100, 10_000
	seen, cells := map[cell]bool{}, 0
	_ = t.each(pass{columns: []*column{c}}, func(p *part) error {
		for _, r := range p.chosen {
			value := p.columns[0].cell(r)
			if value.missing {
				continue
			}
			if !seen[value] {
				value = value.clone()
				seen[value], values = true, append(values, value)
			}
			if cells++; len(values) == mostValues || cells == mostCells {
				return errEnough
			}
		}
		return nil
	})
	return values
}

// setDatesAside takes the dates from the inputs, unless they were declared as text.
func (r *roles) setDatesAside(t *Table) {
	for _, c := range slices.Concat(r.inputs, r.ignored) {
		if !slices.Contains(r.text, c) && t.holdsDates(c) {
			r.dates = append(r.dates, c)
		}
	}
	r.inputs = slices.DeleteFunc(r.inputs, func(c *column) bool { return slices.Contains(r.dates, c) })
}

func (d *Data) noteDates(r roles) {
	var notes []string
	for _, c := range r.dates {
		if slices.Contains(r.ignored, c) || slices.Contains(namesOf(d.Schema.Inputs), c.name) {
			continue
		}
		text := fmt.Sprintf("left out %q: it is a date, and new rows will have other dates (--text keeps it)", c.name)
		if birthName.MatchString(c.name) {
			text += "; give the age as a column"
		}
		notes = append(notes, text)
		d.Treatments = append(d.Treatments, fuzzy.Treatment{Action: fuzzy.LeftOut, Column: c.name, Text: text})
	}
	d.Notes = append(d.Notes, fewOf(notes, "left out dates in")...)
}
