package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

type dataFlags struct {
	Data []string `arg:"" optional:"" help:"CSV, TSV, Parquet, .npy or .xlsx files, or globs, which make one table; - is the standard input."`

	Target   []string `group:"Columns" placeholder:"COL" help:"The columns to predict, by name or glob. By default the last."`
	Ignore   []string `group:"Columns" placeholder:"COL" help:"Columns to leave out."`
	Text     []string `group:"Columns" placeholder:"COL" help:"Columns of categories that look like numbers."`
	Classify bool     `group:"Columns" xor:"task" help:"Take the target as classes, even if they are numerals."`
	Regress  bool     `group:"Columns" xor:"task" help:"Take the target as numbers, even if they are 0 and 1."`
	Weight   string   `group:"Columns" placeholder:"COL|balanced" help:"Weight rows by a column, or so that all classes count the same."`

	cli.DialectFlags

	PlainInputs bool `group:"Columns" help:"Take numbers as they are: no outlier is clipped, and no code or missing number becomes a condition."`

	KeepOutliers bool `group:"Columns" help:"Give full weight to far targets that no input explains, such as typos and codes."`

	Test  string             `group:"Scores" placeholder:"FILE" help:"Score on these rows, which never steer training."`
	Valid string             `group:"Scores" placeholder:"FILE" help:"Validate on these rows, instead of setting some aside."`
	Split datasets.Split     `group:"Scores" placeholder:"random|time" help:"Set aside random rows, or the latest. By default the latest if there are dates or the rows are a log."`
	Time  string             `group:"Scores" placeholder:"COL" help:"The column of dates or numbers that says which rows are the latest."`
	Dates datasets.DateOrder `group:"Scores" placeholder:"dmy|mdy" help:"How to read a date such as 03/04/2024. By default as the column's other dates."`
	Group string             `group:"Scores" placeholder:"COL" help:"Keep rows with the same value together, in training or in validation."`

	CrossValidate bool `group:"Scores" default:"true" negatable:"" help:"Repeat the job on folds of the rows, for a sound score, if they are few or an id repeats."`
}

func (c *command) checkSource() error {
	_, known := examples[c.Example]
	switch {
	case len(c.Data) == 0 && c.Example == "" && c.RuleBase.needsData():
		return errors.New("give a data file, or --example NAME")
	case len(c.Data) > 0 && c.Example != "":
		return errors.New("give a data file or --example, not both")
	case c.Example != "" && !known:
		return fmt.Errorf("there is no example %q: choose from %s", c.Example, strings.Join(exampleNames(), ", "))
	}
	return c.checkExample()
}

func (c *command) spec() datasets.Spec {
	spec := datasets.Spec{Targets: c.Target, Ignore: c.Ignore, Text: c.Text, Weight: c.Weight, Split: c.Split, Group: c.Group, Seed: c.Seed}
	spec.KeepOutliers = c.KeepOutliers
	spec.Time, spec.Dates = c.Time, c.Dates
	spec.PlainInputs = c.PlainInputs
	if c.Classify {
		spec.Task = datasets.Classify
	} else if c.Regress {
		spec.Task = datasets.Regress
	}
	return spec
}

func (c *command) prepare(spec datasets.Spec, options trainer.Options) (*datasets.Data, error) {
	var table *datasets.Table
	var err error
	if c.Example != "" {
		table, spec.Test, err = c.generate()
	} else if len(c.Data) > 0 {
		table, err = c.Dialect().ReadFiles(c.Data, spec.Memory)
	}
	if err == nil && c.Valid != "" {
		spec.Valid, err = c.Dialect().ReadFiles([]string{c.Valid}, spec.Memory)
	}
	if err == nil && c.Test != "" {
		spec.Test, err = c.Dialect().ReadFiles([]string{c.Test}, spec.Memory)
	}
	defer table.Close()
	defer spec.Valid.Close()
	defer spec.Test.Close()
	if err != nil {
		return nil, err
	}
	return trainer.Prepare(table, spec, options)
}
