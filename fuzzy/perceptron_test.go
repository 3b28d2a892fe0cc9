package fuzzy

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func TestPerceptronForwardPass(t *testing.T) {
	network := Perceptron{
		{[]float64{.5, .4, .1, .2, .6, .2}, make([]float64, 3)},
		{[]float64{.1, .55, .35, .2, .45, .35, .25, .15, .6}, make([]float64, 3)},
		{[]float64{.3, .35, .35, .25, .45, .3}, make([]float64, 2)},
	}
	for i, want := range [][]float64{{0.507249, 0.507999, 0.502250}, {0.569028, 0.641740, 0.658516}, {0.666334, 0.635793}} {
		got := make([]float64, len(want))
		network[:i+1].Apply([]float64{0.05, 0.02}, got)
		wantNear(t, network[:i+1].Shape(), got, want...)
	}
}

func TestDenseLayerAtAwkwardSizes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for inputs := 1; inputs < 14; inputs++ {
		layer, row, want := DenseLayer{Biases: []float64{0.1, -0.2, 0.3}}, make([]float64, inputs), []float64{0.1, -0.2, 0.3}
		for i := range 3 * inputs {
			if i%3 == 0 && random.IntN(3) == 0 {
				row[i/3] = random.NormFloat64()
			}
			layer.Weights = append(layer.Weights, random.NormFloat64())
			want[i%3] += row[i/3] * layer.Weights[i]
		}
		got := make([]float64, 3)
		Perceptron{layer}.Apply(row, got)
		wantNear(t, "outputs", got, mapped(want, Sigmoid{Slope: 1}.Grade)...)
	}
}

// Every later version must read these files and give these predictions, which were computed apart
// from this package, straight from the formulas.
func TestStoredNetworks(t *testing.T) {
	for name, c := range map[string][2][]float64{
		"membership":          {{0.4, 0.5}, {0.760907, 0.238558}},
		"rulenet":             {{0.3}, {66.720937, 6.770908}},
		"rulenet-relations":   {{0.3}, {66.666700, 6.666670}},
		"rulenet-perceptrons": {{0.3}, {66.765670, 6.561644}},
	} {
		path := "testdata/" + name + ".json"
		m := must(Load(path))
		wantNear(t, name, predicted(m, c[0]...), c[1]...)
		if got := wantRoundTrip(t, m); !bytes.Equal(got, savedToday(path)) {
			t.Errorf("the layout of %s changed:\n%s", name, got)
		}
	}
}

func TestDamagedNetworksAreRefused(t *testing.T) {
	for _, c := range [][4]string{
		{"membership", `"biases": [`, `"biases": [[1],`, "layer 1: 6 weights do not fit 2 inputs and 4 biases"},
		{"membership", `"biases"`, `"bias"`, `unknown field "bias"`},
		{"membership", `, "grade": true`, ``, "classes or grades"},
		{"rulenet", `"inputs": [1]`, `"inputs": [2]`, "stage 2: variable 2"},
		{"rulenet", `"inputs": [0]`, `"inputs": [9]`, "stage 1: variable 9"},
		{"rulenet", `"inputs": [0]`, `"inputs": [0, 0]`, "stage 1: variable 0"},
		{"rulenet", `"outputs": [2]`, `"outputs": [1]`, "stage 2: variable 1"},
		{"rulenet", `[0, 0.25, 0.5, 0.75, 1]`, `[0, 0.5, 1]`, "do not fit 3 inputs"},
		{"rulenet", `[0, 0.25, 0.5, 0.75, 1]`, `[1, 0.25, 0.5, 0.75, 1]`, `the points of "light"`},
		{"rulenet", `"least_firing": 0.5`, `"least_firing": 2`, "a least firing from 0 to 1"},
		{"rulenet-relations", `"output": 1`, `"output": 0`, "rule 1 of the bank needs an output"},
		{"rulenet-relations", `"input": 1`, `"input": 2`, "variable 2 is not an input of the stage"},
		{"rulenet-relations", `"rows": 5`, `"rows": 4`, "the relation is 4 by 5"},
		{"rulenet-relations", `"parts": [`, `"parts": [{}, `, "a map is one of"},
	} {
		_, err := Decode([]byte(strings.Replace(string(must(os.ReadFile("testdata/"+c[0]+".json"))), c[1], c[2], 1)))
		wantError(t, err, c[3])
	}
}

func TestMembershipExplainsTheHighestGrade(t *testing.T) {
	schema := Schema{
		Inputs:  []Column{{Name: "idle", Scale: 1}, {Name: "zone", Categories: []string{"north", "south"}}, {Name: "x", Scale: 1}},
		Outputs: []Column{{Name: "side", Categories: []string{"left", "right"}}},
	}
	m := must(New(schema, &Membership{Perceptron{{[]float64{0, 0, 0, 0, 0, -1, -3, 3}, []float64{0, 0}}}}))
	e, grade := must(m.Explain([]float64{5, 1, 1}, 2)), Sigmoid{Slope: 1}.Grade
	wantNear(t, "the grades, which do not sum to 1", e.Prediction, grade(-3), grade(2))
	if got := e.Influences; len(got) != 2 || got[0].Input != "x" || got[1].Input != "zone" || got[0].Output != "side=right" {
		t.Fatal(got)
	}
	wantNear(t, "influences", []float64{e.Influences[0].Change, e.Influences[1].Change}, grade(2)-grade(-1), grade(2)-grade(3))
	if far := predicted(m, 0, 0, 1e300); far[0] != 0 || far[1] != 1 || math.Signbit(far[0]) {
		t.Error(far)
	}
}
