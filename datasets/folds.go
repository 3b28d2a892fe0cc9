package datasets

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Fold is one split of Data.Rows, by the rows' indices.
type Fold struct{ Train, Valid []uint32 }

// Take returns a copy of the rows with the given indices.
func (r Rows) Take(indices []uint32) Rows {
	take := func(values []float32) []float32 {
		if values == nil {
			return nil
		}
		width := len(values) / r.N
		taken := make([]float32, 0, len(indices)*width)
		for _, row := range indices {
			taken = append(taken, values[int(row)*width:][:width]...)
		}
		return taken
	}
	return Rows{N: len(indices), X: take(r.X), Y: take(r.Y), Weights: take(r.Weights)}
}

// scheme is how rows are split.
type scheme int

const (
	unsplit scheme = iota
	atRandom
	byTime
	byGroup
)

// splitter splits a table's rows again in the way that its validation rows were chosen.
type splitter struct {
	scheme scheme
	// column names the time or the group, if a column does.
	column string
	// keys has each row's class, time or group. They are for the last rows of Data.Rows: any that a
	// caller has put in front always train. A large table has none.
	keys []float64
}

// folds makes up to count folds of n rows. Each validates on about a share of those before the
// index end, and trains on all the others or, by time, on the earlier ones.
func (s splitter) folds(n, end, count int, share float64, random *rand.Rand) (folds []Fold) {
	first := n - len(s.keys)
	key := func(row uint32) float64 { return s.keys[int(row)-first] }
	var rows []uint32
	for row := first; row < end; row++ {
		if isPresent(key(uint32(row))) {
			rows = append(rows, uint32(row))
		}
	}
	if s.scheme == atRandom {
		random.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	}
	slices.SortStableFunc(rows, func(a, b uint32) int { return cmp.Compare(key(a), key(b)) })
	keys := make([]float64, len(rows))
	for i, row := range rows {
		keys[i] = key(row)
	}
	var parts [][]uint32
	if s.scheme == byTime {
		parts = lastStretches(rows, keys, count, share)
	} else {
		parts = s.deal(rows, keys, int(math.Round(1/share)), random)
	}
	for _, valid := range parts[:min(count, len(parts))] {
		held, fold := newRowSet(n), Fold{Valid: valid}
		for _, row := range valid {
			held.add(int(row))
		}
		for row := range n {
			later := s.scheme == byTime && row >= first && key(uint32(row)) >= key(valid[0])
			if !held.has(row) && !later {
				fold.Train = append(fold.Train, uint32(row))
			}
		}
		if len(fold.Train) > 0 {
			folds = append(folds, fold)
		}
	}
	return folds
}

// lastStretches cuts stretches from the end of rows in time order, between different times. At
// least a third of the rows come before each.
func lastStretches(rows []uint32, times []float64, count int, share float64) (parts [][]uint32) {
	length := max(1, int(share*float64(len(rows))+0.5))
	for end := len(rows); len(parts) < count; {
		start := cutNear(times[:end], end-length)
		if start == 0 || 3*start < len(rows) {
			break
		}
		parts, end = append(parts, rows[start:end]), start
	}
	return parts
}

// deal gives each group, in a random order, to the part with the fewest rows. Single rows go in the
// order of their classes, so that each part gets its share of each.
func (s splitter) deal(rows []uint32, keys []float64, count int, random *rand.Rand) [][]uint32 {
	var units [][]uint32
	for start, i := 0, 1; i <= len(rows); i++ {
		if i == len(rows) || s.scheme == atRandom || keys[i] != keys[start] {
			units, start = append(units, rows[start:i]), i
		}
	}
	if s.scheme == byGroup {
		random.Shuffle(len(units), func(a, b int) { units[a], units[b] = units[b], units[a] })
	}
	parts := make([][]uint32, min(count, len(units)))
	for _, unit := range units {
		smallest := 0
		for i, part := range parts {
			if len(part) < len(parts[smallest]) {
				smallest = i
			}
		}
		parts[smallest] = append(parts[smallest], unit...)
	}
	return parts
}

