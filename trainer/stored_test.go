package trainer

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

var writeStored = flag.Bool("write-stored", false, "add the missing fixtures of today's formats to testdata/jobs")

const storedFolder = "testdata/jobs/"

// storedJob is a job of which earlier releases left a model and a checkpoint. Never change one.
type storedJob struct {
	table, valid, from string
	spec               datasets.Spec
	options            Options
	// The job was stopped after so many progress reports, counting from the start of the phase if there is one.
	reports int
	phase   Phase
}

func storedJobs() map[string]storedJob {
	power := datasets.Spec{Ignore: []string{"batch", "share", "grade"}}
	grade := datasets.Spec{Targets: []string{"grade"}, Ignore: []string{"batch", "share", "power"}}
	balanced := grade
	balanced.Weight = datasets.Balanced
	groups := datasets.Spec{Ignore: []string{"grade"}, Group: "batch", Weight: "share", Seed: 3}
	hybrid := Options{Terms: 2, Epochs: 50, Method: Hybrid}
	spooled := Options{Rules: 3, Epochs: 40, Batch: 50, Memory: 100_000}
	logic := Options{Kind: "logic", Rules: 3, Epochs: 300}
	membership := Options{Kind: "membership", Epochs: 100,
		Hidden: []int{4}}
	rulenet := Options{Kind: "rulenet", Epochs: 50, Points: 7}
	rulenet.Hidden = []int{8}
	folds := Options{Rules: 3, Epochs: 100, CrossValidate: true}
	const plant, rooms, heater = "plant.csv", "rooms.csv", "heater.fll"
	return map[string]storedJob{
		"search":     {table: rooms, reports: 4},
		"searched":   {table: plant, spec: power, options: Options{Rules: 2}, reports: 2, phase: Refitting},
		"adam":       {table: plant, spec: power, options: Options{Rules: 3, Epochs: 300}, reports: 20},
		"refit":      {table: plant, spec: balanced, options: Options{Rules: 2, Epochs: 100}, reports: 2, phase: Refitting},
		"groups":     {table: plant, spec: groups, options: Options{Rules: 3, Epochs: 300, Seed: 3}, reports: 20},
		"hybrid":     {table: "log.csv", options: hybrid, reports: 10},
		"lm":         {table: "log.csv", valid: "log.csv", options: Options{Terms: 2, Epochs: 50}, reports: 5},
		"spooled":    {options: spooled, reports: 20},
		"logic":      {table: plant, spec: grade, options: logic, reports: 80},
		"membership": {table: plant, spec: grade, options: membership, reports: 20},
		"relation":   {table: "grades.csv", options: Options{Kind: "relation", Epochs: 200}, reports: 30},
		"nnflc":      {table: rooms, options: Options{Kind: "nnflc", Terms: 3, Epochs: 200}, reports: 20},
		"fam":        {table: rooms, options: Options{Kind: "fam", Terms: 5}},
		"tune":       {table: rooms, from: heater, options: Options{Epochs: 200}, reports: 20},
		"rulenet":    {table: rooms, from: heater, options: rulenet, reports: 20},
		"rules":      {from: heater, options: rulenet, reports: 20},
		"with-rules": {table: rooms, from: heater, options: Options{Kind: "sugeno", Epochs: 200}, reports: 20},
		"folds":      {table: rooms, options: folds, reports: 2, phase: CrossValidating},
		"outliers":   {table: "typo.csv", options: Options{Rules: 3, Epochs: 100}, reports: 20},
		"onwards":    {table: plant, from: "adam.model1.json", options: Options{Epochs: 100}, reports: 10},
	}
}

// anyCPU lets one checkpoint serve every machine.
type anyCPU struct{ kernels.Device }

func (anyCPU) Name() string { return "any CPU" }

// read reads the job's table. A job with neither a table nor rules has generated rows.
func (s storedJob) read() *datasets.Table {
	if s.table != "" {
		return must(datasets.ReadFile(storedFolder + s.table))
	}
	if s.from == "" {
		return generate(4000, 1, saddle)
	}
	return nil
}

func (s storedJob) prepare(table *datasets.Table, checkpoint string) (job trial, err error) {
	job.options = s.options
	job.options.Device = anyCPU{host}
	job.options.Checkpoint = checkpoint
	job.options.Resume = checkpoint != ""
	if s.from != "" {
		job.options.From = must(formats.Load(storedFolder + s.from))
	}
	if s.valid != "" {
		s.spec.Valid = must(datasets.ReadFile(storedFolder + s.valid))
	}
	job.data, err = Prepare(table, s.spec, job.options)
	return job, err
}

