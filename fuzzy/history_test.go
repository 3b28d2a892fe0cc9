package fuzzy_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func TestHistorySurvivesTheFile(t *testing.T) {
	plain, err := fuzzy.Load("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	given := fuzzy.History{Summary: "2 rules", Curve: []fuzzy.CurvePoint{{Loss: 1.0 / 3, Validation: math.NaN()}, {Step: 10, Loss: math.Inf(1), Validation: 0.25}}}
	given.Treatments = []fuzzy.Treatment{{Action: fuzzy.Imputed, Column: "x", Rows: 3, Text: "filled"}}
	given.Verdicts = []fuzzy.Verdict{{Problem: "poor", Remedy: "more rows"}}
	file, err := plain.WithHistory(given).Encode()
	if err != nil {
		t.Fatal(err)
	}
	model, err := fuzzy.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(model.History()), "{2 rules [{imputed x 3 filled}] [{poor more rows}] [{0 0.33333 NaN} {10 NaN 0.25}]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if again, _ := model.Encode(); !bytes.Equal(again, file) {
		t.Error("saving again changed the file")
	}
	if file, _ := plain.Encode(); bytes.Contains(file, []byte("history")) {
		t.Error("a model without a history has one in its file")
	}
	for _, damaged := range []string{"[10, 0.25]", "[null, null, 0.25]", "[-1, null, 0.25]", `"x"`} {
		_, err := fuzzy.Decode(bytes.Replace(file, []byte("[10, null, 0.25]"), []byte(damaged), 1))
		if err == nil || !strings.Contains(err.Error(), "learning curve") {
			t.Errorf("%s: got %v", damaged, err)
		}
	}
	curve := make([]fuzzy.CurvePoint, 5000)
	for i := range curve {
		curve[i].Step = i
	}
	if curve = plain.WithHistory(fuzzy.History{Curve: curve}).History().Curve; len(curve) != 200 || curve[0].Step != 0 || curve[199].Step != 4999 {
		t.Errorf("a long curve was thinned to %v", curve)
	}
}
