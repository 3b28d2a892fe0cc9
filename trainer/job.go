package trainer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// JobOptions are the options for jobs that are long or large.
type JobOptions struct {
	// Memory is the budget in bytes, where that is less than the device has. Rows that do not fit
	// are streamed, and a batch that does not fit is split.
	Memory int64

	// Checkpoint, if set, is the file that the job saves its state to: every CheckpointEvery, if
	// that is not 0, and when it is cancelled. If another job's checkpoint has that name, it takes
	// NAME.2, NAME.3 and so on. The caller removes Result.Checkpoint once the model is safe.
	Checkpoint      string
	CheckpointEvery time.Duration
	// Resume carries on from the checkpoint, if there is one, to the model of an unbroken job.
	Resume bool

	// Ranks, if set, shares each batch among processes that all call Train alike.
	Ranks Ranks
	// Started, if set, is called before the first step.
	Started func(Start)
}

// Ranks is a group of processes, such as MPI's.
type Ranks interface {
	// Rank counts from 0 to Size-1. Only rank 0 writes checkpoints.
	Rank() int
	Size() int
	// Sum replaces each value, in every process, by its sum over the processes.
	Sum(values []float32) error
}

// Start says where a job begins.
type Start struct {
	// Checkpoint is the file that this job left earlier, if there is one.
	Checkpoint string
	// FirstStep is the number of steps that the job resumes after.
	FirstStep int
}

// agreedContext is cancelled for every rank as soon as it is for any. All must ask together.
type agreedContext struct {
	context.Context
	ranks Ranks
}

func (c agreedContext) Err() error {
	cancelled := []float32{0}
	if c.Context.Err() != nil {
		cancelled[0] = 1
	}
	if err := c.ranks.Sum(cancelled); err != nil || cancelled[0] == 0 {
		return err
	}
	return context.Canceled
}

// start opens the checkpoint, and makes sure that all the ranks are doing one job.
func (j *job) start() error {
	var err error
	if j.Checkpoint != "" || j.Ranks != nil {
		if j.journal.Settings, err = j.settings(); err != nil {
			return err
		}
	}
	j.journal.name, j.journal.every, j.journal.saved, j.journal.Memory = j.Checkpoint, j.CheckpointEvery, time.Now(), j.Memory
	var start Start
	if j.Checkpoint != "" {
		if start, err = j.journal.open(j.Resume); err != nil {
			return err
		}
	}
	if j.Ranks != nil {
		j.journal.readOnly = j.Ranks.Rank() > 0
		if err := j.agree(start); err != nil {
			return err
		}
	}
	if j.Started != nil {
		j.Started(start)
	}
	return nil
}

// agree compares digests with rank 0's. Ranks that differed would take different turns, and hang.
func (j *job) agree(start Start) error {
	settings := maps.Clone(j.journal.Settings)
	settings["the checkpoint"] = fmt.Sprint(start.FirstStep)
	names := slices.Sorted(maps.Keys(settings))
	own, first := make([]float32, len(names)), make([]float32, len(names))
	for i, name := range names {
		own[i] = float32(crc32.ChecksumIEEE([]byte(settings[name])) >> 8) // exact in a float32
	}
	if j.Ranks.Rank() == 0 {
		copy(first, own)
	}
	if err := j.Ranks.Sum(first); err != nil {
		return err
	}
	for i, name := range names {
		if own[i] != first[i] {
			return fmt.Errorf("rank %d differs from rank 0 in %s: every rank needs the same files, flags and kind of device", j.Ranks.Rank(), name)
		}
	}
	return nil
}

// settings puts into words all that the model depends on.
func (j *job) settings() (map[string]string, error) {
	device, _, _ := strings.Cut(j.device.Name(), ",")
	ranks, data := 1, j.data
	if j.Ranks != nil {
		ranks = j.Ranks.Size()
	}
	var columns []string
	for _, column := range slices.Concat(data.Schema.Inputs, data.Schema.Outputs) {
		columns = append(columns, column.Name)
	}
	settings := map[string]string{
		"--model": j.kind(), "--seed": fmt.Sprint(j.Seed), "the device": device, "the number of ranks": fmt.Sprint(ranks),
		"the columns":         fmt.Sprintf("%d inputs and %d outputs, digest %s", len(data.Schema.Inputs), len(data.Schema.Outputs), digest(columns)),
		"the training rows":   fmt.Sprintf("%d of %d rows, digest %s", data.Train, j.rowCount(), digest(data.Schema, data.Rows)),
		"the validation rows": fmt.Sprintf("%d rows, digest %s", data.Valid.N, digest(data.Valid)),
	}
	// The budget decides the sample that a spooled job starts from.
	if settings["--memory"] = notGiven; data.Spool != nil {
		settings["--memory"] = fmt.Sprint(j.Memory, " bytes")
		if err := j.eachBlock(data.Rows, func(block datasets.Rows) error {
			settings["the spooled rows"] = digest(settings["the spooled rows"], block)
			return nil
		}); err != nil {
			return nil, err
		}
	}
	for flag, value := range j.flags() {
		if settings[flag] = notGiven; value.IsZero() {
			continue
		}
		if model, isModel := value.Interface().(*fuzzy.Model); isModel {
			encoded, _ := model.Encode() // a model that exists can be encoded
			settings[flag] = "a model of digest " + digest(encoded)
		} else {
			settings[flag] = fmt.Sprint(reflect.Indirect(value))
		}
	}
	return settings, nil
}

const notGiven = "not given"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

func digest(values ...any) string {
	hash := crc32.New(castagnoli)
	var err error
	for _, value := range values {
		if rows, isRows := value.(datasets.Rows); isRows {
			for _, floats := range [][]float32{rows.X, rows.Y, rows.Weights} {
				hash.Write(bytesOf(floats))
			}
		} else {
			err = errors.Join(err, json.NewEncoder(hash).Encode(value))
		}
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%08x", hash.Sum32())
}
