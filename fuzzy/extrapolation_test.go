package fuzzy

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFarPredictionIsOutOfRange(t *testing.T) {
	schema := Schema{
		Inputs:  []Column{{Name: "x", Scale: 1, Min: -2, Max: 2}},
		Outputs: []Column{{Name: "y", Scale: 1, Min: -10, Max: 10}},
	}
	tenfold := &Sugeno{Order: 1, Outputs: 1, Sets: [][]Gaussian{EvenGaussians(-2, 2, 2)},
		Conclusions: []float64{10, 0, 10, 0}}
	model, err := New(schema, tenfold)
	if err != nil {
		t.Fatal(err)
	}
	for x, want := range map[float64]string{
		1.15:  "in_range",
		1.25:  `out_of_range ["y" is predicted as 12.5, far outside its training range (-10 to 10)]`,
		-1.25: `out_of_range ["y" is predicted as -12.5, far outside its training range (-10 to 10)]`,
	} {
		row, prediction := []float64{x}, []float64{0}
		status, err := model.Predict(row, prediction)
		got := status.String()
		if status == OutOfRange {
			got += fmt.Sprint(" ", schema.Extrapolations(row, prediction))
		}
		if got != want || err != nil {
			t.Errorf("at %g: got %s, %v; want %s", x, got, err, want)
		}
		if _, statuses := model.Survey().Probe(row); statuses[0] != InRange {
			t.Errorf("at %g the rules reach, but the probe is %v", x, statuses[0])
		}
	}
}

func TestATableIsRefusedOnItsFirstBytes(t *testing.T) {
	table := strings.NewReader(strings.Repeat("1,2\n", 1<<18))
	_, err := read(table, table.Size())
	if taken := table.Size() - int64(table.Len()); err == nil || taken > 1<<16 {
		t.Errorf("got the error %v after %d bytes", err, taken)
	}
}
