package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/internal/mpi"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

const defaultOutput = "model.json"

type jobFlags struct {
	Output string `short:"o" placeholder:"FILE" help:"Where to save the model. By default model.json or, if that exists, model-2.json and so on."`
	JSON   bool   `help:"Print progress and the result as lines of JSON."`

	Device          string        `group:"Long and large jobs" default:"auto" enum:"auto,cpu,gpu" help:"auto, cpu or gpu."`
	Memory          string        `group:"Long and large jobs" placeholder:"SIZE" help:"The memory budget, such as 4GB. By default what the machine or the job's cgroup has."`
	CheckpointEvery time.Duration `group:"Long and large jobs" default:"1m" placeholder:"DURATION" help:"How often to save the job beside the model, as FILE.checkpoint (1m). With 0, only when it is stopped."`
	Resume          bool          `group:"Long and large jobs" help:"Carry on from the checkpoint, if there is one."`
}

func (f jobFlags) output() string     { return cmp.Or(f.Output, defaultOutput) }
func (f jobFlags) checkpoint() string { return f.output() + ".checkpoint" }

func (f jobFlags) partial() string {
	return strings.TrimSuffix(f.output(), filepath.Ext(f.output())) + ".partial.json"
}

// hostMemory is this process's budget.
func (f jobFlags) hostMemory() (int64, error) {
	if f.Memory == "" {
		bytes := memory.TotalMemory()
		if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
			bytes = min(bytes, limit)
		}
		budget := int64(bytes) / int64(mpi.LocalSize())
		if f.Resume { // a requeued job may land on a larger machine
			budget = min(budget, cmp.Or(trainer.CheckpointMemory(f.checkpoint()), budget))
		}
		return budget, nil
	}
	const least, most = 1e6, 1 << 60
	bytes, err := humanize.ParseBytes(f.Memory)
	if err != nil || bytes < least || bytes > most {
		return 0, cli.Usagef("--memory takes a size of at least 1MB with its unit, such as 500MB or 16GiB, not %q", f.Memory)
	}
	return int64(bytes), nil
}

// limitGarbage makes the collector keep within a budget.
func limitGarbage(budget int64) {
	const runtimeNeeds = 64 << 20 // under this the collector would run without end
	if budget > 0 {
		debug.SetMemoryLimit(max(budget/10*8, runtimeNeeds))
	}
}

// checkOutput finds, before the work, a model file that cannot be written or that would replace what it must not.
func (c *command) checkOutput() error {
	if extension := strings.ToLower(filepath.Ext(c.Output)); extension == ".fis" || extension == ".fll" || c.Output == "-" {
		return cli.Usagef("-o %s: train saves a .json file; to convert that, run fuzzy export model.json -o NAME.fis", c.Output)
	}
	if c.Output != "" {
		inputs := append([]string{c.Valid, c.Test, c.RuleBase.From, c.SaveData}, c.Data...)
		if err := cli.CheckOutput(c.Output, cli.ModelFile, inputs...); err != nil {
			return err
		}
	}
	return fuzzy.CheckWritable(c.output())
}

// untilSignalled is cancelled by Ctrl-C or SIGTERM. A second signal ends the process at once, unless
// it is a rank, which may get one from both the scheduler and its launcher.
func untilSignalled(world *mpi.World) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if world == nil {
		context.AfterFunc(ctx, stop)
	}
	return ctx, stop
}

// save writes the model, and then removes what stopped runs of the job left.
func (f jobFlags) save(result *trainer.Result) (path string, err error) {
	if path, err = f.write(result.Model, f.output()); err == nil && result.Checkpoint != "" {
		os.Remove(result.Checkpoint)
		os.Remove(result.Checkpoint + ".tmp")
		if f.Output != "" {
			os.Remove(f.partial())
		}
	}
	return path, err
}

// write replaces a file only if the user chose its name.
func (f jobFlags) write(model *fuzzy.Model, path string) (string, error) {
	if f.Output == "" {
		return model.SaveNew(path)
	}
	return path, model.Save(path)
}

// stopped saves the best model so far, and says what became of the job.
func (f jobFlags) stopped(cause error) error {
	var rest []string
	if stopped := new(trainer.Stopped); errors.As(cause, &stopped) {
		if path, err := f.write(stopped.Partial, f.partial()); err != nil {
			rest = append(rest, fmt.Sprintf("The best model so far could not be saved: %v.", err))
		} else {
			rest = append(rest, fmt.Sprintf("The best model so far is in %s.", path))
		}
	}
	if errors.Is(cause, context.Canceled) {
		cause, rest = errInterrupted, append(rest, "To carry on, repeat the command with --resume.")
	}
	if rest == nil {
		return cause
	}
	return fmt.Errorf("%w\n%s", cause, strings.Join(rest, " "))
}

var errInterrupted = errors.New("interrupted")
