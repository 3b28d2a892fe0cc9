package simd

import (
	"math"
	"math/bits"
	"slices"
)

var portableCompose = ComposeSet{
	Forward: [...]Forward{
		forward(joinMinMax), forward(joinMaxProduct), forward(joinProduct), forward(joinLukasiewicz), forward(joinGodel), forward(joinGoguen),
	},
	ByInputs: [...]Backward{backward(reachKey, pullMinMaxInputs), portableMaxProduct, portableProduct, portableLukasiewicz},
	ByMatrix: [...]Backward{backward(reachKey, pullMinMaxMatrix), portableMaxProduct, portableProduct, portableLukasiewicz},
	Directed: [4]Backward{backward(reachKey, directMinMax), backward(reachKey, directMaxProduct)},

	Copy: CopyTile, Line: line, Mirror: mirror, Silence: silence,
	Tops: ofEachRow(slices.Max), Floors: ofEachRow(slices.Min),
}

var (
	portableMaxProduct  = backward(reachKey, pullMaxProduct)
	portableProduct     = backward(reachProduct, pullProduct)
	portableLukasiewicz = backward(func(float32) float32 { return 1 }, pullLukasiewicz)
)

// forward makes the loops from one that joins the terms of a scalar and a row of the panel.
func forward(join func(sums, row []float32, a float32)) Forward {
	return Forward{
		Live: func(live []uint64, scalars, tops, floors []float32) {
			for i := range live {
				live[i] = 0
				floor, trial := floors[i], floors[i:i+1]
				for c, a := range scalars[i*Chunk:][:Chunk] {
					if join(trial, tops[c:], a); trial[0] != floor {
						live[i], trial[0] = live[i]|1<<c, floor
					}
				}
			}
		},
		Walk: func(sums, scalars, panel []float32, live []uint64, cols int) {
			for i, mask := range live {
				for ; mask != 0; mask &= mask - 1 {
					c := bits.TrailingZeros64(mask)
					join(sums[i*StripPitch:][:cols], panel[c*StripPitch:], scalars[i*Chunk+c])
				}
			}
		},
	}
}

// order compares keys that are not negative, without the cost of minding NaNs.
func order(key float32) uint32 { return math.Float32bits(key) }

func joinMinMax(sums, row []float32, a float32) {
	for j, b := range row[:len(sums)] {
		sums[j] = math.Float32frombits(max(order(sums[j]), min(order(a), order(b))))
	}
}

func joinMaxProduct(sums, row []float32, a float32) {
	for j, b := range row[:len(sums)] {
		sums[j] = math.Float32frombits(max(order(sums[j]), order(a*b)))
	}
}

func joinProduct(sums, row []float32, a float32) {
	for j, b := range row[:len(sums)] {
		if factor := 1 - float32(a*b); factor == 0 {
			sums[j] = min(-sums[j], 0)
		} else {
			sums[j] *= factor
		}
	}
}

func joinLukasiewicz(sums, row []float32, a float32) {
	for j, b := range row[:len(sums)] {
		sums[j] += max(0, a+b)
	}
}

func joinGodel(sums, row []float32, a float32) { joinImplication(sums, row, a, 1) }

func joinGoguen(sums, row []float32, a float32) { joinImplication(sums, row, a, 1/max(-a, 0x1p-126)) }

func joinImplication(sums, row []float32, a, scale float32) {
	for j, b := range row[:len(sums)] {
		if a < b {
			sums[j] = max(sums[j], b*scale)
		}
	}
}

// backward makes the loops from the largest trace to which a scalar can pass a gradient, and a
// loop that adds the gradients of a scalar and a row of the panel.
func backward(reach func(other float32) float32, pull func(sums, own, traces, gains []float32, other, sign float32)) Backward {
	return Backward{
		Live: func(live []uint64, scalars, floors []float32) {
			for i := range live {
				live[i] = 0
				for c, other := range scalars[i*Chunk:][:Chunk] {
					if reach(other) >= floors[c] {
						live[i] |= 1 << c
					}
				}
			}
		},
		Walk: func(sums, own, scalars, panel, gains []float32, live []uint64, cols int, sign float32) {
			for i, mask := range live {
				for ; mask != 0; mask &= mask - 1 {
					c := bits.TrailingZeros64(mask)
					pull(sums[i*StripPitch:], own[i*StripPitch:], panel[c*StripPitch:][:cols], gains[c*StripPitch:], scalars[i*Chunk+c], sign)
				}
			}
		},
	}
}

func reachKey(other float32) float32 { return other }

func reachProduct(other float32) float32 {
	if other == 0 {
		return -Silent
	}
	return 1
}

func pullMinMaxInputs(sums, own, traces, gains []float32, other, _ float32) {
	for j, trace := range traces {
		if own[j] == trace && other > trace {
			sums[j] += gains[j]
		}
	}
}

func pullMinMaxMatrix(sums, own, traces, gains []float32, other, _ float32) {
	for j, trace := range traces {
		if own[j] == trace && other >= trace {
			sums[j] += gains[j]
		}
	}
}

func pullMaxProduct(sums, own, traces, gains []float32, other, _ float32) {
	for j, trace := range traces {
		if own[j]*other == trace {
			sums[j] += gains[j] * other
		}
	}
}

func pullProduct(sums, own, traces, gains []float32, other, _ float32) {
	for j, trace := range traces {
		factor := 1 - float32(own[j]*other)
		if factor == 0 {
			factor = -1
		}
		sums[j] += max(0, trace/factor) * (gains[j] * other)
	}
}

func pullLukasiewicz(sums, own, traces, gains []float32, other, _ float32) {
	for j, trace := range traces {
		if trace <= 1 && own[j]+other >= 0 {
			sums[j] += gains[j]
		}
	}
}

func directs(term, other, trace, push float32) bool {
	if push < 0 {
		return other > trace
	}
	return term == trace
}

func directMinMax(sums, own, traces, gains []float32, other, sign float32) {
	for j, trace := range traces {
		if directs(min(own[j], other), other, trace, sign*gains[j]) {
			sums[j] += gains[j]
		}
	}
}

func directMaxProduct(sums, own, traces, gains []float32, other, sign float32) {
	for j, trace := range traces {
		if directs(own[j]*other, other, trace, sign*gains[j]) {
			sums[j] += gains[j] * other
		}
	}
}

// CopyTile is [Composer.Copy] for any number of columns.
func CopyTile(dst, src Tile, rows, cols int) {
	for i := range rows {
		copy(dst.Row(i, cols), src.Row(i, cols))
	}
}

func line(dst, src Tile, rows, cols int, scale, offset, low, high float32) {
	for i := range rows {
		out := dst.Row(i, cols)
		for j, v := range src.Row(i, cols) {
			if v = scale*v + offset; !(v > low) {
				v = low
			}
			out[j] = min(v, high)
		}
	}
}

func mirror(t Tile, rows, cols int) {
	for i := range rows {
		row := t.Row(i, cols)
		for j, v := range row {
			row[j] = math.Float32frombits(order(2) - order(v))
		}
	}
}

func silence(traces, gains Tile, rows, cols int) {
	for i := range rows {
		for j, gain := range gains.Row(i, cols) {
			if gain == 0 {
				traces.Data[i*traces.Pitch+j] = Silent
			}
		}
	}
}

func ofEachRow(pick func([]float32) float32) func(dst []float32, t Tile, rows, cols int) {
	return func(dst []float32, t Tile, rows, cols int) {
		for i := range rows {
			dst[i] = pick(t.Row(i, cols))
		}
	}
}
