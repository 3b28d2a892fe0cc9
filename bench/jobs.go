package main

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

var jobProfiles = flag.String("job-profiles", "", "with -jobs, write each job's CPU profile to this `folder`")

func init() {
	flag.Bool("jobs", false, "time whole jobs, from a file to a saved model")
	modes = append(modes, mode{flag: "jobs", usage: "[JOB or GLOB ...]", run: timeJobs})
}

// wholeJob is what a user asks of the train command.
type wholeJob struct {
	name    string
	file    madeFile
	options trainer.Options
	// from, if set, trains the system that the job starts from. That is not timed.
	from *trainer.Options
	// byName leaves the job out unless it is asked for, and onlyReads stops it before training.
	byName, onlyReads bool
}

func wholeJobs() (jobs []wholeJob) {
	for _, j := range []wholeJob{
		{name: "sugeno", file: madeFile{inputs: 10}},
		{name: "nnflc", file: madeFile{inputs: 5}, options: trainer.Options{Kind: "nnflc"}},
		{name: "logic", file: madeFile{inputs: 10, classes: 2}, options: trainer.Options{Kind: "logic"}},
		{name: "relation", file: madeFile{inputs: 8, grades: 8}, options: trainer.Options{Kind: "relation"}},
		{name: "fam", file: madeFile{inputs: 3}, options: trainer.Options{Kind: "fam"}},
		{name: "rulenet", file: madeFile{inputs: 2}, options: trainer.Options{Kind: "rulenet"}, from: &trainer.Options{Kind: "fam", Terms: 5}},
		{name: "membership", file: madeFile{inputs: 10, classes: 3}, options: trainer.Options{Kind: "membership"}},
		{name: "tune", file: madeFile{inputs: 2}, from: &trainer.Options{Kind: "fam"}},
	} {
		kind := j.name
		for i, rows := range []int{5000, 1_000_000, 10_000_000} {
			j.name, j.file.rows, j.byName = kind+[]string{"-5k", "-1m", "-10m"}[i], rows, i == 2
			jobs = append(jobs, j)
		}
	}
	// The device may still hold some memory of the job before, which would swamp a small one's peak.
	slices.SortStableFunc(jobs, func(a, b wholeJob) int { return a.file.rows - b.file.rows })
	jobs = append(jobs, []wholeJob{
		{name: "sugeno-columns", file: madeFile{rows: 10_000, inputs: 1000}},
		{name: "sugeno-text", file: madeFile{rows: 200_000, inputs: 5, texts: 5}},
		{name: "sugeno-classes", file: madeFile{rows: 50_000, inputs: 10, classes: 50}},
		{name: "logic-columns", file: madeFile{rows: 10_000, inputs: 100, classes: 2}, options: trainer.Options{Kind: "logic"}},
		{name: "membership-columns", file: madeFile{rows: 10_000, inputs: 1000, classes: 50}, options: trainer.Options{Kind: "membership"}},
		{name: "relation-columns", file: madeFile{rows: 2000, inputs: 256, grades: 256}, options: trainer.Options{Kind: "relation"}},
		{name: "fam-columns", file: madeFile{rows: 50_000, inputs: 8}, options: trainer.Options{Kind: "fam"}},
		{name: "tune-bank", file: madeFile{rows: 10_000, inputs: 4}, from: &trainer.Options{Kind: "fam", Terms: 5}},
		{name: "nnflc-823543", file: madeFile{rows: 100_000, inputs: 7}, options: trainer.Options{Kind: "nnflc", Terms: 7}, byName: true},
		{name: "sugeno-100m", file: madeFile{rows: 100_000_000, inputs: 9, format: "npy"}, options: trainer.Options{JobOptions: trainer.JobOptions{Memory: 1e9}}, byName: true},
		{name: "read-columns", file: madeFile{rows: 10_000, inputs: 2000}, byName: true, onlyReads: true},
		{name: "read-text", file: madeFile{rows: 2_000_000, inputs: 5, texts: 5, classes: 50}, byName: true, onlyReads: true},
		{name: "read-xlsx", file: madeFile{rows: 50_000, inputs: 9, format: "xlsx"}, byName: true, onlyReads: true},
	}...)
	for _, format := range []string{"csv", "csv.gz", "parquet", "npy"} {
		jobs = append(jobs, wholeJob{name: "read-" + format, file: madeFile{rows: 5_000_000, inputs: 9, format: format}, byName: true, onlyReads: true})
	}
	return jobs
}

func chooseJobs(patterns []string) (chosen []wholeJob, err error) {
	if len(patterns) == 0 {
		return slices.DeleteFunc(wholeJobs(), func(j wholeJob) bool { return j.byName }), nil
	}
	for _, pattern := range patterns {
		var names []string
		before := len(chosen)
		for _, j := range wholeJobs() {
			if matched, _ := path.Match(pattern, j.name); matched {
				chosen = append(chosen, j)
			}
			names = append(names, j.name)
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("there is no job %q: choose from %s", pattern, strings.Join(names, ", "))
		}
	}
	return chosen, nil
}

