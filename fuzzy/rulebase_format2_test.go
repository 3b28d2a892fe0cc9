package fuzzy_test

import (
	"fmt"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Every later version must read this file and give these predictions. The first four outputs are
// pyfuzzylite 8.0.6's; the last has one rule, which is far from every row.
func TestStoredRuleBaseOfFormat2(t *testing.T) {
	model, err := fuzzy.Load("testdata/rulebase-format2.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range [][]float64{
		{3.5, 3.764061980, 5.434782609, 2.9, 2.064043879, 3},
		{5.0, 4.804723284, 5.500000000, 4.9, 3.444444444, 3},
		{7.5, 7.246482586, 5.551724138, 7.3, 5.955353081, 3},
	} {
		prediction := make([]float64, 5)
		if status, err := model.Predict(row[:1], prediction); err != nil || status != fuzzy.OutOfRange {
			t.Fatal(status, err)
		}
		wantClose(t, fmt.Sprint(row[0]), prediction, row[1:]...)
	}
}

// A file without the keys of format 2 keeps the meaning that it had before them.
func TestStoredRuleBasesKeepTheirArithmetic(t *testing.T) {
	model, err := fuzzy.Load("testdata/rulebase-fuzzylite6.json")
	if err != nil {
		t.Fatal(err)
	}
	prediction := make([]float64, 5)
	if status, _ := model.Predict([]float64{5}, prediction); status != fuzzy.NoRuleFired {
		t.Errorf("the status is %v, but the last output's rule should not fire", status)
	}
	wantClose(t, "fuzzylite 6.0's values", prediction[:4], 5.378835575, 1.000000000, 4.597875569, 3.031531532)
}
