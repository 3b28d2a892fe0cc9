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
	picker, rows := p.newPicker(true, src.Rows), make([]uint32, dst.Rows)
	p.spans(dst.Rows, cols+simd.Lanes, func(from, to int) {
		picker.pick(rows[from:to], from)
		if cols == 1 {
			p.loops.Transpose(simd.Tile{Data: out[from:]}, simd.Tile{Data: in, Pitch: 1}, rows[from:to], 1)
			return
		}
		for i, row := range rows[from:to] {
			copy(out[(from+i)*cols:][:cols], in[int(row)*cols:])
		}
	})
}

func (p *program) Spread(dst kernels.Matrix, shared kernels.Buffer, grid kernels.Grid) {
	terms := values(shared)
	p.eachRun(dst, grid, func(run []float32, term int, _ bool) { fill(run, terms[term]) })
}

func (p *program) Collect(shared kernels.Buffer, src kernels.Matrix, grid kernels.Grid) {
	terms := values(shared)
	p.eachRun(src, grid, func(run []float32, term int, first bool) {
		if first {
			terms[term] = 0
		}
		terms[term] += total(run)
	})
}

// eachRun records a visit to each run of neighbouring rules that share a term. One core visits
// all the runs of a term, in order.
func (p *program) eachRun(table kernels.Matrix, grid kernels.Grid, visit func(run []float32, term int, first bool)) {
	data := values(table.Data)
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
			row := data[d*table.Cols:][:table.Cols]
			for run, term := 0, 0; len(row) > 0; run++ {
				n := min(lengths[d], len(row))
				visit(row[:n], starts[d]+term, run < grid[d])
				if row, term = row[n:], term+1; term == grid[d] {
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
