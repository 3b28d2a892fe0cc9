package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

type exampleFlags struct {
	Example  string `group:"Generated data" placeholder:"NAME" help:"Train on generated data: ${examples}."`
	Rows     int    `group:"Generated data" placeholder:"N" help:"The rows of the friedman example (10000)."`
	Inputs   int    `group:"Generated data" placeholder:"N" help:"The inputs of the friedman example (10), of which 5 matter."`
	SaveData string `group:"Generated data" placeholder:"FILE" help:"Also write the example's training rows to this new CSV file."`
}

// example is a job on generated data.
type example struct {
	tables func(exampleFlags) (train, test *datasets.Table)
	// configure, if set, changes the defaults.
	configure func(*trainer.Options)
	// remark, if set, puts the result in context.
	remark func(*trainer.Result) string
}

var examples = map[string]example{
	"mackey-glass": {
		tables: func(exampleFlags) (train, test *datasets.Table) { return datasets.MackeyGlass() },
		configure: func(o *trainer.Options) {
			if o.Rules == 0 && o.Terms == 0 {
				o.Terms = 2
			}
		},
		remark: func(r *trainer.Result) string {
			return fmt.Sprintf("The test RMSE is %.4f of the series' standard deviation; the figure quoted for ANFIS is 0.007.", math.Sqrt(1-r.Test.Model.R2[0]))
		},
	},
	"friedman": {
		tables: func(f exampleFlags) (train, test *datasets.Table) {
			const testRows = 10_000
			inputs := cmp.Or(f.Inputs, 10)
			return datasets.Friedman(cmp.Or(f.Rows, 10_000), inputs, 1), datasets.Friedman(testRows, inputs, 2)
		},
		remark: func(*trainer.Result) string {
			return "The noise in the target makes an RMSE of about 1 the best possible."
		},
	},
}

func exampleNames() []string { return slices.Sorted(maps.Keys(examples)) }

func (f exampleFlags) checkExample() error {
	switch {
	case f.Example != "friedman" && (f.Rows != 0 || f.Inputs != 0):
		return errors.New("--rows and --inputs are for --example friedman")
	case f.Example == "" && f.SaveData != "":
		return errors.New("--save-data is for --example")
	case f.Rows < 0 || f.Inputs != 0 && f.Inputs < 5:
		return errors.New("--example friedman needs at least 1 row and 5 inputs")
	}
	return nil
}

func (f exampleFlags) generate() (train, test *datasets.Table, err error) {
	train, test = examples[f.Example].tables(f)
	if f.SaveData == "" {
		return train, test, nil
	}
	file, err := os.OpenFile(f.SaveData, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, nil, fmt.Errorf("--save-data needs a new file: %w", err)
	}
	if err = cmp.Or(train.WriteCSV(file), file.Close()); err != nil {
		err = errors.Join(err, os.Remove(f.SaveData))
	}
	return train, test, err
}
