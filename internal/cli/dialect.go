package cli

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// DialectFlags overrule what is sniffed, in every command that reads tables.
type DialectFlags struct {
	Charset   string     `group:"Reading tables" placeholder:"NAME" help:"The encoding, such as windows-1252. By default UTF-8."`
	Delimiter character  `group:"Reading tables" placeholder:"CHAR" help:"What separates the cells: a character, tab or space."`
	Decimal   character  `group:"Reading tables" placeholder:"CHAR" help:"The decimal mark: a point or a comma."`
	Header    headerLine `group:"Reading tables" placeholder:"LINE|none" help:"The line of the column names."`
	Names     []string   `group:"Reading tables" placeholder:"NAME" help:"Names for the columns, in place of any in the file."`
	Missing   []string   `group:"Reading tables" type:"values" placeholder:"VALUE,..." help:"Values that count as empty cells, such as -999."`
}

// Dialect is what the flags say.
func (f *DialectFlags) Dialect() datasets.Dialect {
	return datasets.Dialect{
		Charset: f.Charset, Delimiter: byte(f.Delimiter), Decimal: byte(f.Decimal),
		Header: int(f.Header), Names: f.Names, Missing: f.Missing,
	}
}

// AfterApply is called by kong, so that a wrong flag is a wrong call.
func (f *DialectFlags) AfterApply() error { return f.Dialect().Check() }

// character is given as itself, or by a name if it is awkward in a shell.
type character byte

var characterNames = map[string]character{
	"tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';', "point": '.',
}

func (c *character) UnmarshalText(text []byte) error {
	named, ok := characterNames[strings.ToLower(string(text))]
	switch {
	case ok:
		*c = named
	case len(text) == 1:
		*c = character(text[0])
	default:
		return fmt.Errorf("%q is not one ASCII character, nor tab, space, comma, semicolon or point", text)
	}
	return nil
}

type headerLine int

func (h *headerLine) UnmarshalText(text []byte) error {
	line, err := strconv.Atoi(string(text))
	switch {
	case strings.EqualFold(string(text), "none"):
		*h = datasets.NoHeader
	case err == nil && line > 0:
		*h = headerLine(line)
	default:
		return fmt.Errorf("%q is neither a line, counting from 1, nor none", text)
	}
	return nil
}

// decodeValues reads a list that may begin with a minus sign, which kong would take for a flag.
func decodeValues(context *kong.DecodeContext, list reflect.Value) error {
	token := context.Scan.Pop()
	if token.IsEOL() || token.InferredType() == kong.FlagToken {
		return errors.New("expected values, separated by commas")
	}
	list.Set(reflect.AppendSlice(list, reflect.ValueOf(kong.SplitEscaped(token.String(), ','))))
	return nil
}
