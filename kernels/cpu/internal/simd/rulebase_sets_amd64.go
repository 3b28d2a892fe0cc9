//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func init() {
	ruleSets["AVX2"] = &RuleSet{Gates: gatesAVX2, Rank: rankAVX2, Tally: tallyAVX2, TallyBack: tallyBackAVX2, Meet: meetAVX2}
	wide := &RuleSet{Gates: gatesAVX512, Rank: rankAVX512, Tally: tallyAVX2, TallyBack: tallyBackAVX2, Meet: meetAVX512}
	if cpu.X86.HasAVX512VPOPCNTDQ {
		wide.Tally, wide.TallyBack = tallyAVX512, tallyBackAVX512
	}
	ruleSets["AVX-512"] = wide
}
