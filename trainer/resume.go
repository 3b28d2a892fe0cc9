package trainer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// CheckpointMemory returns the memory budget of the job that left a checkpoint, or 0. A job whose
// rows are spooled resumes only under the same budget. Of several jobs' it is the largest, so that
// none is held to another's smaller budget.
func CheckpointMemory(name string) (budget int64) {
	for _, path := range checkpoints(name) {
		if c, err := openCheckpoint(path); err == nil {
			c.close()
			budget = max(budget, c.Memory)
		}
	}
	return budget
}

// prepareToResume prepares the data as the job's checkpoint had it, whichever release wrote that.
// Without such a checkpoint it prepares them anew, and Train says what differs. The layout that it
// gives to prepare may be nil.
func prepareToResume(options Options, prepare func(*datasets.Layout) (*datasets.Data, error)) (*datasets.Data, error) {
	for _, path := range checkpoints(options.Checkpoint) {
		c, err := openCheckpoint(path)
		if err != nil {
			continue
		}
		c.close()
		if c.checkSettings(options.choices(), options.From) != nil {
			continue
		}
		for _, layout := range c.layouts() {
			data, err := prepare(layout)
			if err == nil && newJob(context.Background(), data, options).checkData(c) == nil {
				return data, nil
			}
			_ = data.Close() // a temporary file
		}
	}
	return prepare(nil)
}

// layouts lists those that the job may have had. A new one, nil, comes first, since if it is the
// job's it also gives the unbroken job's notes and history.
func (c *checkpoint) layouts() []*datasets.Layout {
	if c.format < checkpointVersion {
		return append([]*datasets.Layout{nil}, datasets.OldLayouts(c.format)...)
	}
	stored := new(datasets.Layout)
	if err := json.Unmarshal(c.Layout, stored); err != nil {
		return nil
	}
	return []*datasets.Layout{nil, stored}
}

// checkSettings says how a job's settings differ from the checkpoint's.
func (c *checkpoint) checkSettings(settings map[string]string, from *fuzzy.Model) error {
	if from != nil && c.startedFrom(from) {
		delete(settings, "--from")
	}
	return differences(c.Settings, settings)
}

// startedFrom compares models, and not the files that different releases write of them.
func (c *checkpoint) startedFrom(model *fuzzy.Model) bool {
	if c.format < checkpointVersion {
		return c.Settings["--from"] == oldFromSetting(model)
	}
	stored, err := fuzzy.Decode(c.From)
	return err == nil && bytes.Equal(fileOf(stored), fileOf(model))
}

// checkData says how the job's data differ from those of a checkpoint.
func (j *job) checkData(c *checkpoint) error {
	if c.format < checkpointVersion {
		settings, err := j.oldDataSettings()
		return cmp.Or(err, differences(c.Settings, settings))
	}
	if err := differences(c.Settings, j.dataSettings()); err != nil {
		return err
	}
	var stored datasets.Layout
	if err := json.Unmarshal(c.Layout, &stored); err != nil {
		return err
	}
	if digest(stored) != digest(j.data.Layout()) {
		return errors.New("its rows were scaled or split in another way: make the data with trainer.Prepare")
	}
	return nil
}

// differences names the settings that changed. The rows are named only if nothing else is, since
// other changes move them.
func differences(then, now map[string]string) error {
	var changed, rows []string
	for _, name := range slices.Sorted(maps.Keys(now)) {
		before, after := cmp.Or(then[name], notGiven), cmp.Or(now[name], notGiven)
		text := fmt.Sprintf("%s (then %s, now %s)", name, before, after)
		switch {
		case before == after:
		case strings.HasSuffix(name, " rows"):
			rows = append(rows, text)
		default:
			changed = append(changed, text)
		}
	}
	if changed == nil {
		changed = rows
	}
	if changed == nil {
		return nil
	}
	return fmt.Errorf("this job differs in %s", strings.Join(changed, " and "))
}
