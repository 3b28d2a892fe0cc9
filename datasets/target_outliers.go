package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// This file is the policy for far values in numeric targets: reweighted least squares, in which an
// outlier has the weight 0 and every other row keeps its own. Being large does not make an outlier.
// It is a subtotal, a code such as -9999, or one of a few targets that
//
//   - a robust pilot misses by more than the range of its predictions and the tail of its residuals,
//   - neither crowd in a region of the inputs nor grow likelier along one, as rare events do, and
//   - carry much of the squared error.

// outlierSearch is the search of one labelled table.
type outlierSearch struct {
	*labelled
	found      rowSet
	treatments []fuzzy.Treatment
}

// chooseRobustly is chooseColumns without the rows whose targets are outliers, so that they move no scaling.
func (d *Data) chooseRobustly(t *Table, r roles, spec Spec) (*labelled, error) {
	notes := slices.Clone(d.Notes)
	l, err := d.chooseColumns(t, r, spec)
	if err != nil {
		return nil, err
	}
	outliers, treatments, err := l.findTargetOutliers(spec, true)
	if err != nil || outliers == nil {
		return l, err
	}
	d.Schema, d.Notes, d.Treatments, d.layout.Outliers = fuzzy.Schema{}, notes, nil, outliers
	spec.Task = Regress
	l, err = d.chooseColumns(t.without(outliers), r, spec)
	d.noteOutliers(treatments...)
	return l, err
}

func (d *Data) noteOutliers(treatments ...fuzzy.Treatment) {
	var notes []string
	for _, treatment := range treatments {
		treatment.Text += ": such a row has the weight 0 (--keep-outliers overrides this)"
		notes = append(notes, treatment.Text)
		d.Treatments = append(d.Treatments, treatment)
	}
	d.Notes = append(d.Notes, fewOf(notes, "found outliers in")...)
}

// keepOutliers encodes the rows of Data.Outliers.
func (d *Data) keepOutliers(l *labelled) error {
	const mostValues = 1 << 16
	count := len(d.layout.Outliers)
	if count == 0 {
		return nil
	}
	rows := newRowSet(l.table.rows)
	rows.addAll(0, d.layout.Outliers)
	rows = rows.sample(max(mostValues/d.Schema.Features(), 1), rand.New(rand.NewPCG(0, 0)))
	d.Outliers, d.OutlierShare = l.newRows(rows.len()), float64(count)/float64(count+l.n)
	return l.only(rows).encode(destination{rows: rows, into: d.Outliers})
}

// screenOther names the outliers of a validation or a test table. They must not steer training, but
// a test is of every row. Only its codes and subtotals are named, since the training rows may well
// explain what the test rows alone do not.
func (d *Data) screenOther(l *labelled, spec Spec, steers bool) (*labelled, error) {
	outliers, treatments, err := l.findTargetOutliers(spec, steers)
	outcome := "such a row counts in the test score"
	if steers {
		outcome = "such a row is not in the validation score"
	}
	var notes []string
	for _, treatment := range treatments {
		notes = append(notes, fmt.Sprintf("%s: %s: %s", l.table.name, treatment.Text, outcome))
	}
	d.Notes = append(d.Notes, fewOf(notes, "found outliers in")...)
	if outliers == nil || !steers {
		return l, err
	}
	return l.table.without(outliers).label(l.schema, spec.Weight)
}

// findTargetOutliers returns the rows with an outlier among their targets, or nil, and what it found.
func (l *labelled) findTargetOutliers(spec Spec, unexplained bool) ([]int, []fuzzy.Treatment, error) {
	if spec.KeepOutliers || l.schema.Classifies() || l.schema.Outputs[0].Grade {
		return nil, nil, nil
	}
	s := &outlierSearch{labelled: l, found: newRowSet(l.table.rows)}
	const mostRows, leastRows, mostCells = 2048, 256, 1 << 17
	size := min(max(mostCells/len(l.schema.Inputs), leastRows), mostRows)
	sample, targets, err := s.observe(l.rows.sample(size, rand.New(rand.NewPCG(0, 0))))
	for k := 0; err == nil && k < len(l.schema.Outputs); k++ {
		for i := range sample {
			sample[i].y = targets[i][k]
		}
		err = s.examine(k, slices.Clone(sample), unexplained)
	}
	if err != nil || s.treatments == nil || 2*s.found.len() > l.n {
		return nil, nil, err
	}
	return s.found.list(), s.treatments, nil
}

