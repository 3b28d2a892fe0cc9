package fuzzy_test

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/report"
)

func TestANewKindNeedsOnlyATypeAndARow(t *testing.T) {
	fuzzy.AddToyKind(t)
	const rows = "heat,noise,fan\n25,1,400\n10,0,100\n"
	path := filepath.Join(t.TempDir(), "toy.json")
	schema := fuzzy.Schema{
		Inputs:  []fuzzy.Column{{Name: "heat", Mean: 20, Scale: 10, Max: 40}, {Name: "noise", Scale: 1, Max: 1}},
		Outputs: []fuzzy.Column{{Name: "fan", Scale: 100}},
	}
	if err := must(fuzzy.New(schema, &fuzzy.Toy{Low: 1, High: 5})).Save(path); err != nil {
		t.Fatal(err)
	}
	model := must(formats.Load(path))
	explanation := must(model.ExplainAbridged([]float64{25, 1}, 1))

	var text strings.Builder
	must(datasets.Predict(&text, model, strings.NewReader(rows), "rows.csv", nil))
	text.WriteString(explanation.String())
	page := must(report.New("toy", model, must(datasets.Read(strings.NewReader(rows), "rows.csv"))))
	if err := cmp.Or(model.WriteAbridgedRules(&text), model.WriteRulesJSON(&text, nil), json.NewEncoder(&text).Encode(explanation), page.WriteHTML(&text)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"fan\n400\n100\n",
		"Rule 2: share 75.00%", "Other rules (1): share 25.00%, contributing fan = 25", "Result: fan = 400",
		"Rule 1\n  IF heat is low\n  THEN fan = 100\n",
		`"kind":"toy"`, `"prediction":[400]`,
		"<span>toy</span>", "<dt>RMSE</dt><dd>0<", `Rule 1<span class="share">62.5%`, "Response of fan", "Where the rules reach",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("there is no %q in\n%.2000s", want, &text)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
