//go:build !purego

package simd

func init() {
	denseSets["AVX-512"] = withEdges(DenseSet{
		Transpose: denseTransposeAVX512, Sigmoid: denseSigmoidAVX512, Damp: denseDampAVX512, Dots: denseDotsAVX512, Choose: denseChooseAVX512,
		SquaredError: denseSquaredErrorAVX512, CrossEntropy: denseCrossEntropyAVX512, Linear: denseLinearAVX512, Prefetch: densePrefetchAVX512,
	})
	denseSets["AVX2"] = withEdges(DenseSet{
		Transpose: denseTransposeAVX2, Sigmoid: denseSigmoidAVX2, Damp: denseDampAVX2, Dots: denseDotsAVX2, Choose: denseChooseAVX2,
		SquaredError: denseSquaredErrorAVX2, CrossEntropy: denseCrossEntropyAVX2, Linear: denseLinearAVX2, Prefetch: densePrefetchAVX2,
	})
}

// withEdges leaves to the portable loops what is too short for the assembly.
func withEdges(vector DenseSet) *DenseSet {
	set := vector
	set.Transpose = func(dst, src Tile, rows []uint32, cols int) {
		if cols < Panel {
			denseTranspose(dst, src, rows, cols)
		} else {
			vector.Transpose(dst, src, rows, cols)
		}
	}
	set.Choose = func(dst, a, b, first, second []float32) {
		vector.Choose(dst, a, b, first, second)
		n := len(dst) / Lanes * Lanes
		denseChoose(dst[n:], a[n:], b[n:], first[n:], second[n:])
	}
	return &set
}
