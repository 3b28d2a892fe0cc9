package datasets

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// isLog reports whether the rows look like a log in time order: most of what was measured changes
// much less from one row to the next than it does over a longer stretch. Clocks, sort keys and the
// settings of a designed grid say nothing either way, and a table sorted by its target is no log.
func (l *labelled) isLog(random *rand.Rand) bool {
	const fewestRows = 40
	if l.n < fewestRows {
		return false
	}
	for i := len(l.schema.Inputs); i < len(l.models); i++ {
		if l.isSorted(i) {
			return false
		}
	}
	var ranks []int // a row, the next, and a later one that is at most a tenth of the table away
	for range 1000 {
		lag := 1 + random.IntN(l.n/10)
		first := random.IntN(l.n - lag)
		ranks = append(ranks, first, first+1, first+lag)
	}
	votes := make([]int, len(l.models)) // each measured column has one
	l.excerpts(0, len(l.models), ranks, func(i int, f *field) {
		if votes[i] = -1; !f.model.IsText() && f.isSmooth() {
			votes[i] = 1
		}
	})
	if !slices.Contains(votes[:len(l.schema.Inputs)], 1) {
		return false
	}
	parallel.For(len(votes), func(i int) {
		if l.models[i].IsText() || l.isSorted(i) || cycles(l.values(i)) {
			votes[i] = 0
		}
	})

	balance := 0
	for _, vote := range votes {
		balance += vote
	}
	return balance >= 0 && slices.Contains(votes[:len(l.schema.Inputs)], 1)
}

// values are the raw values of an input or target, in order. If the temporary file fails they end
// early, and the next pass reports it.
func (l *labelled) values(i int) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		_ = l.table.each(pass{l.columns[i : i+1], l.rows, true}, func(p *part) error {
			f, err := p.newField(p.columns[0], &l.models[i])
			for _, r := range p.chosen {
				if !yield(f.value(r)) {
					return errEnough
				}
			}
			return err
		})
	}
}

// excerpts calls use, on every core, for the inputs and targets from one index up to another, with
// their raw values in the rows of the given ranks. A failure is reported as for values.
func (l *labelled) excerpts(from, to int, ranks []int, use func(i int, f *field)) {
	const atOnce = 256
	sorted := slices.Compact(slices.Sorted(slices.Values(ranks)))
	rows := l.rows.pick(len(sorted), func(i int) int { return sorted[i] })
	places := make([]int, len(ranks))
	for i, rank := range ranks {
		places[i], _ = slices.BinarySearch(sorted, rank)
	}
	values := make([]float64, 0, len(sorted)*min(atOnce, to-from))
	for ; from < to; from += atOnce {
		n := min(atOnce, to-from)
		values = values[:0]
		if err := reduce(l.table, pass{l.columns[from:][:n], rows, true}, func(p *part) ([]float64, error) {
			fs, err := p.fieldsOf(p.columns, l.models[from:][:n])
			if err != nil {
				return nil, err
			}
			return fs.gather(p.chosen), nil
		}, func(_ *part, more []float64) { values = append(values, more...) }); err != nil {
			return
		}
		parallel.For(n, func(k int) {
			c := &column{name: l.columns[from+k].name, numbers: make([]float64, len(places))}
			for r, place := range places {
				c.numbers[r] = values[place*n+k]
			}
			use(from+k, &field{column: c, model: &l.models[from+k]})
		})

	}
}

// isSorted reports numbers that only rise or only fall, or categories that each come in one run.
func (l *labelled) isSorted(i int) bool {
	rises, falls, previous := 0, 0, math.NaN()
	for value := range l.values(i) {
		if value > previous {
			rises++
		} else if value < previous {
			falls++
		}
		if previous = value; rises > 0 && falls > 0 && rises+falls >= len(l.models[i].Categories) {
			return false
		}
	}
	return rises+falls > 0
}

// cycles reports values that go round in a fixed order, as a setting in a nested loop does.
func cycles(values iter.Seq[float64]) bool {
	const enough = 2000
	successor := map[float64]float64{}
	changes, repeats, foreseen := 0, 0, 0
	to := math.NaN()
	for value := range values {
		from := to
		if to = value; from == to || !isPresent(from+to) {
			continue
		}
		if changes == enough {
			break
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
// The values are in threes: a row, the next, and a later one.
func (f *field) isSmooth() bool {
	var near, far, n float64
	for three := range slices.Chunk(f.numbers, 3) {
		next, later := (three[1]-three[0])/f.model.Scale, (three[2]-three[0])/f.model.Scale
		if slices.Min(three) >= f.model.Min && slices.Max(three) <= f.model.Max { // none is missing, a code or an outlier
			near, far, n = near+next*next, far+later*later, n+1
		}
	}
	// Unrelated rows have a mean squared step of 2; 0.8 is a correlation of 0.6 with the next row.
	return near < 0.8*n && near < far/2
}
