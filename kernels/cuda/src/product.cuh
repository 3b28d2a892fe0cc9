// A block's SLAB × SLAB piece of a matrix product on tensor cores.
#pragma once
#include "tensor.cuh"

constexpr int DEPTH = 16;  // of one stage

// Starts copying four floats to shared memory. If they are not real, it writes zeros.
INLINE void copyFour(float* to, const float* from, bool real) {
  unsigned address = __cvta_generic_to_shared(to);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(real ? 16 : 0) : "memory");
}

// The left operand: a matrix, aligned and padded to eight columns. With `squares`, the offset to a
// second matrix, its columns are eight from the first and eight from the second by turns.
struct Features {
  const float* values;
  int pitch, rows, columns, squares;

  INLINE int width() const { return squares ? 2 * columns : columns; }
  INLINE int source(unsigned column) const { return squares ? column / 16 * 8 + column % 8 + column / 8 % 2 * squares : column; }
};

// X·B or, if TRANSPOSED, Xᵀ·B.
template <bool TRANSPOSED> struct Product : Seat {
  // The pitches are free of bank conflicts.
  static constexpr int B_PITCH = SLAB + 8, X_PITCH = TRANSPOSED ? B_PITCH : DEPTH + 4;
  static constexpr int X_ROWS = TRANSPOSED ? DEPTH : SLAB, X_COLUMNS = TRANSPOSED ? SLAB : DEPTH;
  struct Stage {
    float x[X_ROWS * X_PITCH], b[DEPTH][B_PITCH];
  };

  float sums[4][4][4] = {};  // a fragment for each band and octet

  // The warps take alternate bands of 16 rows, so that a short piece keeps them all busy.
  INLINE int band(int m) const { return (2 * m + warp / 4) * 16; }
  INLINE int octet(int n) const { return warp % 4 * 32 + 8 * n; }
  INLINE int ownColumn() const { return warp % 4 * WARP + lane; }

  INLINE static void startX(Stage& stage, const Features& x, int depth) {
    UNROLL for (int i = 0; i < DEPTH * SLAB / BLOCK / 4; i++) {
      int down = threadIdx.x / (X_COLUMNS / 4) + i * (4 * BLOCK / X_COLUMNS), across = threadIdx.x % (X_COLUMNS / 4) * 4;
      unsigned at = down * x.pitch + x.source(across) + (TRANSPOSED ? depth * x.pitch : x.squares ? depth / 2 : depth);
      bool real = TRANSPOSED ? down < x.rows - depth && across < x.width() : down < x.rows && across < x.width() - depth;
      copyFour(stage.x + down * X_PITCH + across, x.values + (real ? at : 0), real);
    }
  }

  INLINE void multiply(const Stage& stage, int height) {
    auto x = [&](int row, int depth) { return stage.x[TRANSPOSED ? depth * X_PITCH + row : row * X_PITCH + depth]; };
    UNROLL for (int k = 0; k < DEPTH; k += 8) {
      Split<2> b[4];
      UNROLL for (int n = 0; n < 4; n++) b[n] = split(stage.b[k + t][octet(n) + g], stage.b[k + t + 4][octet(n) + g]);
      UNROLL for (int m = 0; m < 4; m++) {
        if (TRANSPOSED && m == 2 && height <= SLAB / 2) break;
        int row = band(m) + g;
        Split<4> a = split(x(row, k + t), x(row + 8, k + t), x(row, k + t + 4), x(row + 8, k + t + 4));
        UNROLL for (int n = 0; n < 4; n++) multiplyAdd(sums[m][n], a, b[n]);
      }
    }
  }

  INLINE static Stage* stages() {
    __shared__ __align__(16) Stage both[2];
    return both;
  }

  // b.fetch(depth) starts loading this thread's share of a stage of B, and b.store puts it there.
  template <class Operand> INLINE void run(const Features& x, Operand& b) {
    int depth = TRANSPOSED ? x.rows : x.width();
#pragma unroll 1
    for (int next = 0, turn = 0;; next += DEPTH, turn ^= 1) {
      if (next < depth) startX(stages()[turn], x, next), b.fetch(next);
      if (next > 0) multiply(stages()[turn ^ 1], x.width());
      if (next >= depth) return findSeat();
      b.store(stages()[turn].b);
      asm volatile("cp.async.wait_all;" ::: "memory");
      __syncthreads();
    }
  }

  // Whether the whole block's sums are finite, in the first columns.
  INLINE bool isFinite(int columns) const {
    float total = 0;
    UNROLL for (int i = 0; i < 64; i++) total += octet(i / 16) + 2 * t + i % 2 < columns ? sums[i / 4 % 4][i / 16][i % 4] : 0;
    return __syncthreads_and(isfinite(total));
  }

  // Hands the sums out by columns, through shared memory. For its own column, a thread
  // calls visit(row, values) with the 16 values of each of its bands.
  template <class Visit> INLINE void drain(Visit visit) const {
    static_assert(2 * sizeof(Stage) >= SLAB / 2 * B_PITCH * sizeof(float), "the stages hold half of the sums");
    auto half = reinterpret_cast<float(*)[B_PITCH]>(stages());
    UNROLL for (int top = 0; top < SLAB; top += SLAB / 2) {
      __syncthreads();
      UNROLL for (int i = 0; i < 16; i++) {
        int m = top / 32 + i / 8, n = i / 2 % 4;
        const float* pair = sums[m][n] + i % 2 * 2;
        *reinterpret_cast<float2*>(&half[band(m) - top + i % 2 * 8 + g][octet(n) + 2 * t]) = {pair[0], pair[1]};
      }
      __syncthreads();
#pragma unroll 1
      for (int row = band(0); row < SLAB / 2; row += 32) {
        float values[16];
        UNROLL for (int i = 0; i < 16; i++) values[i] = half[row + i][ownColumn()];
        visit(top + row, values);
      }
    }
  }
};
