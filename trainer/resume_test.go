package trainer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// storedCheckpoints gives the job of every stored checkpoint, by the file's path.
func storedCheckpoints() map[string]storedJob {
	const plain, labelled = "../format1.csv", "../format1-labels.csv"
	jobs := map[string]storedJob{
		"testdata/format1.checkpoint":         {table: plain, options: Options{Rules: 2, Epochs: 400}},
		"testdata/format1-default.checkpoint": {table: plain},
		"testdata/format1-labels.checkpoint":  {table: labelled, options: Options{Rules: 2, Epochs: 100}},
		"testdata/format2.checkpoint":         {table: plain, options: Options{Rules: 3}},
		// Its inputs are a typed date and a code that is spelt 1, 1.0 and 01.
		"testdata/format2-dates.checkpoint": {
			table: "../format2-dates.xlsx", spec: datasets.Spec{Ignore: []string{"checked"}},
			options: Options{Rules: 2, Epochs: 2000},
		},
	}
	for name, job := range storedJobs() {
		for _, path := range must(filepath.Glob(storedFolder + name + ".format*.checkpoint")) {
			jobs[path] = job
		}
	}
	return jobs
}

func copyOf(t *testing.T, path string) string {
	copied := filepath.Join(t.TempDir(), "checkpoint")
	if err := os.WriteFile(copied, must(os.ReadFile(path)), 0o666); err != nil {
		t.Fatal(err)
	}
	return copied
}

func runsIn(path string) []*storedRun {
	c := must(openCheckpoint(path))
	defer c.close()
	if err := c.readRuns(); err != nil {
		panic(err)
	}
	return c.runs
}

// Every later release must go on from these files.
func TestStoredCheckpointsResume(t *testing.T) {
	for path, stored := range storedCheckpoints() {
		t.Run(filepath.Base(path), func(t *testing.T) {
			job, runs := must(stored.prepare(stored.read(), copyOf(t, path))), runsIn(path)
			j := newJob(context.Background(), job.data, job.options)
			defer j.journal.close()
			if err := j.start(); err != nil {
				t.Fatal(err)
			}
			result := must(j.train())
			taken := 0
			for i, run := range j.journal.runs[:len(runs)] {
				if run.taken && run.Course.Step >= runs[i].Course.Step {
					taken++
				}
			}
			// A search may since have changed its folds or its moves, and then makes other trials.
			least := len(runs)
			if stored.options.Epochs == 0 {
				least = min(least, 1)
			}
			if taken < least {
				t.Errorf("it went on from %d of %d runs", taken, len(runs))
			}
			stored.checkSound(t, result)
		})
	}
}

func (s storedJob) checkSound(t *testing.T, result *Result) {
	t.Helper()
	scores := cmp.Or(result.Validation, result.Training)
	switch {
	case scores == nil: // of rules alone
		const unbroken = 55.95 // what rules.model1.json gives
		y := make([]float64, 1)
		must(result.Model.Predict([]float64{20, 5}, y))
		if math.Abs(y[0]-unbroken) > 1 {
			t.Errorf("a mild room gets the power %g", y[0])
		}
	case result.Model.Schema().Classifies():
		// On 40 validation rows, an accuracy is unsure by 0.05.
		if accuracy := 1 - s.record(result.Model).Error; accuracy < 0.9 {
			t.Errorf("the accuracy on the whole table is %g", accuracy)
		}
	case scores.Model.R2[0] < 0.88:
		t.Errorf("R² is %g", scores.Model.R2[0])
	}
}

func TestStoredCheckpointsRefuseOtherData(t *testing.T) {
	for path, stored := range storedCheckpoints() {
		if filepath.Ext(stored.table) != ".csv" {
			continue
		}
		lines := strings.Split(string(must(os.ReadFile(storedFolder+stored.table))), "\n")
		lines[5] = lines[6]
		table := must(datasets.Read(strings.NewReader(strings.Join(lines, "\n")), "other"))
		job := must(stored.prepare(table, copyOf(t, path)))
		_, err := Train(context.Background(), job.data, job.options)
		if err == nil || !strings.Contains(err.Error(), "differs in the training rows") {
			t.Errorf("%s: got the error %v", path, err)
		}
	}
}

