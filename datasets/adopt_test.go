package datasets_test

import (
	"math"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func TestPreparingForAModelsColumns(t *testing.T) {
	nan := math.NaN()
	table, err := datasets.NewTable("new", []string{"y", "extra", "gone", "still", "a"}, [][]float64{{1e-18, 0, 0}, {1, 2, 3}, {nan, nan, nan}, {5, 5, 5}, {0, 10, 50}})
	if err != nil {
		t.Fatal(err)
	}
	schema := fuzzy.Schema{
		Inputs:  []fuzzy.Column{{Name: "a", Mean: 10, Scale: 2, Min: 5, Max: 20}, {Name: "still", Max: 8}, {Name: "gone", Scale: 1, Fill: 3}},
		Outputs: []fuzzy.Column{{Name: "y", Min: -1, Max: 1}},
	}
	data, err := datasets.Prepare(table, datasets.Spec{Schema: &schema})
	if err != nil {
		t.Fatal(err)
	}
	a, still, y := data.Schema.Inputs[0], data.Schema.Inputs[1], data.Schema.Outputs[0]
	if x := data.Rows.X; x[0] != -5 || x[1] != 0 || x[2] != 3 || a.Min != 0 || a.Max != 50 || still.Fill != 5 || y.Scale != 2 || schema.Inputs[0].Max != 20 {
		t.Errorf("the rows are %v, with the columns %+v", x, data.Schema)
	}
	for want, spec := range map[string]datasets.Spec{
		"the targets are the model's outputs": {Targets: []string{"a"}},
		`needs the column "still"`:            {Ignore: []string{"s*"}},
		"leave out --text, --classify":        {Task: datasets.Classify},
	} {
		spec.Schema = &schema
		if _, err := datasets.Prepare(table, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
