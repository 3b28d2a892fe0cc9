package trainer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// reportedRows is as many as a summary's errors are measured on.
const reportedRows = 10_000

// assess says how far a controller is from some rows, and on how many no rule fires. Those count as
// misses, as they do in a score.
func (j *job) assess(b bank, rows datasets.Rows) (string, error) {
	const silence = 1e30
	axes, g := axesOf(j.data.Schema), G.NewGraph()
	system := b.scaledSystem(axes)
	for k := range system.Outputs {
		system.Outputs[k].Default, system.Outputs[k].Clamp = silence, false
	}
	y, err := graph.Infer(newRowNodes(g, "assessed", rows).x, system, nil)
	if err != nil {
		return "", err
	}
	results, err := j.compute(y)
	if err != nil {
		return "", err
	}
	outputs := len(b.Outputs)
	score := fuzzy.Score{Rows: rows.N, RMSE: make([]float64, outputs), Classes: j.data.Schema.Outputs[0].Categories}
	for r := range rows.N {
		got, want := results[0][r*outputs:][:outputs], rows.Y[r*outputs:][:outputs]
		if best := slices.Max(got); best > silence/2 {
			score.NoRuleFired++
		} else if want[slices.Index(got, best)] == 1 {
			score.Accuracy += 1 / float64(rows.N)
		}
		for k, output := range system.Outputs {
			miss := float64(got[k] - want[k])
			if got[k] > silence/2 {
				miss = max(output.Max-float64(want[k]), float64(want[k])-output.Min)
			}
			score.RMSE[k] += miss * miss / float64(rows.N)
		}
	}
	for k, squared := range score.RMSE {
		score.RMSE[k] = math.Sqrt(squared) * axes[len(b.Inputs)+k].scale
	}
	return brief(score), nil
}

// brief is a score in a few words.
func brief(score fuzzy.Score) string {
	text := "RMSE " + strings.Trim(fmt.Sprintf("%.4g", score.RMSE), "[]")
	if score.Classes != nil {
		text = fmt.Sprintf("accuracy %.4f", score.Accuracy)
	}
	if silent := score.NoRuleFired + score.Defaulted; silent > 0 {
		text += fmt.Sprintf(" (no rule fires on %d of %d rows)", silent, score.Rows)
	}
	return text
}

// scoreOf runs a rule base on some rows as a prediction would.
func (j *job) scoreOf(base *fuzzy.RuleBase, rows datasets.Rows) (fuzzy.Score, error) {
	model, err := fuzzy.New(j.data.Schema, base)
	if err != nil {
		return fuzzy.Score{}, err
	}
	return model.ScoreScaled(rows.X, rows.Y, rows.Weights), nil
}
