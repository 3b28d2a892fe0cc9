package report

import (
	"image/color"
	"math"
)

var (
	ink     = color.NRGBA{0x1c, 0x24, 0x30, 0xff}
	muted   = color.NRGBA{0x5a, 0x65, 0x75, 0xff}
	ruling  = color.NRGBA{0xe6, 0xe9, 0xee, 0xff}
	shadow  = color.NRGBA{0xd5, 0xda, 0xe2, 0xff}
	white   = color.NRGBA{0xff, 0xff, 0xff, 0xff}
	blue    = color.NRGBA{0x25, 0x63, 0xb8, 0xff}
	sky     = color.NRGBA{0x45, 0xad, 0xd8, 0xff}
	green   = color.NRGBA{0x1f, 0x9a, 0x72, 0xff}
	orange  = color.NRGBA{0xe8, 0x8c, 0x1a, 0xff}
	crimson = color.NRGBA{0xc8, 0x37, 0x4d, 0xff}
)

var distinct = []color.NRGBA{
	blue, orange, green, crimson, {0x80, 0x5a, 0xc4, 0xff}, sky,
	{0x94, 0x62, 0x3a, 0xff}, {0xdd, 0x78, 0xb8, 0xff}, {0x9c, 0xa8, 0x22, 0xff}, muted,
}

// nth is the colour of one of several classes, sets or lines.
func nth(i int) color.NRGBA { return distinct[i%len(distinct)] }

// levelColours keeps the usual names of sets in one colour from plot to plot.
var levelColours = map[string]color.NRGBA{"very low": blue, "low": sky, "medium": green, "high": orange, "very high": crimson}

// gradient is colours at even steps from 0 to 1.
type gradient []color.NRGBA

var (
	heights = gradient{{0x43, 0x4c, 0xa8, 0xff}, {0x33, 0x86, 0xbb, 0xff}, {0x49, 0xb8, 0xa4, 0xff}, {0xb4, 0xdc, 0x86, 0xff}, {0xfd, 0xf0, 0xa8, 0xff}}
	blues   = gradient{{0xf4, 0xf7, 0xfc, 0xff}, {0x86, 0xb0, 0xe2, 0xff}, {0x17, 0x45, 0x8c, 0xff}}
)

func (g gradient) at(share float64) color.NRGBA {
	place := min(max(share, 0), 1) * float64(len(g)-1)
	i := min(int(place), len(g)-2)
	mix := func(a, b uint8) uint8 {
		return uint8(math.Round(float64(a) + (place-float64(i))*(float64(b)-float64(a))))
	}
	return color.NRGBA{mix(g[i].R, g[i+1].R), mix(g[i].G, g[i+1].G), mix(g[i].B, g[i+1].B), 0xff}
}

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(opacity * 0xff)
	return c
}

// bands colour a span in steps of a round size, as on a contour map.
type bands struct {
	span
	colours []color.NRGBA
}

func newBands(s span, g gradient) *bands {
	const mostBands = 16
	step := s.step(mostBands)
	first, last := math.Floor(s.lo/step+1e-9), math.Ceil(s.hi/step-1e-9)
	b := &bands{span{first * step, last * step}, make([]color.NRGBA, max(int(last-first), 2))}
	for i := range b.colours {
		b.colours[i] = g.at(float64(i) / float64(len(b.colours)-1))
	}
	return b
}

func (b *bands) colour(value float64) color.NRGBA {
	const nudge = 1e-6 // so that a plateau at a round number lies in one band, whatever its rounding errors
	return b.colours[int(min(max(b.place(value)*float64(len(b.colours))+nudge, 0), float64(len(b.colours)-1)))]
}