// recorded is what a model said of a table when it was stored.
type recorded struct {
	// Predictions is for the first rows, and Error is the RMSE or the share of wrong classes on all of them.
	Predictions [][]float64
	Error       float64
}

func (s storedJob) record(model *fuzzy.Model) (r recorded) {
	const rows = 80 // which hold every odd cell
	path := storedFolder + cmp.Or(s.table, "rooms.csv")
	if s.table == "" && s.from == "" {
		y := make([]float64, 1)
		must(model.Predict([]float64{0.5, -0.5}, y))
		return recorded{Predictions: [][]float64{y}}
	}
	lines := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(path))))).ReadAll())
	for _, line := range lines[1:min(rows, len(lines))] {
		cells := map[string]any{}
		for _, input := range model.Schema().Inputs {
			for c, name := range lines[0] {
				if name == input.Name {
					cells[name] = line[c]
				}
			}
		}
		y := make([]float64, model.Schema().Width())
		must(model.Predict(must(model.Schema().Row(cells)), y))
		r.Predictions = append(r.Predictions, y)
	}
	encoded, _, err := datasets.Encode(must(datasets.ReadFile(path)), model.Schema(), "")
	if err != nil {
		panic(err)
	}
	score := model.ScoreScaled(encoded.X, encoded.Y, nil)
	if model.Schema().Classifies() {
		r.Error = 1 - score.Accuracy
	} else {
		r.Error = score.RMSE[0]
	}
	return r
}

func TestStoredModelsPredictAsRecorded(t *testing.T) {
	near := func(got, want float64) bool { return math.Abs(got-want) <= 1e-6*max(1, math.Abs(want)) }
	for name, s := range storedJobs() {
		paths := must(filepath.Glob(storedFolder + name + ".model*.json"))
		if len(paths) == 0 {
			t.Errorf("%s has no stored model", name)
		}
		for _, path := range paths {
			var want recorded
			if err := json.Unmarshal(must(os.ReadFile(strings.TrimSuffix(path, "json")+"predictions")), &want); err != nil {
				t.Fatal(err)
			}
			got := s.record(must(fuzzy.Load(path)))
			if !near(got.Error, want.Error) {
				t.Errorf("%s: the error on its table is %g, not %g", path, got.Error, want.Error)
			}
			for row, predictions := range want.Predictions {
				for k, y := range predictions {
					if !near(got.Predictions[row][k], y) {
						t.Errorf("%s: row %d gives %v, not %v", path, row+1, got.Predictions[row], predictions)
					}
				}
			}
		}
	}
}

func TestWriteStored(t *testing.T) {
	if !*writeStored {
		t.Skip("run with -write-stored after a change of format")
	}
	for name, s := range storedJobs() {
		t.Run(name, func(t *testing.T) {
			s.writeModel(t, name)
			checkpoint := fmt.Sprintf("%s%s.format%d.checkpoint", storedFolder, name, checkpointVersion)
			if _, err := os.Stat(checkpoint); err == nil {
				return
			}
			s.stop(t, must(s.prepare(s.read(), checkpoint)))
		})
	}
}

// stop trains until the place where the stored job was stopped.
func (s storedJob) stop(t *testing.T, job trial) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if s.reports == 0 {
		cancel()
	}
	job.options.Progress = func(p Progress) {
		if s.phase == "" || p.Phase == s.phase {
			s.reports--
		}
		if s.reports == 0 {
			cancel()
		}
	}
	if _, err := Train(ctx, job.data, job.options); !errors.Is(err, context.Canceled) {
		t.Fatalf("the job was not stopped: %v", err)
	}
}

func (s storedJob) writeModel(t *testing.T, name string) {
	job := must(s.prepare(s.read(), ""))
	file := must(train(job.data, job.options).Model.Encode())
	var header struct{ Format int }
	if err := json.Unmarshal(file, &header); err != nil {
		t.Fatal(err)
	}
	stem := fmt.Sprintf("%s%s.model%d.", storedFolder, name, header.Format)
	if _, err := os.Stat(stem + "json"); err == nil {
		return
	}
	predictions := must(json.Marshal(s.record(must(fuzzy.Decode(file)))))
	if err := errors.Join(fuzzy.WriteFile(stem+"json", file), fuzzy.WriteFile(stem+"predictions", predictions)); err != nil {
		t.Fatal(err)
	}
}
