package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func (r *Report) coverageFigures() []figure {
	if r.survey.Rules == 0 {
		return nil
	}
	return single("coverage", r.drawCoverage)
}

// gaps are the rows, of some spread evenly over the inputs' ranges, that no rule covers.
type gaps struct {
	rows     []float64
	statuses []fuzzy.Status
	found    []int
}

func (r *Report) findGaps() (g gaps) {
	g.rows = r.madeUpRows(r.affordable(4*mostMadeUpRows)/2, evenly)
	_, g.statuses = r.survey.Probe(g.rows)
	for i, status := range g.statuses {
		if status != fuzzy.InRange {
			g.found = append(g.found, i)
		}
	}
	return g
}

// telling lists the inputs by how unevenly the gaps lie along them.
func (r *Report) telling(g gaps) []int {
	inputs := r.mostInfluential(allOutputs)
	if len(g.found) == 0 || len(inputs) <= 2 {
		return inputs
	}
	unevenness := make([]float64, len(inputs))
	for _, input := range inputs {
		var rows, found [6]float64
		a := r.inputAxis(input)
		for i, status := range g.statuses {
			bin := min(max(int(a.place(r.row(g.rows, i)[input])*float64(len(rows))), 0), len(rows)-1)
			if rows[bin]++; status != fuzzy.InRange {
				found[bin]++
			}
		}
		for bin := range rows {
			unevenness[input] += found[bin] * found[bin] / max(rows[bin], 1)
		}
	}
	return largestFirst(unevenness)
}

// backgrounds are the rows that supply the inputs which a plane leaves out: some of the report's,
// and some in the gaps.
func (r *Report) backgrounds(g gaps, most int) (rows [][]float64) {
	for _, i := range g.found[:min(len(g.found), most/2)] {
		rows = append(rows, r.row(g.rows, i))
	}
	for _, i := range sample(r.rowCount(), most-len(rows)) {
		rows = append(rows, r.row(r.rows, i))
	}
	return rows
}

func (r *Report) drawCoverage() *drawing {
	g, points, layers := r.findGaps(), r.affordable(2*160*160)/2, 1
	if len(r.schema.Inputs) > 2 {
		const fewestPoints = 24 * 24
		layers = min(max(points/fewestPoints, 2), 8)
	}
	p, backgrounds := r.newPlane(r.telling(g), points/layers), r.backgrounds(g, layers)
	// Each point has its mean strongest firing, and the share of the backgrounds that leave it in a gap.
	values, worst := make([]float64, 2*p.size()), slices.Max(g.statuses)
	for _, background := range backgrounds {
		rows := p.rows(background)
		_, statuses := r.survey.Probe(rows)
		for at, firing := range r.survey.Usage(rows, 0).Strongest {
			if values[2*at] += firing / float64(len(backgrounds)); statuses[at] != fuzzy.InRange {
				values[2*at+1] += 1 / float64(len(backgrounds))
			}
		}
		worst = max(worst, slices.Max(statuses))
	}

	gap := keyEntry{"no rule fires", crimson}
	if worst == fuzzy.OutOfRange {
		gap = keyEntry{"far from every rule", orange}
	}
	partial := keyEntry{"for some values of the other inputs", gradient{white, gap.colour}.at(0.35)}
	d := newDrawing("Where the rules reach", p.axes[0], p.axes[1])
	d.bands = newBands(span{0, 1}, blues)
	half := 0.5 / float64(len(backgrounds))
	p.paint(d, values, func(value []float64) color.NRGBA {
		switch {
		case value[1] >= 1-half:
			return gap.colour
		case value[1] >= half:
			return partial.colour
		case math.IsNaN(value[0]):
			return shadow
		}
		return d.bands.colour(value[0])
	})
	if worst != fuzzy.InRange {
		d.key = []keyEntry{gap, partial}[:min(len(backgrounds), 2)]
	}
	d.caption = r.gapsInWords(g, worst) + " Blue shows how strongly the strongest rule fires." + r.scatter(d, p)
	return d
}

func (r *Report) gapsInWords(g gaps, worst fuzzy.Status) string {
	spread := grouped(len(g.statuses)) + " points spread evenly over the inputs' ranges"
	subject := "No rule fires"
	if worst == fuzzy.OutOfRange {
		subject = "Every rule is far away"
	}
	text := "Some rule covers each of " + spread + "."
	if len(g.found) > 0 {
		share := float64(len(g.found)) / float64(len(g.statuses))
		text = fmt.Sprintf("%s at %s of %s%s.", subject, percent(share), spread, r.example(r.row(g.rows, g.found[0])))
	} else if worst != fuzzy.InRange {
		text += " The map finds gaps that are too narrow for them."
	}
	var counts [fuzzy.NoRuleFired + 1]int
	for _, status := range r.statuses {
		counts[status]++
	}
	if silent := counts[fuzzy.Defaulted] + counts[fuzzy.NoRuleFired]; silent > 0 {
		text += fmt.Sprintf(" No rule fires on %s of %s.", grouped(silent), r.rowsInWords())
	}
	if far := counts[fuzzy.OutOfRange]; far > 0 {
		text += fmt.Sprintf(" Out of range: %s of %s.", grouped(far), r.rowsInWords())
	}
	return text
}

// example spells out a row, if it is short.
func (r *Report) example(row []float64) string {
	const mostInputs = 6
	if len(row) > mostInputs {
		return ""
	}
	values := make([]string, len(row))
	for i, input := range r.schema.Inputs {
		if s := r.span(i); input.IsText() {
			values[i] = label(input.Categories[int(row[i])])
		} else {
			step := s.step(1000)
			values[i] = digits(math.Round(row[i]/step)*step, 14)
		}
		values[i] = label(input.Name) + " = " + values[i]
	}
	return ", such as " + strings.Join(values, ", ")
}
