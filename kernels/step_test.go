package kernels

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestEachPassVisitsEveryRowOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.IntRange(1, 3000).Draw(t, "rows")
		batch := rapid.IntRange(1, rows).Draw(t, "batch")
		step := Step{Seed: rapid.Uint32().Draw(t, "seed")}
		var stream []uint32
		for len(stream) < 2*rows {
			step.Pass, step.Offset = uint32(len(stream)/rows), uint32(len(stream)%rows)
			picked := make([]uint32, batch)
			NewShuffle(rows).Fill(picked, 0, &step)
			stream = append(stream, picked...)
		}
		for pass := range slices.Chunk(stream[:2*rows], rows) {
			for i, row := range slices.Sorted(slices.Values(pass)) {
				if int(row) != i {
					t.Fatalf("a pass missed row %d", i)
				}
			}
		}
	})
}

// On sorted data, a batch's mean row must vary as that of a random sample does.
func TestBatchesAreLikeRandomSamples(t *testing.T) {
	const rows, batch, passes = 10007, 100, 2000
	picked, squares := make([]uint32, batch), 0.0
	for pass := range uint32(passes) {
		NewShuffle(rows).Fill(picked, 0, &Step{Pass: pass, Offset: 500})
		var sum float64
		for _, row := range picked {
			sum += float64(row)/rows - 0.5
		}
		squares += sum * sum
	}
	if ratio := squares / passes / (batch / 12.0); math.Abs(ratio-1) > 0.15 {
		t.Errorf("the variance of a batch's mean is %.2f times a random sample's", ratio)
	}
}

func TestDropRuleKeepsHalfAfreshForEachRowAndStep(t *testing.T) {
	var kept, asNextRow, asNextStep float64
	const places, rules = 200, 100
	step, next := Step{Number: 1}, Step{Number: 2}
	count := func(tally *float64, happened bool) {
		if happened {
			*tally += 1.0 / (places * rules)
		}
	}
	for i := range places * rules {
		keeps := step.KeepsRule(i/rules, i%rules)
		count(&kept, keeps)
		count(&asNextRow, keeps == step.KeepsRule(i/rules+1, i%rules))
		count(&asNextStep, keeps == next.KeepsRule(i/rules, i%rules))
	}
	for _, share := range []float64{kept, asNextRow, asNextStep} {
		if math.Abs(share-0.5) > 0.02 {
			t.Errorf("shares %.3f, %.3f and %.3f should all be near a half", kept, asNextRow, asNextStep)
		}
	}
}
