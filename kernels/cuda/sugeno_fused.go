//go:build gpu

package cuda

// The paths that take a Sugeno job through all its stages in one launch.

// #include "arguments.h"
import "C"

import "fmt"

const (
	expandedTile = C.EXPANDED_TILE
	band         = 16 // rules in a tensor-core fragment
	mostTileRows = 32
	// Shared memory that is not for tiles: the kernel's own arrays and the driver's reserve.
	fusedReserve, expandedReserve = 2 << 10, 11 << 10
	fusedResident                 = 2 // blocks that the registers of a multiprocessor hold
)

// fusedRoom is the size of the largest tile, in bytes. It leaves a large GPU its resident blocks.
func (t tuning) fusedRoom() int { return min(t.sharedLimit-fusedReserve, 100<<10) }

func (t tuning) suitsFused(c sugenoCall) bool {
	_, bytes := c.tiled(rowGroup, block, 0)
	return c.parameters() <= t.fusedParameters && bytes <= t.fusedRoom()
}

// tiled lays out tiles of the direct form, halving their rows until they fit or are one group.
func (c sugenoCall) tiled(rows, threads, room int) (_ sugenoCall, bytes int) {
	const banks = 32
	pitch := roundUp(int(c.args.workPitch), banks)
	for ; ; rows /= 2 {
		// The teams of a warp read neighbouring banks, and their rows lie in one group.
		lanes := clamp(floorPower(threads/rows), warp/rowGroup, warp)
		c.args.tileRows, c.args.lanes, c.args.workPitch = C.int32_t(rows), C.int32_t(lanes), C.int64_t(pitch+lanes%banks)
		if bytes = rows * c.rowFloats() * floatBytes; bytes <= room || rows == rowGroup {
			return c, bytes
		}
	}
}

// sugenoFused makes its tiles short when the rows are few, to spread them over the multiprocessors.
func (r *recorder) sugenoFused(c sugenoCall) {
	rows := clamp(ceilPower(ceilDiv(c.rows, r.tuning.wave)), rowGroup, mostTileRows)
	c, bytes := c.tiled(rows, block, r.tuning.fusedRoom())
	partRows := roundUp(ceilDiv(c.rows, fusedResident*r.tuning.wave), int(c.args.tileRows))
	r.emitFused(kernel{"sugeno", "sugenoFused"}, c, partRows, geometry{threads: block, sharedBytes: bytes})
}

// emitFused gives each block partRows rows, and a part of every sum.
func (r *recorder) emitFused(k kernel, c sugenoCall, partRows int, g geometry) {
	g.x, c.args.partRows = ceilDiv(c.rows, partRows), C.int64_t(partRows)
	sums := c.split(r, g.x, g.x)
	emit(r, k, g, c.args)
	r.pending = sums
}

// expandedForm is one kernel of src/sugeno_expanded_sm80.cu: the most inputs that it takes, the
// bands of rules in a warp, and its outputs.
type expandedForm struct{ inputs, bands, outputs int }

var expandedForms = []expandedForm{{8, 2, 1}, {16, 2, 1}, {24, 1, 1}, {32, 1, 1}, {8, 1, 2}, {16, 1, 2}}

func (f expandedForm) threads(rules int) int { return ceilDiv(rules, f.bands*band) * warp }

func (t tuning) expandedForm(c sugenoCall) (expandedForm, bool) {
	trains := c.wanted(1, 1) > 0 && c.by.X == nil
	if t.tensorCores && trains && c.Rules >= band && c.rows*c.Rules >= t.expandedWork {
		for _, f := range expandedForms {
			if c.Inputs <= f.inputs && c.Outputs == f.outputs && f.threads(c.Rules) <= block {
				return f, true
			}
		}
	}
	return expandedForm{}, false
}

// sugenoExpanded also lays out the direct form, which a block takes when it must.
func (r *recorder) sugenoExpanded(c sugenoCall, f expandedForm) {
	// A run ends with its sums leaving the tensor cores. Several waves of blocks keep a GPU of any
	// size busy, but each block adds a part to the sums.
	const mostRunRows, waveRows, mostWaves = 1024, 2048, 4
	threads := f.threads(c.Rules)
	resident := block / threads
	blocks := resident * r.tuning.wave
	blocks *= min(ceilDiv(c.rows, blocks*waveRows), mostWaves)
	partRows := roundUp(ceilDiv(c.rows, blocks), expandedTile)

	c.args.inputPitch = C.int32_t(f.inputs + 4)
	room := r.tuning.sharedLimit/resident - expandedReserve
	rowBytes := int(c.args.inputPitch+c.args.notePitch) * floatBytes
	runRows := clamp(room/rowBytes/expandedTile*expandedTile, expandedTile, min(partRows, mostRunRows))
	c.args.runRows = C.int32_t(runRows)

	c, bytes := c.tiled(mostTileRows, threads, room)
	k := kernel{"sugeno_expanded_sm80", fmt.Sprintf("sugenoExpanded%dx%d", f.inputs, f.outputs)}
	r.emitFused(k, c, partRows, geometry{threads: threads, sharedBytes: max(bytes, runRows*rowBytes)})
}
