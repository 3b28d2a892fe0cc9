package cpu

import (
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

func (p *program) Adam(u kernels.Update) {
	buffers := simd.AdamBuffers{
		Params: values(u.Params), Gradient: values(u.Gradient), Anchor: values(u.Anchor),
		First: values(u.First), Second: values(u.Second), Average: values(u.Average),
	}
	// The parameters stand in for an absent buffer, which then has no effect.
	if buffers.Anchor == nil {
		buffers.Anchor = buffers.Params
	}
	if buffers.Average == nil {
		buffers.Average, u.Averaging = buffers.Params, 0
	}
	const cost = 4
	p.spans(len(buffers.Params), cost, func(from, to int) {
		rates := simd.AdamRates{
			FirstGain: float32(1 - u.Momentum()), SecondGain: 1 - kernels.Beta2, Epsilon: kernels.Epsilon,
			FirstCorrection: p.step.FirstCorrection, SecondCorrection: p.step.SecondCorrection,
			Rate: p.step.Rate, MinRate: p.step.MinRate, MaxRate: p.step.MaxRate, Averaging: u.Averaging,
		}
		start := 0
		for _, group := range u.Groups {
			if low, high := max(from, start), min(to, start+group.Len); low < high {
				rates.Penalty, rates.Min, rates.Max = group.Penalty, group.Min, group.Max
				p.loops.Adam(buffers.Slice(low, high), rates)
			}
			start += group.Len
		}
	})
}
