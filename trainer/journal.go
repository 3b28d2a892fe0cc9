package trainer

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// journal saves a job, and resumes it. A recipe is deterministic, so a resumed job simply runs it
// again, and each call of descend goes on from the stored run of its name, if there is one.
type journal struct {
	header checkpointHeader
	// name is the first choice for the file, and own is the one that the job has taken.
	name     string
	own      *reservation
	every    time.Duration
	readOnly bool
	// report is told of each save.
	report func(path string, err error)

	// source is the checkpoint that the job resumed from.
	source *checkpoint
	// runs has the source's, and then those that this process added.
	runs    []*storedRun
	running *storedRun
	// replayed says that the latest run was already over when it began.
	replayed bool

	saved    time.Time
	stopping bool
}

// open finds this job's checkpoint, which is one that check accepts. Resuming is refused if there
// are only others, unless they belong to running jobs.
func (j *journal) open(resume bool, check func(*checkpoint) error) (start Start, refusal error) {
	for _, path := range checkpoints(j.name) {
		c, err := openCheckpoint(path)
		if err == nil {
			err = check(c)
		}
		if err == nil && resume {
			err = c.readRuns()
		}
		if err != nil || !resume {
			c.close()
		}
		if err != nil && resume && refusal == nil && !inUse(path) {
			refusal = fmt.Errorf("cannot resume from %s: %w; to start afresh, leave out --resume", path, err)
		}
		if err != nil {
			continue
		}
		if !j.readOnly {
			j.own = reserve(path)
		}
		if resume {
			j.source, j.runs = c, c.runs
			return Start{Checkpoint: path, FirstStep: j.untakenSteps()}, nil
		}
		if j.own != nil {
			return Start{Checkpoint: path}, nil
		}
	}
	return Start{}, refusal
}

// untakenSteps counts the steps of the stored runs that this process has not begun.
func (j *journal) untakenSteps() (steps int) {
	for _, run := range j.runs {
		if !run.taken {
			steps += run.Course.Step
		}
	}
	return steps
}

// path is the job's checkpoint file, or "" if it has none.
func (j *journal) path() string {
	if j.own == nil || !exists(j.own.path) {
		return ""
	}
	return j.own.path
}

func (j *journal) close() {
	j.source.close()
	j.own.release()
}

// begin returns the course of a run, with the learner at its step.
func (j *journal) begin(l learner, r run) (*course, error) {
	if j.name == "" {
		return new(course), nil
	}
	name := runName{Phase: r.phase, Purpose: r.purpose, Variant: r.variant, Rows: digest(r.rows.Y, r.valid.Y)}
	run, err := j.find(l, name, r.valid.N > 0)
	if err != nil {
		return nil, err
	}
	if run == nil {
		run = &storedRun{Course: new(course)}
		j.runs = append(j.runs, run)
	} else if !run.Course.Over {
		if err := l.readState(bufio.NewReader(j.source.state(run))); err != nil {
			return nil, fmt.Errorf("cannot resume from %s: %w", j.source.path, err)
		}
	}
	run.Name, run.taken = name, true
	j.running, j.replayed = run, run.Course.Over
	return run.Course, nil
}

// find returns the first stored run that has the name and fits the learner, or nil.
func (j *journal) find(l learner, name runName, validated bool) (*storedRun, error) {
	candidates, err := j.unnamedRunsFor(l, name, validated)
	if err != nil {
		return nil, err
	}
	for _, run := range j.runs {
		if !run.taken && (run.Name == name || slices.Contains(candidates, run)) {
			if fits, err := run.fits(l); fits || err != nil {
				return run, err
			}
		}
	}
	return nil, nil
}

// fits says whether the run's parameters and state have the learner's shapes.
func (r *storedRun) fits(l learner) (bool, error) {
	if r.Course.Best != nil {
		values, err := l.values()
		if err != nil || !slices.EqualFunc(values, r.Course.Best, func(a, b []float32) bool { return len(a) == len(b) }) {
			return false, err
		}
	}
	if r.Course.Over {
		return true, nil
	}
	var size byteCount
	err := l.writeState(&size)
	return int64(size) == r.StateSize, err
}

// holds says whether the checkpoint has a run of the job's own in that phase, with that variant.
func (j *journal) holds(phase Phase, variant string) bool {
	return slices.ContainsFunc(j.runs, func(r *storedRun) bool {
		return !r.taken && r.Name.Phase == phase && r.Name.Purpose == "" && r.Name.Variant == variant
	})
}

// pause saves the job if that is due or it is stopping, and returns the cause of the stop. The
// learner is nil between runs. A save that fails does not stop the job.
func (j *journal) pause(l learner, stop error) error {
	due := stop != nil || j.every > 0 && time.Since(j.saved) >= j.every
	if !due || j.name == "" || j.readOnly || j.stopping {
		return stop
	}
	err := j.save(l)
	j.saved, j.stopping = time.Now(), stop != nil
	j.report(j.own.path, err)
	if err != nil && stop != nil {
		return fmt.Errorf("%w, and the checkpoint was not saved: %w", stop, err)
	}
	return stop
}

func (j *journal) save(l learner) error {
	if j.own == nil {
		j.own = reserveUnused(j.name)
	}
	fuzzy.RemoveDrafts(j.own.path)
	// An unfinished run is of use only with its state, which is in the source or in the learner.
	runs := slices.DeleteFunc(slices.Clone(j.runs), func(r *storedRun) bool {
		return r.taken && !r.Course.Over && (r != j.running || l == nil || r.Course.Step == 0)
	})
	return fuzzy.StreamFile(j.own.path, func(file io.Writer) error {
		return writeCheckpoint(file, j.header, runs, func(r *storedRun, w io.Writer) error {
			if r.taken {
				return l.writeState(w)
			}
			_, err := io.Copy(w, j.source.state(r))
			return err
		})
	})
}