// eachObservation visits some rows in order. The visit may not keep the slices.
func (s *outlierSearch) eachObservation(rows rowSet, visit func(o observation, targets []float64)) error {
	x, targets := make([]float64, len(s.schema.Inputs)), make([]float64, len(s.schema.Outputs))
	return s.table.each(pass{s.columns, rows, true}, func(p *part) error {
		v, err := s.viewOf(p)
		if err != nil {
			return err
		}
		for _, r := range p.chosen {
			v.inputs.read(r, x)
			v.targets.read(r, targets)
			for d, value := range x {
				if !isPresent(value) {
					x[d] = math.Inf(-1)
				}
			}
			visit(observation{row: p.first + r, x: x}, targets)
		}
		return nil
	})
}

func (s *outlierSearch) observe(rows rowSet) (all []observation, targets [][]float64, err error) {
	err = s.eachObservation(rows, func(o observation, y []float64) {
		o.x = slices.Clone(o.x)
		all, targets = append(all, o), append(targets, slices.Clone(y))
	})
	return all, targets, err
}

func (s *outlierSearch) target(k int) *column { return s.columns[len(s.schema.Inputs)+k] }

// rowsWhere lists the rows that are not yet outliers, and whose target passes a test.
func (s *outlierSearch) rowsWhere(k int, test func(target float64) bool) (rowSet, error) {
	rows := newRowSet(s.table.rows)
	return rows, s.table.each(pass{[]*column{s.target(k)}, s.rows.without(s.found), true}, func(p *part) error {
		for _, r := range p.chosen {
			if test(p.columns[0].numbers[r]) {
				rows.add(p.first + r)
			}
		}
		return nil
	})
}

func sortedTargets(sample []observation) []float64 {
	targets := make([]float64, len(sample))
	for i, o := range sample {
		targets[i] = o.y
	}
	slices.Sort(targets)
	return targets
}

// examine finds the subtotals and codes of one target and, if asked, what no input explains.
func (s *outlierSearch) examine(k int, sample []observation, unexplained bool) error {
	subtotals, err := s.findSubtotals(s.target(k))
	if err != nil {
		return err
	}
	s.add(k, subtotals, "is the sum of the rows above")
	for _, code := range slices.DeleteFunc(findCodes(sortedTargets(sample)), mayBeAmount) {
		rows, err := s.rowsWhere(k, func(target float64) bool { return target == code })
		if err != nil {
			return err
		}
		s.add(k, rows.list(), "has the code "+fuzzy.FormatNumber(code))
	}
	if !unexplained {
		return nil
	}
	sample = slices.DeleteFunc(sample, func(o observation) bool { return s.found.has(o.row) })
	rows, err := s.findUnexplained(k, sample)
	if err != nil || rows == nil {
		return err
	}
	set := newRowSet(s.table.rows)
	set.addAll(0, rows[:1])
	_, first, err := s.observe(set)
	if err == nil {
		s.add(k, rows, "has a far value that no input explains, such as "+fuzzy.FormatNumber(first[0][k])+",")
	}
	return err
}

// mayBeAmount is false only for the codes of convention, such as -999 and netCDF's 9.97e36. Any other
// value that repeats, such as a loss of 100%, is an outlier only if no input explains it.
func mayBeAmount(code float64) bool {
	const leastFill = 1e30
	nines := strings.Trim(fuzzy.FormatNumber(code), "-9.") == ""
	return math.Abs(code) < leastFill && (code >= 0 || !nines)
}

// possibleCodes names the far values that repeat in a numeric target, and are learnt as amounts.
func possibleCodes(target *survey) (notes []string) {
	for _, code := range target.distribution().codes {
		notes = append(notes, fmt.Sprintf("the target %q is often %s, far from its other values, and that is learnt as "+
			"an amount; if it means no reading, add --missing=%[2]s", target.name, fuzzy.FormatNumber(code)))
	}
	return notes
}