// Folds returns up to count further splits, for choosing settings. They validate on training rows,
// chosen as the validation rows were. There are none for a large table, or with Spec.Valid.
func (d *Data) Folds(count int, seed uint64) []Fold {
	random := rand.New(rand.NewPCG(seed, 1))
	switch d.split.scheme {
	case atRandom:
		return d.randomFolds(count, random)
	case byTime:
		const share = 0.125 // so that the earliest fold still trains on half of them
		return d.split.folds(d.Rows.N, d.Train, count, share, random)
	}
	return d.split.folds(d.Rows.N, d.Train, count, validationShare/(1-validationShare), random)
}

// randomFolds each validate on as many rows as Valid has.
func (d *Data) randomFolds(count int, random *rand.Rand) (folds []Fold) {
	var rows []uint32
	for row := d.Train - 1; row >= d.Rows.N-len(d.split.keys); row-- {
		rows = append(rows, uint32(row))
	}
	random.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	for size := d.Valid.N; size > 0 && len(rows) >= size && len(folds) < count; rows = rows[size:] {
		fold := Fold{Valid: slices.Sorted(slices.Values(rows[:size]))}
		for row := range uint32(d.Rows.N) {
			if _, held := slices.BinarySearch(fold.Valid, row); !held {
				fold.Train = append(fold.Train, row)
			}
		}
		folds = append(folds, fold)
	}
	return folds
}

// SplitsByTime says whether the validation rows are the latest.
func (d *Data) SplitsByTime() bool { return d.split.scheme == byTime }

// CrossValidation is the folds of an estimate of how a job's model will do on new rows.
type CrossValidation struct {
	// By is "rows", "time" or "groups". Column names the time or the group, if a column does.
	By, Column string
	// Folds are jobs of their own. Each has validation rows to steer it, and Test rows that it never sees.
	Folds []*Data
}

// CrossValidate cuts the rows into folds as the validation rows were chosen. By time, the folds test
// on the later half of the rows, and each trains on the rows before its own. There may be fewer folds
// than count, and there are none for a large table or with Spec.Valid.
func (d *Data) CrossValidate(count int, seed uint64) CrossValidation {
	share := 1 / float64(count)
	if d.split.scheme == byTime {
		share /= 2
	}
	return d.crossValidation(d.split, count, share, seed)
}

// CrossValidateOnNewIDs is CrossValidate by the groups of a repeated id, such as a patient, whose rows
// are both in training and in validation. It has no folds if there is no such id. Each fold tests on
// a fifth of the rows.
func (d *Data) CrossValidateOnNewIDs(count int, seed uint64) CrossValidation {
	return d.crossValidation(d.ids, count, 0.2, seed)
}

func (d *Data) crossValidation(s splitter, count int, share float64, seed uint64) CrossValidation {
	c := CrossValidation{By: schemeNames[s.scheme], Column: s.column}
	random := rand.New(rand.NewPCG(seed, 2))
	for _, fold := range s.folds(d.Rows.N, d.Rows.N, count, share, random) {
		part := d.subset(fold.Train)
		part.Train = part.Rows.N
		if inner := part.split.folds(part.Rows.N, part.Rows.N, 1, validationShare, random); len(inner) > 0 {
			part = part.subset(append(inner[0].Train, inner[0].Valid...))
			part.Train = len(inner[0].Train)
		}
		part.Valid, part.Test = part.Rows.Slice(part.Train, part.Rows.N), d.Rows.Take(fold.Valid)
		if s.scheme == byGroup {
			part.forget(s.column)
		}
		c.Folds = append(c.Folds, part)
	}
	return c
}

// subset takes some rows, with their keys. Rows without keys must come first.
func (d *Data) subset(rows []uint32) *Data {
	part := &Data{Schema: d.Schema, Rows: d.Rows.Take(rows), split: splitter{scheme: d.split.scheme}}
	for _, row := range rows {
		if at := int(row) - (d.Rows.N - len(d.split.keys)); at >= 0 {
			part.split.keys = append(part.split.keys, d.split.keys[at])
		}
	}
	return part
}

// forget makes the test rows' values of a text input unseen, as a new group's would be.
func (d *Data) forget(name string) {
	first, width := 0, d.Schema.Features()
	for i, input := range d.Schema.Inputs {
		end := fuzzy.Schema{Inputs: d.Schema.Inputs[:i+1]}.Features()
		for row := 0; input.Name == name && input.IsText() && row < d.Test.N; row++ {
			clear(d.Test.X[row*width:][first:end])
		}
		first = end
	}
}
