package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/internal/mpi"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

// outcome is a finished job.
type outcome struct {
	*trainer.Result
	path, device string
	elapsed      time.Duration
	world        *mpi.World
}

// reporter shows a job's progress and its outcome.
type reporter interface {
	start(trainer.Start)
	progress(trainer.Progress)
	endProgress()
	result(outcome) error
}

func newReporter(console *cli.Console, asJSON bool, world *mpi.World) reporter {
	if asJSON {
		r := jsonReporter{out: json.NewEncoder(console.Out), ranks: 1}
		if world != nil {
			r.ranks = world.Size()
		}
		return r
	}
	file, isFile := console.Err.(*os.File)
	return &textReporter{Console: console, terminal: isFile && term.IsTerminal(int(file.Fd()))}
}

// textReporter draws a bar on a terminal, and elsewhere writes a few lines for each run.
type textReporter struct {
	*cli.Console
	terminal bool
	phase    trainer.Phase
	bar      *progressbar.ProgressBar
	lines    int
	// The phase was at firstStep when it began, which is when the report before it came.
	firstStep     int
	began, latest time.Time
	// A line is also due when the latest, at printed, is older than patience.
	printed  time.Time
	patience time.Duration
}

func (r *textReporter) start(trainer.Start) {
	r.latest = time.Now()
	r.printed, r.patience = r.latest, time.Second
}

func (r *textReporter) progress(p trainer.Progress) {
	if p.Phase != r.phase {
		r.endProgress()
		r.phase, r.lines, r.firstStep, r.began = p.Phase, 0, p.Step-p.Stride, r.latest
	}
	losses := fmt.Sprintf("loss %.4g", p.Loss)
	if !math.IsNaN(p.Validation) {
		losses += fmt.Sprintf(", validation %.4g", p.Validation)
	}
	r.latest = time.Now()
	perStep := r.latest.Sub(r.began).Seconds() / float64(max(1, p.Step-r.firstStep))
	left := time.Duration(perStep * float64(p.Steps-p.Step) * float64(time.Second)).Round(time.Second)
	place := fmt.Sprintf("step %d of %d", p.Step, p.Steps)
	if p.Batch == 0 {
		place, losses = fmt.Sprint(100*p.Step/p.Steps, "%"), losses+fmt.Sprintf(", at most %s left", left)
	} else {
		losses += fmt.Sprintf(", %s rows/s, %s left", strings.ReplaceAll(humanize.SIWithDigits(float64(p.Batch)/perStep, 1, ""), " ", ""), left)
	}
	if !r.terminal {
		const linesPerRun = 3
		due := p.Step * linesPerRun / p.Steps
		if p.Phase == trainer.Searching { // which may end at any point
			due++
		}
		if late := r.latest.Sub(r.printed) >= r.patience; late || due > r.lines {
			if late {
				r.patience = min(2*r.patience, time.Minute)
			}
			r.lines, r.printed = due, r.latest
			fmt.Fprintf(r.Err, "%s: %s, %s\n", p.Phase, place, losses)
		}
		return
	}
	if r.bar == nil {
		r.bar = progressbar.NewOptions(p.Steps, progressbar.OptionSetWriter(r.Err), progressbar.OptionSetWidth(10),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(50*time.Millisecond))
	}
	r.bar.Describe(fmt.Sprintf("%s: %s", p.Phase, losses))
	_ = r.bar.Set(p.Step) // a bar that cannot be drawn is no reason to stop
}

func (r *textReporter) endProgress() {
	if r.bar != nil {
		_ = r.bar.Finish()
		r.bar = nil
	}
}

func (r *textReporter) result(o outcome) error {
	work := fmt.Sprintf("%.2f s on %s", o.elapsed.Seconds(), o.device)
	if o.Steps > 0 {
		work = english.Plural(o.Steps, "step", "") + ", " + work
	}
	fmt.Fprintf(r.Out, "Trained %s: %s.\n", o.Summary, work)
	if o.world != nil {
		fmt.Fprintf(r.Out, "%d ranks shared each batch, and rank 0 spent %.0f%% of the time in the all-reduce.\n", o.world.Size(), 100*o.world.Waited.Seconds()/o.elapsed.Seconds())
	}
	if err := printScores(r.Out, o.Result); err != nil {
		return err
	}
	fmt.Fprintln(r.Out)
	for _, finding := range o.Findings {
		fmt.Fprintln(r.Out, finding)
	}
	for _, verdict := range o.Verdicts {
		fmt.Fprintln(r.Out, "Verdict:", verdict.Problem, verdict.Remedy)
	}
	if o.path == "" {
		return nil
	}
	_, err := fmt.Fprintf(r.Out, "Saved %[1]s. Next: fuzzy rules %[1]s, fuzzy predict %[1]s DATA, or fuzzy report %[1]s -o report.html\n", o.path)
	return err
}

// jsonReporter writes an object for each event, one to a line.
type jsonReporter struct {
	out   *json.Encoder
	ranks int
}

func (r jsonReporter) start(s trainer.Start) {
	r.event(map[string]any{"event": "start", "first_step": s.FirstStep, "ranks": r.ranks})
}

func (r jsonReporter) event(fields map[string]any) {
	_ = r.out.Encode(fields) // result reports an output that has failed
}

func (r jsonReporter) progress(p trainer.Progress) {
	event := map[string]any{"event": "progress", "phase": p.Phase, "step": p.Step, "steps": p.Steps, "batch": p.Batch, "loss": p.Loss}
	if !math.IsNaN(p.Validation) {
		event["validation_loss"] = p.Validation
	}
	r.event(event)
}

func (jsonReporter) endProgress() {}

func (r jsonReporter) result(o outcome) error {
	return r.out.Encode(map[string]any{
		"event": "result", "model": o.path, "summary": o.Summary, "steps": o.Steps, "device": o.device, "seconds": o.elapsed.Seconds(),
		"training": o.Training, "validation": o.Validation, "test": o.Test, "findings": o.Findings,
		"cross_validated": o.CrossValidated, "new_ids": o.NewIDs, "outliers": o.Outliers, "verdicts": o.Verdicts,
		"treatments": o.Model.History().Treatments,
	})
}
