package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// NamedScore is one column of a table of scores.
type NamedScore struct {
	Name  string
	Score fuzzy.Score
	// Spread, if set, has standard errors for the RMSE, R² and accuracy.
	Spread *fuzzy.Score
}

// Baseline is the column for the plain baseline of a model's score.
func Baseline(score fuzzy.Score) NamedScore {
	if score.Classes != nil {
		return NamedScore{Name: "commonest class", Score: *score.Baseline}
	}
	return NamedScore{Name: "training mean", Score: *score.Baseline}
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
	if outputs := len(first.Outputs); outputs > mostOutputs {
		line(fmt.Sprintf("  RMSE of all %d outputs", outputs), func(s NamedScore) string { return significant(pooled(s.Score.RMSE)) })
		line("  RMSE of the worst", func(s NamedScore) string { return significant(slices.Max(s.Score.RMSE)) })
		first.Outputs = nil
	}
	for k, output := range first.Outputs {
		line("  RMSE of "+fuzzy.Printable(output), withSpread(significant, func(s *fuzzy.Score) float64 { return s.RMSE[k] }))
		if first.R2 != nil {
			line("  R² of "+fuzzy.Printable(output), withSpread(fraction, func(s *fuzzy.Score) float64 { return s.R2[k] }))
		}
	}
	if first.Classes != nil {
		line("  accuracy", withSpread(fraction, func(s *fuzzy.Score) float64 { return s.Accuracy }))
	}
	if first.Recall != nil {
		line("  AUC", func(s NamedScore) string { return fraction(s.Score.AUC) })
	}
	for k, class := range first.Classes[:len(first.Recall)] {
		line("  recall of "+fuzzy.Printable(class), func(s NamedScore) string { return fraction(s.Score.Recall[k]) })
	}
	return table.Flush()
}

func withSpread(format func(float64) string, figure func(*fuzzy.Score) float64) func(NamedScore) string {
	return func(s NamedScore) string {
		text := format(figure(&s.Score))
		if s.Spread != nil && !math.IsNaN(figure(s.Spread)) {
			digits := "%.2g"
			if figure(s.Spread) >= 10 { // with no exponent
				digits = "%.0f"
			}
			text += fmt.Sprintf(" ± "+digits, figure(s.Spread))
		}
		return text
	}
}

// mostOutputs is the most outputs that get lines of their own.
const mostOutputs = 16

func pooled(rmse []float64) float64 {
	squares := 0.0
	for _, value := range rmse {
		squares += value * value
	}
	return math.Sqrt(squares / float64(len(rmse)))
}

// PrintListScores prints the score of a list of rules beside that of the model it was read from.
func PrintListScores(w io.Writer, title string, schema fuzzy.Schema, scores *fuzzy.ListScores) error {
	column := func(name string, figures []float64) NamedScore {
		if schema.Classifies() {
			return NamedScore{Name: name, Score: fuzzy.Score{Classes: schema.Outputs[0].Categories, Accuracy: figures[0]}}
		}
		return NamedScore{Name: name, Score: fuzzy.Score{Outputs: schema.PredictionNames(), RMSE: figures}}
	}
	return PrintScores(w, title, column("these rules alone", scores.List), column("model", scores.Network))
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
