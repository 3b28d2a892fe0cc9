// Keys, and the moves between a composition's matrices and its tiles. Reads beyond a matrix's edge
// repeat its last values, which leaves the bounds of a tile alone.
#pragma once
#include "../compose_arguments.h"
#include "common.cuh"

constexpr int CHUNK = COMPOSE_CHUNK;

INLINE float mirror(const Keying& k, float key) { return __int_as_float(__float_as_int(key) * k.mirrorScale + k.mirrorOffset); }
INLINE float keyOf(const Keying& k, float grade) { return mirror(k, fmaf(__saturatef(grade), k.inScale, k.inOffset)); }
INLINE float gradeOf(const Keying& k, float trace) { return __saturatef(fmaf(mirror(k, trace), k.outScale, k.outOffset)); }

INLINE float fastReciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// Four neighbours in a stored row.
struct __align__(16) Quad {
  float at[4];
};

template <bool ALIGNED> INLINE Quad loadQuad(const View& v, int row, int column) {
  const float* start = v.data + int64_t(min(row, v.storedRows - 1)) * v.storedColumns;
  Quad q;
  if (ALIGNED) {
    float4 all = __ldg((const float4*)(start + min(column, v.storedColumns - 4)));
    q = {all.x, all.y, all.z, all.w};
  } else {
    UNROLL for (int e = 0; e < 4; e++) q.at[e] = __ldg(start + min(column + e, v.storedColumns - 1));
  }
  return q;
}

// Loads a thread's quads together, so that they are all in flight at once. Place gives each
// one's stored row and column.
template <int COUNT, class Place> INLINE void loadQuads(Quad (&quads)[COUNT], const View& v, Place place) {
  if (v.aligned) {
    UNROLL for (int i = 0; i < COUNT; i++) quads[i] = loadQuad<true>(v, place(i).x, place(i).y);
  } else {
    UNROLL for (int i = 0; i < COUNT; i++) quads[i] = loadQuad<false>(v, place(i).x, place(i).y);
  }
}

// One chunk of the depth in shared memory. The padding spreads a column over the banks.
template <int WIDTH> struct __align__(16) Tile {
  float at[CHUNK][WIDTH + 4];
  INLINE Quad quad(int c, int line) const { return *(const Quad*)&at[c][line]; }
};

// A thread's share of a tile, on its way from global to shared memory.
template <int WIDTH, int THREADS> struct Staged {
  static constexpr int COUNT = CHUNK * WIDTH / 4 / THREADS;
  Quad quads[COUNT];

  // The depth and the line of a quad. Two lanes share each memory sector of a transposed view.
  static INLINE int2 place(int i, bool transposed) {
    unsigned t = threadIdx.x;
    return transposed ? make_int2(t % 2 * 4 + (t / (2 * WIDTH) + i * THREADS / (2 * WIDTH)) * 8, t / 2 % WIDTH + i * THREADS / 2 % WIDTH)
                      : make_int2(t / (WIDTH / 4) + i * THREADS / (WIDTH / 4), t % (WIDTH / 4) * 4);
  }

  INLINE Staged(const View& v, int firstDepth, int firstLine) {
    loadQuads(quads, v, [&](int i) {
      int2 across = place(i, true), along = place(i, false);
      return v.transposed ? make_int2(firstLine + across.y, firstDepth + across.x) : make_int2(firstDepth + along.x, firstLine + along.y);
    });
  }

  template <class F> INLINE void map(F f) {
    UNROLL for (int i = 0; i < COUNT; i++)
      UNROLL for (int e = 0; e < 4; e++) quads[i].at[e] = f(quads[i].at[e], i, e);
  }

  INLINE void toKeys(const Keying& keying) {
    map([&](float grade, int, int) { return keyOf(keying, grade); });
  }

  INLINE void put(Tile<WIDTH>& tile, bool transposed) const {
    if (transposed) {
      UNROLL for (int i = 0; i < COUNT; i++)
        UNROLL for (int e = 0; e < 4; e++) tile.at[place(i, true).x + e][place(i, true).y] = quads[i].at[e];
    } else {
      UNROLL for (int i = 0; i < COUNT; i++) *(Quad*)&tile.at[place(i, false).x][place(i, false).y] = quads[i];
    }
  }
};

// A thread's cells are ROWS × 4 neighbours, from a corner on. As quads, they run the way they are stored.
template <int ROWS> struct Cells {
  static INLINE int2 place(const View& v, int2 corner, int i) {
    return v.transposed ? make_int2(corner.y + i % 4, corner.x + i / 4 * 4) : make_int2(corner.x + i, corner.y);
  }

  template <class Take> static INLINE void load(const View& v, int2 corner, Take take) {
    Quad quads[ROWS];
    loadQuads(quads, v, [&](int i) { return place(v, corner, i); });
    UNROLL for (int r = 0; r < ROWS; r++)
      UNROLL for (int j = 0; j < 4; j++) take(r, j, v.transposed ? quads[r / 4 * 4 + j].at[r % 4] : quads[r].at[j]);
  }

  // Each part of the depth has a matrix of its own.
  template <class Value> static INLINE void store(const View& v, int2 corner, Value value) {
    if (!v.data) return;
    float* data = v.data + int64_t(blockIdx.y) * v.storedRows * v.storedColumns;
    UNROLL for (int i = 0; i < ROWS; i++) {
      Quad q;
      UNROLL for (int e = 0; e < 4; e++) q.at[e] = v.transposed ? value(i / 4 * 4 + e, i % 4) : value(i, e);
      int2 at = place(v, corner, i);
      if (at.x >= v.storedRows || at.y >= v.storedColumns) continue;
      float* start = data + int64_t(at.x) * v.storedColumns + at.y;
      if (v.aligned) {
        *(Quad*)start = q;
      } else {
        UNROLL for (int e = 0; e < 4; e++)
          if (at.y + e < v.storedColumns) start[e] = q.at[e];
      }
    }
  }
};
