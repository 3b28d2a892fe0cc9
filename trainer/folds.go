package trainer

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// fold is one split of the rows.
type fold struct{ rows, valid datasets.Rows }

// furtherFolds returns up to most splits besides the job's own, if that has few validation rows.
func (j *job) furtherFolds(most int) (folds []fold) {
	const enoughValidationRows, mostFolds = 2000, 5
	data := j.data
	if most = min(most, mostFolds-1, (enoughValidationRows-1)/data.Valid.N); most < 1 || data.Spool != nil {
		return nil
	}
	for _, held := range data.Folds(j.Seed) {
		var others []uint32
		for row := range uint32(data.Rows.N) {
			if _, isHeld := slices.BinarySearch(held, row); !isHeld {
				others = append(others, row)
			}
		}
		if folds = append(folds, fold{takeRows(data.Rows, others), takeRows(data.Rows, held)}); len(folds) == most {
			break
		}
	}
	return folds
}

// luck is the share of a validation loss that a model may gain by chance.
func luck(validationRows int) float64 { return 0.2 / math.Sqrt(float64(validationRows)) }

// standing is the least validation loss of some runs taken together, and the step where it fell.
type standing struct {
	loss float64
	step int
}

// judge averages the runs' validation losses at each check; a run that stopped early keeps its last.
// Squared errors take the geometric mean, or one fold that lies where no other rows do would decide
// alone. Classes take the plain mean, since a fold without a mistake has a loss near 0.
// With atEnd, only the last check counts.
func judge(runs []*descender, classes, atEnd bool) standing {
	const floor = 1e-12
	longest := slices.MaxFunc(runs, func(a, b *descender) int { return len(a.Curve) - len(b.Curve) })
	best := standing{loss: math.Inf(1)}
	for check := -1; check < len(longest.Curve); check++ {
		var at standing
		for _, r := range runs {
			loss := r.FirstLoss
			if check >= 0 {
				loss, at.step = r.Curve[min(check, len(r.Curve)-1)].Validation, longest.Curve[check].Step
			}
			if loss = max(loss, floor); !classes {
				loss = math.Log(loss)
			}
			at.loss += loss / float64(len(runs))
		}
		if !classes {
			at.loss = math.Exp(at.loss)
		}
		if at.loss < best.loss || atEnd {
			best = at
		}
	}
	return best
}
