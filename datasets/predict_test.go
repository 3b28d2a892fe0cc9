package datasets

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// modelFor has even rules and arbitrary conclusions for the data's columns.
func modelFor(data *Data, rules int) *fuzzy.Model {
	system := &fuzzy.Sugeno{Averaged: true, Order: 1, Outputs: data.Schema.Width()}
	for range data.Schema.Features() {
		system.Sets = append(system.Sets, fuzzy.EvenGaussians(-2, 2, rules))
	}
	for i := range rules * system.Outputs * (len(system.Sets) + 1) {
		system.Conclusions = append(system.Conclusions, noise(i, 0)-0.5)
	}
	return must(fuzzy.New(data.Schema, system))
}

func TestPredictKeepsEveryRowInOrder(t *testing.T) {
	text := benchmarkCSV(30_000) // several blocks
	table := must(Read(bytes.NewReader(text), "t.csv"))
	model := modelFor(must(Prepare(table, Spec{})), 3)
	var out bytes.Buffer
	must(Predict(&out, model, bytes.NewReader(text), "t.csv", []string{"x2", "y"}))
	results := parse(out.String())
	wantEqual(t, results.Columns(), []string{"x2", "y_given", "y"})
	wantEqual(t, must(results.Numbers("y_given")), must(table.Numbers("y")))
	var columns [][]float64
	for _, name := range table.Columns() {
		columns = append(columns, must(table.Numbers(name)))
	}
	row, want := make([]float64, 9), make([]float64, 1)
	for r, got := range must(results.Numbers("y")) {
		for i := range row {
			row[i] = columns[i][r]
		}
		if must(model.Predict(row, want)); got != want[0] {
			t.Fatalf("row %d is %v, want %v", r, got, want[0])
		}
	}
	_, err := Predict(io.Discard, model, bytes.NewReader(append(text, "1,2,3e300,4,5,6,7,8,9,0\n"...)), "t.csv", nil)
	wantError(t, err, `t.csv, line 30002, input "x3": 3e+300 is too far`)
}

func TestPredictMatchesNumeralsAsNamesAndCategories(t *testing.T) {
	model := modelFor(must(Prepare(parse("400,zone,y\n1,007,1\n2,north,2\n3,north,4\n"), Spec{})), 2)
	predict := func(text string) string {
		var out strings.Builder
		notes := must(Predict(&out, model, strings.NewReader(text), "t.csv", nil))
		return fmt.Sprint(&out, notes)
	}
	wantEqual(t, predict("zone,400\n7,2\n"), predict("400,zone\n2,007\n"))
	if got := predict("400,zone\n2,007\n"); strings.Count(got, "\n") != 2 || !strings.HasSuffix(got, "[]") {
		t.Errorf("got %q, want one row and no notes", got)
	}
}

func TestScoringATableAgreesWithScoringItsRows(t *testing.T) {
	table := generated("a,colour,w,y,class", 200, func(r int) string {
		return fmt.Sprint(noise(r, 0), ",", []string{"red", "blue"}[r%2], ",", 1+r%3, ",", 1e6+noise(r, 1), ",c", r%7%3)
	})
	for _, target := range []string{"y", "class"} {
		data := must(Prepare(table, Spec{Targets: []string{target}, Weight: "w"}))
		model := modelFor(data, 3)
		got, _, err := Score(model, table, "w")
		if err != nil {
			t.Fatal(err)
		}
		want := model.ScoreScaled(data.Rows.X, data.Rows.Y, data.Rows.Weights)
		figures := func(s fuzzy.Score) []float64 {
			return append(append(append(s.RMSE, s.R2...), s.Recall...), s.Accuracy, s.AUC, s.Baseline.Accuracy, float64(s.Rows))
		}
		for i, figure := range figures(got) {
			if !(math.Abs(figure-figures(want)[i]) < 1e-6) {
				t.Errorf("%s: got %v, want %v", target, figures(got), figures(want))
			}
		}
	}
}

func TestRecallWritesThePairReached(t *testing.T) {
	var out strings.Builder
	must(Recall(&out, must(fuzzy.Load("../fuzzy/testdata/relation.json")), strings.NewReader("0.1,0.3,0.2,0,0.7,0.5\n"), "cues.csv", false))
	if _, pair, _ := strings.Cut(out.String(), "\n"); pair != "0.1,0.3,0.2,0,0.4,0.4,0.4,0.2,0.1,0\n" {
		t.Errorf("got %q", &out)
	}
}
