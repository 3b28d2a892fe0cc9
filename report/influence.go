package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// allOutputs stands for the sum over the outputs.
const allOutputs = -1

// measureInfluences has, for each input and then each output, how far predictions move when that
// input alone is taken from another row.
func (r *Report) measureInfluences() []float64 {
	const mostTrials = 2000 // enough to meet rare events
	inputs, outputs, width, random := len(r.schema.Inputs), len(r.schema.Outputs), r.schema.Width(), newRandom()
	influences := make([]float64, inputs*outputs)
	for range max(r.affordable(mostTrials*(inputs+1))/(inputs+1), 2) {
		row, other := r.row(r.rows, random.IntN(r.rowCount())), r.row(r.rows, random.IntN(r.rowCount()))
		rows := slices.Repeat(row, inputs+1) // the last stays as it is
		for i, value := range other {
			r.row(rows, i)[i] = value
		}
		predictions, _ := r.survey.Probe(rows)
		for at, value := range predictions[:inputs*width] {
			const largest = 10 // deviations, so that one wild row does not decide
			output, unchanged := at%outputs, predictions[inputs*width+at%width]
			change := math.Abs(value-unchanged) / cmp.Or(r.schema.Outputs[output].Scale, 1)
			if math.IsNaN(value) != math.IsNaN(unchanged) {
				change = 1 // between a value and none
			}
			if !math.IsNaN(change) {
				influences[at/width*outputs+output] += min(change, largest)
			}
		}
	}
	return influences
}

// influenceOn gives each input's share of the influence on an output, or on allOutputs.
func (r *Report) influenceOn(output int) []float64 {
	shares, outputs, total := make([]float64, len(r.schema.Inputs)), len(r.schema.Outputs), 0.0
	for at, influence := range r.influences() {
		if output == allOutputs || at%outputs == output {
			shares[at/outputs], total = shares[at/outputs]+influence, total+influence
		}
	}
	for i := range shares {
		shares[i] /= cmp.Or(total, 1)
	}
	return shares
}

// mostInfluential lists the inputs, the one that matters most first. Two stay in their order.
func (r *Report) mostInfluential(output int) []int {
	if len(r.schema.Inputs) <= 2 {
		return []int{0, 1}[:len(r.schema.Inputs)]
	}
	return largestFirst(r.influenceOn(output))
}

// largestFirst lists the indices of the values.
func largestFirst[T cmp.Ordered](values []T) []int {
	indices := make([]int, len(values))
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return indices
}

func (r *Report) influenceCards() []card {
	const mostBars = 12
	if r.survey.Relation != nil || len(r.schema.Inputs) < 2 {
		return nil
	}
	c := card{Title: "Inputs that matter most", Caption: "Each input's share in how far the prediction moves when that input alone is taken from another row."}
	shares := r.influenceOn(allOutputs)
	for _, i := range largestFirst(shares)[:min(len(shares), mostBars)] {
		c.Bars = append(c.Bars, newBar(label(r.column(i).Name), shares[i], slices.Max(shares)))
	}
	if len(c.Bars) < len(shares) {
		c.Caption += fmt.Sprintf(" These are the first %d of %s.", len(c.Bars), grouped(len(shares)))
	}
	return []card{c}
}
