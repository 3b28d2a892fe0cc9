package datasets

import (
	"strings"
	"testing"
)

func TestADialectOverrulesEveryGuess(t *testing.T) {
	for _, c := range []struct {
		dialect    Dialect
		text, want string
	}{
		{Dialect{Charset: "windows-1252"}, "\xb0C,city\n1,S\xe3o \x80\n", "°C|city / 1|São €"},
		{Dialect{Charset: "shift_jis"}, "\x95\x5c,y\n1,2\n", "表|y / 1|2"},
		{Dialect{Charset: "utf-16le"}, "a\x00,\x00y\x00\n\x001\x00,\x002\x00", "a|y / 1|2"},
		{Dialect{Charset: "latin1"}, "\ufeffé,y\n1,2\n", "é|y / 1|2"},
		{Dialect{Delimiter: ':'}, "a:y\n1:2\n", "a|y / 1|2"},
		{Dialect{Delimiter: ','}, "a;b,y\n1;2,3\n", "a;b|y / 1;2|3"},
		{Dialect{Decimal: ','}, "a;y\n1,234;2\n", "a|y / 1.234|2"},
		{Dialect{Decimal: '.'}, "a;y\n1.234;750\n750;1\n", "a|y / 1.234|750 / 750|1"},
		{Dialect{Decimal: '.'}, "a;y\n1,5;2\n", "a|y / 1,5|2"},
		{Dialect{Header: 1}, "400,410\n1,2\n", "400|410 / 1|2"},
		{Dialect{Header: 3}, "5\" pipe\nb,c\na,y\n1,2\n", "a|y / 1|2"},
		{Dialect{Header: 2}, workbookOf([][]any{{"b", "c"}, {2020, 2021}, {1, 2}}), "2020|2021 / 1|2"},
		{Dialect{Header: NoHeader}, "red,yes\nblue,no\n", "column1|column2 / red|yes / blue|no"},
		{Dialect{Names: []string{"a", "y"}}, "1,2\n3,4\n", "a|y / 1|2 / 3|4"},
		{Dialect{Names: []string{"a", "y"}}, "b,c\n3,4\n", "a|y / 3|4"},
		{Dialect{Names: []string{"a"}}, numPyOf([]int16{-1, 2}), "a / -1 / 2"},
		{Dialect{Missing: []string{"-999", "."}}, "a,y\n.,-999.0\n1,x\n", "a|y / | / 1|x"},
		{Dialect{Missing: []string{"-1"}}, parquetOf(struct{ A, Y float64 }{-1, 2}), "A|Y / |2"},
	} {
		table, err := c.dialect.Read(strings.NewReader(c.text), "t")
		if err != nil {
			t.Errorf("%+v: %v", c.dialect, err)
		} else if got := lines(table); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.dialect, got, c.want)
		}
	}
}

func TestMessagesNameTheFlagThatHelps(t *testing.T) {
	for flag, text := range map[string]string{
		"--charset":   "a,y\nS\xe3o,1\n",
		"--delimiter": "a:y\n1:2\n3:4\n",
		"--decimal":   "a;y\n1,234;1\n2,345;2\n",
		"--header":    "Plant data\n1;2\n3;4\n",
		"--names":     "Plant data\n1;2\n3;4\n",
		"--missing":   "a,y\n1,2\n2,3\n-,4\n",
	} {
		table, err := Read(strings.NewReader(text), "t")
		if err == nil {
			_, err = Prepare(table, Spec{})
		}
		wantError(t, err, flag)
	}
}

func TestAWrongDialectIsRefused(t *testing.T) {
	for want, dialect := range map[string]Dialect{
		`--charset: "klingon" is not known`:     {Charset: "klingon"},
		"line 2: the text is not shift_jis":     {Charset: "shift_jis"},
		"--delimiter: 'x' cannot separate":      {Delimiter: 'x'},
		"--decimal: ';' is neither":             {Decimal: ';'},
		"--header: t has nothing on line 9":     {Header: 9},
		"--names gives 3 names, but t has 2":    {Names: []string{"a", "b", "c"}},
		"--names gives 1 name, but t has 2 col": {Names: []string{"a"}, Delimiter: ','},
	} {
		_, err := dialect.Read(strings.NewReader("a,y\n1,\xff\n"), "t")
		wantError(t, err, want)
	}
}

func TestAColumnWithNoNameIsNumbered(t *testing.T) {
	table := parse("a,,c\n1,2,3")
	wantEqual(t, lines(table), "a|column2|c / 1|2|3")
	wantNote(t, table.notes, "line 1 gives no name for column2")
}
