package fuzzy

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// RowError is the failure of one row of a batch.
type RowError struct {
	Row int // from 0
	Err error
}

func (e *RowError) Error() string { return fmt.Sprintf("row %d: %v", e.Row, e.Err) }

func (e *RowError) Unwrap() error { return e.Err }

// PredictBatch is Predict for rows laid end to end, on every core. The predictions are laid out
// likewise. The first row that fails is reported as a *RowError. A row on which no rule fires is
// not a failure: it has the status NoRuleFired, and NaN for the values that it lacks.
func (m *Model) PredictBatch(rows []float64) ([]float64, []Status, error) {
	inputs, width := len(m.Schema().Inputs), m.predictor.width
	count, err := wholeRows(rows, inputs)
	if err != nil {
		return nil, nil, err
	}
	statuses, predictions := make([]Status, count), make([]float64, count*width)
	each := eachRow
	if m.HoldsPrevious() {
		m, each = m.InOrder(), eachRowInOrder
	}
	if err := each(count, func(r int) (err error) {
		if statuses[r], err = m.Predict(rows[r*inputs:][:inputs], predictions[r*width:][:width]); statuses[r] == NoRuleFired {
			return nil
		}
		return err
	}); err != nil {
		return nil, nil, err
	}
	return predictions, statuses, nil
}

func wholeRows(values []float64, inputs int) (int, error) {
	if rest := len(values) % inputs; rest != 0 {
		return 0, fmt.Errorf("%d values do not make whole rows of %d inputs: row %d has %d", len(values), inputs, len(values)/inputs, rest)
	}
	return len(values) / inputs, nil
}

func eachRowInOrder(rows int, work func(row int) error) error {
	for r := range rows {
		if err := work(r); err != nil {
			return &RowError{r, err}
		}
	}
	return nil
}

// eachRow works on every core, and reports the first row that fails as a *RowError.
func eachRow(rows int, work func(row int) error) error {
	var failure *RowError
	var lock sync.Mutex
	inParallel(rows, func(from, to int) {
		for r := from; r < to; r++ {
			if err := work(r); err != nil {
				lock.Lock()
				defer lock.Unlock()
				if failure == nil || r < failure.Row {
					failure = &RowError{r, err}
				}
				return
			}
		}
	})
	if failure != nil {
		return failure
	}
	return nil
}

// inParallel shares runs of rows among the cores.
func inParallel(rows int, work func(from, to int)) {
	const runsPerCore, longestRun = 8, 256
	run := min(rows/(runsPerCore*runtime.GOMAXPROCS(0))+1, longestRun)
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (rows+run-1)/run) {
		workers.Go(func() {
			for from := int(taken.Add(int64(run))) - run; from < rows; from = int(taken.Add(int64(run))) - run {
				work(from, min(from+run, rows))
			}
		})
	}
	workers.Wait()
}
