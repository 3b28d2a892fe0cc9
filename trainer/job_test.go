package trainer

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
)

type trial struct {
	data    *datasets.Data
	options Options
}

// trials has a short job for each way of training by gradients.
func trials() map[string]trial {
	_, noisyPairs := hiddenRelation(rand.New(rand.NewPCG(1, 2)), fuzzy.MinMax, 51, 0.05)
	data, classes := prepare(151, saddle), prepare(151, disc)
	of := func(table *datasets.Table, options Options) trial {
		return trial{must(Prepare(table, datasets.Spec{}, options)), options}
	}
	bank := trainOn(generate(300, 1, saddle), Options{Kind: "fam", Terms: 3}).Model
	onRules := ruleNetOptions(exclusiveOr(), PerceptronOptions{})
	onRules.Epochs = 30
	return map[string]trial{
		"nnflc":       of(generate(151, 1, saddle), Options{Kind: "nnflc", Terms: 3, Epochs: 120}),
		"tune":        of(generate(151, 3, saddle), Options{From: bank, Epochs: 120}),
		"membership":  of(generate(151, 1, disc), Options{Kind: "membership", Epochs: 20}),
		"error limit": of(generate(151, 1, disc), Options{Kind: "membership", Epochs: 60, ErrorLimit: 0.1}),
		"rulenet":     of(nil, onRules),
		"adam":        {classes, Options{Rules: 4, Epochs: 20, Batch: 33}},
		"search":      {prepare(40, saddle), Options{}},
		"mbgd-rda":    {data, Options{Rules: 4, Epochs: 20, Method: MBGDRDA}},
		"hybrid":      {data, Options{Terms: 2, Epochs: 12, Method: Hybrid}},
		"lm":          {data, Options{Terms: 2, Epochs: 6}},
		"logic":       {classes, Options{Kind: "logic", Rules: 3, Terms: 3, Epochs: 10}},
		"relation":    {noisyPairs, Options{Kind: "relation", Epochs: 40}},
	}
}

// stopAfter trains until some reports have come, as a job that is pre-empted there.
func stopAfter(reports int, job trial) (*Result, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	job.options.Progress = func(Progress) {
		if reports--; reports == 0 {
			cancel()
		}
	}
	return Train(ctx, job.data, job.options)
}

