package report

import (
	"bytes"
	"image/color"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Lengths are in points. Lettering stays legible when a figure shrinks to a phone's width.
const (
	lettering  = 11
	lineHeight = 16
	margin     = 6
)

var (
	fullSize  = vg.Point{X: 400, Y: 290}
	smallSize = vg.Point{X: 320, Y: 180}
)

// drawing is a plot with what stands round it.
type drawing struct {
	*plot.Plot
	size           vg.Point
	title, caption string
	key            []keyEntry // above the plot
	bands          *bands     // to its right, or nil
}

type keyEntry struct {
	name   string
	colour color.NRGBA
}

func textStyle(colour color.Color) text.Style {
	return text.Style{Color: colour, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: lettering}, Handler: text.Plain{Fonts: font.DefaultCache}}
}

func newDrawing(title string, x, y axis) *drawing {
	d := &drawing{Plot: plot.New(), size: fullSize, title: title}
	d.BackgroundColor = nil
	x.apply(&d.X)
	y.apply(&d.Y)
	const letterWidth, plotWidth = 6.5, 290
	for _, tick := range x.ticks() {
		if x.names != nil && float64(len([]rune(tick.Label))*len(x.names))*letterWidth > plotWidth {
			d.X.Tick.Label.Rotation, d.X.Tick.Label.XAlign, d.X.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
		}
	}
	return d
}

func (a axis) apply(to *plot.Axis) {
	to.Min, to.Max, to.Padding = a.lo, a.hi, 0
	to.Label.Text, to.Label.Padding = a.title, 4
	to.Label.TextStyle.Font, to.Label.TextStyle.Color = textStyle(ink).Font, ink
	to.Tick.Label.Font, to.Tick.Label.Color = textStyle(muted).Font, muted
	to.Color, to.Tick.Color, to.Tick.Length = muted, muted, 4
	to.Tick.Marker = plot.ConstantTicks(a.ticks())
}

// plotWriters write a drawing, with or without its title.
var plotWriters = map[string]func(w io.Writer, d *drawing, titled bool) error{"svg": writeSVG, "png": writePNG}

// svgRepairs stretches a picture over its axes, names its type rightly, and names fonts for readers
// who lack gonum's. None of these texts can come from the data, whose brackets and quotes are escaped.
var svgRepairs = strings.NewReplacer(
	`<image `, `<image preserveAspectRatio="none" `,
	`"data:image/jpg;`, `"data:image/png;`,
	`"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `"font-family:Liberation Sans,Arial,sans-serif;`,
)

func writeSVG(w io.Writer, d *drawing, titled bool) error {
	canvas := vgsvg.New(d.extent(titled))
	d.render(draw.New(canvas), titled)
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	_, err := svgRepairs.WriteString(w, svg.String())
	return err
}

func writePNG(w io.Writer, d *drawing, titled bool) error {
	const dotsPerInch = 216
	canvas := vgimg.NewWith(vgimg.UseWH(d.extent(titled)), vgimg.UseDPI(dotsPerInch))
	d.render(draw.New(canvas), titled)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

const titleHeight = 24

func (d *drawing) extent(titled bool) (width, height vg.Length) {
	_, keyHeight := d.layKey()
	if height = d.size.Y + keyHeight; titled {
		height += titleHeight
	}
	return d.size.X, height
}

const swatch = 9

// layKey places the key's entries in lines, from the top left corner.
func (d *drawing) layKey() (places []vg.Point, height vg.Length) {
	var at vg.Point
	for _, entry := range d.key {
		width := swatch + 4 + textStyle(ink).Width(entry.name)
		if at.X > 0 && at.X+width > d.size.X-2*margin {
			at = vg.Point{Y: at.Y - lineHeight}
		}
		places, height = append(places, at), lineHeight+4-at.Y
		at.X += width + 10
	}
	return places, height
}

func (d *drawing) render(c draw.Canvas, titled bool) {
	fillBox(c, c.Rectangle, white)
	c = draw.Crop(c, margin, -margin, margin, -margin)
	style := textStyle(ink)
	if titled {
		heading := style
		heading.Font.Size, heading.YAlign = lettering+2, draw.YTop
		c.FillText(heading, vg.Point{X: c.Min.X, Y: c.Max.Y}, d.title)
		c.Max.Y -= titleHeight
	}
	places, height := d.layKey()
	for i, place := range places {
		corner := place.Add(vg.Point{X: c.Min.X, Y: c.Max.Y - swatch})
		fillBox(c, vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: swatch, Y: swatch})}, d.key[i].colour)
		c.FillText(style, corner.Add(vg.Point{X: swatch + 4, Y: -1.5}), d.key[i].name)
	}
	if c.Max.Y -= height; d.bands != nil {
		c = d.renderBands(c)
	}
	d.Draw(c)
}

// renderBands draws the scale of colours, and returns what is left of the canvas.
func (d *drawing) renderBands(c draw.Canvas) draw.Canvas {
	style, ticks, widest := textStyle(muted), d.bands.ticks(), vg.Length(0)
	style.YAlign = draw.YCenter
	for _, tick := range ticks {
		widest = max(widest, style.Width(tick.Label))
	}
	left := c.Max.X - widest - swatch - 4
	c.Max.X = left - 10
	area := d.DataCanvas(c)
	share := 1 / float64(len(d.bands.colours))
	for i, colour := range d.bands.colours { // each reaches the top, so that no seam shows
		fillBox(c, vg.Rectangle{Min: vg.Point{X: left, Y: area.Y(float64(i) * share)}, Max: vg.Point{X: left + swatch, Y: area.Y(1)}}, colour)
	}
	for _, tick := range ticks {
		c.FillText(style, vg.Point{X: left + swatch + 4, Y: area.Y(d.bands.place(tick.Value))}, tick.Label)
	}
	return c
}

func fillBox(c draw.Canvas, box vg.Rectangle, colour color.Color) {
	c.SetColor(colour)
	c.Fill(box.Path())
}
