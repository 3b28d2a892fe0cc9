//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// Sets returns the sets that this processor can run, the fastest first.
func Sets() []Set {
	var sets []Set
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		sets = append(sets, withTails(Set{
			Name:     "AVX-512",
			Multiply: multiplyAVX512, Distances: distancesAVX512, Moments: momentsAVX512, Slopes: slopesAVX512, Gram: gramAVX512,
			Softmax: softmaxAVX512, Mix: mixAVX512, Unmix: unmixAVX512,
			Sum: sumAVX512, Product: productAVX512, Exp2: exp2AVX512, Adam: adamAVX512,
			MultiplyAdds: multiplyAddsAVX512, Pairs: pairsAVX512,
		}))
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, withTails(Set{
			Name:     "AVX2",
			Multiply: multiplyAVX2, Distances: distancesAVX2, Moments: momentsAVX2, Slopes: slopesAVX2, Gram: gramAVX2,
			Softmax: softmaxAVX2, Mix: mixAVX2, Unmix: unmixAVX2,
			Sum: sumAVX2, Product: productAVX2, Exp2: exp2AVX2, Adam: adamAVX2,
			MultiplyAdds: multiplyAddsAVX2, Pairs: pairsAVX2,
		}))
	}
	return append(sets, portable)
}

// withTails finishes the element-wise loops, whose assembly stops at the last multiple of Lanes.
func withTails(vector Set) Set {
	binary := func(bulk, tail func(dst, a, b []float32, scale float32)) func(dst, a, b []float32, scale float32) {
		return func(dst, a, b []float32, scale float32) {
			bulk(dst, a, b, scale)
			if n := len(dst) / Lanes * Lanes; n < len(dst) {
				tail(dst[n:], a[n:], b[n:], scale)
			}
		}
	}
	set := vector
	set.Sum, set.Product = binary(vector.Sum, sum), binary(vector.Product, product)
	set.Exp2 = func(dst, a []float32, scale, gain float32) {
		vector.Exp2(dst, a, scale, gain)
		n := len(dst) / Lanes * Lanes
		exp2(dst[n:], a[n:], scale, gain)
	}
	set.Adam = func(b AdamBuffers, r AdamRates) {
		vector.Adam(b, r)
		adam(b.Slice(len(b.Params)/Lanes*Lanes, len(b.Params)), r)
	}
	return set
}
