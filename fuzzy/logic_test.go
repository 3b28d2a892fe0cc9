package fuzzy

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

var rising = Trapezoid{0, 1, math.Inf(1), math.Inf(1)}

// booleanModel has inputs x0, x1, ... with their complements, and a class for each last neuron.
func booleanModel(norms Norms, layers ...LogicLayer) *Model {
	l := &Logic{Complement: true, Norms: norms, Layers: layers}
	schema := Schema{Outputs: []Column{{Name: "y", Categories: []string{"a", "b", "c"}[:l.lastLayer().Neurons]}}}
	for d := range layers[0].Inputs / 2 {
		schema.Inputs, l.Labels = append(schema.Inputs, Column{Name: fmt.Sprint("x", d), Scale: 1}), append(l.Labels, []Label{{Set: rising}})
	}
	return must(New(schema, l))
}

// layerOf takes the weights of each neuron in turn.
func layerOf(and bool, neurons ...[]float64) LogicLayer {
	layer := LogicLayer{And: and, Inputs: len(neurons[0]), Neurons: len(neurons)}
	for at := range layer.Inputs * layer.Neurons {
		layer.Weights = append(layer.Weights, neurons[at%layer.Neurons][at/layer.Neurons])
	}
	return layer
}

func inferred(m *Model, features ...float64) []float64 {
	outputs := make([]float64, m.Schema().Width())
	m.System().Infer(features, outputs)
	return outputs
}

func ruleTexts(m *Model) string {
	var texts []string
	for rule := range m.Rules() {
		texts = append(texts, rule.String())
	}
	return strings.Join(texts, "; ")
}

func TestLogicKnownAnswers(t *testing.T) {
	type w = []float64
	for norms, want := range map[Norms]w{MinMax: {0.5, 0.7, 0.7}, Product: {0.532, 0.6832, 0.5864}, Lukasiewicz: {0.8, 0.6, 0.5}} {
		wantNear(t, "AND", inferred(booleanModel(norms, layerOf(true, w{0.2, 0.5, 1, 1})), 0.7, 0.4), want[0])
		wantNear(t, "OR", inferred(booleanModel(norms, layerOf(false, w{0.8, 0.7, 0, 0})), 0.7, 0.4), want[1])
		xor := booleanModel(norms, layerOf(true, w{0, 1, 1, 0}, w{1, 0, 0, 1}), layerOf(false, w{1, 1}))
		wantNear(t, "XOR", inferred(xor, 0.8, 0.3), want[2])
		wantExactly(t, slices.Concat(inferred(xor, 0, 0), inferred(xor, 0, 1), inferred(xor, 1, 0), inferred(xor, 1, 1)), 0, 1, 1, 0)
		if got := ruleTexts(xor); got != "IF x0 AND NOT x1 THEN y is a; IF NOT x0 AND x1 THEN y is a" {
			t.Error(got)
		}
	}
	radial := layerOf(true, w{0.2, 0.5, 1, 1})
	radial.Radial = []Gaussian{{1, 0.5}}
	wantNear(t, "radial", inferred(booleanModel(Product, radial), 0.7, 0.4), 0.645295)
	wantRoundTrip(t, booleanModel(Product, radial))
}

func TestCompiledTableReturnsItsRows(t *testing.T) {
	type w = []float64
	sets := EvenTriangles(0, 1, 2)
	labels := []Label{{"small", sets[0]}, {"large", sets[1]}}
	for norms := range Lukasiewicz + 1 {
		l := &Logic{Labels: [][]Label{labels, labels}, Norms: norms, Layers: []LogicLayer{
			layerOf(true, w{0, 1, 0, 1}, w{0, 1, 1, 0}, w{1, 0, 0, 1}, w{1, 0, 1, 0}),
			layerOf(false, w{1, 0, 0, 0}, w{0, 1, 1, 0}, w{0, 0, 0, 1}),
		}}
		m := must(New(Schema{[]Column{{Name: "p", Scale: 1}, {Name: "q", Scale: 1}}, []Column{{Name: "y", Categories: []string{"negative", "near zero", "positive"}}}}, l))
		encoded := make([]float64, l.GradeCount())
		l.Grades(w{0, 1}, encoded)
		wantExactly(t, encoded, 1, 0, 0, 1)
		wantExactly(t, slices.Concat(predicted(m, 0, 0), predicted(m, 0, 1), predicted(m, 1, 0), predicted(m, 1, 1)), 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1)
	}
}

