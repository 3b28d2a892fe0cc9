package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// mostOutputs is how many outputs get plots of their own in the page.
const mostOutputs = 4

func (r *Report) fitFigures() []figure {
	switch {
	case r.score == nil:
		return nil
	case r.schema.Classifies():
		return single("confusion", r.drawConfusion)
	}
	return r.outputFigures("fit", func(k int) *drawing {
		width, score := r.schema.Width(), fmt.Sprintf(" RMSE %s, R² %s.", digits(r.score.RMSE[k], 4), digits(r.score.R2[k], 3))
		return r.drawFit(label(r.schema.Outputs[k].Name), every(r.targets, width, k), every(r.predictions, width, k), score)
	})
}

func (r *Report) drawFit(name string, actual, predicted []float64, score string) *drawing {
	const mostDots = 800
	var xs, ys []float64
	for _, i := range sample(len(actual), mostDots) {
		xs, ys = append(xs, actual[i]), append(ys, predicted[i])
	}
	s := spanOf(slices.Concat(xs, ys)...).padded()
	d := newDrawing("Predicted against actual "+name, axis{title: "actual", span: s}, axis{title: "predicted", span: s})
	d.grid()
	d.line([]float64{s.lo, s.hi}, []float64{s.lo, s.hi}, muted, 0.7)
	d.dots(xs, ys, translucent(blue, 0.4), 2)
	d.caption = "On " + r.rowsInWords() + "." + score + " A perfect prediction lies on the line."
	if len(xs) < len(actual) {
		d.caption += fmt.Sprintf(" %d points are drawn.", len(xs))
	}
	if slices.ContainsFunc(predicted, math.IsNaN) {
		d.caption += " A row on which no rule fired has no point."
	}
	return d
}

// confusion counts rows by their actual class and then their predicted one. After the classes comes
// a place for a class that the model does not know, and for no prediction.
func (r *Report) confusion() [][]int {
	classes := r.schema.Width()
	counts := make([][]int, classes+1)
	for i := range counts {
		counts[i] = make([]int, classes+1)
	}
	orLast := func(class int) int { return (class + classes + 1) % (classes + 1) }
	for i, target := range r.targets {
		prediction := r.predictions[i*classes:][:classes]
		counts[orLast(int(target))][orLast(slices.Index(prediction, slices.Max(prediction)))]++
	}
	return counts
}

func (r *Report) drawConfusion() *drawing {
	const mostClasses = 24
	counts, classes := r.confusion(), r.schema.Outputs[0].Categories
	sizes, silent := make([]int, len(counts)), 0
	for i, row := range counts {
		for _, n := range row {
			sizes[i] += n
		}
		silent += row[len(classes)]
	}
	cols := largestFirst(sizes[:len(classes)])[:min(len(classes), mostClasses)]
	slices.Sort(cols)
	rows := slices.Clone(cols)
	if sizes[len(classes)] > 0 {
		rows = append(rows, len(classes))
	}
	if silent > 0 {
		cols = append(cols, len(classes))
	}
	slices.Reverse(rows)
	names := func(indices []int, last string) (names []string) {
		all := append(slices.Clone(classes), last)
		for _, i := range indices {
			names = append(names, all[i])
		}
		return names
	}

	d := newDrawing("Confusion matrix", namedAxis("predicted", names(cols, "(no rule)")), namedAxis("actual", names(rows, "(unknown)")))
	d.size.Y += extraHeight(len(rows))
	d.cells(len(rows), len(cols), func(i, j int) (float64, string) {
		if n := counts[rows[i]][cols[j]]; n > 0 {
			return 0.08 + 0.92*float64(n)/float64(sizes[rows[i]]), strconv.Itoa(n)
		}
		return 0, ""
	})
	d.caption = "Counts of " + r.rowsInWords() + ", shaded by their share of the actual class."
	if len(classes) > mostClasses {
		d.caption += fmt.Sprintf(" These are the %d commonest of %s classes.", mostClasses, grouped(len(classes)))
	}
	return d
}
