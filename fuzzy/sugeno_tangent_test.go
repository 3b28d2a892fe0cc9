package fuzzy

import (
	"math"
	"strings"
	"testing"
)

// The two equations are far from the answer at either centre, and cancel.
func cancellingRules() *Sugeno {
	return &Sugeno{
		Averaged: true, Order: 1, Outputs: 1, Conclusions: []float64{1, 0.5, 50, -2, 0.5, -50},
		Sets: [][]Gaussian{{{Centre: -0.01, Width: 2}, {Centre: 0.01, Width: 2}}, {{Centre: 0, Width: 1}, {Centre: 0, Width: 1.01}}},
	}
}

func TestTangentsAgainstFiniteDifferences(t *testing.T) {
	grid := cancellingRules()
	grid.Grid, grid.Averaged, grid.Conclusions = true, false, append(grid.Conclusions, 3, -1, 2, 0, 4, 1)
	for _, s := range []*Sugeno{cancellingRules(), grid} {
		line := s.tangents([]float64{0.3, -0.7})[0]
		for _, x := range [][]float64{{0.3, -0.7}, {0.30001, -0.7}, {0.3, -0.70001}} {
			y := []float64{0}
			if s.Infer(x, y); math.Abs(conclude(line, x)-y[0]) > 1e-8 {
				t.Errorf("at %v the tangent gives %g, and the rules %g", x, conclude(line, x), y[0])
			}
		}
	}
}

func TestShortRulesSayWhatTheModelDoes(t *testing.T) {
	column := func(name string) Column { return Column{Name: name, Scale: 1, Min: -3, Max: 3} }
	model, err := New(Schema{Inputs: []Column{column("a"), column("b")}, Outputs: []Column{column("y")}}, cancellingRules())
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := model.WriteAbridgedRules(&text); err != nil || strings.Count(text.String(), "THEN y is about") != 2 {
		t.Errorf("got the error %v, and\n%s", err, &text)
	}
}
