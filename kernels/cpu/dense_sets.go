package cpu

import "github.com/fuzzygrad/fuzzygrad/kernels"

func (p *program) Choose(dst, a, b, first, second kernels.Buffer) {
	out, left, right, choose := values(dst), values(a), values(b), p.loops.Dense.Choose
	p.spans(len(out), 1, func(from, to int) {
		span := out[from:to]
		if first == nil || second == nil {
			clear(span)
		}
		branch := func(source kernels.Buffer) []float32 {
			if source == nil {
				return span
			}
			return values(source)[from:to]
		}
		choose(span, left[from:to], right[from:to], branch(first), branch(second))
	})
}

func (p *program) ShiftColumns(dst, src kernels.Matrix, shift int) {
	out, in := values(dst.Data), values(src.Data)
	first, end := max(0, -shift), min(dst.Cols, src.Cols-shift)
	p.spans(dst.Rows, dst.Cols, func(from, to int) {
		if end-first < dst.Cols {
			clear(out[from*dst.Cols : to*dst.Cols])
		}
		for row := from; row < to; row++ {
			copy(out[row*dst.Cols:][first:end], in[row*src.Cols+first+shift:])
		}
	})
}

func (p *program) Scale(dst, src, factor kernels.Buffer) {
	out, in, by := values(dst), values(src), values(factor)
	p.spans(len(out), 1, func(from, to int) {
		clear(out[from:to])
		p.loops.Sum(out[from:to], out[from:to], in[from:to], by[0])
	})
}
