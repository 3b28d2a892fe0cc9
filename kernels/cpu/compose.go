package cpu

import (
	"math/bits"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// forwardPass is a composition, or a block of one. Terms are skipped by their scalars.
type forwardPass struct {
	norms                    kernels.Norms
	scalars, panel, y, trace view
}

func (p *program) Compose(y, trace kernels.Buffer, job kernels.ComposeJob) {
	rows, depth, cols := job.X.Rows, job.X.Cols, job.M.Cols
	whole := forwardPass{job.How.Norms, viewOf(job.X.Data, rows, depth), viewOf(job.M.Data, depth, cols), viewOf(y, rows, cols), viewOf(trace, rows, cols)}
	cut := p.newComposeCut(rows, cols, depth, 1)
	p.eachComposeTask(cut.blocks(), max(rows, cols), job.How, func(c *composer, block int) {
		row, col := cut.corner(block)
		f := whole
		f.scalars, f.panel = f.scalars.window(row, 0, cut.rows, depth), f.panel.window(0, col, depth, cut.cols)
		f.y, f.trace = f.y.window(row, col, cut.rows, cut.cols), f.trace.window(row, col, cut.rows, cut.cols)
		if f.prefersTranspose(job.How.And) {
			f = forwardPass{f.norms, f.panel.transpose(), f.scalars.transpose(), f.y.transpose(), f.trace.transpose()}
		}
		c.forward(f)
	})
}

// prefersTranspose says whether the matrix should give the scalars: if it is too thin to fill the
// vectors, or if it is the fainter side, whose values then decide the terms. The bits are the same.
func (f forwardPass) prefersTranspose(and bool) bool {
	const thin, fainter = 3 * simd.Lanes, 0.7
	if f.norms == kernels.Godel || f.norms == kernels.Goguen {
		return false
	}
	if min(f.y.rows, f.y.cols) <= thin {
		return f.y.cols < f.y.rows
	}
	inputs, matrix := f.scalars.sampleMean(), f.panel.sampleMean()
	if and {
		inputs, matrix = 1-inputs, 1-matrix
	}
	return matrix < fainter*inputs
}

// sampleMean is the mean of a few evenly scattered values of a view that is not transposed.
func (v view) sampleMean() (mean float32) {
	const samples, coprime = 64, 27
	for i := range samples {
		mean += v.stored.Data[i*v.rows/samples*v.stored.Pitch+i*coprime%samples*v.cols/samples]
	}
	return mean / samples
}

func (c *composer) forward(f forwardPass) {
	rows, chunks, stride := f.y.rows, ceilDiv(f.scalars.cols, simd.Chunk), 1
	if f.norms.Selects() {
		stride = kernels.ChunkStride(chunks)
	}
	for s := range f.y.strips() {
		c.start(c.sums[s], f.y.strip(s), c.keying.Start)
		fill(c.floors[s][:rows], c.keying.Start)
	}
	for turn := range chunks {
		first := turn * stride % chunks * simd.Chunk
		c.loadKeys(c.scalars, f.scalars.window(0, first, rows, simd.Chunk))
		for s := range f.y.strips() {
			panel := f.panel.window(first, s*simd.Strip, simd.Chunk, simd.Strip)
			if c.join(c.Forward[f.norms], s, rows, panel) && f.norms.Selects() && turn+1 < chunks {
				c.Floors(c.floors[s][:], c.sums[s], rows, simd.Pad(panel.cols))
			}
		}
	}
	for s := range f.y.strips() {
		if f.trace.stored.Data != nil {
			c.store(f.trace.strip(s), c.sums[s])
		}
		if f.y.stored.Data != nil {
			c.storeGrades(f.y.strip(s), c.sums[s])
		}
	}
}

// join takes one chunk into one strip of the sums, and reports whether any term was live.
func (c *composer) join(loops simd.Forward, strip, rows int, panel view) bool {
	// So few rows leave most of the panel unused, and reading it would be most of their time.
	const fewRows = 8
	live, cols := c.live[:rows], simd.Pad(panel.cols)
	findLive := func() uint64 {
		loops.Live(live, c.scalars.Data, c.bounds[:], c.floors[strip][:])
		return trimMasks(live, panel.rows)
	}
	var used uint64
	if rows <= fewRows && !panel.transposed && !c.keying.Mirrored {
		fill(c.bounds[:], c.keying.In.Max)
		used = findLive()
		for left := used; left != 0; {
			first := bits.TrailingZeros64(left)
			run := bits.TrailingZeros64(^(left >> first))
			c.loadKeys(c.panel.From(first), panel.window(first, 0, run, panel.cols))
			left &= ^uint64(0) << (first + run)
		}
	} else {
		c.loadKeys(c.panel, panel)
		c.Tops(c.bounds[:], c.panel, panel.rows, cols)
		used = findLive()
	}
	if used != 0 {
		loops.Walk(c.sums[strip].Data, c.scalars.Data, c.panel.Data, live, cols)
	}
	return used != 0
}

func (p *program) Complemented(dst kernels.Buffer, x kernels.Matrix) {
	out, in, n := values(dst), values(x.Data), x.Cols
	ones := aligned[float32](n)
	fill(ones, 1)
	p.spans(x.Rows, 2*n, func(from, to int) {
		for i := from; i < to; i++ {
			row := in[i*n:][:n]
			copy(out[2*i*n:], row)
			p.loops.Sum(out[(2*i+1)*n:][:n], ones, row, -1)
		}
	})
}

func (p *program) ComplementedGradient(byX kernels.Matrix, byDst kernels.Buffer) {
	out, in, n := values(byX.Data), values(byDst), byX.Cols
	p.spans(byX.Rows, 2*n, func(from, to int) {
		for i := from; i < to; i++ {
			p.loops.Sum(out[i*n:][:n], in[2*i*n:], in[(2*i+1)*n:], -1)
		}
	})
}
