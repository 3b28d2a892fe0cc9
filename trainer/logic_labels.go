package trainer

import (
	"cmp"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

const defaultLogicTerms = 5

// chooseLabels gives a network the labels of its inputs and, for a regression, of its outputs.
func (j *job) chooseLabels(logic *fuzzy.Logic) {
	const enoughRows = 20_000
	rows, terms := j.sample(j.data.Rows, enoughRows), cmp.Or(j.Terms, defaultLogicTerms)
	for _, input := range j.data.Schema.Inputs {
		if input.IsText() {
			logic.Labels = append(logic.Labels, slices.Repeat([][]fuzzy.Label{truth(0, 1)}, len(input.Categories))...)
			continue
		}
		low, high := (input.Min-input.Mean)/input.Scale, (input.Max-input.Mean)/input.Scale
		peaks := choosePeaks(sortedColumn(rows.X, rows.N, len(logic.Labels)), low, high, terms)
		if len(peaks) == 2 && input.Min == 0 && input.Max == 1 {
			logic.Labels = append(logic.Labels, truth(low, high))
		} else {
			logic.Labels = append(logic.Labels, inputLabels(peaks, logic.Complement))
		}
	}
	for k := 0; k < len(j.data.Schema.Outputs) && !j.data.Schema.Classifies(); k++ {
		// An output is a mean of its peaks, so they must span its range.
		output := j.data.Schema.Outputs[k]
		var peaks []float64
		for _, set := range fuzzy.EvenGaussians((output.Min-output.Mean)/output.Scale, (output.Max-output.Mean)/output.Scale, terms) {
			peaks = append(peaks, set.Centre)
		}
		logic.Centres, logic.OutputLabels = append(logic.Centres, peaks), append(logic.OutputLabels, labelNames(terms))
	}
}

func sortedColumn(values []float32, rows, column int) []float64 {
	sorted := make([]float64, rows)
	for i := range sorted {
		sorted[i] = float64(values[i*len(values)/rows+column])
	}
	slices.Sort(sorted)
	return sorted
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

func labelNames(count int) []string {
	words := map[int][]string{
		2: {"low", "high"}, 3: {"low", "medium", "high"}, 4: {"very low", "low", "high", "very high"},
		5: {"very low", "low", "medium", "high", "very high"},
	}
	if names, found := words[count]; found {
		return names
	}
	return fuzzy.LabelNames(count)
}

// graded turns rows into what the neurons see: the grades of the labels without their
// complements, and the grades wanted of the last layer.
func graded(logic *fuzzy.Logic, rows datasets.Rows) datasets.Rows {
	if rows.N == 0 {
		return rows
	}
	plain := fuzzy.Logic{Labels: logic.Labels}
	features, grades := make([]float64, len(logic.Labels)), make([]float64, plain.GradeCount())
	x := make([]float32, 0, rows.N*len(grades))
	for row := range slices.Chunk(rows.X, len(features)) {
		for d, value := range row {
			features[d] = float64(value)
		}
		plain.Grades(features, grades)
		for _, grade := range grades {
			x = append(x, float32(grade))
		}
	}
	if rows.X = x; logic.Centres == nil {
		return rows
	}
	var outputs [][]fuzzy.Trapezoid
	for _, peaks := range logic.Centres {
		outputs = append(outputs, partition(peaks))
	}
	var y []float32
	for at, target := range rows.Y {
		for _, set := range outputs[at%len(outputs)] {
			y = append(y, float32(set.Grade(float64(target))))
		}
	}
	rows.Y = y
	return rows
}
