package trainer

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

func TestATypoInATargetHarmsNoKind(t *testing.T) {
	typo, clean := waves(400, func(x, _ float64) (float64, float64) { return x, 300 }), waves(1000, nil)
	for _, options := range []Options{
		{Rules: 8, Epochs: 100}, {Terms: 7, Epochs: 5},
		{Kind: "logic", Epochs: 50}, {Kind: "nnflc", Epochs: 50}, {Kind: "fam"},
	} {
		rmse := func(r *Result) float64 {
			score, _, err := datasets.Score(r.Model, clean, "")
			return must(score, err).RMSE[0]
		}
		result := trainOn(typo, options)
		if got, want := rmse(result), rmse(trainOn(clean, options)); got > 2*want+0.01 {
			t.Errorf("%s has an RMSE of %g, and %g without the typo", result.Summary, got, want)
		}
		if with := result.Outliers.RMSE[0]; math.Abs(with-300/math.Sqrt(600)) > 0.2 {
			t.Errorf("with the typo, the RMSE is said to be %g", with)
		}
	}
}

func TestRareLargeTargetsAreLearnt(t *testing.T) {
	rows := 0
	model := trainOn(generate(1000, 1, func(draw func() float64) []float64 {
		if rows++; rows%200 == 0 {
			return []float64{150 + 8*draw(), 2500 + 50*draw()}
		}
		return []float64{90 + 50*draw(), 10 + draw()}
	}), Options{Rules: 16}).Model
	if slow, fast := predictAt(model, 90), predictAt(model, 152); math.Abs(slow-10) > 10 || math.Abs(fast-2500) > 250 {
		t.Errorf("the costs are %g and %g, not 10 and 2500", slow, fast)
	}
}

// A score from rows that chose the settings, or that trained, would be above 0 on noise.
func TestCrossValidationIsNotFlattered(t *testing.T) {
	noise := func(draw func() float64) []float64 { return []float64{draw(), draw(), draw(), draw()} }
	data := prepare(40, noise)
	result := train(data, Options{CrossValidate: true})
	v := result.CrossValidated
	if v.Folds != 5 || v.Model.Rows != 40 || v.Model.R2[0] > 0 || v.Spread.R2[0] <= 0 ||
		len(result.Model.History().Verdicts) == 0 {
		t.Errorf("noise scores %+v, with the verdicts %v", v, result.Verdicts)
	}
	if plain := train(data, Options{}).Model; predictAt(plain, 0, 0, 0) != predictAt(result.Model, 0, 0, 0) {
		t.Error("cross-validation changed the model")
	}
}

func TestCrossValidationResumes(t *testing.T) {
	job := trial{prepare(60, saddle), Options{Rules: 4, Epochs: 30, CrossValidate: true}}
	want := train(job.data, job.options)
	job.options.Checkpoint, job.options.Resume = t.TempDir()+"/checkpoint", true
	folds := 0
	for range 500 {
		// A resumed job reports nothing that it has done, so each turn takes it further.
		got, err := stopAfter(2, job)
		if err != nil {
			folds = strings.Count(fmt.Sprint(runNames(job.options.Checkpoint)), "fold ")
			continue
		}
		if folds == 0 || fmt.Sprint(got.CrossValidated.Model.RMSE) != fmt.Sprint(want.CrossValidated.Model.RMSE) ||
			!bytes.Equal(must(got.Model.Encode()), must(want.Model.Encode())) {
			t.Errorf("after %d stored runs of folds, the score is %v, not %v",
				folds, got.CrossValidated, want.CrossValidated)
		}
		return
	}
	t.Fatal("no end")
}

func runNames(checkpoint string) (names []runName) {
	for _, run := range runsIn(checkpoint) {
		names = append(names, run.Name)
	}
	return names
}

func TestLogicRulesGrowWithTheClasses(t *testing.T) {
	rows := 0
	table := generate(750, 1, func(func() float64) (row []float64) {
		rows++
		for bit := range 5 {
			row = append(row, float64(rows%25>>bit&1))
		}
		return append(row, float64(rows%25))
	})
	data := must(datasets.Prepare(table, datasets.Spec{Task: datasets.Classify}))
	if result := train(data, Options{Kind: "logic", Epochs: 100}); result.Validation.Model.Accuracy < 0.9 {
		t.Errorf("%s has an accuracy of %g", result.Summary, result.Validation.Model.Accuracy)
	}
	verdicts := fmt.Sprint(train(data, Options{Kind: "logic", Rules: 5, Epochs: 5}).Verdicts)
	for _, want := range []string{
		"5 rules cannot describe 25 classes. Try --rules 50", "the recall is 0", "Logistic regression does better",
	} {
		if !strings.Contains(verdicts, want) {
			t.Errorf("the verdicts lack %q: %s", want, verdicts)
		}
	}
}
