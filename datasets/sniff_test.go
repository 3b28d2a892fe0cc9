package datasets

import (
	"encoding/csv"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNoGuessRefusesAValidTable(t *testing.T) {
	kinds := []string{
		`-?[1-9][0-9]{0,2}`, `[1-9]\.[0-9]?[1-9]`, `([1-9])?`, `[a-c]{1,2}( [a-c1-9]){0,3}`, `[#%] ?[a-c1-3]`,
		`[a-c1-3]([;|][a-c1-3]){0,3}`, `[a-c], [a-c]`, `2024-01-1[0-9] 12:3[0-9]`,
	}
	rapid.Check(t, func(t *rapid.T) {
		columns := append(rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 4).Draw(t, "kinds"), kinds[1])
		want := [][]string{[]string{"size", "flow rate", "kind", "p (bar)", "y"}[:len(columns)]}
		for range rapid.IntRange(4, 20).Draw(t, "rows") {
			var row []string
			for _, kind := range columns {
				row = append(row, rapid.StringMatching(kind).Draw(t, "cell"))
			}
			want = append(want, row)
		}
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma = rapid.SampledFrom([]rune{',', ';', '\t'}).Draw(t, "delimiter")
		check(writer.WriteAll(want))
		table, err := Read(strings.NewReader(text.String()), "t")
		if err != nil {
			t.Fatalf("%v:\n%s", err, &text)
		}
		if got := cells(table); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q from:\n%s", got, &text)
		}
	})
}
