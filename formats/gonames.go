package formats

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var notInPackageName = regexp.MustCompile(`[^a-z0-9]`)

// unusableNames mean something else to the go command, or cannot name a module on Windows.
var unusableNames = regexp.MustCompile(`^(main|init|documentation|con|prn|aux|nul|com\d|lpt\d|v\d+)$`)

// packageName makes an importable package's name from a folder's.
func packageName(folder string) string {
	name := notInPackageName.ReplaceAllString(strings.ToLower(folder), "")
	if !token.IsIdentifier(name) || types.Universe.Lookup(name) != nil || unusableNames.MatchString(name) {
		return "model" + name
	}
	return name
}

// fieldNames makes distinct exported identifiers of column names: "flow (m3/h)" is FlowM3H.
func fieldNames(columns []string, reserved ...string) []string {
	taken := map[string]bool{}
	for _, name := range slices.Concat(reserved, []string{"MarshalJSON", "UnmarshalJSON"}) {
		taken[name] = true
	}
	fields := make([]string, len(columns))
	for i, column := range columns {
		base := camelCase(column)
		if !token.IsExported(base) {
			base = "X" + base
		}
		fields[i] = base
		for n := 2; taken[fields[i]]; n++ {
			fields[i] = base + "_" + strconv.Itoa(n)
		}
		taken[fields[i]] = true
	}
	return fields
}

func camelCase(name string) string {
	var joined []rune
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		if len(joined) > 0 && unicode.IsDigit(joined[len(joined)-1]) && unicode.IsDigit(letters[0]) {
			joined = append(joined, '_') // pixel_1_12 is not pixel_11_2
		}
		letters[0] = unicode.ToUpper(letters[0])
		joined = append(joined, letters...)
	}
	return string(joined)
}

// private is the name that a declaration of package fuzzy has in a generated package: hidden from
// its users, and unlike the names in their own files. Distinct names stay distinct.
func private(name string) string {
	if token.IsExported(name) {
		return "fuzzy" + name
	}
	return "engine" + strings.ToUpper(name[:1]) + name[1:]
}