func TestReadingRules(t *testing.T) {
	type w = []float64
	x0, both, clash, none := w{0.49, 0.5, 1, 1}, w{0, 0, 1, 1}, w{0, 1, 0, 1}, w{1, 1, 1, 1}
	for want, layers := range map[string][]LogicLayer{
		"IF x0 THEN y is a [confidence 0.5]":                            {layerOf(true, x0, both), layerOf(false, w{0.5, 0.49})},
		"IF x0 THEN y is a [confidence 0.9]":                            {layerOf(true, both, x0, x0, clash, x0), layerOf(false, w{0.9, 0.6, 0.9, 1, 0.9})},
		"IF x0 AND x1 THEN y is a; IF x0 THEN y is a [confidence 0.75]": {layerOf(true, x0, both), layerOf(false, w{0.751, 1})},
		"ALWAYS y is a": {layerOf(true, both, none), layerOf(false, w{1, 1})},
		"":              {layerOf(true, clash)},
		"IF x0 THEN y is a; IF NOT x1 THEN y is a":         {layerOf(false, w{1, 0, 0, 1})},
		"IF (x0 OR x1) AND (NOT x0 OR NOT x1) THEN y is a": {layerOf(false, w{1, 1, 0, 0}, w{0, 0, 1, 1}, w{1, 0, 1, 0}, w{1, 1, 0, 0}), layerOf(true, w{0, 0, 0, 0})},
		"IF ((x0 AND x1) OR NOT x0) AND NOT x1 THEN y is a": {
			layerOf(true, both, w{1, 1, 0, 1}, w{1, 1, 1, 0}), layerOf(false, w{1, 1, 0}, w{0, 0, 1}), layerOf(true, w{0, 0})},
	} {
		if got := ruleTexts(booleanModel(MinMax, layers...)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	disjoint := must(Load("testdata/logic.json"))
	disjoint.System().(*Logic).Layers[0].Weights[0] = 0
	if got := ruleTexts(disjoint); strings.Contains(got, "high") {
		t.Errorf("a rule needs the temperature to be low and high: %s", got)
	}
}

// gradeAsPrinted evaluates conditions from their exported fields alone.
func gradeAsPrinted(norms Norms, conditions []Condition, or bool, row []float64) float64 {
	join, total := norms.And, 1.0
	if or {
		join, total = norms.Or, 0
	}
	for _, c := range conditions {
		if c.Parts != nil {
			total = join(total, gradeAsPrinted(norms, c.Parts, c.Or, row))
		} else {
			total = join(total, c.Set.Grade(row[c.Input[1]-'0']))
		}
	}
	return total
}

// For any stack, Rounded is what the printed rules compute; and if the weights are all or nothing,
// reading the rules changes no answer on 0/1 inputs.
func TestRoundedIsThePrintedList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 2000 {
		crisp, norms, width := trial%2 == 0, Norms(random.IntN(4)), 8
		layers := make([]LogicLayer, 1+random.IntN(4))
		for i := range layers {
			layer := LogicLayer{And: random.IntN(2) == 0, Inputs: width, Neurons: 2 + random.IntN(2)}
			for range layer.Inputs * layer.Neurons {
				weight := math.Abs(layer.ignored() - math.Pow(random.Float64(), float64(width)/4))
				if layer.Weights = append(layer.Weights, weight); crisp {
					layer.Weights[len(layer.Weights)-1] = math.Round(weight)
				}
			}
			layers[i], width = layer, layer.Neurons
		}
		m, row := booleanModel(norms, layers...), mapped(make([]float64, 4), func(float64) float64 { return random.Float64() })
		rounded := must(New(m.Schema(), m.System().(*Logic).Rounded()))
		if crisp {
			row = mapped(row, math.Round)
			wantExactly(t, inferred(rounded, row...), inferred(m, row...)...)
		}
		want, count := make([]float64, width), 0
		for rule := range m.Rules() {
			k := rule.Conclusions[0].Label[0] - 'a'
			want[k], count = norms.Or(want[k], norms.And(rule.Confidence, gradeAsPrinted(norms, rule.Conditions, false, row))), count+1
		}
		wantNear(t, ruleTexts(m), inferred(rounded, row...), want...)
		if count != m.System().(*Logic).RuleCount() || ruleTexts(rounded) != ruleTexts(m) {
			t.Fatalf("%s\nbecame %s", ruleTexts(m), ruleTexts(rounded))
		}
	}
}

// Every later version must read these files and give these predictions, worked out from the formulas.
func TestLogicFixtures(t *testing.T) {
	classifier, regression := must(Load("testdata/logic.json")), must(Load("testdata/logic-regression.json"))
	wantNear(t, "state", predicted(classifier, 14, 1, 1), 0.36/0.568, 0.208/0.568)
	wantNear(t, "state", predicted(classifier, 35, 0, 0), 0, 1)
	wantNear(t, "power", predicted(regression, 14, 1, 0), 0.4*430+0.6*480)
	for name, m := range map[string]*Model{"logic": classifier, "logic-regression": regression} {
		if !bytes.Equal(wantRoundTrip(t, m), savedToday("testdata/"+name+".json")) {
			t.Errorf("the layout of %s changed", name)
		}
	}
	good := string(must(os.ReadFile("testdata/logic.json")))
	for _, c := range [][3]string{
		{`"product"`, `"sum"`, `no norms "sum"`},
		{`"complement": true`, `"complement": false`, "takes 12 inputs, but is given 6"},
		{`"falls": [-1, 0]`, `"falls": [0, -1]`, "they must rise"},
		{`"falls": [-1, 0]`, `"falls": [0]`, "needs two numbers"},
		{`0.25`, `1.25`, "layer 1: the weight of input 5 in neuron 2 is 1.25"},
		{`"neurons": 2`, `"neurons": 0`, "do not fit"},
		{`[0.1, 0]`, `[0.1]`, `"otherwise" needs`},
		{`"alarm"`, `"alarm", "fire"`, "the outputs need 3"},
		{`[0.95]`, `[]`, "the scores need"},
	} {
		_, err := Decode([]byte(strings.Replace(good, c[0], c[1], 1)))
		wantError(t, err, c[2])
	}
}

func TestNoRuleFired(t *testing.T) {
	classifier, regression := must(Load("testdata/logic.json")), must(Load("testdata/logic-regression.json"))
	silent, out := []float64{20, 0, 0}, make([]float64, 2)
	if status, err := regression.Predict(silent, out[:1]); status != NoRuleFired || !errors.Is(err, ErrNoRuleFired) || !math.IsNaN(out[0]) {
		t.Errorf("got %v, %v and %v", out, status, err)
	}
	if status := must(must(regression.WithFallback("7")).Predict(silent, out[:1])); status != Defaulted || out[0] != 7 {
		t.Errorf("the fallback gives %v and %v", out, status)
	}
	if status := must(classifier.Predict(silent, out)); status != Defaulted || out[0] != 1 {
		t.Errorf("the default gives %v and %v", out, status)
	}
	if score := must(regression.Score(silent, []float64{450}, nil)); score.NoRuleFired != 1 || score.RMSE[0] != 490-450 {
		t.Errorf("a silent row scores %+v", score)
	}
	classifier.System().(*Logic).Otherwise = nil
	if score := must(classifier.Score(append(silent, 35, 0, 0), []float64{0, 1}, nil)); score.NoRuleFired != 1 || score.Accuracy != 0.5 || score.AUC != 0 {
		t.Errorf("a silent row scores %+v", score)
	}
}
