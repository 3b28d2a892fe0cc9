//go:build gpu

package cuda

// #include "dense_arguments.h"
import "C"

import "math"

const (
	cellSide = C.CELL
	// The tile's rows are followed by a weight and a row number for each.
	rowNotes = 2
)

// fusedNetwork is the layout of a perceptron that fits in one block. src/dense_fused.cuh describes it.
type fusedNetwork struct {
	kernel               kernel
	layers               []C.DenseLayer
	tables, pitch, cells int
	tileRows, partRows   int
}

func divisor(n int) C.Divisor {
	return C.Divisor{value: C.uint32_t(n), inverse: C.uint32_t(math.MaxInt32/n + 1)}
}

func (t tuning) fusedNetwork(c denseCall) (f fusedNetwork, fits bool) {
	f.layers = c.describe()
	for i := range f.layers {
		l := &f.layers[i]
		down, across := int(l.inputs)/cellSide+1, ceilDiv(int(l.outputs), cellSide)
		l.inputGroups, l.outputGroups = divisor(ceilDiv(int(l.inputs), cellSide)), divisor(across)
		l.units, l.table, l.firstCell = C.int32_t(f.pitch), C.int32_t(f.tables), C.int32_t(f.cells)
		f.pitch += cellSide * down
		l.groupPitch = C.int32_t(across*C.CELL_PITCH | cellSide)
		f.tables += down * int(l.groupPitch)
		if c.by.Wants(i) {
			l.cells = C.int32_t(down * across)
			f.cells += down * across
		}
	}
	for i := 0; i < len(f.layers) && c.y == nil; i++ {
		f.layers[i].delta = C.int32_t(f.pitch)
		f.pitch += roundUp(int(f.layers[i].outputs), cellSide)
	}
	f.pitch |= cellSide // an odd number of cells, against bank conflicts

	f.kernel = kernel{t.denseModule("dense_fused"), "denseSmall"}
	resident, owned := 3, 1
	if f.cells > block {
		f.kernel.name, resident, owned = "denseMedium", 2, C.MOST_CELLS
	}
	// Fewer blocks share a multiprocessor if that is the price of a tile worth its barriers.
	const leastRows, mostRows = 32, 1024
	for ; resident > 0 && f.tables <= t.fusedParameters && f.cells <= C.MOST_CELLS*block; resident-- {
		room := (t.sharedLimit/resident-fusedReserve)/floatBytes - owned*block
		if rows := (room - f.tables) / (f.pitch + rowNotes); rows >= leastRows {
			f.partRows = max(leastRows, ceilDiv(c.Rows(), resident*t.wave))
			f.tileRows = f.bestTile(min(rows, mostRows))
			return f, true
		}
	}
	return f, false
}

// bestTile returns the length of tile whose products fill the warps best.
func (f fusedNetwork) bestTile(mostRows int) (best int) {
	const (
		issuing     = 4 * warp // threads that a multiprocessor starts at once
		barrierCost = 2        // in steps of a product
	)
	least := math.MaxInt
	for rows := cellSide; rows <= mostRows; rows += cellSide {
		cost := 0
		for _, l := range f.layers {
			cost += barrierCost + (int(l.inputs)/cellSide+1)*ceilDiv(rows/cellSide*int(l.outputGroups.value), issuing)
		}
		if cost *= ceilDiv(f.partRows, rows); cost < least {
			best, least = rows, cost
		}
	}
	return best
}

func (r *recorder) denseFused(c denseCall, f fusedNetwork) {
	const sumFloats = block * cellSide * cellSide // on their way out of the registers
	g := geometry{x: ceilDiv(c.Rows(), f.partRows), threads: block, sharedBytes: floatBytes * max(f.tables+f.tileRows*(f.pitch+rowNotes), sumFloats)}
	var sums partSums
	for i := range f.layers {
		f.layers[i].byWeights, f.layers[i].byBiases = sums.split(r, c.by.Weights[i], g.x), sums.split(r, c.by.Biases[i], g.x)
	}
	emit(r, f.kernel, g, C.DenseFusedArgs{
		x: in(c.X.Data), objective: objectiveOf(c.Objective), shuffle: c.shuffle(),
		y: out(c.y), byX: out(c.by.X), loss: sums.split(r, c.by.Loss, g.x),
		layers: C.DenseLayers(constant(r, f.layers)), depth: C.int32_t(len(f.layers)), lowest: C.int32_t(c.by.Lowest()),
		inputs: divisor(c.X.Cols), outputs: divisor(c.outputs()), rows: C.int64_t(c.Rows()), partRows: C.int32_t(f.partRows),
		tile: C.int32_t(f.tables), tileRows: C.int32_t(f.tileRows), pitch: C.int32_t(f.pitch), targets: f.layers[len(f.layers)-1].delta,
		cells: C.int32_t(f.cells), slices: C.int32_t(clamp(block/max(f.cells, 1), 1, warp)),
	})
	r.pending = sums
}
