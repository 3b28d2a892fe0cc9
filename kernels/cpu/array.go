package cpu

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

func (p *program) Add(dst, a, b kernels.Buffer) {
	sum, left, right := values(dst), values(a), values(b)
	p.spans(len(sum), 1, func(from, to int) { p.loops.Sum(sum[from:to], left[from:to], right[from:to], 1) })
}

func (p *program) Copy(dst, src kernels.Buffer) {
	out, in := values(dst), values(src)
	p.spans(len(out), 1, func(from, to int) { copy(out[from:to], in[from:to]) })
}

func (p *program) Gather(dst, src kernels.Matrix) {
	out, in, cols := values(dst.Data), values(src.Data), dst.Cols
	const ahead = 16 // rows
	far := len(in) >= cachedValues && cols <= longRow
	picker, rows := p.newPicker(true, src.Rows), make([]uint32, dst.Rows)
	p.spans(dst.Rows, cols+simd.Lanes, func(from, to int) {
		picker.pick(rows[from:to], from)
		if cols == 1 {
			p.loops.Transpose(simd.Tile{Data: out[from:]}, simd.Tile{Data: in, Pitch: 1}, rows[from:to], 1)
			return
		}
		for i := from; i < to; i++ {
			if next := i + ahead; far && (i-from)%ahead == 0 && next < to {
				p.loops.Prefetch(simd.Tile{Data: in, Pitch: cols}, rows[next:min(to, next+ahead)])
			}
			copy(out[i*cols:][:cols], in[int(rows[i])*cols:])
		}
	})
}

func (p *program) Spread(dst kernels.Matrix, base, shared kernels.Buffer, grid kernels.Grid) {
	out, in, terms := values(dst.Data), values(base), values(shared)
	p.eachRun(dst, grid, func(from, to, term int, _ bool) {
		if fill(out[from:to], terms[term]); in != nil {
			p.loops.Sum(out[from:to], out[from:to], in[from:to], 1)
		}
	})
}

func (p *program) Collect(shared kernels.Buffer, src kernels.Matrix, grid kernels.Grid) {
	in, terms := values(src.Data), values(shared)
	p.eachRun(src, grid, func(from, to, term int, first bool) {
		if first {
			terms[term] = 0
		}
		terms[term] += total(in[from:to])
	})
}

// eachRun records a visit to each run of neighbouring rules that share a term. One core visits
// all the runs of a term, in order.
func (p *program) eachRun(table kernels.Matrix, grid kernels.Grid, visit func(from, to, term int, first bool)) {
	starts, lengths := make([]int, len(grid)), make([]int, len(grid))
	start, length := grid.Terms(), 1
	for d := len(grid) - 1; d >= 0; d-- {
		start -= grid[d]
		starts[d], lengths[d] = start, length
		if grid[d] == 1 {
			lengths[d] = table.Cols
		}
		length *= grid[d]
	}
	p.spans(table.Rows, table.Cols, func(from, to int) {
		for d := from; d < to; d++ {
			at, end := d*table.Cols, (d+1)*table.Cols
			for run, term := 0, 0; at < end; run, at = run+1, at+lengths[d] {
				visit(at, min(end, at+lengths[d]), starts[d]+term, run < grid[d])
				if term++; term == grid[d] {
					term = 0
				}
			}
		}
	})
}

// total adds in four chains, so that the additions overlap.
func total(v []float32) float32 {
	var a, b, c, d float32
	for ; len(v) >= 4; v = v[4:] {
		a, b, c, d = a+v[0], b+v[1], c+v[2], d+v[3]
	}
	for _, x := range v {
		a += x
	}
	return a + b + (c + d)
}
