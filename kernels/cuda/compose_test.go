//go:build gpu

package cuda

import (
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels/kerneltest"
)

func choosing(t *tuning)       { t.choiceWork = 0 }
func neverSkipping(t *tuning)  { t.mostLive = -1 }
func alwaysSkipping(t *tuning) { t.mostLive = 101 }

// Wide tiles, with either side as the scalars, and the depth whole or in parts.
func TestComposeWideTiles(t *testing.T) {
	whole, _ := newBench(t, choosing, cramped)
	split, _ := newBench(t, choosing)
	for i, how := range kerneltest.Compositions {
		kind := kerneltest.Grades(i) % kerneltest.GradeKinds
		whole.CheckCompose(whole.NewComposeCase(how, kind, 196+i%2, 68+i%3/2*4, 100+i%5/4))
		split.CheckCompose(split.NewComposeCase(how, (kind+2)%kerneltest.GradeKinds, 9, 260+i%2, 200+i%3/2))
	}
}

func TestComposeSkipsWithoutChangingABit(t *testing.T) {
	dense, _ := newBench(t, neverSkipping)
	skipping, _ := newBench(t, alwaysSkipping, choosing)
	for i, how := range kerneltest.Compositions {
		for _, kind := range []kerneltest.Grades{kerneltest.SparseMatrix, kerneltest.Grades(i) % kerneltest.GradeKinds} {
			c := dense.NewComposeCase(how, kind, 100, 99+i%2, 104)
			if !slices.Equal(skipping.ComposeBits(c), dense.ComposeBits(c)) {
				t.Errorf("%+v: skipping changes the results on grades of kind %d", how, kind)
			}
		}
	}
}
