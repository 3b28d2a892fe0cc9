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
	// Saved, if set, is called after each save of the checkpoint, with the error if it failed. A job
	// goes on after such a failure, and without Saved tells of it in its notes.
	Saved func(checkpoint string, err error)
	// Resume carries on from the checkpoint, if there is one, to the model of an unbroken job. The
	// checkpoint of an earlier release needs data from [Prepare], with these options. After another
	// release or device, the job goes on from the stored parameters, but the bits may differ.
	Resume bool

	// Accelerator, if set, takes the runs that are large enough to repay it.
	Accelerator *Accelerator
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
	if j.Ranks != nil && j.Accelerator != nil {
		return errors.New("ranks must run on one kind of device, so they take no accelerator")
	}
	if j.Checkpoint != "" || j.Ranks != nil {
		layout, err := json.Marshal(j.data.Layout())
		if err != nil {
			return err
		}
		settings := j.settings()
		maps.Copy(settings, j.dataSettings())
		device, _, _ := strings.Cut(j.device.Name(), ",") // the number of cores changes no bit
		settings[deviceSetting] = device
		j.journal.header = checkpointHeader{
			Settings: settings, Memory: j.Memory, From: fileOf(j.From),
			Layout: layout, LayoutSum: crc32.Checksum(layout, castagnoli),
		}
	}
	var start Start
	if j.Checkpoint != "" {
		var err error
		if start, err = j.openJournal(); err != nil {
			return err
		}
		j.noteOtherDevice()
	}
	if j.Ranks != nil {
		if err := j.agree(start); err != nil {
			return err
		}
		if err := j.shareBudget(); err != nil {
			return err
		}
	}
	if j.Started != nil {
		j.Started(start)
	}
	return nil
}

func (j *job) openJournal() (Start, error) {
	j.journal.name, j.journal.every, j.journal.saved = j.Checkpoint, j.CheckpointEvery, time.Now()
	j.journal.readOnly = j.Ranks != nil && j.Ranks.Rank() > 0
	j.journal.report = j.Saved
	if j.Saved == nil {
		j.journal.report = func(_ string, err error) {
			if err != nil {
				j.note(fmt.Sprintf("A checkpoint was not saved: %v.", err))
			}
		}
	}
	return j.journal.open(j.Resume, func(c *checkpoint) error {
		if err := c.checkSettings(j.settings(), j.From); err != nil {
			return err
		}
		return j.checkData(c)
	})
}

const deviceSetting = "the device"

func (j *job) noteOtherDevice() {
	if j.journal.source == nil {
		return
	}
	then, now := j.journal.source.Settings[deviceSetting], j.journal.header.Settings[deviceSetting]
	if then != now {
		j.note(fmt.Sprintf("The job moved from %s to %s, so its last bits may differ from an unbroken job's.", then, now))
	}
}

// agree compares digests with rank 0's. Ranks that differed would take different turns, and hang.
func (j *job) agree(start Start) error {
	settings := maps.Clone(j.journal.header.Settings)
	settings["the scaling and split"] = fmt.Sprint(j.journal.header.LayoutSum)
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

// settings puts into words all that the model depends on, but for the data and the device.
func (j *job) settings() map[string]string {
	ranks := 1
	if j.Ranks != nil {
		ranks = j.Ranks.Size()
	}
	settings := j.choices()
	settings["the number of ranks"] = fmt.Sprint(ranks)
	// The budget decides the sample that a spooled job starts from.
	settings["--memory"] = notGiven
	if j.data.Spool != nil {
		settings["--memory"] = fmt.Sprint(j.Memory, " bytes")
	}
	return settings
}

// choices puts the options that shape the model into words.
func (o Options) choices() map[string]string {
	choices := map[string]string{"--model": o.kind(), "--seed": fmt.Sprint(o.Seed)}
	for flag, value := range o.flags() {
		model, isModel := value.Interface().(*fuzzy.Model)
		switch {
		case value.IsZero():
			choices[flag] = notGiven
		case isModel:
			choices[flag] = "a model of digest " + digest(fileOf(model))
		default:
			choices[flag] = fmt.Sprint(reflect.Indirect(value))
		}
	}
	return choices
}

// fileOf is a model's file, or nil for no model.
func fileOf(model *fuzzy.Model) []byte {
	if model == nil {
		return nil
	}
	file, _ := model.Encode() // a model that exists can be encoded
	return file
}

// dataSettings identifies the data by its tables or, if it was not made from one, by its rows.
func (j *job) dataSettings() map[string]string {
	if source := j.data.Source(); source != nil {
		return source
	}
	return map[string]string{
		"the training rows":   fmt.Sprintf("%d of %d rows, digest %s", j.data.Train, j.data.Rows.N, digest(j.data.Rows)),
		"the validation rows": fmt.Sprintf("%d rows, digest %s", j.data.Valid.N, digest(j.data.Valid)),
	}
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
		switch value := value.(type) {
		case datasets.Rows:
			for _, floats := range [][]float32{value.X, value.Y, value.Weights} {
				hash.Write(bytesOf(floats))
			}
		case []float32:
			hash.Write(bytesOf(value))
		default:
			err = errors.Join(err, json.NewEncoder(hash).Encode(value))
		}
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%08x", hash.Sum32())
}
