package datasets

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/xuri/excelize/v2"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// editedWorkbook has the rows, and then whatever edit does to Sheet1.
func editedWorkbook(rows [][]any, edit func(book *excelize.File)) string {
	book := must(excelize.OpenReader(strings.NewReader(workbookOf(rows))))
	edit(book)
	return must(book.WriteToBuffer()).String()
}

// datedWorkbook shows the serial numbers in its first column in a built-in format.
func datedWorkbook(from1904 bool, format int, serials ...float64) string {
	rows := [][]any{{"at", "y"}}
	for _, serial := range serials {
		rows = append(rows, []any{serial, 1})
	}
	return editedWorkbook(rows, func(book *excelize.File) {
		check(book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		check(book.SetColStyle("Sheet1", "A", must(book.NewStyle(&excelize.Style{NumFmt: format}))))
	})
}

func numPyRecord(description string, values ...int64) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (1,), }\n", description)
	file := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	return string(must(binary.Append(append(file, header...), binary.LittleEndian, values)))
}

// kept is the cells that Predict copies from a column of a table that has the input x.
func kept(file, column string) (cells []string) {
	var out strings.Builder
	model := modelFor(must(Prepare(parse("x,y\n1,2\n2,5\n"), Spec{})), 1)
	must(Predict(&out, model, strings.NewReader(file), "t", []string{column}))
	for line := range strings.Lines(out.String()) {
		cells = append(cells, line[:strings.LastIndexByte(line, ',')])
	}
	return cells[1:]
}

// The 1st of March 2024 is day 19,783 of Unix time, serial number 45,352 and Julian day 2,460,371.
func TestADateIsTheSameInEveryFormat(t *testing.T) {
	type day struct {
		At int32 `parquet:"at,date"`
	}
	type stamp struct {
		At time.Time `parquet:"at,timestamp(microsecond)"`
	}
	const dateFormat, timeFormat, morning = 14, 22, uint64(6 * time.Hour)
	spark := struct{ At deprecated.Int96 }{deprecated.Int96{uint32(morning % (1 << 32)), uint32(morning >> 32),
		2460371}}
	for want, files := range map[string][]string{
		"2024-03-01": {
			parquetOf(day{19783}), numPyRecord("[('at', '<M8[D]'), ('y', '<i8')]", 19783, 1),
			datedWorkbook(false, dateFormat, 45352), datedWorkbook(true, dateFormat, 45352-1462),
		},
		"2024-03-01 06:00:00": {
			parquetOf(stamp{time.Date(2024, 3, 1, 6, 0, 0, 0, time.UTC)}), parquetOf(spark),
			numPyRecord("'<M8[h]'", 19783*24+6),
			datedWorkbook(false, timeFormat, 45352.25), datedWorkbook(true, dateFormat, 45352.25-1462),
		},
		"1900-02-28": {datedWorkbook(false, dateFormat, 59)},
	} {
		for _, file := range files {
			wantEqual(t, cells(parse(file))[1][0], want)
		}
	}
}

func TestAModelOfSerialNumbersStillGetsThem(t *testing.T) {
	const numerals = "at,y\n45352,1\n45360.5,1\n"
	book := datedWorkbook(false, 14, 45352, 45360.5)
	for _, input := range []fuzzy.Column{
		{Name: "at", Mean: 45355, Scale: 4},
		{Name: "at", Categories: []string{"45352", "45360.5"}},
	} {
		schema := fuzzy.Schema{Inputs: []fuzzy.Column{input}, Outputs: []fuzzy.Column{{Name: "y", Scale: 1}}}
		model := modelFor(&Data{Schema: schema}, 2)
		var got, want strings.Builder
		must(Predict(&got, model, strings.NewReader(book), "t", nil))
		must(Predict(&want, model, strings.NewReader(numerals), "t", nil))
		wantEqual(t, got.String(), want.String())
		wantEqual(t, must(parse(book).Raw(model)).Inputs, must(parse(numerals).Raw(model)).Inputs)
		retrain := func(file string) Rows { return must(Prepare(parse(file), Spec{Schema: &schema})).Rows }
		wantEqual(t, retrain(book), retrain(numerals))
	}
}

