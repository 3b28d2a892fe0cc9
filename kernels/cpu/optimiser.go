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
	const cost = 4
	p.spans(len(buffers.Params), cost, func(from, to int) {
		rates := simd.AdamRates{
			FirstGain: 1 - kernels.Beta1, SecondGain: 1 - kernels.Beta2, Epsilon: kernels.Epsilon,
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
