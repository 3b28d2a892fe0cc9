// Matrix products of float32 accuracy on tensor cores, for compute capability 8.0 and later.
// Each operand is split into two TF32 values, which have the range of a float32, and three of the
// four products are taken.
#pragma once
#include "common.cuh"

// A lane's place in the fragments of mma.m16n8k8, which computes C += A·B:
//   A, 16 × 8:  (g, t)   (g + 8, t)   (g, t + 4)   (g + 8, t + 4)
//   B,  8 × 8:  (t, g)   (t + 4, g)
//   C, 16 × 8:  (g, 2t)  (g, 2t + 1)  (g + 8, 2t)  (g + 8, 2t + 1)
struct Seat {
  int warp, lane, g, t;
  INLINE Seat() { findSeat(); }

  // Called again after a hot loop, this spares the loop from holding indices for the code after it.
  INLINE void findSeat() {
    unsigned thread;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
    warp = thread / WARP, lane = thread % WARP, g = lane / 4, t = lane % 4;
  }
};

template <int N> struct Split {
  unsigned high[N], low[N];

  INLINE void set(int i, float value) {
    high[i] = (__float_as_uint(value) + 0x1000) & 0xffffe000;  // rounded to 10 bits of fraction
    low[i] = __float_as_uint(value - __uint_as_float(high[i]));
  }
};

INLINE Split<2> split(float b0, float b1) {
  Split<2> b;
  b.set(0, b0), b.set(1, b1);
  return b;
}

INLINE Split<4> split(float a0, float a1, float a2, float a3) {
  Split<4> a;
  a.set(0, a0), a.set(1, a1), a.set(2, a2), a.set(3, a3);
  return a;
}

INLINE void mma(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// Tensor cores round their sums towards zero, so keep each run of calls on one c to hundreds.
INLINE void multiplyAdd(float (&c)[4], const Split<4>& a, const Split<2>& b) {
  mma(c, a.low, b.high), mma(c, a.high, b.low), mma(c, a.high, b.high);
}
