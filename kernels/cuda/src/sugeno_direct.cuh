// The stages of a Sugeno layer in the direct form, which takes x − c first and so never cancels.
// The forward and backward stages are lists of items, one for each thread, in which neighbouring
// threads take neighbouring rules: they read parameters side by side, and the same inputs.
#pragma once
#include "sugeno_row.cuh"

// The outputs of all the rules are numbered like the columns of the table of conclusions.
template <class Index> INLINE Index conclusionColumns(const SugenoArgs& a) { return Index(a.outputs) * a.rules; }

// The log2 firing of one rule on a group of rows.
template <class Index> INLINE void fire(const SugenoArgs& a, const Tile<Index>& tile, int firstRow, int rule) {
  float sums[ROW_GROUP] = {};
  Index at = rule;
#pragma unroll 2
  for (int d = 0; d < a.inputs; d += 4) {
    float centres[4], precisions[4];
    UNROLL for (int i = 0; i < 4; i++, at += a.rules) {
      bool real = d + i < a.inputs;
      centres[i] = real ? __ldg(a.centres + at) : 0;
      precisions[i] = precision(real ? __ldg(a.logWidths + at) : 0);
    }
    UNROLL for (int n = 0; n < ROW_GROUP; n++) {
      float x[4];
      loadFour(x, tile.x(firstRow + n) + d);
      UNROLL for (int i = 0; i < 4; i++) sums[n] += (x[i] - centres[i]) * (x[i] - centres[i]) * precisions[i];
    }
  }
  UNROLL for (int n = 0; n < ROW_GROUP; n++) {
    float logFiring = -0.5f * LOG2E * a.sharpness * sums[n];
    tile.premises(firstRow + n)[rule] = logFiring < -3e38f ? -3e38f : logFiring;  // finite, so that it can be the maximum
  }
}

// One output of one first-order rule on a group of rows.
template <class Index> INLINE void conclude(const SugenoArgs& a, const Tile<Index>& tile, int firstRow, Index column) {
  Index columns = conclusionColumns<Index>(a), at = column;
  float sums[ROW_GROUP] = {}, intercept = __ldg(a.conclusions + a.inputs * columns + column);
#pragma unroll 2
  for (int d = 0; d < a.inputs; d += 4) {
    float slopes[4];
    UNROLL for (int i = 0; i < 4; i++, at += columns) slopes[i] = d + i < a.inputs ? __ldg(a.conclusions + at) : 0;
    UNROLL for (int n = 0; n < ROW_GROUP; n++) {
      float x[4];
      loadFour(x, tile.x(firstRow + n) + d);
      UNROLL for (int i = 0; i < 4; i++) sums[n] += x[i] * slopes[i];
    }
  }
  UNROLL for (int n = 0; n < ROW_GROUP; n++) tile.conclusions(firstRow + n)[column] = sums[n] + intercept;
}

// Like the other functions for items, this returns false if the list has ended before the item.
template <class Index> INLINE bool forwardItem(const SugenoArgs& a, const Tile<Index>& tile, Index item) {
  Index groups = tile.rows / ROW_GROUP, columns = conclusionColumns<Index>(a);
  if (item < groups * a.rules) {
    fire(a, tile, item / a.rules * ROW_GROUP, item % a.rules);
    return true;
  }
  item -= groups * a.rules;
  if (item >= a.order * groups * columns) return false;
  conclude(a, tile, item / columns * ROW_GROUP, item % columns);
  return true;
}

// Where a tile's gradients go.
struct Part {
  float *byCentres, *byLogWidths, *byConclusions;
  bool accumulate;

  INLINE Part(const SugenoArgs& a, int64_t part, bool accumulate) : accumulate(accumulate) {
    int64_t premises = part * a.inputs * a.rules, conclusions = part * (a.order * a.inputs + 1) * a.outputs * a.rules;
    byCentres = a.byCentres ? a.byCentres + premises : nullptr;
    byLogWidths = a.byLogWidths ? a.byLogWidths + premises : nullptr;
    byConclusions = a.byConclusions ? a.byConclusions + conclusions : nullptr;
  }

