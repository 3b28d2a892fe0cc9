// A perceptron too large for one block: a matrix product for each layer and pass, on a chunk of rows.
#include "dense_unit.cuh"

constexpr int DEPTH = 16;  // of one stage of a product

// Operand is a matrix on its way to shared memory, a stage at a time. If ALONG_DEPTH, its
// neighbours in memory are terms of one sum.
template <int WIDTH, bool ALONG_DEPTH> struct Operand {
  static constexpr int EACH = WIDTH * DEPTH / BLOCK, RUN = ALONG_DEPTH ? DEPTH : WIDTH;
  static constexpr int ACROSS_STEP = ALONG_DEPTH ? BLOCK / RUN : 0, DEPTH_STEP = ALONG_DEPTH ? 0 : BLOCK / RUN;
  using Stage = float[DEPTH][WIDTH + CELL];

  const float* next;
  int pitch, spare;  // the matrix has `spare` lines from this thread's first on
  float values[EACH];

  INLINE static int across() { return ALONG_DEPTH ? threadIdx.x / RUN : threadIdx.x % RUN; }
  INLINE static int down() { return ALONG_DEPTH ? threadIdx.x % RUN : threadIdx.x / RUN; }

  INLINE Operand(const float* matrix, int pitch, int first, int lines) : pitch(pitch), spare(lines - first - across()) {
    int64_t line = first + across();
    next = matrix + (ALONG_DEPTH ? line * pitch + down() : int64_t(down()) * pitch + line);
  }

  // The line after the last is all `edge`.
  INLINE void fetch(int depthLeft, float edge) {
    const float* from = next;
    UNROLL for (int i = 0; i < EACH; i++, from += int64_t(BLOCK / RUN) * pitch)
      values[i] = down() + i * DEPTH_STEP >= depthLeft ? 0 : i * ACROSS_STEP < spare ? __ldg(from) : edge;
    next += ALONG_DEPTH ? DEPTH : int64_t(DEPTH) * pitch;
  }

  INLINE void store(Stage& stage) const {
    UNROLL for (int i = 0; i < EACH; i++) stage[down() + i * DEPTH_STEP][across() + i * ACROSS_STEP] = values[i];
  }
};

INLINE int firstRow() { return blockIdx.x * PIECE_ROWS; }
INLINE int firstColumn() { return blockIdx.y * PIECE_COLUMNS; }

// Calls finish(row, column, sum) for the block's piece of left · right, padding included.
template <class Left, class Right, class Finish> INLINE void multiply(Left left, Right right, int depth, float edge, Finish finish) {
  constexpr int ACROSS = PIECE_COLUMNS / CELL, BAND = BLOCK / ACROSS * CELL, BANDS = PIECE_ROWS / BAND;
  __shared__ __align__(16) typename Left::Stage lefts[2];
  __shared__ __align__(16) typename Right::Stage rights[2];
  int row = threadIdx.x / ACROSS * CELL, column = threadIdx.x % ACROSS * CELL;
  Quad sums[BANDS][CELL] = {};
  left.fetch(depth, edge), right.fetch(depth, 0);
#pragma unroll 1
  for (int turn = 0; depth > 0; turn ^= 1) {
    left.store(lefts[turn]), right.store(rights[turn]);
    __syncthreads();
    depth -= DEPTH;
    left.fetch(depth, edge), right.fetch(depth, 0);
    UNROLL for (int k = 0; k < DEPTH; k++) {
      Quad across = quadAt(&rights[turn][k][column]);
      UNROLL for (int band = 0; band < BANDS; band++) addOuterProduct(sums[band], quadAt(&lefts[turn][k][band * BAND + row]), across);
    }
  }
  UNROLL for (int i = 0; i < BANDS * CELL; i++)
    UNROLL for (int j = 0; j < CELL; j++) finish(firstRow() + i / CELL * BAND + row + i % CELL, firstColumn() + column + j, sums[i / CELL][i % CELL][j]);
}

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
