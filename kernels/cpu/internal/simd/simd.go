// Package simd holds the inner loops of the CPU kernels: a portable set, and twins of it in AVX2
// and AVX-512 that ../../gen generates.
//
// The loops check no bounds. The columns of a [Size] are a multiple of [Lanes], and its other
// sizes are at least 1. The element-wise loops take any length, and dst may be one of their inputs.
package simd

// Set is one implementation of the loops.
type Set struct {
	Name string

	// Multiply sets c[i][j] = Σ_s a[i][s]·b[s][j], or with add, adds that to c.
	Multiply func(c Tile, a Scalars, b Tile, size Size, add bool)
	// Distances sets c[i][j] = Σ_s gains[s][j]·(centres[s][j] − a[i][s])². Gains has the pitch of centres.
	Distances func(c Tile, a Scalars, centres Tile, gains []float32, size Size)
	// Moments sets, or adds to, first[i][j] = Σ_s b[s][j]·(centres[i][j] − a[i][s]), and second
	// likewise with the difference squared. Second and centres have the pitch of first.
	Moments func(first Tile, second, centres []float32, a Scalars, b Tile, size Size, add bool)
	// Slopes replaces c[i][j] by Σ_s a[i][s]·gains[s][j]·(c[i][j] − centres[s][j]).
	Slopes func(c Tile, a Scalars, centres Tile, gains []float32, size Size)
	// Gram adds Σ_s a[s][i]·b[s][j] to c[i][j]. All three have the same pitch.
	Gram func(c, a, b []float64, pitch int, size Size)

	// Softmax replaces each row by 2^row, scaled to sum to 1.
	Softmax func(f Tile, rows, cols int)
	// Mix sets y[i][k] = Σ_j f[i][j]·g[i][k][j], where k runs up to the depth.
	Mix func(y []float32, f, g Tile, size Size)
	// Unmix takes Mix and a softmax backwards, in place: f[i][j] becomes
	// f[i][j]·Σ_k dy[i][k]·(g[i][k][j] − y[i][k]), and g[i][k][j] becomes f[i][j]·dy[i][k].
	Unmix func(f, g Tile, y, dy []float32, size Size)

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
}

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
