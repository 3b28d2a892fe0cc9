package report

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

const (
	// mostSharedSets is how many of a column's own sets one plot can show.
	mostSharedSets = 24
	// rulesWithSets is how many rules show their sets, where each has its own.
	rulesWithSets = 8
)

func (r *Report) setFigures() (figures []figure) {
	for i := range len(r.schema.Inputs) + len(r.schema.Outputs) {
		if c := r.column(i); !c.IsText() && (len(r.survey.Sets(i)) > 0 || i < len(r.schema.Inputs) && r.model.Abridges()) {
			figures = append(figures, figure{"sets", "sets:" + c.Name, i, func() *drawing { return r.drawSets(i) }})
		}
	}
	return figures
}

// setsToShow gives a column's sets, and says so if they are not all.
func (r *Report) setsToShow(column int) (sets []fuzzy.LabelledSet, caption string) {
	all := r.survey.Sets(column)
	if len(all) > 0 && len(all) <= mostSharedSets {
		return all, ""
	}
	ranked := r.usage().Ranked
	ranked = ranked[:min(len(ranked), rulesWithSets)]
	for _, rule := range ranked {
		for _, c := range rule.Exact.Conditions {
			if c.Input == r.column(column).Name && c.Set != nil {
				sets = append(sets, fuzzy.LabelledSet{Label: c.Label, Set: c.Set})
			}
		}
	}
	switch {
	case len(sets) == 0 && len(all) > 0:
		for _, i := range sample(len(all), mostSharedSets) {
			sets = append(sets, all[i])
		}
		caption = grouped(len(sets)) + " of its " + count(len(all), "set") + "."
	case len(ranked) < r.survey.Rules:
		caption = "Drawn for the " + count(len(ranked), "rule") + " that carry most."
	}
	return sets, caption
}

// curve is a set's grades along an axis.
type curve struct {
	label  string
	grades []float64
	peak   int
}

func (r *Report) drawSets(column int) *drawing {
	x := r.inputAxis(column)
	d := newDrawing(x.title, axis{span: x.span}, axis{span: span{0, 1.04}})
	d.size, d.Y.Tick.Marker = smallSize, plot.ConstantTicks{{Label: "0"}, {Value: 0.5, Label: "0.5"}, {Value: 1, Label: "1"}}
	if column >= len(r.schema.Inputs) {
		d.title += " (output)"
	}
	d.grid()
	d.histogram(x.span, r.values(column))

	sets, caption := r.setsToShow(column)
	points, curves := x.points(2001), make([]curve, len(sets))
	for i, set := range sets {
		grades := make([]float64, len(points))
		for j, point := range points {
			grades[j] = min(max(set.Set.Grade(point), 0), 1)
		}
		curves[i] = curve{label(set.Label), grades, slices.Index(grades, slices.Max(grades))}
	}
	slices.SortStableFunc(curves, func(a, b curve) int { return cmp.Compare(a.peak, b.peak) })
	levelled := !slices.ContainsFunc(curves, func(c curve) bool { return levelColours[c.label] == color.NRGBA{} })
	for _, c := range curves {
		at := slices.IndexFunc(d.key, func(entry keyEntry) bool { return entry.name == c.label })
		if at < 0 {
			if at, d.key = len(d.key), append(d.key, keyEntry{c.label, nth(len(d.key))}); levelled {
				d.key[at].colour = levelColours[c.label]
			}
		}
		xs, ys := bends(support(points, c.grades))
		d.line(xs, ys, d.key[at].colour, 1.6)
	}
	d.caption = caption
	return d
}

// support drops the grades of 0 on either side of a set, which would hide the axis and each other.
func support(xs, ys []float64) (keptX, keptY []float64) {
	for len(ys) > 2 && ys[0] == 0 && ys[1] == 0 {
		xs, ys = xs[1:], ys[1:]
	}
	for len(ys) > 2 && ys[len(ys)-1] == 0 && ys[len(ys)-2] == 0 {
		ys = ys[:len(ys)-1]
	}
	return xs[:len(ys)], ys
}

// bends thins a line of grades to the points that straight strokes need to follow it.
func bends(xs, ys []float64) (keptX, keptY []float64) {
	const tolerance = 0.002
	from, least, most := 0, math.Inf(-1), math.Inf(1) // the slopes that pass all points since from
	keptX, keptY = append(keptX, xs[0]), append(keptY, ys[0])
	for i := 1; i < len(xs); i++ {
		if slope := (ys[i] - ys[from]) / float64(i-from); !(slope >= least && slope <= most) {
			from, least, most = i-1, math.Inf(-1), math.Inf(1)
			keptX, keptY = append(keptX, xs[from]), append(keptY, ys[from])
		}
		rise, run := ys[i]-ys[from], float64(i-from)
		least, most = max(least, (rise-tolerance)/run), min(most, (rise+tolerance)/run)
	}
	return append(keptX, xs[len(xs)-1]), append(keptY, ys[len(ys)-1])
}

// histogram shades how many of the values lie along the span.
func (d *drawing) histogram(s span, values []float64) {
	const tallest = 0.8
	counts := make([]float64, min(max(int(math.Sqrt(float64(len(values)))), 10), 32))
	for _, value := range values {
		if s.holds(value) {
			counts[min(int(s.place(value)*float64(len(counts))), len(counts)-1)]++
		}
	}
	d.add(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		edge := func(bin float64) float64 { return s.at(bin / float64(len(counts))) }
		for i, n := range counts {
			if n > 0 {
				fillBox(c, vg.Rectangle{Min: at(edge(float64(i)+0.04), 0), Max: at(edge(float64(i)+0.96), tallest*n/slices.Max(counts))}, shadow)
			}
		}
	})
}
