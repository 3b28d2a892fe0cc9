package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/order"
)

// timeline is a column that puts the rows in order: dates, or any numbers.
type timeline struct {
	*column
	order DateOrder
	// ambiguous says that no date settles the order of day and month.
	ambiguous bool
	// sample has the times of all the rows, or of a uniform sample of many. NaN is an unknown time.
	sample []float64
}

// eachTime visits the parts in order, with the times of their chosen rows. A part has the
// timeline's column, and then any others.
func (t *Table) eachTime(line *timeline, rows rowSet, visit func(*part, []float64), others ...*column) error {
	return reduce(t, pass{append([]*column{line.column}, others...), rows, true}, func(p *part) ([]float64, error) {
		c, parser := p.columns[0], dateParser{order: line.order}
		times, ofCode := make([]float64, len(p.chosen)), make([]float64, len(c.words)+1)
		for i, r := range p.chosen {
			switch {
			case !line.worded:
				times[i] = c.numbers[r]
			case !c.isWord(r):
				times[i] = math.NaN()
			default:
				code := c.codes[r]
				if ofCode[code] == 0 {
					ofCode[code] = parser.parse(c.words[code-1])
				}
				times[i] = ofCode[code]
			}
		}
		return times, nil
	}, visit)
}

// timesOf lists the times of some sets of rows, one set after another.
func (t *Table) timesOf(line *timeline, sets ...rowSet) (all []float64, err error) {
	for _, rows := range sets {
		if err := t.eachTime(line, rows, func(_ *part, times []float64) { all = append(all, times...) }); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// newTimeline reads a column in the order of day and month that makes more of it dates or, failing
// that, takes the shorter way from row to row.
func (l *labelled) newTimeline(c *column, dates DateOrder) (*timeline, error) {
	const mostRows = 1 << 16
	rows := l.rows.sample(mostRows, rand.New(rand.NewPCG(0, 0)))
	read := func(order DateOrder) (line *timeline, err error) {
		line = &timeline{column: c, order: order}
		line.sample, err = l.table.timesOf(line, rows)
		return line, err
	}
	if dates != DatesAuto || !c.worded {
		return read(dates)
	}
	day, err := read(DayFirst)
	if err != nil {
		return nil, err
	}
	month, err := read(MonthFirst)
	if err != nil {
		return nil, err
	}
	byDay, byMonth := day.known(), month.known()
	day.ambiguous = len(byDay) == len(byMonth) && !slices.Equal(byDay, byMonth)
	month.ambiguous = day.ambiguous
	if len(byMonth) > len(byDay) || day.ambiguous && pathLength(byMonth) < pathLength(byDay) {
		return month, nil
	}
	return day, nil
}

func (line *timeline) known() []float64 {
	return slices.DeleteFunc(slices.Clone(line.sample), math.IsNaN)
}

// pathLength is 1 for times that only rise or only fall, and more the more they go back and forth.
func pathLength(times []float64) (length float64) {
	for i := 1; i < len(times); i++ {
		length += math.Abs(times[i] - times[i-1])
	}
	return length / (slices.Max(times) - slices.Min(times))
}

// findTimeline returns the column of --time or, of the dates that most rows have, the latest: a
// visit, say, and not a birth. It is nil if there is none.
func (l *labelled) findTimeline(r roles, spec Spec) (*timeline, error) {
	if r.time != nil {
		line, err := l.newTimeline(r.time, spec.Dates)
		if err == nil && len(line.known()) == 0 {
			err = fmt.Errorf("--time: column %q of %s holds neither numbers nor dates such as 2024-01-31",
				r.time.name, l.table.name)
		}
		return line, err
	}
	candidates := r.dates
	for _, c := range r.inputs {
		if len(r.dates) == 0 && !slices.Contains(r.text, c) && l.table.holdsDateNumbers(c) {
			candidates = append(candidates, c)
		}
	}
	var best *timeline
	latest := math.Inf(-1)
	for _, c := range candidates {
		if birthName.MatchString(c.name) { // new rows are not those of the youngest
			continue
		}
		line, err := l.newTimeline(c, spec.Dates)
		if err != nil {
			return nil, err
		}
		known := line.known()
		if 2*len(known) <= len(line.sample) || slices.Min(known) == slices.Max(known) {
			continue
		}
		if middle := order.Median(known); middle > latest {
			best, latest = line, middle
		}
	}
	return best, nil
}

// cutNear returns the place nearest to a wanted one where sorted times change, or 0 if none does.
func cutNear(sorted []float64, wanted int) int {
	if wanted <= 0 || wanted >= len(sorted) {
		return 0
	}
	before, _ := slices.BinarySearch(sorted, sorted[wanted])
	after, _ := slices.BinarySearch(sorted, math.Nextafter(sorted[wanted], math.Inf(1)))
	if after == len(sorted) || before > 0 && wanted-before <= after-wanted {
		return before
	}
	return after
}

// cut returns the time from which about a share of the rows follow, and the share that really does.
func (line *timeline) cut(share float64) (from, actual float64) {
	times, rows := line.known(), float64(len(line.sample))
	slices.Sort(times)
	at := cutNear(times, max(1, len(times)-max(1, int(share*rows+0.5))))
	if at == 0 {
		return 0, 0
	}
	return times[at], float64(len(times)-at) / rows
}

// holdFrom holds the rows from a time on. Rows of an unknown time train.
func (l *labelled) holdFrom(held rowSet, line *timeline, from float64) error {
	return l.table.eachTime(line, l.rows, func(p *part, times []float64) {
		for i, time := range times {
			if time >= from {
				held.add(p.first + p.chosen[i])
			}
		}
	})
}

func (line *timeline) describe() string {
	text := fmt.Sprintf("with the latest %q", line.name)
	if line.ambiguous {
		text += fmt.Sprintf(", read as %s (--dates chooses)", line.order)
	}
	return text
}
