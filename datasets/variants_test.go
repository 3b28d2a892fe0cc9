package datasets

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func TestFilesFromOtherPrograms(t *testing.T) {
	const names, rows = "a,site,y\n", "1.5,east,2.5\n3.5,west,4.5\n"
	const german = "1,5;east;2,5\n3,5;west;4,5\n"
	want := cells(parse(names + rows + rows))
	for name, text := range map[string]string{
		"joined":                   names + rows + names + rows,
		"joined, byte-order marks": strings.Repeat("\ufeff"+names+rows, 2),
		"Ctrl-Z":                   names + rows + rows + "\x1a",
		"unwritten zeros":          names + rows + rows + "\x00\x00\x00",
		"sep=":                     "sep=;\na;site;y\n" + german + german,
		"title, decimal commas":    "Plant\na;site;y\n" + german + german,
	} {
		if got := cells(parse(text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	if got := cells(parse("1,5;east;2;2,5\n3,5;west;7;4,5\n"))[1]; !slices.Equal(got, []string{"1.5", "east", "2", "2.5"}) {
		t.Errorf("decimal commas without a header: got %q", got)
	}
	if got := cells(parse("\"a\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n\"3\" 9 1\n")); !slices.Equal(got[0], []string{"column1", "a", "y"}) || len(got) != 4 {
		t.Errorf("write.table: got %q", got)
	}
	if table := parse("# name: A\n# rows: 2\n# columns: 2\n 1 2\n 3 4\n"); !table.headerless || table.Len() != 2 {
		t.Errorf("Octave's last comment was taken for the names %q", table.Columns())
	}
	if table := parse("red,yes\nblue,no\nred,yes\n"); table.Len() != 3 {
		t.Errorf("a first row that recurs is no header, but %d rows are left", table.Len())
	}
	_, err := Read(strings.NewReader(names+rows+"# restart\n"+rows), "t.csv")
	wantError(t, err, "line 4 is a comment")
}

func TestCodesKeepTheirSpelling(t *testing.T) {
	for _, code := range []string{"1E5", "2e10"} {
		if got := cells(parse("part,y\nAB,1\n" + code + ",2\n"))[2][0]; got != code {
			t.Errorf("%s became %s", code, got)
		}
	}
}

func TestRowOfUnitsIsNamed(t *testing.T) {
	_, err := Prepare(parse("a,y\nkW,mm\n1,2\n3,4\n"), Spec{})
	wantError(t, err, "if the line holds units")
}

func TestTruthValuesMatchInAnySpelling(t *testing.T) {
	for _, categories := range [][]string{{"False", "True"}, {"FALSE", "TRUE"}, {"0", "1"}} {
		model := fuzzy.Column{Name: "on", Categories: categories}
		spellings := []string{"false", "true", "FALSE", "TRUE", "False", "True", "0", "1"}
		table, c := parse("on,y\nx,1\n"), &column{}
		for _, spelling := range spellings {
			c.add(spelling, '.')
		}
		f := must(table.newField(c, &model))
		for i, spelling := range spellings {
			if want := float64(i % 2); f.value(i) != want || model.Category(spelling) != want {
				t.Errorf("%s among %q is %v in a table and %v alone", spelling, categories, f.value(i), model.Category(spelling))
			}
		}
	}
}

func TestRowLabelsReadLikeTheCleanFile(t *testing.T) {
	row := func(r int) string { return fmt.Sprintf("%.3f,%.3f,%.3f", noise(r, 0), noise(r, 1), noise(r, 2)) }
	for _, spec := range []Spec{{}, {Grades: true}} {
		want := must(Prepare(generated("a,b,y", 40, row), spec))
		for header, label := range map[string]func(r int) string{
			",a,b,y":                   strconv.Itoa,
			`"",a,b,y`:                 func(r int) string { return fmt.Sprintf(`"%d"`, r+1) },
			"a,b,y":                    func(r int) string { return strconv.Itoa(r + 1) },
			"Unnamed: 0,a,b,y":         func(r int) string { return strconv.Itoa(r * 7 % 23) },
			",Unnamed: 0.1,...1,a,b,y": func(r int) string { return fmt.Sprint(r, ",", 2*r, ",", r+1) },
			` ,"a",b,y`:                func(r int) string { return fmt.Sprint("case ", r) },
		} {
			got := must(Prepare(generated(header, 40, func(r int) string { return label(r) + "," + row(r) }), spec))
			if wantNote(t, got.Notes, "left out"); !reflect.DeepEqual(got.Schema, want.Schema) || !reflect.DeepEqual(got.Rows, want.Rows) {
				t.Errorf("%s: got the inputs %v", header, got.Schema.Inputs)
			}
		}
	}
	for text, want := range map[string][]string{
		",a,y\n0.5,1,2\n1,3,5\n":      {"column1", "a"},
		",y\n0,2\n1,5\n":              {"column1"},
		"column1,a,y\n0,1,2\n1,3,5\n": {"column1", "a"},
	} {
		wantEqual(t, namesOf(must(Prepare(parse(text), Spec{})).Schema.Inputs), want)
	}
}

func TestOtherProgramsMissingValues(t *testing.T) {
	for _, layout := range []string{"a,y\n1.5,2\n_,3\n2.5,4\n", "a;y\n1,5;2\n_;3\n2,5;4\n", "_ 3\n1.5 2\n2.5 4\n"} {
		rows := func(word string) Rows {
			return must(Prepare(parse(strings.ReplaceAll(layout, "_", word)), Spec{})).Rows
		}
		for _, word := range blankWords {
			if got, want := rows(word), rows("NA"); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %v, want %v", word, got, want)
			}
		}
	}
}

func TestBlankWordsAreMissingOnlyAmongNumbers(t *testing.T) {
	for _, word := range blankWords {
		text := strings.ReplaceAll("a,kind,y\n1,x,2\n_,_,3\n4,x,_\n5,x,7\n", "_", word)
		data := must(Prepare(parse(text), Spec{}))
		wantNote(t, data.Notes, `filled 1 missing value of "a"`)
		wantNote(t, data.Notes, "skipped 1 row without a target")
		wantEqual(t, data.Schema.Inputs[1].Categories, []string{word, "x"})
		notes := must(Predict(io.Discard, modelFor(data, 2), strings.NewReader(text), "t.csv", nil))
		wantNote(t, notes, `filled 1 missing value of "a"`)
	}
}

func TestBlankWordsAreCategoriesInText(t *testing.T) {
	const mostly, seldom = "k,y\nNone,None\nNone,None\n1,2\nNone,None\n", "k,y\nNone,1\n1,None\n2,2\n1,1\n"
	for text, spec := range map[string]Spec{mostly: {}, seldom: {Text: []string{"k", "y"}}} {
		data := must(Prepare(parse(text), spec))
		for _, c := range slices.Concat(data.Schema.Inputs, data.Schema.Outputs) {
			if !slices.Contains(c.Categories, "None") {
				t.Errorf("%q: the categories of %s are %q", text, c.Name, c.Categories)
			}
		}
		// A model that knows the word keeps it in any table.
		again := must(Prepare(parse("k,y\nNone,None\n1,2\n1,2\n"), Spec{Schema: &data.Schema}))
		if features := data.Schema.Features(); data.Rows.N != 4 || again.Rows.N != 3 || again.Rows.X[features-1] != 1 {
			t.Errorf("%q: the rows are %v, and then %v", text, data.Rows, again.Rows)
		}
	}
}

func TestCommentsAsWideAsTheTable(t *testing.T) {
	const blank, commas, none = "\n1 2 3\n4 5 6\n", "\n1,2,3\n4,5,6\n", "column1 column2 column3"
	for text, want := range map[string]string{
		"# Power speed torque" + blank:          "Power speed torque",
		"# id from to" + blank:                  "id from to",
		"# source: plant north" + blank:         none,
		"# a longer remark than that" + blank:   none,
		"# first try again\nid 400 410" + blank: "id 400 410",
		"# time speed force" + blank:            "time speed force",
		"# a run\n# T p rho" + blank:            "T p rho",
		"# x, y, z" + commas:                    "# x y z",
		"% change of price,volume,2nd" + commas: "% change of price volume 2nd",
	} {
		if table := parse(text); strings.Join(table.Columns(), " ") != want || table.Len() != 2 {
			t.Errorf("%q: got %d rows of %q", text, table.Len(), table.Columns())
		}
	}
}
