// The staged Sugeno layer for many inputs, with the conclusions as matrix products on tensor cores.
// The premises keep the direct form. Their blocks share a launch with those of the product, so that
// a multiprocessor has work for its tensor cores and its float units at once.
#include "sugeno_direct.cuh"
#include "tensor.cuh"

constexpr int DEPTH = 16;                    // of one stage of a product
constexpr int FETCHED = DEPTH * SLAB / BLOCK;  // values of each operand that a thread stages
constexpr int ALONG_PITCH = DEPTH + 4, ACROSS_PITCH = SLAB + 8;  // free of bank conflicts

// Starts copying four floats to shared memory, or zeros if they are not real.
INLINE void copyFour(float* to, const float* from, bool real) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(unsigned(__cvta_generic_to_shared(to))), "l"(from), "r"(real ? 16 : 0) : "memory");
}

// A block's SLAB × SLAB piece of X·B or, if TRANSPOSED, of Xᵀ·B, where X is a tile's inputs.
template <bool TRANSPOSED> struct Product : Seat {
  static constexpr int X_ROWS = TRANSPOSED ? DEPTH : SLAB, X_COLUMNS = TRANSPOSED ? SLAB : DEPTH;
  static constexpr int X_PITCH = TRANSPOSED ? ACROSS_PITCH : ALONG_PITCH;
  struct Stage {
    float x[X_ROWS * X_PITCH], b[DEPTH][ACROSS_PITCH];
  };

  float sums[4][4][4] = {};

  // The warps take alternate bands of 16 rows, so that a short piece keeps them all busy.
  INLINE int band(int m) const { return (2 * m + warp / 4) * 16; }
  INLINE int octet(int n) const { return warp % 4 * 32 + 8 * n; }
  // A thread stages the values of B in one column, at every other depth.
  INLINE static int stagedColumn() { return threadIdx.x % SLAB; }
  INLINE static int stagedDepth(int i) { return threadIdx.x / SLAB + 2 * i; }

  INLINE static void startX(Stage& stage, const float* x, int64_t pitch, int rows, int columns) {
    UNROLL for (int i = 0; i < FETCHED / 4; i++) {
      int at = (threadIdx.x + i * BLOCK) * 4, row = at / X_COLUMNS, column = at % X_COLUMNS;
      bool real = row < rows && column < columns;
      copyFour(stage.x + row * X_PITCH + column, real ? x + row * pitch + column : x, real);
    }
  }

  INLINE void multiply(const Stage& stage, int height) {
    auto x = [&](int row, int depth) { return stage.x[TRANSPOSED ? depth * X_PITCH + row : row * X_PITCH + depth]; };
    UNROLL for (int k = 0; k < DEPTH; k += 8) {
      Split<2> b[4];
      UNROLL for (int n = 0; n < 4; n++) b[n] = split(stage.b[k + t][octet(n) + g], stage.b[k + t + 4][octet(n) + g]);
      UNROLL for (int m = 0; m < 4; m++) {
        if (TRANSPOSED && band(m) >= height) break;
        int row = band(m) + g;
        Split<4> a = split(x(row, k + t), x(row + 8, k + t), x(row, k + t + 4), x(row + 8, k + t + 4));
        UNROLL for (int n = 0; n < 4; n++) multiplyAdd(sums[m][n], a, b[n]);
      }
    }
  }

  // X is rows × columns. b.fetch(depth) starts loading a stage of B, and b.take(i) finishes a value.
  template <class Operand> INLINE void run(const float* x, int64_t pitch, int rows, int columns, Operand& b) {
    __shared__ __align__(16) Stage stages[2];
    int depth = TRANSPOSED ? rows : columns;
#pragma unroll 1
    for (int next = 0, turn = 0;; next += DEPTH, turn ^= 1) {
      if (next < depth) {
        if (TRANSPOSED) startX(stages[turn], x + next * pitch, pitch, rows - next, columns);
        else startX(stages[turn], x + next, pitch, rows, columns - next);
        b.fetch(next);
      }
      if (next > 0) multiply(stages[turn ^ 1], columns);
      if (next >= depth) return;
      UNROLL for (int i = 0; i < FETCHED; i++) stages[turn].b[stagedDepth(i)][stagedColumn()] = b.take(i);
      asm volatile("cp.async.wait_all;" ::: "memory");
      __syncthreads();
    }
  }
};

// The slopes of one column of the conclusions.
struct Slopes {
  const float* column;
  int64_t pitch;
  int inputs;
  float values[FETCHED];

  INLINE void fetch(int first) {
    int d = first + Product<false>::stagedDepth(0);
    const float* from = column + d * pitch;
    UNROLL for (int i = 0; i < FETCHED; i++, from += 2 * pitch) values[i] = d + 2 * i < inputs ? __ldg(from) : 0;
  }
  INLINE float take(int i) const { return values[i]; }
};

