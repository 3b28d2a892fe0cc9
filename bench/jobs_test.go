package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

func TestEveryFormatHoldsTheSameRows(t *testing.T) {
	for format := range madeFormats {
		made := madeFile{rows: 50, inputs: 3, format: format}
		file, err := made.write(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		table, err := datasets.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var want []float64
		for row := range made.all() {
			want = append(want, row[3])
		}
		got, err := table.Numbers(table.Columns()[3])
		if err != nil || !slices.EqualFunc(got, want, func(a, b float64) bool { return float32(a) == float32(b) }) {
			t.Errorf("%s: got %v, %v; want %v", format, got, err, want)
		}
	}
}

func TestAJobFillsItsLine(t *testing.T) {
	jobs, err := chooseJobs([]string{"fam-5*"})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err = jobs[0].report(&out, cpu.New())
	if cells := strings.Split(out.String(), "\t"); err != nil || len(cells) != 9 || slices.Contains(cells[:7], "") {
		t.Errorf("got %q, %v", cells, err)
	}
}
