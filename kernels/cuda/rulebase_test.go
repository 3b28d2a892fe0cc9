//go:build gpu

package cuda

import (
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/kerneltest"
)

func TestRuleBasesBeyondSharedMemory(t *testing.T) {
	_, d := newBench(t, func(t *tuning) { t.sharedLimit = 2200 })
	kerneltest.RunRuleBases(t, d)
	for _, name := range []string{"circuitFar", "tallyFar"} {
		if _, launched := d.kernels[kernel{"rulebase", name}]; !launched {
			t.Errorf("%s was not launched", name)
		}
	}
}

// Links take a row of the grid for each 64 rows, and a layer for each 8 labels.
func TestTheTallestAndDeepestGrids(t *testing.T) {
	const rowsEach, labelsEach = 64, 8
	for name, want := range map[string]struct{ rows, labels, y, z int }{
		"y": {maxGridRows * rowsEach, 1, maxGridRows, 1},
		"z": {1, maxGridRows * labelsEach, 1, maxGridRows},
	} {
		t.Run(name, func(t *testing.T) {
			b, d := newBench(t, func(t *tuning) { t.wave = maxGridRows })
			b.CheckLinks(kernels.Grid{1}, want.rows, want.labels, 1, true)
			for p := range d.programs {
				if got := p.launches[0].geometry; got.y != want.y || got.z != want.z {
					t.Errorf("the grid is %d × %d, want %d × %d", got.y, got.z, want.y, want.z)
				}
			}
		})
	}
	_, d := newBench(t)
	_, err := d.Record(func(r kernels.Recorder) {
		targets := kernels.Matrix{Rows: 1, Cols: maxGridRows*labelsEach + 1}
		r.Links(nil, nil, kernels.LinkJob{Grades: kernels.Matrix{Rows: 1, Cols: 1}, Targets: targets, Grid: kernels.Grid{1}})
	})
	wantError(t, err, "links would need 1 × 1 × 65536 blocks")
}
