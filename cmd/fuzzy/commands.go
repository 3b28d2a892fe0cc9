package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
)

// modelArgument is the first argument of every command.
type modelArgument struct {
	Model string `arg:"" help:"The model: a .json file from train, a MATLAB .fis or a fuzzylite .fll."`
}

// ProvideModel is called by kong, and lets a command's Run take the model that its first argument names.
func (a *modelArgument) ProvideModel() (*fuzzy.Model, error) { return formats.Load(a.Model) }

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
	Data []string `arg:"" help:"CSV, Parquet, .npy or .xlsx files with the model's inputs, or - for stdin."`
	Keep []string `placeholder:"COL" help:"Columns to copy in front of the predictions; names or globs."`
	fallbackFlag
}

func (*predictCommand) Help() string {
	return `Columns are matched by name, and others are ignored. A classifier writes the class, then
the probability of each class. Where no rule fires the cells are empty, unless --fallback is given.
For a rule base, a cell may hold words, such as "very good", in place of a number. So it may for a
rulenet, which follows the centroids with each output's label, or "not known", and its set.

Examples:

	fuzzy predict model.json new.csv > predictions.csv
	cat new.csv | fuzzy predict model.json - --keep id,date`
}

func (c *predictCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	model, err := c.apply(model)
	if err != nil {
		return err
	}
	notes, err := datasets.PredictFiles(console.Out, model, c.Data, c.Keep)
	console.Notes(notes...)
	return err
}

type scoreCommand struct {
	modelArgument
	Data   []string `arg:"" help:"CSV, Parquet, .npy or .xlsx files with the inputs and targets, or - for stdin."`
	Weight string   `placeholder:"COL|balanced" help:"Weight the rows by a column, or so that every class counts the same."`
	JSON   bool     `help:"Print the scores as JSON."`
	fallbackFlag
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
	table, err := datasets.ReadFiles(c.Data, 0)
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

// exactFlags choose between the forms in which rules are printed.
type exactFlags struct {
	Exact bool `help:"Print a Sugeno model's rules in full: every condition, and the equations."`
	JSON  bool `help:"Print JSON, which holds the exact rules."`
}

type rulesCommand struct {
	modelArgument
	Data []string `arg:"" optional:"" help:"Files with inputs and targets, on which to score the printed rules."`
	exactFlags
}

func (*rulesCommand) Help() string {
	return `sugeno: a rule leads with the conditions that set it apart, and gives its conclusion at its
centre. With --exact, each condition is a Gaussian set, shown as (centre ± width) in the input's units.
A rule fires as the product of its conditions' grades, and the result is the mean of the
conclusions, weighted by firing. [origin=japan] is 1 for that category, and otherwise 0.

logic: the rules are read off the weights, one to a line. Under them stand the meanings of
their labels, and how well the list alone scores: in training, or on DATA.

rulebase (and any .fis or .fll): the rules, one to a line, then the terms of each variable.

relation: the matrix, or its corner if it is large.

rulenet: the rules that it learnt, their labels at its points, and its modus ponens error.

membership: the grades along each input.

Examples:

	fuzzy rules model.json
	fuzzy rules model.json --exact
	fuzzy rules model.json test.csv --json`
}

func (c *rulesCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	list, scores := model.RuleList()
	if len(c.Data) > 0 {
		table, err := datasets.ReadFiles(c.Data, 0)
		if err != nil {
			return err
		}
		defer table.Close()
		whole, _, err := datasets.Score(model, table, "")
		if err != nil {
			return err
		}
		alone, notes, err := datasets.Score(list, table, "")
		if err != nil {
			return err
		}
		console.Notes(notes...)
		scores = fuzzy.NewListScores(filepath.Base(table.Name()), whole, alone)
	}
	if c.JSON {
		return model.WriteRulesJSON(console.Out, scores)
	}
	write := model.WriteAbridgedRules
	if c.Exact {
		write = model.WriteRules
	}
	if err := write(console.Out); err != nil || scores == nil {
		return err
	}
	return cli.PrintListScores(console.Out, "\n"+scoreTitle(scores.On, scores.Rows), model.Schema(), scores)
}

type explainCommand struct {
	modelArgument
	Values []string `arg:"" optional:"" name:"name=value" help:"A value for each input; NAME=NA for a missing one."`
	Top    uint16   `default:"5" placeholder:"N" help:"How many rules to spell out (5); the rest are summed on one line."`
	exactFlags
}

func (*explainCommand) Help() string {
	return `The rules are listed by their part in the decision. A Sugeno model's contributions sum to
the result or, for a classifier, to the scores of the classes. For a relation, each output is
shown with the input that decides it.

Examples:

	fuzzy explain model.json temperature=21 humidity=60
	fuzzy explain model.json 'engine size=1.6' origin=japan weight=NA --top 3
	fuzzy explain tipper.fis service='very good' food=8`
}

func (c *explainCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	values := map[string]any{}
	for _, argument := range c.Values {
		name, value, ok := splitAssignment(argument, model.Schema())
		if !ok {
			return cli.Usagef("%q is not NAME=VALUE", argument)
		}
		name = datasets.InputNamed(model.Schema(), name)
		if _, again := values[name]; again {
			return cli.Usagef("%q is given twice", name)
		}
		values[name] = value
	}
	model, row, err := model.Read(values)
	if err != nil {
		return cli.Usagef("%w", err)
	}
	explain := model.Explain
	if !c.Exact && !c.JSON {
		explain = model.ExplainAbridged
	}
	explanation, err := explain(row, int(c.Top))
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(console.Out).Encode(explanation)
	}
	_, err = fmt.Fprint(console.Out, explanation)
	return err
}

// splitAssignment splits NAME=VALUE, where either may hold an equals sign of its own.
func splitAssignment(argument string, schema fuzzy.Schema) (name, value string, ok bool) {
	for _, input := range schema.Inputs {
		if rest, found := strings.CutPrefix(argument, input.Name+"="); found && len(input.Name) > len(name) {
			name, value = input.Name, rest
		}
	}
	if name == "" {
		return strings.Cut(argument, "=")
	}
	return name, value, true
}

type exportCommand struct {
	modelArgument
	Output string `short:"o" required:"" placeholder:"PATH" help:"A folder for a Go package, or a .json, .fis or .fll file."`
}

func (*exportCommand) Help() string {
	return `The Go package needs only the standard library, and offers Predict(Input) (Output, error).
Exporting again replaces only the files that were generated. A .fis or .fll file gives the
model's predictions in MATLAB or fuzzylite; what the format cannot hold is refused.

Examples:

	fuzzy export model.json -o ./powermodel
	fuzzy export model.json -o controller.fis
	fuzzy export tipper.fis -o tipper.fll`
}

func (c *exportCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	summary, err := formats.Export(model, c.Output)
	if err == nil {
		console.Notes(strings.Split(summary, "\n")...)
	}
	return err
}