func checkResuming(t *testing.T, job trial, reportsPerTurn int) {
	want := must(train(job.data, job.options).Model.Encode())
	job.options.Checkpoint, job.options.Resume = filepath.Join(t.TempDir(), "checkpoint"), true
	var firstSteps []int
	job.options.Started = func(s Start) { firstSteps = append(firstSteps, s.FirstStep) }
	for range 500 {
		result, err := stopAfter(reportsPerTurn, job)
		if stopped := new(Stopped); errors.Is(err, context.Canceled) && errors.As(err, &stopped) {
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		if len(firstSteps) < 2 || firstSteps[0] != 0 || firstSteps[1] == 0 || !slices.IsSorted(firstSteps) {
			t.Errorf("the turns began at the steps %v", firstSteps)
		}
		if !bytes.Equal(must(result.Model.Encode()), want) {
			t.Errorf("after %d turns, the file is not the unbroken job's", len(firstSteps))
		}
		return
	}
	t.Fatalf("no end; the turns began at the steps %v", firstSteps)
}

func TestResumingGivesTheUnbrokenFile(t *testing.T) {
	for name, job := range trials() {
		t.Run(name, func(t *testing.T) { checkResuming(t, job, 3) })
	}
}

func TestDeviceResumesWhileStreaming(t *testing.T) {
	job := trial{prepare(2000, saddle), Options{Rules: 3, Epochs: 1, Batch: 50, Device: testdevice.Open(t), Memory: 30_000}}
	checkResuming(t, job, 25)
}

// A kill leaves whichever checkpoint was written last, and each of them must do.
func TestEveryCheckpointResumes(t *testing.T) {
	job := trials()["logic"]
	want, path := must(train(job.data, job.options).Model.Encode()), filepath.Join(t.TempDir(), "checkpoint")
	var saved [][]byte
	job.options.Checkpoint, job.options.CheckpointEvery = path, time.Nanosecond
	job.options.Progress = func(Progress) { saved = append(saved, must(os.ReadFile(path))) }
	train(job.data, job.options)
	job.options.Progress, job.options.Resume, job.options.CheckpointEvery = nil, true, 0
	for i, checkpoint := range saved {
		if err := os.WriteFile(path, checkpoint, 0o666); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(must(train(job.data, job.options).Model.Encode()), want) {
			t.Fatalf("checkpoint %d of %d gave another file", i, len(saved))
		}
	}
}

func TestResumingAnotherJobIsRefused(t *testing.T) {
	job := trials()["adam"]
	job.options.Checkpoint, job.options.Resume = filepath.Join(t.TempDir(), "checkpoint"), true
	if _, err := stopAfter(2, job); err == nil {
		t.Fatal("the job was not stopped")
	}
	whole := must(os.ReadFile(job.options.Checkpoint))
	for want, change := range map[string]func(*trial, []byte) []byte{
		"--rules (then 4, now 5)":      func(j *trial, file []byte) []byte { j.options.Rules = 5; return file },
		"--seed (then 0, now 1)":       func(j *trial, file []byte) []byte { j.options.Seed = 1; return file },
		"differs in the training rows": func(j *trial, file []byte) []byte { j.data = prepare(152, disc); return file },
		"it is damaged":                func(_ *trial, file []byte) []byte { return file[:len(file)-9] },
		"it is not a checkpoint":       func(*trial, []byte) []byte { return []byte("{}") },
		"needs a newer fuzzygrad": func(_ *trial, file []byte) []byte {
			return bytes.Replace(file, []byte("checkpoint 3"), []byte("checkpoint 4"), 1)
		},
	} {
		other := job
		if err := os.WriteFile(job.options.Checkpoint, change(&other, whole), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Train(context.Background(), other.data, other.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestAFailedCheckpointDoesNotEndTheJob(t *testing.T) {
	job := trials()["adam"]
	want := must(train(job.data, job.options).Model.Encode())
	job.options.Checkpoint, job.options.CheckpointEvery = filepath.Join(t.TempDir(), "gone", "checkpoint"), time.Nanosecond
	result := train(job.data, job.options)
	if !bytes.Equal(must(result.Model.Encode()), want) || result.Checkpoint != "" {
		t.Errorf("the model differs, or there is the checkpoint %q", result.Checkpoint)
	}
	if !strings.Contains(strings.Join(result.Notes, ""), "A checkpoint was not saved") {
		t.Errorf("the notes are %q", result.Notes)
	}
	if _, err := stopAfter(2, job); !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "not saved") {
		t.Errorf("got the error %v", err)
	}
}

func TestDivergingKeepsTheLastGoodModel(t *testing.T) {
	data := prepare(200, saddle)
	_, err := Train(context.Background(), data, Options{Epochs: 1000, Progress: func(p Progress) {
		if p.Step > 100 {
			data.Rows.Y[0] = float32(math.Inf(1)) // the CPU reads the rows where they lie
		}
	}})
	stopped := new(Stopped)
	if !errors.Is(err, ErrDiverged) || !errors.As(err, &stopped) {
		t.Fatalf("got the error %v", err)
	}
	if r2 := stopped.Partial.ScoreScaled(data.Test.X, data.Test.Y, nil).R2[0]; r2 < 0.9 {
		t.Errorf("the partial model's R² is %g", r2)
	}
}

// goroutineRanks is a group of ranks in one process.
type goroutineRanks struct {
	rank int
	// Rank 0 gets the others' values on up, and returns the sum on down.
	up, down []chan []float32
}

func (r goroutineRanks) Rank() int { return r.rank }
func (r goroutineRanks) Size() int { return len(r.up) }

func (r goroutineRanks) Sum(values []float32) error {
	if r.rank > 0 {
		r.up[r.rank] <- values
		copy(values, <-r.down[r.rank])
		return nil
	}
	for _, up := range r.up[1:] {
		for i, value := range <-up {
			values[i] += value
		}
	}
	for _, down := range r.down[1:] {
		down <- slices.Clone(values)
	}
	return nil
}

func inRanks(size int, do func(Ranks)) {
	var group goroutineRanks
	for range size {
		group.up, group.down = append(group.up, make(chan []float32)), append(group.down, make(chan []float32))
	}
	var running sync.WaitGroup
	for rank := range size {
		running.Go(func() { do(goroutineRanks{rank, group.up, group.down}) })
	}
	running.Wait()
}

func sameUpToRounding(t *testing.T, job trial, got, want *Result) {
	t.Helper()
	predictions := func(r *Result) []float32 {
		rows := make([]float64, 20*len(job.data.Schema.Inputs))
		for i := range rows {
			rows[i] = float64(i%7) / 7
		}
		y, _, err := r.Model.PredictBatch(rows)
		if err != nil {
			t.Fatal(err)
		}
		return narrow(y)
	}
	near(t, "the predictions", predictions(got), predictions(want), 2e-3)
}

func TestRanksGiveOneProcesssModel(t *testing.T) {
	jobs := trials()
	jobs["fewer rows in a batch than ranks"] = trial{prepare(40, saddle), Options{Rules: 2, Epochs: 2, Batch: 2}}
	for name, job := range jobs {
		t.Run(name, func(t *testing.T) {
			want, results := train(job.data, job.options), make([]*Result, 3)
			inRanks(len(results), func(r Ranks) {
				options := job.options
				options.Ranks = r
				results[r.Rank()] = train(job.data, options)
			})
			sameUpToRounding(t, job, results[0], want)
			if !bytes.Equal(must(results[0].Model.Encode()), must(results[2].Model.Encode())) {
				t.Error("the ranks ended with different models")
			}
		})
	}
}

func TestRanksStopTogether(t *testing.T) {
	job := trials()["adam"]
	inRanks(2, func(r Ranks) {
		own := job
		own.options.Ranks = r
		if _, err := stopAfter(3*r.Rank(), own); !errors.Is(err, context.Canceled) {
			t.Errorf("rank %d got the error %v", r.Rank(), err)
		}
	})
}

func TestDeviceSplitsABatchWithTheSameGradient(t *testing.T) {
	job := trial{prepare(600, disc), Options{Kind: "logic", Rules: 40, Terms: 2, Epochs: 3, Batch: 480, Device: testdevice.Open(t)}}
	want := train(job.data, job.options)
	job.options.Memory = 200_000
	got := train(job.data, job.options)
	if !strings.Contains(strings.Join(got.Notes, ""), "split into") {
		t.Fatalf("the notes are %q", got.Notes)
	}
	sameUpToRounding(t, job, got, want)
}

func TestStreamedRowsAreShuffled(t *testing.T) {
	// In order, a window would hold one end of the curve, and training would forget the other.
	x := -1.0
	table := generate(40_000, 1, func(func() float64) []float64 { x += 5e-5; return []float64{x, math.Sin(6 * x)} })
	options := Options{Rules: 8, Epochs: 10, Memory: 200_000}
	for _, hostMemory := range []int64{1 << 30, 0} { // held on the host, then spooled
		data := must(Prepare(table, datasets.Spec{Split: datasets.SplitRandom, Memory: hostMemory}, options))
		result := train(data, options)
		if result.Validation.Model.R2[0] < 0.999 || !strings.Contains(strings.Join(result.Notes, ""), "streamed") || (data.Spool != nil) != (hostMemory == 0) {
			t.Errorf("R² is %.4f, with the notes %q and %q", result.Validation.Model.R2[0], data.Notes, result.Notes)
		}
		data.Close()
	}
}

func TestTooLargeForTheBudget(t *testing.T) {
	for want, options := range map[string]Options{
		"a model of 100 rules needs 27.2 kB of memory, and the budget": {Rules: 100},
		"solving for 60 unknowns needs":                                {Rules: 20, SugenoOptions: SugenoOptions{Method: Hybrid}},
	} {
		options.Memory = 15_000
		if _, err := Train(context.Background(), prepare(1000, saddle), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func spooled(t *testing.T, table *datasets.Table, spec datasets.Spec, options Options) trial {
	options.Memory = 100_000
	data := must(Prepare(table, spec, options))
	t.Cleanup(func() { data.Close() })
	if data.Spool == nil {
		t.Fatal("the rows were not spooled")
	}
	return trial{data, options}
}

// A batch of all the rows has one gradient, however the rows reach the device.
func TestABatchLargerThanMemoryHasTheSameGradient(t *testing.T) {
	job := trial{must(datasets.Prepare(generate(8000, 1, saddle), datasets.Spec{Valid: generate(50, 2, saddle)})), Options{Rules: 4, Epochs: 30, Batch: 8000}}
	want := train(job.data, job.options)
	job.options.Memory = 104_000 // windows of about 1,000 rows
	got := train(job.data, job.options)
	if notes := strings.Join(got.Notes, ""); !strings.Contains(notes, "split into") || !strings.Contains(notes, "streamed") {
		t.Fatalf("the notes are %q", got.Notes)
	}
	sameUpToRounding(t, job, got, want)
}

func TestResumingSeesEverySpooledRow(t *testing.T) {
	options := Options{Rules: 2, Epochs: 3, Checkpoint: filepath.Join(t.TempDir(), "checkpoint"), Resume: true}
	job := spooled(t, generate(9000, 1, saddle), datasets.Spec{}, options)
	if _, err := stopAfter(2, job); !errors.Is(err, context.Canceled) || CheckpointMemory(options.Checkpoint) != job.options.Memory {
		t.Fatal(err)
	}
	table := generate(9000, 1, saddle)
	must(table.Numbers("c0"))[4321] += 1e-9
	job = spooled(t, table, datasets.Spec{}, options)
	if _, err := Train(context.Background(), job.data, job.options); err == nil || !strings.Contains(err.Error(), "differs in the training rows") {
		t.Errorf("got the error %v", err)
	}
}

func TestARelationStoresEverySpooledPair(t *testing.T) {
	rows := 0
	table := generate(9000, 1, func(func() float64) []float64 {
		if rows++; rows == 4321 {
			return []float64{1, 1, 0.25}
		}
		return []float64{1, 0.5, 0.75}
	})
	job := spooled(t, table, datasets.Spec{}, relationOptions(fuzzy.MinMax, Godel))
	if result := train(job.data, job.options); !strings.HasPrefix(result.Findings[0], "1 of 9000 pairs") {
		t.Error(result.Findings[0])
	}
}

func TestJobsKeepEachOthersCheckpoints(t *testing.T) {
	name, job := filepath.Join(t.TempDir(), "checkpoint"), trials()["adam"]
	job.options.Checkpoint = name
	for job.options.Seed = range 2 {
		_, _ = stopAfter(2, job)
	}
	job.options.Resume = true
	for job.options.Seed = range 2 {
		if got, want := train(job.data, job.options).Checkpoint, numbered(name, int(job.options.Seed)+1); got != want {
			t.Errorf("the job resumed from %q, not %q", got, want)
		}
	}
}
