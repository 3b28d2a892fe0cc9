package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

// The default recipe must do as well as the worst of three seeds of its prototype in PyTorch.
func TestDefaultAccuracy(t *testing.T) {
	folder := os.Getenv("FUZZYGRAD_DATA")
	if folder == "" {
		t.Skip("FUZZYGRAD_DATA does not name a folder of data sets")
	}
	text, err := os.ReadFile(filepath.Join(folder, "BASELINES.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	baselines := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		cells := strings.Split(line, "\t")
		baselines[cells[0]] = cells
	}
	for _, set := range dataSets {
		runs, err := set.measure(cpu.New(), folder, 3)
		if err != nil {
			t.Fatal(err)
		}
		worst, sign := "recipe_max", 1.0
		if runs.metric == "accuracy" {
			worst, sign = "recipe_min", -1
		}
		bound, err := strconv.ParseFloat(baselines[set.name][slices.Index(baselines["name"], worst)], 64)
		if err != nil {
			t.Fatal(err)
		}
		if median := math.Round(runs.scores[1]*1e4) / 1e4; !(sign*median <= sign*bound) {
			t.Errorf("%s: the median %s is %.4f, and the bound %.4f", set.name, runs.metric, median, bound)
		}
	}
}
