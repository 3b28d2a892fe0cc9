// A perceptron too large for one block: a matrix product for each layer and pass, on a chunk of rows.
#pragma once
#include "dense_product.cuh"

KERNEL(BLOCK, 2) denseForward(DenseStageArgs a) {
  const DenseLayer& l = a.layer;
  Operand<PIECE_ROWS, true> units(a.units, l.inputs, firstRow(), a.rows);
  Operand<PIECE_COLUMNS, false> weights(l.weights, l.outputs, firstColumn(), l.outputs);
  multiply(units, weights, l.inputs, 0, [&](int64_t row, int unit, float z) {
    if (row >= a.rows || unit >= l.outputs) return;
    if (l.biases) z += __ldg(l.biases + unit);
    a.dst[row * l.outputs + unit] = a.sigmoid ? sigmoid(z) : z;
  });
}

KERNEL(BLOCK, 2) denseBackward(DenseStageArgs a) {
  const DenseLayer& l = a.layer;
  Operand<PIECE_ROWS, true> delta(a.delta, l.outputs, firstRow(), a.rows);
  Operand<PIECE_COLUMNS, true> weights(l.weights, l.outputs, firstColumn(), l.inputs);
  multiply(delta, weights, l.outputs, 0, [&](int64_t row, int unit, float sum) {
    int64_t at = row * l.inputs + unit;
    if (row < a.rows && unit < l.inputs) a.dst[at] = a.sigmoid ? sum * slopeAt(__ldg(a.units + at)) : sum;
  });
}

// The grid's third dimension is the parts. The 1 beyond the last input gives the biases' gradient.
KERNEL(BLOCK, 2) denseWeights(DenseStageArgs a) {
  const DenseLayer& l = a.layer;
  int64_t first = blockIdx.z * a.partRows;
  Operand<PIECE_ROWS, false> units(a.units + first * l.inputs, l.inputs, firstRow(), l.inputs);
  Operand<PIECE_COLUMNS, false> delta(a.delta + first * l.outputs, l.outputs, firstColumn(), l.outputs);
  multiply(units, delta, min(a.partRows, a.rows - int(first)), 1, [&](int input, int output, float sum) {
    if (float* to = gradientAt(l, blockIdx.z, input, output)) deposit(to, sum, a.accumulate);
  });
}

// A warp takes a row.
KERNEL(BLOCK) densePick(DenseChunkArgs a, const Step* step) {
  int64_t place = threadIndex() / WARP;
  if (place >= a.rows) return;
  int64_t row = rowAt(a.shuffle, step, a.first + place);
  if (threadIdx.x % WARP == 0) a.picked[place] = row;
#pragma unroll 4
  for (int j = threadIdx.x % WARP; j < a.columns; j += WARP) a.values[place * a.columns + j] = __ldg(a.x + row * a.columns + j);
}

// Replaces the last layer's z by the gradient by it.
KERNEL(BLOCK) denseCompare(DenseChunkArgs a) {
  float upstream = upstreamOf(a.objective), total = 0;
  withLoss(a.objective.kind, [&](auto loss) {
    for (unsigned at = threadIndex(); at < unsigned(a.rows * a.columns); at += threadCount()) {
      int64_t row = a.picked ? a.picked[at / a.columns] : a.first + at / a.columns;
      float weight = weightOf(a.objective, row), delta = a.objective.targets[row * a.columns + at % a.columns];
      total += weight * loss(a.values[at], delta);
      a.values[at] = weight * upstream * delta;
    }
  });
  depositBlockSum(a.loss, total, a.first > 0);
}
