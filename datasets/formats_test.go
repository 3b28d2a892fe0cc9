package datasets

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime/metrics"
	"strconv"
	"strings"
	"testing"
	"time"

	"codeberg.org/sbinet/npyio"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"
)

func check(err error) { must(0, err) }

func zipped(text string) string {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestCompression))
	must(io.WriteString(w, text))
	check(w.Close())
	return out.String()
}

func parquetOf[T any](rows ...T) string {
	var out bytes.Buffer
	check(parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(100_000), parquet.Compression(&parquet.Zstd)))
	return out.String()
}

func numPyOf(array any) string {
	var out bytes.Buffer
	check(npyio.Write(&out, array))
	return out.String()
}

// workbookOf has a sheet for each list of rows.
func workbookOf(sheets ...[][]any) string {
	book := excelize.NewFile()
	for i, rows := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		must(book.NewSheet(name))
		for r, row := range rows {
			check(book.SetSheetRow(name, fmt.Sprint("A", r+1), &row))
		}
		check(book.SetColStyle(name, "A", must(book.NewStyle(&excelize.Style{NumFmt: 1})))) // shows no decimals
	}
	return must(book.WriteToBuffer()).String()
}

func lines(t *Table) string {
	var all []string
	for _, record := range cells(t) {
		all = append(all, strings.Join(record, "|"))
	}
	return strings.Join(all, " / ")
}

