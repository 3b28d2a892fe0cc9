package datasets

import (
	"fmt"
	"slices"
	"testing"
)

func TestCrossValidationTestsEachRowOnce(t *testing.T) {
	table := generated("row,x,y", 100, func(r int) string { return fmt.Sprint(r, ",", noise(r, 0), ",", []string{"a", "b"}[r/90]) })
	data := must(Prepare(table, Spec{}))
	var tested []int
	for _, fold := range data.CrossValidate(5, 0).Folds {
		wantEqual(t, classSizes(fold.Test, 2), []int{18, 2})
		wantEqual(t, []int{fold.Train, fold.Valid.N}, []int{68, 12})
		rows := slices.Concat(firstInput(data, fold.Rows), firstInput(data, fold.Test))
		wantEqual(t, len(slices.Compact(slices.Sorted(slices.Values(rows)))), 100)
		tested = append(tested, firstInput(data, fold.Test)...)
	}
	wantEqual(t, len(slices.Compact(slices.Sorted(slices.Values(tested)))), 100)
}

func TestFurtherFoldsValidateOnTrainingRows(t *testing.T) {
	var rows []uint32
	for _, fold := range must(Prepare(Friedman(100, 5, 1), Spec{})).Folds(4, 0) {
		wantEqual(t, len(fold.Train)+len(fold.Valid), 100)
		rows = append(rows, fold.Valid...)
	}
	slices.Sort(rows)
	if len(slices.Compact(rows)) != 60 || slices.Max(rows) >= 85 {
		t.Errorf("the folds validate on %v", rows)
	}
	wantEqual(t, len(must(Prepare(Friedman(100, 5, 1), Spec{Valid: Friedman(10, 5, 2)})).Folds(4, 0)), 0)
}
