package simd

import (
	"math"
	"sync/atomic"
)

var portable = Set{
	Name:      "portable",
	Transpose: transpose, Prefetch: func(Tile, []uint32) {},
	Multiply: multiply, Distances: distances, Slopes: slopes, Gram: gram, Dots: dots, Moments: moments,
	Powers: powers, Mix: mix, Unmix: unmix, Weigh: weigh, Drop: drop, Lowest: lowest,
	Sum: sum, Product: product, Exp2: exp2, Adam: adam,
	MultiplyAdds: multiplyAdds, Pairs: pairs,
	Dense: portableDense, Compose: portableCompose, Rules: portableRules,
}

func (a Scalars) at(i, s int) float32 { return a.Data[i*a.Row+s*a.Step] }

func multiply(c Tile, a Scalars, b Tile, size Size, add bool) {
	for i := range size.Rows {
		row := c.Row(i, size.Cols)
		if !add {
			clear(row)
		}
		for s := range size.Depth {
			sum(row, row, b.Row(s, size.Cols), a.at(i, s))
		}
	}
}

func transpose(dst, src Tile, rows []uint32, cols int) {
	if len(rows) < cols {
		for i, row := range rows {
			for j, value := range src.Row(int(row), cols) {
				dst.Data[j*dst.Pitch+i] = value
			}
		}
		return
	}
	for j := range cols {
		column, out := src.Data[j:], dst.Row(j, len(rows))
		for i, row := range rows {
			out[i] = column[int(row)*src.Pitch]
		}
	}
}

func distances(c Tile, centres Scalars, gains []float32, b Tile, size Size) {
	for i := range size.Rows {
		row := c.Row(i, size.Cols)
		clear(row)
		for s := range size.Depth {
			centre, gain := centres.at(i, s), gains[i*centres.Row+s*centres.Step]
			for j, x := range b.Row(s, size.Cols) {
				row[j] += gain * (centre - x) * (centre - x)
			}
		}
	}
}

func slopes(c Tile, centres Scalars, gains []float32, b Tile, size Size) {
	for i := range size.Rows {
		row := c.Row(i, size.Cols)
		for j, x := range row {
			var total float32
			for s := range size.Depth {
				total += b.Data[s*b.Pitch+j] * gains[i*centres.Row+s*centres.Step] * (x - centres.at(i, s))
			}
			row[j] = total
		}
	}
}

func dots(c, a, b Tile, size Size) {
	for j := 0; j < size.Cols; j += Panel {
		b0, b1, b2, b3 := b.Row(j, size.Depth), b.Row(j+1, size.Depth), b.Row(j+2, size.Depth), b.Row(j+3, size.Depth)
		for i := range size.Rows {
			var c0, c1, c2, c3 float32
			for s, x := range a.Row(i, size.Depth) {
				c0, c1, c2, c3 = c0+x*b0[s], c1+x*b1[s], c2+x*b2[s], c3+x*b3[s]
			}
			to := c.Data[i*c.Pitch+j:][:Panel]
			to[0], to[1], to[2], to[3] = to[0]+c0, to[1]+c1, to[2]+c2, to[3]+c3
		}
	}
}

func moments(c Tile, second, centres []float32, a, b Tile, size Size) {
	for j := range size.Cols {
		weights := b.Row(j, size.Depth)
		for i := range size.Rows {
			var m1, m2 float32
			at := i*c.Pitch + j
			centre := centres[at]
			for s, x := range a.Row(i, size.Depth) {
				weighted := weights[s] * (centre - x)
				m1, m2 = m1+weighted, m2+weighted*(centre-x)
			}
			c.Data[at], second[at] = c.Data[at]+m1, second[at]+m2
		}
	}
}

func gram(c, a, b []float64, pitch int, size Size) {
	for i := range size.Rows {
		row := c[i*pitch:][:size.Cols]
		for s := range size.Depth {
			x := a[s*pitch+i]
			for j, y := range b[s*pitch:][:size.Cols] {
				row[j] += x * y
			}
		}
	}
}

func powers(f, notes Tile, rows, cols int, topsKnown bool) {
	tops, totals := notes.Row(Tops, cols), notes.Row(Totals, cols)
	for j := range tops {
		if totals[j] = 0; !topsKnown {
			tops[j] = -math.MaxFloat32
		}
	}
	for i := 0; i < rows && !topsKnown; i++ {
		for j, l := range f.Row(i, cols) {
			tops[j] = max(tops[j], l)
		}
	}
	for i := range rows {
		row := f.Row(i, cols)
		for j, l := range row {
			row[j] = power(l-tops[j], softmaxFloor)
			totals[j] += row[j]
		}
	}
	for j, total := range totals {
		notes.Row(Reciprocals, cols)[j] = 1 / total
	}
}

