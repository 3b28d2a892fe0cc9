package datasets

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestDatesAsPeopleWriteThem(t *testing.T) {
	day := time.Date(2024, 9, 3, 0, 0, 0, 0, time.UTC)
	afternoon := day.Add(14*time.Hour + 5*time.Minute)
	for want, texts := range map[time.Time][]string{
		day: {"2024-09-03", "2024/9/3", "2024.09.03", "03/09/2024", "3.9.2024", "03.09.24", "3-9-24",
			"3 Sep 2024", "03-SEP-24", "03SEP2024", "Sept. 3, 2024", "Tuesday, 3rd of September 2024"},
		afternoon: {"2024-09-03T14:05", "2024-09-03 14:05:00.000", "2024-09-03T14:05:00Z", "2024-09-03T16:05:00+02:00",
			"2024-09-03 09:05:00 -0500", "2024-09-03 14:05:00+00", "3/9/2024 2:05 pm", "Tue, 03 Sep 2024 14:05:00 GMT"},
		day.AddDate(0, 0, -2):  {"2024-09", "09/2024", "September 2024", "Sep-24"},
		day.AddDate(0, -2, -2): {"2024Q3", "2024-Q3", "Q3 2024"},
	} {
		for _, text := range texts {
			if got := parseDate(text, DayFirst); got != float64(want.Unix()) {
				t.Errorf("%q is %v, not %v", text, time.Unix(int64(got), 0).UTC(), want)
			}
		}
	}
	for _, text := range []string{
		"May", "Monday", "10:30", "10-12", "1.2.10", "10.0.0.1", "4711-01",
		"P2024-01", "2024-02-30", "$2,024.10", "2024-09-03 25:00",
	} {
		if got := parseDate(text, DayFirst); !math.IsNaN(got) {
			t.Errorf("%q was taken for a date", text)
		}
	}
}

// dated has ten rows for each of 100 days, in an order that row gives. Its first input is the day.
func dated(layout string, row func(r int) int) *Table {
	return generated("day,x,y,date", 1000, func(r int) string {
		day := row(r) / 10
		return fmt.Sprintf("%d,%v,%v,%q", day, noise(r, 0), noise(day, 1),
			time.Date(2023, 11, 1+day, 0, 0, 0, 0, time.UTC).Format(layout))
	})
}

func shuffledRow(r int) int { return r * 377 % 1000 }

func TestADateOrdersTheSplitAndTheFolds(t *testing.T) {
	orders := []func(int) int{func(r int) int { return r }, func(r int) int { return 999 - r }, shuffledRow}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "02/01/2006", "1/2/06", "Jan 2, 2006"} {
		for _, order := range orders {
			data := must(Prepare(dated(layout, order), Spec{}))
			wantEqual(t, namesOf(slices.Concat(data.Schema.Inputs, data.Schema.Outputs)), []string{"day", "x", "y"})
			wantEqual(t, []int{data.Valid.N, slices.Min(firstInput(data, data.Valid))}, []int{150, 85})
			wantNote(t, data.Notes, `with the latest "date"`)
			precedes := func(earlier, later Rows) {
				if slices.Max(firstInput(data, earlier)) >= slices.Min(firstInput(data, later)) {
					t.Errorf("%s: a fold trains on a day that is not before those it scores", layout)
				}
			}
			folds, tests := data.Folds(4, 0), data.CrossValidate(5, 0).Folds
			wantEqual(t, []int{len(folds), len(tests)}, []int{4, 5})
			for _, fold := range folds {
				precedes(data.Rows.Take(fold.Train), data.Rows.Take(fold.Valid))
			}
			for _, fold := range tests {
				precedes(fold.Rows, fold.Test)
				precedes(fold.Rows.Slice(0, fold.Train), fold.Valid)
			}
		}
	}
}

