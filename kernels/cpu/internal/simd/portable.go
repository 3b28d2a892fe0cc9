package simd

import (
	"math"
	"slices"
	"sync/atomic"
)

var portable = Set{
	Name:     "portable",
	Multiply: multiply, Distances: distances, Moments: moments, Slopes: slopes, Gram: gram,
	Softmax: softmax, Mix: mix, Unmix: unmix,
	Sum: sum, Product: product, Exp2: exp2, Adam: adam,
	MultiplyAdds: multiplyAdds, Pairs: pairs,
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

func distances(c Tile, a Scalars, centres Tile, gains []float32, size Size) {
	for i := range size.Rows {
		row := c.Row(i, size.Cols)
		clear(row)
		for s := range size.Depth {
			x, gain := a.at(i, s), gains[s*centres.Pitch:][:size.Cols]
			for j, centre := range centres.Row(s, size.Cols) {
				row[j] += gain[j] * (centre - x) * (centre - x)
			}
		}
	}
}

func moments(first Tile, second, centres []float32, a Scalars, b Tile, size Size, add bool) {
	for i := range size.Rows {
		m1, m2, centre := first.Row(i, size.Cols), second[i*first.Pitch:][:size.Cols], centres[i*first.Pitch:][:size.Cols]
		if !add {
			clear(m1)
			clear(m2)
		}
		for s := range size.Depth {
			x := a.at(i, s)
			for j, weight := range b.Row(s, size.Cols) {
				offset := centre[j] - x
				m1[j] += weight * offset
				m2[j] += weight * offset * offset
			}
		}
	}
}

func slopes(c Tile, a Scalars, centres Tile, gains []float32, size Size) {
	for i := range size.Rows {
		row := c.Row(i, size.Cols)
		for j, x := range row {
			var total float32
			for s := range size.Depth {
				total += a.at(i, s) * gains[s*centres.Pitch+j] * (x - centres.Data[s*centres.Pitch+j])
			}
			row[j] = total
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

func softmax(f Tile, rows, cols int) {
	for i := range rows {
		row := f.Row(i, cols)
		top, total := slices.Max(row), float32(0)
		for j, l := range row {
			row[j] = power(l-top, softmaxFloor)
			total += row[j]
		}
		scale := 1 / total
		for j := range row {
			row[j] *= scale
		}
	}
}

func mix(y []float32, f, g Tile, size Size) {
	for i := range size.Rows {
		for k := range size.Depth {
			conclusions, total := g.Data[i*g.Pitch+k*size.Cols:][:size.Cols], float32(0)
			for j, share := range f.Row(i, size.Cols) {
				total += share * conclusions[j]
			}
			y[i*size.Depth+k] = total
		}
	}
}

func unmix(f, g Tile, y, dy []float32, size Size) {
	for i := range size.Rows {
		shares, conclusions := f.Row(i, size.Cols), g.Row(i, size.Depth*size.Cols)
		outputs := y[i*size.Depth:][:size.Depth]
		for j, share := range shares {
			var pull float32
			for k, output := range outputs {
				gradient := dy[i*size.Depth+k]
				pull += gradient * (conclusions[k*size.Cols+j] - output)
				conclusions[k*size.Cols+j] = share * gradient
			}
			shares[j] = share * pull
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
