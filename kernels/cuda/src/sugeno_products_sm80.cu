// The staged Sugeno layer for many inputs, as matrix products on tensor cores. A block takes a piece
// of the conclusions or of the expanded premises. If the rules of its piece are beyond the limits of
// the expanded form, or its sums overflow, it takes that piece in the direct form.
//
// The host takes this path only when the workspace and a part can be indexed by an int.
#include "product.cuh"
#include "sugeno_direct.cuh"
#include "sugeno_expansion.cuh"

// a.expansion has a column for each rule. Its rows are eight of β and eight of α by turns, then γ,
// which is NaN for a rule beyond the limits.
INLINE float* gammas(const SugenoArgs& a) { return a.expansion + 2 * a.squares * a.rules; }

// A warp takes a rule.
KERNEL(BLOCK) sugenoExpand(SugenoArgs a) {
  Lanes warp(WARP);
  int rule = threadIndex() / WARP;
  if (rule >= a.rules) return;
  float gamma = 0;
#pragma unroll 4
  for (int d = warp.rank; d < a.squares; d += WARP) {
    Premise premise(a, d, rule);
    float* beta = a.expansion + (d / 8 * 16 + d % 8) * a.rules + rule;
    beta[0] = premise.beta(a), beta[8 * a.rules] = premise.alpha(a);
    gamma += premise.isSafe() ? premise.gamma(a) : NAN;
  }
  gamma = warp.reduce(gamma, Sum());
  if (warp.rank == 0) gammas(a)[rule] = gammaIsSafe(gamma) ? gamma : NAN;
}

INLINE bool canExpand(const SugenoArgs& a, int firstRule) {
  return __syncthreads_and(!isnan(gammas(a)[min(firstRule + threadIdx.x % SLAB, a.rules - 1)]));
}

INLINE Tile<int> productTile(const SugenoArgs& a, int rows) {
  return Tile<int>(a, a.workspace, a.tileRows, a.first, a.rows).slice(blockIdx.y * rows, rows);
}

// Calls item(group, rule) for the piece's rules, in each of some groups.
template <class Item> INLINE void forEachRule(const SugenoArgs& a, int firstRule, int groups, Item item) {
  int rule = firstRule + threadIdx.x % SLAB;
#pragma unroll 1
  for (int group = threadIdx.x / SLAB; group < groups && rule < a.rules; group += BLOCK / SLAB) item(group, rule);
}

// A table of coefficients as an operand. A thread stages one column, at every other depth.
struct Coefficients {
  const float* table;
  int column, pitch, rows;
  float values[DEPTH / 2];

  INLINE void fetch(int depth) {
    int row = depth + threadIdx.x / SLAB;
    const float* from = table + (row * pitch + column);
    UNROLL for (int i = 0; i < DEPTH / 2; i++, from += 2 * pitch) values[i] = 2 * i < rows - row ? __ldg(from) : 0;
  }
  template <class Stage> INLINE void store(Stage& stage) const {
    UNROLL for (int i = 0; i < DEPTH / 2; i++) stage[threadIdx.x / SLAB + 2 * i][threadIdx.x % SLAB] = values[i];
  }
};

// Multiplies a slab by a piece of a table whose last row is a constant. Returns false after an overflow
// in the premises.
INLINE bool forwardPiece(const SugenoArgs& a, const Tile<int>& tile, bool premises, int left) {
  const float* table = premises ? a.expansion : a.conclusions;
  int columns = premises ? a.rules : conclusionColumns<int>(a), depth = premises ? 2 * a.squares : a.inputs;
  Product<false> product;
  Coefficients coefficients{table, min(left + product.ownColumn(), columns - 1), columns, depth};
  product.run(Features{tile.inputs, tile.inputPitch, tile.rows, a.squares, premises ? a.squares : 0}, coefficients);
  if (premises && !product.isFinite(SLAB)) return false;

  const float* constants = table + depth * columns;
  float* results = premises ? tile.premises(0) : tile.conclusions(0);
  UNROLL for (int n = 0; n < 4; n++) {
    int column = left + product.octet(n) + 2 * product.t;
    if (column >= columns) break;
    float first = __ldg(constants + column), second = __ldg(constants + min(column + 1, columns - 1));
    UNROLL for (int i = 0; i < 8; i++) {
      int row = product.band(i / 2) + i % 2 * 8 + product.g;
      const float* sums = product.sums[i / 2][n] + i % 2 * 2;
      if (row < tile.rows) *reinterpret_cast<float2*>(results + row * tile.workPitch + column) = {sums[0] + first, sums[1] + second};
    }
  }
  return true;
}

// Each row of the grid takes a slab: first the pieces of the premises, then those of the conclusions.
KERNEL(BLOCK, 2) sugenoForwardProduct(SugenoArgs a) {
  int left = blockIdx.x * SLAB, premiseColumns = roundUp(a.rules, SLAB);
  bool premises = left < premiseColumns;
  if ((!premises || canExpand(a, left)) && forwardPiece(a, productTile(a, SLAB), premises, premises ? left : left - premiseColumns)) return;
  auto tile = productTile(a, SLAB);
  forEachRule(a, left, tile.rows / ROW_GROUP, [&](int group, int rule) { fire(a, tile, group * ROW_GROUP, rule); });
}

