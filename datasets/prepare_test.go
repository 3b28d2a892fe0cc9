package datasets

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// generated makes a table from a function of the row's index.
func generated(header string, rows int, row func(r int) string) *Table {
	lines := []string{header}
	for r := range rows {
		lines = append(lines, row(r))
	}
	return parse(strings.Join(lines, "\n"))
}

// noise is a repeatable number in [0, 1) with no pattern from one row to the next.
func noise(r, stream int) float64 {
	_, fraction := math.Modf(1e4 + 1e4*math.Sin(float64(r*r%9973+1)*float64(stream+1)))
	return fraction
}

func wantNote(t *testing.T, notes []string, want string) {
	t.Helper()
	if all := strings.Join(notes, "\n"); !strings.Contains(all, want) {
		t.Errorf("no note has %q:\n%s", want, all)
	}
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestColumnRules(t *testing.T) {
	data := must(Prepare(parse(`id,size,twin,same,void,colour,y
a,1,1,7,,red,10
b,?,2,7,,blue,10
c,3,3,7,NA,red,30
d,100,4,8,,green,
e,1,1,7,,NA,30
f,3,3,NaN,,blue,10
g,2,2,7,,red,30
`), Spec{}))
	wantEqual(t, data.Schema.FeatureNames(), []string{"size", "twin", "colour=blue", "colour=red", "colour=NA"})
	size := data.Schema.Inputs[0]
	wantEqual(t, []float64{size.Min, size.Fill, size.Mean, size.Max}, []float64{1, 2, 2, 3})
	wantEqual(t, data.Rows.Slice(1, 2).X, []float32{0, 0, 1, 0, 0})
	wantEqual(t, data.Rows.Slice(3, 4).X[2:], []float32{0, 0, 1})
	wantEqual(t, data.Rows.Y, []float32{-1, -1, 1, 1, -1, 1})
	wantEqual(t, []int{data.Train, data.Valid.N, data.Test.N}, []int{6, 0, 0})
	for _, note := range []string{
		"regression of y from 3 inputs in 6 rows", `left out "id": its values are nearly all different`,
		`left out "same": it is always 7`, `left out "void": it is empty`, "skipped 1 row without a target",
		`filled 1 missing value of "size" with the training median, 2`, "too few rows",
	} {
		wantNote(t, data.Notes, note)
	}
}

func TestChoosingColumns(t *testing.T) {
	table := parse("a,y*,y1,flow m3/h,w,y2\n1,2,3,4,5,6\n2,3,4,5,6,8\n")
	for _, c := range []struct {
		spec            Spec
		inputs, outputs string
	}{
		{Spec{}, "a,y*,y1,flow m3/h,w", "y2"},
		{Spec{Targets: []string{"y*"}}, "a,y1,flow m3/h,w,y2", "y*"},
		{Spec{Targets: []string{"y[12]", "y2"}, Ignore: []string{"flow*"}}, "a,y*,w", "y1,y2"},
		{Spec{Targets: []string{"y2"}, Ignore: []string{"y?"}}, "a,flow m3/h,w", "y2"},
		{Spec{Targets: []string{"y?"}, Ignore: []string{"y1"}}, "a,flow m3/h,w", "y*,y2"},
		{Spec{Ignore: []string{"y2"}, Weight: "w", Group: "a"}, "y*,y1", "flow m3/h"},
	} {
		schema := must(Prepare(table, c.spec)).Schema
		wantEqual(t, strings.Join(namesOf(schema.Inputs), ","), c.inputs)
		wantEqual(t, strings.Join(namesOf(schema.Outputs), ","), c.outputs)
	}
}

func TestChoosingTheTask(t *testing.T) {
	for _, c := range []struct {
		targets string
		spec    Spec
		classes []string
	}{
		{"0 1 1 0", Spec{}, []string{"0", "1"}},
		{"0 1 1 0", Spec{Task: Regress}, nil},
		{"0 1 2 0", Spec{}, nil},
		{"5 5 5 5", Spec{}, nil},
		{"10 9 02 9", Spec{Task: Classify}, []string{"02", "9", "10"}},
		{"1.0 0.0 1 0", Spec{}, []string{"0.0", "1.0"}},
		{"yes no 3 no", Spec{}, []string{"3", "no", "yes"}},
		{"1 2 2 5more", Spec{Text: []string{"y"}}, []string{"1", "2", "5more"}},
	} {
		table := generated("x,y", 4, func(r int) string { return fmt.Sprint(r, ",", strings.Fields(c.targets)[r]) })
		wantEqual(t, must(Prepare(table, c.spec)).Schema.Outputs[0].Categories, c.classes)
	}
}

func TestRefusals(t *testing.T) {
	const good = "a,b,y\n1,2,3\n2,1,4\n"
	for _, c := range []struct {
		text string
		spec Spec
		want string
	}{
		{"a,y\n1,2\n\nabout 2,3\n3,4\n", Spec{}, `t.csv, line 4, column "a": "about 2" is not a number`},
		{"a,y\n1,2\n2,oops\n3,4\n", Spec{Task: Classify}, `line 3, column "y": "oops" is not a number`},
		{"a,y\n1,2\n-inf,3\n", Spec{}, `line 3, column "a": "-inf" is not a finite number`},
		{"a,y\n1,2\n2,1e999\n", Spec{}, `"1e999" is not a finite number`},
		{"a,y\n0x10,2\n1,3\n2,3\n", Spec{}, `"0x10" is not a number`},
		{"a;y\n1,500;2\n2,500;3\n", Spec{}, `"1,500" is ambiguous`},
		{"a;y\n750;2\n1.169;3\n", Spec{}, `line 3, column "a": "1.169" is ambiguous`},
		{"a\ty\n750\t2\n1.169\t3\n", Spec{}, `"1.169" is ambiguous`},
		{"a,y\n12%,2\n13%,3\n", Spec{}, `"12%" is not a plain number`},
		{"a,y\n1,\"$1,200.50\"\n2,$3\n", Spec{}, `"$1,200.50" is not a plain number`},
		{"a,y\n-1.7e308,2\n1.7e308,3\n", Spec{}, "cannot be scaled"},
		{"a,b,a,y\n1,2,3,4\n2,3,4,5\n", Spec{}, `columns 1 and 3 are both named "a"`},
		{"a,y\n", Spec{}, "no rows"},
		{"a,y\n1,\n", Spec{}, "no row has a value for the target (y)"},
		{"a,y\n1,2\n1,3\n", Spec{}, "no input to learn from"},
		{"a\n1\n", Spec{}, "only one column"},
		{"a,y\n1,cat\n2,cat\n", Spec{}, "it is always cat"},
		{"a,y\n1,cat\n2,dog\n", Spec{Task: Regress}, `"cat" is not a number`},
		{good, Spec{Targets: []string{"z"}}, `--target: t.csv has no column "z"`},
		{good, Spec{Ignore: []string{"z*"}}, "its columns are a, b, y"},
		{good, Spec{Targets: []string{"*"}}, "at least one target and one input"},
		{good, Spec{Targets: []string{"b", "y"}, Task: Classify}, "a classifier has one target"},
		{good, Spec{Weight: Balanced}, "--weight balanced"},
		{good, Spec{Weight: "w"}, "--weight"},
		{good, Spec{Group: "g"}, "--group"},
		{good, Spec{Valid: parse(good), Split: SplitTime}, "--valid"},
		{good, Spec{Test: parse("a,y\n1,2\n")}, `no column "b"`},
		{"a,w,y\n1,-1,3\n", Spec{Weight: "w"}, `line 2, column "w": a weight must be`},
		{"a,w,y\n1,,3\n", Spec{Weight: "w"}, "a weight must be"},
		{"a,w,y\n1,0,3\n", Spec{Weight: "w"}, "every weight"},
	} {
		_, err := Prepare(parse(c.text), c.spec)
		wantError(t, err, c.want)
	}
}

func TestManyPlaceholdersDoNotMakeMeasurementsText(t *testing.T) {
	_, err := Prepare(generated("x,y", 100, func(r int) string {
		if r%4 > 0 {
			return "-,1"
		}
		return fmt.Sprint(noise(r, 0), ",2")
	}), Spec{})
	wantError(t, err, `"-" is not a number`)
}

func TestScalingKeepsDigits(t *testing.T) {
	data := must(Prepare(generated("time,tiny,huge,a,b", 9, func(r int) string {
		return fmt.Sprintf("%d,%de-200,%de200,%de-6,%de9", 1_700_000_000+r, r, r, r, r)
	}), Spec{Targets: []string{"a", "b"}}))
	for r := range data.Rows.N {
		row := data.Rows.Slice(r, r+1)
		for _, got := range slices.Concat(row.X, row.Y) {
			if want := float64(r-4) / math.Sqrt(60.0/9); math.Abs(float64(got)-want) > 1e-6 {
				t.Errorf("row %d has %v, want %v", r, got, want)
			}
		}
	}
}

func TestOtherFilesAreMatchedByNameAndTeachNothing(t *testing.T) {
	train := parse("x,colour,y\n0,red,a\n2,blue,b\n")
	other := parse("y,extra,colour,x\nb,?,green,1e300\nc,,red,\n,,red,1\n")
	data := must(Prepare(train, Spec{Valid: other, Test: parse("2,red,a\n0,red,b\n")}))
	wantEqual(t, data.Schema, must(Prepare(train, Spec{})).Schema)
	wantEqual(t, data.Train, 2)
	wantEqual(t, data.Valid, Rows{N: 2, X: []float32{1e9, 0, 0, 0, 0, 1}, Y: []float32{0, 1, 0, 0}})
	wantEqual(t, data.Test, Rows{N: 2, X: []float32{1, 0, 1, -1, 0, 1}, Y: []float32{1, 0, 0, 1}})
	for _, note := range []string{`"colour" has a category unseen in training, such as "green"`, `such as "c"`, "taken in order as x, colour, y"} {
		wantNote(t, data.Notes, note)
	}
}

func TestWeights(t *testing.T) {
	table := parse("x,w,y\n1,2,a\n2,2,a\n3,0,a\n4,8,b\n")
	data := must(Prepare(table, Spec{Weight: "w", Test: parse("x,y\n1,a\n")}))
	wantEqual(t, data.Rows.Weights, []float32{0.5, 0.5, 2})
	wantEqual(t, data.Schema.FeatureNames(), []string{"x"})
	wantEqual(t, data.Test.Weights, []float32(nil))
	wantNote(t, data.Notes, "skipped 1 row of weight 0")
	wantEqual(t, must(Prepare(table, Spec{Weight: Balanced})).Rows.Weights, []float32{2. / 3, 2. / 3, 2. / 3, 2})
}

func TestSuspectColumnsAreNamed(t *testing.T) {
	table := generated("row,fair,copy,curve,verdict,answer,y,class", 300, func(r int) string {
		y := noise(r, 0)
		class := fmt.Sprint(y > 0.5)
		return fmt.Sprint(r, ",", y+noise(r, 1)/2, ",", 3*y, ",", math.Exp(9*y), ",is ", class, ",", []string{"yes", "Yes."}[r%2], ",", y, ",", class)
	})
	for target, want := range map[string][]string{"y": {"copy", "curve"}, "class": {"copy", "curve", "verdict", "y"}} {
		notes := must(Prepare(table, Spec{Targets: []string{target}})).Notes
		var leaks []string
		for _, note := range notes {
			if name, _, found := strings.Cut(note, " alone nearly determines"); found {
				leaks = append(leaks, strings.Trim(name, `"`))
			}
		}
		wantEqual(t, leaks, want)
		wantNote(t, notes, `"row" only counts the rows`)
		wantNote(t, notes, `both "Yes." and "yes"`)
	}
}

func TestWideTable(t *testing.T) {
	var text strings.Builder
	if err := Friedman(50, 3000, 1).WriteCSV(&text); err != nil {
		t.Fatal(err)
	}
	got, want := must(Prepare(parse(text.String()), Spec{})), must(Prepare(Friedman(50, 3000, 1), Spec{}))
	if got.Schema.Features() != 3000 || !reflect.DeepEqual(got.Rows, want.Rows) {
		t.Errorf("the table changed on its way through a file")
	}
}

func TestPublicSets(t *testing.T) {
	for name, features := range map[string]int{"autompg": 9, "casp": 9, "ccpp": 4, "concrete": 8, "digits": 61, "gasfurnace": 10, "german": 61, "iris": 4, "magic": 10, "vehicle": 18} {
		data := must(Prepare(publicSet(t, name+".train"), Spec{Test: publicSet(t, name+".test")}))
		notes := strings.Join(data.Notes, "\n")
		if data.Schema.Features() != features || strings.Contains(notes, "leak") || strings.Contains(notes, "time order") != (name == "gasfurnace") {
			t.Errorf("%s has %d features, want %d:\n%s", name, data.Schema.Features(), features, notes)
		}
	}
}

func TestMackeyGlass(t *testing.T) {
	// Until the delay has passed, the equation is plain decay.
	if got, want := mackeyGlassSeries(18)[17], 1.2*math.Exp(-1.7); math.Abs(got-want) > 1e-9 {
		t.Errorf("x(17) = %v, want %v", got, want)
	}
	train, test := MackeyGlass()
	series := mackeyGlassSeries(1124)
	wantEqual(t, []int{train.Len(), test.Len()}, []int{500, 500})
	wantEqual(t, must(train.Numbers("x(t-18)"))[0], series[100])
	wantEqual(t, must(test.Numbers("x(t)"))[0], series[618])
	wantEqual(t, must(test.Numbers("x(t+6)"))[499], series[1123])
	// The attractor's usual figures.
	if mean, deviation := stat.MeanStdDev(series[118:], nil); math.Abs(mean-0.93) > 0.01 || math.Abs(deviation-0.227) > 0.005 {
		t.Errorf("the mean is %v and the standard deviation %v", mean, deviation)
	}
}

func TestFriedman(t *testing.T) {
	table := Friedman(20_000, 7, 3)
	residuals := slices.Clone(must(table.Numbers("y")))
	for r := range residuals {
		x := func(i int) float64 { return table.columns[i-1].numbers[r] }
		residuals[r] -= 10*math.Sin(math.Pi*x(1)*x(2)) + 20*math.Pow(x(3)-0.5, 2) + 10*x(4) + 5*x(5)
	}
	if mean, deviation := stat.MeanStdDev(residuals, nil); math.Abs(mean) > 0.03 || math.Abs(deviation-1) > 0.03 {
		t.Errorf("the noise has the mean %v and the standard deviation %v", mean, deviation)
	}
	if correlation := stat.Correlation(table.columns[0].numbers, table.columns[1].numbers, nil); math.Abs(correlation) > 0.03 {
		t.Errorf("x1 and x2 have the correlation %v", correlation)
	}
	if !reflect.DeepEqual(Friedman(5, 5, 3), Friedman(5, 5, 3)) || reflect.DeepEqual(Friedman(5, 5, 3), Friedman(5, 5, 4)) {
		t.Error("the seed does not decide the rows")
	}
}
