package datasets

import (
	"strings"
	"testing"
)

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
