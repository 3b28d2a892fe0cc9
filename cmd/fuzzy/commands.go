package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
)

// modelArgument is the first argument of every command.
type modelArgument struct {
	Model string `arg:"" help:"The model: a .json file from train, a MATLAB .fis or a fuzzylite .fll."`

	SamplePoints int `placeholder:"N" help:"Sample the outputs of a Mamdani system at so many points, not at its own."`
}

// ProvideModel is called by kong, and lets a command's Run take the model that its first argument names.
func (a *modelArgument) ProvideModel(context *kong.Context, console *cli.Console) (*fuzzy.Model, error) {
	if err := a.checkOrder(context); err != nil {
		return nil, err
	}
	model, notes, err := formats.LoadWithNotes(a.Model, a.SamplePoints)
	console.Notes(notes...)
	return model, err
}

// fallbackFlag answers the rows on which no rule fires.
type fallbackFlag struct {
	Fallback *string `placeholder:"VALUE" help:"The number or class to give a row on which no rule fires."`
}

func (f fallbackFlag) apply(model *fuzzy.Model) (*fuzzy.Model, error) {
	if f.Fallback == nil {
		return model, nil
	}
	model, err := model.WithFallback(*f.Fallback)
	if err != nil {
		return nil, cli.Usagef("--fallback: %w", err)
	}
	return model, nil
}

type predictCommand struct {
	modelArgument
	Data   []string `arg:"" help:"CSV, Parquet, .npy or .xlsx files with the model's inputs, or - for stdin."`
	Keep   []string `placeholder:"COL" help:"Columns to copy in front of the predictions; names or globs."`
	Status bool     `help:"Add a column that says in_range, out_of_range, defaulted or no_rule_fired."`
	fallbackFlag
	cli.DialectFlags
}

func (*predictCommand) Help() string {
	return `Columns are matched by name, and others are ignored. A classifier writes the class, then
the probability of each class. Where no rule fires the cells are empty, unless --fallback is given.
For a rule base, a cell may hold words, such as "very good", in place of a number. So it may for a
rulenet, which follows the centroids with each output's label, or "not known", and its set.

Examples:

	fuzzy predict model.json new.csv > predictions.csv
	cat new.csv | fuzzy predict model.json - --keep id,date --status
	fuzzy predict model.json export.csv --charset windows-1252 --missing -999`
}

func (c *predictCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	model, err := c.apply(model)
	if err != nil {
		return err
	}
	options := datasets.PredictOptions{Keep: c.Keep, Status: c.Status}
	notes, err := c.Dialect().PredictFiles(console.Out, model, c.Data, options)
	console.Notes(notes...)
	return err
}

type scoreCommand struct {
	modelArgument
	Data   []string `arg:"" help:"CSV, Parquet, .npy or .xlsx files with the inputs and targets, or - for stdin."`
	Weight string   `placeholder:"COL|balanced" help:"Weight the rows by a column, or so that every class counts the same."`
	JSON   bool     `help:"Print the scores as JSON."`
	fallbackFlag
	cli.DialectFlags
}

func (*scoreCommand) Help() string {
	return `Beside the model stands a baseline that always predicts the training mean, or the
commonest class.

Examples:

	fuzzy score model.json test.csv
	fuzzy score model.json test.csv --weight balanced --json`
}

func (c *scoreCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	model, err := c.apply(model)
	if err != nil {
		return err
	}
	table, err := c.Dialect().ReadFiles(c.Data, 0)
	if err != nil {
		return err
	}
	defer table.Close()
	score, notes, err := datasets.Score(model, table, c.Weight)
	if err != nil {
		return err
	}
	console.Notes(notes...)
	if c.JSON {
		return json.NewEncoder(console.Out).Encode(score)
	}
	baseline := cli.Baseline(score)
	if model.Schema().Outputs[0].Stated {
		baseline.Name = "middle of range"
	}
	return cli.PrintScores(console.Out, scoreTitle(filepath.Base(table.Name()), score.Rows), cli.NamedScore{Name: "model", Score: score}, baseline)
}

func scoreTitle(on string, rows int) string {
	return fmt.Sprintf("%s (rows: %d)", fuzzy.Printable(on), rows)
}

type exportCommand struct {
	modelArgument
	Output string `short:"o" required:"" placeholder:"PATH" help:"A folder for a Go package, or a .json, .fis or .fll file."`
}

func (*exportCommand) Help() string {
	return `The Go package needs only the standard library, and offers Predict(Input) (Output, error).
Exporting again replaces only the files that were generated. A .fis or .fll file gives the
model's predictions in MATLAB or fuzzylite; what the format cannot hold is refused. A file
replaces only one of its own kind, and never MODEL.

Examples:

	fuzzy export model.json -o ./powermodel
	fuzzy export model.json -o controller.fis
	fuzzy export tipper.fis -o tipper.fll`
}

func (c *exportCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	if err := cli.CheckOutput(c.Output, cli.KindByExtension(c.Output), c.Model); err != nil {
		return err
	}
	summary, err := formats.Export(model, c.Output)
	if err == nil {
		console.Notes(strings.Split(summary, "\n")...)
	}
	return err
}
