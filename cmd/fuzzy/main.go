// Fuzzy uses the models that train makes: it predicts, scores, prints the rules, explains one
// decision, recalls through a relation, and exports a Go package. Run "fuzzy --help" for examples.
package main

import (
	"os"

	"github.com/fuzzygrad/fuzzygrad/internal/cli"
)

const description = `Use a trained fuzzy model.

Examples:

	fuzzy predict model.json new.csv --keep id > predictions.csv
	fuzzy score model.json test.csv
	fuzzy rules model.json
	fuzzy explain model.json temperature=21 humidity=60
	fuzzy report model.json test.csv -o report.html
	fuzzy recall memory.json cues.csv --trace
	fuzzy export model.json -o ./powermodel`

type commands struct {
	Predict predictCommand `cmd:"" help:"Write a prediction for each row, as CSV."`
	Score   scoreCommand   `cmd:"" help:"Compare predictions with known targets."`
	Rules   rulesCommand   `cmd:"" help:"Print the rules in words."`
	Explain explainCommand `cmd:"" help:"Show the reasoning behind one decision."`
	Recall  recallCommand  `cmd:"" help:"Run a relation back and forth until resonance."`
	Matrix  matrixCommand  `cmd:"" help:"Write a relation's whole matrix, as CSV."`
	Report  reportCommand  `cmd:"" help:"Draw the model as an HTML page, or one plot of it."`
	Export  exportCommand  `cmd:"" help:"Write the model as a Go package, or as .json, .fis or .fll."`
}

func main() { os.Exit(cli.Run("fuzzy", description, new(commands))) }