func TestStoredCheckpointsRefuseAnotherStart(t *testing.T) {
	for path, stored := range storedCheckpoints() {
		if stored.from != "heater.fll" {
			continue
		}
		job := must(stored.prepare(stored.read(), copyOf(t, path)))
		other := bytes.ReplaceAll(fileOf(job.options.From), []byte("calm"), []byte("still"))
		job.options.From = must(fuzzy.Decode(other))
		_, err := Train(context.Background(), job.data, job.options)
		if err == nil || !strings.Contains(err.Error(), "differs in --from") {
			t.Errorf("%s: got the error %v", path, err)
		}
	}
}

// The first turn saves today's format with the old schema, from which the others must go on.
func TestAMigratedJobResumesAgain(t *testing.T) {
	for _, path := range []string{storedFolder + "logic.format2.checkpoint", "testdata/format1-default.checkpoint"} {
		stored := storedCheckpoints()[path]
		job := must(stored.prepare(stored.read(), copyOf(t, path)))
		want := must(train(job.data, job.options).Model.Encode())
		for range 2 {
			turn := must(stored.prepare(stored.read(), job.options.Checkpoint))
			if _, err := stopAfter(5, turn); !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
		}
		job = must(stored.prepare(stored.read(), job.options.Checkpoint))
		if !bytes.Equal(must(train(job.data, job.options).Model.Encode()), want) {
			t.Errorf("%s: three turns gave another model than one", path)
		}
	}
}

func TestResumingAmidTheFolds(t *testing.T) {
	stored := storedJobs()["folds"]
	job := must(stored.prepare(stored.read(), ""))
	want := train(job.data, job.options).CrossValidated
	job = must(stored.prepare(stored.read(), filepath.Join(t.TempDir(), "checkpoint")))
	stored.stop(t, job)
	result := train(job.data, job.options)
	if want == nil || !reflect.DeepEqual(result.CrossValidated, want) || result.Notes != nil {
		t.Errorf("got %+v and the notes %q, want %+v", result.CrossValidated, result.Notes, want)
	}
}

