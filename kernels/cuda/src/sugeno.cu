// The Sugeno layer in the direct form: fused into one kernel, or in stages on a chunk of rows.
#include "sugeno_direct.cuh"

KERNEL(BLOCK, 2) sugenoFused(SugenoArgs a, const Step* step) { fusedDirect(a, step); }

KERNEL(BLOCK) sugenoLoad(SugenoArgs a, const Step* step) {
  auto tile = stagedTile(a);
  int row = threadIndex() / a.lanes;
  if (row < tile.rows) loadRow<8>(Lanes(a.lanes), a, step, tile, row);
}

// Each row of the grid takes a slab.
KERNEL(BLOCK, 2) sugenoForward(SugenoArgs a) { forwardItem(a, stagedTile(a).slice(blockIdx.y * SLAB, SLAB), threadIndex()); }

KERNEL(BLOCK, 4) sugenoWeigh(SugenoArgs a, const Step* step) {
  static_assert(BLOCK / WARP == ROW_GROUP, "a block takes a whole group of rows");
  float loss = weighRow(Lanes(WARP), a, step, stagedTile(a), threadIndex() / WARP, upstreamOf(a.objective));
  depositBlockSum(a.loss, loss, a.first > 0);
}

KERNEL(LARGE_BLOCK) sugenoWeighLong(SugenoArgs a, const Step* step) {
  float loss = weighRow(WholeBlock(), a, step, stagedTile(a), blockIdx.x, upstreamOf(a.objective));
  depositBlockSum(a.loss, loss, a.first > 0);
}

// Each row of the grid takes a part.
KERNEL(BLOCK, 2) sugenoBackward(SugenoArgs a) {
  backwardItem(a, stagedTile(a).slice(blockIdx.y * a.partRows, a.partRows), Part(a, blockIdx.y, a.first > 0), threadIndex());
}

KERNEL(BLOCK, 4) sugenoInputGradient(SugenoArgs a) { inputGradientItem(a, stagedTile(a), threadIndex() / WARP); }
