package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/formats"
)

// timeBesideFuzzylite times Predict on one core, beside the time that fuzzylite's own benchmark
// reports for the same file and rows, which leaves out reading and printing.
func timeBesideFuzzylite(folder string, paths []string) error {
	const count = 1000
	var watch stopwatch
	fmt.Println("file\tPredict, ns\tfuzzylite, ns\tratio")
	for _, path := range paths {
		model, err := formats.Load(path)
		if err != nil {
			return err
		}
		inputs, table := model.Schema().Inputs, filepath.Join(folder, "rows.fld")
		if err := writeEvenRows(table, inputs, count, ' '); err != nil {
			return err
		}
		theirs, err := fuzzyliteSeconds(folder, path, table)
		if err != nil {
			return err
		}
		ours := watch.perRow(model, evenRows(inputs, count))
		fmt.Printf("%s\t%.0f\t%.0f\t%.1f\n", filepath.Base(path), 1e9*ours, 1e9*theirs/count, theirs/count/ours)
	}
	return watch.err
}

// fuzzyliteSeconds is the least time of some runs through a table.
func fuzzyliteSeconds(folder, system, table string) (float64, error) {
	const runs = 40
	if filepath.Ext(system) == ".fis" { // its benchmark reads only .fll
		text, err := runIn("", true, "fuzzylite", "-i", system, "-if", "fis", "-of", "fll", "-decimals", "9")
		if err != nil {
			return 0, err
		}
		system = filepath.Join(folder, "system.fll")
		if err := os.WriteFile(system, []byte(text), 0o666); err != nil {
			return 0, err
		}
	}
	printed, err := runIn("", true, "fuzzylite", "benchmark", system, table, strconv.Itoa(runs))
	if err != nil {
		return 0, err
	}
	fields, least := strings.Fields(printed), math.Inf(1)
	if len(fields) < runs {
		return 0, fmt.Errorf("fuzzylite printed %q", printed)
	}
	for _, field := range fields[len(fields)-runs:] {
		nanoseconds, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return 0, fmt.Errorf("fuzzylite printed %.200q", printed)
		}
		least = min(least, nanoseconds/1e9)
	}
	return least, nil
}
