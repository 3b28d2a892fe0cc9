// Keys, and the moves between a composition's matrices and its tiles. Reads beyond a matrix's edge
// repeat its last values, which leaves the bounds of a tile alone.
#pragma once
#include "../compose_arguments.h"
#include "common.cuh"

constexpr int CHUNK = COMPOSE_CHUNK;

INLINE float mirror(const Keying& k, float key) { return __int_as_float(__float_as_int(key) * k.mirrorScale + k.mirrorOffset); }
INLINE float keyOfClamped(const Keying& k, float grade) { return mirror(k, fmaf(grade, k.inScale, k.inOffset)); }
// Adding 0 turns −0 into 0.
INLINE float clamped(float grade) { return __saturatef(__fadd_rn(grade, 0)); }
INLINE float gradeOf(const Keying& k, float trace) { return __saturatef(fmaf(mirror(k, trace), k.outScale, k.outOffset)); }

INLINE float fastReciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// The thread's number, read anew, so that addresses made from it do not hold registers through a loop.
INLINE unsigned freshThread() {
  unsigned number;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(number));
  return number;
}

// Four neighbours in a stored row.
struct __align__(16) Quad {
  float at[4];
};

INLINE float* placeOf(const View& v, int row, int column) { return (float*)((char*)(v.data + column) + uint64_t(unsigned(row)) * v.rowBytes); }

// Loads quads that lie one below another, all in flight at once.
template <int COUNT> INLINE void loadQuads(Quad* quads, const View& v, int row, int rowStep, int column) {
  if (v.aligned) {
    UNROLL for (int i = 0; i < COUNT; i++) {
      float4 all = __ldg((const float4*)placeOf(v, min(row + i * rowStep, v.storedRows - 1), min(column, v.storedColumns - 4)));
      quads[i] = {all.x, all.y, all.z, all.w};
    }
  } else {
    UNROLL for (int e = 0; e < 4; e++)
      UNROLL for (int i = 0; i < COUNT; i++)
        quads[i].at[e] = __ldg(placeOf(v, min(row + i * rowStep, v.storedRows - 1), min(column + e, v.storedColumns - 1)));
  }
}

// Stores quads that lie one below another, as far as they are inside the matrix.
template <int COUNT, class Value> INLINE void storeQuads(const View& v, int row, int column, Value value) {
  if (column >= v.storedColumns) return;
  if (v.aligned) {
    UNROLL for (int i = 0; i < COUNT; i++)
      if (row + i < v.storedRows) *(float4*)placeOf(v, row + i, column) = {value(i, 0), value(i, 1), value(i, 2), value(i, 3)};
  } else {
    UNROLL for (int i = 0; i < COUNT; i++)
      UNROLL for (int e = 0; e < 4; e++)
        if (row + i < v.storedRows && column + e < v.storedColumns) placeOf(v, row + i, column)[e] = value(i, e);
  }
}

// One chunk of the depth in shared memory. The padding spreads a column over the banks.
template <int WIDTH> struct __align__(16) Tile {
  float at[CHUNK][WIDTH + 4];
  INLINE Quad quad(int c, int line) const { return *(const Quad*)&at[c][line]; }
};

// A thread's share of a tile, on its way from global to shared memory. From a transposed view a
// warp takes 8 lines by 16 places, which is easy on both memories.
template <int WIDTH, int THREADS> struct Staged {
  static constexpr int COUNT = CHUNK * WIDTH / 4 / THREADS, DEPTH_STEP = THREADS / (WIDTH / 4), LINE_STEP = THREADS / (CHUNK / 4);
  Quad quads[COUNT];
  int depth, line;  // of the first quad
  bool transposed;

  INLINE Staged(const View& v, int firstDepth, int firstLine) : transposed(v.transposed) {
    unsigned t = freshThread();
    if (transposed) {
      depth = t % 4 * 4 + t / WARP % 2 * 16, line = t / 4 % 8 + t / (2 * WARP) * 8;
      loadQuads<COUNT>(quads, v, firstLine + line, LINE_STEP, firstDepth + depth);
    } else {
      depth = t / (WIDTH / 4), line = t % (WIDTH / 4) * 4;
      loadQuads<COUNT>(quads, v, firstDepth + depth, DEPTH_STEP, firstLine + line);
    }
  }

  template <class F> INLINE void map(F f) {
    UNROLL for (int i = 0; i < COUNT; i++)
      UNROLL for (int e = 0; e < 4; e++) quads[i].at[e] = f(quads[i].at[e], i, e);
  }

  INLINE void toKeys(const Keying& keying) {
    map([&](float grade, int, int) { return clamped(grade); });
    if (!keying.plain) map([&](float grade, int, int) { return keyOfClamped(keying, grade); });
  }

  INLINE void put(Tile<WIDTH>& tile) const {
    if (transposed) {
      UNROLL for (int i = 0; i < COUNT; i++)
        UNROLL for (int e = 0; e < 4; e++) tile.at[depth + e][line + i * LINE_STEP] = quads[i].at[e];
    } else {
      UNROLL for (int i = 0; i < COUNT; i++) *(Quad*)&tile.at[depth + i * DEPTH_STEP][line] = quads[i];
    }
  }
};

// A thread's cells are ROWS × 4 neighbours, from a corner on.
template <int ROWS, class Take> INLINE void loadCells(const View& v, int2 corner, Take take) {
  Quad quads[ROWS];
  if (v.transposed) {
    UNROLL for (int r = 0; r < ROWS; r += 4) loadQuads<4>(quads + r, v, corner.y, 1, corner.x + r);
    UNROLL for (int r = 0; r < ROWS; r++)
      UNROLL for (int j = 0; j < 4; j++) take(r, j, quads[r / 4 * 4 + j].at[r % 4]);
  } else {
    loadQuads<ROWS>(quads, v, corner.x, 1, corner.y);
    UNROLL for (int r = 0; r < ROWS; r++)
      UNROLL for (int j = 0; j < 4; j++) take(r, j, quads[r].at[j]);
  }
}

// Each part of the depth has a matrix of its own.
template <int ROWS, class Value> INLINE void storeCells(View v, int2 corner, Value value) {
  if (!v.data) return;
  v.data += int64_t(blockIdx.y) * v.storedRows * v.storedColumns;
  if (v.transposed) {
    UNROLL for (int r = 0; r < ROWS; r += 4) storeQuads<4>(v, corner.y, corner.x + r, [&](int j, int e) { return value(r + e, j); });
  } else {
    storeQuads<ROWS>(v, corner.x, corner.y, value);
  }
}
