package fuzzy

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// round writes a number with the digits that are larger than the resolution.
func round(value, resolution float64) string {
	if math.Abs(value) < resolution/2 || value == 0 {
		return "0"
	}
	if !finite(value) {
		return FormatNumber(value)
	}
	places := -math.Floor(math.Log10(resolution))
	if scale := math.Pow10(int(places)); places >= 0 && places <= 15 && math.Abs(value) >= resolution && math.Abs(value)*scale < 1e15 {
		return FormatNumber(math.Round(value*scale) / scale) // quicker than what follows
	}
	digits := math.Floor(math.Log10(math.Abs(value))) + places + 1
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', int(min(max(digits, 1), 17)), 64), 64)
	return FormatNumber(rounded)
}

// FormatNumber writes the fewest digits that read back exactly, with an exponent only for a very
// large or very small number.
func FormatNumber(value float64) string {
	if size := math.Abs(value); size != 0 && (size < 1e-5 || size >= 1e16) {
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Printable quotes a name from the data if it holds a line break or another control character,
// which would break the layout of a report or act on the terminal.
func Printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(name)
	}
	return name
}

// digitsOf writes five digits of a number, or more if it is large beside the scale.
func digitsOf(value, scale float64) string {
	if !finite(value) {
		return FormatNumber(value)
	}
	return round(value, precision*min(math.Abs(value), scale))
}

// nullable replaces the numbers that JSON cannot hold with null.
func nullable(numbers ...float64) []any {
	values := make([]any, len(numbers))
	for i, number := range numbers {
		values[i] = number
		if !finite(number) {
			values[i] = json.RawMessage("null")
		}
	}
	return values
}
