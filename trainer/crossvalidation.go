package trainer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// CrossValidated is the score of a job that was repeated, search and all, on folds of its rows. Each
// row is predicted by a model that it had no part in.
type CrossValidated struct {
	Comparison
	Folds int `json:"folds"`
	// By is "rows", "time" or "groups". Column names the time or the group, if a column does.
	By     string `json:"by"`
	Column string `json:"column,omitempty"`
	// Spread has the standard errors of the model's RMSE and R², or of its accuracy, from fold to fold.
	// It is nil with one fold.
	Spread *Spread `json:"standard_error,omitempty"`
}

// Spread is the standard errors of a score. That of an R² that is not defined is 0.
type Spread struct {
	RMSE     []float64 `json:"rmse,omitempty"`
	R2       []float64 `json:"r2,omitempty"`
	Accuracy *float64  `json:"accuracy,omitempty"`
}

// OutlierScore is of the rows that had the weight 0 for their targets.
type OutlierScore struct {
	// Share is their share of the table's rows.
	Share float64 `json:"share"`
	// RMSE is to be expected of new rows, for each output, if as many of them are such outliers.
	RMSE []float64 `json:"rmse_with_them"`
}

// manyRows is the most for which a job is repeated on every fold.
const manyRows = 5000

// hasFewValidationRows also holds where a target varies mostly in rare rows, which validation may lack.
func (j *job) hasFewValidationRows() bool {
	const enoughRows, enoughRareRows = 50, 3 // with fewer rows, an RMSE is unsure by over a tenth
	data, outputs := j.data, j.data.Schema.Width()
	if data.Valid.N < enoughRows {
		return true
	}
	for k := 0; k < outputs && !data.Schema.Classifies() && data.Rows.N <= manyRows; k++ {
		targets := make([]float64, data.Rows.N)
		for i := range targets {
			targets[i] = float64(data.Rows.Y[i*outputs+k])
		}
		// If one row in n stands out, the kurtosis is about n.
		if float64(data.Valid.N) < enoughRareRows*stat.ExKurtosis(targets, nil) {
			return true
		}
	}
	return false
}

// appraise adds what is known of the finished model beyond its own scores.
func (j *job) appraise(result *Result) (err error) {
	if j.purpose != "" {
		return nil
	}
	const folds = 5
	if j.CrossValidate && j.hasFewValidationRows() {
		result.CrossValidated, err = j.crossValidate("fold", j.data.CrossValidate(folds, j.Seed), nil)
		if err != nil {
			return err
		}
	}
	if j.CrossValidate {
		count := folds
		if j.data.Rows.N > manyRows {
			count = 1
		}
		// The search saw only known ids, so its choices cannot flatter this score.
		ids := j.data.CrossValidateOnNewIDs(count, j.Seed)
		if result.NewIDs, err = j.crossValidate("fold of ids", ids, j.settled); err != nil {
			return err
		}
	}
	result.Outliers = j.scoreOutliers(result)
	result.Verdicts = slices.Concat(j.verdicts, j.judgeScores(result))
	return nil
}

// crossValidate is nil without folds. Each makes its own search, unless it is given the settings.
// A fold that cannot be trained costs the score, and not the model.
func (j *job) crossValidate(purpose string, c datasets.CrossValidation, settings *settled) (*CrossValidated, error) {
	var models, lines []fuzzy.HeldOut
	var scores []fuzzy.Score
	for i, data := range c.Folds {
		fold := &job{
			Options: j.Options, ctx: j.ctx, data: data, device: j.device, journal: j.journal,
			purpose: fmt.Sprint(purpose, " ", i+1), settled: settings,
		}
		progress := func(done int, loss float64) Progress {
			return percentDone(CrossValidating, 100*done/len(c.Folds), loss, math.NaN())
		}
		fold.Planned = nil
		fold.Progress = eachSecond(j.Progress, func(p Progress) Progress { return progress(i, p.Loss) })
		result, err := fold.train()
		if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			return nil, err
		} else if err != nil {
			j.note(fmt.Sprintf("There is no cross-validated score, since a fold failed: %v.", err))
			return nil, nil
		}
		if n := len(fold.curve); n > 0 && !j.journal.replayed {
			j.report(progress(i+1, fold.curve[n-1].Loss))
		}
		held := fuzzy.HeldOut{Model: result.Model, X: data.Test.X, Y: data.Test.Y, Weights: data.Test.Weights}
		models, scores = append(models, held), append(scores, result.Test.Model)
		if held.Model = fold.line; held.Model != nil {
			lines = append(lines, held)
		}
	}
	if models == nil {
		return nil, nil
	}
	v := &CrossValidated{Folds: len(models), By: c.By, Column: c.Column}
	v.Model = fuzzy.ScoreFolds(models)
	if lines != nil {
		v.Line = new(fuzzy.ScoreFolds(lines))
	}
	if len(scores) > 1 {
		v.Spread = spreadOf(v.Model, scores)
	}
	return v, nil
}

// spreadOf goes by the folds' squared errors, since the R² of a few rows alone means little.
func spreadOf(all fuzzy.Score, folds []fuzzy.Score) *Spread {
	standardError := func(figure func(fuzzy.Score) float64) float64 {
		values := make([]float64, len(folds))
		for i, fold := range folds {
			values[i] = figure(fold)
		}
		if e := stat.StdErr(stat.StdDev(values, nil), float64(len(values))); !math.IsNaN(e) && !math.IsInf(e, 0) {
			return e
		}
		return 0
	}
	if all.Classes != nil {
		return &Spread{Accuracy: new(standardError(func(s fuzzy.Score) float64 { return s.Accuracy }))}
	}
	spread := new(Spread)
	for k, rmse := range all.RMSE {
		ratio := func(s fuzzy.Score) float64 { return s.RMSE[k] / rmse * s.RMSE[k] / rmse }
		spread.RMSE = append(spread.RMSE, standardError(func(s fuzzy.Score) float64 { return ratio(s) * rmse / 2 }))
		spread.R2 = append(spread.R2, standardError(func(s fuzzy.Score) float64 { return ratio(s) * (1 - all.R2[k]) }))
	}
	return spread
}

// estimate is the best score for new rows like the training table's, with a name for its rows.
func (r *Result) estimate() (*Comparison, string) {
	switch {
	case r.CrossValidated != nil:
		return &r.CrossValidated.Comparison, "in cross-validation"
	case r.Validation != nil:
		return r.Validation, "on the validation rows"
	case r.Test != nil:
		return r.Test, "on the test rows"
	}
	return r.Training, "on the training rows"
}

func (j *job) scoreOutliers(result *Result) *OutlierScore {
	rows, share := j.data.Outliers, j.data.OutlierShare
	others, _ := result.estimate()
	if rows.N == 0 || others == nil {
		return nil
	}
	score := &OutlierScore{Share: share}
	for k, rmse := range result.Model.ScoreScaled(rows.X, rows.Y, rows.Weights).RMSE {
		score.RMSE = append(score.RMSE, math.Hypot(math.Sqrt(share)*rmse, math.Sqrt(1-share)*others.Model.RMSE[k]))
	}
	return score
}
