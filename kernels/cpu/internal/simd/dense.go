package simd

import "math"

// DenseSet holds a perceptron's own loops.
type DenseSet struct {
	// Sigmoid replaces z[i][j] by the sigmoid of z[i][j] + biases[i].
	Sigmoid func(z Tile, biases []float32, rows, cols int)
	// Damp multiplies delta by the slope h·(1 − h) of the sigmoid that gave h.
	Damp func(delta, h Tile, rows, cols int)

	SquaredError, CrossEntropy, Linear Compare

	// Choose sets dst to first where a ≤ b, and elsewhere to second.
	Choose func(dst, a, b, first, second []float32)
}

// Compare returns the loss of the sigmoids of z[i][j] + biases[i], with a weight for each column.
// It replaces the targets by gain times the gradient by z.
type Compare func(targets, z Tile, biases, weights []float32, gain float32, rows, cols int) float32

var portableDense = DenseSet{
	Sigmoid: denseSigmoid, Damp: denseDamp, Choose: denseChoose,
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
}

// sigmoid also returns exp(−|z|).
func sigmoid(z float32) (y, tail float32) {
	const signBit, one = 1 << 31, 0x3f800000
	bits := math.Float32bits(z)
	tail = power(math.Float32frombits(bits|signBit)*math.Log2E, softmaxFloor)
	return max(tail, math.Float32frombits(bits&signBit|one)) / (1 + tail), tail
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
