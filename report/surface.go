package report

import (
	"image/color"
	"math"
	"slices"
)

// response is the model's predictions over a plane, with the other inputs at their typical values.
type response struct {
	plane
	predictions []float64
}

func (r *Report) respond(output int) response {
	sharing := min(len(r.schema.Outputs), mostOutputs)
	p := r.newPlane(r.mostInfluential(output), r.affordable(sharing*100*100)/sharing)
	typical := make([]float64, len(r.schema.Inputs))
	for i, input := range r.schema.Inputs {
		typical[i] = input.Fill
	}
	predictions, _ := r.survey.Probe(p.rows(typical))
	return response{p, predictions}
}

// every picks one of the values that each row has.
func every(values []float64, width, index int) []float64 {
	picked := make([]float64, len(values)/width)
	for i := range picked {
		picked[i] = values[i*width+index]
	}
	return picked
}

func (r *Report) drawSurface(output int) *drawing {
	s, title := r.respond(output), "Response of "+label(r.schema.Outputs[output].Name)
	if len(s.inputs) == 1 {
		return r.drawCurve(title, s, output)
	}
	d := newDrawing(title, s.axes[0], s.axes[1])
	if r.schema.Classifies() {
		r.paintClasses(d, s)
	} else {
		s.predictions = every(s.predictions, r.schema.Width(), output)
		d.bands, d.caption = newBands(spanOf(s.predictions...), heights), "The prediction"
		s.paint(d, s.predictions, func(value []float64) color.NRGBA {
			if math.IsNaN(value[0]) {
				return shadow
			}
			return d.bands.colour(value[0])
		})
	}
	if slices.ContainsFunc(s.predictions, math.IsNaN) {
		d.key = append(d.key, keyEntry{"no value", shadow})
	}
	switch {
	case len(r.schema.Inputs) == 2:
		d.caption += " over both inputs."
	case r.schema.Inputs[0].Stated:
		d.caption += " over the two inputs that matter most, with the others at the middle of their ranges."
	default:
		d.caption += " over the two inputs that matter most, with the others at their medians or commonest categories."
	}
	d.caption += r.scatter(d, s.plane)
	return d
}

// paintClasses gives each class that wins somewhere a colour, which pales as it is less sure.
func (r *Report) paintClasses(d *drawing, s response) {
	const shades = 10
	colours := map[int]gradient{}
	s.paint(d, s.predictions, func(grades []float64) color.NRGBA {
		best := slices.Index(grades, slices.Max(grades))
		if best < 0 { // NaN
			return shadow
		}
		if colours[best] == nil {
			colours[best] = gradient{white, nth(len(d.key))}
			d.key = append(d.key, keyEntry{label(r.schema.Outputs[0].Categories[best]), nth(len(d.key))})
		}
		return colours[best].at(0.8 * math.Pow(math.Ceil(grades[best]*shades)/shades, 1.3))
	})
	d.caption = "The winning class, paler where it is less sure,"
}

// drawCurve is the response of a model with one input.
func (r *Report) drawCurve(title string, s response, output int) *drawing {
	column, width := r.schema.Outputs[output], r.schema.Width()
	y := axis{title: label(column.Name), span: spanOf(every(s.predictions, width, output)...).padded()}
	if column.IsText() {
		y = axis{title: "confidence", span: span{0, 1}.padded()}
	}
	d := newDrawing(title, s.axes[0], y)
	d.grid()
	for k := range min(max(len(column.Categories), 1), len(distinct)) {
		if values := every(s.predictions, width, output+k); s.axes[0].names == nil {
			d.line(s.points[0], values, nth(k), 1.8)
		} else {
			d.dots(s.points[0], values, nth(k), 4)
		}
		if column.IsText() {
			d.key = append(d.key, keyEntry{label(column.Categories[k]), nth(k)})
		}
	}
	d.caption = "The prediction along the model's one input."
	return d
}
