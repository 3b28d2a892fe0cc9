package fuzzy_test

import (
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func wantClose(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 2e-6 }) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// variableOf has a triangle for each three numbers, and a trapezoid for each four.
func variableOf(name string, lo, hi float64, corners ...[]float64) fuzzy.Variable {
	v := fuzzy.Variable{Name: name, Min: lo, Max: hi}
	for i, p := range corners {
		shape := map[int]fuzzy.Shape{2: fuzzy.ShapeGaussian, 3: fuzzy.ShapeTriangle, 4: fuzzy.ShapeTrapezoid}[len(p)]
		v.Terms = append(v.Terms, fuzzy.Term{Name: fuzzy.LabelNames(len(corners))[i], Shape: shape, Parameters: p})
	}
	return v
}

func evenVariable(name string, reach float64, terms int) fuzzy.Variable {
	var corners [][]float64
	for _, set := range fuzzy.EvenTriangles(-reach, reach, terms) {
		corners = append(corners, []float64{set.A, set.B, set.C, set.D})
	}
	return variableOf(name, -reach, reach, corners...)
}

// discreteVariable has terms with the given grades at 1, 2, 3 and so on.
func discreteVariable(name string, sets ...[]float64) fuzzy.Variable {
	v := fuzzy.Variable{Name: name, Min: 1, Max: float64(len(sets[0]))}
	for _, grades := range sets {
		term := fuzzy.Term{Name: name, Shape: fuzzy.ShapeDiscrete}
		for i, grade := range grades {
			term.Parameters = append(term.Parameters, float64(i+1), grade)
		}
		v.Terms = append(v.Terms, term)
	}
	return v
}

// famBank has a rule for each combination of input terms for which conclude is not negative.
func famBank(output fuzzy.Variable, points int, conclude func(terms []int) int, inputs ...fuzzy.Variable) *fuzzy.RuleBase {
	block := fuzzy.RuleBlock{And: fuzzy.AndMin, Implication: fuzzy.AndMin, WeighSets: true}
	terms, clauses := make([]int, len(inputs)), make([]fuzzy.Clause, len(inputs))
	var fill func(d int)
	fill = func(d int) {
		if d < len(inputs) {
			for terms[d] = 0; terms[d] < len(inputs[d].Terms); terms[d]++ {
				clauses[d] = fuzzy.Clause{Variable: d, Term: terms[d]}
				fill(d + 1)
			}
		} else if term := conclude(terms); term >= 0 {
			block.Add(fuzzy.IfThen{If: fuzzy.Premise{Clauses: clauses}, Then: []fuzzy.Clause{{Variable: d, Term: term}}, Weight: 1})
		}
	}
	fill(0)
	return &fuzzy.RuleBase{
		Inputs: inputs, Blocks: []fuzzy.RuleBlock{block},
		Outputs: []fuzzy.OutputVariable{{Variable: output, Aggregation: fuzzy.OrSum, Defuzzifier: fuzzy.ByCentroid, Resolution: points}},
	}
}

func withOperators(base *fuzzy.RuleBase, implication, aggregation fuzzy.Operator) *fuzzy.RuleBase {
	base = base.Clone()
	base.Blocks[0].Implication, base.Outputs[0].Aggregation = implication, aggregation
	return base
}

func evaluatorOf(t testing.TB, base *fuzzy.RuleBase) *fuzzy.Evaluator {
	t.Helper()
	evaluator, err := base.Evaluator()
	if err != nil {
		t.Fatal(err)
	}
	return evaluator
}

// controlOf returns the first output as a function of the inputs.
func controlOf(t testing.TB, base *fuzzy.RuleBase) func(inputs ...float64) float64 {
	evaluator, outputs := evaluatorOf(t, base), make([]float64, len(base.Outputs))
	return func(inputs ...float64) float64 {
		evaluator.Evaluate(inputs, outputs)
		return outputs[0]
	}
}

func fiveLayerController() *fuzzy.RuleBase {
	input := func(name string) fuzzy.Variable { return variableOf(name, 0, 1, []float64{0, 0.5}, []float64{1, 0.5}) }
	base := famBank(variableOf("y", 0, 10, []float64{0, 2}, []float64{10, 3}), 0, func(terms []int) int { return terms[1] }, input("a"), input("b"))
	base.Outputs[0].Aggregation, base.Outputs[0].Defuzzifier = fuzzy.OrBounded, fuzzy.ByWidths
	return base
}

func TestFiveLayerController(t *testing.T) {
	control := controlOf(t, fiveLayerController())
	wantClose(t, "y", []float64{control(0.2, 0.7)}, 6.965896)
	if y := control(9, 9); !math.IsNaN(y) {
		t.Errorf("far from every rule y = %v, want no value", y)
	}
}

func twoRuleBank() *fuzzy.RuleBase {
	output := discreteVariable("z", []float64{0.3, 1, 0.7, 0}, []float64{0, 0.2, 0.6, 1})
	bank := famBank(output, 4, func(terms []int) int { return terms[0] }, discreteVariable("x", []float64{0.5}, []float64{0.8}))
	bank.Blocks[0].Weights = []float64{1, 0.5}
	return bank
}

func TestBankWeighsRecalledSets(t *testing.T) {
	for _, c := range []struct {
		implication, aggregation fuzzy.Operator
		set                      []float64
		centroid                 float64
	}{
		{fuzzy.AndMin, fuzzy.OrSum, []float64{0.3, 0.6, 0.8, 0.4}, 2.619048},
		{fuzzy.AndMin, fuzzy.OrMax, []float64{0.3, 0.5, 0.5, 0.4}, 2.588235},
		{fuzzy.AndProduct, fuzzy.OrSum, []float64{0.15, 0.58, 0.59, 0.4}, 2.720930},
	} {
		evaluator, z := evaluatorOf(t, withOperators(twoRuleBank(), c.implication, c.aggregation)), []float64{0}
		evaluator.Evaluate([]float64{1}, z)
		wantClose(t, "set", evaluator.Set(0).Grades, c.set...)
		wantClose(t, "centroid", z, c.centroid)
	}
}

