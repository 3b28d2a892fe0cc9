package simd

import "math"

// Panel is the number of columns that Dots keeps together, and the multiple to which it pads rows.
const Panel = 4

// DenseSet is one implementation of a perceptron's loops. Their tiles have a row for each unit and
// a column for each example, so that no lane is idle however narrow a layer is.
type DenseSet struct {
	// Transpose sets dst[j][i] = src[rows[i]][j] for each j below cols. It takes a multiple of Lanes rows.
	Transpose func(dst, src Tile, rows []uint32, cols int)
	// Prefetch starts the listed rows of src, which has no gaps, on their way to the cache.
	Prefetch func(src Tile, rows []uint32)
	// Sigmoid replaces z[i][j] by the sigmoid of z[i][j] + biases[i].
	Sigmoid func(z Tile, biases []float32, rows, cols int)
	// Damp multiplies delta by the slope h·(1 − h) of the sigmoid that gave h.
	Damp func(delta, h Tile, rows, cols int)
	// Dots sets, or adds to, c[j/Panel][i][j%Panel] = Σ_s a[i][s]·b[j][s]. Here the size's rows and
	// columns are multiples of Panel, and its depth of Lanes. The two tiles have one pitch.
	Dots func(c []float32, a, b Tile, size Size, add bool)

	SquaredError, CrossEntropy, Linear Compare

	// Choose sets dst to first where a ≤ b, and elsewhere to second.
	Choose func(dst, a, b, first, second []float32)
}

// Compare returns the loss of the sigmoids of z[i][j] + biases[i], with a weight for each column.
// It replaces the targets by gain times the gradient by z.
type Compare func(targets, z Tile, biases, weights []float32, gain float32, rows, cols int) float32

// Dense returns the perceptron's loops for the same instructions as s.
func (s *Set) Dense() *DenseSet { return denseSets[s.Name] }

var denseSets = map[string]*DenseSet{portable.Name: {
	Transpose: denseTranspose, Sigmoid: denseSigmoid, Damp: denseDamp, Dots: denseDots, Choose: denseChoose,
	Prefetch: func(Tile, []uint32) {},
	SquaredError: comparing(func(z, t float32) (loss, slope float32) {
		y, _ := sigmoid(z)
		return (y - t) * (y - t) / 2, (y - t) * y * (1 - y)
	}),
	CrossEntropy: comparing(func(z, t float32) (loss, slope float32) {
		y, tail := sigmoid(z)
		return max(z, 0) - z*t + float32(math.Log1p(float64(tail))), y - t
	}),
	Linear: comparing(func(z, t float32) (loss, slope float32) {
		y, _ := sigmoid(z)
		return t * y, t * y * (1 - y)
	}),
}}

// sigmoid also returns exp(−|z|).
func sigmoid(z float32) (y, tail float32) {
	const signBit, one = 1 << 31, 0x3f800000
	bits := math.Float32bits(z)
	tail = power(math.Float32frombits(bits|signBit)*math.Log2E, softmaxFloor)
	return max(tail, math.Float32frombits(bits&signBit|one)) / (1 + tail), tail
}

func denseTranspose(dst, src Tile, rows []uint32, cols int) {
	for j := range cols {
		column, out := src.Data[j:], dst.Row(j, len(rows))
		for i, row := range rows {
			out[i] = column[int(row)*src.Pitch]
		}
	}
}

func denseSigmoid(z Tile, biases []float32, rows, cols int) {
	for i, bias := range biases[:rows] {
		row := z.Row(i, cols)
		for j := range row {
			row[j], _ = sigmoid(row[j] + bias)
		}
	}
}

func denseDamp(delta, h Tile, rows, cols int) {
	for i := range rows {
		row := delta.Row(i, cols)
		for j, y := range h.Row(i, cols) {
			row[j] *= y * (1 - y)
		}
	}
}

func denseDots(c []float32, a, b Tile, size Size, add bool) {
	for j := 0; j < size.Cols; j += Panel {
		b0, b1, b2, b3 := b.Row(j, size.Depth), b.Row(j+1, size.Depth), b.Row(j+2, size.Depth), b.Row(j+3, size.Depth)
		for i := range size.Rows {
			var c0, c1, c2, c3 float32
			for s, x := range a.Row(i, size.Depth) {
				c0, c1, c2, c3 = c0+x*b0[s], c1+x*b1[s], c2+x*b2[s], c3+x*b3[s]
			}
			if add {
				c0, c1, c2, c3 = c0+c[0], c1+c[1], c2+c[2], c3+c[3]
			}
			c[0], c[1], c[2], c[3] = c0, c1, c2, c3
			c = c[Panel:]
		}
	}
}

func comparing(term func(z, t float32) (loss, slope float32)) Compare {
	return func(targets, z Tile, biases, weights []float32, gain float32, rows, cols int) (total float32) {
		for i, bias := range biases[:rows] {
			row, sum := targets.Row(i, cols), float32(0)
			for j, value := range z.Row(i, cols) {
				loss, slope := term(value+bias, row[j])
				sum += weights[j] * loss
				row[j] = gain * weights[j] * slope
			}
			total += sum
		}
		return total
	}
}

func denseChoose(dst, a, b, first, second []float32) {
	for i := range dst {
		if a[i] <= b[i] {
			dst[i] = first[i]
		} else {
			dst[i] = second[i]
		}
	}
}
