// Train fits a fuzzy model to a table of measurements, and saves it for the fuzzy command. Run
// "train --help" for examples.
package main

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/internal/device"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

const description = `Train a fuzzy model on a CSV or TSV file.

Examples:

	train --example mackey-glass
	train plant.csv --target power -o model.json
	train digits.csv --classify --test digits-test.csv --rules 64
	train series.csv --terms 3 --method hybrid
	train --model rulenet --from rules.fll
	train log.csv --from controller.fis --freeze weights`

const defaultOutput = "model.json"

type command struct {
	dataFlags
	exampleFlags

	Output string `short:"o" placeholder:"FILE" help:"Where to save the model. By default model.json or, if that exists, model-2.json and so on."`
	JSON   bool   `help:"Print progress and the result as lines of JSON."`

	Model  string `group:"Model" placeholder:"KIND" help:"The kind of model: ${kinds}. By default sugeno."`
	Rules  *int   `group:"Model" placeholder:"N" help:"The number of rules: 32 clustered ones for sugeno, 15 for logic."`
	Terms  *int   `group:"Model" placeholder:"N" help:"The number of fuzzy sets on each input. For sugeno it makes a full grid of rules."`
	Hidden []int  `group:"Model" placeholder:"N" help:"The size of each hidden layer of a network."`

	Epochs *int   `group:"Training" placeholder:"N" help:"Passes over the rows. By default the budget grows with the data."`
	Batch  *int   `group:"Training" placeholder:"N" help:"Rows in a step."`
	Seed   uint64 `group:"Training" placeholder:"N" help:"The same seed gives the same model on one device (0)."`
	Device string `group:"Training" default:"auto" enum:"auto,cpu,gpu" help:"auto, cpu or gpu."`

	Sugeno      sugenoFlags      `embed:"" group:"Sugeno models"`
	Composition compositionFlags `embed:"" group:"Relations and logic networks"`
	RuleBase    ruleBaseFlags    `embed:"" group:"Rule bases"`
	Perceptron  perceptronFlags  `embed:"" group:"Perceptrons"`
}

func main() {
	device.AnswerProbe()
	os.Exit(cli.Run("train", description, new(command), kong.Vars{
		"kinds": strings.Join(trainer.Kinds(), ", "), "examples": strings.Join(exampleNames(), ", "),
	}))
}

func (c *command) Run(console *cli.Console) error {
	started := time.Now()
	options, spec, err := c.settings()
	if err != nil {
		return err
	}
	if err := c.checkOutput(); err != nil {
		return err
	}
	chosen, note, err := device.Open(c.Device)
	if err != nil {
		return err
	}
	defer chosen.Close()
	if options.Device = chosen; note != "" {
		console.Notes(note)
	}

	data, err := c.prepare(spec, options)
	if err != nil {
		return err
	}
	console.Notes(data.Notes...)
	report := newReporter(console, c.JSON)
	options.Progress = report.progress
	result, err := trainer.Train(context.Background(), data, options)
	if report.endProgress(); err != nil {
		return err
	}
	console.Notes(result.Notes...)
	if remark := examples[c.Example].remark; remark != nil {
		if text := remark(result); text != "" {
			result.Findings = append(result.Findings, text)
		}
	}

	path := c.Output
	if path == "" {
		path, err = result.Model.SaveNew(defaultOutput)
	} else {
		err = result.Model.Save(path)
	}
	if err != nil {
		return err
	}
	return report.result(outcome{Result: result, path: path, device: chosen.Name(), elapsed: time.Since(started)})
}

// settings checks the call, and fills in what an example chooses.
func (c *command) settings() (o trainer.Options, spec datasets.Spec, err error) {
	if err := c.checkSource(); err != nil {
		return o, spec, cli.Usagef("%w", err)
	}
	o, spec = trainer.Options{Kind: c.Model, Seed: c.Seed}, c.spec()
	o.Rules, o.Terms, o.Hidden = positive("--rules", c.Rules, &err), positive("--terms", c.Terms, &err), c.Hidden
	o.Epochs, o.Batch = positive("--epochs", c.Epochs, &err), positive("--batch", c.Batch, &err)
	err = cmp.Or(err, c.Sugeno.apply(&o), c.Composition.apply(&o), c.RuleBase.apply(&o), c.Perceptron.apply(&o))
	if configure := examples[c.Example].configure; configure != nil && err == nil {
		err = configure(&o, &spec)
	}
	if err != nil {
		return o, spec, err
	}
	if err := o.Check(); err != nil {
		return o, spec, cli.Usagef("%w", err)
	}
	return o, spec, nil
}

// positive returns a flag's value, or 0 if it was not given. It sets err for any other value up to 0.
func positive[T int | float64](flag string, value *T, err *error) T {
	if value == nil {
		return 0
	}
	if *value <= 0 {
		*err = cli.Usagef("%s must be more than 0, not %v", flag, *value)
	}
	return *value
}

// checkOutput finds, before the work, a model file that cannot be written or that is one of the data files.
func (c *command) checkOutput() error {
	if c.Output == "" {
		return fuzzy.CheckWritable(defaultOutput)
	}
	if output, err := os.Stat(c.Output); err == nil {
		for _, path := range []string{c.Data, c.Valid, c.Test} {
			if input, err := os.Stat(path); err == nil && os.SameFile(input, output) {
				return cli.Usagef("-o %s would replace the data: choose another name for the model", c.Output)
			}
		}
	}
	return fuzzy.CheckWritable(c.Output)
}
