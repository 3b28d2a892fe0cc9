//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// Sets returns the sets that this processor can run, the fastest first.
func Sets() []Set {
	var sets []Set
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		wide := withTails("AVX-512", &loopsAVX512)
		if !cpu.X86.HasAVX512VPOPCNTDQ {
			wide.Rules.Tally, wide.Rules.TallyBack = tallyAVX2, tallyBackAVX2
		}
		sets = append(sets, wide)
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, withTails("AVX2", &loopsAVX2))
	}
	return append(sets, portable)
}

// withTails finishes the loops that take any length, whose assembly stops at the last multiple of Lanes.
func withTails(name string, vector *Set) Set {
	bulk := func(n int) int { return n / Lanes * Lanes }
	binary := func(most, tail func(dst, a, b []float32, scale float32)) func(dst, a, b []float32, scale float32) {
		return func(dst, a, b []float32, scale float32) {
			most(dst, a, b, scale)
			if n := bulk(len(dst)); n < len(dst) {
				tail(dst[n:], a[n:], b[n:], scale)
			}
		}
	}
	set := *vector
	set.Name, set.Sum, set.Product = name, binary(vector.Sum, sum), binary(vector.Product, product)
	set.Exp2 = func(dst, a []float32, scale, gain float32) {
		vector.Exp2(dst, a, scale, gain)
		n := bulk(len(dst))
		exp2(dst[n:], a[n:], scale, gain)
	}
	set.Adam = func(b AdamBuffers, r AdamRates) {
		vector.Adam(b, r)
		adam(b.Slice(bulk(len(b.Params)), len(b.Params)), r)
	}
	set.Dense.Choose = func(dst, a, b, first, second []float32) {
		vector.Dense.Choose(dst, a, b, first, second)
		n := bulk(len(dst))
		denseChoose(dst[n:], a[n:], b[n:], first[n:], second[n:])
	}
	set.Transpose = func(dst, src Tile, rows []uint32, cols int) {
		const quad = 4
		if min(len(rows), cols) < quad {
			transpose(dst, src, rows, cols)
			return
		}
		if n := bulk(len(rows)); n > 0 {
			vector.Transpose(dst, src, rows[:n], cols)
		}
		for n := bulk(len(rows)); n < len(rows); n += quad {
			last := min(n, len(rows)-quad)
			vector.transposeNarrow(Tile{dst.Data[last:], dst.Pitch}, src, rows[last:][:quad], cols)
		}
	}
	set.Dots = func(c, a, b Tile, size Size) {
		for j := 0; j < size.Cols; j += Group {
			vector.Dots(Tile{c.Data[j:], c.Pitch}, a, b.From(j), Size{size.Rows, min(Group, size.Cols-j), size.Depth})
		}
	}
	set.Moments = func(c Tile, second, centres []float32, a, b Tile, size Size) {
		for j := 0; j < size.Cols; j += Group {
			vector.Moments(Tile{c.Data[j:], c.Pitch}, second[j:], centres[j:], a, b.From(j), Size{size.Rows, min(Group, size.Cols-j), size.Depth})
		}
	}
	return set
}
