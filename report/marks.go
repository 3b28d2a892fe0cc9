package report

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// mark draws within the axes, and leaves their ranges alone. at finds a point of the data.
type mark func(c draw.Canvas, at func(x, y float64) vg.Point)

// Plot implements plot.Plotter. Tenths of a point are enough, and keep an SVG short.
func (m mark) Plot(c draw.Canvas, p *plot.Plot) {
	across, up := p.Transforms(&c)
	tenths := func(length vg.Length) vg.Length { return vg.Length(math.Round(10*float64(length)) / 10) }
	m(c, func(x, y float64) vg.Point { return vg.Point{X: tenths(across(x)), Y: tenths(up(y))} })
}

func (d *drawing) add(m mark) { d.Add(m) }

func (d *drawing) grid() {
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, ruling
	d.Add(grid)
}

// line joins the points, and breaks at a NaN.
func (d *drawing) line(xs, ys []float64, colour color.Color, width vg.Length) {
	d.add(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		runs := [][]vg.Point{nil}
		for i, y := range ys {
			if last := len(runs) - 1; !math.IsNaN(y) {
				runs[last] = append(runs[last], at(xs[i], y))
			} else if runs[last] != nil {
				runs = append(runs, nil)
			}
		}
		c.StrokeLines(draw.LineStyle{Color: colour, Width: width}, runs...)
	})
}

// dots draws those of the points that lie within the axes.
func (d *drawing) dots(xs, ys []float64, colour color.Color, radius vg.Length) {
	d.add(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i, x := range xs {
			if (span{d.X.Min, d.X.Max}).holds(x) && (span{d.Y.Min, d.Y.Max}).holds(ys[i]) {
				c.DrawGlyphNoClip(draw.GlyphStyle{Color: colour, Radius: radius, Shape: draw.CircleGlyph{}}, at(x, ys[i]))
			}
		}
	})
}

// paint fills the axes with a picture of so many pixels. Its colours are asked for by the share
// of the way across and up.
func (d *drawing) paint(width, height int, colour func(across, up float64) color.NRGBA) {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			picture.SetNRGBA(x, y, colour((float64(x)+0.5)/float64(width), 1-(float64(y)+0.5)/float64(height)))
		}
	}
	d.Add(plotter.NewImage(picture, d.X.Min, d.Y.Min, d.X.Max, d.Y.Max))
}

// cells fills axes of names with a table, whose first row is at the bottom. A cell has a shade from
// 0 to 1, and a text that is left out if it does not fit.
func (d *drawing) cells(rows, cols int, cell func(row, col int) (shade float64, text string)) {
	d.add(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i := range rows * cols {
			x, y := float64(i%cols), float64(i/cols)
			shade, text := cell(i/cols, i%cols)
			box, style := vg.Rectangle{Min: at(x-0.48, y-0.48), Max: at(x+0.48, y+0.48)}, textStyle(ink)
			fillBox(c, box, blues.at(shade))
			if style.XAlign, style.YAlign = draw.XCenter, draw.YCenter; shade > 0.65 {
				style.Color = white
			}
			if size := box.Size(); style.Width(text) < size.X && lettering < size.Y {
				c.FillText(style, at(x, y), text)
			}
		}
	})
}
