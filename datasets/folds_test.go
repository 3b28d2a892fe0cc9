package datasets

import (
	"slices"
	"testing"
)

func TestFoldsAreChosenAsTheValidationRowsWere(t *testing.T) {
	folds := func(spec Spec) [][]uint32 {
		data, err := Prepare(Friedman(100, 5, 1), spec)
		if err != nil {
			t.Fatal(err)
		}
		return data.Folds(0)
	}
	for _, split := range []Split{SplitRandom, SplitTime} {
		got := folds(Spec{Split: split})
		rows := slices.Compact(slices.Sorted(slices.Values(slices.Concat(got...))))
		if len(got) != 5 || len(rows) != 5*15 || slices.Max(rows) >= 85 {
			t.Fatalf("%v: the folds are %v", split, got)
		}
		for _, fold := range got {
			runs := 1
			for i := range fold[1:] {
				runs += int(min(1, fold[i+1]-fold[i]-1))
			}
			if !slices.IsSorted(fold) || runs <= 6 != (split == SplitTime) {
				t.Errorf("%v: a fold is %v", split, fold)
			}
		}
	}
	for _, spec := range []Spec{{Group: "x1"}, {Valid: Friedman(10, 5, 2)}} {
		if got := folds(spec); got != nil {
			t.Errorf("rows that were not set aside singly have the folds %v", got)
		}
	}
}
