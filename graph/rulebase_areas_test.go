package graph

import (
	"fmt"
	"math"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func TestDeviceIntegralsMatchFineSampling(t *testing.T) {
	inf := math.Inf(1)
	for _, term := range []fuzzy.Term{
		termOf("triangle", -0.6, 0.1, 0.5), termOf("triangle", -1.7, -0.8, 1.9), termOf("trapezoid", -3, -2, 0.1, 0.8),
		termOf("trapezoid", -2, -2, -0.3, -0.3), termOf("trapezoid", -0.3, 0.2, inf, inf),
	} {
		t.Run(fmt.Sprint(term.Parameters), func(t *testing.T) {
			base := mamdani()
			base.Blocks[0].WeighSets = term.Shape == "triangle"
			base.Blocks[0].Add(fuzzy.IfThen{If: all(is(0, 1, "")), Then: []fuzzy.Clause{is(2, 0, "")}, Weight: 0.4})
			for i := range base.Blocks[0].Clauses {
				base.Blocks[0].Clauses[i].Hedges = ""
			}
			y := &base.Outputs[0]
			y.Aggregation, y.Resolution = "sum", 100_001
			y.Terms = []fuzzy.Term{term, termOf("triangle", -0.83, 0.07, 0.91), termOf("trapezoid", 0.2, 0.5, 0.7, 1.3)}
			m := newSandbox(t).mirror(base)
			m.system.Outputs[0].Integrated = true
			if s, err := newInference(m.data("probe", 1, 2), m.system); err != nil || !s.integrates(0) {
				t.Fatalf("the output is sampled: %v", err)
			}
			m.check(3)
		})
	}
}
