package datasets

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) *Table { return must(Read(strings.NewReader(text), "t.csv")) }

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// cells lists the names, and then the rows, as text.
func cells(t *Table) [][]string {
	records := [][]string{t.Columns()}
	_ = t.each(pass{columns: t.columns}, func(p *part) error {
		for r := range p.rows {
			var record []string
			for _, c := range p.columns {
				record = append(record, c.text(r))
			}
			records = append(records, record)
		}
		return nil
	})
	return records
}

// publicSet reads a file from the folder that FUZZYGRAD_DATA names.
func publicSet(t testing.TB, name string) *Table {
	t.Helper()
	folder := os.Getenv("FUZZYGRAD_DATA")
	if folder == "" {
		t.Skip("FUZZYGRAD_DATA is not set")
	}
	return must(ReadFile(filepath.Join(folder, name+".csv")))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "size,city,y\n1.5,São Paulo,3\n-2,Oslo,4\n"
	want := [][]string{{"size", "city", "y"}, {"1.5", "São Paulo", "3"}, {"-2", "Oslo", "4"}}
	for name, text := range map[string]string{
		"clean":               clean,
		"byte-order mark":     "\uFEFF" + clean,
		"UTF-16":              must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":                strings.ReplaceAll(clean, ",", "\t"),
		"semicolons":          strings.ReplaceAll(clean, ",", ";"),
		"padding":             strings.ReplaceAll(clean, ",", " ,  "),
		"blank lines":         "\n,,\n" + strings.ReplaceAll(clean, "\n", "\n\n  \n"),
		"trailing separators": strings.ReplaceAll(clean, "\n", ",,\n"),
		"no final newline":    strings.TrimSpace(clean),
		"quotes":              "\"size\", \"city\",\"y\"\n\"1.5\",\"São Paulo\",3\n-2,\"Oslo\",4\n",
	} {
		table, err := Read(iotest.OneByteReader(strings.NewReader(text)), "t.csv")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := cells(table); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestHeaderOrRow(t *testing.T) {
	for text, want := range map[string]string{
		"1,2,3\n4,5,6\n":                           "column1 column2 column3",
		"0,1\n1,0\n":                               "column1 column2",
		"5.1,?,setosa\n4.9,3,setosa\n":             "column1 column2 column3",
		"a17,5.1,1\nb3,4.9,0\n":                    "column1 column2 column3",
		"red,yes\nblue,yes\nred,no\n":              "column1 column2",
		"colour,buys\nblue,yes\nred,no\n":          "colour buys",
		"400,410,y\n1,2,3\n":                       "400 410 y",
		"0,1,2\n7,8,9\n":                           "0 1 2",
		",a,b\n0,8,9\n":                            "column1 a b",
		"a,b;c\n1;2\n3;4\n":                        "a,b c",
		"a\tb\tc\n\t\t1\n":                         "a b c",
		"400,kind\n" + strings.Repeat("1,x\n", 10): "400 kind",
	} {
		table := parse(text)
		if got := strings.Join(table.Columns(), " "); got != want {
			t.Errorf("%q has the columns %q, want %q", text, got, want)
		}
		if lines := strings.Count(text, "\n"); table.headerless && table.Len() != lines {
			t.Errorf("%q has %d rows, want %d", text, table.Len(), lines)
		}
	}
}

func TestUnreadableFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "t.csv is empty",
		"\x7fELF\x00\x00":         "not a text table",
		"a,b\n1,2\n\n3\n4,5\n":    "line 4 has 1 cell, but line 1 has 2",
		"a,b\n1,2\n1,2\n3,4,5\n":  "line 4 has 3 cells",
		"Plant data\n1;2\n3;4\n":  "line 1 has 1 cell, but the lines below have 2",
		"a,b\n1,5,2,5\n3,5,4,5\n": "write decimals with a point",
		"a,b\n1,2\n5\" pipe,3\n":  "line 3: a quotation mark",
		"a,b\n\"x,2\n3,4\n":       "line 2: a quotation mark",
		"\"a,b\n1,2\n":            "line 1: a quotation mark",
		"a,b\nS\xe3o Paulo,1\n":   "line 2: the text is not UTF-8",
		"temp \xb0C,b\n1,1\n":     "line 1: the text is not UTF-8",
	} {
		_, err := Read(strings.NewReader(text), "t.csv")
		wantError(t, err, want)
	}
	_, err := ReadFile(t.TempDir())
	wantError(t, err, "cannot read")
	_, err = ReadFile("absent.csv")
	wantError(t, err, "cannot read absent.csv")
}

func TestLinesAndWordsSurviveBlockBoundaries(t *testing.T) {
	const rows = 40_000
	text := bytes.NewBufferString("x,note\r\n")
	for r := range rows {
		fmt.Fprintf(text, "%d,\"two\r\nlines, \"\"%d\"\"\"\r\n", r, r/1000)
	}
	table := parse(text.String() + "\r\noops,\r\n")
	for r, row := range cells(table)[1 : 1+rows] {
		if x, note := row[0], row[1]; x != fmt.Sprint(r) || note != fmt.Sprintf("two\nlines, \"%d\"", r/1000) {
			t.Fatalf("row %d is %v, %q", r, x, note)
		}
	}
	_, err := table.Numbers("x")
	wantError(t, err, fmt.Sprintf(`line %d, column "x": "oops"`, 2*rows+3))
}

func TestAnyCellsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := [][]string{{"number", "text"}}
		for _, number := range rapid.SliceOfN(rapid.Float64(), 1, 20).Draw(t, "numbers") {
			word := rapid.StringMatching("x[a,;\t\n\"é ]{0,6}x").Draw(t, "word")
			want = append(want, []string{fmt.Sprint(number), word})
		}
		var written, again bytes.Buffer
		out := csv.NewWriter(&written)
		out.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator")
		if err := out.WriteAll(want); err != nil {
			t.Fatal(err)
		}
		if err := parse(written.String()).WriteCSV(&again); err != nil {
			t.Fatal(err)
		}
		table := parse(again.String())
		for r, row := range want[1:] {
			if number, word := must(table.Numbers("number"))[r], cells(table)[1+r][1]; number != must(strconv.ParseFloat(row[0], 64)) || word != row[1] {
				t.Fatalf("row %d is %v, %q", r, number, word)
			}
		}
	})
}

func TestNewTable(t *testing.T) {
	_, err := NewTable("mine", []string{"a"}, [][]float64{{1}, {2}})
	wantError(t, err, "1 names for 2 columns")
	_, err = NewTable("mine", []string{"a", "b"}, [][]float64{{1}, {2, 3}})
	wantError(t, err, `"b" has 2 values`)
	_, err = Prepare(must(NewTable("mine", []string{"a", "b"}, [][]float64{{1, math.Inf(1)}, {2, 3}})), Spec{})
	wantError(t, err, `mine, row 2, column "a"`)
}

// benchmarkCSV has ten columns of numbers with six digits.
func benchmarkCSV(rows int) []byte {
	table := Friedman(rows, 9, 1)
	for _, c := range table.columns {
		for r, value := range c.numbers {
			c.numbers[r] = math.Round(value*1e6) / 1e3
		}
	}
	var text bytes.Buffer
	if err := table.WriteCSV(&text); err != nil {
		panic(err)
	}
	return text.Bytes()
}

func BenchmarkRead(b *testing.B) {
	text := benchmarkCSV(200_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		must(Read(bytes.NewReader(text), "t.csv"))
	}
}

func BenchmarkPrepare(b *testing.B) {
	table := Friedman(200_000, 9, 1)
	for b.Loop() {
		must(Prepare(table, Spec{}))
	}
}
