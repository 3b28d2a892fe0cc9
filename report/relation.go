package report

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func (r *Report) relationFigures() []figure {
	figures := single("relation", r.drawRelation)
	if r.score == nil {
		return figures
	}
	return append(figures, single("fit", func() *drawing { return r.drawFit("grades", r.targets, r.predictions, "") })...)
}

func namesOf(columns []fuzzy.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// extraHeight makes room for a name beside each of a table's rows.
func extraHeight(rows int) vg.Length { return vg.Length(max(rows-12, 0) * (lettering + 2)) }

func (r *Report) drawRelation() *drawing {
	const mostNamed = 24
	m, title := r.survey.Relation, "The relation's matrix"
	if max(m.Rows, m.Cols) > mostNamed {
		return drawLargeRelation(title, m)
	}
	inputs := namesOf(r.schema.Inputs)
	slices.Reverse(inputs)
	d := newDrawing(title, namedAxis("output", namesOf(r.schema.Outputs)), namedAxis("input", inputs))
	d.size.Y += extraHeight(m.Rows)
	d.bands = newBands(span{0, 1}, blues)
	d.cells(m.Rows, m.Cols, func(i, j int) (float64, string) {
		entry := float64(m.Matrix[(m.Rows-1-i)*m.Cols+j])
		return entry, digits(entry, 2)
	})
	d.caption = "How strongly each input recalls each output."
	return d
}

func drawLargeRelation(title string, m *fuzzy.Relation) *drawing {
	const mostBlocks = 200
	rows, cols := min(m.Rows, mostBlocks), min(m.Cols, mostBlocks)
	means := blockMeans(m, rows, cols)
	numbered := func(title string, n int) axis { return axis{title: title, span: span{0.5, float64(n) + 0.5}} }
	d := newDrawing(title, numbered("output", m.Cols), numbered("input", m.Rows))
	d.bands, d.caption = newBands(span{0, 1}, blues), "How strongly each input recalls each output, in the order of the columns."
	if len(means) < len(m.Matrix) {
		d.bands = newBands(spanOf(means...), blues)
		d.caption += fmt.Sprintf(" The %s × %s entries are averaged in %d × %d blocks.", grouped(m.Rows), grouped(m.Cols), rows, cols)
	}
	d.paint(pictureWidth/cols*cols, pictureHeight/rows*rows, func(across, up float64) color.NRGBA {
		return d.bands.colour(means[int((1-up)*float64(rows))*cols+int(across*float64(cols))])
	})
	ticks := d.Y.Tick.Marker.Ticks(0, 0) // count the inputs downwards, as a matrix does
	for i, tick := range ticks {
		ticks[i].Value = float64(m.Rows) + 1 - tick.Value
	}
	d.Y.Tick.Marker = plot.ConstantTicks(ticks)
	return d
}

// blockMeans shrinks the matrix to so many rows and columns.
func blockMeans(m *fuzzy.Relation, rows, cols int) []float64 {
	means := make([]float64, rows*cols)
	for at := range means {
		top, bottom := at/cols*m.Rows/rows, (at/cols+1)*m.Rows/rows
		left, right := at%cols*m.Cols/cols, (at%cols+1)*m.Cols/cols
		for i := top; i < bottom; i++ {
			var sum float32
			for _, entry := range m.Matrix[i*m.Cols:][left:right] {
				sum += entry
			}
			means[at] += float64(sum)
		}
		means[at] /= float64((bottom - top) * (right - left))
	}
	return means
}