func TestFlagsOverruleTheTime(t *testing.T) {
	table := dated(time.DateOnly, shuffledRow)
	earliest := func(table *Table, spec Spec) int {
		spec.Targets = []string{"y"}
		data := must(Prepare(table, spec))
		return slices.Min(firstInput(data, data.Valid))
	}
	wantEqual(t, earliest(table, Spec{Ignore: []string{"date"}}), 85)
	wantEqual(t, earliest(table, Spec{Time: "day"}), 85)
	wantEqual(t, earliest(table, Spec{Split: SplitRandom}) < 10, true)
	wantEqual(t, earliest(dated("20060102", shuffledRow), Spec{}), 85)
	asText := must(Prepare(table, Spec{Targets: []string{"y"}, Text: []string{"date"}}))
	wantEqual(t, len(asText.Schema.Inputs[2].Categories), 100)

	// Twelve days of each month fit either reading, but only one keeps the file in order.
	unsure := generated("row,date,y", 144, func(r int) string {
		return fmt.Sprintf("%d,%d/%d/2024,%v", r, 1+r/12, 1+r%12, noise(r, 0))
	})
	wantNote(t, must(Prepare(unsure, Spec{})).Notes, "read as mdy")
	wantEqual(t, []int{earliest(unsure, Spec{}), earliest(unsure, Spec{Dates: DayFirst})}, []int{122, 11})

	// A group goes by its first date.
	visits := generated("day,who,date,y", 200, func(r int) string {
		return fmt.Sprintf("%d,p%d,%d-01-01,%v", 99-r/2, r/2, 1999-r/2+r%2, noise(r, 0))
	})
	wantEqual(t, earliest(visits, Spec{Group: "who", Split: SplitTime}), 85)

	_, err := Prepare(parse("x,who,y\n"+strings.Repeat("1,a,2\n3,b,4\n", 9)), Spec{Time: "who"})
	wantError(t, err, "neither numbers nor dates")
	_, err = Prepare(parse("month,y\n2024-01,2\n2024-02,3\n"), Spec{})
	wantError(t, err, `"month" is a date`)
}

func TestDatesAsNumbersAndBirths(t *testing.T) {
	for _, c := range []struct {
		name   string
		value  func(time.Time) any
		isTime bool
	}{
		{"period", func(day time.Time) any { return day.Format("200601") }, true},
		{"ts", func(day time.Time) any { return day.Unix() }, true},
		{"created_at", func(day time.Time) any { return day.UnixMilli() }, true},
		{"revenue", func(day time.Time) any { return day.Unix() }, false},
		{"price", func(day time.Time) any { return 200_000 + day.YearDay() }, false},
		{"postcode", func(day time.Time) any { return day.Format("200601") }, false},
		{"grade", func(day time.Time) any { return fmt.Sprint(5*(1+day.Day()%4), "-10-10") }, false},
		{"day", func(day time.Time) any { return day.Format("2-1-06") }, true},
		{"dob", func(day time.Time) any { return day.Format(time.DateOnly) }, false},
	} {
		table := generated(c.name+",x,y", 1000, func(r int) string {
			day := time.Date(2020, 1, 1+shuffledRow(r), 0, 0, 0, 0, time.UTC)
			return fmt.Sprintf("%v,%v,%v", c.value(day), noise(r, 0), noise(r, 1))
		})
		if got := must(Prepare(table, Spec{})).SplitsByTime(); got != c.isTime {
			t.Errorf("%s orders the split: %v", c.name, got)
		}
	}
}

func TestTheLatestOfSeveralDatesIsTheTime(t *testing.T) {
	table := generated("row,born,visit,y", 100, func(r int) string {
		visit := fmt.Sprintf("%d-06-01", 2000+r)
		if r%10 == 3 {
			visit = "unknown"
		}
		return fmt.Sprintf("%d,%d-01-01,%s,%v", r, 1900+r*37%100, visit, noise(r, 0))
	})
	data := must(Prepare(table, Spec{}))
	wantEqual(t, namesOf(data.Schema.Inputs), []string{"row"})
	wantEqual(t, firstInput(data, data.Valid), []int{84, 85, 86, 87, 88, 89, 90, 91, 92, 94, 95, 96, 97, 98, 99})
}