// e for the premises, or G·f, as an operand. A thread stages four rules of one output, at two depths.
template <bool PREMISES> struct Shares {
  const Tile<int>& tile;
  unsigned rule, output;
  float values[2][4], factors[2], totals[4];

  INLINE void fetch(int depth) {
    UNROLL for (int i = 0; i < 2; i++) {
      int wanted = depth + threadIdx.x / WARP + 8 * i, row = min(wanted, tile.rows - 1);
      loadFour(values[i], (PREMISES ? tile.premises(0) : tile.firings(0)) + (row * tile.workPitch + rule));
      factors[i] = wanted > row ? 0 : PREMISES ? 1 : __ldg(tile.byOutputs(0) + (row * tile.notePitch + output));
    }
  }
  template <class Stage> INLINE void store(Stage& stage) {
    UNROLL for (int i = 0; i < 2; i++) {
      float* v = values[i];
      UNROLL for (int j = 0; j < 4; j++) totals[j] += v[j] *= factors[i];
      *reinterpret_cast<float4*>(&stage[threadIdx.x / WARP + 8 * i][threadIdx.x % WARP * 4]) = {v[0], v[1], v[2], v[3]};
    }
  }
};

// Joins the threads' totals of Shares into the sum of the piece's column threadIdx.x % SLAB.
INLINE float columnTotal(const float (&totals)[4]) {
  __shared__ float ofWarp[BLOCK / WARP][SLAB];
  UNROLL for (int j = 0; j < 4; j++) ofWarp[threadIdx.x / WARP][threadIdx.x % WARP * 4 + j] = totals[j];
  __syncthreads();
  float total = 0;
  UNROLL for (auto& columns : ofWarp) total += columns[threadIdx.x % SLAB];
  return total;
}

INLINE void depositSlopes(const SugenoArgs& a, const Part& part, int first, int column, float (&sums)[16]) {
  int columns = conclusionColumns<int>(a);
  float* to = part.byConclusions + first * columns + column;
  UNROLL for (int i = 0; i < 16; i++) sums[i] += part.start(to, i * columns, first + i < a.inputs);
  UNROLL for (int i = 0; i < 16; i++)
    if (first + i < a.inputs) to[i * columns] = sums[i];
}

// The moments are the first of eight inputs, then their second.
INLINE void depositPremises(const SugenoArgs& a, const Part& part, int first, int rule, float total, float (&moments)[16]) {
  UNROLL for (int i = 0; i < 8; i++) {
    Premise premise(a, first + i, rule);
    premise.toGradients(a, total, moments[i], moments[8 + i]);
    moments[i] += part.start(part.byCentres, premise.at, premise.real);
    moments[8 + i] += part.start(part.byLogWidths, premise.at, premise.real);
  }
  UNROLL for (int i = 0; i < 8; i++) part.storePremise((first + i) * a.rules + rule, first + i < a.inputs, moments[i], moments[8 + i]);
}

// A piece of a gradient table. Its columns count the rules of each output up to secondTable, and
// those beyond the real rules hold anything.
template <bool PREMISES> struct Piece {
  static constexpr int INPUTS = PREMISES ? SLAB / 2 : SLAB;
  int firstInput, left;

  INLINE static int outputs(const SugenoArgs& a) { return PREMISES ? 1 : a.outputs; }
  INLINE static int across(const SugenoArgs& a) { return ceilDiv(outputs(a) * a.secondTable, SLAB); }
  INLINE Piece(const SugenoArgs& a, unsigned index) : firstInput(index / across(a) * INPUTS), left(index % across(a) * SLAB) {}

  // Returns false, having written nothing, after an overflow in the premises.
  INLINE bool multiply(const SugenoArgs& a) const {
    auto tile = productTile(a, a.partRows);
    unsigned column = left + threadIdx.x % WARP * 4;
    Shares<PREMISES> shares{tile, column % a.secondTable, min(column / a.secondTable, outputs(a) - 1)};
    Product<true> product;
    product.run(Features{tile.inputs + firstInput, tile.inputPitch, tile.rows, a.squares - firstInput, PREMISES ? a.squares : 0}, shares);
    if (PREMISES && !product.isFinite(a.rules - left)) return false;

    float total = columnTotal(shares.totals);
    Part part(a, blockIdx.y, a.first > 0);
    column = left + product.ownColumn();
    int output = column / a.secondTable, rule = column % a.secondTable;
    product.drain([&](int row, float (&sums)[16]) {
      if (rule >= a.rules || output >= outputs(a)) return;
      if (PREMISES) return depositPremises(a, part, firstInput + row / 2, rule, total, sums);
      depositSlopes(a, part, firstInput + row, output * a.rules + rule, sums);
      if (firstInput + row == 0) deposit(part.byConclusions + (a.inputs * a.outputs + output) * a.rules + rule, total, part.accumulate);
    });
    return true;
  }
};

// Each row of the grid takes a part: first the pieces of the premises, if they are wanted, then
// those of the conclusions.
KERNEL(BLOCK, 2) sugenoBackwardProduct(SugenoArgs a) {
  using Premises = Piece<true>;
  int premisePieces = a.byCentres || a.byLogWidths ? Premises::across(a) * ceilDiv(a.inputs, Premises::INPUTS) : 0;
  if (blockIdx.x >= premisePieces) {
    Piece<false>(a, blockIdx.x - premisePieces).multiply(a);
    return;
  }
  Premises piece(a, blockIdx.x);
  if (canExpand(a, piece.left) && piece.multiply(a)) return;

  auto tile = productTile(a, a.partRows);
  Part part(a, blockIdx.y, a.first > 0);
  int groups = ceilDiv(min(a.inputs - piece.firstInput, Premises::INPUTS), PREMISE_GROUP);
  forEachRule(a, piece.left, groups, [&](int group, int rule) {
    premiseGradient(a, tile, part, piece.firstInput + group * PREMISE_GROUP, rule);
  });
}
