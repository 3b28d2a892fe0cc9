package trainer

import (
	"math"
	"math/bits"
)

// budget is the length of a run.
type budget struct {
	steps, batch int
	// warmUp is the number of steps for which no gain is expected.
	warmUp int
}

const smallTable, leastSteps = 1 << 15, 1500

// defaultBudget is 1,500 to 8,000 steps of 128 to 512 rows for a small table. Beyond that both
// grow, so that every row is seen at least five times.
func defaultBudget(rows int) budget {
	const leastPasses = 5
	b := budget{steps: min(max(rows/50*50, leastSteps), 8000), batch: min(max(rows/8, 128), 512)}
	if rows > smallTable {
		seen := max(leastPasses*rows, int(float64(b.steps*b.batch)*math.Sqrt(float64(rows)/smallTable)))
		b.batch = min(b.batch<<((bits.Len(uint(rows/smallTable))-1)/2), 1<<16)
		b.steps = ceilDiv(seen, b.batch)
	}
	return b
}

// adjust applies the options to a method's budget. A smaller batch gets more steps, as far as is
// needed to keep five passes.
func (j *job) adjust(b budget) budget {
	rows := j.rowCount()
	if j.Batch > 0 {
		b = budget{steps: max(b.steps, ceilDiv(min(5*rows, b.steps*b.batch), j.Batch)), batch: j.Batch}
	}
	b.batch = min(b.batch, j.runRows(j.data.Rows.Slice(0, j.data.Train)))
	if j.Epochs > 0 {
		b.steps = ceilDiv(j.Epochs*rows, b.batch)
	}
	return b
}

// cosine falls from a peak rate to 0.
func cosine(peak float64, steps int) func(int) float64 {
	return func(step int) float64 { return peak * (1 + math.Cos(math.Pi*float64(step-1)/float64(steps))) / 2 }
}

// warmCosine is cosine with a rise from 0 over the first twentieth of the steps.
func warmCosine(peak float64, steps int) func(int) float64 {
	fall := cosine(peak, steps)
	return func(step int) float64 { return fall(step) * min(1, float64(step)/(0.05*float64(steps))) }
}

func constantRate(rate float64) func(int) float64 { return func(int) float64 { return rate } }

// adaBound closes in on a rate from both sides.
func adaBound(rate float64) func(int) (low, high float64) {
	return func(step int) (low, high float64) {
		t := 0.001 * float64(step)
		return rate * (1 - 1/(t+1)), rate * (1 + 1/t)
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
