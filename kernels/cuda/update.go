//go:build gpu

package cuda

// #include "arguments.h"
import "C"

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// partSum is a result that a kernel leaves as several parts, one after another. Each of its
// values is the sum of width neighbours in every part.
type partSum struct {
	total, parts buffer
	count, width int
}

// partSums collects the sums of one kernel. They become the recorder's pending sums after its launches.
type partSums []partSum

// split returns where a kernel should write count parts of a result, or 0 if that is not wanted.
func (s *partSums) split(r *recorder, result kernels.Buffer, count int) C.Out {
	if result == nil || count == 1 {
		return out(result)
	}
	parts := r.allocate(count * result.Len())
	*s = append(*s, partSum{own(result), parts, count, 1})
	return out(parts)
}

// segment describes length elements of the sum, from an offset on. The order of the additions
// depends on the whole sum only, so the bits are the same with Adam as without.
func (s partSum) segment(offset, length int) C.Segment {
	const termsEach, sector = 8, 8 // loads that a thread has in flight; floats in one memory transaction
	threads := min(ceilPower(ceilDiv(s.count*s.width, termsEach)), block/min(ceilPower(s.total.length), ceilPower(ceilDiv(sector, s.width))))
	return C.Segment{
		gradient: C.Out(s.total.at(offset)), parts: C.In(s.parts.at(offset * s.width)), length: C.int64_t(length),
		partPitch: C.int64_t(s.total.length * s.width), width: C.int32_t(s.width), parameter: -1, partCount: C.int32_t(s.count), slices: C.int32_t(threads),
	}
}

// flush adds up the pending sums.
func (r *recorder) flush() { r.update(C.UpdateArgs{}, nil) }

// update launches the segments, and with them the pending sums.
func (r *recorder) update(args C.UpdateArgs, segments []C.Segment) {
	for _, sum := range r.pending {
		segments = append(segments, sum.segment(0, sum.total.length))
	}
	r.pending = nil
	for some := range slices.Chunk(segments, C.MAX_SEGMENTS) {
		g := geometry{y: copy(args.segments[:], some), threads: block}
		for _, s := range some {
			g.x = max(g.x, ceilDiv(int(s.length)*int(s.slices), block))
		}
		emit(r, kernel{"update", "update"}, g, args)
	}
}

func (r *recorder) Adam(u kernels.Update) {
	gradient := own(u.Gradient)
	folded := r.takeSums(gradient, u.Params, u.Anchor, u.First, u.Second, u.Average)
	var segments []C.Segment
	at := 0
	for _, group := range u.Groups {
		for end := at + group.Len; at < end; {
			s := nextSegment(buffer{gradient.at(at), end - at}, folded)
			s.parameter, s.penalty, s.low, s.high = C.int64_t(at), C.float(group.Penalty), C.float(group.Min), C.float(group.Max)
			segments = append(segments, s)
			at += int(s.length)
		}
	}
	r.update(C.UpdateArgs{
		params: out(u.Params), first: out(u.First), second: out(u.Second), average: out(u.Average), anchor: in(u.Anchor),
		averaging: C.float(u.Averaging), epsilon: kernels.Epsilon,
		beta1: C.float(u.Momentum()), firstGain: C.float(1 - u.Momentum()), beta2: kernels.Beta2, secondGain: 1 - kernels.Beta2,
	}, segments)
}

// takeSums removes and returns the pending sums that lie within the gradient. If any other sum
// touches Adam's buffers, they are all added up first.
func (r *recorder) takeSums(gradient buffer, others ...kernels.Buffer) []partSum {
	var within, apart []partSum
	for _, sum := range r.pending {
		touches := func(b kernels.Buffer) bool { return own(b).overlaps(sum.total) }
		switch {
		case gradient.contains(sum.total):
			within = append(within, sum)
		case touches(gradient) || slices.ContainsFunc(others, touches):
			r.flush()
			return nil
		default:
			apart = append(apart, sum)
		}
	}
	r.pending = apart
	return within
}

// nextSegment covers the start of a run of gradients, as far as the next edge of a sum.
func nextSegment(run buffer, sums []partSum) C.Segment {
	for _, sum := range sums {
		if !run.overlaps(sum.total) {
			continue
		}
		if sum.total.address <= run.address {
			offset := int(run.address-sum.total.address) / floatBytes
			return sum.segment(offset, min(run.length, sum.total.length-offset))
		}
		run.length = int(sum.total.address-run.address) / floatBytes
	}
	return C.Segment{gradient: C.Out(run.address), length: C.int64_t(run.length), slices: 1}
}
