package datasets

import (
	"fmt"
	"slices"
	"testing"
)

func TestRepeatedIDsAreFound(t *testing.T) {
	for _, c := range []struct {
		name, format string
		values       int
		effect       func(value int) float64
		isID         bool
	}{
		{"who", "p%d", 80, func(v int) float64 { return 10 * noise(v, 1) }, true},
		{"who", "%d", 80, func(v int) float64 { return 10 * noise(v, 1) }, true},
		{"PatientID", "%d", 8, func(int) float64 { return 0 }, true},
		{"subject", "s%d", 8, func(int) float64 { return 0 }, true},
		{"region", "r%d", 8, func(v int) float64 { return 10 * noise(v, 1) }, false},
		{"age", "%d", 80, func(v int) float64 { return float64(v * v) }, false},
		{"humid", "%d", 80, func(int) float64 { return 0 }, false},
		{"id", "%d", 800, func(int) float64 { return 0 }, false},
	} {
		table := generated("x,"+c.name+",y", 800, func(r int) string {
			value := r * 377 % 800 % c.values
			return fmt.Sprintf("%v,"+c.format+",%v", noise(r, 0), value, noise(r, 2)+c.effect(value))
		})
		data := must(Prepare(table, Spec{}))
		wantEqual(t, namesOf(data.Schema.Inputs), []string{"x", c.name})
		if found := data.CrossValidateOnNewIDs(5, 0).Folds != nil; found != c.isID {
			t.Errorf("%s with %d values like %s: taken for an id: %v", c.name, c.values, c.format, found)
		}
		wantEqual(t, len(must(Prepare(table, Spec{Split: SplitRandom})).CrossValidateOnNewIDs(5, 0).Folds), 0)
	}
}

func TestSubjectsInBlocksAreIDs(t *testing.T) {
	for first, isID := range map[int]bool{1: true, 1980: false} {
		table := generated("day,chick,y", 480, func(r int) string {
			return fmt.Sprintf("%d,%d,%v", r%12, first+r/12, float64(r%12)*(10+noise(r/12, 0)))
		})
		wantEqual(t, must(Prepare(table, Spec{})).CrossValidateOnNewIDs(5, 0).Folds != nil, isID)
	}
}

func TestNoFoldSplitsAGroup(t *testing.T) {
	table := generated("number,patient,y", 400, func(r int) string { return fmt.Sprintf("%d,p%[1]d,%v", r%40, noise(r, 0)) })
	apart := func(data *Data, a, b Rows) {
		t.Helper()
		inA := firstInput(data, a)
		if b.N == 0 || slices.ContainsFunc(firstInput(data, b), func(id int) bool { return slices.Contains(inA, id) }) {
			t.Error("a patient is on both sides")
		}
	}
	for _, spec := range []Spec{{Group: "patient"}, {Ignore: []string{"patient"}}} {
		data := must(Prepare(table, spec))
		apart(data, data.Rows.Slice(0, data.Train), data.Valid)
		folds, tests := data.Folds(4, 0), data.CrossValidate(5, 0).Folds
		wantEqual(t, []int{len(folds), len(tests)}, []int{4, 5})
		for _, fold := range folds {
			apart(data, data.Rows.Take(fold.Train), data.Rows.Take(fold.Valid))
		}
		for _, fold := range tests {
			apart(data, fold.Rows, fold.Test)
			apart(data, fold.Rows.Slice(0, fold.Train), fold.Valid)
		}
	}
	data := must(Prepare(table, Spec{}))
	for _, fold := range data.CrossValidateOnNewIDs(5, 0).Folds {
		apart(data, fold.Rows, fold.Test)
		wantEqual(t, slices.Max(fold.Test.Slice(0, 1).X[1:]), float32(0))
	}
}