func TestEveryFormatGivesTheSameTable(t *testing.T) {
	type row struct {
		Size float64 `parquet:"size"`
		City string  `parquet:"city,dict"`
		Y    *int32  `parquet:"y"`
	}
	const clean = "size,city,y\n1.5,São Paulo,3\n-2,Oslo,\n"
	sheet := [][]any{{"size", "city", "y"}, {1.5, "São Paulo", 3}, {-2, "Oslo"}}
	for name, text := range map[string]string{
		"gzip":             zipped(clean),
		"decomposed":       strings.ReplaceAll(clean, "ã", "a\u0303"),
		"decimal commas":   "size;city;y\n1,5;São Paulo;3\n-2;Oslo;\n",
		"quoted decimals":  "size,city,y\n\"1,5\",São Paulo,3\n-2,Oslo,\n",
		"blanks":           " size  city\ty \n 1.5 \"São Paulo\" 3 \n-2\tOslo NA\n",
		"bars":             strings.ReplaceAll(clean, ",", "|"),
		"title":            "Plant data, 2024\n\n" + clean,
		"padded title":     "Plant data,,\nby A,2024,\n,,\n" + clean,
		"wide title":       "Plant, north, 2nd line\n\n" + clean,
		"sep line":         "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"comments":         "# made by a, b, c\n# today\n" + clean,
		"empty last lines": clean + ",,\n,,\n",
		"Parquet":          parquetOf(row{1.5, "São Paulo", new(int32(3))}, row{-2, "Oslo", nil}),
		"Parquet in gzip":  zipped(parquetOf(row{1.5, "São Paulo", new(int32(3))}, row{-2, "Oslo", nil})),
		"workbook":         workbookOf(sheet),
		"second sheet":     workbookOf([][]any{{"About"}, {"Some data"}}, append([][]any{{"Plant data"}, {}}, sheet...)),
	} {
		table, err := Read(strings.NewReader(text), "t")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := lines(table); got != "size|city|y / 1.5|São Paulo|3 / -2|Oslo|" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestNoRowIsTakenForATitleOrAHeader(t *testing.T) {
	const want = "column1|column2|column3 / 1.5|2|3 / 4|5|6"
	array := numPyOf(mat.NewDense(2, 3, []float64{1.5, 2, 3, 4, 5, 6}))
	byColumns := strings.Replace(strings.Replace(numPyOf(mat.NewDense(2, 3, []float64{1.5, 4, 2, 5, 3, 6})), "False", "True", 1), "}", "} ", 1)
	for text, want := range map[string]string{
		"   1.5e+01   2   3\n   4   5   6\n":          "column1|column2|column3 / 1.5e+01|2|3 / 4|5|6",
		"% saved by MATLAB on Friday\n1.5 2 3\n4 5 6": want,
		"1,5 2 3\n4 5 6\n":                            want,
		"1,5;2;3\n4;5;6\n":                            want,
		"1.5\t2\t3\t\n4\t5\t6\t\n":                    want,
		array:                                         want,
		byColumns:                                     want,
		numPyOf([]int16{-1, 2}):                       "column1 / -1 / 2",
		"# a b\n1 2\n3 4\n":                           "a|b / 1|2 / 3|4",
		"1,,3\n4,x,6\n5,7,8\n":                        "column1|column2|column3 / 1||3 / 4|x|6 / 5|7|8",
		"#f00,1\n#0f0,2\n":                            "column1|column2 / #f00|1 / #0f0|2",
		"# of rooms,y\n1,2\n":                         "# of rooms|y / 1|2",
		"a,y\n1,2\n,\n3,4\n":                          "a|y / 1|2 / | / 3|4",
		"a,y\n\"1,2\",0.5\n":                          "a|y / 1,2|0.5",
		"city\nNew York\nEl Paso":                     "city / New York / El Paso",
		"a;b\n1.234;0.5\n":                            "a|b / 1.234|0.5",
		"a;b\n1,234;0,5\n":                            "a|b / 1.234|0.5",
	} {
		table, err := Read(strings.NewReader(text), "t")
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := lines(table); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
	_, err := parse("a;b\n1.234;0,5\n").Numbers("a")
	wantError(t, err, `line 2, column "a": "1.234" is ambiguous`)
}

func TestParquetTypes(t *testing.T) {
	type row struct {
		Price int64     `parquet:"price,decimal(2:10)"`
		Debt  [2]byte   `parquet:"debt,decimal(1:4)"`
		Big   uint32    `parquet:"big"`
		On    bool      `parquet:"on"`
		Day   int32     `parquet:"day,date"`
		At    time.Time `parquet:"at,timestamp(millisecond)"`
		Index int64     `parquet:"__index_level_0__"`
	}
	table := parse(parquetOf(row{12345, [2]byte{0xff, 0xf1}, 4e9, true, 1, time.Unix(61, 5e8), 7}))
	wantEqual(t, lines(table), "price|debt|big|on|day|at / 123.45|-1.5|4000000000|True|1970-01-02|1970-01-01 00:01:01.5")
	wantEqual(t, []float64{halfFloat([]byte{0, 0xbe}), halfFloat([]byte{1, 0})}, []float64{-1.5, 0x1p-24})
}

func TestSeveralFilesAreOneTable(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"a1.csv": "Top speed,y\n1,2\n", "a2.csv": zipped("Y;top_speed\n\n4,5;3\n"), "b[1].csv": "Top speed,y\n5,6\noops,7\n", "c.csv": "Top speed,z\n1,2\n",
	} {
		check(os.WriteFile(name, []byte(text), 0o600))
	}
	table := must(ReadFiles([]string{"a*.csv"}, 0))
	wantEqual(t, lines(table), "Top speed|y / 1|2 / 3|4.5")
	model := modelFor(must(Prepare(table, Spec{Targets: []string{" Y"}})), 2)
	var both, one strings.Builder
	must(PredictFiles(&both, model, []string{"a*.csv"}, []string{"TOP*"}))
	wantNote(t, must(Predict(&one, model, strings.NewReader("TOPSPEED\n1\n3\n"), "t", []string{"top speed"})), `took "TOPSPEED" as "Top speed"`)
	wantEqual(t, strings.Split(both.String(), "\n")[1:], strings.Split(one.String(), "\n")[1:])

	_, err := Prepare(must(ReadFiles([]string{"a*.csv", "b[1].csv"}, 0)), Spec{})
	wantError(t, err, `b[1].csv, line 3, column "Top speed"`)
	for want, patterns := range map[string][]string{
		"c.csv has the columns Top speed, z, but a1.csv has": {"a1.csv", "c.csv"},
		"no file matches d*": {"d*"},
		"given twice":        {"a*.csv", filepath.Join(".", "a1.csv")},
	} {
		_, err := ReadFiles(patterns, 0)
		wantError(t, err, want)
	}
}

func TestOneColumnNeverStandsForTwo(t *testing.T) {
	model := modelFor(must(Prepare(parse("t,T,y\n1,2,3\n2,1,5\n"), Spec{})), 2)
	_, err := Predict(io.Discard, model, strings.NewReader("t,z\n1,2\n"), "new.csv", nil)
	wantError(t, err, `the model has both "t" and "T"`)
	_, err = parse("ab,AB\n1,2\n").Numbers("Ab")
	wantError(t, err, `could be the column "ab" or "AB"`)
}

func TestOversizedAndDamagedFilesAreRefused(t *testing.T) {
	array := numPyOf([]float64{1, 2})
	for want, text := range map[string]string{
		"the limit is 500 times":        strings.Repeat(zipped(strings.Repeat(strings.Repeat("a", 9999)+"\n", 400)), 20),
		"over 100000 columns":           strings.Repeat("1,", 200_000),
		"t has over 100000 columns":     zipped(`"a",` + strings.Repeat("1,", 8<<20)),
		`line 5: the last row, "Total"`: "shop,y\na,1\nb,2\na,3\nTotal,6\n",
		"are not 2 rows":                array[:len(array)-8],
		"cut short":                     "\x93NUMPY\x02\x00\xff\xff\xff\xff{",
		"t: the file is cut short":      zipped("a,b\n1,2\n")[:25],
		"an array of <c16":              numPyOf([]complex128{1}),
	} {
		_, err := Read(strings.NewReader(text), "t")
		wantError(t, err, want)
	}
}

func TestDamagedParquetCannotClaimMuch(t *testing.T) {
	type row struct {
		A float64
		B string `parquet:"b,dict"`
		C *int32
	}
	var out bytes.Buffer
	check(parquet.Write(&out, []row{{1, "x", nil}, {2, "y", new(int32(1))}}, parquet.Compression(&parquet.Snappy)))
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	const huge = "\xfe\xff\xff\xff\x07" // as a varint
	for file, i := out.String(), 4; i < len(file); i++ {
		for _, replaced := range []int{1, len(huge)} {
			metrics.Read(allocated)
			before := allocated[0].Value.Uint64()
			_, _ = Read(strings.NewReader(file[:i]+huge+file[min(i+replaced, len(file)):]), "t")
			if metrics.Read(allocated); allocated[0].Value.Uint64()-before > 100<<20 {
				t.Fatalf("damage to %d bytes at %d takes %d MB", replaced, i, (allocated[0].Value.Uint64()-before)>>20)
			}
		}
	}
}

func TestNumeralsAreReadAsByStrconv(t *testing.T) {
	numerals := rapid.OneOf(rapid.StringMatching(`-?0{0,4}[0-9]{0,12}\.?0{0,6}[0-9]{0,20}([eE][-+][0-2][0-9])?`),
		rapid.Map(rapid.Uint64Range(1<<53, 1<<55), func(n uint64) string { return fmt.Sprint(n, []string{"", ".0", ".01"}[n%3]) }))
	rapid.Check(t, func(t *rapid.T) {
		for _, numeral := range rapid.SliceOfN(numerals, 50, 50).Draw(t, "numerals") {
			want, err := strconv.ParseFloat(numeral, 64)
			if got, ok := parseNumber(numeral, '.'); numeral != "" && (ok != (err == nil) || ok && math.Float64bits(got) != math.Float64bits(want)) {
				t.Fatalf("%s is %v, want %v", numeral, got, want)
			}
		}
	})
}

// FuzzRead checks that no file makes reading or preparing panic.
func FuzzRead(f *testing.F) {
	type row struct {
		A float64
		B string
	}
	for _, seed := range []string{
		"Title\n\na;b;y\n1,5;\"x\";3\n2;y;\n4;x;5\n", "# a b\n1 2\n3 4\n", zipped("a,b\n1,2\n"), numPyOf(mat.NewDense(2, 2, []float64{1, 2, 3, 4})),
		parquetOf(row{1, "x"}, row{2, "y"}), workbookOf([][]any{{"a", "b"}, {1, 2}}),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		table, err := Read(bytes.NewReader(file), "t")
		if err != nil {
			return
		}
		defer table.Close()
		if data, err := Prepare(table, Spec{}); err == nil && data.Rows.N > table.Len() {
			t.Errorf("%d rows came of %d", data.Rows.N, table.Len())
		}
	})
}
