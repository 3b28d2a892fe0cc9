package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

// checkOutput finds, before the work, a model file that cannot be written or that would replace what it must not.
func (c *command) checkOutput() error {
	extension := strings.ToLower(filepath.Ext(c.Output))
	if extension == ".fis" || extension == ".fll" || c.Output == "-" {
		const advice = "to convert that, run fuzzy export model.json -o NAME.fis"
		return cli.Usagef("-o %s: train saves a .json file; %s", c.Output, advice)
	}
	if c.Output != "" {
		inputs := append([]string{c.Valid, c.Test, c.RuleBase.From, c.SaveData}, c.Data...)
		if err := cli.CheckOutput(c.Output, cli.ModelFile, inputs...); err != nil {
			return err
		}
	}
	return fuzzy.CheckWritable(c.output())
}

// finish saves the model and prints the outcome. A failure of either does not prevent the other.
func (c *command) finish(console *cli.Console, report reporter, o outcome) error {
	var saveErr error
	o.path, saveErr = c.save(o.Result)
	printErr := report.result(o)
	if printErr != nil {
		onErr := &cli.Console{Out: console.Err, Err: console.Err}
		_ = newReporter(onErr, c.JSON, o.world).result(o) // there is nowhere else to print
		printErr = fmt.Errorf("cannot print the result: %w", printErr)
	}
	return errors.Join(printErr, saveErr)
}

// save returns where the model is, which after an error may be another place, or "".
func (c *command) save(result *trainer.Result) (string, error) {
	path, err := c.write(result.Model, c.output())
	if err == nil {
		c.removeLeftovers(result.Checkpoint)
		return path, nil
	}
	path = rescue(result.Model, c.output())
	outcome := fmt.Sprintf("The model is in %s instead.", path)
	if path == "" {
		outcome = "Nor could the model be saved in the current, the temporary or the home folder."
	}
	if result.Checkpoint != "" {
		outcome += fmt.Sprintf(" The checkpoint %s is kept, for --resume.", result.Checkpoint)
	}
	return path, fmt.Errorf("%w\n%s", err, outcome)
}

// write takes a free name unless the user chose one. Then it replaces only a model that is not an input.
func (c *command) write(model *fuzzy.Model, path string) (string, error) {
	if c.Output == "" {
		return model.SaveNew(path)
	}
	if !c.mayReplace(path) {
		return "", fmt.Errorf("cannot write %s: that would replace an input, or a file that is not a model", path)
	}
	return path, model.Save(path)
}

func (c *command) mayReplace(path string) bool {
	return cli.CheckOutput(path, cli.ModelFile, c.RuleBase.From) == nil
}

// rescue saves a model that could not be saved at path under a new name, in the first folder that
// takes it. It returns that name, or "".
func rescue(model *fuzzy.Model, path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + ".rescued.json"
	home, _ := os.UserHomeDir() // without one, this is the current folder again
	for _, folder := range []string{".", os.TempDir(), home} {
		if saved, err := model.SaveNew(filepath.Join(folder, name)); err == nil {
			return saved
		}
	}
	return ""
}

// removeLeftovers removes what stopped turns of a finished job left.
func (c *command) removeLeftovers(checkpoint string) {
	if checkpoint == "" {
		return
	}
	os.Remove(checkpoint)
	if c.Output != "" && c.mayReplace(c.partial()) {
		os.Remove(c.partial())
	}
}

// stopped saves the best model so far, and says what became of the job.
func (c *command) stopped(cause error, checkpoint string) error {
	var rest []string
	if stopped := new(trainer.Stopped); errors.As(cause, &stopped) {
		rest = append(rest, c.savePartial(stopped.Partial))
	}
	if errors.Is(cause, context.Canceled) {
		cause = errInterrupted
		if checkpoint != "" {
			rest = append(rest, fmt.Sprintf("To carry on, repeat the command with --resume, which reads %s.", checkpoint))
		}
	}
	if rest == nil {
		return cause
	}
	return fmt.Errorf("%w\n%s", cause, strings.Join(rest, " "))
}

// savePartial says where it saved the model of a job that stopped.
func (c *command) savePartial(model *fuzzy.Model) string {
	path, err := c.write(model, c.partial())
	if err != nil {
		path = rescue(model, c.partial())
	}
	if path == "" {
		return fmt.Sprintf("The best model so far could not be saved: %v.", err)
	}
	return fmt.Sprintf("The best model so far is in %s.", path)
}

var errInterrupted = errors.New("interrupted")
