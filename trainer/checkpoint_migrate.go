package trainer

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"regexp"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Checkpoints of formats 1 and 2 hold no layout, only digests of the prepared rows, and their runs
// have no names. datasets.OldLayouts rebuilds the layout, and this file does the rest.

// readOldRecord reads what follows the first line: a gob, the state of an unfinished last run, and the checksum.
func (c *checkpoint) readOldRecord(r *bufio.Reader) error {
	var record struct {
		Settings map[string]string
		Memory   int64
		// Began is the format that the job began under, but 0 for format 1.
		Began   int
		Courses []*course
	}
	if err := gob.NewDecoder(r).Decode(&record); err != nil {
		return errDamaged
	}
	read, err := c.file.Seek(0, io.SeekCurrent)
	start := read - int64(r.Buffered())
	c.Settings, c.Memory, c.format = record.Settings, record.Memory, min(max(record.Began, 1), 2)
	for i, course := range record.Courses {
		run := &storedRun{Course: course, StateStart: start, StateSize: c.size - crc32.Size - start}
		if c.format == 1 && i == 0 {
			run.Name.Phase = Fitting // there was no search
		}
		if course.Over || course.Step > 0 {
			c.runs = append(c.runs, run)
		}
	}
	return err
}

// oldFromSetting is how those formats identified a model: by a digest of its file of format 1.
func oldFromSetting(model *fuzzy.Model) string {
	file := regexp.MustCompile(`\A(\{\s*"format": )\d+`).ReplaceAll(fileOf(model), []byte("${1}1"))
	file = regexp.MustCompile(`, "(extrapolate|fuzzylite7)": true`).ReplaceAll(file, nil)
	return "a model of digest " + digest(file)
}

// oldDataSettings is how those formats identified the data.
func (j *job) oldDataSettings() (map[string]string, error) {
	data := j.data
	rows := digest(data.Schema, data.Rows)
	settings := map[string]string{
		"the training rows":   fmt.Sprintf("%d of %d rows, digest %s", data.Train, j.rowCount(), rows),
		"the validation rows": fmt.Sprintf("%d rows, digest %s", data.Valid.N, digest(data.Valid)),
	}
	if data.Spool == nil {
		return settings, nil
	}
	return settings, j.eachBlock(data.Rows, func(block datasets.Rows) error {
		settings["the spooled rows"] = digest(settings["the spooled rows"], block)
		return nil
	})
}

// unnamedRunsFor lists, in order, the runs without a name that a learner may go on from. Only the
// search changes what parameters mean from run to run, so a run with its settings must also start
// from the stored loss or, without validation rows, come after all the other stored runs.
func (j *journal) unnamedRunsFor(l learner, name runName, validated bool) (runs []*storedRun, err error) {
	if name.Purpose != "" {
		return nil, nil
	}
	for _, run := range j.runs {
		if !run.taken && run.Name.Rows == "" {
			runs = append(runs, run)
		}
	}
	searched := isSearched(name.Variant)
	if len(runs) == 0 || searched && !validated && len(runs) > 1 {
		return nil, nil
	}
	var loss float64
	if searched && validated {
		loss, err = l.validate()
	}
	return slices.DeleteFunc(runs, func(r *storedRun) bool {
		const rounding = 1e-3
		first := r.Course.FirstLoss
		return math.IsNaN(first) == validated || searched && validated && math.Abs(first-loss) > rounding*first
	}), err
}
