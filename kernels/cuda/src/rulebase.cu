// Circuits. A block takes a tile of WARP rows, a lane to a row, and its warps share out the gates
// of each level.
#include "rulebase_tally.cuh"
#include "step.cuh"

// One thread's view of a tile.
struct Row {
  float* slots;            // its own column
  uint32_t place, picked;  // in the batch and in the data; padding repeats the last row
  bool live;
};

constexpr float LEAST_NORMAL = 0x1p-126f;

INLINE void runGate(const CircuitArgs& a, const Row& row, int4 gate, int shift) {
  const int kind = gate.x & 0xff, to = gate.y, count = gate.w;
  const int32_t* from = a.numbers + gate.z;
  auto number = [&](int i) { return __ldg(from + i); };
  auto slot = [&](int i) { return row.slots[number(i)]; };
  auto port = [&] { return a.ports[gate.x >> 8]; };
  // Every From starts on an even place.
  auto overPairs = [&](auto term) {
    float sum = 0;
#pragma unroll 2
    for (int i = 0; i < count; i += 2) {
      int2 pair = __ldg(reinterpret_cast<const int2*>(from + i));
      sum = fmaf(row.slots[pair.x], term(pair.y), sum);
    }
    return sum;
  };

  float y = 0;
  switch (kind) {
    case GATE_SCALE: y = overPairs([](int bits) { return __int_as_float(bits); }); break;
    case GATE_WEIGH: {
      const float* table = port().data + shift;
      y = overPairs([&](int place) { return __ldg(table + place); });
      break;
    }
    case GATE_MULTIPLY: y = overPairs([&](int b) { return row.slots[b]; }); break;
    case GATE_TOTAL: {
      CircuitPort parts = port();
      y = Lanes(WARP).reduce(overPairs([&](int b) { return row.slots[b]; }), Sum());
      if (threadIdx.x % WARP == 0) parts.data[int64_t(blockIdx.x) * parts.columns + to + shift] += y;
      return;
    }
    case GATE_ROUTE: {
      float self = slot(0);
#pragma unroll 2
      for (int i = 1; i < count; i += 2) y += slot(i) == self ? slot(i + 1) : 0;
      break;
    }
    case GATE_MIN:
    case GATE_MAX:
      y = slot(0);
#pragma unroll 2
      for (int i = 1; i < count; i++) y = kind == GATE_MIN ? fminf(y, slot(i)) : fmaxf(y, slot(i));
      break;
    case GATE_SELECT: y = slot(0) < slot(1) ? slot(2) : slot(3); break;
    case GATE_DIVIDE: y = fabsf(slot(1)) < LEAST_NORMAL ? 0 : slot(0) / slot(1); break;
    case GATE_EXP2:
      y = slot(0) * __int_as_float(number(1));
      y = fastExp2(y > 126 ? 126 : y);
      break;
    case GATE_LOG2: y = log2f(fmaxf(slot(0), LEAST_NORMAL)); break;
    case GATE_READ: {
      CircuitPort source = port();
      y = __ldg(source.data + int64_t(source.picked ? row.picked : row.place) * source.columns + number(0));
      break;
    }
    case GATE_WRITE: {
      CircuitPort result = port();
      if (row.live) result.data[int64_t(row.place) * result.columns + to] = slot(0);
      return;
    }
  }
  row.slots[to] = y;
}

INLINE int4 gateAt(const CircuitArgs& a, int i) { return __ldg(reinterpret_cast<const int4*>(a.gates) + i); }

template <bool TALLIES> INLINE void runLevel(const CircuitArgs& a, const Row& row, float* tile, int index, int shift) {
  const int warp = threadIdx.x / WARP;
  const Level level = a.levels[index];
  for (int i = level.first + warp; i < level.tallies; i += CIRCUIT_WARPS) runGate(a, row, gateAt(a, i), shift);
  if constexpr (TALLIES) {  // without these braces, nvcc 12.2 drops the barrier below too
    for (int i = level.tallies; i < a.levels[index + 1].first; i++) {
      int4 gate = gateAt(a, i);
      const Tally tally = a.tallies[gate.x >> 8];
      const bool back = (gate.x & 0xff) == GATE_TALLY_BACK;
      if (!back) sortSteps(tally, a.numbers + gate.z, tile);
      runTally(tally, back, a.numbers + gate.z, tile, tile + a.scratchAt + warp * a.scratchFloats);
    }
  }
  __syncthreads();
}

template <bool TALLIES> INLINE void runCircuit(const CircuitArgs& a, const Step* step, float* tile) {
  for (int i = 0; i < a.totalledCount; i++) {
    CircuitPort parts = a.ports[a.totalled[i]];
    for (int place = threadIdx.x; place < parts.columns; place += BLOCK) parts.data[int64_t(blockIdx.x) * parts.columns + place] = 0;
  }
  const int lane = threadIdx.x % WARP;
  for (uint32_t first = blockIdx.x * WARP; first < a.rows; first += gridDim.x * WARP) {
    Row row{tile + lane, min(first + lane, a.rows - 1), 0, first + lane < a.rows};
    row.picked = rowAt(a.shuffle, step, row.place);
    if (threadIdx.x < WARP) row.slots[0] = 1, row.slots[SLOT_PITCH] = row.live;
    __syncthreads();
    for (int s = 0; s < a.sweepCount; s++) {
      const Sweep sweep = a.sweeps[s];
      for (int turn = 0; turn < sweep.turns; turn++)
        for (int level = sweep.firstLevel; level < sweep.endLevel; level++) runLevel<TALLIES>(a, row, tile, level, turn * sweep.stride);
    }
  }
}

extern __shared__ __align__(16) float sharedTile[];

KERNEL(BLOCK, 4) circuitNear(CircuitArgs a, const Step* step) { runCircuit<false>(a, step, sharedTile); }
KERNEL(BLOCK, 4) circuitFar(CircuitArgs a, const Step* step) { runCircuit<false>(a, step, a.workspace + blockIdx.x * a.tileFloats); }
KERNEL(BLOCK, TALLY_RESIDENT) tallyNear(CircuitArgs a, const Step* step) { runCircuit<true>(a, step, sharedTile); }
KERNEL(BLOCK, 2) tallyFar(CircuitArgs a, const Step* step) { runCircuit<true>(a, step, a.workspace + blockIdx.x * a.tileFloats); }
