package datasets

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// idName matches names such as id, patient_id, PatientID, "customer no" and subject.
var idName = regexp.MustCompile(`[a-z](ID|Id)$|(?i)(^|[^a-z])(u?u?id|guid|pid|mrn)([^a-z]|$)|` +
	`^(patient|subject|participant|person|customer|client|user|account|employee|student|serial)` +
	`[^a-z]?(id|no|nr|number|code)?\.?$`)

// valueGroup is the rows that share a value, with the sum of their targets.
type valueGroup struct {
	rows, sum float64
}

// idEvidence is what the first rows say of a column that may hold ids.
type idEvidence struct {
	groups        map[cell]valueGroup
	rows, squares float64
	// runs counts the stretches of rows with one value, and last is the value of the latest.
	runs int
	last float64
}

// findID returns the column of repeated ids, such as patients, or nil. Of several it takes one that
// is named as an id, and then the one with the most values.
func (l *labelled) findID(r roles) (*column, error) {
	const mostRows, mostCells = 50_000, 1 << 20
	candidates := slices.DeleteFunc(slices.Concat(r.inputs, r.ignored), func(c *column) bool {
		return c == r.time || slices.Contains(r.dates, c)
	})
	if len(candidates) == 0 {
		return nil, nil
	}
	rows := l.rows.pick(min(l.n, mostRows, max(mostCells/len(candidates), 100)), func(i int) int { return i })
	evidence := make([]idEvidence, len(candidates))
	for i := range evidence {
		evidence[i].groups = map[cell]valueGroup{}
	}
	target, seen := len(l.schema.Inputs), 0
	err := l.table.each(pass{append([]*column{l.columns[target]}, candidates...), rows, true}, func(p *part) error {
		f, err := p.newField(p.columns[0], &l.models[target])
		if err != nil {
			return err
		}
		parallel.For(len(candidates), func(i int) { evidence[i].add(p.columns[i+1], &f, p.chosen) })
		if seen += len(p.chosen); seen == rows.len() {
			return errEnough
		}
		return nil
	})
	var best *column
	bestRank := 0
	for i, c := range candidates {
		named, rank := idName.MatchString(c.name), len(evidence[i].groups)
		if named {
			rank += mostRows
		}
		if rank > bestRank && evidence[i].suggestsIDs(named, c.worded || slices.Contains(r.text, c)) {
			best, bestRank = c, rank
		}
	}
	return best, err
}

// add forgets all at the first fraction, since that is a measurement.
func (e *idEvidence) add(c *column, target *field, rows []int) {
	for _, r := range rows {
		value := c.cell(r)
		if value.number != math.Trunc(value.number) {
			e.groups = nil
		}
		if e.groups == nil {
			return
		}
		if value.missing {
			continue
		}
		y := target.value(r)
		if model := target.model; !model.IsText() {
			y = (y - model.Mean) / model.Scale
		}
		if e.runs == 0 || value.number != e.last {
			e.runs++
			e.last = value.number
		}
		group, known := e.groups[value]
		if !known || value.word != "" {
			value = value.clone()
		}
		e.groups[value] = valueGroup{group.rows + 1, group.sum + y}
		e.rows, e.squares = e.rows+1, e.squares+y*y
	}
}

// suggestsIDs asks for many values that repeat, none of them common. Unless its name says so, a
// column of whole numbers must also number blocks of rows, or act as labels do.
func (e *idEvidence) suggestsIDs(named, text bool) bool {
	fewestValues, largestShare := 20, 0.1
	if named {
		fewestValues, largestShare = 5, 0.5
	}
	if len(e.groups) < fewestValues || float64(len(e.groups)) > 0.8*e.rows {
		return false
	}
	for _, group := range e.groups {
		if group.rows > largestShare*e.rows {
			return false
		}
	}
	return named || text || e.numbersBlocks() || e.actsAsLabels()
}

// numbersBlocks reports values whose rows each come together, and that count up from about 1, as a study's
// subjects do.
func (e *idEvidence) numbersBlocks() bool {
	low, high := math.Inf(1), math.Inf(-1)
	for value := range e.groups {
		low, high = min(low, value.number), max(high, value.number)
	}
	return e.runs == len(e.groups) && low >= 0 && high <= 2*float64(len(e.groups))
}

// actsAsLabels is an analysis of variance: rows of one value are alike in their target, but
// neighbouring values are hardly more alike than distant ones.
func (e *idEvidence) actsAsLabels() bool {
	values := slices.SortedFunc(maps.Keys(e.groups), func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.String(), b.String()))
	})
	var explained, total, steps float64
	for i, value := range values {
		group := e.groups[value]
		explained, total = explained+group.sum*group.sum/group.rows, total+group.sum
		if i > 0 {
			before := e.groups[values[i-1]]
			step := group.sum/group.rows - before.sum/before.rows
			steps += step * step / (1/group.rows + 1/before.rows)
		}
	}
	count := float64(len(values))
	within := (e.squares - explained) / (e.rows - count)
	between, neighbours := (explained-total*total/e.rows)/(count-1), steps/(count-1)
	return neighbours > 4*within && neighbours > between/2
}
