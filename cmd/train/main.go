// Train fits a fuzzy model to a table of measurements, and saves it for the fuzzy command. Run
// "train --help" for examples.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/internal/device"
	"github.com/fuzzygrad/fuzzygrad/internal/mpi"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

const description = `Train a fuzzy model on a table of measurements, or on rules.

Examples:

	train --example mackey-glass
	train plant.csv --target power -o model.json
	train digits.csv --classify --test digits-test.csv --rules 64
	train series.csv --terms 3 --method hybrid
	train --model rulenet --from rules.fll
	train log.csv --from controller.fis --freeze weights`

type command struct {
	dataFlags
	exampleFlags
	jobFlags

	Model  string `group:"Model" placeholder:"KIND" help:"The kind of model: ${kinds}. By default sugeno."`
	Rules  *int   `group:"Model" placeholder:"N" help:"The number of rules. By default 15 for logic, or more for many classes; sugeno searches for it, or takes 32 with --method, --epochs or --batch."`
	Terms  *int   `group:"Model" placeholder:"N" help:"The number of fuzzy sets on each input. For sugeno it makes a full grid of rules."`
	Hidden []int  `group:"Model" placeholder:"N" help:"The size of each hidden layer of a network."`

	Epochs *int   `group:"Training" placeholder:"N" help:"Passes over the rows. By default the budget grows with the data."`
	Batch  *int   `group:"Training" placeholder:"N" help:"Rows in a step."`
	Seed   uint64 `group:"Training" placeholder:"N" help:"The same seed gives the same model on one device (0)."`

	Sugeno      sugenoFlags      `embed:"" group:"Sugeno models"`
	Composition compositionFlags `embed:"" group:"Relations and logic networks"`
	RuleBase    ruleBaseFlags    `embed:"" group:"Rule bases"`
	Perceptron  perceptronFlags  `embed:"" group:"Perceptrons"`

	devices *devices
}

func main() {
	device.AnswerProbe()
	surviveClosedPipes()
	os.Exit(cli.Run("train", description, new(command), kong.Vars{
		"kinds": strings.Join(trainer.Kinds(), ", "), "examples": strings.Join(exampleNames(), ", "),
	}))
}

func (c *command) Run(console *cli.Console) error {
	options, spec, err := c.settings()
	if err != nil {
		return err
	}
	c.devices = findDevices(c.Device)
	defer c.devices.close()
	world, err := mpi.Join()
	if err != nil {
		return err
	}
	if world == nil {
		return c.train(console, options, spec, nil)
	}
	c.trainAsRank(console, options, spec, world)
	return nil
}

// trainAsRank ends the process if the job fails.
func (c *command) trainAsRank(console *cli.Console, options trainer.Options, spec datasets.Spec, world *mpi.World) {
	options.Ranks = world
	own := console
	if world.Rank() > 0 {
		own = &cli.Console{Out: io.Discard, Err: io.Discard}
	}
	// The ranks agree on an interruption. After any other error the rest may be waiting for this one.
	// Either way the message comes first, since the launcher may cut off what comes after.
	err := c.train(own, options, spec, world)
	if errors.Is(err, errInterrupted) {
		own.Notes("train: " + err.Error())
		world.Leave()
		os.Exit(1)
	}
	if err != nil {
		console.Notes(fmt.Sprintf("train: rank %d: %v", world.Rank(), err))
		world.Abort(1)
	}
	world.Leave()
}

func (c *command) train(console *cli.Console, options trainer.Options, spec datasets.Spec, world *mpi.World) error {
	started, writes := time.Now(), world == nil || world.Rank() == 0
	if err := c.equip(console, &options, world); err != nil {
		return err
	}
	spec.Memory = options.Memory
	console.Notes(c.RuleBase.notes...)
	if writes {
		if err := c.checkOutput(); err != nil {
			return err
		}
	}
	if !writes {
		c.SaveData = ""
	}
	data, err := c.prepare(spec, options)
	if err != nil {
		return err
	}
	defer data.Close()
	console.Notes(data.Notes...)

	report := newReporter(console, c.JSON, world)
	checkpoint := checkpointLog{console: console}
	options.Saved, options.Progress = checkpoint.saved, report.progress
	options.Planned = func(size string) { console.Notes("training " + size) }
	options.Started = func(start trainer.Start) {
		checkpoint.path = start.Checkpoint
		c.noteStart(console, start)
		report.start(start)
	}
	ctx, stop := untilSignalled(world)
	defer stop()
	result, err := trainer.Train(ctx, data, options)
	report.endProgress()
	switch {
	case !writes && errors.Is(err, context.Canceled):
		return errInterrupted
	case !writes:
		return err
	case err != nil:
		return c.stopped(err, checkpoint.path)
	}

	console.Notes(result.Notes...)
	if remark := examples[c.Example].remark; remark != nil {
		if text := remark(result); text != "" {
			result.Findings = append(result.Findings, text)
		}
	}
	o := outcome{Result: result, device: c.devices.used(console), elapsed: time.Since(started), world: world}
	return c.finish(console, report, o)
}

// equip gives a job its devices and its memory budget.
func (c *command) equip(console *cli.Console, options *trainer.Options, world *mpi.World) (err error) {
	if err := c.devices.open(console, world); err != nil {
		return err
	}
	options.Device, options.Accelerator = c.devices.main, c.devices.accelerator
	options.Memory, err = c.hostMemory(options.Memory, world)
	limitGarbage(options.Memory)
	return err
}

func (c *command) noteStart(console *cli.Console, start trainer.Start) {
	switch found := start.Checkpoint != ""; {
	case found && c.Resume:
		console.Notes(fmt.Sprintf("resuming from %s, after step %d", start.Checkpoint, start.FirstStep))
	case c.Resume:
		console.Notes(fmt.Sprintf("there is no %s, so starting afresh", c.checkpoint()))
	case found:
		console.Notes(fmt.Sprintf("starting afresh, although this job left %s: --resume would carry on from it", start.Checkpoint))
	}
}

// settings checks the call, and fills in what an example chooses.
func (c *command) settings() (o trainer.Options, spec datasets.Spec, err error) {
	if err := c.checkSource(); err != nil {
		return o, spec, cli.Usagef("%w", err)
	}
	o, spec = trainer.Options{Kind: c.Model, Seed: c.Seed, CrossValidate: c.CrossValidate}, c.spec()
	if o.Memory, err = c.givenMemory(); err != nil {
		return o, spec, err
	}
	o.Checkpoint, o.CheckpointEvery, o.Resume = c.checkpoint(), c.CheckpointEvery, c.Resume
	o.Rules, o.Terms, o.Hidden = positive("--rules", c.Rules, &err), positive("--terms", c.Terms, &err), c.Hidden
	o.Epochs, o.Batch = positive("--epochs", c.Epochs, &err), positive("--batch", c.Batch, &err)
	c.Composition.apply(&o)
	err = cmp.Or(err, c.Sugeno.apply(&o), c.RuleBase.apply(&o), c.Perceptron.apply(&o))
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
