package main

import (
	"context"
	"errors"
	"flag"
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

var (
	accuracy = flag.String("accuracy", "", "instead of timing, train on the data sets in this `folder`")
	seeds    = flag.Int("seeds", 3, "the number of seeds for -accuracy")
)

func init() {
	modes = append(modes, mode{"accuracy", "DIR [SET ...]", func(device kernels.Device, names []string) error {
		if *seeds < 1 {
			return errors.New("-seeds must be at least 1")
		}
		return measureAccuracy(device, *accuracy, names)
	}})
}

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
		r, err := set.measure(device, folder, *seeds)
		if err != nil {
			return err
		}
		fmt.Printf("%s\t%s\t%.4f\t%.4f\t%.4f\t%.3f\n", set.name, r.metric, r.scores[*seeds/2], r.scores[0], r.scores[*seeds-1], r.seconds[*seeds/2])
	}
	return nil
}

// runs holds a set's test scores and times, each sorted. The RMSE is pooled over the targets.
type runs struct {
	metric          string
	scores, seconds []float64
}

func (s dataSet) measure(device kernels.Device, folder string, seeds int) (runs, error) {
	r := runs{scores: make([]float64, seeds), seconds: make([]float64, seeds)}
	for seed := range seeds {
		start := time.Now()
		result, err := s.train(device, folder, uint64(seed))
		if err != nil {
			return r, err
		}
		score := result.Test.Model
		if r.metric, r.scores[seed] = "accuracy", score.Accuracy; score.Classes == nil {
			r.metric, r.scores[seed] = "rmse", floats.Norm(score.RMSE, 2)/math.Sqrt(float64(len(score.RMSE)))
		}
		r.seconds[seed] = time.Since(start).Seconds()
	}
	slices.Sort(r.scores)
	slices.Sort(r.seconds)
	return r, nil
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
