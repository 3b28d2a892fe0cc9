package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestRowsWithAWildValueAreSkippedAloud(t *testing.T) {
	for name, test := range map[string]struct {
		line    string
		spec    Spec
		skipped bool
	}{
		"an input":            {line: "-9999,0.5", skipped: true},
		"a target":            {line: "0.5,99999", skipped: true},
		"a long tail":         {line: "30,30"},
		"the code of a class": {line: "1,999", spec: Spec{Task: Classify}},
	} {
		random, lines := rand.New(rand.NewPCG(1, 2)), []string{"x,y", test.line}
		for range 199 {
			lines = append(lines, fmt.Sprintf("%f,%d", random.NormFloat64(), random.IntN(3)))
		}
		table, err := Read(strings.NewReader(strings.Join(lines, "\n")), "log.csv")
		if err != nil {
			t.Fatal(err)
		}
		data, err := Prepare(table, test.spec)
		if err != nil {
			t.Fatal(err)
		}
		named := strings.Contains(strings.Join(data.Notes, "\n"), "log.csv, line 2, column")
		if named != test.skipped || (data.Rows.N == 199) != test.skipped {
			t.Errorf("%s: %d rows, with the notes %q", name, data.Rows.N, data.Notes)
		}
		if scale := data.Schema.Inputs[0].Scale; test.skipped && math.Abs(scale-1) > 0.2 {
			t.Errorf("%s: the scale is %g", name, scale)
		}
	}
}

func TestARowOfMeansIsRefused(t *testing.T) {
	const rows = "site,x,y\na,1,2\nb,2,4\na,3,5\nb,4,8\na,5,11\n"
	for last, refused := range map[string]bool{"Average,3,6\n": true, "average,9,20\n": false} {
		table, err := Read(strings.NewReader(rows+last), "sheet.csv")
		if err == nil {
			_, err = Prepare(table, Spec{})
		}
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "line 7: the last row") {
			t.Errorf("%q: got the error %v", last, err)
		}
	}
}
