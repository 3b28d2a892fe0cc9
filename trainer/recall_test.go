package trainer

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

func TestDeviceRecallMatchesPlainGo(t *testing.T) {
	device := testdevice.Open(t)
	for _, norms := range []fuzzy.Norms{fuzzy.MinMax, fuzzy.MaxProduct} {
		_, data := hiddenRelation(rand.New(rand.NewPCG(1, 2)), norms, 9, 0.1)
		model := train(data, relationOptions(norms, Godel)).Model
		rows := make([]float64, len(data.Rows.X))
		for i, grade := range data.Rows.X {
			rows[i] = float64(grade)
		}
		predictions, _, err := model.PredictBatch(rows)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "forward recall", must(Recall(device, model, data.Rows.X)), narrow(predictions), 0)

		got := must(Resonate(device, model, data.Rows.X))
		for row, want := range must(must(model.Recaller()).RecallBatch(rows, false)) {
			near(t, "the input reached", got.Inputs[8*row:][:8], narrow(want.Input), 0)
			near(t, "the output reached", got.Outputs[6*row:][:6], narrow(want.Output), 0)
			if got.Settled[row] != want.Settled {
				t.Errorf("%s: row %d settled is %t", norms, row, got.Settled[row])
			}
		}
	}
}

func TestRecallNamesABadGrade(t *testing.T) {
	model := train(pairs(2, []float64{1, 0, 1}), Options{Kind: "relation"}).Model
	for want, rows := range map[string][]float32{
		`row 2, column "a1": 1.5`:       {0, 0, 0, 1.5},
		`row 1, column "a0": NaN`:       {float32(math.NaN()), 0},
		`row 2 ends before column "a1"`: {0, 0, 0},
	} {
		if _, err := Recall(host, model, rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
