package fuzzy

import (
	"encoding/json"
	"math"
	"testing"
)

// line has the outputs slope * x.
func line(slopes ...float64) *Sugeno {
	s := &Sugeno{Sets: [][]Gaussian{{{0, 2}}}, Order: 1, Outputs: len(slopes)}
	for _, slope := range slopes {
		s.Conclusions = append(s.Conclusions, slope, 0)
	}
	return s
}

func TestRegressionScore(t *testing.T) {
	// y = 1e9 + 10 x, and its baseline is 1e9.
	m := must(New(Schema{[]Column{{Name: "x", Scale: 1}}, []Column{{Name: "y", Mean: 1e9, Scale: 10, Fill: 1e9}}}, line(1)))
	for _, score := range []Score{
		must(m.Score([]float64{0, 1, 7}, []float64{1e9, 1e9 + 20, 1e9 + 40}, []float64{2, 1, 1})),
		m.ScoreScaled([]float32{0, 0, 1, 7}, []float32{0, 0, 2, 4}, nil),
	} {
		// Squared errors sum to 1000, squared deviations to 1100, and the baseline's errors to 2000.
		wantNear(t, "RMSE, R², the baseline's RMSE, far rows", []float64{score.RMSE[0], score.R2[0], score.Baseline.RMSE[0], float64(score.OutOfRange)},
			math.Sqrt(250), 1-1000.0/1100, math.Sqrt(500), 1)
	}
	_, err := m.Score([]float64{1}, []float64{1, 2}, nil)
	wantError(t, err, "1 rows with 2 targets")
	_, err = m.Score([]float64{1}, []float64{math.NaN()}, nil)
	wantError(t, err, "NaN")
}

func TestClassScore(t *testing.T) {
	m := unscaled(line(0, 1), "no", "yes")
	x := []float64{-2, -1, 1, 1, 3}
	score := must(m.Score(x, []float64{0, 1, 0, 1, 1}, nil))
	// Of six pairs of a yes and a no, four are in order and one is tied.
	wantNear(t, "accuracy, AUC, recall", append([]float64{score.Accuracy, score.AUC}, score.Recall...), 0.6, 4.5/6, 0.5, 2.0/3)
	wantNear(t, "baseline", append([]float64{score.Baseline.Accuracy, score.Baseline.AUC}, score.Baseline.Recall...), 0.4, 0.5, 1, 0)
	weighted := m.ScoreScaled([]float32{-2, -1, 1}, []float32{1, 0, 0, 1, 0, 0}, []float32{2, 1, 1})
	wantNear(t, "weighted accuracy, with an unseen class", []float64{weighted.Accuracy}, 0.5)
}

func TestUndefinedFiguresAreNull(t *testing.T) {
	for want, m := range map[string]*Model{
		`{"rows":1,"outputs":["y0"],"rmse":[1],"r2":[null],"out_of_range":0}`:                          unscaled(line(1)),
		`{"rows":1,"accuracy":0,"auc":null,"classes":["no","yes"],"recall":[0,null],"out_of_range":0}`: unscaled(line(0, 1), "no", "yes"),
	} {
		score := must(m.Score([]float64{1}, []float64{0}, nil))
		score.Baseline = nil
		if got := string(must(json.Marshal(score))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
