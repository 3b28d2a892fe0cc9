package main

import (
	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
)

type recallCommand struct {
	modelArgument
	Data  []string `arg:"" help:"CSV, Parquet, .npy or .xlsx files with the relation's inputs, or - for stdin."`
	Trace bool     `help:"Show every pass as text, in place of the CSV."`
	cli.DialectFlags
}

func (*recallCommand) Help() string {
	return `Each row goes forwards through the matrix, then back and forth until a round changes
nothing. The CSV holds the pair reached: the input columns, then the output columns.

Examples:

	fuzzy recall memory.json cues.csv > pairs.csv
	fuzzy recall memory.json cues.csv --trace`
}

func (c *recallCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	notes, err := c.Dialect().RecallFiles(console.Out, model, c.Data, c.Trace)
	console.Notes(notes...)
	return err
}

type matrixCommand struct{ modelArgument }

func (*matrixCommand) Help() string {
	return `There is a line for each input, and a column for each output.

Example:

	fuzzy matrix memory.json > matrix.csv`
}

func (*matrixCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	return datasets.WriteMatrix(console.Out, model)
}
