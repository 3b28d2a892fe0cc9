// The forward pass of a composition, on the keys of kernels.Keying.
#include "compose_sweep.cuh"

struct Forward {
  static constexpr bool BACKWARD = false;
  using Cell = float;
  using Column = float;
  INLINE explicit Forward(const ComposeArgs&) {}
  INLINE float column(float key, float) const { return key; }
  INLINE float start(float trace) const { return trace; }
  INLINE float result(float cell) const { return cell; }
};

template <class Norm> struct Greatest : Forward {
  using Forward::Forward;
  static constexpr bool SELECTS = true;
  // From Hopper on, a recent driver makes one instruction of these two.
  INLINE void add(float& cell, float a, float b, float nextA, float nextB) const {
    int greatest;
    asm("{.reg .s32 t; max.s32 t, %1, %2; max.s32 %0, t, %3;}"
        : "=r"(greatest)
        : "r"(__float_as_int(cell)), "r"(__float_as_int(Norm::term(a, b))), "r"(__float_as_int(Norm::term(nextA, nextB))));
    cell = __int_as_float(greatest);
  }
  INLINE bool live(float a, float top, float floor) const { return Norm::term(a, top) > floor; }
};

// Beside the product goes the sum of the products that leave one factor out. Once a factor is 0,
// that is the product of the others, and no branch has been needed.
struct Factors : Forward {
  using Forward::Forward;
  static constexpr bool SELECTS = false;
  struct Cell {
    float whole, allButOne;
  };
  INLINE Cell start(float trace) const { return {trace, 0}; }
  INLINE float result(Cell cell) const { return cell.whole == 0 ? -cell.allButOne : cell.whole; }
  INLINE void add(Cell& cell, float a, float b) const {
    float factor = fmaf(-a, b, 1);
    cell = {__fmul_rn(cell.whole, factor), fmaf(cell.allButOne, factor, cell.whole)};
  }
  INLINE bool live(float a, float top, float) const { return a * top > 0; }
};

struct BoundedSum : Forward {
  using Forward::Forward;
  static constexpr bool SELECTS = false;
  INLINE void add(float& cell, float a, float b) const { cell += __saturatef(a + b); }
  INLINE bool live(float a, float top, float) const { return a + top > 0; }
};

struct Implication : Forward {
  static constexpr bool SELECTS = true;
  bool divides;
  INLINE explicit Implication(const ComposeArgs& a) : Forward(a), divides(a.norms == GOGUEN) {}
  INLINE float scaled(float a, float b) const { return b * (divides ? fastReciprocal(fmaxf(-a, 0x1p-126f)) : 1); }
  INLINE float term(float a, float b) const { return a < b ? scaled(a, b) : -1; }
  INLINE void add(float& cell, float a, float b, float nextA, float nextB) const { cell = fmaxf(fmaxf(cell, term(a, b)), term(nextA, nextB)); }
  INLINE bool live(float a, float top, float floor) const { return term(a, top) > floor; }
};

SWEEPS(minMax, Greatest<Least>, COMPOSE_TALL)
SWEEPS(maxProduct, Greatest<Times>, COMPOSE_SHORT)
SWEEPS(product, Factors, COMPOSE_SHORT)
SWEEPS(lukasiewicz, BoundedSum, COMPOSE_SHORT)
SWEEPS(implication, Implication, COMPOSE_SHORT)

// Joins the traces of the parts of the depth.
KERNEL(BLOCK) merge(ComposeMergeArgs a) {
  int64_t i = threadIndex();
  if (i >= a.length) return;
  float trace = a.parts[i];
  for (int part = 1; part < a.partCount; part++) {
    float next = a.parts[part * a.length + i];
    if (a.norms == PRODUCT) trace = trace < 0 && next < 0 ? 0 : trace * next;
    else trace = a.norms == LUKASIEWICZ ? trace + next : fmaxf(trace, next);
  }
  if (a.trace) a.trace[i] = trace;
  if (a.y) a.y[i] = gradeOf(a.keying, trace);
}

// Chooses 1 if a sample shows the matrix to be the fainter side. Its values then decide the terms,
// so it should give the scalars.
KERNEL(LARGE_BLOCK) choose(ComposeChoiceArgs a) {
  constexpr uint64_t GOLDEN = 0x9e3779b97f4a7c15;
  constexpr float FAINTER = 0.7f;
  auto sample = [&](const float* grades, int64_t length) {
    float grade = grades[__umul64hi(threadIdx.x * GOLDEN, length)];
    return a.isAnd ? 1 - grade : grade;
  };
  float excess = WholeBlock().reduce(sample(a.m, a.mLength) - FAINTER * sample(a.x, a.xLength), Sum());
  if (threadIdx.x == 0) *a.choice = excess < 0;
}

KERNEL(BLOCK) complemented(ComplementArgs a) {
  int64_t i = threadIndex(), at = i + i / a.columns * a.columns;
  if (i < a.length) a.dst[at] = a.src[i], a.dst[at + a.columns] = 1 - a.src[i];
}

KERNEL(BLOCK) complementedGradient(ComplementArgs a) {
  int64_t i = threadIndex(), at = i + i / a.columns * a.columns;
  if (i < a.length) a.dst[i] = a.src[at] - a.src[at + a.columns];
}
