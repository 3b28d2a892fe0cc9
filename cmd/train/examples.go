package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

type exampleFlags struct {
	Example  string `group:"Generated data" placeholder:"NAME" help:"Train on generated data: ${examples}."`
	Rows     int    `group:"Generated data" placeholder:"N" help:"The number of rows, for an example of any size such as friedman."`
	Inputs   int    `group:"Generated data" placeholder:"N" help:"The number of inputs, likewise."`
	SaveData string `group:"Generated data" placeholder:"FILE" help:"Also write the example's training rows to this new CSV file."`
}

// example is a job on generated data.
type example struct {
	// tables may return nil for either.
	tables func(exampleFlags) (train, test *datasets.Table)
	// leastInputs is 0 for an example of a fixed size, which takes neither --rows nor --inputs.
	leastInputs int
	// configure, if set, changes the defaults.
	configure func(*trainer.Options, *datasets.Spec) error
	// remark, if set, puts the result in context.
	remark func(*trainer.Result) string
}

// examples has a row for each, which the file for its kind of model adds.
var examples = map[string]example{}

func exampleNames() []string { return slices.Sorted(maps.Keys(examples)) }

func (f exampleFlags) checkExample() error {
	switch least := examples[f.Example].leastInputs; {
	case least == 0 && (f.Rows != 0 || f.Inputs != 0):
		return errors.New("--rows and --inputs are for examples of any size, such as --example friedman")
	case f.Example == "" && f.SaveData != "":
		return errors.New("--save-data is for --example")
	case f.Rows < 0 || f.Inputs != 0 && f.Inputs < least:
		return fmt.Errorf("--example %s needs at least 1 row and %d inputs", f.Example, least)
	}
	return nil
}

func (f exampleFlags) generate() (train, test *datasets.Table, err error) {
	train, test = examples[f.Example].tables(f)
	if f.SaveData == "" {
		return train, test, nil
	}
	if train == nil {
		return nil, nil, fmt.Errorf("--example %s has no rows to save", f.Example)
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
