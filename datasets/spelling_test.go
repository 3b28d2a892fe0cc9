package datasets

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func TestCellsComeBackAsTheyWereWritten(t *testing.T) {
	numerals := rapid.OneOf(
		rapid.StringMatching(`[-+]?0{0,2}[0-9]{0,5}\.?0{0,7}[0-9]{0,3}([eE][-+]?[0-2][0-9])?`),
		rapid.StringMatching(`-?[0-9]\.[0-9]{0,8}[eE][-+][01][0-9]|-?[0-9]{14,25}|0\.0{20,40}`),
		rapid.SampledFrom(append([]string{"", "x", "None", "Inf"}, missingMarks...)))
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(numerals, 100, 100).Draw(t, "cells")
		table := parse("a,y\n" + strings.Join(want, ",1\n") + ",1\n")
		check(table.each(pass{columns: []*column{table.columns[0].withBlankWords()}}, func(p *part) error {
			for r, text := range want {
				if got := p.columns[0].written(r); got != text {
					t.Fatalf("%q became %q", text, got)
				}
			}
			return nil
		}))
	})
}

func TestPowersOfTwoComeBackAsTheyWereWritten(t *testing.T) {
	for exponent := -90; exponent <= 60; exponent++ {
		for _, notation := range []byte("ef") {
			text := strconv.FormatFloat(math.Ldexp(1, exponent), notation, -1, 64)
			c := &column{}
			c.add(text, '.')
			wantEqual(t, c.written(0), text)
		}
	}
}

func TestSpellingsStayApart(t *testing.T) {
	var ids []string
	for i := range 300 {
		ids = append(ids, fmt.Sprintf("8944500000000000%03d", i))
	}
	for _, codes := range [][]string{{"007", "7", "7.0", "250.1", "250.10"}, ids} {
		type row struct {
			Code string `parquet:"code"`
			Y    int    `parquet:"y"`
		}
		text, sheet, rows := "code,y\n", [][]any{{"code", "y"}}, []row{}
		for r := range 3 * len(codes) {
			code := codes[r%len(codes)]
			text += fmt.Sprint(code, ",", r, "\n")
			sheet, rows = append(sheet, []any{code, r}), append(rows, row{code, r})
		}
		for _, file := range []string{text, workbookOf(sheet), parquetOf(rows...)} {
			table := parse(file)
			model := modelFor(must(Prepare(table, Spec{Text: []string{"code"}})), 1)
			wantEqual(t, model.Schema().Inputs[0].Categories, codes)
			for r, category := range must(table.Raw(model)).Inputs {
				wantEqual(t, category, float64(r%len(codes)))
			}
		}
	}
}

func TestAnotherSpellingMatchesByValue(t *testing.T) {
	model := fuzzy.Column{Categories: []string{"1", "2.5", "2.50", "8944500000000000001", "1.2345678901234568e+18",
		"?"}}
	for text, want := range map[string]string{
		"1.0": "0", "01": "0", "2.5": "1", "2.50": "2", "2.500": "1", "8944500000000000001": "3", "8944500000000000002": "-1",
		"1234567890123456789": "4", "?": "5", "NA": "NaN", "": "NaN",
	} {
		c := &column{}
		c.add(text, '.')
		wantEqual(t, fmt.Sprint(text, c.categories(&model)[0], model.Category(text)), text+want+" "+want)
	}
}

func TestZerosAndOnesAreTwoClassesInAnySpelling(t *testing.T) {
	data := must(Prepare(parse("x,y\n1,0\n2,1.0\n3,1\n4,0.0\n"), Spec{}))
	wantEqual(t, data.Schema.Outputs[0].Categories, []string{"0.0", "1.0"})
}

func TestLongIdentifiersAreTextUnasked(t *testing.T) {
	table := generated("sim,nanoseconds,y", 30, func(r int) string {
		return fmt.Sprintf("894450000000000000%d,17000000%02d000000001,%d", r%3, r, r)
	})
	inputs := must(Prepare(table, Spec{})).Schema.Inputs
	wantEqual(t, inputs[0].Categories, []string{"8944500000000000000", "8944500000000000001", "8944500000000000002"})
	wantEqual(t, inputs[1].IsText(), false)
	wantEqual(t, table.countsRows(table.columns[0]), false)
}
