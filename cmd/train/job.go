package main

import (
	"cmp"
	"context"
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

	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/internal/mpi"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

const defaultOutput = "model.json"

type jobFlags struct {
	Output string `short:"o" placeholder:"FILE" help:"Where to save the model. By default model.json or, if that exists, model-2.json and so on."`
	JSON   bool   `help:"Print progress and the result as lines of JSON."`

	Device          string        `group:"Long and large jobs" default:"auto" enum:"auto,cpu,gpu" help:"cpu, gpu, or auto: a GPU for the work that is large enough to repay it."`
	Memory          string        `group:"Long and large jobs" placeholder:"SIZE" help:"The memory budget, such as 4GB. By default what the machine or the job's cgroup has."`
	CheckpointEvery time.Duration `group:"Long and large jobs" default:"1m" placeholder:"DURATION" help:"How often to save the job beside the model, as FILE.checkpoint (1m). With 0, only when it is stopped."`
	Resume          bool          `group:"Long and large jobs" help:"Carry on from the checkpoint, if there is one."`
}

func (f jobFlags) output() string     { return cmp.Or(f.Output, defaultOutput) }
func (f jobFlags) checkpoint() string { return f.output() + ".checkpoint" }

func (f jobFlags) partial() string {
	return strings.TrimSuffix(f.output(), filepath.Ext(f.output())) + ".partial.json"
}

// givenMemory is the budget that --memory gives, or 0.
func (f jobFlags) givenMemory() (int64, error) {
	if f.Memory == "" {
		return 0, nil
	}
	const least, most = 1e6, 1 << 60
	bytes, err := humanize.ParseBytes(f.Memory)
	if err != nil || bytes < least || bytes > most {
		return 0, cli.Usagef("--memory takes a size of at least 1MB with its unit, such as 500MB or 16GiB, not %q", f.Memory)
	}
	return int64(bytes), nil
}

// hostMemory is this process's budget: the one given, or its share of the machine. Ranks take the
// least of theirs, since the budget decides which rows are held in memory.
func (f jobFlags) hostMemory(given int64, world *mpi.World) (int64, error) {
	budget := given
	if budget == 0 {
		bytes := memory.TotalMemory()
		if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
			bytes = min(bytes, limit)
		}
		budget = int64(bytes) / int64(world.LocalSize())
		if f.Resume { // a requeued job may land on a larger machine
			budget = min(budget, cmp.Or(trainer.CheckpointMemory(f.checkpoint()), budget))
		}
	}
	if world == nil {
		return budget, nil
	}
	return mpi.Least(world, budget)
}

// limitGarbage makes the collector keep within a budget.
func limitGarbage(budget int64) {
	const runtimeNeeds = 64 << 20 // under this the collector would run without end
	if budget > 0 {
		debug.SetMemoryLimit(max(budget/10*8, runtimeNeeds))
	}
}

// untilSignalled is cancelled by Ctrl-C, SIGTERM or SIGHUP. A second Ctrl-C or SIGTERM ends the
// process at once, unless it is a rank, which may get one from both the scheduler and its launcher.
func untilSignalled(world *mpi.World) (context.Context, context.CancelFunc) {
	ctx, stopHangup := context.Background(), func() {}
	// A closing terminal may send several hangups. Under nohup they stay ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, stopHangup = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	if world == nil {
		context.AfterFunc(ctx, stop)
	}
	return ctx, func() {
		stop()
		stopHangup()
	}
}

// surviveClosedPipes makes printing to a closed pipe an error, in place of the end of the process.
func surviveClosedPipes() { signal.Ignore(syscall.SIGPIPE) }

// checkpointLog follows a job's checkpoint.
type checkpointLog struct {
	console *cli.Console
	// path is the file that the job can resume from, if there is one.
	path    string
	failing bool
}

// saved tells of a failure, unless the save before it failed too.
func (l *checkpointLog) saved(path string, err error) {
	if err == nil {
		l.path = path
	} else if !l.failing {
		l.console.Notes(fmt.Sprintf("the checkpoint was not saved: %v", err))
	}
	l.failing = err != nil
}
