// The loop of a composition and of its gradients. A block keeps a tile of sums in registers and
// takes the depth a chunk at a time. In a wide tile, a warp that finds few terms of a chunk live
// visits only those; otherwise it takes them all. The order of the terms is the same either way.
//
// A Rule gives:
//   Cell, Column      the state of one sum; what a place in the panel offers to every row
//   BACKWARD, SELECTS whether it reads own and gains; whether the order of its terms is free
//   column, add       the steps of a term or, if it selects, of two
//   live              whether a scalar could change a sum, given bounds on the panel's row and the sums
//   start, result     a cell from a key (own, or the keying's start), and its sum
#pragma once
#include "compose_tile.cuh"

// Larger than any trace that passes a gradient.
constexpr float SILENT = 4;

struct Min {
  INLINE float operator()(float a, float b) const { return fminf(a, b); }
};

INLINE unsigned topBit(unsigned mask) {
  unsigned place;
  asm("bfind.u32 %0, %1;" : "=r"(place) : "r"(mask));
  return place;
}

template <class Rule, int HEIGHT, int WIDTH, int THREADS> struct Sweep {
  static constexpr int LANES = WIDTH / 4, ROWS = HEIGHT * LANES / THREADS;
  static constexpr bool SKIPS = LANES == WARP;
  // A maximum takes its terms in pairs, repeating one if need be.
  static constexpr int PLACES = Rule::SELECTS ? 2 : 1;

  struct Shared {
    Tile<HEIGHT> scalars;
    Tile<WIDTH> planes[Rule::BACKWARD ? 2 : 1];  // the panel, and the gains
    __align__(16) float floors[HEIGHT];          // the least sum of each row, when it was last looked at
    float bounds[CHUNK];                         // of each row of the panel
    int firstRow, firstColumn;                   // of the block; there are no registers to spare
  };

  const ComposeArgs& a;
  Shared& shared;
  Rule rule;
  int row, column;  // of the thread, within the block
  typename Rule::Cell cells[ROWS][4];

  INLINE Sweep(const ComposeArgs& a, Shared& shared) : a(a), shared(shared), rule(a) {
    int across = ceilDiv(a.columns, WIDTH);
    if (threadIdx.x == 0) shared.firstRow = blockIdx.x / across * HEIGHT, shared.firstColumn = blockIdx.x % across * WIDTH;
    if (threadIdx.x < HEIGHT) shared.floors[threadIdx.x] = a.keying.start;
    __syncthreads();
    row = threadIdx.x / LANES * ROWS, column = threadIdx.x % LANES * 4;
    if constexpr (Rule::BACKWARD) {
      loadCells<ROWS>(a.own, corner(), [&](int r, int j, float grade) { cells[r][j] = rule.start(keyOfClamped(a.keying, clamped(grade))); });
    } else {
      UNROLL for (int r = 0; r < ROWS; r++)
        UNROLL for (int j = 0; j < 4; j++) cells[r][j] = rule.start(a.keying.start);
    }
  }

  INLINE int2 corner() const { return make_int2(shared.firstRow + row, shared.firstColumn + column); }

  INLINE void stage(int first) {
    Staged<HEIGHT, THREADS> scalars(a.scalars, first, shared.firstRow);
    Staged<WIDTH, THREADS> panel(a.panel, first, shared.firstColumn);
    if (!a.traced) panel.toKeys(a.keying);
    scalars.toKeys(a.keying);
    scalars.put(shared.scalars);
    if constexpr (Rule::BACKWARD) {
      Staged<WIDTH, THREADS> gains(a.gains, first, shared.firstColumn);  // only now are there registers for them
      panel.map([&](float trace, int i, int e) { return gains.quads[i].at[e] == 0 ? SILENT : trace; });
      gains.put(shared.planes[1]);
    }
    panel.put(shared.planes[0]);
  }

  struct Columns {
    typename Rule::Column at[4];
  };

  INLINE Columns columns(int c) const {
    Quad panel = shared.planes[0].quad(c, column), gains = shared.planes[Rule::BACKWARD].quad(c, column);
    Columns all;
    UNROLL for (int j = 0; j < 4; j++) all.at[j] = rule.column(panel.at[j], gains.at[j]);
    return all;
  }

  INLINE void add(int r, float scalar, const Columns& panel, float nextScalar, const Columns& next) {
    UNROLL for (int j = 0; j < 4; j++) {
      if constexpr (Rule::SELECTS) rule.add(cells[r][j], scalar, panel.at[j], nextScalar, next.at[j]);
      else rule.add(cells[r][j], scalar, panel.at[j]);
    }
  }

  INLINE void takeAll(int count) {
#pragma unroll(Rule::SELECTS ? 1 : 4)
    for (int c = 0; c < count; c += PLACES) {
      Columns panel = columns(c), next = columns(c + PLACES - 1);
      UNROLL for (int r = 0; r < ROWS; r += 4) {
        Quad scalars = shared.scalars.quad(c, row + r), nextScalars = shared.scalars.quad(c + PLACES - 1, row + r);
        UNROLL for (int e = 0; e < 4; e++) add(r + e, scalars.at[e], panel, nextScalars.at[e], next);
      }
    }
  }

  // Forward, the top of each row of the panel; backward, its floor.
  template <class Op> INLINE void findBounds(Op op) {
    Lanes team(THREADS / CHUNK);
    int c = freshThread() / team.size;
    float bound = shared.planes[0].at[c][0];
    UNROLL for (int i = 0; i < LANES * CHUNK / THREADS; i++) {
      Quad q = shared.planes[0].quad(c, 4 * (team.rank + i * team.size));
      UNROLL for (int e = 0; e < 4; e++) bound = op(bound, q.at[e]);
    }
    shared.bounds[c] = team.reduce(bound, op);
    __syncthreads();
  }

  INLINE void findFloors() {
    UNROLL for (int r = 0; r < ROWS; r++) {
      float least = rule.result(cells[r][0]);
      UNROLL for (int j = 1; j < 4; j++) least = fminf(least, rule.result(cells[r][j]));
      shared.floors[row + r] = Lanes(WARP).reduce(least, Min());
    }
    __syncwarp();
  }

  // Visits go from the last lane down, so it has the first place if the order matters.
  static INLINE int placeOfLane(int lane) { return Rule::SELECTS ? lane : CHUNK - 1 - lane; }

  // Visits the live terms, unless they are too many.
  INLINE bool takeLive(int count) {
    int mine = placeOfLane(freshThread() % WARP);
    float bound = shared.bounds[mine];
    unsigned masks[ROWS];
    int live = 0, rows = mine < count ? a.rows - corner().x : 0;
    UNROLL for (int r = 0; r < ROWS; r += 4) {
      Quad scalars = shared.scalars.quad(mine, row + r), floors = *(const Quad*)&shared.floors[row + r];
      UNROLL for (int e = 0; e < 4; e++) {
        masks[r + e] = __ballot_sync(ALL_LANES, rule.live(scalars.at[e], bound, floors.at[e]) & (r + e < rows));
        live += __popc(masks[r + e]);
      }
    }
    if (__any_sync(ALL_LANES, 100 * live > a.mostLive * CHUNK * ROWS)) return false;
    UNROLL for (int r = 0; r < ROWS; r++) {
#pragma unroll 1
      for (unsigned left = masks[r]; left;) {
        unsigned top = topBit(left), bottom = Rule::SELECTS ? left & -left : 0;
        left &= ~(1u << top | bottom);
        int c = placeOfLane(top), next = Rule::SELECTS ? placeOfLane(topBit(bottom)) : c;
        add(r, shared.scalars.at[c][row + r], columns(c), shared.scalars.at[next][row + r], columns(next));
      }
    }
    return true;
  }

  // Floors rise more and more slowly, so they are renewed only at milestones, four to an octave.
  // A block in which no warp could skip does not look for live terms again before the next one.
  INLINE void run() {
    constexpr int LONGEST_WAIT = 16;
    bool skipping = false;
    for (int turn = 0, chunk = 0; turn < a.partChunks; turn++) {
      int first = (blockIdx.y * a.partChunks + chunk) * CHUNK, count = min(a.depth - first, CHUNK);
      if ((chunk += a.chunkStride) >= a.partChunks) chunk -= a.partChunks;
      if (count <= 0) continue;
      stage(first);
      __syncthreads();
      // Votes on what a warp agrees on anyway show the compiler that it stays together.
      bool inside = __any_sync(ALL_LANES, corner().x < a.rows), skipped = false;
      if constexpr (SKIPS) {
        bool milestone = turn % LONGEST_WAIT == 0 || 8 * (turn & -turn) > turn;
        if (skipping || milestone) {
          Rule::BACKWARD ? findBounds(Min()) : findBounds(Max());
          if (Rule::SELECTS && inside && milestone && turn > 0) findFloors();
          skipped = inside && takeLive(count);
        }
      }
      if (inside && !skipped) takeAll(count);
      skipping = __syncthreads_or(skipped);
    }
  }
};