func TestSetsAsInputs(t *testing.T) {
	bank := famBank(discreteVariable("z", []float64{0.3, 1, 0.7, 0}), 4, func([]int) int { return 0 },
		discreteVariable("x", []float64{0.2, 1, 0.5}), discreteVariable("y", []float64{1, 0.6}))
	for _, c := range []struct {
		encoding  fuzzy.Operator
		x, y, set []float64
		centroid  float64
	}{
		{fuzzy.AndMin, []float64{0, 0, 1}, []float64{0, 1}, []float64{0.3, 0.5, 0.5, 0}, 2.153846},
		{fuzzy.AndProduct, []float64{0, 0, 1}, []float64{0, 1}, []float64{0.15, 0.5, 0.35, 0}, 2.2},
		{fuzzy.AndMin, []float64{1, 0.4, 0}, []float64{0.3, 0.9}, []float64{0.3, 0.4, 0.4, 0}, 2.3 / 1.1},
		{fuzzy.AndProduct, []float64{1, 0.4, 0}, []float64{0.3, 0.9}, []float64{0.12, 0.4, 0.28, 0}, 2.2},
	} {
		evaluator, z := evaluatorOf(t, withOperators(bank, c.encoding, fuzzy.OrSum)), []float64{0}
		sets := []fuzzy.SampledSet{{Points: []float64{1, 2, 3}, Grades: c.x}, {Points: []float64{1, 2}, Grades: c.y}}
		evaluator.EvaluateSets([]float64{0, 0}, sets, z)
		wantClose(t, "set", evaluator.Set(0).Grades, c.set...)
		wantClose(t, "centroid", z, c.centroid)
	}
}

func trafficLight() *fuzzy.RuleBase {
	return famBank(variableOf("green", 0, 60, []float64{10, 20, 30}, []float64{20, 30, 40}, []float64{30, 40, 50}), 13,
		func(terms []int) int { return terms[0] },
		variableOf("density", 0, 200, []float64{0, 0, 100}, []float64{0, 100, 200}, []float64{100, 200, 200}))
}

func TestTrafficLightBank(t *testing.T) {
	green, product := controlOf(t, trafficLight()), controlOf(t, withOperators(trafficLight(), fuzzy.AndProduct, fuzzy.OrSum))
	wantClose(t, "green", []float64{green(0), green(50), green(130), green(200), product(130)}, 20, 25, 33.461538, 40, 33)
}

func TestPendulumBanks(t *testing.T) {
	force, angle, rate := evenVariable("F", 30, 7), evenVariable("angle", 0.6, 7), evenVariable("rate", 3, 7)
	two := controlOf(t, famBank(force, 61, func(i []int) int { return min(max(i[0]+i[1]-3, 0), 6) }, angle, rate))
	four := controlOf(t, famBank(force, 61, func(i []int) int { return min(max(i[0]+i[1]+i[2]+i[3]-5, 0), 6) },
		angle, rate, evenVariable("position", 4, 3), evenVariable("speed", 3, 3)))
	wantClose(t, "F", []float64{two(0.1, 0), two(0.25, -0.4), four(0.25, -0.4, 1, 0.5)}, 5, 9.127660, 15.130410)

	cross := evaluatorOf(t, famBank(force, 61, func(i []int) int {
		if i[0] != 3 && i[1] != 3 {
			return -1
		}
		return i[0] + i[1] - 3
	}, angle, rate))
	if f := []float64{0}; cross.Evaluate([]float64{0.3, 1.5}, f) || cross.Fired(0) || !math.IsNaN(f[0]) {
		t.Errorf("13 rules give %v at (0.3, 1.5), want no rule fired", f)
	}
}

func TestTruckBank(t *testing.T) {
	type p = []float64
	table := [7][5]int{{4, 5, 5, 6, 6}, {2, 4, 5, 6, 6}, {1, 2, 4, 5, 6}, {1, 1, 3, 5, 5}, {0, 1, 2, 4, 5}, {0, 0, 1, 2, 4}, {0, 0, 1, 1, 2}}
	bank := famBank(
		variableOf("steering", -30, 30, p{-30, -30, -15}, p{-25, -15, -5}, p{-12, -6, 0}, p{-5, 0, 5}, p{0, 6, 12}, p{5, 15, 25}, p{15, 30, 30}),
		61, func(i []int) int { return table[i[1]][i[0]] },
		variableOf("x", 0, 100, p{0, 0, 10, 35}, p{30, 40, 50}, p{45, 50, 55}, p{50, 60, 70}, p{65, 90, 100, 100}),
		variableOf("heading", -90, 270, p{-100, -45, 10}, p{-10, 25, 60}, p{45, 67.5, 90}, p{80, 90, 100}, p{90, 112.5, 135}, p{120, 155, 190}, p{170, 225, 280}))
	steer := controlOf(t, bank)
	byMax, byProduct := controlOf(t, withOperators(bank, fuzzy.AndMin, fuzzy.OrMax)), controlOf(t, withOperators(bank, fuzzy.AndProduct, fuzzy.OrSum))
	wantClose(t, "steering", p{steer(20, 30), steer(30, 220), steer(50, 90), steer(47, 85), byMax(47, 85), byProduct(47, 85)},
		-6, -23.476190, 0, -5.899743, -6.528836, -5.869565)
}
