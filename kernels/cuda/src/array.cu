// Kernels that move and add values.
#include "step.cuh"

KERNEL(BLOCK) add(AddArgs a) {
  int64_t i = threadIndex();
  if (i < a.length) a.dst[i] = a.b ? a.a[i] + a.b[i] : a.a[i];
}

KERNEL(BLOCK) gather(GatherArgs a, const Step* step) {
  Lanes team(a.lanes);
  int64_t place = team.index();
  if (place >= a.rows) return;
  const float* from = a.src + rowAt(a.shuffle, step, place) * a.columns;
  float* to = a.dst + place * a.columns;
  for (int first = team.rank; first < a.columns; first += GATHER_EACH * team.size) {
    float values[GATHER_EACH];
    UNROLL for (int i = 0; i < GATHER_EACH; i++) values[i] = __ldg(from + min(first + i * team.size, a.columns - 1));
    UNROLL for (int i = 0; i < GATHER_EACH; i++)
      if (first + i * team.size < a.columns) to[first + i * team.size] = values[i];
  }
}

KERNEL(BLOCK) spread(GridArgs a) {
  int64_t i = threadIndex(), input = i / a.columns;
  if (input >= a.grid.inputs) return;
  Axis axis = a.grid.axes[input];
  a.table[i] = (a.base ? a.base[i] : 0) + a.shared[axis.first + int(i % a.columns) / axis.period % axis.terms];
}

// A block sums the places of one term: runs of `period` columns, one in each cycle of the terms.
KERNEL(LARGE_BLOCK) collect(GridArgs a) {
  int term = blockIdx.x, input = a.grid.inputOfTerm[term];
  Axis axis = a.grid.axes[input];
  const float* row = a.table + int64_t(input) * a.columns;
  float sum = 0;
  for (unsigned i = threadIdx.x;; i += blockDim.x) {
    int64_t column = (int64_t(i / axis.period) * axis.terms + term - axis.first) * axis.period + i % axis.period;
    if (column >= a.columns) break;
    sum += row[column];
  }
  depositBlockSum(a.shared, sum, false);
}
