package fuzzy

import (
	"bytes"
	"math"
	"os"
	"strings"
	"testing"
)

func withIndicators(kind string) *Model { return must(Load("testdata/indicators-" + kind + ".json")) }

// Every later version must read these files and give these predictions. Those of the Sugeno model
// were computed apart from this package, straight from the formulas.
func TestStoredIndicatorsAndClipping(t *testing.T) {
	nan := math.NaN()
	pumps := [][]float64{{2.5, 0}, {9, 1}, {-9999, nan}, {5500, 0}, {nan, 1}, {-400, Unseen}, {100, 0}}
	for kind, c := range map[string]struct {
		rows [][]float64
		want []float64
	}{
		"sugeno":     {pumps, []float64{2.498031, 11.062973, 10.036339, 18.044715, -0.942762, -2.114678, 15.345101}},
		"logic":      {pumps, []float64{0.0814746, 0.9052628, 1, 1, 0, 0, 1}},
		"membership": {pumps, []float64{0.0016418, 0.9949193, 0.9430211, 0.9949534, 0.0332081, 0.0015238, 0.9949534}},
		"rulebase":   {pumps, []float64{3.3936175, 6.4458509, 11.7550388, 15.9299612, -0.7799612, 3.3949612, 7.575}},
		"rulenet":    {[][]float64{{12, 3}, {2150, 8}}, []float64{71.0931004, 26.2084014}},
	} {
		m := withIndicators(kind)
		prediction := make([]float64, m.Schema().Width())
		for r, row := range c.rows {
			must(m.Predict(row[:len(m.Schema().Inputs)], prediction))
			wantNear(t, kind, prediction[:1], c.want[r])
		}
		if !bytes.Equal(wantRoundTrip(t, m), must(os.ReadFile("testdata/indicators-"+kind+".json"))) {
			t.Errorf("the layout of %s changed", kind)
		}
	}
}

func TestOnlyValuesThatTrainingLackedAreOutOfRange(t *testing.T) {
	m, nan := withIndicators("sugeno"), math.NaN()
	for _, c := range []struct {
		flow, site float64
		want       Status
	}{{-9999, 0, InRange}, {1e6, 1, InRange}, {nan, nan, InRange}, {-9998, 0, OutOfRange}, {5, Unseen, OutOfRange}} {
		if got := must(m.Predict([]float64{c.flow, c.site}, make([]float64, 1))); got != c.want {
			t.Errorf("%v has the status %v", c, got)
		}
	}
}

func TestRulesSayWhatBecomesOfAnInput(t *testing.T) {
	for kind, parts := range map[string][]string{
		"sugeno":     {"but about 18.3 if flow is over 200", "but about 12 if flow is -9999", "outside -5 to 15"},
		"logic":      {"IF flow is missing THEN load is low", "flow is not -9999", "its number counts as 5.07"},
		"membership": {"-9999  missing"},
		"rulebase":   {"[flow is -9999] is yes"},
	} {
		var text strings.Builder
		if err := withIndicators(kind).WriteAbridgedRules(&text); err != nil {
			t.Fatal(err)
		}
		for _, part := range parts {
			if !strings.Contains(text.String(), part) {
				t.Errorf("the rules of %s lack %q:\n%s", kind, part, &text)
			}
		}
	}
}

func TestAnInputInWordsIsNotMissing(t *testing.T) {
	m, prediction := withIndicators("rulebase"), make([]float64, 1)
	given, row, err := m.Read(map[string]any{"flow": "medium"})
	if err != nil {
		t.Fatal(err)
	}
	must(given.Predict(row, prediction))
	if math.Abs(prediction[0]-5) > 2 {
		t.Errorf("a medium flow gives %g", prediction[0])
	}
}

func TestDamagedIndicatorsAreRefused(t *testing.T) {
	good := string(must(os.ReadFile("testdata/indicators-sugeno.json")))
	for _, c := range [][3]string{
		{`"over"`, `"above"`, `the indicator "above" 200 is unknown`},
		{`"over", "value": 200`, `"equal", "value": -9999`, "repeated"},
		{`"unfilled": true, `, ``, `cannot have the indicator "missing"`},
		{`"max": 15`, `"max": -5`, "cannot be clipped"},
		{`"name": "load"`, `"name": "load", "clip": {"min": 0, "max": 1}`, "only an input"},
	} {
		_, err := Decode([]byte(strings.Replace(good, c[0], c[1], 1)))
		wantError(t, err, c[2])
	}
}