func mix(y, f, g Tile, size Size) {
	for k := range size.Rows {
		totals := y.Row(k, size.Cols)
		clear(totals)
		for s := range size.Depth {
			answers := g.Row(k*size.Depth+s, size.Cols)
			for j, share := range f.Row(s, size.Cols) {
				totals[j] += share * answers[j]
			}
		}
	}
}

func unmix(f, g, y, dy Tile, size Size) {
	for s := range size.Depth {
		shares := f.Row(s, size.Cols)
		for j, share := range shares {
			var pull float32
			for k := range size.Rows {
				answer, gradient := &g.Data[(k*size.Depth+s)*g.Pitch+j], share*dy.Data[k*dy.Pitch+j]
				pull += gradient * (*answer - y.Data[k*y.Pitch+j])
				*answer = gradient
			}
			shares[j] = pull
		}
	}
}

func weigh(dst, src Tile, weights []float32, scale float32, rows, cols int) {
	for i := range rows {
		product(dst.Row(i, cols), src.Row(i, cols), weights, scale)
	}
}

func drop(f Tile, kept []uint32, rows, cols int) {
	penalties := [...]float32{float32(math.Inf(-1)), 0}
	for i := range rows {
		row := f.Row(i, cols)
		for j := range row {
			row[j] += penalties[kept[j]>>i&1]
		}
	}
}

func lowest(least []float32, places []int32, f Tile, first int32, rows, cols int) {
	for i := range rows {
		for j, value := range f.Row(i, cols) {
			if value < least[j] {
				least[j], places[j] = value, first+int32(i)
			}
		}
	}
}

func sum(dst, a, b []float32, scale float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] + scale*b[i]
	}
}

func product(dst, a, b []float32, scale float32) {
	for i := range dst {
		dst[i] = a[i] * b[i] * scale
	}
}

func exp2(dst, a []float32, scale, gain float32) {
	for i := range dst {
		dst[i] = power(min(scale*a[i], exp2Ceiling), exp2Floor) * gain
	}
}

// power is 2^x, or 0 below floor.
func power(x, floor float32) float32 {
	if x < floor {
		return 0
	}
	rounded := float32(x + exp2Rounder)
	r := x - float32(rounded-exp2Rounder)
	return (1 + r*(exp2C1+r*(exp2C2+r*(exp2C3+r*(exp2C4+r*exp2C5))))) * math.Float32frombits(math.Float32bits(rounded)<<23)
}

func adam(b AdamBuffers, r AdamRates) {
	for i, p := range b.Params {
		g := b.Gradient[i] + r.Penalty*(p-b.Anchor[i])
		b.First[i] += r.FirstGain * (g - b.First[i])
		b.Second[i] += r.SecondGain * (g*g - b.Second[i])
		rate := r.Rate / (float32(math.Sqrt(float64(b.Second[i]*r.SecondCorrection))) + r.Epsilon)
		p -= min(max(rate, r.MinRate), r.MaxRate) * b.First[i] * r.FirstCorrection
		p = min(max(p, r.Min), r.Max)
		b.Params[i] = p
		b.Average[i] += r.Averaging * (p - b.Average[i])
	}
}

// kept stops the compiler from leaving out arithmetic whose result is not wanted.
var kept atomic.Uint32

func multiplyAdds(turns int) int {
	var a, b, c, d, e, f, g, h float32 = 1, 2, 3, 4, 5, 6, 7, 8
	for range turns {
		a, b, c, d, e, f, g, h = a*0.75+1, b*0.75+1, c*0.75+1, d*0.75+1, e*0.75+1, f*0.75+1, g*0.75+1, h*0.75+1
	}
	kept.Store(uint32(a + b + c + d + e + f + g + h))
	return 8 * turns
}

func pairs(turns int) int {
	var a, b, c, d int
	for i := range turns {
		a, b, c, d = max(a, min(i, 5)), max(b, min(i, 6)), max(c, min(i, 7)), max(d, min(i, 8))
	}
	kept.Store(uint32(a + b + c + d))
	return 4 * turns
}
