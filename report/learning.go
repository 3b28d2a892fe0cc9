package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
)

func (r *Report) learningFigures() []figure {
	if len(r.model.History().Curve) == 0 {
		return nil
	}
	return single("learning", r.drawLearning)
}

func (r *Report) drawLearning() *drawing {
	var steps, losses [2][]float64 // of training, then of validation
	for _, point := range r.model.History().Curve {
		for i, loss := range []float64{point.Loss, point.Validation} {
			if !math.IsNaN(loss) {
				steps[i], losses[i] = append(steps[i], float64(point.Step)), append(losses[i], loss)
			}
		}
	}
	const steep = 30 // the ratio of losses from which a logarithmic scale shows more
	s := spanOf(slices.Concat(losses[:]...)...)
	d := newDrawing("Learning curve", axis{title: "step", span: spanOf(slices.Concat([]float64{0}, steps[0], steps[1])...)}, axis{title: "loss", span: s.padded()})
	if s.lo > 0 && s.hi > steep*s.lo {
		d.Y.Min, d.Y.Max, d.Y.Scale, d.Y.Tick.Marker = s.lo/1.2, s.hi*1.2, plot.LogScale{}, plot.LogTicks{Prec: 1}
	}
	d.grid()
	for i, name := range []string{"training", "validation"} {
		if last := len(steps[i]) - 1; last >= 0 {
			d.line(steps[i], losses[i], nth(i), 1.6)
			d.dots(steps[i][last:], losses[i][last:], nth(i), 2.5)
			d.key = append(d.key, keyEntry{name, nth(i)})
		}
	}
	d.caption = "The loss as training went on."
	if losses[1] != nil {
		best := slices.Index(losses[1], slices.Min(losses[1]))
		d.caption += " On the validation rows it was least, " + digits(losses[1][best], 3) + ", at step " + grouped(int(steps[1][best])) + "."
	}
	return d
}
