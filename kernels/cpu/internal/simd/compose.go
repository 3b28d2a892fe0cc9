package simd

// A composition, and each of its gradients, has the shape of a matrix product: sums[a][b] joins,
// over the depth c, a term in scalars[a][c] and panel[c][b]. The loops take one chunk of the depth,
// and for each row visit only the places c that have a bit in the row's mask.
//
// Tiles are passed as slices, and their shapes are fixed:
//
//	scalars             rows × Chunk, with the pitch Chunk
//	panel, gains        Chunk × cols, with the pitch StripPitch
//	sums, own           rows × cols, with the pitch StripPitch
//
// All values are the keys and traces of kernels.Keying.

// Forward holds the loops of one kernels.Norms.
type Forward struct {
	// Live sets the bits of the terms that could change a sum, given the largest value in each
	// row of the panel and the least sum of each row. Norms that do not select have their start as that.
	Live func(live []uint64, scalars, tops, floors []float32)
	// Walk joins the live terms to the sums.
	Walk func(sums, scalars, panel []float32, live []uint64, cols int)
}

// Backward holds the loops of one gradient. The sums are the gradient by own, the scalars are the
// other side of the composition, the panel holds traces, and the gains are the gradient by them.
type Backward struct {
	// Live sets the bits of the terms that could have a gradient, given the least of each row of the panel.
	Live func(live []uint64, scalars, floors []float32)
	// Walk adds the live terms' gradients to the sums. A gain times sign is negative where the trace is too low.
	Walk func(sums, own, scalars, panel, gains []float32, live []uint64, cols int, sign float32)
}

// ComposeSet holds the loops of compositions.
type ComposeSet struct {
	// Forward is in the order of kernels.Norms, and so are the gradients that each norm has.
	Forward                      [6]Forward
	ByInputs, ByMatrix, Directed [4]Backward

	// Copy sets dst to src.
	Copy func(dst, src Tile, rows, cols int)
	// Line sets dst to scale·src + offset, clamped.
	Line func(dst, src Tile, rows, cols int, scale, offset, low, high float32)
	// Mirror subtracts the bits of each value from those of 2.
	Mirror func(t Tile, rows, cols int)
	// Silence sets a trace to Silent where its gain is 0.
	Silence func(traces, gains Tile, rows, cols int)
	// Tops and Floors write the largest and the least value of each row.
	Tops, Floors func(dst []float32, t Tile, rows, cols int)
}
