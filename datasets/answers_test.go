package datasets

import (
	"math"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func TestLabelsStandForTheirCentroids(t *testing.T) {
	base, header := BankLoan(), "score,ratio,credit,decision\n"
	rows, _, err := Encode(must(Read(strings.NewReader(header+"150,1,1,approve\n150,1,1,5\n150,1,1,disapprove\n"), "cases.csv")).WithCentroids(base), base.Schema(), "")
	output := base.Schema().Outputs[0]
	for r, want := range []float64{8.2, 5, 1.8} {
		if got := output.Mean + output.Scale*float64(must(rows, err).Y[r]); math.Abs(got-want) > 0.05 {
			t.Errorf("row %d has the target %g, want %g", r, got, want)
		}
	}
	_, _, err = Encode(must(Read(strings.NewReader(header+"150,1,1,approve\n150,1,1,maybe\n"), "cases.csv")).WithCentroids(base), base.Schema(), "")
	if err == nil || !strings.Contains(err.Error(), `cases.csv, line 3, column "decision": "maybe" is neither a number nor one of the terms`) {
		t.Error(err)
	}
}

func TestPredictWritesLabelsAndSets(t *testing.T) {
	var out strings.Builder
	notes, err := Predict(&out, must(fuzzy.Load("../fuzzy/testdata/rulenet.json")), strings.NewReader("light\nvery dark\n0.5\n"), "rows.csv", nil)
	lines := strings.Split(must(out.String(), err), "\n")
	if !strings.HasPrefix(lines[0], "power,bill,power_label,power@0,power@25,power@50,power@75,power@100,bill_label,bill@0,") ||
		!strings.Contains(lines[1], ",high,") || !strings.Contains(lines[1], ",dear,") || strings.Count(lines[2], ",not known,") != 2 {
		t.Error(out.String())
	}
	if len(notes) != 1 || !strings.Contains(notes[0], "1 row of 2 had an output between two labels") {
		t.Error(notes)
	}
}