// G·f for one column of the conclusions. Its total is the gradient by the intercept.
struct Shares {
  const float *firing, *byOutput;
  int workPitch, notePitch, rows;
  float firings[FETCHED], byOutputs[FETCHED], total;

  INLINE void fetch(int first) {
    UNROLL for (int i = 0; i < FETCHED; i++) {
      int row = first + Product<true>::stagedDepth(i);
      firings[i] = row < rows ? __ldg(firing + row * workPitch) : 0, byOutputs[i] = row < rows ? __ldg(byOutput + row * notePitch) : 0;
    }
  }
  INLINE float take(int i) {
    total += firings[i] * byOutputs[i];
    return firings[i] * byOutputs[i];
  }
};

// The host takes this path only when the workspace and a part can be indexed by an int.
INLINE Tile<int> productTile(const SugenoArgs& a, int rows) {
  return Tile<int>(a, a.workspace, a.tileRows, a.first, a.rows).slice(blockIdx.y * rows, rows);
}

// Each row of the grid takes a slab: first the blocks of the product, then those of the premises.
KERNEL(BLOCK, 2) sugenoForwardProduct(SugenoArgs a) {
  auto tile = productTile(a, SLAB);
  int columns = conclusionColumns<int>(a), pieces = ceilDiv(columns, SLAB), left = blockIdx.x * SLAB;
  if (blockIdx.x >= pieces) {
    premiseItem<int>(a, tile, (blockIdx.x - pieces) * BLOCK + threadIdx.x);
    return;
  }

  Product<false> product;
  Slopes slopes{a.conclusions + min(left + product.stagedColumn(), columns - 1), columns, a.inputs};
  product.run(tile.inputs, tile.inputPitch, tile.rows, a.inputs, slopes);

  const float* intercepts = a.conclusions + a.inputs * columns;
  UNROLL for (int n = 0; n < 4; n++) {
    int column = left + product.octet(n) + 2 * product.t;
    if (column >= columns) break;
    float first = __ldg(intercepts + column), second = __ldg(intercepts + min(column + 1, columns - 1));
    UNROLL for (int m = 0; m < 4; m++)
      UNROLL for (int half = 0; half < 2; half++) {
        int row = product.band(m) + 8 * half + product.g;
        const float* sums = product.sums[m][n] + 2 * half;
        if (row < tile.rows) *reinterpret_cast<float2*>(tile.conclusions(row) + column) = {sums[0] + first, sums[1] + second};
      }
  }
}

// Each row of the grid takes a part: first the blocks of the product, then those of the premises.
KERNEL(BLOCK, 2) sugenoBackwardProduct(SugenoArgs a) {
  auto tile = productTile(a, a.partRows);
  Part part(a, blockIdx.y, a.first > 0);
  int columns = conclusionColumns<int>(a), across = ceilDiv(columns, SLAB), pieces = across * ceilDiv(a.inputs, SLAB);
  if (blockIdx.x >= pieces) {
    premiseGradientItem<int>(a, tile, part, (blockIdx.x - pieces) * BLOCK + threadIdx.x);
    return;
  }

  Product<true> product;
  int top = blockIdx.x / across * SLAB, left = blockIdx.x % across * SLAB;
  int ownColumn = left + product.stagedColumn(), source = min(ownColumn, columns - 1);
  Shares shares{tile.firings(0) + source % a.rules, tile.byOutputs(0) + source / a.rules, tile.workPitch, tile.notePitch, tile.rows};
  product.run(tile.inputs + top, tile.inputPitch, tile.rows, a.inputs - top, shares);

  UNROLL for (int m = 0; m < 4; m++) {
    auto each = [&](auto visit) {
      UNROLL for (int n = 0; n < 4; n++)
        UNROLL for (int i = 0; i < 4; i++) {
          int d = top + product.band(m) + i / 2 * 8 + product.g, column = left + product.octet(n) + 2 * product.t + i % 2;
          visit(product.sums[m][n][i], d * columns + column, d < a.inputs && column < columns);
        }
    };
    each([&](float& sum, int at, bool real) { sum += part.start(part.byConclusions, at, real); });
    each([&](float& sum, int at, bool real) { if (real) part.byConclusions[at] = sum; });
  }

  __shared__ float totals[BLOCK];
  totals[threadIdx.x] = shares.total;
  __syncthreads();
  if (top == 0 && threadIdx.x < SLAB && ownColumn < columns)
    deposit(part.byConclusions + a.inputs * columns + ownColumn, shares.total + totals[threadIdx.x + SLAB], part.accumulate);
}
