package cpu

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// backwardPass is the gradient by the matrix, or a block of it. The gradient by the inputs is the
// same sum on the transposed composition.
type backwardPass struct {
	how                                kernels.Composition
	loops                              simd.Backward
	gradient, own, other, trace, gains view
}

func (p *program) ComposeGradient(out kernels.ComposeGradients, byY, trace kernels.Buffer, job kernels.ComposeJob) {
	rows, n, cols, loops := job.X.Rows, job.X.Cols, job.M.Cols, p.loops.Compose
	x, m, traces, gains := viewOf(job.X.Data, rows, n), viewOf(job.M.Data, n, cols), viewOf(trace, rows, cols), viewOf(byY, rows, cols)
	if out.X != nil {
		p.composeBackward(backwardPass{
			job.How, loops.ByInputs[job.How.Norms], viewOf(out.X, rows, n).transpose(), x.transpose(), m, traces.transpose(), gains.transpose(),
		})
	}
	if out.M != nil {
		rule := loops.ByMatrix[job.How.Norms]
		if job.How.Directed {
			rule = loops.Directed[job.How.Norms]
		}
		p.composeBackward(backwardPass{job.How, rule, viewOf(out.M, n, cols), m, x.transpose(), traces, gains})
	}
}

// composeBackward splits the depth of a small gradient into parts, each with a gradient of its own.
func (p *program) composeBackward(whole backwardPass) {
	const leastDepth, mostParts, mostSums = 256, 64, 1 << 21
	rows, cols, depth := whole.own.rows, whole.own.cols, whole.other.cols
	partDepth := ceilDiv(depth, max(1, min(depth/leastDepth, mostParts, mostSums/(rows*cols))))
	partDepth = ceilDiv(partDepth, simd.Chunk) * simd.Chunk
	parts := make([]view, ceilDiv(depth, partDepth))
	for i := range parts {
		if parts[i] = whole.gradient; i > 0 {
			parts[i].stored.Data = aligned[float32](rows * cols)
		}
	}
	cut := p.newComposeCut(rows, cols, depth, len(parts))
	p.eachComposeTask(cut.blocks()*len(parts), rows, whole.how, func(c *composer, task int) {
		part := task / cut.blocks()
		row, col := cut.corner(task % cut.blocks())
		b, first := whole, part*partDepth
		b.gradient, b.own = parts[part].window(row, col, cut.rows, cut.cols), b.own.window(row, col, cut.rows, cut.cols)
		b.other = b.other.window(row, first, cut.rows, partDepth)
		b.trace, b.gains = b.trace.window(first, col, partDepth, cut.cols), b.gains.window(first, col, partDepth, cut.cols)
		c.backward(b)
	})
	if len(parts) > 1 {
		p.spans(rows*cols, len(parts), func(from, to int) {
			sums := parts[0].stored.Data[from:to]
			for _, part := range parts[1:] {
				p.loops.Sum(sums, sums, part.stored.Data[from:to], 1)
			}
		})
	}
}

func (c *composer) backward(b backwardPass) {
	rows, sign := b.own.rows, float32(1)
	if b.how.And {
		sign = -1
	}
	for s := range b.own.strips() {
		c.start(c.sums[s], b.own.strip(s), 0)
		c.loadKeys(c.own[s], b.own.strip(s))
	}
	for first := 0; first < b.other.cols; first += simd.Chunk {
		c.loadKeys(c.scalars, b.other.window(0, first, rows, simd.Chunk))
		for s := range b.own.strips() {
			trace := b.trace.window(first, s*simd.Strip, simd.Chunk, simd.Strip)
			if b.how.Traced() {
				c.load(c.panel, trace)
			} else {
				c.loadKeys(c.panel, trace)
			}
			c.load(c.gains, b.gains.window(first, s*simd.Strip, simd.Chunk, simd.Strip))
			live, cols := c.live[:rows], simd.Pad(trace.cols)
			c.Silence(c.panel, c.gains, trace.rows, cols)
			c.Floors(c.bounds[:], c.panel, trace.rows, cols)
			b.loops.Live(live, c.scalars.Data, c.bounds[:])
			if trimMasks(live, trace.rows) != 0 {
				b.loops.Walk(c.sums[s].Data, c.own[s].Data, c.scalars.Data, c.panel.Data, c.gains.Data, live, cols, sign)
			}
		}
	}
	for s := range b.own.strips() {
		c.store(b.gradient.strip(s), c.sums[s])
	}
}