// A layout of our own stands for a release that scaled and split in another way.
func TestResumingKeepsTheStoredLayout(t *testing.T) {
	table := generate(200, 1, saddle)
	options := Options{Rules: 3, Epochs: 50, Checkpoint: filepath.Join(t.TempDir(), "checkpoint")}
	layout := must(Prepare(table, datasets.Spec{}, options)).Layout()
	layout.Schema.Inputs[0].Mean, layout.Schema.Inputs[1].Scale = 0.25, 2
	layout.Held = []int{3, 5, 8, 13, 21, 34, 55, 89, 144}
	job := trial{must(Prepare(table, datasets.Spec{Layout: &layout}, options)), options}
	want := must(train(job.data, options).Model.Encode())
	if _, err := stopAfter(10, job); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	options.Resume = true
	if !bytes.Equal(must(train(must(Prepare(table, datasets.Spec{}, options)), options).Model.Encode()), want) {
		t.Error("the resumed job gave another model")
	}
	for want, data := range map[string]*datasets.Data{
		"make the data with trainer.Prepare": must(datasets.Prepare(table, datasets.Spec{})),
		"--ignore (then not given, now c0)":  must(Prepare(table, datasets.Spec{Ignore: []string{"c0"}}, options)),
	} {
		if _, err := Train(context.Background(), data, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

// editRuns rewrites a checkpoint, as a release with another recipe might have left it.
func editRuns(path string, edit func([]*storedRun) []*storedRun) {
	c := must(openCheckpoint(path))
	defer c.close()
	var file bytes.Buffer
	err := writeCheckpoint(&file, c.checkpointHeader, edit(runsIn(path)), func(r *storedRun, w io.Writer) error {
		_, err := io.Copy(w, c.state(r))
		return err
	})
	if err := errors.Join(err, fuzzy.WriteFile(path, file.Bytes())); err != nil {
		panic(err)
	}
}

func TestRunsAreFoundByNameAndShape(t *testing.T) {
	job := trials()["logic"]
	want := must(train(job.data, job.options).Model.Encode())
	for name, test := range map[string]struct {
		edit    func([]*storedRun) []*storedRun
		ignores bool
	}{
		"in another order": {func(runs []*storedRun) []*storedRun { slices.Reverse(runs); return runs }, false},
		"one is missing":   {func(runs []*storedRun) []*storedRun { return runs[1:] }, false},
		"one is no longer made": {func(runs []*storedRun) []*storedRun {
			extra := *runs[1]
			extra.Name.Phase = "gone"
			return slices.Insert(runs, 0, &extra)
		}, true},
		"other parameters": {func(runs []*storedRun) []*storedRun {
			runs[0].Course.Best[0] = []float32{1}
			return runs
		}, true},
		"another state": {func(runs []*storedRun) []*storedRun {
			runs[len(runs)-1].StateSize -= 4
			return runs
		}, true},
	} {
		job.options.Checkpoint, job.options.Resume = filepath.Join(t.TempDir(), "checkpoint"), true
		if _, err := stopAfter(45, job); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		editRuns(job.options.Checkpoint, test.edit)
		if _, err := stopAfter(2, job); !errors.Is(err, context.Canceled) { // which must keep the runs not yet reached
			t.Fatal(err)
		}
		result := train(job.data, job.options)
		if !bytes.Equal(must(result.Model.Encode()), want) {
			t.Errorf("%s: the file is not the unbroken job's", name)
		}
		if ignored := strings.Contains(strings.Join(result.Notes, ""), "does not make"); ignored != test.ignores {
			t.Errorf("%s: the notes are %q", name, result.Notes)
		}
	}
}

type renamedDevice struct{ kernels.Device }

func (renamedDevice) Name() string { return "another device" }

func TestAJobMovesToAnotherDevice(t *testing.T) {
	job := trials()["adam"]
	want := must(train(job.data, job.options).Model.Encode())
	job.options.Checkpoint, job.options.Resume = filepath.Join(t.TempDir(), "checkpoint"), true
	if _, err := stopAfter(5, job); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var start Start
	job.options.Device, job.options.Started = renamedDevice{host}, func(s Start) { start = s }
	result := train(job.data, job.options)
	if start.FirstStep == 0 || !bytes.Equal(must(result.Model.Encode()), want) {
		t.Errorf("from step %d, it gave another model", start.FirstStep)
	}
	if !strings.Contains(strings.Join(result.Notes, ""), "to another device, so its last bits may differ") {
		t.Errorf("the notes are %q", result.Notes)
	}
}

func TestARunningJobKeepsItsCheckpoint(t *testing.T) {
	folder, job := t.TempDir(), trials()["adam"]
	name := filepath.Join(folder, "checkpoint")
	job.options.Checkpoint, job.options.CheckpointEvery = name, time.Nanosecond
	first, reports := job.options, 0
	first.Progress = func(Progress) {
		if reports++; reports != 3 {
			return
		}
		before := must(os.ReadFile(name))
		for n := range 4 { // the same job and another, afresh and resuming
			second := job.options
			second.Seed, second.Resume = uint64(n%2), n >= 2
			own := train(job.data, second).Checkpoint
			if own != name+".2" || os.Remove(own) != nil {
				t.Errorf("job %d had the checkpoint %q", n, own)
			}
		}
		if !bytes.Equal(must(os.ReadFile(name)), before) {
			t.Error("the first job's checkpoint changed")
		}
	}
	train(job.data, first)
	if left := must(os.ReadDir(folder)); len(left) != 1 || reports < 3 {
		t.Errorf("after %d reports, the jobs left %v", reports, left)
	}
}