// timeJobs prints a line for each job. A time is "seconds (processor seconds)".
func timeJobs(device kernels.Device, patterns []string) error {
	jobs, err := chooseJobs(patterns)
	if err != nil {
		return err
	}
	fmt.Println("job\tfile\treading\tpreparing\ttraining\tsaving\tin all\tpeak memory\tvalidation")
	for _, j := range jobs {
		if err := j.report(os.Stdout, device); err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
	}
	return nil
}

// report prints the job's line and, with -peers, one for pandas if the job only reads CSV.
func (j wholeJob) report(w io.Writer, device kernels.Device) error {
	folder, err := os.MkdirTemp("", "fuzzygrad-bench-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if j.options.Device = device; j.from != nil {
		if j.options.From, err = j.startingSystem(folder); err != nil {
			return err
		}
	}
	file, err := j.file.write(folder)
	if err != nil {
		return err
	}
	line, err := j.measure(file)
	if err != nil {
		return err
	}
	if fmt.Fprintln(w, strings.Join(line, "\t")); !*withPeers || !j.onlyReads || !strings.Contains(filepath.Base(file), ".csv") {
		return nil
	}
	forgetPeakMemory() // which a child would start from
	pandas := exec.Command(cmp.Or(os.Getenv("PYTHON"), "python3"), "bench/peers/read.py", file)
	pandas.Stdout, pandas.Stderr = w, os.Stderr
	return pandas.Run()
}

func forgetPeakMemory() {
	runtime.GC() // pools take two collections to empty
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o200) // off Linux there is no peak to read
}

func (j wholeJob) measure(file string) (line []string, err error) {
	if forgetPeakMemory(); j.options.Memory > 0 {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(j.options.Memory / 10 * 8)) // as the train command does
	}
	var profile bytes.Buffer
	if *jobProfiles != "" && pprof.StartCPUProfile(&profile) == nil {
		defer func() {
			pprof.StopCPUProfile()
			err = cmp.Or(err, os.WriteFile(filepath.Join(*jobProfiles, j.name+".pprof"), profile.Bytes(), 0o666))
		}()
	}
	start := readClocks()
	last, stages := start, []string(nil)
	result, err := j.run(file, func() {
		now := readClocks()
		last, stages = now, append(stages, now.since(last))
	})
	if err != nil {
		return nil, err
	}
	peak, _ := peakMemory() // off Linux the cell is empty
	return slices.Concat([]string{j.name, j.file.String()}, append(stages, "", "")[:4], []string{last.since(start), peak, jobScore(result)}), nil
}

func (j wholeJob) startingSystem(folder string) (*fuzzy.Model, error) {
	j.from.Device, j.file.rows = j.options.Device, 5000
	j.options = *j.from
	file, err := j.file.write(folder)
	if err != nil {
		return nil, err
	}
	result, err := j.run(file, func() {})
	if err != nil {
		return nil, err
	}
	return result.Model, nil
}

// run does what the train command does, and calls lap after each stage.
func (j wholeJob) run(file string, lap func()) (*trainer.Result, error) {
	table, err := datasets.ReadFiles([]string{file}, j.options.Memory)
	if err != nil {
		return nil, err
	}
	lap()
	data, err := trainer.Prepare(table, j.file.spec(), j.options)
	if err = cmp.Or(err, table.Close()); err != nil {
		return nil, err
	}
	defer data.Close()
	if lap(); j.onlyReads {
		return nil, nil
	}
	j.options.Checkpoint, j.options.CheckpointEvery = file+".checkpoint", time.Minute
	result, err := trainer.Train(context.Background(), data, j.options)
	if err != nil {
		return nil, err
	}
	lap()
	defer lap()
	return result, result.Model.Save(file + ".json")
}

// jobScore shows that the job learnt something. A relation sets no rows aside, and has its training score.
func jobScore(result *trainer.Result) string {
	if result == nil {
		return ""
	}
	score := cmp.Or(result.Validation, result.Training).Model
	if score.Classes != nil {
		return fmt.Sprintf("accuracy %.4f", score.Accuracy)
	}
	return fmt.Sprintf("RMSE %.4f", score.RMSE[0])
}

// jobClocks is the time of day, and the processor seconds that the process has used: 0 off Linux.
type jobClocks struct {
	wall      time.Time
	processor float64
}

func readClocks() jobClocks {
	const userField, ticksPerSecond = 11, 100
	c := jobClocks{wall: time.Now()}
	stat, _ := os.ReadFile("/proc/self/stat")
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > userField+1 {
		for _, field := range fields[userField:][:2] { // the user's, then the system's
			ticks, _ := strconv.ParseFloat(field, 64)
			c.processor += ticks / ticksPerSecond
		}
	}
	return c
}

func (c jobClocks) since(earlier jobClocks) string {
	return fmt.Sprintf("%.2f (%.2f)", c.wall.Sub(earlier.wall).Seconds(), c.processor-earlier.processor)
}