  // Where the sum at an index starts. Fetching it before the arithmetic hides the wait.
  template <class Index> INLINE float start(const float* sums, Index at, bool real) const {
    return accumulate && real && sums ? sums[at] : 0;
  }

  template <class Index> INLINE void storePremise(Index at, bool real, float byCentre, float byLogWidth) const {
    if (real && byCentres) byCentres[at] = byCentre;
    if (real && byLogWidths) byLogWidths[at] = byLogWidth;
  }
};

// The gradients by a group of one rule's centres and log widths.
template <class Index> INLINE void premiseGradient(const SugenoArgs& a, const Tile<Index>& tile, const Part& part, int d, int rule) {
  float centres[PREMISE_GROUP], logWidths[PREMISE_GROUP], byCentres[PREMISE_GROUP], byLogWidths[PREMISE_GROUP];
  float first[PREMISE_GROUP] = {}, second[PREMISE_GROUP] = {};  // moments of e about the centre
  UNROLL for (int i = 0; i < PREMISE_GROUP; i++) {
    Index at = Index(d + i) * a.rules + rule;
    bool real = d + i < a.inputs;
    centres[i] = real ? __ldg(a.centres + at) : 0, logWidths[i] = real ? __ldg(a.logWidths + at) : 0;
    byCentres[i] = part.start(part.byCentres, at, real), byLogWidths[i] = part.start(part.byLogWidths, at, real);
  }
#pragma unroll 1
  for (int row = 0; row < tile.rows; row += ROW_GROUP)
    UNROLL for (int n = 0; n < ROW_GROUP; n++) {
      float e = tile.premises(row + n)[rule], x[PREMISE_GROUP];
      loadFour(x, tile.x(row + n) + d);
      UNROLL for (int i = 0; i < PREMISE_GROUP; i++) {
        float distance = x[i] - centres[i], pull = e * distance;
        first[i] += pull, second[i] += pull * distance;
      }
    }
  UNROLL for (int i = 0; i < PREMISE_GROUP; i++) {
    float factor = a.sharpness * precision(logWidths[i]);
    Index at = Index(d + i) * a.rules + rule;
    part.storePremise(at, d + i < a.inputs, byCentres[i] + factor * first[i], byLogWidths[i] + factor * second[i]);
  }
}

// The gradients by a group of one column's slopes and, with the first group, by its intercept.
template <class Index> INLINE void conclusionGradient(const SugenoArgs& a, const Tile<Index>& tile, const Part& part, int d, Index column) {
  Index columns = conclusionColumns<Index>(a);
  int slopes = a.order * a.inputs, output = column / a.rules, rule = column % a.rules;
  float* sums = part.byConclusions + column;
  float before[SLOPE_GROUP], bySlopes[SLOPE_GROUP] = {}, interceptBefore = part.start(sums, slopes * columns, d == 0), byIntercept = 0;
  UNROLL for (int i = 0; i < SLOPE_GROUP; i++) before[i] = part.start(sums, (d + i) * columns, d + i < slopes);
#pragma unroll 1
  for (int row = 0; row < tile.rows; row += 4)
    UNROLL for (int n = 0; n < 4; n++) {
      float share = tile.firings(row + n)[rule] * tile.byOutputs(row + n)[output], x[SLOPE_GROUP];
      loadFour(x, tile.x(row + n) + d), loadFour(x + 4, tile.x(row + n) + d + 4);
      byIntercept += share;
      UNROLL for (int i = 0; i < SLOPE_GROUP; i++) bySlopes[i] += share * x[i];
    }
  if (d == 0) sums[slopes * columns] = interceptBefore + byIntercept;
  UNROLL for (int i = 0; i < SLOPE_GROUP; i++)
    if (d + i < slopes) sums[(d + i) * columns] = before[i] + bySlopes[i];
}