template <class Rule, int HEIGHT, int WIDTH, int THREADS> INLINE void sweep(const ComposeArgs& a) {
  using S = Sweep<Rule, HEIGHT, WIDTH, THREADS>;
  __shared__ typename S::Shared shared;
  if (a.choice && *a.choice != a.turn) return;
  S s(a, shared);
  s.run();
  storeCells<S::ROWS>(a.sums, s.corner(), [&](int r, int j) { return s.rule.result(s.cells[r][j]); });
  if constexpr (!Rule::BACKWARD)
    storeCells<S::ROWS>(a.y, s.corner(), [&](int r, int j) { return gradeOf(a.keying, s.rule.result(s.cells[r][j])); });
}

#define SWEEPS(name, Rule, HEIGHT)                                                              \
  KERNEL(BLOCK, 2) name##Wide(ComposeArgs a) { sweep<Rule, HEIGHT, COMPOSE_WIDE, BLOCK>(a); } \
  KERNEL(COMPOSE_NARROW_THREADS, 4) name##Narrow(ComposeArgs a) { sweep<Rule, COMPOSE_TALL, COMPOSE_NARROW, COMPOSE_NARROW_THREADS>(a); }

// The t-norms of the selecting compositions. Keys that are not negative are ordered like integers.
struct Least {
  static constexpr bool SCALES = false;
  static INLINE float term(float a, float b) { return __int_as_float(min(__float_as_int(a), __float_as_int(b))); }
};
struct Times {
  static constexpr bool SCALES = true;
  static INLINE float term(float a, float b) { return __fmul_rn(a, b); }
};
