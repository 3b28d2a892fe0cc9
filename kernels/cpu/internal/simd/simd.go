// Package simd holds the inner loops of the CPU kernels: a portable set, and twins of it in AVX2
// and AVX-512 that ../../gen generates.
//
// The loops check no bounds. Vector lanes run along the rows of tiles, whose lengths are a multiple
// of [Lanes], and every size is at least 1. The element-wise loops take any length, and dst may be
// one of their inputs.
package simd

import "github.com/fuzzygrad/fuzzygrad/kernels"

// Panel is the number of rows of b that Dots and Moments take together.
const Panel = 4

// Set is one implementation of the loops.
type Set struct {
	Name string

	// Transpose sets dst[j][i] = src[rows[i]][j] for each j below cols. It takes any number of rows.
	Transpose func(dst, src Tile, rows []uint32, cols int)
	// transposeNarrow takes a multiple of four rows.
	transposeNarrow func(dst, src Tile, rows []uint32, cols int)
	// Prefetch starts the listed rows of src, which has no gaps, on their way to the cache.
	Prefetch func(src Tile, rows []uint32)
	// Permute is nil, or serves [kernels.Shuffle.FillWith].
	Permute kernels.Permuter

	// Multiply sets c[i][j] = Σ_s a[i][s]·b[s][j], or with add, adds that to c.
	Multiply func(c Tile, a Scalars, b Tile, size Size, add bool)
	// Distances sets c[i][j] = Σ_s gains[i][s]·(centres[i][s] − b[s][j])². Gains is laid out like centres.
	Distances func(c Tile, centres Scalars, gains []float32, b Tile, size Size)
	// Slopes replaces c[i][j] by Σ_s b[s][j]·gains[i][s]·(c[i][j] − centres[i][s]).
	Slopes func(c Tile, centres Scalars, gains []float32, b Tile, size Size)
	// Gram adds Σ_s a[s][i]·b[s][j] to c[i][j]. All three have the same pitch.
	Gram func(c, a, b []float64, pitch int, size Size)

	// In the loops below, all the tiles with vector lanes have one pitch.

	// Dots adds Σ_s a[i][s]·b[j][s] to c[i][j]. It may run j on to a multiple of Panel, which does no
	// harm where those rows of b hold zeros and c has that much memory after it.
	Dots func(c, a, b Tile, size Size)
	// Moments likewise adds Σ_s b[j][s]·(centres[i][j] − a[i][s]) to c[i][j], and the same with the
	// difference squared to second. Second and centres are laid out like c.
	Moments func(c Tile, second, centres []float32, a, b Tile, size Size)

	// Powers replaces each column of f by 2^(f − top), and writes the rows of notes: see [Tops].
	// With topsKnown it reads the tops instead.
	Powers func(f, notes Tile, rows, cols int, topsKnown bool)
	// Mix sets y[k][j] = Σ_s f[s][j]·g[k·Depth + s][j].
	Mix func(y, f, g Tile, size Size)
	// Unmix takes Mix and a softmax backwards, in place: f[s][j] becomes
	// f[s][j]·Σ_k dy[k][j]·(g[k·Depth + s][j] − y[k][j]), and that g becomes f[s][j]·dy[k][j].
	Unmix func(f, g, y, dy Tile, size Size)
	// Weigh sets dst[i][j] = src[i][j]·weights[j]·scale.
	Weigh func(dst, src Tile, weights []float32, scale float32, rows, cols int)
	// Drop sets f[i][j] to −∞ where bit i of kept[j] is 0.
	Drop func(f Tile, kept []uint32, rows, cols int)
	// Lowest lowers least[j] to any smaller f[i][j], and then sets places[j] to first + i, which must
	// be no less than it was. No value is negative.
	Lowest func(least []float32, places []int32, f Tile, first int32, rows, cols int)

	// Sum sets dst = a + scale·b.
	Sum func(dst, a, b []float32, scale float32)
	// Product sets dst = a·b·scale.
	Product func(dst, a, b []float32, scale float32)
	// Exp2 sets dst = 2^(scale·a)·gain.
	Exp2 func(dst, a []float32, scale, gain float32)
	// Adam does kernels.Update.
	Adam func(b AdamBuffers, r AdamRates)

	// MultiplyAdds and Pairs (of a minimum and a maximum) do nothing else, in registers, for some
	// turns. They return the number done.
	MultiplyAdds, Pairs func(turns int) int

	Dense   DenseSet
	Compose ComposeSet
	Rules   RuleSet
}

// The rows that Powers notes for each column: its largest value, the sum of its powers, and 1 over that.
const (
	Tops = iota
	Totals
	Reciprocals
	Notes
)

// Pad rounds n up to a multiple of Lanes.
func Pad(n int) int { return (n + Lanes - 1) / Lanes * Lanes }

// From returns the tile that starts at a row of t.
func (t Tile) From(row int) Tile { return Tile{t.Data[row*t.Pitch:], t.Pitch} }

// Row returns the first n values of a row.
func (t Tile) Row(row, n int) []float32 { return t.Data[row*t.Pitch:][:n] }

// Rows reads t as it lies.
func (t Tile) Rows() Scalars { return Scalars{t.Data, t.Pitch, 1} }

// Transposed reads t with its columns as rows.
func (t Tile) Transposed() Scalars { return Scalars{t.Data, 1, t.Pitch} }

// Slice returns the values from to to-1 of every buffer.
func (b AdamBuffers) Slice(from, to int) AdamBuffers {
	return AdamBuffers{b.Params[from:to], b.Gradient[from:to], b.Anchor[from:to], b.First[from:to], b.Second[from:to], b.Average[from:to]}
}
