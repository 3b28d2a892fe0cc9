//go:build gpu

package cuda

import (
	"fmt"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// oldest tunes a GPU as one of capability 7.5.
func oldest(t *tuning) { t.tensorCores, t.sharedLimit = false, 64<<10 }

// Blocks take several tiles, and jobs several chunks, with and without the newer instructions.
func TestDensePaths(t *testing.T) {
	for name, changes := range map[string][]func(*tuning){
		"fused": {cramped}, "fused on the oldest": {oldest, cramped}, "staged on the oldest": {oldest, staged, cramped},
	} {
		for i, shape := range [][]int{{1601, 33, 11, 11}, {3, 4, 4, 4}, {135, 64, 66, 10}, {131, 130, 3}} {
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				b, _ := newBench(t, changes...)
				b.CheckDense(b.NewDenseCase(shape[0], shape[1:], kernels.LossKind(i%3), i%2 == 0))
			})
		}
	}
}

func TestSmallNetworksAreOneLaunch(t *testing.T) {
	for _, c := range []struct {
		widths []int
		kernel string // none if the network is staged
	}{
		{[]int{2, 3, 3, 2}, "denseSmall"}, {[]int{33, 11, 11}, "denseSmall"}, {[]int{231, 11, 21}, "denseSmall"},
		{[]int{64, 64, 64, 10}, "denseMedium"}, {[]int{1000, 256, 100}, ""},
	} {
		call := denseCall{DenseJob: kernels.DenseJob{X: kernels.Matrix{Rows: 1 << 18, Cols: c.widths[0]}}}
		for i, width := range c.widths[1:] {
			call.Layers = append(call.Layers, kernels.DenseLayer{Weights: kernels.Matrix{Rows: c.widths[i], Cols: width}})
		}
		all := slices.Repeat([]kernels.Buffer{buffer{}}, len(call.Layers))
		call.by = kernels.DenseGradients{Weights: all, Biases: all}
		f, fits := newTuning(90, 227<<10).fusedNetwork(call)
		if fits != (c.kernel != "") || fits && f.kernel.name != c.kernel {
			t.Errorf("%v: fused is %t, with %s; want %q", c.widths, fits, f.kernel.name, c.kernel)
		}
		t.Log(c.widths, "has tiles of", f.tileRows, "rows, and parts of", f.partRows)
	}
}
