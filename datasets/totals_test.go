package datasets

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// Ratings such as "average" often have the mean values, so such a row may be a real one.
func TestARowOfMeansIsNamed(t *testing.T) {
	table := parse("site,x,y\na,1,2\nb,2,4\na,3,5\nb,4,8\na,5,11\nAverage,3,6\n")
	wantEqual(t, table.Len(), 6)
	wantNote(t, table.notes, `line 7: the last row is called "Average"`)
}

func TestSumsAreRefusedOnlyWithTheirLabel(t *testing.T) {
	rows := "a,site,y\n" + strings.Repeat("1.5,east,2.5\n3.5,west,4.5\n", 3)
	_, err := Read(strings.NewReader(rows+"15,Total,21\n"), "t.csv")
	wantError(t, err, `line 8: the last row, "Total", holds the sums`)
	wantNote(t, parse(rows+"15,,21\n").notes, "line 8: the last row equals the sums")
	wantNote(t, parse(rows+"90,Total,80\n").notes, `line 8: the last row is called "Total"`)
}

func TestSumsByChanceAreRows(t *testing.T) {
	for seed := range 100 {
		table := generated(strings.Repeat("q,", 59)+"y", 50, func(r int) string {
			answers := make([]string, 60)
			for i := range answers {
				answers[i] = strconv.Itoa(rand.New(rand.NewPCG(uint64(seed), uint64(60*r+i))).IntN(7) - 3)
			}
			return strings.Join(answers, ",")
		})
		if table.Len() != 50 || len(table.notes) > 0 {
			t.Errorf("table %d has %d rows, and the notes %q", seed, table.Len(), table.notes)
		}
	}
}
