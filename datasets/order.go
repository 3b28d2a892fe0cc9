package datasets

import (
	"math/rand/v2"
	"slices"
)

// isLog reports whether the rows look like a log in time order: most of what was measured changes
// much less from one row to the next than it does over a longer stretch. Clocks, sort keys and the
// settings of a designed grid say nothing either way, and a table sorted by its target is no log.
func (l *labelled) isLog(random *rand.Rand) bool {
	const fewestRows = 40
	if len(l.rows) < fewestRows || slices.ContainsFunc(l.targets, func(f field) bool { return f.isSorted(l.rows) }) {
		return false
	}
	pairs := make([][2]int, 1000) // a row, and a later one that is at most a tenth of the table away
	for i := range pairs {
		lag := 1 + random.IntN(len(l.rows)/10)
		first := random.IntN(len(l.rows) - lag)
		pairs[i] = [2]int{first, first + lag}
	}
	// Each measured column votes.
	vote := func(fs fields) (smooth, rough int) {
		for i := range fs {
			switch f := &fs[i]; {
			case f.model.IsText() || f.isSorted(l.rows) || f.cycles(l.rows):
			case f.isSmooth(l.rows, pairs):
				smooth++
			default:
				rough++
			}
		}
		return smooth, rough
	}
	smoothInputs, roughInputs := vote(l.inputs)
	smoothTargets, roughTargets := vote(l.targets)
	return smoothInputs > 0 && smoothInputs+smoothTargets >= roughInputs+roughTargets
}

// isSorted reports numbers that only rise or only fall, or categories that each come in one run.
func (f *field) isSorted(rows []int) bool {
	rises, falls := 0, 0
	for i := 1; i < len(rows); i++ {
		if step := f.value(rows[i]) - f.value(rows[i-1]); step > 0 {
			rises++
		} else if step < 0 {
			falls++
		}
		if rises > 0 && falls > 0 && rises+falls >= len(f.model.Categories) {
			return false
		}
	}
	return rises+falls > 0
}

// cycles reports values that go round in a fixed order, as a setting in a nested loop does.
func (f *field) cycles(rows []int) bool {
	const enough = 2000
	successor := map[float64]float64{}
	changes, repeats, foreseen := 0, 0, 0
	for i := 1; i < len(rows) && changes < enough; i++ {
		from, to := f.value(rows[i-1]), f.value(rows[i])
		if from == to || !isPresent(from+to) {
			continue
		}
		changes++
		if expected, known := successor[from]; known {
			if repeats++; expected == to {
				foreseen++
			}
		}
		successor[from] = to
	}
	return 3*repeats > changes && 3*foreseen >= 2*repeats
}

// isSmooth compares the steps to the next row with those to later rows, and with the spread.
func (f *field) isSmooth(rows []int, pairs [][2]int) bool {
	var near, far, n float64
	for _, pair := range pairs {
		value := f.value(rows[pair[0]])
		next, later := (f.value(rows[pair[0]+1])-value)/f.model.Scale, (f.value(rows[pair[1]])-value)/f.model.Scale
		if isPresent(next + later) {
			near, far, n = near+next*next, far+later*later, n+1
		}
	}
	// Unrelated rows have a mean squared step of 2; 0.8 is a correlation of 0.6 with the next row.
	return near < 0.8*n && near < far/2
}
