package fuzzy_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Small blocks are run rule by rule, and a large one as a tree or, with only curved terms under the minimum, by counting.
func TestALargeBlockAgreesWithItsParts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var bells [][]float64
	for i := range 7 {
		bells = append(bells, []float64{float64(i)/3 - 1, 0.1})
	}
	gaussians, triangles := variableOf("g", -1, 1, bells...), evenVariable("t", 1, 7)
	for _, and := range []fuzzy.Operator{fuzzy.AndMin, fuzzy.AndProduct} {
		for i, method := range []fuzzy.Defuzzification{fuzzy.ByWidths, fuzzy.ByCentroid, fuzzy.ByWidths} {
			second, last := triangles, evenVariable("u", 1, 2)
			if i == 2 {
				second, last = gaussians, variableOf("u", -1, 1, []float64{-1, 1}, []float64{1, 1})
			}
			whole := famBank(gaussians, 21, func([]int) int { return random.IntN(8) - 1 }, gaussians, second, gaussians, gaussians, last)
			block := &whole.Blocks[0]
			for _, conditions := range [][]fuzzy.Clause{{{Variable: 0, Term: 6}}, {{Variable: 0, Term: 6}, {Variable: 1, Term: 2, Hedges: "not"}}, {{Variable: 0, Term: 6}}} {
				block.Add(fuzzy.IfThen{If: fuzzy.Premise{Clauses: conditions}, Then: []fuzzy.Clause{{Variable: 5, Term: 1}}, Weight: 1})
			}
			block.And, whole.Outputs[0].Defuzzifier = and, method
			parts := whole.Clone()
			parts.Blocks = nil
			for r, rule := range block.All() {
				if r%1000 == 0 {
					parts.Blocks = append(parts.Blocks, block.WithoutRules())
				}
				parts.Blocks[r/1000].Add(rule)
			}
			got, want := controlOf(t, whole), controlOf(t, parts)
			for range 100 {
				row := make([]float64, 5)
				for d := range row {
					row[d] = 3*random.Float64() - 1.5
				}
				if a, b := got(row...), want(row...); !(math.Abs(a-b) < 1e-8) && (!math.IsNaN(a) || !math.IsNaN(b)) {
					t.Fatalf("%s, %s: at %v the tree gives %v, and the list %v", and, method, row, a, b)
				}
			}
		}
	}
}