template <class Index> INLINE bool backwardItem(const SugenoArgs& a, const Tile<Index>& tile, const Part& part, Index item) {
  Index premiseItems = a.byCentres || a.byLogWidths ? Index(ceilDiv(a.inputs, PREMISE_GROUP)) * a.rules : 0;
  if (item < premiseItems) {
    premiseGradient(a, tile, part, item / a.rules * PREMISE_GROUP, item % a.rules);
    return true;
  }
  Index groups = a.order ? ceilDiv(a.inputs, SLOPE_GROUP) : 1, columns = conclusionColumns<Index>(a);
  item -= premiseItems;
  if (!a.byConclusions || item >= groups * columns) return false;
  conclusionGradient(a, tile, part, item / columns * SLOPE_GROUP, item % columns);
  return true;
}

// The gradient by one input of one row. A warp takes each item.
template <class Index> INLINE bool inputGradientItem(const SugenoArgs& a, const Tile<Index>& tile, Index item) {
  if (!a.byX || item >= Index(tile.live) * a.inputs) return false;
  Lanes warp(WARP);
  int row = item / a.inputs, d = item % a.inputs;
  float x = tile.x(row)[d], sum = 0;
#pragma unroll 1
  for (int r = warp.rank; r < a.rules; r += WARP) {
    Index at = Index(d) * a.rules + r;
    float slope = 0;
#pragma unroll 1
    for (int k = 0; k < a.order * a.outputs; k++)
      slope += tile.byOutputs(row)[k] * __ldg(a.conclusions + (Index(d) * a.outputs + k) * a.rules + r);
    float pull = (x - __ldg(a.centres + at)) * a.sharpness * precision(__ldg(a.logWidths + at));
    sum += tile.firings(row)[r] * slope - tile.premises(row)[r] * pull;
  }
  sum = warp.reduce(sum, Sum());
  if (warp.rank == 0) a.byX[tile.first * a.inputs + item] = sum;
  return true;
}

extern __shared__ __align__(16) float blockMemory[];

// The number of rows that a fused block takes, and the tile that follows some of them.
INLINE int blockRows(const SugenoArgs& a) { return min(a.rows - blockIdx.x * a.partRows, a.partRows); }

INLINE Tile<int> blockTile(const SugenoArgs& a, int done, int capacity, int group) {
  return {a, blockMemory, capacity, blockIdx.x * a.partRows + done, min(blockRows(a) - done, capacity), group};
}

// Takes the block's rows through every stage, a tile at a time, in shared memory.
INLINE void fusedDirect(const SugenoArgs& a, const Step* step) {
  Lanes team(a.lanes);
  int firstRow = threadIdx.x / a.lanes, teams = blockDim.x / a.lanes;
  float upstream = upstreamOf(a.objective), loss = 0;
  for (int done = 0; done < blockRows(a); done += a.tileRows) {
    Tile<int> tile = blockTile(a, done, a.tileRows, ROW_GROUP);
    for (int row = firstRow; row < tile.rows; row += teams) loadRow<4>(team, a, step, tile, row);
    __syncthreads();
    for (int item = threadIdx.x; forwardItem(a, tile, item); item += blockDim.x) {}
    __syncthreads();
    for (int row = firstRow; row < tile.rows; row += teams) loss += weighRow(team, a, step, tile, row, upstream);
    __syncthreads();
    Part part(a, blockIdx.x, done > 0);
    for (int item = threadIdx.x; backwardItem(a, tile, part, item); item += blockDim.x) {}
    for (int item = threadIdx.x / WARP; inputGradientItem(a, tile, item); item += blockDim.x / WARP) {}
    __syncthreads();
  }
  depositBlockSum(a.loss, loss, false);
}
