// A block's piece of a product of two matrices of any shape, alignment and orientation.
#pragma once
#include "dense_unit.cuh"

constexpr int DEPTH = 16;  // of one stage

#if __CUDA_ARCH__ >= 800
#include "tensor.cuh"
constexpr bool TENSOR_CORES = true;

// Piece is a thread's share of the sums. A warp has a square of them.
struct Piece : Seat {
  static constexpr int SIDE = 32, ACROSS = PIECE_COLUMNS / SIDE;
  float sums[2][4][4] = {};  // a fragment for each 16 rows and 8 columns

  INLINE int band(int m) const { return warp / ACROSS * SIDE + 16 * m + g; }
  INLINE int octet(int n) const { return warp % ACROSS * SIDE + 8 * n; }

  // Each stage's sums leave the tensor cores, which round towards zero.
  template <class Left, class Right> INLINE void add(Left& left, Right& right) {
    auto fromLeft = [&](int row, int k) { return split(left.at(row, k), left.at(row + 8, k), left.at(row, k + 4), left.at(row + 8, k + 4)); };
    Split<4> a[2][2];
    UNROLL for (int i = 0; i < 4; i++) a[i / 2][i % 2] = fromLeft(band(i / 2), i % 2 * 8 + t);
    UNROLL for (int n = 0; n < 4; n++) {
      float stage[2][4] = {};
      UNROLL for (int half = 0; half < 2; half++) {
        Split<2> b = split(right.at(octet(n) + g, 8 * half + t), right.at(octet(n) + g, 8 * half + t + 4));
        UNROLL for (int m = 0; m < 2; m++) multiplyAdd(stage[m], a[m][half], b);
      }
      UNROLL for (int i = 0; i < 8; i++) sums[i / 4][n][i % 4] += stage[i / 4][i % 4];
    }
  }

  template <class Visit> INLINE void each(Visit visit) {
    UNROLL for (int i = 0; i < 32; i++) {
      int m = i / 16, lower = i / 8 % 2, n = i / 2 % 4;
      visit(band(m) + 8 * lower, octet(n) + 2 * t + i % 2, sums[m][n][2 * lower + i % 2]);
    }
  }
};
#else
constexpr bool TENSOR_CORES = false;

// Piece is a thread's share of the sums: a cell in each band of rows.
struct Piece {
  static constexpr int ACROSS = PIECE_COLUMNS / CELL, BAND = BLOCK / ACROSS * CELL, BANDS = PIECE_ROWS / BAND;
  int row = threadIdx.x / ACROSS * CELL, column = threadIdx.x % ACROSS * CELL;
  Quad sums[BANDS][CELL] = {};

  template <class Left, class Right> INLINE void add(Left& left, Right& right) {
    UNROLL for (int k = 0; k < DEPTH; k++) {
      Quad across = quadAt(&right.at(column, k));
      UNROLL for (int band = 0; band < BANDS; band++) addOuterProduct(sums[band], quadAt(&left.at(band * BAND + row, k)), across);
    }
  }

  template <class Visit> INLINE void each(Visit visit) {
    UNROLL for (int i = 0; i < BANDS * CELL; i++)
      UNROLL for (int j = 0; j < CELL; j++) visit(i / CELL * BAND + row + i % CELL, column + j, sums[i / CELL][i % CELL][j]);
  }
};
#endif

// Operand is a matrix on its way to shared memory, a stage at a time. If ALONG_DEPTH, its
// neighbours in memory are terms of one sum.
template <int WIDTH, bool ALONG_DEPTH> struct Operand {
  static constexpr int EACH = WIDTH * DEPTH / BLOCK, RUN = ALONG_DEPTH ? DEPTH : WIDTH;
  static constexpr int ACROSS_STEP = ALONG_DEPTH ? BLOCK / RUN : 0, DEPTH_STEP = ALONG_DEPTH ? 0 : BLOCK / RUN;

  // The pitches keep the reads of a Piece free of bank conflicts.
  struct __align__(16) Stage {
    static constexpr bool BY_LINES = TENSOR_CORES && ALONG_DEPTH;
    static constexpr int PITCH = BY_LINES ? DEPTH + 4 : WIDTH + (TENSOR_CORES ? 8 : 4);
    float values[(BY_LINES ? WIDTH : DEPTH) * PITCH];
    INLINE float& at(int line, int depth) { return values[BY_LINES ? line * PITCH + depth : depth * PITCH + line]; }
  };

  const float* next;
  int pitch, spare;  // the matrix has `spare` lines from this thread's first on
  float values[EACH];

  INLINE static int across() { return ALONG_DEPTH ? threadIdx.x / RUN : threadIdx.x % RUN; }
  INLINE static int down() { return ALONG_DEPTH ? threadIdx.x % RUN : threadIdx.x / RUN; }

  INLINE Operand(const float* matrix, int pitch, int first, int lines) : pitch(pitch), spare(lines - first - across()) {
    int64_t line = first + across();
    next = matrix + (ALONG_DEPTH ? line * pitch + down() : int64_t(down()) * pitch + line);
  }

  // Lines beyond the last are all `edge`.
  INLINE void fetch(int depthLeft, float edge) {
    const float* from = next;
    UNROLL for (int i = 0; i < EACH; i++, from += int64_t(BLOCK / RUN) * pitch)
      values[i] = down() + i * DEPTH_STEP >= depthLeft ? 0 : i * ACROSS_STEP < spare ? __ldg(from) : edge;
    next += ALONG_DEPTH ? DEPTH : int64_t(DEPTH) * pitch;
  }

  INLINE void store(Stage& stage) const {
    UNROLL for (int i = 0; i < EACH; i++) stage.at(across() + i * ACROSS_STEP, down() + i * DEPTH_STEP) = values[i];
  }
};

INLINE int firstRow() { return blockIdx.x * PIECE_ROWS; }
INLINE int firstColumn() { return blockIdx.y * PIECE_COLUMNS; }

// Calls finish(row, column, sum) for the block's piece of left · right, padding included.
template <class Left, class Right, class Finish> INLINE void multiply(Left left, Right right, int depth, float edge, Finish finish) {
  __shared__ typename Left::Stage lefts[2];
  __shared__ typename Right::Stage rights[2];
  Piece piece;
  left.fetch(depth, edge), right.fetch(depth, 0);
#pragma unroll 1
  for (int turn = 0; depth > 0; turn ^= 1) {
    left.store(lefts[turn]), right.store(rights[turn]);
    __syncthreads();
    depth -= DEPTH;
    left.fetch(depth, edge), right.fetch(depth, 0);
    piece.add(lefts[turn], rights[turn]);
  }
  piece.each([&](int row, int column, float sum) { finish(firstRow() + row, firstColumn() + column, sum); });
}
