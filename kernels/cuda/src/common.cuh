// Arithmetic, indexing and reductions that every kernel family uses.
#pragma once
#include "../arguments.h"

#define KERNEL(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)
#define INLINE __device__ __forceinline__
#define UNROLL _Pragma("unroll")

constexpr float LOG2E = 1.44269504f;
constexpr unsigned ALL_LANES = ~0u;

INLINE float fastExp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// 1/σ² from ln σ.
INLINE float precision(float logWidth) { return fastExp2(-2 * LOG2E * logWidth); }

template <class T> INLINE T ceilDiv(T n, int size) { return (n + size - 1) / size; }
template <class T> INLINE T roundUp(T n, int size) { return ceilDiv(n, size) * size; }

INLINE int64_t threadIndex() { return int64_t(blockIdx.x) * blockDim.x + threadIdx.x; }
INLINE int64_t threadCount() { return int64_t(gridDim.x) * blockDim.x; }

// Starts a sum that one thread owns, or adds to it.
template <class T> INLINE void deposit(T* sum, T value, bool accumulate) { *sum = accumulate ? *sum + value : value; }

struct Sum {
  INLINE float operator()(float a, float b) const { return a + b; }
};
struct Max {
  INLINE float operator()(float a, float b) const { return fmaxf(a, b); }
};

// A team is the threads that share a piece of work. Its reduce gives all of them the same bits.
// UNROLLED suits a loop over a few values, which most threads of a larger team enter at most once.

struct OneThread {
  static constexpr int rank = 0, size = 1, UNROLLED = 2;
  template <class Op> INLINE float reduce(float value, Op) const { return value; }
};

// Neighbouring lanes, a power of two of them. The teams of one warp must keep in step.
struct Lanes {
  static constexpr int UNROLLED = 1;
  int rank, size;
  INLINE explicit Lanes(int size) : rank(threadIdx.x & (size - 1)), size(size) {}
  INLINE int64_t index() const { return threadIndex() >> __ffs(size) - 1; }  // among the launch's teams
  INLINE void sync() const { __syncwarp(); }
  template <class Op> INLINE float reduce(float value, Op op) const {
    UNROLL for (int distance = WARP / 2; distance > 0; distance /= 2)
      if (distance < size) value = op(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
  }
};

struct WholeBlock {
  static constexpr int UNROLLED = 1;
  int rank, size;
  INLINE WholeBlock() : rank(threadIdx.x), size(blockDim.x) {}
  INLINE void sync() const { __syncthreads(); }
  template <class Op> INLINE float reduce(float value, Op op) const {
    __shared__ float ofWarp[LARGE_BLOCK / WARP];
    value = Lanes(WARP).reduce(value, op);
    sync();
    if (rank % WARP == 0) ofWarp[rank / WARP] = value;
    sync();
    value = ofWarp[0];
#pragma unroll 1
    for (int warp = 1; warp < size / WARP; warp++) value = op(value, ofWarp[warp]);
    return value;
  }
};

// Adds up one value from each thread into the block's part of a scalar, if that is wanted.
INLINE void depositBlockSum(float* parts, float value, bool accumulate) {
  if (!parts) return;
  value = WholeBlock().reduce(value, Sum());
  if (threadIdx.x == 0) deposit(parts + blockIdx.x, value, accumulate);
}
