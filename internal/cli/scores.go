package cli

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"text/tabwriter"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// NamedScore is one column of a table of scores.
type NamedScore struct {
	Name  string
	Score fuzzy.Score
}

// Baseline is the column for the plain baseline of a model's score.
func Baseline(score fuzzy.Score) NamedScore {
	if score.Classes != nil {
		return NamedScore{"commonest class", *score.Baseline}
	}
	return NamedScore{"training mean", *score.Baseline}
}

// PrintScores prints scores of the same outputs side by side, with the title above the figures' names.
func PrintScores(w io.Writer, title string, scores ...NamedScore) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	line := func(name string, cell func(NamedScore) string) {
		fmt.Fprint(table, name)
		for _, score := range scores {
			fmt.Fprint(table, "\t", cell(score))
		}
		fmt.Fprintln(table)
	}
	line(title, func(s NamedScore) string { return s.Name })
	first := scores[0].Score
	for k, output := range first.Outputs {
		line("  RMSE of "+fuzzy.Printable(output), func(s NamedScore) string { return significant(s.Score.RMSE[k]) })
		line("  R² of "+fuzzy.Printable(output), func(s NamedScore) string { return fraction(s.Score.R2[k]) })
	}
	if first.Classes != nil {
		line("  accuracy", func(s NamedScore) string { return fraction(s.Score.Accuracy) })
		line("  AUC", func(s NamedScore) string { return fraction(s.Score.AUC) })
	}
	for k, class := range first.Classes {
		line("  recall of "+fuzzy.Printable(class), func(s NamedScore) string { return fraction(s.Score.Recall[k]) })
	}
	return table.Flush()
}

// significant writes five significant digits, or all the whole ones.
func significant(value float64) string {
	if value >= 1e4 && value < 1e12 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return fmt.Sprintf("%#.5g", value)
}

func fraction(value float64) string {
	switch {
	case math.IsNaN(value):
		return "-"
	case value < -1000:
		return significant(value)
	case math.Abs(value) < 5e-5:
		value = 0 // not "-0.0000"
	}
	return strconv.FormatFloat(value, 'f', 4, 64)
}
