package main

import (
	"os"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

func TestDefaultAccuracy(t *testing.T) {
	folder := os.Getenv("FUZZYGRAD_DATA")
	if folder == "" {
		t.Skip("FUZZYGRAD_DATA does not name a folder of data sets")
	}
	baselines, err := readBaselines(folder)
	if err != nil {
		t.Fatal(err)
	}
	baselines[mackeyGlass] = nil
	var level []string
	for name, scores := range baselines {
		r, err := measureAccuracy(cpu.New(), folder, name, 3)
		switch {
		case err != nil:
			t.Fatal(err)
		case name == mackeyGlass && !r.matches(mackeyGlassGoal), scores != nil && !r.matches(scores["pytsk"]):
			t.Errorf("%s: the scores are %.4f", name, r.scores)
		case scores != nil && r.matches(scores["boosting"]) && r.matches(scores["mlp"]):
			level = append(level, name)
		}
	}
	if len(level) < 8 {
		t.Errorf("level with boosting and the MLP on only %v", level)
	}
}

func TestMatchingGoesByTheMetric(t *testing.T) {
	rmse, accuracy := runs{metric: "rmse", scores: []float64{0, 0.50004, 1}}, runs{metric: "accuracy", scores: []float64{0, 0.49996, 1}}
	if !rmse.matches(0.5) || !rmse.matches(0.6) || rmse.matches(0.4) || !accuracy.matches(0.5) || accuracy.matches(0.6) || !accuracy.matches(0.4) {
		t.Error("a median is judged wrongly")
	}
}
