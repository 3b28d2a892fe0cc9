package fuzzy_test

import (
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func TestScaledRowsReachARuleBaseRaw(t *testing.T) {
	input := variableOf("x", 0, 1, []float64{0.1, 0.1, 0.7, 0.7})
	base := famBank(variableOf("y", 0, 10, []float64{2, 4, 6}), 11, func([]int) int { return 0 }, input)
	schema := base.Schema()
	model, err := fuzzy.New(schema, base)
	if err != nil {
		t.Fatal(err)
	}
	scaled := func(c fuzzy.Column, values ...float64) (rows []float32) {
		for _, value := range values {
			rows = append(rows, float32((value-c.Mean)/c.Scale))
		}
		return rows
	}
	score := model.ScoreScaled(scaled(schema.Inputs[0], 0.1, 0.4, 0.7), scaled(schema.Outputs[0], 4, 4, 4), nil)
	if score.NoRuleFired > 0 || score.RMSE[0] > 1e-6 {
		t.Errorf("rows on and between the upright edges give the RMSE %g, and %d fire no rule", score.RMSE[0], score.NoRuleFired)
	}
}