func TestKeptCellsAreCopiedExactly(t *testing.T) {
	type row[T any] struct {
		ID T       `parquet:"id"`
		X  float64 `parquet:"x"`
	}
	texts := []string{"1234567890123456789", "1234567890123456788", "1,5", "007", "NA", " a ", "=1+1"}
	want := []string{"1234567890123456789", "1234567890123456788", `"1,5"`, "007", "NA", `" a "`, "'=1+1"}
	text, sheet, rows := "id;x\n", [][]any{{"id", "x"}}, []row[string]{}
	for _, id := range texts {
		text, sheet, rows = text+id+";0,5\n", append(sheet, []any{id, 1}), append(rows, row[string]{id, 1})
	}
	for _, file := range []string{text, workbookOf(sheet), parquetOf(rows...)} {
		wantEqual(t, kept(file, "id"), want)
	}
	wantEqual(t, kept(parquetOf(row[int64]{1234567890123456789, 1}, row[int64]{1234567890123456788, 1}), "id"),
		want[:2])
	wantEqual(t, kept(parquetOf(row[float32]{0.1, 1}), "id"), []string{"0.1"})
	wantEqual(t, kept(numPyRecord("[('id', '<i8'), ('x', '<i8')]", 1234567890123456789, 1), "id"), want[:1])
	wantEqual(t, kept(workbookOf([][]any{{"id", "x"}, {true, 1}}), "id"), []string{"TRUE"})
}

func TestAPandasIndexIsNotTheTarget(t *testing.T) {
	var file bytes.Buffer
	rows := []struct{ X, Y, ID int64 }{{1, 5, 70}, {2, 7, 30}, {3, 8, 50}}
	check(parquet.Write(&file, rows, parquet.KeyValueMetadata("pandas", `{"index_columns": ["ID"]}`)))
	schema := must(Prepare(parse(file.String()), Spec{})).Schema
	wantEqual(t, [][]string{namesOf(schema.Inputs), namesOf(schema.Outputs)}, [][]string{{"X"}, {"Y"}})
	wantEqual(t, kept(file.String(), "ID"), []string{"70", "30", "50"})
}

func TestAColumnOfListsIsLeftOut(t *testing.T) {
	type row struct {
		Tags []int
		X, Y float64
	}
	file := parquetOf(row{[]int{1, 2}, 1, 5}, row{nil, 2, 7})
	wantEqual(t, namesOf(must(Prepare(parse(file), Spec{Ignore: []string{"Tags"}})).Schema.Inputs), []string{"X"})
	wantNote(t, must(Prepare(parse(file), Spec{})).Notes, `left out "Tags": it is always a list or structure`)
	wantEqual(t, kept(file, "X"), []string{"1", "2"})
}

func TestAnEmptyPageNeedsNoUnpacking(t *testing.T) {
	data, err := emptyOrPacked{&parquet.Snappy}.Decode([]byte("stale"), nil)
	wantEqual(t, []any{len(data), err}, []any{0, nil})
}

func TestMergedCellsShowTheirValue(t *testing.T) {
	rows := [][]any{{"Plant data"}, {"site", "a", "y"}, {"east", 1, 2}, {nil, 3}, {"west", 5, 6}}
	file := editedWorkbook(rows, func(book *excelize.File) {
		check(book.MergeCell("Sheet1", "A1", "C1"))
		check(book.MergeCell("Sheet1", "A3", "A4"))
		check(book.MergeCell("Sheet1", "B4", "C4"))
	})
	wantEqual(t, lines(parse(file)), "site|a|y / east|1|2 / east|3|3 / west|5|6")
}

func TestAnEmptyRowOfASheetGetsAPrediction(t *testing.T) {
	wantEqual(t, kept(workbookOf([][]any{{"id", "x"}, {"a", 1}, {}, {"b", 2}}), "id"), []string{"a", "", "b"})
	wantEqual(t, kept(workbookOf([][]any{{"x"}, {1}, {}, {2}}), "x"), []string{"1", "", "2"})
}