func (s *outlierSearch) findUnexplained(k int, sample []observation) ([]int, error) {
	if len(sample) == 0 {
		return nil, nil
	}
	// A value that most rows have, such as no claim, says nothing of how large the others may be.
	sorted, usual := sortedTargets(sample), math.NaN()
	if median := sorted[len(sorted)/2]; 2*repeats(sorted, median) > len(sorted) {
		usual = median
	}
	rowsPerSampled := float64(s.n) / float64(len(sample))
	sample = slices.DeleteFunc(sample, func(o observation) bool { return o.y == usual })
	if len(sample) == 0 {
		return nil, nil
	}
	// Most targets have no far value at all, which spares them the pilot.
	sorted = sortedTargets(sample)
	median, spread := sorted[len(sorted)/2], sorted[len(sorted)*9/10]-sorted[len(sorted)/10]
	far, err := s.rowsWhere(k, func(target float64) bool { return math.Abs(target-median) > 1.5*spread })
	if err != nil || far.len() == 0 {
		return nil, err
	}
	rows := rowsPerSampled * float64(len(sample))
	screen := newScreen(s.schema.Inputs, sample, int(rows))
	if screen == nil {
		return nil, nil
	}
	far, err = s.rowsWhere(k, func(target float64) bool { return target != usual && screen.mayBeSuspect(target) })
	if err != nil {
		return nil, err
	}
	sides := map[bool][]residual{}
	err = s.eachObservation(far, func(o observation, targets []float64) {
		o.y = targets[k]
		if r := screen.residual(o); screen.suspects(r) {
			sides[r.value > 0] = append(sides[r.value > 0], r)
		}
	})
	ordinary := slices.DeleteFunc(sample, func(o observation) bool { return screen.suspects(screen.residual(o)) })
	var outliers []int
	var squares float64
	for _, above := range []bool{false, true} {
		var left []residual
		if err == nil {
			left, err = s.withoutEvents(screen, sides[above], ordinary)
		}
		for _, r := range left {
			outliers, squares = append(outliers, r.row), squares+r.value*r.value
		}
	}
	const leastShareOfError = 0.2
	if squares < leastShareOfError*(squares+rows*screen.noise) {
		return nil, err
	}
	slices.Sort(outliers)
	return outliers, err
}

// withoutEvents takes from some suspects of one sign those that the inputs predict, with any others
// of their size.
func (s *outlierSearch) withoutEvents(screen *screen, suspects []residual, ordinary []observation) ([]residual, error) {
	const mostExamined = 500
	for len(suspects) > 0 {
		rows, sizes := newRowSet(s.table.rows), map[int]float64{}
		examined := min(len(suspects), mostExamined)
		for i := range examined {
			r := suspects[i*len(suspects)/examined]
			rows.add(r.row)
			sizes[r.row] = math.Abs(r.value)
		}
		events, _, err := s.observe(rows)
		if err != nil {
			return nil, err
		}
		events, others := screen.withSummaries(s.schema.Inputs, events, ordinary)
		crowd := crowdedRegion(events, others)
		if crowd == nil && followTrend(events, others) {
			crowd = events
		}
		if crowd == nil {
			break
		}
		largest := 0.0
		for _, o := range crowd {
			largest = max(largest, sizes[o.row])
		}
		suspects = slices.DeleteFunc(suspects, func(r residual) bool { return math.Abs(r.value) <= (1+rangeMargin)*largest })
	}
	return beyondTail(suspects), nil
}

// add records some outliers of a target, and names the first few.
func (s *outlierSearch) add(k int, rows []int, why string) {
	const mostNamed = 5
	if len(rows) == 0 {
		return
	}
	s.found.addAll(0, rows)
	var places []string
	for _, row := range rows[:min(len(rows), mostNamed)] {
		place := s.table.place(row)
		places = append(places, place[strings.LastIndex(place, ", ")+2:]) // without the file's name
	}
	if len(rows) > mostNamed {
		places = append(places, "...")
	}
	name := s.schema.Outputs[k].Name
	text := fmt.Sprintf("the target %q %s in %s (%s)", name, why,
		english.Plural(len(rows), "row", ""), strings.Join(places, ", "))
	treatment := fuzzy.Treatment{Action: fuzzy.ZeroWeighted, Column: name, Rows: len(rows), Text: text}
	s.treatments = append(s.treatments, treatment)
}
