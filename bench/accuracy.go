package main

import (
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

var (
	accuracy = flag.String("accuracy", "", "instead of timing, train on the data sets in this `folder`")
	seeds    = flag.Int("seeds", 3, "the number of seeds for -accuracy")
)

func init() {
	modes = append(modes, mode{"accuracy", "DIR [SET ...]", func(device kernels.Device, names []string) error {
		if *seeds < 1 {
			return errors.New("-seeds must be at least 1")
		}
		return printAccuracy(device, *accuracy, names)
	}})
}

// mackeyGlass is generated, and scored in standard deviations of the series.
const mackeyGlass, mackeyGlassGoal = "mackey-glass", 0.0035

// specs has the little that must be said of a set's columns.
var specs = map[string]datasets.Spec{"energy": {Targets: []string{"*_load"}}, "digits": {Task: datasets.Classify}}

// setsIn lists each NAME of a folder's NAME.train.csv.
func setsIn(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name, found := strings.CutSuffix(entry.Name(), ".train.csv"); found {
			names = append(names, name)
		}
	}
	return append(names, mackeyGlass), err
}

// printAccuracy sets the default job's test scores beside the baselines that the folder has.
func printAccuracy(device kernels.Device, folder string, names []string) error {
	baselines, err := readBaselines(folder)
	if err == nil && len(names) == 0 {
		names, err = setsIn(folder)
	}
	if err != nil {
		return err
	}
	fmt.Println("name\tmetric\tmedian\tmin\tmax\trules\tseconds\tpytsk\tboosting\tmlp\tlevel with or better than")
	counts, compared := map[string]int{}, 0
	for _, name := range names {
		r, err := measureAccuracy(device, folder, name, *seeds)
		if err != nil {
			return err
		}
		fmt.Printf("%s\t%s\t%.4f\t%.4f\t%.4f\t%d\t%.2f", name, r.metric, middle(r.scores), r.scores[0], r.scores[*seeds-1], middle(r.rules), middle(r.seconds))
		var matched []string
		for _, rival := range []string{"pytsk", "boosting", "mlp"} {
			score, known := baselines[name][rival]
			if fmt.Print("\t"); known {
				fmt.Printf("%.4f", score)
			}
			if known && r.matches(score) {
				matched = append(matched, rival)
			}
		}
		if name == mackeyGlass && r.matches(mackeyGlassGoal) {
			matched = append(matched, fmt.Sprint("the goal of ", mackeyGlassGoal))
		}
		fmt.Printf("\t%s\n", strings.Join(matched, " "))
		for _, rivals := range []string{"pytsk", "boosting mlp"} {
			counts[rivals] += strings.Count(strings.Join(matched, " "), rivals)
		}
		compared += min(1, len(baselines[name]))
	}
	if compared > 0 {
		fmt.Fprintf(os.Stderr, "Of %d sets, level with or better than PyTSK on %d, and both boosting and the MLP on %d.\n", compared, counts["pytsk"], counts["boosting mlp"])
	}
	return nil
}

// readBaselines returns the scores in BASELINES.tsv by set and column, or none without that file.
func readBaselines(folder string) (map[string]map[string]float64, error) {
	file, err := os.Open(filepath.Join(folder, "BASELINES.tsv"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma, reader.Comment = '\t', '#'
	lines, err := reader.ReadAll()
	baselines := map[string]map[string]float64{}
	for _, line := range lines[min(1, len(lines)):] {
		baselines[line[0]] = map[string]float64{}
		for i, cell := range line {
			if score, err := strconv.ParseFloat(cell, 64); err == nil {
				baselines[line[0]][lines[0][i]] = score
			}
		}
	}
	return baselines, err
}

// runs holds a set's results for some seeds, each sorted. The RMSE is pooled over the targets, and
// the seconds are from the file to the scores.
type runs struct {
	metric          string
	scores, seconds []float64
	rules           []int
}

func middle[T any](sorted []T) T { return sorted[len(sorted)/2] }

// matches says whether the median is as good as a score, to the four places that baselines have.
func (r runs) matches(score float64) bool {
	median := math.Round(middle(r.scores)*1e4) / 1e4
	return median == score || median > score == (r.metric == "accuracy")
}

func measureAccuracy(device kernels.Device, folder, name string, seeds int) (r runs, err error) {
	for seed := range uint64(seeds) {
		start := time.Now()
		data, err := prepareSet(folder, name, seed)
		if err != nil {
			return r, err
		}
		result, err := trainer.Train(context.Background(), data, trainer.Options{Device: device, Seed: seed})
		if err != nil {
			return r, err
		}
		test := result.Test.Model
		score := test.Accuracy
		switch r.metric = "accuracy"; {
		case name == mackeyGlass:
			r.metric, score = "rmse/sd", math.Sqrt(1-test.R2[0])
		case test.Classes == nil:
			r.metric, score = "rmse", floats.Norm(test.RMSE, 2)/math.Sqrt(float64(len(test.RMSE)))
		}
		r.scores, r.seconds = append(r.scores, score), append(r.seconds, time.Since(start).Seconds())
		r.rules = append(r.rules, result.Model.System().(*fuzzy.Sugeno).Rules())
	}
	slices.Sort(r.scores)
	slices.Sort(r.seconds)
	slices.Sort(r.rules)
	return r, nil
}

func prepareSet(folder, name string, seed uint64) (_ *datasets.Data, err error) {
	spec := specs[name]
	spec.Seed = seed
	var table *datasets.Table
	if name == mackeyGlass {
		table, spec.Test = datasets.MackeyGlass()
	} else if table, err = datasets.ReadFile(filepath.Join(folder, name+".train.csv")); err == nil {
		spec.Test, err = datasets.ReadFile(filepath.Join(folder, name+".test.csv"))
	}
	if err != nil {
		return nil, err
	}
	return datasets.Prepare(table, spec)
}
