package trainer

import (
	"cmp"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

const defaultLogicTerms = 5

// chooseLabels gives a network the labels of its inputs and, for a regression, of its outputs.
func (j *job) chooseLabels(logic *fuzzy.Logic) {
	const enoughRows = 20_000
	rows, terms := j.sample(j.data.Rows, enoughRows), cmp.Or(j.Terms, defaultLogicTerms)
	for _, input := range j.data.Schema.Inputs {
		if !input.IsText() {
			values := widen(sortedColumn(rows, len(logic.Labels)))
			logic.Labels = append(logic.Labels, numberLabels(input, values, terms, logic.Complement))
		}
		for range len(input.Categories) + len(input.Indicators) {
			logic.Labels = append(logic.Labels, truth(0, 1))
		}
	}
	for k := 0; k < len(j.data.Schema.Outputs) && !j.data.Schema.Classifies(); k++ {
		// An output is a mean of its peaks, so they must span its range.
		output := j.data.Schema.Outputs[k]
		peaks := evenPoints((output.Min-output.Mean)/output.Scale, (output.Max-output.Mean)/output.Scale, terms)
		logic.Centres, logic.OutputLabels = append(logic.Centres, peaks), append(logic.OutputLabels, labelNames(terms))
	}
}

// numberLabels gives the labels of a numeric input, from its sorted and scaled values.
func numberLabels(input fuzzy.Column, sorted []float64, terms int, complemented bool) []fuzzy.Label {
	low, high := (input.Min-input.Mean)/input.Scale, (input.Max-input.Mean)/input.Scale
	if input.Clip != nil { // outliers get no label of their own
		for i, value := range sorted {
			sorted[i] = min(max(value, low), high)
		}
	}
	peaks := choosePeaks(sorted, low, high, terms)
	if len(peaks) == 2 && input.Min == 0 && input.Max == 1 {
		return truth(low, high)
	}
	return inputLabels(peaks, complemented)
}

// choosePeaks places labels where the rows are, so that a long tail wastes none. A column with few
// values gets a label on each.
func choosePeaks(sorted []float64, low, high float64, terms int) []float64 {
	distinct := slices.Compact(slices.Clone(sorted))
	if len(distinct) <= terms {
		if len(distinct) == 1 { // the sample missed its rare values
			return []float64{low, high}
		}
		return distinct
	}
	quantiles := func(values []float64) (peaks []float64) {
		for i := range terms {
			const tail = 0.02
			share := tail + (1-2*tail)*float64(i)/float64(terms-1)
			peaks = append(peaks, values[int(math.Round(share*float64(len(values)-1)))])
		}
		return slices.Compact(peaks)
	}
	if peaks := quantiles(sorted); len(peaks) == terms {
		return peaks
	}
	return quantiles(distinct) // one value holds most of the rows
}

// truth is the one label of a feature that is either of two values.
func truth(no, yes float64) []fuzzy.Label {
	return []fuzzy.Label{{Set: fuzzy.Trapezoid{A: no, B: yes, C: math.Inf(1), D: math.Inf(1)}}}
}

// partition is a triangle on each peak, the outer two staying at 1, so that the grades sum to 1.
func partition(peaks []float64) []fuzzy.Trapezoid {
	padded := slices.Concat([]float64{math.Inf(-1)}, peaks, []float64{math.Inf(1)})
	sets := make([]fuzzy.Trapezoid, len(peaks))
	for i := range sets {
		sets[i] = fuzzy.Triangle(padded[i], padded[i+1], padded[i+2])
	}
	sets[0].B, sets[len(sets)-1].C = math.Inf(-1), math.Inf(1)
	return sets
}

// inputLabels is a partition, with labels such as "above low" so that a threshold is one
// condition. Those that a complement already gives are left out.
func inputLabels(peaks []float64, complemented bool) (labels []fuzzy.Label) {
	sets, names, last := partition(peaks), labelNames(len(peaks)), len(peaks)-1
	for i, set := range sets {
		labels = append(labels, fuzzy.Label{Name: names[i], Set: set})
	}
	if complemented && last == 1 {
		return labels[1:]
	}
	for i := 1; i < last; i++ {
		above, below := sets[i], sets[i]
		above.C, above.D, below.A, below.B = math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
		if !complemented || i > 1 {
			labels = append(labels, fuzzy.Label{Name: "above " + names[i-1], Set: above})
		}
		if !complemented {
			labels = append(labels, fuzzy.Label{Name: "below " + names[i+1], Set: below})
		}
	}
	return labels
}

// labelVariables has a variable for each feature, whose terms are its labels.
func labelVariables(logic *fuzzy.Logic) []graph.Variable {
	variables := make([]graph.Variable, len(logic.Labels))
	for d, labels := range logic.Labels {
		for _, label := range labels {
			corners := []graph.Number{{Value: label.Set.A}, {Value: label.Set.B}, {Value: label.Set.C}, {Value: label.Set.D}}
			variables[d].Terms = append(variables[d].Terms, graph.Term{Shape: "trapezoid", Parameters: corners})
		}
	}
	return variables
}

// gradeAhead grades rows once, if they are few, so that the stack need not do so at every step.
func (j *job) gradeAhead(n *neurons, all ...*datasets.Rows) (err error) {
	const mostBytes = 1 << 27
	if n.graded || 4*int64(all[0].N)*int64(n.frame.GradeCount()) > min(mostBytes, j.memory()/windowShare) {
		return nil
	}
	for i := 0; err == nil && i < len(all); i++ {
		all[i].X, err = j.grade(all[i].X, labelVariables(&n.frame))
	}
	n.graded = true
	return err
}

// gradeTargets gives a regression's rows the grades that are wanted of the last layer.
func gradeTargets(logic *fuzzy.Logic, rows datasets.Rows) datasets.Rows {
	if logic.Centres == nil {
		return rows
	}
	var outputs [][]fuzzy.Trapezoid
	for _, peaks := range logic.Centres {
		outputs = append(outputs, partition(peaks))
	}
	width := len(slices.Concat(outputs...))
	y := make([]float32, rows.N*width)
	parallel.Spans(rows.N, width, func(from, to int) {
		grades := y[from*width : from*width]
		for at, target := range rows.Slice(from, to).Y {
			for _, set := range outputs[at%len(outputs)] {
				grades = append(grades, float32(set.Grade(float64(target))))
			}
		}
	})
	rows.Y = y
	return rows
}
