package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

// dataSet is NAME.train.csv and NAME.test.csv, with the little that must be said of its columns.
type dataSet struct {
	name string
	spec datasets.Spec
}

var dataSets = []dataSet{
	{name: "ccpp"}, {name: "concrete"}, {"energy", datasets.Spec{Targets: []string{"*_load"}}}, {name: "gasfurnace"}, {name: "autompg"},
	{name: "casp"}, {name: "iris"}, {name: "german"}, {name: "magic"}, {name: "vehicle"}, {"digits", datasets.Spec{Task: datasets.Classify}},
}

// measureAccuracy prints, for each set, the median, least and greatest test score over the seeds,
// and the median seconds from the file to the scores.
func measureAccuracy(device kernels.Device, folder string, names []string) error {
	sets := dataSets
	if len(names) > 0 {
		sets = nil
		for _, name := range names {
			set := dataSet{name: name}
			if at := slices.IndexFunc(dataSets, func(s dataSet) bool { return s.name == name }); at >= 0 {
				set = dataSets[at]
			}
			sets = append(sets, set)
		}
	}
	fmt.Println("name\tmetric\tmedian\tmin\tmax\tseconds")
	for _, set := range sets {
		var metric string
		scores, seconds := make([]float64, *seeds), make([]float64, *seeds)
		for seed := range scores {
			start := time.Now()
			result, err := set.train(device, folder, uint64(seed))
			if err != nil {
				return err
			}
			score := result.Test.Model
			if metric, scores[seed] = "accuracy", score.Accuracy; score.Classes == nil {
				metric, scores[seed] = "rmse", floats.Norm(score.RMSE, 2)/math.Sqrt(float64(len(score.RMSE)))
			}
			seconds[seed] = time.Since(start).Seconds()
		}
		slices.Sort(scores)
		slices.Sort(seconds)
		fmt.Printf("%s\t%s\t%.4f\t%.4f\t%.4f\t%.3f\n", set.name, metric, scores[*seeds/2], scores[0], scores[*seeds-1], seconds[*seeds/2])
	}
	return nil
}

func (s dataSet) train(device kernels.Device, folder string, seed uint64) (*trainer.Result, error) {
	table, err := datasets.ReadFile(filepath.Join(folder, s.name+".train.csv"))
	if err != nil {
		return nil, err
	}
	if s.spec.Test, err = datasets.ReadFile(filepath.Join(folder, s.name+".test.csv")); err != nil {
		return nil, err
	}
	s.spec.Seed = seed
	data, err := datasets.Prepare(table, s.spec)
	if err != nil {
		return nil, err
	}
	return trainer.Train(context.Background(), data, trainer.Options{Device: device, Seed: seed})
}
