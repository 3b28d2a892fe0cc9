package datasets

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// moments sums up an input x, and each scaled target or class y, over some rows.
type moments struct {
	n, x, xx  float64
	low, high float64 // of the raw input
	targets   []targetMoments
}

type targetMoments struct{ y, yy, xy float64 }

func newMoments(width int) moments {
	return moments{low: math.Inf(1), high: math.Inf(-1), targets: make([]targetMoments, width)}
}

// with is the moments of these rows and others together.
func (m moments) with(other moments) moments {
	sum := moments{
		n: m.n + other.n, x: m.x + other.x, xx: m.xx + other.xx,
		low: min(m.low, other.low), high: max(m.high, other.high), targets: slices.Clone(m.targets),
	}
	for k, t := range other.targets {
		sum.targets[k].y += t.y
		sum.targets[k].yy += t.yy
		sum.targets[k].xy += t.xy
	}
	return sum
}

// deviation is the standard deviation of x.
func (m moments) deviation() float64 { return math.Sqrt(m.xx/m.n - m.x/m.n*m.x/m.n) }

// squaredError is that of predicting target k as intercept + slope*x.
func (m moments) squaredError(k int, intercept, slope float64) float64 {
	t := m.targets[k]
	return t.yy - 2*(intercept*t.y+slope*t.xy) + intercept*(m.n*intercept+2*slope*m.x) + slope*slope*m.xx
}

// variation is the squared error of predicting target k by its mean.
func (m moments) variation(k int) float64 { return m.squaredError(k, m.targets[k].y/m.n, 0) }

// line is the linear regression of target k on x.
func (m moments) line(k int) (intercept, slope float64) {
	t := m.targets[k]
	slope = (t.xy - m.x*t.y/m.n) / (m.xx - m.x*m.x/m.n)
	return (t.y - slope*m.x) / m.n, slope
}

// anyTarget reports whether a test holds for some target that varies.
func (m moments) anyTarget(test func(k int) bool) bool {
	for k, t := range m.targets {
		if m.variation(k) > 1e-9*t.yy && test(k) {
			return true
		}
	}
	return false
}

// The squared z-scores of differences that chance gives about once in 3,000 times, and once in 20.
const significant, suggestive = 13, 4

// differ reports whether some rows have another mean target than others, by so large a squared
// z-score, and by enough to matter among all the rows.
func differ(some, others, all moments, least float64) bool {
	const leastShare = 1e-3
	both := some.with(others)
	return both.anyTarget(func(k int) bool {
		shift := some.targets[k].y/some.n - others.targets[k].y/others.n
		chance := both.variation(k) / both.n * (1/some.n + 1/others.n)
		return shift*shift > least*chance && some.n*shift*shift > leastShare*all.variation(k)
	})
}

// grouping sorts the rows into groups by a numeric input.
type grouping struct {
	*column
	// The moments are of x = (value - centre) / unit, which is 0 where the value is missing.
	centre, unit float64
	groupOf      func(value float64) int
	groups       []moments
}

// trainingRows is the rows that a schema is learnt from, with their targets.
type trainingRows struct {
	table   *Table
	rows    rowSet
	targets []*column
	outputs []fuzzy.Column
}

// sum gives each grouping the moments of so many groups.
func (r trainingRows) sum(groupings []*grouping, groups int) error {
	if len(groupings) == 0 {
		return nil
	}
	schema, columns := fuzzy.Schema{Outputs: r.outputs}, slices.Clone(r.targets)
	if schema.Classifies() {
		columns[0] = columns[0].withBlankWords()
	}
	for _, g := range groupings {
		columns = append(columns, g.column)
		for range groups {
			g.groups = append(g.groups, newMoments(schema.Width()))
		}
	}
	return r.table.each(pass{columns, r.rows, true}, func(p *part) error {
		targets, err := p.fieldsOf(p.columns, r.outputs)
		if err != nil {
			return err
		}
		parallel.For(len(groupings), func(i int) {
			for _, row := range p.chosen {
				groupings[i].add(p.columns[len(targets)+i].numbers[row], targets, row)
			}
		})
		return nil
	})
}

func (g *grouping) add(value float64, targets fields, row int) {
	m, x := &g.groups[g.groupOf(value)], 0.0
	if isPresent(value) {
		x = (value - g.centre) / g.unit
		m.low, m.high = min(m.low, value), max(m.high, value)
	}
	// The conversions keep a product from fusing with its sum, which only some processors would do.
	m.n, m.x, m.xx = m.n+1, m.x+x, m.xx+float64(x*x)
	for k := range targets {
		f := &targets[k]
		at, y := k, 1.0
		if f.model.IsText() {
			at = f.class(row)
		} else {
			y = (f.value(row) - f.model.Mean) / f.model.Scale
		}
		if at < len(m.targets) { // or it is an unseen class
			t := &m.targets[at]
			t.y, t.yy, t.xy = t.y+y, t.yy+float64(y*y), t.xy+float64(x*y)
		}
	}
}
