package trainer

import (
	"hash/maphash"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// fold is one split of the rows.
type fold struct{ rows, valid datasets.Rows }

// furtherFolds returns up to most splits besides the job's own, if that has few validation rows.
func (j *job) furtherFolds(most int) (folds []fold) {
	const enoughValidationRows, mostFolds = 2000, 5
	// A search within cross-validation makes fewer splits, unless they cost little.
	const nestedFolds, cheapRows = 2, 64
	data := j.data
	if j.purpose != "" && data.Rows.N > cheapRows {
		most = min(most, nestedFolds-1)
	}
	if most = min(most, mostFolds-1, (enoughValidationRows-1)/data.Valid.N); most < 1 || data.Spool != nil {
		return nil
	}
	for _, f := range data.Folds(most, j.Seed) {
		folds = append(folds, fold{data.Rows.Take(f.Train), data.Rows.Take(f.Valid)})
	}
	return folds
}

// withoutCopies keeps equal rows on one side of the split if many validation rows also train, since
// those would reward learning by heart.
func (f fold) withoutCopies() fold {
	keys, validKeys := rowKeys(f.rows), rowKeys(f.valid)
	copies := map[uint64]int{}
	for _, key := range keys {
		copies[key]++
	}
	copied := 0
	for _, key := range validKeys {
		copied += min(1, copies[key])
	}
	if 4*copied < f.valid.N {
		return f
	}
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(validKeys)))); !hasMeasuredInput(f.valid, distinct) {
		return f
	}
	var rows, valid []uint32
	held, room := map[uint64]bool{}, f.rows.N/5
	for i, key := range validKeys {
		if !held[key] && copies[key] <= room {
			held[key], room, valid = true, room-copies[key], append(valid, uint32(i))
		}
	}
	for i, key := range keys {
		if !held[key] {
			rows = append(rows, uint32(i))
		}
	}
	return fold{f.rows.Take(rows), f.valid.Take(valid)}
}

// hasMeasuredInput says whether an input alone tells nearly all the distinct rows apart, by values
// that lie on no coarse lattice. Where every input has set levels, equal rows are no accident.
func hasMeasuredInput(rows datasets.Rows, distinct int) bool {
	const fewLevels = 10
	for d := range len(rows.X) / rows.N {
		values := slices.Compact(sortedColumn(rows, d))
		if len(values) <= fewLevels || 10*len(values) < 9*distinct {
			continue
		}
		span := values[len(values)-1] - values[0]
		for i := 1; i < len(values); i++ {
			if values[i]-values[i-1] < span/float32(4*distinct) {
				return true
			}
		}
	}
	return false
}

func rowKeys(rows datasets.Rows) []uint64 {
	keys := make([]uint64, rows.N)
	for i := range keys {
		row := rows.Slice(i, i+1)
		keys[i] = maphash.Bytes(hashSeed, bytesOf(row.X)) + 3*maphash.Bytes(hashSeed, bytesOf(row.Y))
	}
	return keys
}

var hashSeed = maphash.MakeSeed()

// luck is the share of a validation loss that a model may gain by chance.
func luck(validationRows int) float64 { return 0.2 / math.Sqrt(float64(validationRows)) }

// standing is the least validation loss of some runs taken together, and the step where it fell.
type standing struct {
	loss float64
	step int
	// losses has each run's, there.
	losses []float64
}

// doubt is the standard error of the difference from another standing, as a share of that one's loss.
func (s standing) doubt(other standing) float64 {
	if len(s.losses) < 2 {
		return 0
	}
	differences := floats.SubTo(make([]float64, len(s.losses)), s.losses, other.losses)
	return stat.StdErr(stat.StdDev(differences, nil), float64(len(differences))) / (other.loss + goodEnough)
}

// judge averages the runs' validation losses at each check; a run that stopped early keeps its last.
// With atEnd, only the last check counts.
func judge(runs []*descender, atEnd bool) standing {
	longest := slices.MaxFunc(runs, func(a, b *descender) int { return len(a.Curve) - len(b.Curve) })
	var best standing
	for check := -1; check < len(longest.Curve); check++ {
		var at standing
		for _, r := range runs {
			loss := r.FirstLoss
			if check >= 0 {
				loss, at.step = r.Curve[min(check, len(r.Curve)-1)].Validation, longest.Curve[check].Step
			}
			at.loss, at.losses = at.loss+loss/float64(len(runs)), append(at.losses, loss)
		}
		if at.loss < best.loss || atEnd || check < 0 {
			best = at
		}
	}
	return best
}
