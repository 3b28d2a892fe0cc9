// The kernels behind clustering and least squares.
#include "sugeno_tile.cuh"

// A thread takes a row.
KERNEL(BLOCK) nearest(NearestArgs a) {
  constexpr int TOGETHER = 8;
  int64_t row = threadIndex();
  if (row >= a.rows) return;
  float least = INFINITY;
  int winner = 0;
  for (int first = 0; first < a.count; first += TOGETHER) {
    float sums[TOGETHER] = {};
#pragma unroll 2
    for (int64_t d = 0; d < a.inputs; d++) {
      float x = a.x[row * a.inputs + d];
      UNROLL for (int i = 0; i < TOGETHER; i++) {
        float distance = first + i < a.count ? x - a.centres[d * a.count + first + i] : INFINITY;
        sums[i] = fmaf(distance, distance, sums[i]);
      }
    }
    UNROLL for (int i = 0; i < TOGETHER; i++)
      if (sums[i] < least) least = sums[i], winner = first + i;
  }
  a.index[row] = winner, a.distance[row] = least;
}

INLINE float designEntry(const DesignArgs& a, const Tile<int64_t>& tile, int row, int column) {
  const SugenoArgs& s = a.sugeno;
  int firstTarget = a.columns - a.targetCount;
  if (column >= firstTarget) return a.targets[(tile.first + row) * a.targetCount + column - firstTarget];

  int j = column / s.rules, rule = column % s.rules;
  float firing = tile.premises(row)[rule] * tile.normaliser(row);
  if (j < a.coefficients) return j < a.coefficients - 1 ? firing * tile.x(row)[j] : firing;

  int d = (j - a.coefficients) % s.inputs, at = d * s.rules + rule;
  float output = (s.order ? tile.conclusions(row) : s.conclusions)[a.output * s.rules + rule];
  float distance = tile.x(row)[d] - s.centres[at];
  float byCentre = firing * (output - tile.y(row)[a.output]) * distance * s.sharpness * precision(s.logWidths[at]);
  return j - a.coefficients < s.inputs ? byCentre : byCentre * distance;
}

// Writes the rows of the design matrix for a chunk that the staged forward pass has been through.
KERNEL(BLOCK) design(DesignArgs a) {
  auto tile = stagedTile(a.sugeno);
  int64_t i = threadIndex(), row = i / a.columns;
  if (row < tile.live) a.design[i] = designEntry(a, tile, row, i % a.columns) * (a.weights ? sqrtf(a.weights[tile.first + row]) : 1);
}

// A block adds one part of the chunk's rows to one tile, on or above the diagonal, of that part's AᵀA.
KERNEL(BLOCK, 2) gram(GramArgs a) {
  constexpr int DEPTH = 16, SIDE = 16, EACH = GRAM_TILE / SIDE;
  __shared__ double staged[2][DEPTH][GRAM_TILE];
  if (blockIdx.y > blockIdx.x) return;
  int corner[2] = {int(blockIdx.y) * GRAM_TILE, int(blockIdx.x) * GRAM_TILE}, down = threadIdx.x / SIDE, across = threadIdx.x % SIDE;
  double sums[EACH][EACH] = {};
  for (int first = blockIdx.z * DEPTH; first < a.rows; first += a.parts * DEPTH) {
    UNROLL for (int side = 0; side < 2; side++)
      UNROLL for (int i = 0; i < EACH; i++) {
        int row = first + down, column = corner[side] + across + i * SIDE;
        staged[side][down][across + i * SIDE] = row < a.rows && column < a.columns ? a.design[int64_t(row) * a.columns + column] : 0;
      }
    __syncthreads();
#pragma unroll 4
    for (int n = 0; n < DEPTH; n++)
      UNROLL for (int i = 0; i < EACH; i++)
        UNROLL for (int j = 0; j < EACH; j++) sums[i][j] += staged[0][n][down + i * SIDE] * staged[1][n][across + j * SIDE];
    __syncthreads();
  }
  UNROLL for (int i = 0; i < EACH; i++)
    UNROLL for (int j = 0; j < EACH; j++) {
      int row = corner[0] + down + i * SIDE, column = corner[1] + across + j * SIDE;
      if (row <= column && column < a.columns)
        deposit(a.gram + (int64_t(blockIdx.z) * a.columns + row) * a.columns + column, sums[i][j], a.accumulate);
    }
}

// Adds the parts into the first, and mirrors it below the diagonal.
KERNEL(BLOCK) finishGram(GramArgs a) {
  int64_t i = threadIndex(), row = i / a.columns, column = i % a.columns;
  if (row > column) return;
  double sum = 0;
  for (int64_t part = 0; part < a.parts; part++) sum += a.gram[part * a.columns * a.columns + i];
  a.gram[i] = a.gram[column * a.columns + row] = sum;
}
