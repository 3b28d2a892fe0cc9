package main

import (
	"errors"
	"path/filepath"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/report"
)

type reportCommand struct {
	modelArgument
	Data   []string `arg:"" optional:"" help:"Files with the model's inputs and, for scores, its targets; - for stdin."`
	Output string   `short:"o" required:"" placeholder:"FILE" help:"An .html file for the page, or an .svg or .png file for one plot."`
	Plot   string   `placeholder:"NAME" help:"The one plot to draw: surface, fit, confusion, coverage, learning, relation or sets:COLUMN."`
	cli.DialectFlags
}

func (*reportCommand) Help() string {
	return `The page stands alone and uses no network. It shows the response surface, the rules ranked by
how much of the data each carries, the membership functions, where no rule fires and the learning
curve. DATA adds histograms and, with targets, the scores. For one of several outputs, name the
plot surface:OUTPUT or fit:OUTPUT.

Examples:

	fuzzy report model.json test.csv -o report.html
	fuzzy report tipper.fis -o tipper.html
	fuzzy report model.json test.csv --plot sets:temperature -o temperature.svg`
}

func (a *modelArgument) newReport(model *fuzzy.Model, data []string, dialect datasets.Dialect) (*report.Report, error) {
	var table *datasets.Table
	if len(data) > 0 {
		var err error
		if table, err = dialect.ReadFiles(data, 0); err != nil {
			return nil, err
		}
		defer table.Close()
	}
	return report.New(filepath.Base(a.Model), model, table)
}

func (c *reportCommand) Run(console *cli.Console, model *fuzzy.Model) error {
	if err := cli.CheckOutput(c.Output, cli.KindByExtension(c.Output), append(c.Data, c.Model)...); err != nil {
		return err
	}
	r, err := c.newReport(model, c.Data, c.Dialect())
	if err != nil {
		return err
	}
	if err := r.Save(c.Output, c.Plot); errors.Is(err, report.ErrChoice) {
		return cli.Usagef("%w", err)
	} else if err != nil {
		return err
	}
	console.Notes(append(r.Notes, "wrote "+c.Output)...)
	return nil
}
