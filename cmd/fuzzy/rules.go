package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
)

// exactFlags choose between the forms in which rules are printed.
type exactFlags struct {
	Exact bool `help:"Print a Sugeno model's rules in full: every condition, and the equations."`
	JSON  bool `help:"Print JSON, which holds the exact rules."`
}

type rulesCommand struct {
	modelArgument
	Data []string `arg:"" optional:"" help:"Files with inputs and targets, on which to score the printed rules."`
	Top  uint16   `placeholder:"N" help:"Print only the N rules that carry most of DATA, which then needs no targets, or of made-up rows."`
	exactFlags
	cli.DialectFlags
}

func (*rulesCommand) Help() string {
	return `Each kind of model has its own layout. Rules that are read off a network's weights are followed
by how well they score alone: in training, or on DATA.

A Sugeno rule leads with the conditions that set it apart, and gives the model's answer at its
centre. With --exact, each condition is a Gaussian set, shown as (centre ± width) in the input's units.
A rule fires as the product of its conditions' grades, and the result is the mean of the
conclusions, weighted by firing. [origin=japan] is 1 for that category, and otherwise 0.

Examples:

	fuzzy rules model.json
	fuzzy rules model.json train.csv --top 10
	fuzzy rules model.json --exact
	fuzzy rules model.json test.csv --json`
}

func (c *rulesCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	if c.Top > 0 {
		return c.rank(console, model)
	}
	list, scores := model.RuleList()
	if len(c.Data) > 0 {
		table, err := c.Dialect().ReadFiles(c.Data, 0)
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
	if err := write(console.Out); err != nil {
		return err
	}
	const many = 40
	if survey := model.Survey(); survey.Rules > many && survey.Relation == nil {
		console.Notes(fmt.Sprintf("that was %d rules; for those that carry most of your rows: fuzzy rules %s DATA --top 10", survey.Rules, c.Model))
	}
	if scores == nil {
		return nil
	}
	return cli.PrintListScores(console.Out, "\n"+scoreTitle(scores.On, scores.Rows), model.Schema(), scores)
}

func (c *rulesCommand) rank(console *cli.Console, model *fuzzy.Model) error {
	if c.JSON {
		return cli.Usagef("--json writes every rule, so it cannot go with --top")
	}
	r, err := c.newReport(model, c.Data, c.Dialect())
	if err != nil {
		return err
	}
	console.Notes(r.Notes...)
	return r.WriteRanking(console.Out, int(c.Top), c.Exact)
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
		if rest, found := strings.CutPrefix(argument, input.Name); found && strings.HasPrefix(rest, "=") && len(input.Name) > len(name) {
			name, value = input.Name, rest[1:]
		}
	}
	if name == "" {
		return strings.Cut(argument, "=")
	}
	return name, value, true
}
