package datasets

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// firstInput recovers the whole numbers in the first input of some rows.
func firstInput(data *Data, rows Rows) []int {
	var values []int
	for r := range rows.N {
		input := data.Schema.Inputs[0]
		values = append(values, int(math.Round(input.Mean+input.Scale*float64(rows.Slice(r, r+1).X[0]))))
	}
	return values
}

func classSizes(rows Rows, classes int) []int {
	sizes := make([]int, classes)
	for i, y := range rows.Y {
		sizes[i%classes] += int(y)
	}
	return sizes
}

func TestEverySplitKeepsEveryRowAndClass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		classes := append(rapid.SliceOfN(rapid.IntRange(0, 5), 10, 120).Draw(t, "classes"), 0, 1)
		table := generated("row,group,y", len(classes), func(r int) string { return fmt.Sprintf("%d,g%d,c%d", r, r/3, classes[r]) })
		spec := Spec{Split: Split(rapid.IntRange(0, 2).Draw(t, "split")), Seed: rapid.Uint64().Draw(t, "seed")}
		if rapid.Bool().Draw(t, "grouped") {
			spec.Group = "group"
		}
		data := must(Prepare(table, spec))
		if !reflect.DeepEqual(data, must(Prepare(table, spec))) {
			t.Fatal("the same seed gave other data")
		}
		training := data.Rows.Slice(0, data.Train)
		if sizes := classSizes(training, data.Schema.Width()); slices.Min(sizes) == 0 {
			t.Fatalf("training lacks a class: %v", sizes)
		}
		trained, validated := firstInput(data, training), firstInput(data, data.Valid)
		if all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(trained, validated)))); len(all) != len(classes) {
			t.Fatalf("%d of %d rows are left", len(all), len(classes))
		}
		for _, row := range validated {
			if spec.Group != "" && slices.ContainsFunc(trained, func(other int) bool { return other/3 == row/3 }) {
				t.Fatalf("the group of row %d is on both sides", row)
			}
		}
	})
}

func TestValidationSize(t *testing.T) {
	for rows, want := range map[int]int{9: 0, 10: 2, 1000: 150, 340_000: 50_000} {
		wantEqual(t, must(Prepare(Friedman(rows, 5, 1), Spec{})).Valid.N, want)
	}
	table := generated("row,group,y", 200, func(r int) string { return fmt.Sprint(r, ",", r/10, ",", []string{"a", "b"}[r/180]) })
	data := must(Prepare(table, Spec{}))
	wantEqual(t, classSizes(data.Valid, 2), []int{27, 3})
	if reflect.DeepEqual(data.Valid, must(Prepare(table, Spec{Seed: 1})).Valid) {
		t.Error("another seed chose the same rows")
	}
	wantEqual(t, must(Prepare(table, Spec{Group: "group", Targets: []string{"row"}})).Valid.N, 30)
}

func TestOnlyALogIsValidatedOnItsTail(t *testing.T) {
	const rows = 600
	walk := func(stream int) []float64 {
		values := make([]float64, rows)
		for r := 1; r < rows; r++ {
			values[r] = 0.98*values[r-1] + noise(r, stream) - 0.5
		}
		return values
	}
	a, b := walk(0), walk(1)
	for name, c := range map[string]struct {
		isLog bool
		row   func(r int) []any
	}{
		"sensors":           {true, func(r int) []any { return []any{a[r], b[r], a[r] * b[r]} }},
		"coarse sensors":    {true, func(r int) []any { return []any{math.Round(3 * a[r]), math.Round(3 * b[r]), a[r] * b[r]} }},
		"clock and sensor":  {true, func(r int) []any { return []any{1_700_000_000 + 60*r, a[r], a[r] + noise(r, 2)} }},
		"sensors and class": {true, func(r int) []any { return []any{a[r], b[r], a[r] > 0} }},
		"shuffled":          {false, func(r int) []any { return []any{noise(r, 0), noise(r, 1), noise(r, 2)} }},
		"sorted by target":  {false, func(r int) []any { return []any{float64(r) + noise(r, 0)*9, math.Sin(float64(r) / 50), r} }},
		"sorted by class":   {false, func(r int) []any { return []any{float64(r/200) + noise(r, 0)/9, a[r], "bca"[r/200:][:1]} }},
		"sorted by input":   {false, func(r int) []any { return []any{r, float64(r) + 200*noise(r, 0), float64(r) + 200*noise(r, 1)} }},
		"grid":              {false, func(r int) []any { return []any{r / 30, r % 30, r / 30 * (r % 30)} }},
		"nested grid":       {false, func(r int) []any { return []any{r / 10 % 12, r % 10, r/120 + r/10%12} }},
	} {
		data := must(Prepare(generated("a,b,y", rows, func(r int) string { return fmt.Sprintf("%v,%v,%v", c.row(r)...) }), Spec{}))
		if got := strings.Contains(strings.Join(data.Notes, "\n"), "time order"); got != c.isLog {
			t.Errorf("%s: taken for a log: %v", name, got)
		}
	}
	log := generated("row,a,y", 100, func(r int) string { return fmt.Sprint(r, ",", noise(r, 0), ",", noise(r, 1)) })
	data := must(Prepare(log, Spec{Split: SplitTime}))
	wantEqual(t, firstInput(data, data.Valid), []int{85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99})
}
