package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// grouped writes 12345 as "12,345".
func grouped(n int) string { return humanize.Comma(int64(n)) }

// count writes "1 row" or "2,000 rows".
func count(n int, noun string) string { return grouped(n) + " " + english.PluralWord(n, noun, "") }

// digits writes a number to so many significant digits.
func digits(value float64, significant int) string {
	if math.IsNaN(value) {
		return "–"
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', significant, 64), 64)
	return fuzzy.FormatNumber(value + 0) // not -0
}

// percent never rounds a part to none, or to the whole.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.00005:
		return "<0.01%"
	case share > 0 && share < 0.001:
		return fmt.Sprintf("%.2f%%", 100*share)
	case share > 0.999 && share < 1-1e-9:
		return "99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// clipped cuts a text to at most so many characters.
func clipped(text string, most int) string {
	if letters := []rune(text); len(letters) > most {
		return string(letters[:max(most-1, 1)]) + "…"
	}
	return text
}

// label fits a name from the data into a plot.
func label(name string) string { return clipped(fuzzy.Printable(name), 36) }

// fewOf joins the first few names.
func fewOf(names []string) string {
	const most = 12
	shown := make([]string, min(len(names), most))
	for i := range shown {
		shown[i] = fuzzy.Printable(names[i])
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %s more", strings.Join(shown, ", "), grouped(len(names)-most))
	}
	return strings.Join(shown, ", ")
}
