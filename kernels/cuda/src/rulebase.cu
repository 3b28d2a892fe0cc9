// Circuits. A block takes a tile of WARP rows, a lane to a row, and its warps share out the gates
// of each level.
#include "rulebase_tally.cuh"
#include "step.cuh"

// Each lane's row, in the batch and then in the data. Padding repeats the last.
__shared__ uint32_t tileRows[2][WARP];

constexpr float LEAST_NORMAL = 0x1p-126f;

INLINE void runGate(const CircuitArgs& a, float* slots, int4 gate, int shift) {
  const int kind = gate.x & 0xff, to = gate.y, count = gate.w;
  const int32_t* from = a.numbers + gate.z;
  auto number = [&](int i) { return __ldg(from + i); };
  auto slot = [&](int i) { return slots[number(i)]; };
  auto port = [&] { return a.ports[gate.x >> 8]; };
  // Every From starts on an even place.
  auto overPairs = [&](auto term) {
    float sum = 0;
#pragma unroll 2
    for (int i = 0; i < count; i += 2) {
      int2 pair = __ldg(reinterpret_cast<const int2*>(from + i));
      sum = fmaf(slots[pair.x], term(pair.y), sum);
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
    case GATE_MULTIPLY: y = overPairs([&](int b) { return slots[b]; }); break;
    case GATE_TOTAL: {
      CircuitPort parts = port();
      y = Lanes(WARP).reduce(overPairs([&](int b) { return slots[b]; }), Sum());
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
      y = __ldg(source.data + int64_t(tileRows[source.picked][threadIdx.x % WARP]) * source.columns + number(0));
      break;
    }
    case GATE_WRITE: {
      CircuitPort result = port();
      if (slots[SLOT_PITCH]) result.data[int64_t(tileRows[0][threadIdx.x % WARP]) * result.columns + to] = slot(0);
      return;
    }
  }
  slots[to] = y;
}

INLINE int4 gateAt(const CircuitArgs& a, int i) { return __ldg(reinterpret_cast<const int4*>(a.gates) + i); }

template <bool TALLIES> INLINE void runLevel(const CircuitArgs& a, float* tile, int index, int shift) {
  const int warp = threadIdx.x / WARP;
  const Level level = a.levels[index];
  for (int i = level.first + warp; i < level.tallies; i += CIRCUIT_WARPS) runGate(a, tile + threadIdx.x % WARP, gateAt(a, i), shift);
  if constexpr (TALLIES) {  // without these braces, nvcc 12.2 drops the barrier below too
    for (int i = level.tallies; i < a.levels[index + 1].first; i++) {
      int4 gate = gateAt(a, i);
      __shared__ Tally ofWarp[CIRCUIT_WARPS];  // there are no registers to spare for it
      const Tally& tally = ofWarp[warp];
      if (__syncwarp(); threadIdx.x % WARP == 0) ofWarp[warp] = a.tallies[gate.x >> 8];
      __syncwarp();
      const bool back = (gate.x & 0xff) == GATE_TALLY_BACK;
      if (!back) sortSteps(tally, a.numbers + gate.z, tile);
      runTally(tally, back, a.numbers + gate.z, tile, tile + a.scratchAt + warp * a.scratchFloats);
    }
  }
  __syncthreads();
}

// Fetches the start of a list into the nearest cache at once, since each gate would wait for its own.
INLINE void warm(const void* list, int words) {
  constexpr int SECTOR = 8, MOST = 4096;
#pragma unroll 1
  for (int i = threadIdx.x * SECTOR; i < min(words, MOST); i += BLOCK * SECTOR)
    if (__ldg(static_cast<const int32_t*>(list) + i) == INT32_MIN) __nanosleep(0);  // keeps the load alive
}

template <bool TALLIES> INLINE void runCircuit(const CircuitArgs& a, const Step* step, float* tile) {
  warm(a.gates, a.gateWords), warm(a.numbers, a.numberCount);
  for (int i = 0; i < a.totalledCount; i++) {
    CircuitPort parts = a.ports[a.totalled[i]];
    for (int place = threadIdx.x; place < parts.columns; place += BLOCK) parts.data[int64_t(blockIdx.x) * parts.columns + place] = 0;
  }
  for (uint32_t first = blockIdx.x * WARP; first < a.rows; first += gridDim.x * WARP) {
    if (int lane = threadIdx.x; lane < WARP) {
      uint32_t place = min(first + lane, a.rows - 1);
      tileRows[0][lane] = place, tileRows[1][lane] = rowAt(a.shuffle, step, place);
      tile[lane] = 1, tile[SLOT_PITCH + lane] = first + lane < a.rows;
    }
    __syncthreads();
    for (int s = 0; s < a.sweepCount; s++) {
      const Sweep sweep = a.sweeps[s];
      for (int turn = 0; turn < sweep.turns; turn++)
        for (int level = sweep.firstLevel; level < sweep.endLevel; level++) runLevel<TALLIES>(a, tile, level, turn * sweep.stride);
    }
  }
}

extern __shared__ __align__(16) float sharedTile[];

KERNEL(BLOCK, 4) circuitNear(CircuitArgs a, const Step* step) { runCircuit<false>(a, step, sharedTile); }
KERNEL(BLOCK, 4) circuitFar(CircuitArgs a, const Step* step) { runCircuit<false>(a, step, a.workspace + blockIdx.x * a.tileFloats); }
KERNEL(BLOCK, TALLY_RESIDENT) tallyNear(CircuitArgs a, const Step* step) { runCircuit<true>(a, step, sharedTile); }
KERNEL(BLOCK, 2) tallyFar(CircuitArgs a, const Step* step) { runCircuit<true>(a, step, a.workspace + blockIdx.x * a.tileFloats); }
